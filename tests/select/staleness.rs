//! The staleness table, with a small OpenClover map of the shop.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::shop::*;
use crate::support::sandbox::{Sandbox, assert_contains, by_test};

const PRECISE: &str = "line-precise";
const CONSERVATIVE: &str = "graph-conservative";

/// The map of the shop as it is first committed.
pub fn map_of(shop: &Sandbox) -> Value {
    let test = |id: u32, class: &str, name: &str| json!({ "id": id, "className": class, "name": name, "passed": true });
    json!({
        "project": "",
        "baseline": { "commit": shop.git(&["rev-parse", "HEAD"]), "dirty": false },
        "tests": [test(0, "shop.FeeTest", "child"), test(1, "shop.FeeTest", "adult"), test(2, "shop.TaxTest", "fifth")],
        "files": {
            FEE: { "methods": [[4, 9, "of", [0, 1]]], "statements": [[5, 7, [0, 1]], [6, 6, [0]], [8, 8, [1]]] },
            TAX: { "methods": [[4, 6, "on", [2]]], "statements": [[5, 5, [2]]] },
            "src/test/java/shop/FeeTest.java": {
                "methods": [[6, 9, "child", [0]], [10, 13, "adult", [1]]],
                "statements": [[8, 8, [0]], [12, 12, [1]]],
            },
            "src/test/java/shop/TaxTest.java": { "methods": [[6, 9, "fifth", [2]]], "statements": [[8, 8, [2]]] },
        },
    })
}

/// Saves a map outside the repository, and gives its path.
pub fn save(shop: &Sandbox, map: impl AsRef<[u8]>) -> String {
    let path = shop.outside("test map.json");
    std::fs::write(&path, map).unwrap();
    path.to_str().unwrap().into()
}

/// The shop and the path of its map, after `adjust` has seen that.
fn mapped(adjust: impl FnOnce(&mut Value)) -> (Sandbox, String) {
    let shop = shop();
    let mut map = map_of(&shop);
    adjust(&mut map);
    let path = save(&shop, map.to_string());
    (shop, path)
}

#[track_caller]
fn assert_marks(report: &Value, expected: &[(&str, &str)]) {
    let expected: BTreeMap<_, _> = expected.iter().map(|(test, mark)| (test.to_string(), mark.to_string())).collect();
    assert_eq!(by_test(report, "mark"), expected);
}

#[test]
fn valid_for_both_is_skipped_and_valid_for_the_base_alone_is_selected() {
    let (shop, map) = mapped(|_| {});
    edit_child_fee(&shop);
    let report = shop.report(&["--map", &map]);
    assert_marks(&report, &[(CHILD, PRECISE)]);
    assert_eq!(report["map"], json!({ "commit": report["base"], "tests": 3, "stale": 0 }));
    assert_contains(shop.testreach(&["explain", ADULT, "--map", &map]).success(), &["safe to skip", "record is valid"]);
}

#[test]
fn valid_for_the_head_alone_is_selected() {
    let (shop, map) = mapped(|_| {});
    edit_child_fee(&shop);
    shop.commit("drift");
    shop.write(FEE, FEE_SOURCE);
    assert_eq!(shop.selected(&["--map", &map]), [CHILD]);
}

#[test]
fn valid_for_neither_leaves_it_to_the_graph() {
    let (shop, map) = mapped(|_| {});
    edit_child_fee(&shop);
    edit_tax(&shop);
    shop.commit("drift");
    edit_adult_fee(&shop);
    let report = shop.report(&["--map", &map]);
    assert_marks(&report, &[(ADULT, PRECISE), (CHILD, CONSERVATIVE)]);
    assert_contains(&by_test(&report, "reason")[CHILD], &["stale record"]);
    assert_eq!(report["map"]["stale"], 2);
    assert_eq!(shop.testreach(&["status", "--map", &map, "--format", "json"]).json()["map"]["stale"], 3);
}

