//! Holds a case's header against what a JVM does, without testreach.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::{env, fs};

use crate::support::case::Case;
use crate::support::jvm;
use crate::support::sandbox::{Run, Sandbox, fixtures};

/// Lets the JUnit Platform run TestNG's tests. The shared class path leaves it out, as most projects do.
const TESTNG_ENGINE: &str = "org.junit.support:testng-engine:1.1.1";
const PROCESSORS: &str = "src/main/resources/META-INF/services/javax.annotation.processing.Processor";

pub fn header(case: &Case) -> Vec<String> {
    let sandbox = case.at_base();
    let mut jars = jvm::jars();
    if case.needs("testng") {
        let mut maven = sandbox.program(if cfg!(windows) { "mvn.cmd" } else { "mvn" });
        maven.args(["-B", "-q", "dependency:copy", "-Dmdep.stripVersion", "-DoutputDirectory=.."]);
        Run::of(maven.arg(format!("-Dartifact={TESTNG_ENGINE}"))).success();
        jars.push(sandbox.outside("testng-engine.jar"));
    }
    let failing = |outcomes: &BTreeMap<String, bool>| -> BTreeSet<String> {
        outcomes.iter().filter(|(_, passed)| !**passed).map(|(test, _)| test.clone()).collect()
    };
    let mut early = failing(&outcomes(&sandbox, &jars));
    if case.apply("drift", &sandbox) {
        early.extend(failing(&outcomes(&sandbox, &jars)));
    }
    let mut faults: Vec<String> = early.iter().map(|test| format!("fails before the change: {test}")).collect();

    case.apply("change", &sandbox);
    let after = outcomes(&sandbox, &jars);
    if failing(&after) != case.tests(&["breaks"]) {
        faults.push(format!("really breaks: {:?}", failing(&after)));
    }
    let named = case.tests(&["selects", "spare", "spare-with-map", "spare-without-map"]).into_iter();
    faults.extend(named.filter(|test| after.get(test) != Some(&true)).map(|test| format!("does not pass: {test}")));
    faults
}

/// Compiles everything from scratch, runs the whole suite, and tells whether each test passed.
fn outcomes(sandbox: &Sandbox, jars: &[PathBuf]) -> BTreeMap<String, bool> {
    let listing = sandbox.git(&["ls-files", "-z", "--cached", "--others"]);
    let files: Vec<&str> = listing.split('\0').filter(|path| sandbox.root.join(path).is_file()).collect();
    let root_of = |path: &str, kind: &str| path.find(&format!("/{kind}/")).map(|at| format!("{}/{kind}", &path[..at]));
    let is_source =
        |path: &&str| (path.ends_with(".java") || path.ends_with(".groovy")) && root_of(path, "resources").is_none();
    let sources: Vec<&str> = files.iter().copied().filter(is_source).collect();
    let resources: BTreeSet<String> = files.iter().filter_map(|path| root_of(path, "resources")).collect();

    let classes = sandbox.outside("classes");
    let _ = fs::remove_dir_all(&classes);
    fs::create_dir(&classes).unwrap();
    // In reverse, `test` comes before `main`.
    let entries = [classes.clone()].into_iter().chain(resources.iter().rev().map(PathBuf::from)).chain(jars.to_vec());
    let class_path = env::join_paths(entries).unwrap();
    let tool = |name: &str| {
        let mut command = sandbox.program(name);
        command.arg("-cp").arg(&class_path);
        command
    };
    let javac = || {
        let mut command = tool("javac");
        command.args(["-encoding", "UTF-8", "-processorpath"]).arg(&class_path).arg("-d").arg(&classes);
        command
    };

    Run::of(javac().arg("-proc:none").arg(fixtures().join("cases/Outcomes.java"))).success();
    for module in files.iter().filter_map(|path| path.strip_suffix(PROCESSORS)) {
        Run::of(javac().arg("-proc:none").args(sources.iter().filter(|path| path.starts_with(module)))).success();
    }
    if sources.iter().any(|path| path.ends_with(".groovy")) {
        let mut groovyc = tool("java");
        groovyc.args(["org.codehaus.groovy.tools.FileSystemCompiler", "-cp"]).arg(&class_path);
        Run::of(groovyc.args(["-j", "-d"]).arg(&classes).args(&sources)).success();
    } else {
        Run::of(javac().args(&sources)).success();
    }
    let lines = Run::of(tool("java").args(["-ea", "Outcomes"]).arg(&classes)).lines();
    let verdicts = lines.iter().filter_map(|line| line.strip_prefix("@@ ")?.split_once(' '));
    verdicts.map(|(verdict, test)| (test.to_owned(), verdict == "pass")).collect()
}
