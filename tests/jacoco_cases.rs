//! Holds each Java case against imported JaCoCo coverage, whose blind spots may cost precision but never a test.

mod support;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};

use support::case::Case;
use support::sandbox::{Run, by_test};
use support::{jacoco, jvm};

fn main() -> ExitCode {
    let names = Case::names("java").into_iter();
    let can_miss = names.filter(|name| !Case::read(name).tests(&["breaks", "selects"]).is_empty());
    // The listener that takes the coverage sees only JUnit's tests.
    let can_miss = can_miss.filter(|name| !Case::read(name).needs("testng"));
    // Each starts JVMs, so the others run only with `--include-ignored`.
    let trial = |name: String| {
        let is_about_maps = Case::read(&name).is_about_maps();
        Trial::test(name.replace('/', "::"), move || misses_nothing(&Case::read(&name)))
            .with_ignored_flag(!is_about_maps)
    };
    let trials = can_miss.map(trial);
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn misses_nothing(case: &Case) -> Result<(), Failed> {
    let sandbox = case.at_base();
    let exec = sandbox.outside("jacoco.exec");
    let mut run = sandbox.command(&["run", "--all", "--runner", "junit", "--class-path", jvm::class_path(), "--"]);
    Run::of(run.arg("-XX:TieredStopAtLevel=1").args(jacoco::agent_options(&exec))).success();
    sandbox.testreach(&["import", exec.to_str().unwrap(), "--commit", "HEAD"]).success();
    case.apply("drift", &sandbox);
    case.apply("change", &sandbox);
    let selected = by_test(&sandbox.report(&["--base", "HEAD"]), "mark");
    let mut missed = case.tests(&["breaks", "selects"]);
    missed.retain(|test| !selected.contains_key(test));
    if missed.is_empty() { Ok(()) } else { Err(format!("MISSED {missed:?}").into()) }
}
