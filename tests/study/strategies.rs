use crate::sandbox::{Sandbox, assert_contains};
use crate::{PRICE, RATES, parsed, recorded_shop, shop, with_jvm};

const STRATEGIES: [&str; 8] =
    ["hybrid", "graph", "class-graph", "coverage-line", "coverage-method", "coverage-file", "naming", "all"];

/// For each strategy, the methods that it selects.
fn selections(sandbox: &Sandbox) -> [String; 8] {
    STRATEGIES.map(|strategy| {
        let ids = sandbox.selected(&["--strategy", strategy]);
        ids.iter().map(|id| id.split_once('#').unwrap().1).collect::<Vec<_>>().join(" ")
    })
}

#[test]
fn each_strategy_has_its_own_reach_for_a_statement() {
    let sandbox = recorded_shop();
    sandbox.replace(PRICE, "items * Rates.BULK", "items + Rates.BULK");
    let expected = [
        "bulk",
        "bulk single prints",
        "bulk currency single hasNoState prints",
        "bulk",
        "bulk single prints",
        "bulk currency single prints",
        "bulk currency single",
        "bulk currency single hasNoState prints first",
    ];
    assert_eq!(selections(&sandbox), expected);
}

#[test]
fn only_the_graphs_see_a_constant() {
    let sandbox = recorded_shop();
    sandbox.replace(RATES, "BULK = 2", "BULK = 1");
    let all = "bulk currency single hasNoState prints first";
    assert_eq!(selections(&sandbox), ["bulk", "bulk single prints", all, "", "", "", "", all]);
}

#[test]
fn an_unsafe_strategy_says_so_in_every_format() {
    let sandbox = shop();
    sandbox.replace(RATES, "BULK = 2", "BULK = 1");
    let select = |strategy, format| sandbox.testreach(&["--strategy", strategy, "--format", format]);
    assert_contains(select("naming", "human").success(), &["None of 6 tests is selected", "naming is unsafe"]);
    assert_contains(&select("naming", "list").stderr, &["naming is unsafe"]);
    assert_contains(select("naming", "json").json()["warning"].as_str().unwrap(), &["naming is unsafe"]);
    let safe = select("graph", "json").json();
    assert!(safe["warning"].is_null());
    assert_eq!(safe["run"], "testreach run --strategy graph");
    select("coverage-line", "list").refused(&["needs a map", "testreach record"]);
    select("best", "list").refused(&["class-graph"]);
}

#[test]
fn a_run_by_an_unsafe_strategy_does_not_make_the_tree_green() {
    let sandbox = shop();
    sandbox.replace(RATES, "BULK = 2", "BULK = 1");
    let run = with_jvm(&sandbox, &["run", "--strategy", "naming"]);
    run.success();
    assert_contains(&run.stderr, &["naming is unsafe"]);
    assert_contains(with_jvm(&sandbox, &["run", "--since-green", "--dry-run"]).success(), &["shop.PriceTest#bulk"]);
}

#[test]
fn a_shadow_run_tells_what_the_selection_would_have_missed_and_saved() {
    let sandbox = recorded_shop();
    sandbox.replace(RATES, "BULK = 2", "BULK = 1");
    let run = with_jvm(&sandbox, &["run", "--shadow"]);
    assert_eq!(run.code, Some(1));
    assert_contains(&run.stdout, &["hybrid would have run 1 of 6 tests", "missed no failure", "1 failed, 5 passed"]);
    // That the test failed last time must not hide the miss.
    let report = parsed(&with_jvm(&sandbox, &["run", "--shadow", "--strategy", "coverage-line", "--format", "json"]));
    assert_eq!(report["shadow"]["missed"], serde_json::json!(["shop.PriceTest#bulk"]));
    assert_eq!(report["shadow"]["spared"], 6);
}
