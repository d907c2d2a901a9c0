//! What recording costs: the CPU time of a Maven checkout's tests when plain, recorded, and under per-test JaCoCo.
//!
//! `cargo bench --bench recording -- CHECKOUT [--repetitions N] [-- MAVEN ARGUMENTS]`

#[path = "../tests/support/jacoco.rs"]
mod jacoco;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use clap::Parser;

#[derive(Parser)]
struct Arguments {
    /// A Maven project in a git checkout. Its `.testreach/map` is left alone.
    checkout: PathBuf,
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..))]
    repetitions: u8,
    /// The binary to measure
    #[arg(long, default_value = env!("CARGO_BIN_EXE_testreach"))]
    testreach: PathBuf,
    #[arg(last = true)]
    maven_arguments: Vec<String>,
}

const WAYS: [&str; 3] = ["plain", "recorded", "per-test JaCoCo"];

fn main() -> Result<()> {
    // Cargo appends this flag.
    let arguments = Arguments::parse_from(std::env::args().filter(|argument| argument != "--bench"));
    let scratch = tempfile::tempdir()?;
    let (map, exec) = (scratch.path().join("map"), scratch.path().join("jacoco.exec"));
    let maven = |option: Option<String>| {
        let mut maven = Command::new(jacoco::MAVEN);
        maven.args(["--batch-mode", "-Dmaven.test.failure.ignore=true"]).args(option).args(&arguments.maven_arguments);
        maven
    };
    let [agent, listener] = jacoco::agent_options(&exec);
    let mut commands = [
        maven(None),
        Command::new(&arguments.testreach),
        maven(Some(format!("-Dmaven.surefire.debug=\"{agent}\" \"{listener}\""))),
    ];
    commands[0].arg("test");
    commands[1].args(["record", "--runner", "maven", "--map"]).arg(&map).arg("--").args(&arguments.maven_arguments);
    commands[1].env("TESTREACH_MAVEN", jacoco::MAVEN);
    commands[2].arg("test");
    // So that no measured run is the one that compiles.
    cpu_seconds(maven(None).arg("test-compile").current_dir(&arguments.checkout))?;

    let mut seconds = [const { Vec::new() }; WAYS.len()];
    for round in 0..usize::from(arguments.repetitions) {
        for way in (0..WAYS.len()).map(|place| (place + round) % WAYS.len()) {
            let spent = cpu_seconds(commands[way].current_dir(&arguments.checkout))?;
            if let Some(output) = [None, Some(&map), Some(&exec)][way] {
                fs::remove_file(output).with_context(|| format!("the {} run wrote no coverage", WAYS[way]))?;
            }
            eprintln!("round {}, {}: {spent:.1} s", round + 1, WAYS[way]);
            seconds[way].push(spent);
        }
    }
    println!("{:16} {:>9} {:>9} {:>9} {:>9}", "CPU seconds", "median", "least", "most", "to plain");
    seconds.iter_mut().for_each(|runs| runs.sort_by(f64::total_cmp));
    let median = |runs: &[f64]| (runs[(runs.len() - 1) / 2] + runs[runs.len() / 2]) / 2.0;
    for (way, runs) in WAYS.iter().zip(&seconds) {
        let (middle, ratio) = (median(runs), median(runs) / median(&seconds[0]));
        println!("{way:16} {middle:9.1} {:9.1} {:9.1} {ratio:8.2}x", runs[0], runs[runs.len() - 1]);
    }
    Ok(())
}

/// User and system time of the command and of all that it started. Failing tests are part of the work.
fn cpu_seconds(command: &mut Command) -> Result<f64> {
    let before = children_seconds()?;
    let output = command.stdin(Stdio::null()).output().with_context(|| format!("cannot start {command:?}"))?;
    let has_failing_tests = output.status.code() == Some(1) && command.get_program() != jacoco::MAVEN;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    ensure!(output.status.success() || has_failing_tests, "{command:?} failed:\n{said}");
    Ok(children_seconds()? - before)
}

#[cfg(unix)]
fn children_seconds() -> Result<f64> {
    // SAFETY: the structure is plain numbers, and the call only fills it.
    let (status, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage), usage)
    };
    ensure!(status == 0, std::io::Error::last_os_error());
    Ok([usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6).sum())
}

#[cfg(not(unix))]
fn children_seconds() -> Result<f64> {
    anyhow::bail!("the CPU time of child processes can be measured only on Unix")
}
