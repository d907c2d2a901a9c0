//! What to run, and how.

use std::path::PathBuf;
use std::time::Duration;
use std::{env, iter};

use super::pass::Pass;
use super::{JvmError, Reason, gradle, junit, maven};
use crate::layout::{BuildTool, Layout};
use crate::suite::TestId;

pub(super) const DEFAULT_TASK: &str = "test";

#[derive(Clone, Debug)]
pub struct Request<'a> {
    /// The project's folder.
    pub root: PathBuf,
    /// Where the junit runner compiles to, and where each run keeps its temporary files.
    pub state_dir: PathBuf,
    pub layout: &'a Layout,
    /// `None` takes each module's own build tool, and the junit runner where there is none.
    pub runner: Option<Runner>,
    /// The Maven or Gradle to start. `None` takes `TESTREACH_MAVEN` or `TESTREACH_GRADLE`, else the build's wrapper,
    /// else the one on the `PATH`.
    pub program: Option<PathBuf>,
    /// The junit runner's libraries: jars, folders, or `folder/*`. When empty, those in `CLASSPATH`.
    pub class_path: Vec<PathBuf>,
    /// Gradle's test tasks, or Maven's `test` and `integration-test`. When empty, `test`.
    pub tasks: Vec<String>,
    /// For Maven or Gradle; under the junit runner, for the test JVM.
    pub build_arguments: Vec<String>,
    pub tests: Tests,
    /// The folders of modules to compile even if none of their tests runs.
    pub compile_modules: Vec<String>,
    /// When not empty, only tests with one of these tags, JUnit 4 categories or TestNG groups run.
    pub tags: Vec<String>,
    pub fail_fast: bool,
    pub record: bool,
    /// The port on loopback that the test JVMs tell of each test's start and end.
    pub service_port: Option<u16>,
    /// For the whole run, compiling included.
    pub time_limit: Option<Duration>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Tests {
    /// Everything that the build runs.
    All,
    /// In the preferred order. An id with no method stands for its class and the classes nested in it.
    Only(Vec<TestId>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Runner {
    Maven,
    Gradle,
    Junit,
}

impl<'a> Request<'a> {
    /// A request to run `tests` with every other setting at its default.
    pub fn new(root: PathBuf, state_dir: PathBuf, layout: &'a Layout, tests: Tests) -> Self {
        Request {
            root,
            state_dir,
            layout,
            runner: None,
            program: None,
            class_path: Vec::new(),
            tasks: Vec::new(),
            build_arguments: Vec::new(),
            tests,
            compile_modules: Vec::new(),
            tags: Vec::new(),
            fail_fast: false,
            record: false,
            service_port: None,
            time_limit: None,
        }
    }

    /// The commands that a run would start, one a line, for people to read. The options that attach the agent are left
    /// out, as they name files that exist only during a run.
    pub fn command_line(&self) -> Result<String, JvmError> {
        let mut commands = Vec::new();
        for pass in Pass::plan(self)? {
            match pass.runner {
                Runner::Maven => commands.push(maven::command_line(self, &pass)),
                Runner::Gradle => commands.push(gradle::command_line(self, &pass)),
                Runner::Junit => commands.extend(junit::command_lines(self, &pass)),
            }
        }
        let quoted =
            |word: &String| if word.contains(char::is_whitespace) { format!("\"{word}\"") } else { word.clone() };
        let lines = commands.iter().map(|words| words.iter().map(quoted).collect::<Vec<_>>().join(" "));
        Ok(lines.collect::<Vec<_>>().join("\n"))
    }

    /// Why a test has no result although all were to run.
    pub fn why_left_out(&self, test: &TestId) -> Reason {
        let tool = self.layout.module_at(&test.module).map(|module| self.layout.modules[module as usize].tool);
        let is_maven = tool.is_some_and(|tool| self.runner_for(tool) == Runner::Maven);
        maven::other_task(&test.class, self).filter(|_| is_maven).map_or(Reason::Excluded, Reason::OtherTask)
    }

    pub(super) fn runner_for(&self, tool: BuildTool) -> Runner {
        self.runner.unwrap_or(match tool {
            BuildTool::Maven => Runner::Maven,
            BuildTool::Gradle => Runner::Gradle,
            BuildTool::Pluggy | BuildTool::Plain => Runner::Junit,
        })
    }

    pub(super) fn tasks_or_default(&self) -> Vec<&str> {
        let given = self.tasks.iter().map(String::as_str);
        given.chain(iter::once(DEFAULT_TASK).filter(|_| self.tasks.is_empty())).collect()
    }

    /// A folder of the project, given with `/`.
    pub(super) fn folder(&self, dir: &str) -> PathBuf {
        dir.split('/').filter(|part| !matches!(*part, "" | ".")).fold(self.root.clone(), |path, part| path.join(part))
    }

    /// The class path as it was given, in the request or else in the environment.
    pub(super) fn given_class_path(&self) -> Vec<PathBuf> {
        let mut entries = self.class_path.clone();
        if entries.is_empty() {
            entries.extend(env::var_os("CLASSPATH").iter().flat_map(env::split_paths));
        }
        // A list that was pasted from a file ends in a line break.
        let trimmed = entries.iter().map(|entry| PathBuf::from(entry.to_string_lossy().trim()));
        trimmed.filter(|entry| !entry.as_os_str().is_empty()).collect()
    }
}
