use serde_json::json;

use crate::sandbox::{Run, Sandbox, assert_contains};
use crate::{PRICE, RATES, parsed, recorded_shop, shop};

/// Each gap's blind spot and tests.
#[track_caller]
fn gaps(sandbox: &Sandbox, arguments: &[&str]) -> serde_json::Value {
    let run = sandbox.testreach(&[&["audit", "--format", "json"], arguments].concat());
    let gaps = parsed(&run)["gaps"].as_array().unwrap().clone();
    assert_eq!(run.code, Some(i32::from(!gaps.is_empty())));
    gaps.iter().map(|gap| json!([gap["blindSpot"], gap["tests"]])).collect()
}

fn audit_of(sandbox: &Sandbox, listing: impl AsRef<[u8]>, arguments: &[&str]) -> Run {
    let path = sandbox.outside("selection");
    std::fs::write(&path, listing).unwrap();
    sandbox.testreach(&[&["audit", path.to_str().unwrap()], arguments].concat())
}

#[test]
fn without_a_file_it_names_the_blind_spots_of_coverage() {
    let sandbox = recorded_shop();
    sandbox.replace(PRICE, "items * 3", "items * 4");
    assert_eq!(gaps(&sandbox, &[]), json!([]));
    sandbox.replace(RATES, "BULK = 2", "BULK = 1");
    sandbox.replace(RATES, "north", "south");
    let found = gaps(&sandbox, &[]);
    assert_eq!(found, json!([["static-initializer", ["shop.ZoneTest#first"]], ["constant", ["shop.PriceTest#bulk"]]]));
    let text = sandbox.testreach(&["audit"]).stdout;
    assert_contains(&text, &["2 tests left out", "PriceTest.java:8", "Price.java:6", "Rates.java:6"]);
}

#[test]
fn a_call_added_since_the_map_is_a_stale_record() {
    let sandbox = recorded_shop();
    sandbox.replace("src/test/java/shop/ZoneTest.java", "void first() {", "void first() { Price.currency();");
    sandbox.commit("Ask for the currency");
    sandbox.replace(PRICE, "EUR", "GBP");
    assert_eq!(gaps(&sandbox, &[]), json!([["stale-record", ["shop.ZoneTest#first"]]]));
}

#[test]
fn an_inserted_branch_is_told_from_an_edited_line() {
    let sandbox = recorded_shop();
    sandbox.replace(PRICE, "return items * 3;", "if (items == 1) { return 0; }\nreturn items * 3;");
    sandbox.replace(PRICE, "items * Rates.BULK", "items + Rates.BULK");
    sandbox.write(".testreach/theirs", "PriceTest#single");
    let expected = json!([["covered-line", ["shop.PriceTest#bulk"]], ["new-branch", ["shop.ReceiptTest#prints"]]]);
    assert_eq!(gaps(&sandbox, &[".testreach/theirs"]), expected);
}

#[test]
fn a_line_that_only_binds_anew_is_no_covered_line() {
    let sandbox = recorded_shop();
    sandbox.replace(RATES, "int BULK", "short BULK");
    sandbox.write(".testreach/theirs", "ZoneTest");
    assert_eq!(gaps(&sandbox, &[".testreach/theirs"]), json!([["rebinding", ["shop.PriceTest#bulk"]]]));
}

#[test]
fn it_completes_a_selection_and_reports_unknown_names() {
    let sandbox = shop();
    sandbox.replace(PRICE, "EUR", "GBP");
    let listing = "-Dtest=PriceTest#currency+gone,ZoneTest";
    let run = audit_of(&sandbox, listing, &["--format", "list"]);
    assert_eq!(run.code, Some(1));
    assert_eq!(run.stdout, "shop.PriceTest#currency\nshop.ReceiptTest#prints\nshop.ZoneTest#first\n");
    assert_contains(&run.stderr, &["no test is named PriceTest#gone"]);
    assert_contains(&audit_of(&sandbox, listing, &[]).stdout, &["Names that match no test", "PriceTest#gone"]);
    assert_contains(audit_of(&sandbox, run.stdout, &[]).success(), &["No gap"]);
}

#[test]
fn it_reads_a_folder_of_reports() {
    let sandbox = shop();
    sandbox.replace(PRICE, "EUR", "GBP");
    let report = |class, name| format!(r#"<testsuite><testcase classname="shop.{class}" name="{name}"/></testsuite>"#);
    sandbox.write(".testreach/reports/other.xml", "<notes/>");
    sandbox.testreach(&["audit", ".testreach/reports"]).refused(&["holds no JUnit XML"]);
    sandbox.write(".testreach/reports/TEST-a.xml", report("PriceTest", "currency()"));
    assert_eq!(gaps(&sandbox, &[".testreach/reports"]), json!([["reachable", ["shop.ReceiptTest#prints"]]]));
    sandbox.write(".testreach/reports/more/TEST-b.xml", report("ReceiptTest", "prints"));
    assert_eq!(gaps(&sandbox, &[".testreach/reports"]), json!([]));
}

#[test]
fn bad_input_is_refused_and_an_empty_change_is_no_all_clear() {
    let sandbox = shop();
    sandbox.testreach(&["audit"]).refused(&["needs a map"]);
    sandbox.testreach(&["audit", "absent.txt"]).refused(&["cannot read absent.txt"]);
    audit_of(&sandbox, r#"{"tests": ["#, &[]).refused(&["as JSON"]);
    audit_of(&sandbox, r#"{"testClasses": ["shop.PriceTest"]}"#, &[]).refused(&["--filters"]);
    audit_of(&sandbox, "<testsuite>", &[]).refused(&["as JUnit XML"]);
    audit_of(&sandbox, "--tests 'Price", &[]).refused(&["quote is not closed"]);
    audit_of(&sandbox, b"PK\x03\x04\0\0", &[]).refused(&["not text"]);
    assert_contains(audit_of(&sandbox, "PriceTest", &[]).success(), &["Nothing to compare"]);
}
