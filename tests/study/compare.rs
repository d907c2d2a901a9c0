use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, assert_contains};
use crate::{PRICE, RATES, command_with_jars, parsed, shop, with_jvm};

const PRICE_TEST: &str = "src/test/java/shop/PriceTest.java";
const JSON: [&str; 4] = ["compare", "--format", "json", "--verbose"];

fn report(sandbox: &Sandbox, arguments: &[&str]) -> Value {
    with_jvm(sandbox, &[&JSON, arguments].concat()).json()
}

fn totals<'r>(report: &'r Value, strategy: &str, map: Value) -> &'r Value {
    let all = report["strategies"].as_array().unwrap();
    all.iter().find(|totals| totals["strategy"] == strategy && totals["map"] == map).unwrap()
}

fn column(report: &Value, field: &str) -> Value {
    report["rows"].as_array().unwrap().iter().map(|row| row[field].clone()).collect()
}

#[test]
fn mutants_show_what_coverage_misses_and_are_run_only_once() {
    let sandbox = shop();
    sandbox.write("notes.txt", "untracked");
    sandbox.replace(PRICE, "EUR", "uncommitted");
    let state = || {
        [&["status", "--porcelain"][..], &["count-objects"], &["for-each-ref"], &["diff"]]
            .map(|words| sandbox.git(words))
    };
    let (before, arguments) = (state(), ["--mutants", "6", "--reruns", "0"]);
    let first = report(&sandbox, &arguments);
    assert_eq!(state(), before);
    let kinds = ["condition", "operator", "constant", "initializer", "inserted-branch", "removed-override"];
    assert_eq!(column(&first, "kind"), json!(kinds));
    assert_eq!(first["verdicts"], json!({ "breaks-tests": 6 }));
    assert_eq!(totals(&first, "hybrid", json!(0))["missed"], 0);
    assert_eq!(totals(&first, "graph", json!("none"))["missed"], 0);
    let coverage = totals(&first, "coverage-line", json!(0));
    assert_eq!([&coverage["missed"], &coverage["flagged"]], [2, 2]);

    let again = with_jvm(&sandbox, &[&JSON[..], &arguments].concat());
    assert!(!again.stderr.contains("the suite at"), "{}", again.stderr);
    assert_eq!(column(&parsed(&again), "failures"), column(&first, "failures"));
    let more = report(&sandbox, &["--mutants", "7", "--truth", "cached"]);
    assert_eq!(more["verdicts"], json!({ "breaks-tests": 6, "not-run": 1 }));
}

#[test]
fn a_reversed_commit_is_measured_with_a_fresh_and_an_old_map() {
    let sandbox = shop();
    sandbox.write("README.md", "A shop");
    sandbox.commit("Describe the shop");
    sandbox.replace(PRICE, "items * Rates.BULK", "items * Rates.BULK - 1");
    sandbox.replace(PRICE_TEST, "40", "39");
    sandbox.commit("Round down");
    let report = report(&sandbox, &["--reversed", "HEAD~2..", "--map-age", "0,2,9"]);
    assert_eq!(column(&report, "failures"), json!([1]));
    let ages = report["strategies"].as_array().unwrap().iter().filter(|totals| totals["strategy"] == "hybrid");
    assert_eq!(ages.map(|totals| json!([totals["map"], totals["missed"]])).collect::<Value>(), json!([[0, 0], [2, 0]]));
}

#[test]
fn flaky_tests_are_set_aside_and_a_hang_is_a_failure() {
    let sandbox = shop();
    let marker = sandbox.outside("ran-once").display().to_string().replace('\\', "/");
    let once = format!("if (new java.io.File(\"{marker}\").mkdir()) {{ return \"\"; }} return \"EUR\";");
    sandbox.replace(PRICE, "return \"EUR\";", &once);
    sandbox.commit("Fail once");
    let flaky = report(&sandbox, &["--commits", "HEAD", "--strategy", "graph"]);
    assert_eq!([&flaky["failures"], &flaky["flaky"]], [0, 1]);

    sandbox.replace(
        PRICE,
        "return items * Rates.BULK;",
        "while (true) { java.util.concurrent.locks.LockSupport.park(); }",
    );
    sandbox.commit("Hang");
    let hang = report(&sandbox, &["--commits", "HEAD", "--strategy", "graph", "--time-limit", "30", "--reruns", "0"]);
    assert_eq!(column(&hang, "failures"), json!([1]));
}

