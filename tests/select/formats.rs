//! The three formats of `select`.

use serde_json::json;

use crate::shop::*;
use crate::support::sandbox::{Run, Sandbox, assert_contains};

/// 3,000 more tests in 300 classes, and 300 edited methods, each of which ten of them reach.
fn crowded() -> Sandbox {
    let shop = shop();
    let methods = |value: u32| -> String {
        (0..300).map(|number| format!("    static int rate{number}() {{ return {value}; }}\n")).collect()
    };
    let names: Vec<String> = (0..10).map(|number| format!("checks{number}")).collect();
    for class in 0..300 {
        let call = format!("Rates.rate{class}();");
        let tests: Vec<(&str, &str)> = names.iter().map(|name| (name.as_str(), call.as_str())).collect();
        write_tests(&shop, &format!("RatesOfOneRatherLongNamedRegion{class}Test"), &tests);
    }
    shop.write("src/main/java/shop/Rates.java", format!("package shop;\nclass Rates {{\n{}}}\n", methods(1)));
    shop.commit("rates");
    shop.write("src/main/java/shop/Rates.java", format!("package shop;\nclass Rates {{\n{}}}\n", methods(2)));
    shop
}

#[test]
fn human_names_the_base_the_change_the_tests_and_the_next_step() {
    let shop = shop();
    edit_tax(&shop);
    let (run, base) = (shop.testreach(&[]), shop.git(&["rev-parse", "--short=10", "HEAD"]));
    let location = format!("{TAX}:5");
    assert_contains(run.success(), &["1 of 3 tests", &base, &location, FIFTH, "graph-conservative", "testreach run"]);
    assert_eq!(run.stderr, "");
}

#[test]
fn nothing_affected_is_a_success() {
    let shop = shop();
    shop.replace(TAX, "class Tax", "/** A fifth. */\nclass Tax");
    assert_contains(shop.testreach(&[]).success(), &["Nothing affected"]);
    assert_eq!(shop.testreach(&["--format", "list"]).success(), "");
}

#[test]
fn json_has_the_documented_fields() {
    let shop = shop();
    edit_tax(&shop);
    shop.replace(FEE, "class Fee {", "class Fee {\n    int unused() { return 0; }");
    let report = shop.testreach(&["--format", "json"]).json();
    let expected = json!({
        "schema": 1,
        "base": shop.git(&["rev-parse", "HEAD"]),
        "map": null,
        "runAll": false,
        "runAllReason": null,
        "totalTests": 3,
        "testCount": 1,
        "linePrecise": 0,
        "graphConservative": 1,
        "modules": ["."],
        "testClasses": ["shop.TaxTest"],
        "changes": [
            { "location": format!("{FEE}:4"), "kind": "new-member", "mark": "graph-conservative", "tests": 0 },
            { "location": format!("{TAX}:5"), "kind": "statement", "mark": "graph-conservative", "tests": 1 },
        ],
        "uncovered": [format!("{FEE}:4")],
        "run": "testreach run",
    });
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(report.get(field), Some(value), "{field}");
    }
    assert_eq!(report.get("tests"), None);

    let test = &shop.report(&[])["tests"][0];
    assert_eq!([&test["id"], &test["module"], &test["mark"]], [FIFTH, ".", "graph-conservative"]);
    assert_contains(test["reason"].as_str().unwrap(), &["no map", TAX]);
}

#[test]
fn the_suggested_command_names_the_same_change() {
    let shop = shop();
    shop.write("read me.md", "A shop.");
    assert_eq!(shop.report(&["--files", "read me.md"])["run"], "testreach run --files 'read me.md'");
    assert_eq!(shop.report(&["--base", "HEAD", "--no-map"])["run"], "testreach run --base HEAD --no-map");
}

#[test]
fn thousands_of_tests_fit_a_screen_and_four_kilobytes_unless_all_are_asked_for() {
    let shop = crowded();
    assert!(shop.testreach(&[]).lines().len() <= 40);

    let short = shop.testreach(&["--format", "json"]);
    assert!(short.stdout.len() < 4096, "{} bytes", short.stdout.len());
    let short = short.json();
    assert_eq!([&short["testCount"], &short["testClassCount"], &short["changeCount"]], [3000, 300, 300]);
    assert!((1..300).contains(&short["testClasses"].as_array().unwrap().len()));

    let whole = shop.report(&[]);
    assert_eq!(["tests", "testClasses"].map(|field| whole[field].as_array().unwrap().len()), [3000, 300]);

    let list = shop.selected(&[]);
    assert_eq!(list.len(), 3000);
    assert!(list.is_sorted_by(|first, second| first < second));
}

#[test]
fn a_reader_that_leaves_early_is_no_error() {
    let shop = crowded();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = Run::of(shop.command(&["--format", "list"]).stdout(writer));
    assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""));
}

#[test]
fn output_does_not_depend_on_the_number_of_threads() {
    let shop = crowded();
    let outputs = |threads: &str| {
        let _ = std::fs::remove_dir_all(shop.root.join(".testreach"));
        [&["--format", "json", "-v"][..], &["-v"], &["graph"], &["explain", "checks3"]].map(|arguments| {
            let run = Run::of(shop.command(arguments).env("RAYON_NUM_THREADS", threads));
            run.success().to_owned()
        })
    };
    assert!(outputs("1") == outputs("7"));
}

#[test]
fn one_class_name_in_two_modules_is_two_tests_and_one_line() {
    let shop = Sandbox::repository("shop");
    shop.write("settings.gradle", "include 'a', 'b'\n");
    for module in ["a", "b"] {
        shop.write(&format!("{module}/build.gradle"), "plugins { id 'java' }\n");
        shop.write(
            &format!("{module}/src/test/java/SameTest.java"),
            "class SameTest { @org.junit.Test void runs() {} }",
        );
    }
    shop.commit("base");
    let report = shop.report(&["--all"]);
    assert_eq!((&report["testCount"], &report["modules"]), (&json!(2), &json!(["a", "b"])));
    assert_eq!(shop.selected(&["--all"]), ["SameTest#runs"]);
}
