//! The runner that needs no build tool: compiles the source roots, and starts one test JVM in each module's folder.

mod compile;

use std::env;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use rustc_hash::FxHashSet;

use super::error::At;
use super::pass::Pass;
use super::process::{Exit, Halt, NEEDS_JDK, jdk_tool, words};
use super::request::DEFAULT_TASK;
use super::rows::Rows;
use super::session::Session;
use super::sources::{files_under, top_level};
use super::{Event, JvmError, Request, Tests};
use crate::layout::ModuleId;
use compile::Build;

const LAUNCHER: &str = "testreach.launcher.Launch";

pub(super) fn command_lines(request: &Request<'_>, pass: &Pass) -> Vec<Vec<String>> {
    let line = |module: ModuleId| {
        let mut command = test_jvm(request);
        command.args([LAUNCHER, &request.layout.modules[module as usize].dir]);
        words(&command)
    };
    tested_modules(request, pass).into_iter().map(line).collect()
}

pub(super) fn run(session: &mut Session<'_>, pass: &Pass, run_dir: &Path) -> Result<Exit, Halt> {
    let request = session.request;
    if let Some(name) = pass.tasks(request).into_iter().find(|&task| task != DEFAULT_TASK) {
        return Err(JvmError::UnknownTask { name: name.to_owned(), known: vec![DEFAULT_TASK.to_owned()] }.into());
    }
    let tested = tested_modules(request, pass);
    let compiled = pass.compiled.iter().filter_map(|dir| request.layout.module_at(dir));
    let build = Build::new(request, libraries(request)?);
    let _lock = build.lock()?;
    build.compile(tested.iter().copied().chain(compiled).collect(), session, run_dir)?;

    let mut outcome = Exit { succeeded: true, last_lines: Default::default() };
    for module in tested {
        let dir = &request.layout.modules[module as usize].dir;
        let classes = test_classes(pass, dir, &build.test_output(module));
        if classes.is_empty() {
            continue;
        }
        let list = run_dir.join("classes");
        classes.save(&list)?;
        (session.supervisor.on_event)(Event::Step(&format!("Running the tests in {dir}")));
        let mut command = test_jvm(request);
        let class_path = build.class_path(module, true).into_iter().chain([session.agent.classes()]);
        command.current_dir(request.folder(dir)).env("CLASSPATH", join(class_path)?);
        command.args(super::agent::compiler_options(request));
        command.arg(session.agent.option("tests", DEFAULT_TASK, run_dir)).arg(LAUNCHER).arg(list);
        let exit = session.run_tests(command, NEEDS_JDK)?;
        if outcome.succeeded {
            outcome = exit;
        }
    }
    Ok(outcome)
}

fn test_jvm(request: &Request<'_>) -> Command {
    let mut command = jdk_tool("java");
    command.arg("-ea").args(&request.build_arguments);
    command
}

/// In the order of the wanted tests.
fn tested_modules(request: &Request<'_>, pass: &Pass) -> Vec<ModuleId> {
    let layout = request.layout;
    if pass.tests == Tests::All {
        let ours = (0..).zip(&layout.modules).filter(|(_, module)| request.runner_for(module.tool) == pass.runner);
        return ours
            .filter(|(_, module)| module.source_roots.iter().any(|root| root.is_test))
            .map(|(id, _)| id)
            .collect();
    }
    let mut seen = FxHashSet::default();
    pass.wanted().iter().filter_map(|test| layout.module_at(&test.module)).filter(|&id| seen.insert(id)).collect()
}

/// The launcher is given names because a scan of the folder would be recorded as something that every test depends on.
fn test_classes(pass: &Pass, module: &str, output: &Path) -> Rows {
    let class_of = |(file, _): (String, PathBuf)| Some(file.strip_suffix(".class")?.replace('/', "."));
    let compiled: Vec<String> = files_under(output).filter_map(class_of).collect();
    let wanted = pass.wanted().iter().filter(|test| test.module == module);
    let mut classes: Vec<&str> = Vec::new();
    for test in wanted {
        classes.push(&test.class);
        if test.method.is_empty() {
            classes.extend(compiled.iter().map(String::as_str).filter(|class| top_level(class) == test.class));
        }
    }
    if pass.tests == Tests::All || !pass.may_narrow {
        classes.extend(compiled.iter().map(String::as_str));
    }
    let (mut rows, mut seen) = (Rows::default(), FxHashSet::default());
    classes.into_iter().filter(|&class| seen.insert(class)).for_each(|class| rows.push([class]));
    rows
}

/// The class path with its wildcards expanded, and absolute, as each module runs in its own folder.
pub(super) fn libraries(request: &Request<'_>) -> Result<Vec<PathBuf>, JvmError> {
    let mut libraries = Vec::new();
    for entry in request.given_class_path() {
        let entry = path::absolute(&entry).at(&entry)?;
        match entry.parent().filter(|_| entry.ends_with("*")) {
            Some(folder) => {
                let is_jar = |name: &str| !name.contains('/') && name.to_lowercase().ends_with(".jar");
                libraries.extend(files_under(folder).filter(|(name, _)| is_jar(name)).map(|(_, path)| path));
            }
            None if entry.exists() => libraries.push(entry),
            // Java ignores these too, and CLASSPATH often has some.
            None if request.class_path.is_empty() => {}
            None => return Err(JvmError::MissingJar(entry)),
        }
    }
    if libraries.is_empty() { Err(JvmError::NoClassPath) } else { Ok(libraries) }
}

fn join(class_path: impl IntoIterator<Item = PathBuf>) -> Result<String, JvmError> {
    let entries: Vec<PathBuf> = class_path.into_iter().collect();
    let joined = env::join_paths(&entries).map_err(std::io::Error::other).at(&entries[0])?;
    Ok(joined.to_string_lossy().into_owned())
}
