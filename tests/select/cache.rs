//! The cache changes no answer, whatever state it is in.

use std::fs;
use std::path::PathBuf;

use testreach::select::{Project, Question};

use crate::shop::*;
use crate::support::sandbox::{Sandbox, assert_contains};

fn cached_files(shop: &Sandbox) -> Vec<PathBuf> {
    let entries = fs::read_dir(shop.root.join(".testreach/cache")).unwrap();
    let files: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    files
}

/// Compares a run on the cache that earlier runs left with one on none, and keeps the former cache.
#[track_caller]
fn assert_warm_equals_cold(shop: &Sandbox, expected: &[&str]) {
    let (state, aside) = (shop.root.join(".testreach"), shop.outside("state"));
    let answers = || (shop.report(&["--base", "HEAD"]), shop.report(&["--base", "HEAD", "--files", TAX]));
    let warm = answers();
    assert_eq!(shop.selected(&["--base", "HEAD"]), expected);
    fs::rename(&state, &aside).unwrap();
    assert_eq!(answers(), warm);
    fs::remove_dir_all(&state).unwrap();
    fs::rename(aside, state).unwrap();
}

#[test]
fn warm_equals_cold_across_commits_and_branches() {
    let shop = shop();
    assert_warm_equals_cold(&shop, &NONE);

    shop.git(&["switch", "-qc", "taxed"]);
    shop.replace(FEE, "return 5;", "return 5 + Tax.on(5);");
    assert_warm_equals_cold(&shop, &[ADULT, CHILD]);
    shop.commit("fees are taxed");
    edit_tax(&shop);
    assert_warm_equals_cold(&shop, &ALL);

    // The edit comes along to a branch where fees are not taxed.
    shop.git(&["switch", "-q", "main"]);
    assert_warm_equals_cold(&shop, &[FIFTH]);
    shop.git(&["checkout", "."]);

    // A name that could not be resolved gets a class, without its user's file changing.
    shop.replace(TAX, "net / 5", "net / Rate.parts()");
    shop.commit("use a rate");
    assert_warm_equals_cold(&shop, &NONE);
    shop.write("src/main/java/shop/Rate.java", "package shop;\nclass Rate { static int parts() { return 5; } }\n");
    shop.commit("add the rate");
    shop.replace("src/main/java/shop/Rate.java", "5", "4");
    assert_warm_equals_cold(&shop, &[FIFTH]);

    shop.remove("src/test/java/shop/TaxTest.java");
    shop.commit("drop a test");
    shop.replace("src/main/java/shop/Rate.java", "4", "5");
    assert_warm_equals_cold(&shop, &NONE);
}

#[test]
fn a_new_member_brings_in_only_the_files_that_it_binds_differently() {
    let shop = shop();
    let overlaid = || {
        let project = Project::open(&shop.root).unwrap();
        let comparison = project.compare(&Question { base: Some("HEAD".into()), ..Question::default() }).unwrap();
        comparison.head.overlaid_paths().join(" ")
    };
    shop.replace(TAX, "on(int net)", "on(long net)");
    shop.commit("wider");
    shop.replace(TAX, "class Tax {", "class Tax { static int off(int net) { return 0; } static void on() {}");
    assert_eq!(overlaid(), TAX);
    shop.replace(TAX, "off(", "on(");
    assert_eq!(overlaid(), format!("{TAX} src/test/java/shop/TaxTest.java"));
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let shop = shop();
    assert_eq!(shop.selected(&[]), NONE);
    let modified = fs::metadata(shop.root.join(TAX)).unwrap().modified().unwrap();
    // As when a file is saved in the same tick in which git wrote its index.
    edit_tax(&shop);
    for path in [TAX, ".git/index"] {
        fs::File::options().write(true).open(shop.root.join(path)).unwrap().set_modified(modified).unwrap();
    }
    assert_eq!(shop.selected(&[]), [FIFTH]);
}

#[test]
fn the_cache_hides_from_git() {
    let shop = shop();
    shop.selected(&[]);
    cached_files(&shop);
    assert_eq!(shop.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_damaged_cache_is_built_again() {
    let shop = shop();
    edit_tax(&shop);
    let expected = shop.report(&[]);
    let damages: [fn(&mut Vec<u8>); 4] = [
        Vec::clear,
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.fill(0xFF),
        |bytes| bytes.iter_mut().skip(400).for_each(|byte| *byte = !*byte),
    ];
    for damage in damages {
        for path in cached_files(&shop) {
            let mut bytes = fs::read(&path).unwrap();
            damage(&mut bytes);
            fs::write(path, bytes).unwrap();
        }
        assert_eq!(shop.report(&[]), expected);
    }
}

#[test]
fn an_unreadable_cache_costs_only_time() {
    let shop = shop();
    edit_tax(&shop);
    shop.selected(&[]);
    for path in cached_files(&shop) {
        fs::remove_file(&path).unwrap();
        fs::create_dir(path).unwrap();
    }
    let run = shop.testreach(&["--format", "list"]);
    assert_eq!(run.lines(), [FIFTH]);
    assert_contains(&run.stderr, &["cannot keep a cache"]);
}

#[test]
fn runs_at_the_same_time_agree() {
    let shop = shop();
    edit_tax(&shop);
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| assert_eq!(shop.selected(&[]), [FIFTH]));
        }
    });
}

#[cfg(unix)]
#[test]
fn a_read_only_checkout_gets_its_answer() {
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::process::CommandExt;

    use crate::support::sandbox::Run;

    const NOBODY: u32 = 65534;
    let shop = shop();
    edit_tax(&shop);
    let chmod = |mode: &str| Run::of(shop.program("chmod").args(["-R", mode, ".."])).success().to_owned();
    let mut command = shop.command(&[]);
    // Permissions do not bind root, so the run is left to a user who may not be able to reach the build folder.
    if fs::metadata(&shop.root).unwrap().uid() == 0 {
        let copy = shop.outside("testreach");
        Run::of(shop.program("cp").arg(command.get_program()).arg(&copy)).success();
        command = shop.program(copy);
        command.uid(NOBODY).gid(NOBODY).env("HOME", shop.outside("home"));
    }
    chmod("a+rX,a-w");
    let run = Run::of(command.args(["--format", "list"]));
    chmod("u+w");
    assert_eq!(run.lines(), [FIFTH]);
    assert_contains(&run.stderr, &["cannot keep a cache"]);
    assert!(!shop.root.join(".testreach").exists());
}
