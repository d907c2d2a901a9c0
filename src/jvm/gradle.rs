//! Starts Gradle with the init script `agent/tests.gradle`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use super::error::At;
use super::pass::Pass;
use super::process::{BuildProgram, Exit, Halt, words};
use super::session::Session;
use super::{Event, JvmError, Request};

pub(super) const PROGRAM: BuildProgram = BuildProgram {
    variable: "TESTREACH_GRADLE",
    wrapper: ["gradlew", "gradlew.bat"],
    installed: ["gradle", "gradle.bat"],
    advice: "Install Gradle, name it in TESTREACH_GRADLE, or use --runner junit.",
};

/// Shows the tasks that the init script will pick.
pub(super) fn command_line(request: &Request<'_>, pass: &Pass) -> Vec<String> {
    let mut command = PROGRAM.command(request.program.as_deref(), &request.folder(&pass.build_dir));
    let in_module = |dir: &str, task: &str| {
        let name = request.layout.module_at(dir).map(|id| request.layout.modules[id as usize].name.clone());
        // A module that also has a POM goes by its Maven name.
        let by_folder = || format!(":{}", dir.trim_start_matches('.').replace('/', ":"));
        let project = name.filter(|name| name.starts_with(':')).unwrap_or_else(by_folder);
        format!("{}:{task}", project.trim_end_matches(':'))
    };
    for task in pass.tasks(request) {
        match pass.tested_modules() {
            Some(modules) => command.args(modules.into_iter().map(|dir| in_module(dir, task))),
            None => command.arg(task),
        };
    }
    command.args(pass.compiled.iter().map(|dir| in_module(dir, "testClasses"))).args(&request.build_arguments);
    words(&command)
}

/// The options that run one of our init scripts, which must run every time and see every project.
pub(super) fn script_options(script: &Path, folder: &Path) -> [String; 7] {
    [
        "--init-script".to_owned(),
        script.display().to_string(),
        format!("-Ptestreach.folder={}", folder.display()),
        "--console=plain".to_owned(),
        "--no-configuration-cache".to_owned(),
        "--no-configure-on-demand".to_owned(),
        "-Dorg.gradle.unsafe.isolated-projects=false".to_owned(),
    ]
}

pub(super) fn run(session: &mut Session<'_>, pass: &Pass, run_dir: &Path) -> Result<Exit, Halt> {
    let request = session.request;
    let mut classes: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for test in pass.wanted().iter().filter(|_| pass.may_narrow) {
        classes.entry(&test.module).or_default().insert(&test.class);
    }
    let orders = serde_json::json!({
        "root": request.root.to_string_lossy(),
        "agent": session.agent.jar().to_string_lossy(),
        "options": super::agent::compiler_options(request),
        "tasks": pass.tasks(request),
        "tested": pass.tested_modules(),
        "compiled": pass.compiled,
        "classes": classes,
    });
    let orders_file = run_dir.join("gradle.json");
    fs::write(&orders_file, orders.to_string()).at(&orders_file)?;

    (session.supervisor.on_event)(Event::Step("Running Gradle"));
    let mut command = PROGRAM.command(request.program.as_deref(), &request.folder(&pass.build_dir));
    command.args(script_options(&session.agent.home.join("tests.gradle"), run_dir));
    command.arg(":testreach").args(&request.build_arguments);
    let exit = session.run_tests(command, PROGRAM.advice)?;

    let known: BTreeSet<&str> = session.tally.tasks.iter().map(|task| task.name.as_str()).collect();
    let runs_tests = pass.tested_modules().is_none_or(|modules| !modules.is_empty());
    match pass.tasks(request).into_iter().find(|task| !known.contains(task)) {
        Some(name) if exit.succeeded && runs_tests => {
            let known = known.into_iter().map(String::from).collect();
            Err(JvmError::UnknownTask { name: name.to_owned(), known }.into())
        }
        _ => Ok(exit),
    }
}
