//! Runs and records tests with real Maven, real Gradle and the junit runner.

mod endings;
mod junit;
mod project;
mod shop;
#[path = "../support/jvm.rs"]
mod support;

use std::process::Command;

use testreach::jvm::{Runner, Tests};

/// Users' JDKs compile the agent without `-Werror`, since a new JDK may bring new warnings.
#[test]
fn the_agent_compiles_without_warnings() {
    let project = project::Project::of("--- src/test/java/Helper.java\nclass Helper {}");
    project::run(&project.request(Runner::Junit, Tests::All));
    let cache = dirs::cache_dir().unwrap().join("testreach");
    let files = |folder| walkdir::WalkDir::new(folder).into_iter().flatten().map(walkdir::DirEntry::into_path);
    let asm = files(cache).chain(files(project.root.clone())).find(|path| path.ends_with("asm.jar")).unwrap();

    let mut javac = Command::new("javac");
    javac
        .args(["-source", "8", "-target", "8", "-Xlint:all,-options", "-Werror", "-cp"])
        .arg(asm)
        .arg("-d")
        .arg(&project.root);
    javac.args(files(support::fixture("../agent")).filter(|path| path.extension().is_some_and(|kind| kind == "java")));
    let output = javac.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
