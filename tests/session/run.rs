use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::support::sandbox::assert_contains;
use super::*;

#[test]
fn a_failure_is_reported_with_its_frame_and_comes_back_until_it_passes() {
    let shop = shop();
    shop.replace(PRICE, "count * 5", "count * 6");
    shop.replace(PRICE, "return 0", "return 1");
    let xml = shop.outside("reports/result.xml");
    let run = with_jvm(&shop, &["run", "--junit-xml", xml.to_str().unwrap()]);
    assert_eq!(run.code, Some(1));
    let failure = ["FAILED shop.PriceTest#few", "expected: <10> but was: <12>", "(PriceTest.java:10)"];
    assert_contains(&run.stdout, &failure);
    assert_contains(&run.stdout, &["No test reaches", "Price.java:12", "1 failed, 1 passed", "(2 of 4 tests)"]);
    assert!(!run.stdout.contains('\u{1b}'));

    let xml = std::fs::read_to_string(xml).unwrap();
    let document = roxmltree::Document::parse(&xml).unwrap();
    assert_eq!(["tests", "failures"].map(|name| document.root_element().attribute(name)), [Some("2"), Some("1")]);
    let failure = document.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert_eq!(failure.parent().unwrap().attribute("name"), Some("few"));
    assert_contains(failure.text().unwrap(), &["<few>", "PriceTest.java:10"]);

    shop.git(&["checkout", "."]);
    shop.replace(STOCK, "return 7", "return 3 + 4");
    assert_eq!(planned(&shop, &["run"]), "few left");
    assert_eq!(planned(&shop, &["run", "--shard", "1/1"]), "left");
    assert_eq!(result(&shop, &["run"], 0)["passed"], 2);
    assert_eq!(planned(&shop, &["run"]), "left");
}

#[test]
fn since_green_compares_with_the_last_whole_pass() {
    let shop = shop();
    shop.replace(PRICE, "count * 5", "5 * count");
    let tagged = result(&shop, &["run", "--filter", "@tag:bulk"], 0);
    assert_eq!((methods(&tagged), &tagged["notRun"][0]["id"]), (vec!["many"], &"shop.PriceTest#few".into()));
    assert_eq!(planned(&shop, &["run", "--since-green"]), "few many", "a part that passed proves nothing");

    result(&shop, &["run"], 0);
    shop.replace(STOCK, "return 7", "return 3 + 4");
    assert_eq!(planned(&shop, &["run", "--since-green"]), "left");
    assert_eq!(planned(&shop, &["run", "--since-green", "--", "-Dmode=other"]), "few many left");
    shop.git(&["checkout", "."]);
    assert_eq!(planned(&shop, &["run", "--since-green"]), "few many");

    // Neither git nor the cache has the green tree's Price any more.
    std::fs::remove_dir_all(shop.root.join(".testreach/cache")).unwrap();
    assert_contains(&with_jvm(&shop, &["run", "--since-green", "--dry-run"]).stderr, &["usual base"]);
}

#[test]
fn changed_code_is_compiled_and_other_changes_start_no_jvm() {
    let shop = shop();
    assert_contains(without_jvm(&shop, &["run"]).success(), &["Nothing to compare"]);
    shop.write("README.md", "A shop.\n");
    shop.replace(PRICE, "class Price", "/** In cents. */\nclass Price");
    assert_contains(without_jvm(&shop, &["run"]).success(), &["No test to run"]);

    shop.replace(PRICE, "package shop;", "package shop;\nimport nowhere.Nothing;");
    let broken = result(&shop, &["run"], 3);
    assert_eq!(broken["result"], "build-failed");
    assert_contains(broken["buildOutput"].as_str().unwrap(), &["Price.java:2", "nowhere"]);
    assert_eq!(without_jvm(&shop, &["run"]).code, Some(3));
}

#[test]
fn filters_narrow_and_mistakes_are_refused() {
    let shop = shop();
    assert_eq!(
        planned(&shop, &["run", "--all", "--filter", "PriceTest#m*", "--filter", "*StockTest"]),
        "many left later"
    );
    assert_eq!(planned(&shop, &["run", "--files", STOCK, "--module", "."]), "left");
    with_jvm(&shop, &["run", "--filter", "PrizeTest"]).refused(&["no test matches", "PrizeTest"]);
    with_jvm(&shop, &["run", "--module", "web"]).refused(&["no module is named web"]);
    with_jvm(&shop, &["run", "--head", "HEAD"]).refused(&["working tree"]);
    with_jvm(&shop, &["run", "--shard", "0/2"]).refused(&["I from 1 to N"]);
    shop.testreach(&["run", "--all"]).refused(&["--class-path"]);
}

#[test]
fn shards_share_one_saved_selection() {
    let (shop, file) = (shop(), ".testreach/selection.json");
    with_jvm(&shop, &["run", "--all", "--save-selection", file]).success();
    shop.write("job.log", "left by an earlier step");
    let shard = |part| planned(&shop, &["run", "--selection", file, "--shard", part]);
    assert_eq!(["1/3", "2/3", "3/3"].map(shard), ["few many", "left later", ""]);
    without_jvm(&shop, &["run", "--selection", file, "--shard", "3/3"]).success();
    shop.replace(STOCK, "return 7", "return 8");
    with_jvm(&shop, &["run", "--selection", file, "--shard", "1/3"]).refused(&["other sources"]);
}

#[test]
fn watch_runs_what_each_save_affects() {
    let shop = shop();
    shop.replace(PRICE, "count * 5", "5 * count");
    let mut command = shop.command(&["run", "--watch", "--format", "json", "--verbose"]);
    command.env("CLASSPATH", jvm::class_path()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut watcher = command.spawn().unwrap();
    let mut results = BufReader::new(watcher.stdout.take().unwrap()).lines();
    let mut notes = BufReader::new(watcher.stderr.take().unwrap()).lines();
    let mut round = || {
        notes.find(|line| line.as_ref().unwrap().starts_with("Watching"));
        serde_json::from_str::<Value>(&results.next().unwrap().unwrap()).unwrap()
    };
    let first = round();
    shop.replace(STOCK, "return 7", "return 8");
    let second = round();
    watcher.kill().unwrap();
    watcher.wait().unwrap();
    assert_eq!(sorted(methods(&first)), ["few", "many"]);
    assert_eq!((methods(&second), &second["result"]), (vec!["left"], &"failed".into()));
}
