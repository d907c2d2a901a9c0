//! `--strategy`, `audit`, `run --shadow` and `compare`, on a small project that is really run.

mod agents;
mod audit;
mod compare;
#[path = "../support/jvm.rs"]
mod jvm;
mod markup;
#[path = "../support/sandbox.rs"]
#[allow(dead_code)]
mod sandbox;
mod service;
mod strategies;
mod views;

use std::sync::LazyLock;

use sandbox::{Run, Sandbox};

const PRICE: &str = "src/main/java/shop/Price.java";
const RATES: &str = "src/main/java/shop/Rates.java";

fn shop() -> Sandbox {
    let sandbox = Sandbox::repository("shop");
    jvm::copy_folder(&jvm::fixture("study/shop"), &sandbox.root).unwrap();
    sandbox.commit("Open the shop");
    sandbox
}

/// With a map, which is recorded once for all tests.
fn recorded_shop() -> Sandbox {
    static MAP: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let sandbox = shop();
        with_jvm(&sandbox, &["record"]).success();
        std::fs::read(sandbox.root.join(".testreach/map")).unwrap()
    });
    let sandbox = shop();
    sandbox.write(".testreach/.gitignore", "*");
    sandbox.write(".testreach/map", &*MAP);
    sandbox
}

/// Only JUnit's jars, since each jar slows every compiler start.
fn command_with_jars(sandbox: &Sandbox, arguments: &[&str]) -> std::process::Command {
    let is_needed = |jar: &std::path::PathBuf| {
        let name = jar.file_name().unwrap().to_string_lossy();
        ["junit-jupiter", "junit-platform", "opentest4j", "apiguardian", "asm-"]
            .iter()
            .any(|start| name.starts_with(start))
    };
    let mut command = sandbox.command(arguments);
    command.env("CLASSPATH", std::env::join_paths(jvm::jars().into_iter().filter(is_needed)).unwrap());
    command
}

fn with_jvm(sandbox: &Sandbox, arguments: &[&str]) -> Run {
    Run::of(&mut command_with_jars(sandbox, arguments))
}

fn parsed(run: &Run) -> serde_json::Value {
    serde_json::from_str(&run.stdout).unwrap_or_else(|error| panic!("{error} in {run:?}"))
}
