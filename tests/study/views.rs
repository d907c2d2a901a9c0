//! `coverage`, `impact` and `brief`.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, assert_contains};
use crate::{PRICE, jvm, parsed, recorded_shop, shop, with_jvm};

fn view(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    sandbox.testreach(&[arguments, &["--format", "json", "--verbose"]].concat()).json()
}

fn counts(covered: u32, uncovered: u32, unknown: u32) -> Value {
    json!({ "covered": covered, "uncovered": uncovered, "unknown": unknown })
}

/// Adds lines 8 to 10, of which no test takes the branch.
fn add_refund(shop: &Sandbox) {
    shop.replace(
        PRICE,
        "        return items * 3;",
        "        if (items < 0) {\n            return 0;\n        }\n        return items * 3;",
    );
}

#[test]
fn new_lines_are_not_known_until_they_are_recorded() {
    let shop = recorded_shop();
    add_refund(&shop);
    assert_eq!(view(&shop, &["coverage"])["lines"], counts(0, 0, 2));
    assert_eq!(shop.testreach(&["coverage", "--fail-under", "1"]).code, Some(1));

    with_jvm(&shop, &["run", "--record"]).success();
    let report = view(&shop, &["coverage", "--fail-under", "50"]);
    assert_eq!((&report["lines"], &report["branches"]), (&counts(1, 1, 0), &counts(0, 1, 0)));
    assert_eq!(
        report["gaps"],
        json!([{ "path": PRICE, "firstLine": 9, "lastLine": 9, "state": "uncovered", "member": "of(int)",
                 "nearestTest": "shop.PriceTest#single" }])
    );
    let under = shop.testreach(&["coverage", "--fail-under", "51", "--format", "github"]);
    assert_eq!(under.code, Some(1));
    assert_contains(
        &under.stdout,
        &["::error ", &format!("::warning file={PRICE},line=9,endLine=9,title=no test runs this::")],
    );
}

#[test]
fn the_graph_alone_tells_that_no_test_runs_a_method_until_one_calls_it() {
    let shop = shop();
    shop.replace(PRICE, "public class Price {", "public class Price {\n    static int tip() { return 1; }");
    shop.commit("Add a tip");
    shop.replace(PRICE, "return 1;", "return 2;");
    assert_eq!(view(&shop, &["coverage"])["lines"], counts(0, 1, 0));
    shop.replace("src/test/java/shop/PriceTest.java", "Price.of(1)", "Price.tip()");
    assert_eq!(view(&shop, &["coverage"])["lines"], counts(0, 0, 1));
}

#[test]
fn a_static_initializer_counts_as_run_and_a_moved_file_as_unchanged() {
    let shop = recorded_shop();
    assert_eq!(view(&shop, &["coverage", "--files", PRICE])["lines"], counts(4, 0, 0));
    assert_eq!(view(&shop, &["coverage", "--lines", &format!("{PRICE}:6")])["lines"], counts(1, 0, 0));
    assert_eq!(view(&shop, &["coverage", "--all"])["lines"]["uncovered"], 0);
    shop.write("src/main/java/shop/money/Price.java", shop.read(PRICE).replace("package shop", "package shop.money"));
    shop.remove(PRICE);
    assert_eq!(view(&shop, &["coverage"])["lines"], counts(0, 0, 0));
}

#[test]
fn a_jacoco_report_decides_for_the_files_that_it_has() {
    let shop = shop();
    add_refund(&shop);
    shop.write("src/main/java/shop/Tip.java", "package shop;\nclass Tip {\n  int of() { return 1; }\n}\n");
    let report = r#"<report name="shop"><package name="shop"><sourcefile name="Price.java">
        <line nr="5" mi="0" ci="3" mb="0" cb="2"/><line nr="8" mi="0" ci="2" mb="1" cb="1"/>
        <line nr="9" mi="2" ci="0" mb="0" cb="0"/></sourcefile></package></report>"#;
    shop.write("jacoco.xml", format!("\u{FEFF}{}", report.replace('\n', "\r\n")));
    let report = view(&shop, &["coverage", "--jacoco", "jacoco.xml"]);
    assert_eq!((&report["lines"], &report["branches"]), (&counts(1, 1, 1), &counts(1, 1, 0)));
    assert_eq!(report["percent"], 50.0);
    shop.testreach(&["coverage", "--jacoco", PRICE]).refused(&["Price.java", "JaCoCo"]);
    shop.testreach(&["coverage", "--fail-under", "120"]).refused(&["0 to 100"]);
}

fn web() -> Sandbox {
    let sandbox = Sandbox::repository("web");
    jvm::copy_folder(&jvm::fixture("study/web"), &sandbox.root).unwrap();
    sandbox.commit("base");
    sandbox
}

