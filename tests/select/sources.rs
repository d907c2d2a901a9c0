//! Sources as people save them, sources that are not understood, and sources of unusual size or shape.

use serde_json::json;

use crate::shop::*;
use crate::support::sandbox::{Sandbox, assert_contains, by_test};

const MIDDLE: &str = "src/main/java/shop/Middle.java";
const THROUGH: &str = "shop.MiddleTest#through";

fn unparsed(shop: &Sandbox) -> serde_json::Value {
    shop.testreach(&["status", "--format", "json"]).json()["unparsed"].clone()
}

/// The shop with one more test, which reaches an edit to the tax only through `Middle.run` in that file.
fn through(path: &str, source: impl AsRef<[u8]>) -> Sandbox {
    let shop = shop();
    shop.write(path, source);
    write_tests(&shop, "MiddleTest", &[("through", "Middle.run();")]);
    shop.commit("middle");
    edit_tax(&shop);
    shop
}

fn middle(body: &str) -> String {
    format!("package shop;\nclass Middle {{\n    static Object run() {{\n{body}\n    }}\n}}\n")
}

#[test]
fn a_byte_order_mark_and_line_ends_change_nothing() {
    let shop = shop();
    for saved in [format!("\u{feff}{FEE_SOURCE}"), FEE_SOURCE.replace('\n', "\r\n"), FEE_SOURCE.trim_end().into()] {
        shop.write(FEE, saved);
        assert_eq!(shop.selected(&[]), NONE);
        assert_eq!(unparsed(&shop), json!([]));
        edit_adult_fee(&shop);
        assert_eq!(shop.report(&[])["changes"][0]["location"], format!("{FEE}:8"));
    }
}

#[test]
fn a_checkout_that_converts_line_ends_has_no_change() {
    let shop = shop();
    shop.write("src/main/resources/notes.txt", "one\ntwo\n");
    shop.commit("notes");
    shop.git(&["config", "core.autocrlf", "true"]);
    [FEE, TAX, "src/main/resources/notes.txt"].iter().for_each(|path| shop.remove(path));
    shop.git(&["checkout", "."]);
    assert!(shop.read(TAX).contains("\r\n"));
    edit_tax(&shop);
    assert_eq!(shop.selected(&[]), [FIFTH]);
}

#[test]
fn latin_1_is_parsed_and_its_letters_differ() {
    let source = |letter: u8| -> Vec<u8> {
        middle("// caf~\nreturn \"caf~\";").bytes().map(|byte| if byte == b'~' { letter } else { byte }).collect()
    };
    let shop = through(MIDDLE, source(0xE9));
    assert_eq!(shop.selected(&[]), [FIFTH]);
    shop.write(MIDDLE, source(0xE8));
    assert_eq!(shop.selected(&[]), [THROUGH, FIFTH]);
}

#[test]
fn names_may_have_any_letters_and_paths_spaces() {
    let shop = Sandbox::repository("mein Laden ü");
    let path = "größen modul/src/main/java/läden/Größe.java";
    shop.write(path, "package läden;\nclass Größe {\n  static int 値() { return 1; }\n}\n");
    shop.write(
        "größen modul/src/test/java/läden/GrößeTest.java",
        "package läden;\nimport org.junit.Test;\nclass GrößeTest { @Test void 測る() { Größe.値(); } @Test void other() {} }",
    );
    shop.commit("base");
    assert_eq!(shop.selected(&["--lines", &format!("{path}:3")]), ["läden.GrößeTest#測る"]);
    shop.replace(path, "return 1", "return 2");
    assert_eq!(shop.selected(&[]), ["läden.GrößeTest#測る"]);
    assert_eq!(shop.report(&[])["changes"][0]["location"], format!("{path}:3"));
}

#[test]
fn a_half_typed_edit_selects_the_files_users() {
    let shop = shop();
    for broken in
        ["return net / ;", "return net / 5; }}}", "/* return", "return \"net;", "<<<<<<< HEAD\nreturn 1;\n=======\n"]
    {
        shop.replace(TAX, "return net / 5;", broken);
        assert_eq!(shop.selected(&[]), [FIFTH], "{broken}");
        assert_eq!(unparsed(&shop), json!([TAX]), "{broken}");
        shop.git(&["checkout", "."]);
    }
}

#[test]
fn a_file_with_a_syntax_error_reaches_what_it_names() {
    assert_eq!(through(MIDDLE, middle("return ) Tax.on(1 ;")).selected(&[]), [THROUGH, FIFTH]);
}

#[test]
fn a_groovy_call_that_is_misread_or_not_read_still_leads_on() {
    let path = "src/main/groovy/shop/Middle.groovy";
    let bodies = [
        ("levy Tax", json!([])),
        ("levy Tax, 5", json!([])),
        ("def rows = new int[2][][0]\nlevy(Tax)", json!([path])),
        ("lev\\u0079 (Tax); Tax.on(1)", json!([path])),
    ];
    for (body, not_parsed) in bodies {
        let helper = "static levy(type, net = 1) { Tax.on(net) }";
        let shop =
            through(path, format!("package shop\nclass Middle {{\n{helper}\nstatic run() {{\n{body}\nnull\n}}\n}}\n"));
        assert_eq!(
            (shop.selected(&[]), unparsed(&shop)),
            ([THROUGH, FIFTH].map(String::from).into(), not_parsed),
            "{body}"
        );
    }
}

