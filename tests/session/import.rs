use std::fs;

use serde_json::json;

use super::support::jacoco;
use super::support::sandbox::{assert_contains, by_test};
use super::*;

/// The lines of `Price.java` that each test runs.
const COVERAGE: [(&str, [u32; 2]); 2] = [("few", [5, 8]), ("many", [5, 6])];

fn save(shop: &Sandbox, name: &str, content: impl AsRef<[u8]>) -> String {
    let path = shop.outside(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, content).unwrap();
    path.display().to_string()
}

fn teamscale_1() -> String {
    let test = |(method, [first, second]): (&str, [u32; 2])| {
        let files = json!([{ "fileName": "Price.java", "coveredLines": format!("{first},{second}") }]);
        let (name, paths) = (format!("shop/PriceTest/{method}()"), json!([{ "path": "shop", "files": files }]));
        json!({ "uniformPath": name, "duration": 0.5, "result": "PASSED", "paths": paths })
    };
    json!({ "partial": true, "tests": COVERAGE.map(test) }).to_string()
}

fn teamscale_2() -> String {
    let test = |(method, [first, second]): (&str, [u32; 2])| {
        let coverage = json!({ "0": format!("{first}-{first},{second}") });
        json!({ "uniformPath": format!("shop/PriceTest/{method}()"), "result": "PASSED", "coverage": coverage })
    };
    let files = json!([{ "path": "shop/Price.java", "coverableLines": "3,5-6,8,12" }]);
    json!({ "version": 2, "files": files, "tests": COVERAGE.map(test) }).to_string()
}

fn jacoco_xml(source: &str, covered: &[u32]) -> String {
    let line = |nr: u32| format!("<line nr='{nr}' mi='0' ci='{}'/>\r\n", u8::from(covered.contains(&nr)));
    let lines = [3, 5, 6, 8, 12].map(line).concat();
    format!(
        "\u{FEFF}<?xml version='1.0'?><!DOCTYPE report PUBLIC '-//JACOCO//DTD Report 1.1//EN' 'report.dtd'>\r\n\
         <report name='shop'><package name='shop'><sourcefile name='{source}'>{lines}</sourcefile></package></report>"
    )
}

/// JaCoCo cannot show that `few` did not throw before the edited line, so only the mark tells the two apart.
#[track_caller]
fn assert_places_tests(shop: &Sandbox) {
    shop.replace(PRICE, "count * 4", "count * 3");
    let report = shop.report(&[]);
    let marks = by_test(&report, "mark");
    assert_eq!((&marks["shop.PriceTest#many"][..], &report["linePrecise"]), ("line-precise", &1.into()));
    assert_eq!(report["map"]["stale"], 0);
    assert!(!marks.contains_key("shop.StockTest#left"));
    shop.git(&["checkout", "."]);
}

#[test]
fn text_formats_become_maps() {
    let xml = |shop: &Sandbox| {
        for (method, lines) in COVERAGE {
            save(shop, &format!("xml/shop.PriceTest#{method}.xml"), jacoco_xml("Price.java", &lines));
        }
        shop.outside("xml").display().to_string()
    };
    let inputs: [&dyn Fn(&Sandbox) -> String; 3] =
        [&|shop| save(shop, "1.json", teamscale_1()), &|shop| save(shop, "2.json", teamscale_2()), &xml];
    for input in inputs {
        let shop = shop();
        let import = without_jvm(&shop, &["import", &input(&shop), "--commit", "HEAD"]);
        assert_contains(import.success(), &["2 of 4 tests have a valid record"]);
        assert_places_tests(&shop);
    }
}

#[test]
fn coverage_without_a_commit_spares_no_test() {
    let shop = shop();
    let file = save(&shop, "coverage.json", teamscale_2());
    shop.replace(PRICE, "count * 4", "count * 3");
    let selected = shop.testreach(&["select", "--format", "list", "--map", &file]);
    assert_eq!(selected.lines(), ["shop.PriceTest#few", "shop.PriceTest#many"]);
    assert_contains(&selected.stderr, &["spare none"]);
    assert_contains(shop.testreach(&["import", &file]).success(), &["0 of 4 tests"]);
}

#[test]
fn a_report_that_leaves_out_an_upstream_module_is_not_trusted() {
    let shop = Sandbox::repository("shop");
    for (path, text) in SOURCES {
        shop.write(&format!("{}/{path}", if path.contains("Price") { "price" } else { "stock" }), text);
    }
    shop.write("settings.gradle", "include 'price', 'stock'");
    shop.write("price/build.gradle", "plugins { id 'java' }");
    shop.write("stock/build.gradle", "plugins { id 'java' }\ndependencies { implementation project(':price') }");
    shop.commit("base");
    let few = save(&shop, "PriceTest.few.xml", jacoco_xml("Price.java", &[5, 8]));
    let left = save(&shop, "StockTest.left.xml", jacoco_xml("Stock.java", &[5]));
    let import = shop.testreach(&["import", &few, &left, "--commit", "HEAD", "--format", "json"]).json();
    assert_eq!([&import["map"]["recorded"], &import["map"]["valid"]], [2, 1]);
}

#[test]
fn bad_input_is_refused_and_writes_no_map() {
    let shop = shop();
    let exec_header = [0x01, 0xC0, 0xC0, 0x10, 0x07];
    for (content, cause) in [
        (Vec::new(), "it is empty"),
        (jacoco_xml("Price.java", &[5]).into(), "names no test"),
        ("<coverage/>".into(), "which test ran a line"),
        (teamscale_2().replace("5-6", "5-4000000000").into(), "5-4000000000"),
        (teamscale_2().replace("\"0\"", "\"3\"").into(), "file 3"),
        (teamscale_1()[..40].into(), "line 1"),
        ([&exec_header[..], &[0x10, 0x00, 0x09]].concat(), "cut short"),
        ([&exec_header[..], &[0x77]].concat(), "damaged"),
    ] {
        shop.testreach(&["import", &save(&shop, "coverage", content)]).refused(&["coverage", cause]);
    }
    shop.testreach(&["select", "--map", &save(&shop, "jacoco.exec", exec_header)]).refused(&["testreach import"]);
    assert!(!shop.root.join(".testreach/map").exists());
}

#[test]
fn exec_files_are_read_with_their_classes_and_recording_replaces_them() {
    let shop = shop();
    let (exec, merged) = (shop.outside("jacoco.exec"), shop.outside("merged.exec"));
    let [agent, listener] = jacoco::agent_options(&exec);
    with_jvm(&shop, &["run", "--all", "--", &agent, &listener]).success();
    let import = |file: &std::path::Path, more: &[&str]| {
        shop.testreach(&[&["import", file.to_str().unwrap(), "--commit", "HEAD"], more].concat())
    };
    import(&exec, &["--classes", "src"]).refused(&["no class file"]);

    let mut merge = shop.program("java");
    merge.arg("-jar").arg(jacoco::jar("org.jacoco.cli-nodeps")).arg("merge").arg(&exec).arg("--destfile").arg(&merged);
    Run::of(&mut merge).success();
    import(&merged, &[]).refused(&["names no test"]);

    assert_contains(import(&exec, &[]).success(), &["3 of 4 tests have a valid record"]);
    assert_places_tests(&shop);
    shop.replace(STOCK, "return 7", "return 3 + 4");
    let recorded = result(&shop, &["record"], 0);
    assert_eq!((sorted(methods(&recorded)), &recorded["map"]["valid"]), (vec!["later", "left"], &3.into()));
}
