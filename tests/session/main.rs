//! `run`, `record` and `import` as a user meets them, under the junit runner.

#[path = "../support/mod.rs"]
mod support;

mod coffee;
mod faults;
mod import;
mod maven;
mod record;
mod run;

use serde_json::Value;

use support::jvm;
use support::sandbox::{Run, Sandbox};

const PRICE: &str = "src/main/java/shop/Price.java";
const PRICE_TEST: &str = "src/test/java/shop/PriceTest.java";
const STOCK: &str = "src/main/java/shop/Stock.java";

const SOURCES: [(&str, &str); 4] = [
    (
        PRICE,
        "package shop;

class Price {
    static int of(int count) {
        if (count > 9) {
            return count * 4;
        }
        return count * 5;
    }

    static int unused() {
        return 0;
    }
}
",
    ),
    (
        STOCK,
        "package shop;

class Stock {
    static int left() {
        return 7;
    }
}
",
    ),
    (
        PRICE_TEST,
        r#"package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.*;

class PriceTest {
    @Test
    void few() {
        assertEquals(10, Price.of(2), "<few> \u001b[0m");
    }

    @Test
    @Tag("bulk")
    void many() {
        assertEquals(40, Price.of(10));
    }
}
"#,
    ),
    (
        "src/test/java/shop/StockTest.java",
        "package shop;

import org.junit.jupiter.api.*;

class StockTest {
    @Test
    void left() {
        Assertions.assertEquals(7, Stock.left());
    }

    @Test
    @Disabled
    void later() {}
}
",
    ),
];

fn shop() -> Sandbox {
    let sandbox = Sandbox::repository("shop");
    SOURCES.iter().for_each(|(path, text)| sandbox.write(path, text));
    sandbox.commit("base");
    sandbox
}

fn with_jvm(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    Run::of(sandbox.command(arguments).env("CLASSPATH", jvm::class_path()))
}

/// Any attempt to start a JVM fails.
fn without_jvm(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    // The release file keeps the environment the same as with the real JDK.
    let release = format!("JAVA_VERSION=\"{}\"", testreach::map::Environment::current(&[]).jdk);
    std::fs::create_dir_all(sandbox.outside("jdk")).unwrap();
    std::fs::write(sandbox.outside("jdk/release"), release).unwrap();
    Run::of(sandbox.command(arguments).env("CLASSPATH", jvm::class_path()).env("JAVA_HOME", sandbox.outside("jdk")))
}

/// The whole JSON result of a command that must exit with `code`.
#[track_caller]
fn result(sandbox: &Sandbox, arguments: &[&str], code: i32) -> Value {
    let run = with_jvm(sandbox, &[&arguments[..1], &["--format", "json", "--verbose"], &arguments[1..]].concat());
    assert_eq!(run.code, Some(code), "{run:?}");
    serde_json::from_str(&run.stdout).unwrap()
}

/// The methods of the tests in a result or a plan, in its order.
fn methods(report: &Value) -> Vec<&str> {
    let tests = report["tests"].as_array().unwrap().iter();
    tests.map(|test| test.get("id").unwrap_or(test).as_str().unwrap().split_once('#').unwrap().1).collect()
}

fn sorted(mut methods: Vec<&str>) -> Vec<&str> {
    methods.sort_unstable();
    methods
}

/// The methods that a command would run, in order and joined by spaces.
#[track_caller]
fn planned(sandbox: &Sandbox, arguments: &[&str]) -> String {
    methods(&result(sandbox, &[&arguments[..1], &["--dry-run"], &arguments[1..]].concat(), 0)).join(" ")
}
