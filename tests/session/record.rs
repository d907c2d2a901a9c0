use testreach::map::Map;

use super::support::sandbox::{assert_contains, by_test, fixtures};
use super::*;

#[test]
fn only_stale_tests_are_recorded_again_and_a_failure_loses_nothing() {
    let shop = shop();
    assert_eq!(result(&shop, &["record"], 0)["map"]["valid"], 3);
    assert_contains(without_jvm(&shop, &["record"]).success(), &["Nothing to record"]);

    shop.replace(PRICE, "count * 4", "4 * count");
    assert_eq!(methods(&result(&shop, &["record"], 0)), ["many"]);
    shop.commit("swap");
    shop.replace(PRICE, "count * 5", "count * 6");
    assert_eq!(by_test(&shop.report(&[]), "mark"), [("shop.PriceTest#few".into(), "line-precise".into())].into());

    let map = || std::fs::read(shop.root.join(".testreach/map")).unwrap();
    let before = map();
    shop.replace(PRICE, "count * 6", "missing");
    result(&shop, &["record"], 3);
    assert_eq!(map(), before);

    shop.replace(PRICE, "missing", "count * 6");
    assert_eq!(result(&shop, &["run", "--record"], 1)["map"]["valid"], 2);
    assert_eq!(planned(&shop, &["record"]), "few");
    assert_eq!(planned(&shop, &["record", "--all"]), "few many left later");
    assert_eq!(planned(&shop, &["record", "--", "-Dmode=other"]), "few many left later");
}

#[test]
fn records_of_code_that_changed_meanwhile_are_stale() {
    let shop = shop();
    let append = format!("var out = new java.io.FileWriter(\"{STOCK}\", true); out.write(' '); out.close();");
    shop.replace(PRICE_TEST, "void few() {", &format!("void few() throws Exception {{ {append}"));
    let run = with_jvm(&shop, &["record"]);
    assert_contains(run.success(), &["0 of 4 tests have a valid record"]);
    assert_contains(&run.stderr, &["files changed during the run"]);
}

#[test]
fn the_maps_of_shards_merge_on_a_machine_with_another_jdk() {
    let shop = shop();
    let outside = |name: &str| shop.outside(name).display().to_string();
    with_jvm(&shop, &["record", "--save-selection", &outside("selection")]).success();
    for shard in ["1", "2"] {
        let (part, map) = (format!("{shard}/2"), outside(&format!("maps/{shard}")));
        with_jvm(&shop, &["record", "--selection", &outside("selection"), "--shard", &part, "--map", &map]).success();
    }
    std::fs::write(shop.outside("release"), "JAVA_VERSION=\"7\"").unwrap();
    shop.replace(PRICE, "count * 4", "count * 3");
    let import = Run::of(shop.command(&["import", &outside("maps")]).env("JAVA_HOME", shop.outside("")));
    assert_contains(import.success(), &["3 of 4 tests have a valid record"]);
    assert_eq!(shop.selected(&[]), ["shop.PriceTest#many"]);
}

#[test]
fn another_tools_file_is_never_overwritten() {
    let shop = shop();
    shop.write("coverage.json", r#"{"tests": [{"uniformPath": "shop/StockTest/left()"}]}"#);
    with_jvm(&shop, &["record", "--map", "coverage.json"]).refused(&["not a testreach map"]);
}

#[test]
#[ignore = "writes target/tmp/map, the sample to keep in fixtures/formats when a new format is introduced"]
fn write_a_sample_of_the_current_format() {
    let (shop, sample) = (shop(), concat!(env!("CARGO_TARGET_TMPDIR"), "/map"));
    shop.replace(STOCK, "return 7", r#"return new java.io.File("stock.txt").exists() ? 0 : 7"#);
    result(&shop, &["record"], 0);
    std::fs::copy(shop.root.join(".testreach/map"), sample).unwrap();
}

#[test]
fn a_test_that_never_gets_a_record_still_runs_with_each_new_tree() {
    let shop = shop();
    result(&shop, &["run", "--record"], 0);
    assert_eq!(planned(&shop, &["run", "--record"]), "");
    shop.replace(PRICE, "return 0", "return 1");
    shop.commit("edit");
    assert_eq!(planned(&shop, &["run", "--record"]), "later");
    assert_eq!(planned(&shop, &["record"]), "");
}

/// The file is never written again: every later release must open it.
#[test]
fn a_map_of_format_1_opens_whole() {
    let path = fixtures().join("formats/map-1");
    let map = Map::open(&path).unwrap();
    let records: Vec<_> = map.records().into_iter().map(|record| (record.id.to_string(), record.task)).collect();
    let many = records.iter().position(|record| *record == ("shop.PriceTest#many".into(), "test".into())).unwrap();
    assert_eq!((records.len(), map.tests().len(), map.about.valid.len()), (4, 4, 3));
    assert_eq!(map.about.environment.as_ref().unwrap().jdk, "17");
    assert_eq!((map.about.executed_pairs > 0, map.surprises().len() as u64), (true, map.about.unreached_pairs));
    assert!(map.accesses().iter().any(|access| access.path == "stock.txt" && access.records.len() == 1));
    for (source, _) in SOURCES {
        assert!(!map.coverage(map.file(source).unwrap()).shape.declarations.is_empty(), "{source} does not decode");
    }
    let price = map.coverage(map.file(PRICE).unwrap());
    let on_line_6 = price.shape.declarations.iter().enumerate().find_map(|(index, declaration)| {
        price.hits(index, declaration.statements.iter().rposition(|statement| statement.first_line == 6)? as u32)
    });
    assert_eq!(Vec::from_iter(on_line_6.unwrap().ran), [many as u32]);

    let shop = shop();
    shop.replace(PRICE, "count * 4", "count * 3");
    let report = shop.report(&["--map", path.to_str().unwrap()]);
    assert_eq!(report["map"]["tests"], 4, "the map's keys no longer name the same tests");
    assert_eq!(by_test(&report, "mark").keys().filter(|test| test.ends_with("#many")).count(), 1);
}