fn entry_points(report: &Value) -> Vec<String> {
    let title = |one: &Value| format!("{} {}", one["verb"].as_str().unwrap_or("-"), one["name"].as_str().unwrap());
    report["entryPoints"].as_array().unwrap().iter().map(title).collect()
}

#[test]
fn impact_lists_every_kind_of_entry_point_with_its_path_and_tests() {
    let web = web();
    web.replace("src/main/java/web/Shelf.java", "item.length()", "item.length() + 1");
    let report = view(&web, &["impact"]);
    assert_eq!(
        entry_points(&report),
        [
            "PUT /shop/api/v1.0/items/by-name/{id}",
            "GET /shop/api/v1.0/items/health",
            "PUT /shop/api/v1.0/items/{id}",
            "POST /shop/rest/stock/{item}",
            "- @Scheduled(cron = 0 0 * * * *)",
            "- @KafkaListener(topics = orders)",
            "- web.App",
        ]
    );
    let resource = &report["entryPoints"][3];
    assert_eq!(resource["possibleTests"], json!(["web.StockResourceTest#counts"]));
    assert_eq!(resource["path"][0]["location"], "src/main/java/web/StockResource.java:10");
    assert_eq!(resource["path"][1]["location"], "src/main/java/web/Shelf.java:5");
    assert_eq!(report["untestedCount"], 6);
}

#[test]
fn impact_follows_rendered_data_and_names_removed_endpoints() {
    let web = web();
    web.replace("src/main/java/web/Item.java", "tea", "coffee");
    let report = view(&web, &["impact"]);
    assert_eq!(entry_points(&report), ["GET /shop/api/v1.0/items"]);
    assert_eq!(report["entryPoints"][0]["direct"], false);
    web.replace("src/main/java/web/ItemController.java", "@GetMapping", "@PostMapping");
    assert_eq!(view(&web, &["impact"])["removed"], json!(["GET /api/v1.0/items"]));
}

#[test]
fn impact_follows_a_stored_literal_to_its_readers() {
    let web = web();
    let limit = "class Limit { static final Limit DAILY = new Limit(5); int most; Limit(int most) { this.most = most; }
        public static void main(String[] arguments) { System.exit(DAILY.most); } }";
    web.write("src/main/java/Limit.java", limit);
    web.commit("limit");
    web.replace("src/main/java/Limit.java", "(5)", "(6)");
    assert_eq!(entry_points(&view(&web, &["impact", "--base", "HEAD"])), ["- Limit"]);
}

#[test]
fn brief_gives_branches_with_their_tests_and_a_command_that_runs_them() {
    let shop = recorded_shop();
    shop.replace(
        "src/test/java/shop/PriceTest.java",
        "    @Test void single",
        "    @Test void pair() { Price.of(2); }\n    @Test void single",
    );
    with_jvm(&shop, &["record"]).success();
    let brief = &view(&shop, &["brief", "Price"])["classes"][0];
    assert_eq!(brief["testFile"], json!({ "path": "src/test/java/shop/PriceTest.java", "exists": true }));
    assert_eq!(
        (&brief["classes"], &brief["lines"], &brief["branches"]),
        (&counts(1, 0, 0), &counts(4, 0, 0), &counts(1, 0, 0))
    );
    let branch = &brief["methods"][0]["branches"][0];
    assert_eq!((&branch["code"], &branch["tests"]), (&json!("if (items > 10)"), &json!(["shop.PriceTest#bulk"])));
    assert_eq!(brief["sameCoverage"], json!([["shop.PriceTest#pair", "shop.PriceTest#single"]]));
    let words: Vec<String> = shlex::split(brief["run"].as_str().unwrap()).unwrap();
    let words: Vec<&str> = words[1..].iter().map(String::as_str).chain(["--dry-run", "--format=json"]).collect();
    assert_eq!(parsed(&with_jvm(&shop, &words))["testCount"], brief["testCount"]);
}

#[test]
fn brief_names_the_file_to_create_the_collaborators_and_dead_code() {
    let web = web();
    let brief = &view(&web, &["brief", "src/main/java/web/ItemController.java"])["classes"][0];
    assert_eq!(brief["testFile"], json!({ "path": "src/test/java/web/ItemControllerTest.java", "exists": false }));
    assert_eq!(brief["collaborators"], json!([{ "type": "web.Stock", "field": "stock", "calls": ["left(String)"] }]));
    assert_eq!(brief["unreachable"], json!(["forgotten()", "alsoForgotten()"]));
    web.testreach(&["brief", "Missing"]).refused(&["Missing"]);
    web.write("src/main/java/other/Item.java", "package other; class Item {}");
    web.testreach(&["brief", "Item"]).refused(&["other/Item.java", "web/Item.java"]);
}