#[test]
fn the_judged_drift_serves_every_edit_on_its_base() {
    let (shop, map) = mapped(|_| {});
    edit_child_fee(&shop);
    shop.commit("drift");
    edit_tax(&shop);
    assert_marks(&shop.report(&["--map", &map]), &[(FIFTH, PRECISE)]);
    shop.git(&["checkout", "."]);
    edit_adult_fee(&shop);
    let (first, cache) = (shop.report(&["--map", &map]), shop.root.join(".testreach/cache"));
    assert_marks(&first, &[(ADULT, PRECISE), (CHILD, CONSERVATIVE)]);

    let files = std::fs::read_dir(cache).unwrap().map(|entry| entry.unwrap().path());
    let answers: Vec<_> = files.filter(|path| path.extension().is_some_and(|end| end == "answer")).collect();
    let [answer] = &answers[..] else { panic!("one base and one map gave {answers:?}") };
    let mut bytes = std::fs::read(answer).unwrap();
    *bytes.iter_mut().rev().nth(1).unwrap() ^= 1;
    std::fs::write(answer, bytes).unwrap();
    assert_eq!(shop.report(&["--map", &map]), first);
}

#[test]
fn the_records_tell_who_reads_a_source_as_text() {
    let shop = shop();
    let lint = "src/main/java/shop/Lint.java";
    let reading = r#"java.nio.file.Files.walk(java.nio.file.Path.of("src/main/java")).forEach(path -> read(path));"#;
    shop.write(
        lint,
        format!(
            "package shop;\nclass Lint {{\n static void check(boolean deep) {{\n  if (deep) {{\n   {reading}\n  }}\n }}\n \
             static void read(java.nio.file.Path path) {{\n  java.nio.file.Files.readString(path);\n }}\n}}\n"
        ),
    );
    write_tests(&shop, "LintTest", &[("deep", "Lint.check(true);"), ("quick", "Lint.check(false);")]);
    shop.commit("lint");
    let mut map = map_of(&shop);
    let test = |id: u32, name: &str| json!({ "id": id, "className": "shop.LintTest", "name": name, "passed": true });
    map["tests"].as_array_mut().unwrap().extend([test(3, "deep"), test(4, "quick")]);
    map["files"][lint] = json!({
        "methods": [[3, 7, "check", [3, 4]], [8, 10, "read", [3]]],
        "statements": [[4, 6, [3, 4]], [5, 5, [3]], [9, 9, [3]]],
    });
    let map = save(&shop, map.to_string());
    // The second edit and the new file are answered from what the first left in the cache.
    for path in [FEE, TAX, "src/main/java/shop/more/Later.java"] {
        shop.write(path, std::fs::read_to_string(shop.root.join(path)).unwrap_or_default() + "// A remark.\n");
        assert_eq!(shop.selected(&[]), ["shop.LintTest#deep", "shop.LintTest#quick"], "{path}");
        assert_eq!(shop.selected(&["--map", &map]), ["shop.LintTest#deep"], "{path}");
        shop.git(&["checkout", "."]);
    }
}

#[test]
fn a_class_that_moved_since_the_map_keeps_its_records() {
    let (shop, map) = mapped(|_| {});
    let moved = "src/main/java/shop/Prices.java";
    shop.git(&["mv", FEE, moved]);
    shop.commit("drift");
    shop.replace(moved, "return 2;", "return 3;");
    assert_marks(&shop.report(&["--map", &map]), &[(CHILD, PRECISE)]);
    shop.remove(moved);
    assert_eq!(shop.selected(&["--map", &map]), [ADULT, CHILD]);
}

