//! No crash, full disk or rival process gives a wrong selection or loses the map.

use std::fs;
use std::process::Stdio;
use std::time::Instant;

use super::*;

const MANY: [&str; 1] = ["shop.PriceTest#many"];

/// A recorded shop with an edit, and a copy of its map.
fn recorded() -> (Sandbox, String) {
    let shop = shop();
    with_jvm(&shop, &["record"]).success();
    let copy = shop.outside("copy");
    fs::copy(shop.root.join(".testreach/map"), &copy).unwrap();
    shop.replace(PRICE, "count * 4", "count * 2 * 2");
    (shop, copy.to_str().unwrap().into())
}

#[test]
fn a_kill_at_any_point_loses_nothing() {
    const KILLS: u32 = 40;
    let (shop, copy) = recorded();
    // It builds two indexes and replaces the map.
    let start_import = || {
        fs::remove_dir_all(shop.root.join(".testreach/cache")).unwrap();
        shop.command(&["import", &copy]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    let start = Instant::now();
    assert!(start_import().wait().unwrap().success());
    let (whole, expected) = (start.elapsed(), shop.selected(&[]));
    assert_eq!(expected, MANY);
    for kill in 0..KILLS {
        let mut import = start_import();
        std::thread::sleep(whole * kill / KILLS);
        import.kill().and_then(|()| import.wait()).unwrap();
        assert_eq!(shop.selected(&[]), MANY, "after kill {kill}");
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_costs_only_the_cache() {
    use std::os::unix::process::CommandExt;

    let (shop, copy) = recorded();
    fs::remove_dir_all(shop.root.join(".testreach/cache")).unwrap();
    let on_full_disk = |arguments: &[&str]| {
        let mut command = shop.command(arguments);
        // SAFETY: both calls are safe between fork and exec. They make every write past 100 bytes fail.
        unsafe {
            command.pre_exec(|| {
                libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
                libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: 100, rlim_max: 100 });
                Ok(())
            })
        };
        Run::of(&mut command)
    };
    let select = on_full_disk(&["--format", "list"]);
    assert_eq!(select.lines(), MANY);
    assert!(select.stderr.contains("cannot keep a cache"), "{select:?}");
    assert_ne!(on_full_disk(&["import", &copy]).code, Some(0));
    assert_eq!(fs::read(shop.root.join(".testreach/map")).unwrap(), fs::read(copy).unwrap());
    assert_eq!(shop.selected(&[]), MANY);
}

#[test]
fn eight_processes_at_once_agree_and_keep_the_map() {
    let (shop, copy) = recorded();
    fs::remove_dir_all(shop.root.join(".testreach/cache")).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..3).for_each(|_| assert_eq!(shop.selected(&[]), MANY)));
            scope.spawn(|| (0..3).for_each(|_| _ = shop.testreach(&["import", &copy]).success()));
        }
    });
    assert_eq!((shop.selected(&[]), &shop.report(&[])["map"]["tests"]), (MANY.map(String::from).into(), &4.into()));
}

#[test]
fn a_map_that_is_cut_newer_or_too_large_is_refused_by_name() {
    let (shop, whole) = (shop(), fs::read(support::sandbox::fixtures().join("formats/map-1")).unwrap());
    for length in [13, 32, whole.len() / 2, whole.len() - 1] {
        shop.write(".testreach/map", &whole[..length]);
        shop.testreach(&[]).refused(&[".testreach", "cut short"]);
    }
    shop.write(".testreach/map", [&whole[..12], &[2], &whole[13..]].concat());
    shop.testreach(&[]).refused(&["format 2", "newer testreach"]);
    for (start, limit) in [(&whole[..], "4096 MB"), (b"{\"tests\": [", "1024 MB")] {
        shop.write(".testreach/large", start);
        // The file is sparse, so it takes no room.
        fs::File::options().write(true).open(shop.root.join(".testreach/large")).unwrap().set_len(5 << 30).unwrap();
        shop.testreach(&["--map", ".testreach/large"]).refused(&["larger than the limit", limit]);
    }
}