#[test]
fn a_failed_build_is_tried_again() {
    let sandbox = shop();
    sandbox.replace(RATES, "BULK = 2", "BULK = 1");
    sandbox.commit("Lower the rate");
    let arguments = ["--commits", "HEAD", "--strategy", "graph", "--reruns", "0"];
    let mut broken = command_with_jars(&sandbox, &[&JSON[..], &arguments].concat());
    assert_eq!(
        Run::of(broken.env("JAVA_TOOL_OPTIONS", "-XX:NoSuchOption")).json()["verdicts"],
        json!({ "does-not-build": 1 })
    );
    assert_eq!(report(&sandbox, &arguments)["verdicts"], json!({ "breaks-tests": 1 }));
}

#[test]
fn sizes_need_no_jvm_and_shards_merge_into_the_whole() {
    let sandbox = shop();
    let sizes = |more: &[&str]| {
        let mut command = sandbox.command(&[&JSON[..], &["--mutants", "9", "--truth", "none"], more].concat());
        Run::of(command.env("JAVA_HOME", sandbox.outside("no-jdk")))
    };
    let whole = sizes(&[]).json();
    assert_eq!(totals(&whole, "all", json!("none"))["testShare"], 1.0);
    for shard in ["1", "2"] {
        sandbox.write(&format!(".testreach/{shard}"), sizes(&["--shard", &format!("{shard}/2")]).success());
    }
    let part: Value = serde_json::from_str(&sandbox.read(".testreach/1")).unwrap();
    assert!(part["subjectCount"].as_u64().unwrap() < 9);
    let merged = report(&sandbox, &["--merge", ".testreach/1", ".testreach/2", ".testreach/1"]);
    assert_eq!(merged["subjectCount"], 9);
    let saved = sandbox.root.join(".testreach/1").display().to_string();
    let mut elsewhere = sandbox.command(&["compare", "--merge", &saved, "--format", "json"]);
    assert_eq!(Run::of(elsewhere.current_dir(sandbox.outside(""))).json()["subjectCount"], part["subjectCount"]);
    assert_eq!(
        totals(&merged, "graph", json!("none"))["testShare"],
        totals(&whole, "graph", json!("none"))["testShare"]
    );
}

#[test]
fn users_text_stays_text_and_a_safe_strategy_that_misses_fails() {
    let sandbox = shop();
    let mut saved = report(&sandbox, &["--mutants", "1", "--truth", "none", "--strategy", "graph"]);
    let (row, markup) = (&mut saved["rows"][0], "<img src=x>\"&");
    (row["label"], row["project"]) = (json!(format!("=1+1, {markup}\n\u{1b}[2J")), json!(format!("@{markup}")));
    (row["verdict"], row["failures"]) = (json!("breaks-tests"), json!(1));
    (row["measurements"][0]["missed"], row["measurements"][0]["strategy"]) = (json!([markup]), json!(markup));
    sandbox.write(".testreach/saved", format!("\u{feff}{saved}\r\n"));
    let print = |format| {
        let run = sandbox.testreach(&["compare", "--merge", ".testreach/saved", "--format", format]);
        assert_eq!(run.code, Some(1), "{}", run.stderr);
        run.stdout
    };
    let page = print("html");
    assert!(!page.contains("<img"));
    assert_contains(&page, &["&#60;img src=x&#62;&#34;&#38;", "Size against safety"]);
    let table = print("csv");
    let line = csv::Reader::from_reader(table.as_bytes()).into_records().next().unwrap().unwrap();
    assert_eq!([&line[0], &line[2]], [&format!("'@{markup}"), &format!("'=1+1, {markup}\n\u{1b}[2J")]);
    assert!(!print("human").contains('\u{1b}'));
}

#[test]
fn bad_requests_are_refused() {
    let sandbox = shop();
    let compare = |arguments: &[&str]| sandbox.testreach(&[&["compare"], arguments].concat());
    compare(&[]).refused(&["--mutants"]);
    compare(&["--commits", "gone..HEAD"]).refused(&["gone"]);
    compare(&["--commits", "HEAD"]).refused(&["no commit with a parent"]);
    compare(&["--mutants", "1"]).refused(&["CLASSPATH"]);
    compare(&["--mutants", "1", "--truth", "none", "--map-age", "3"]).refused(&["--map"]);
    sandbox.write(".testreach/totals", compare(&["--mutants", "1", "--truth", "none", "--format", "json"]).success());
    compare(&["--merge", ".testreach/totals"]).refused(&["--verbose"]);
}
