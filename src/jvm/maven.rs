//! Starts Maven. Surefire's own selection options would discard the POM's excludes, so the agent does the selecting.

use std::collections::BTreeSet;
use std::env;
use std::path::Path;
use std::process::Command;

use super::agent::compiler_options;
use super::error::At;
use super::pass::Pass;
use super::process::{BuildProgram, Exit, Halt, words};
use super::request::DEFAULT_TASK;
use super::session::Session;
use super::{Event, JvmError, Request, sources};

pub(super) const PROGRAM: BuildProgram = BuildProgram {
    variable: "TESTREACH_MAVEN",
    wrapper: ["mvnw", "mvnw.cmd"],
    installed: ["mvn", "mvn.cmd"],
    advice: "Install Maven, name it in TESTREACH_MAVEN, or use --runner junit.",
};

pub(super) const FAILSAFE_TASK: &str = "integration-test";

/// What a module says when it needs another module's jar, such as one to which a plugin adds `module-info.class`.
const LACKS_JAR: [&str; 3] = ["module not found", "Could not resolve dependencies", "has not been packaged yet"];
/// A file in the state folder. It exists once a build has failed in the `test` phase and passed in `package`.
const NEEDS_JARS: &str = "maven-needs-package";

/// The task behind any of the names that people use for it.
pub(super) fn task_of(name: &str) -> &str {
    match name {
        "surefire" => DEFAULT_TASK,
        "failsafe" | "verify" => FAILSAFE_TASK,
        _ => name,
    }
}

/// The task whose default patterns take a class, unless that task was asked for.
pub(super) fn other_task(class: &str, request: &Request<'_>) -> Option<String> {
    let name = sources::top_level(class).rsplit('.').next().unwrap_or_default();
    let is_integration_test = name.starts_with("IT") || name.ends_with("IT") || name.ends_with("ITCase");
    let task = if is_integration_test { FAILSAFE_TASK } else { DEFAULT_TASK };
    request.tasks_or_default().into_iter().all(|asked| task_of(asked) != task).then(|| task.to_owned())
}

pub(super) fn command_line(request: &Request<'_>, pass: &Pass) -> Vec<String> {
    words(&command(request, pass, true, needs_jars(request, pass)))
}

fn uses_other_modules(request: &Request<'_>, pass: &Pass) -> bool {
    let tested = pass.tested_modules();
    let is_built = |dir: &str| pass.compiled.contains(dir) || tested.as_ref().is_none_or(|dirs| dirs.contains(&dir));
    request.layout.modules.iter().any(|module| is_built(&module.dir) && !module.dependencies.is_empty())
}

fn needs_jars(request: &Request<'_>, pass: &Pass) -> bool {
    uses_other_modules(request, pass) && request.state_dir.join(NEEDS_JARS).exists()
}

pub(super) fn run(session: &mut Session<'_>, pass: &Pass, run_dir: &Path) -> Result<Exit, Halt> {
    let request = session.request;
    let known = [DEFAULT_TASK, FAILSAFE_TASK];
    if let Some(name) = pass.tasks(request).into_iter().find(|task| !known.contains(task)) {
        return Err(JvmError::UnknownTask { name: name.to_owned(), known: known.map(String::from).to_vec() }.into());
    }
    (session.supervisor.on_event)(Event::Step("Running Maven"));
    let (mut picks_modules, packages) = (true, needs_jars(request, pass));
    let mut start = |picks_modules, packages| {
        let mut command = command(request, pass, picks_modules, packages);
        attach_agent(&mut command, session, run_dir);
        session.run_tests(command, PROGRAM.advice)
    };
    let mut exit = start(picks_modules, packages)?;
    // A module of a profile that is not active.
    if exit.last_lines.iter().any(|line| line.contains("Could not find the selected project in the reactor")) {
        picks_modules = false;
        exit = start(picks_modules, packages)?;
    }
    let lacks_jar = exit.last_lines.iter().any(|line| LACKS_JAR.iter().any(|symptom| line.contains(symptom)));
    if !exit.succeeded && !packages && lacks_jar && uses_other_modules(request, pass) {
        exit = start(picks_modules, true)?;
        if exit.succeeded {
            std::fs::write(request.state_dir.join(NEEDS_JARS), "").at(&request.state_dir)?;
        }
    }
    let ran_tests = |line: &String| line.contains("Tests run: ") && !line.contains("Tests run: 0");
    if exit.succeeded && exit.last_lines.iter().any(ran_tests) && !session.tally.has_results() {
        return Err(JvmError::AgentBypassed.into());
    }
    Ok(exit)
}

fn command(request: &Request<'_>, pass: &Pass, picks_modules: bool, packages: bool) -> Command {
    let build_dir = request.folder(&pass.build_dir);
    let mut command = PROGRAM.command(request.program.as_deref(), &build_dir);
    command.args(["--batch-mode", "-Dstyle.color=never", "-Dmaven.test.failure.ignore=true", "-DfailIfNoTests=false"]);
    if let Some(tested) = pass.tested_modules().filter(|_| picks_modules && request.layout.modules.len() > 1) {
        let modules: BTreeSet<&str> = tested.into_iter().chain(pass.compiled.iter().map(String::as_str)).collect();
        let in_build = modules.into_iter().filter_map(|dir| sources::relative(&build_dir, &request.folder(dir)));
        let list: Vec<String> = in_build.map(|dir| if dir.is_empty() { ".".to_owned() } else { dir }).collect();
        command.args(["--projects", &list.join(","), "--also-make"]);
    }
    command.arg(if pass.tested_modules().is_some_and(|modules| modules.is_empty()) {
        if packages { "package" } else { "test-compile" }
    } else if pass.tasks(request).contains(&FAILSAFE_TASK) {
        "verify"
    } else if packages {
        "package"
    } else {
        "test"
    });
    command.args(&request.build_arguments);
    command
}

fn attach_agent(command: &mut Command, session: &Session<'_>, run_dir: &Path) {
    // Unlike `argLine`, these reach the forks whatever the POM says.
    for (plugin, task) in [("surefire", DEFAULT_TASK), ("failsafe", FAILSAFE_TASK)] {
        let (agent, others) =
            (session.agent.option("tests", task, run_dir), compiler_options(session.request).join(" "));
        command.arg(format!("-Dmaven.{plugin}.debug=\"{agent}\" {others}"));
    }
    // Maven's start script splits MAVEN_OPTS at spaces, and the project's own path is the likeliest to have one.
    let build_dir = command.get_current_dir().unwrap_or(run_dir);
    let depth = build_dir.strip_prefix(&session.request.root).map_or(0, |inside| inside.iter().count());
    let short_run_dir = match run_dir.strip_prefix(&session.request.root) {
        Ok(inside) => Path::new(&"../".repeat(depth)).join(inside),
        Err(_) => run_dir.to_owned(),
    };
    let option = session.agent.option("maven", "", &short_run_dir);
    if !option.contains(char::is_whitespace) {
        command.env("MAVEN_OPTS", format!("{} {option}", env::var("MAVEN_OPTS").unwrap_or_default()));
    }
}
