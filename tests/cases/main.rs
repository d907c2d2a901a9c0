//! Holds each case in `fixtures/cases` against the selection, as one test per case and mode.

#[path = "../support/mod.rs"]
mod support;

mod derived;
mod verify;

use std::fs;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};

use support::case::{Case, MARKS, clover_map_path};
use support::jvm;
use support::sandbox::{Run, Sandbox, by_test};

const LANGUAGES: [&str; 2] = ["java", "groovy"];

/// Gives the ways in which a case does not hold.
type Mode = fn(&Case) -> Vec<String>;

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for name in LANGUAGES.into_iter().flat_map(Case::names) {
        trials.push(trial("graph", &name, without_map));
        trials.push(trial("derived", &name, derived::equals_fresh));
        let has_clover_map = clover_map_path(&name).exists();
        trials.extend(has_clover_map.then(|| trial("clover", &name, with_clover_map)));
        // These two start JVMs, so that running them for every case takes many minutes.
        let is_usual = has_clover_map || Case::read(&name).is_always_recorded();
        trials.push(trial("record", &name, with_recorded_map).with_ignored_flag(!is_usual));
        trials.push(trial("verify", &name, verify::header).with_ignored_flag(true));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trial(prefix: &str, name: &str, mode: Mode) -> Trial {
    let name = name.to_owned();
    Trial::test(format!("{prefix}::{}", name.replace('/', "::")), move || match mode(&Case::read(&name)) {
        faults if faults.is_empty() => Ok(()),
        faults => Err(Failed::from(faults.join("\n"))),
    })
}

fn without_map(case: &Case) -> Vec<String> {
    faults(case, &case.at_base(), None)
}

fn with_clover_map(case: &Case) -> Vec<String> {
    let sandbox = case.at_base();
    let path = sandbox.outside("test-map.json");
    fs::write(&path, case.clover_map(&sandbox).to_string()).unwrap();
    faults(case, &sandbox, Some(&["--map", path.to_str().unwrap()]))
}

fn with_recorded_map(case: &Case) -> Vec<String> {
    let sandbox = case.at_base();
    Run::of(sandbox.command(&["record", "--runner", "junit"]).env("CLASSPATH", jvm::class_path())).success();
    faults(case, &sandbox, Some(&[]))
}

/// Applies the later stages and selects. `map` has the arguments that name the map, if there is one.
fn faults(case: &Case, sandbox: &Sandbox, map: Option<&[&str]>) -> Vec<String> {
    case.apply("drift", sandbox);
    case.apply("change", sandbox);
    let report = sandbox.report(&[&["--base", "HEAD"], map.unwrap_or_default()].concat());
    assert_eq!(report["map"].is_object(), map.is_some(), "whether a map was used");
    let (marks, reasons) = (by_test(&report, "mark"), by_test(&report, "reason"));

    let missed = case.tests(&["breaks", "selects"]).into_iter().filter(|test| !marks.contains_key(test));
    let mut faults: Vec<String> = missed.map(|test| format!("MISSED {test}")).collect();
    let spared = case.tests(&["spare", if map.is_some() { "spare-with-map" } else { "spare-without-map" }]);
    faults.extend(spared.iter().filter_map(|test| Some(format!("needless {test}: {}", reasons.get(test)?))));
    for mark in MARKS {
        let expected = match map {
            Some(_) => case.tests(&[mark]),
            None => marks.keys().filter(|_| mark == "graph-conservative").cloned().collect(),
        };
        let wrong = expected.into_iter().filter(|test| marks.get(test).is_none_or(|given| given != mark));
        faults.extend(wrong.map(|test| format!("not marked {mark}: {test}")));
    }
    faults
}