#[test]
fn a_source_past_the_limits_is_not_parsed_and_still_leads_on() {
    let (deep, large) = (testreach::syntax::MAX_NESTING, testreach::syntax::MAX_SOURCE_BYTES);
    for body in [
        format!("return {}Tax.on(1){};", "(".repeat(deep), ")".repeat(deep)),
        format!("{}Tax.on(1);{} return 0;", "{".repeat(deep), "}".repeat(deep)),
        format!("return Tax.on(1);{}", " ".repeat(large)),
    ] {
        let shop = through(MIDDLE, middle(&body));
        assert_eq!((shop.selected(&[]), unparsed(&shop)), ([THROUGH, FIFTH].map(String::from).into(), json!([MIDDLE])));
    }
}

#[test]
fn a_test_class_with_a_syntax_error_is_still_selected() {
    let shop = shop();
    shop.replace("src/test/java/shop/FeeTest.java", "void child() {", "void child( {{");
    let selected = shop.selected(&[]);
    assert!(!selected.is_empty() && selected.iter().all(|test| test.starts_with("shop.FeeTest")), "{selected:?}");
}

#[test]
fn kotlin_reaches_the_types_that_it_names() {
    let path = "src/main/kotlin/shop/Middle.kt";
    let shop = through(path, "package shop\n\nobject Middle {\n    @JvmStatic fun run() = Tax.on(1)\n}\n");
    assert_eq!(shop.selected(&[]), [THROUGH, FIFTH]);
    shop.commit("tax");
    shop.replace(path, "on(1)", "on(2)");
    assert_eq!(shop.selected(&[]), [THROUGH]);
}

#[test]
fn a_kotlin_or_scala_test_is_selected_by_its_class() {
    let shop = shop();
    shop.write(
        "src/test/kotlin/shop/VatTest.kt",
        "package shop\n\nimport kotlin.test.Test\n\nclass VatTest {\n    @Test fun `is a fifth`() { Tax.on(5) }\n}\n",
    );
    shop.write(
        "src/test/scala/shop/FeeSpec.scala",
        "package shop\n\nclass FeeSpec extends AnyFlatSpec {\n  it should \"charge\" in { Fee.of(5) }\n}\n",
    );
    shop.commit("other languages");
    edit_tax(&shop);
    assert_eq!(shop.selected(&[]), [FIFTH, "shop.VatTest"]);
}

#[test]
fn suites_are_selected_with_the_classes_that_they_run() {
    let shop = shop();
    let suite = |name: &str, annotations: &str| {
        let source =
            format!("package shop;\nimport org.junit.platform.suite.api.*;\n@Suite {annotations} class {name} {{}}");
        shop.write(&format!("src/test/java/shop/{name}.java"), source);
    };
    suite("Taxes", "@SelectClasses(TaxTest.class)");
    suite("Fees", "@SelectClasses(FeeTest.class)");
    suite("Whole", "@SelectPackages(\"shop\")");
    shop.commit("suites");
    edit_tax(&shop);
    assert_eq!(shop.selected(&[]), [FIFTH, "shop.Taxes", "shop.Whole"]);
}

#[test]
fn an_expression_of_five_thousand_terms() {
    for term in [" + 1", " + \"a\"", ".toString()"] {
        let shop = through(MIDDLE, middle(&format!("return String.valueOf(Tax.on(1)){};", term.repeat(5000))));
        assert_eq!(shop.selected(&[]), [THROUGH, FIFTH], "{term}");
    }
}

#[test]
fn nesting_five_thousand_deep() {
    let nested = |open: &str, inner: &str, close: &str| [&open.repeat(5000), inner, &close.repeat(5000)].concat();
    for body in [
        format!("return {};", nested("(", "Tax.on(1)", ")")),
        nested("if (true) {", "Tax.on(1);", "}"),
        nested("if (false) {} else ", "Tax.on(1);", ""),
    ] {
        assert_eq!(through(MIDDLE, middle(&body)).selected(&[]), [THROUGH, FIFTH], "{body:.20}");
    }
}

#[test]
fn a_method_of_one_megabyte() {
    let statements: String = (0..40_000).map(|number| format!("        total += {number:07};\n")).collect();
    assert!(statements.len() > 1_000_000);
    let shop = through(MIDDLE, middle(&format!("int total = 0;\n{statements}return Tax.on(total);")));
    assert_eq!(shop.selected(&[]), [THROUGH, FIFTH]);
    shop.commit("tax");
    shop.replace(MIDDLE, "+= 0020000", "-= 0020000");
    assert_eq!(shop.selected(&[]), [THROUGH]);
}

#[test]
fn a_cyclic_hierarchy() {
    let source = "package shop;
        class Middle extends Upper<Middle> { static Object run() { return new Middle().inherited(); } }
        class Upper<T extends U, U extends T> extends Middle implements Loop { int inherited() { return Tax.on(1); } }
        interface Loop extends Loop, Loop.Inner { interface Inner extends Missing.Inner {} }
        @Ring @interface Ring { int A = Ring.B; int B = Ring.A; }";
    assert_eq!(through(MIDDLE, source).selected(&[]), [THROUGH, FIFTH]);
}

#[test]
fn empty_and_binary_sources_disturb_nothing() {
    let shop = shop();
    shop.write("src/main/java/shop/Empty.java", "");
    shop.write("src/main/java/shop/Noise.java", (0..=255).cycle().take(4096).collect::<Vec<u8>>());
    shop.commit("odd files");
    edit_tax(&shop);
    assert_eq!(shop.selected(&[]), [FIFTH]);
}

#[test]
fn a_file_that_nothing_explains_widens_and_says_why() {
    let shop = shop();
    shop.write("mystery.dat", "42");
    let report = shop.report(&[]);
    assert_eq!(by_test(&report, "mark").into_keys().collect::<Vec<_>>(), ALL);
    assert_contains(report["runAllReason"].as_str().unwrap(), &["mystery.dat", "no code names it"]);
}