#[test]
fn explain_follows_the_record_rather_than_the_shortest_path() {
    let shop = shop();
    shop.replace(FEE, "return 2;", "return Tax.on(10);");
    shop.replace(FEE, "return 5;", "return Tax.on(25);");
    shop.commit("taxed");
    let mut map = map_of(&shop);
    map["files"][TAX] = json!({ "methods": [[4, 6, "on", [0, 1, 2]]], "statements": [[5, 5, [0, 1, 2]]] });
    let map = save(&shop, map.to_string());
    edit_tax(&shop);
    for (test, line) in [(CHILD, 6), (ADULT, 8)] {
        let report = shop.testreach(&["explain", test, "--map", &map, "--format", "json"]).json();
        assert_eq!(report["tests"][0]["path"][1]["location"], format!("{FEE}:{line}"));
    }
}

#[test]
fn a_missing_record_leaves_it_to_the_graph() {
    let (shop, map) = mapped(|_| {});
    write_tests(&shop, "LateTest", &[("fee", "Fee.of(30);"), ("tax", "Tax.on(1);")]);
    shop.commit("drift");
    edit_child_fee(&shop);
    let report = shop.report(&["--map", &map]);
    assert_marks(&report, &[(CHILD, PRECISE), ("shop.LateTest#fee", CONSERVATIVE)]);
    assert_contains(&by_test(&report, "reason")["shop.LateTest#fee"], &["no record"]);
}

#[test]
fn age_alone_makes_no_record_stale() {
    let (shop, map) = mapped(|_| {});
    for round in 0..5 {
        shop.write(FEE, format!("{}{FEE_SOURCE}", "// A remark.\n".repeat(round + 1)));
        shop.commit("drift");
    }
    edit_child_fee(&shop);
    assert_marks(&shop.report(&["--map", &map]), &[(CHILD, PRECISE)]);
}

#[test]
fn a_map_in_doubt_adds_tests_and_spares_none() {
    let doubts = [
        (json!({ "dirty": true }), "uncommitted changes"),
        (json!({ "commit": "0123456789012345678901234567890123456789" }), "does not have"),
        (json!({ "commit": null }), "names no commit"),
    ];
    for (baseline, note) in doubts {
        let (shop, map) = mapped(|map| {
            map["baseline"].as_object_mut().unwrap().extend(baseline.as_object().unwrap().clone());
            // Only the map shows this test in `Fee`.
            map["files"][FEE]["methods"][0][3] = json!([0, 1, 2]);
            map["files"][FEE]["statements"] = json!([[5, 7, [0, 1, 2]], [6, 6, [0, 2]], [8, 8, [1]]]);
        });
        edit_child_fee(&shop);
        let run = shop.testreach(&["--map", &map, "--format", "list"]);
        assert_eq!(run.lines(), ALL, "{note}");
        assert_contains(&run.stderr, &[note, "spare none"]);
    }
}

#[test]
fn an_uninstrumented_arm_takes_the_tests_of_the_statement_around_it() {
    let (shop, map) = mapped(|map| map["files"][FEE]["statements"] = json!([[5, 7, [0, 1]], [8, 8, [1]]]));
    edit_child_fee(&shop);
    assert_marks(&shop.report(&["--map", &map]), &[(ADULT, CONSERVATIVE), (CHILD, CONSERVATIVE)]);
}

#[test]
fn an_uninstrumented_file_is_unknown_rather_than_unexecuted() {
    let (shop, map) = mapped(|map| drop(map["files"].as_object_mut().unwrap().remove(TAX)));
    edit_tax(&shop);
    assert_marks(&shop.report(&["--map", &map]), &[(FIFTH, CONSERVATIVE)]);
}

#[test]
fn lines_ask_the_map() {
    let (shop, map) = mapped(|_| {});
    assert_marks(&shop.report(&["--map", &map, "--lines", &format!("{FEE}:8")]), &[(ADULT, PRECISE)]);
}

#[test]
fn a_map_saved_on_windows_means_the_same() {
    let shop = shop();
    let text = format!("\u{feff}{:#}", map_of(&shop)).replace('\n', "\r\n").replace('/', r"\\");
    edit_child_fee(&shop);
    assert_marks(&shop.report(&["--map", &save(&shop, text)]), &[(CHILD, PRECISE)]);
}
