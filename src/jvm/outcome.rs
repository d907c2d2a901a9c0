//! What a run reports, as it goes and at its end.

use std::time::Duration;

use crate::map::recording::Recording;
use crate::suite::TestId;

#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// A new step, such as "Compiling" or "Running Maven".
    Step(&'a str),
    /// A line that the build or a test printed.
    Output(&'a str),
    Started(&'a TestId),
    /// Comes once for each test and task, and again only if a later invocation or a class's cleanup changes the status.
    Finished(&'a TestResult),
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// One for each test and task, in the order of their first end.
    pub results: Vec<TestResult>,
    /// The tests that were asked for and have no result.
    pub not_run: Vec<NotRun>,
    /// The tests among `results` that were not asked for, such as the earlier steps of a `@Stepwise` specification.
    pub unasked: Vec<TestId>,
    /// The test tasks that the build reported. Maven reports only those of the modules and phases that it ran.
    pub tasks: Vec<Task>,
    /// Present when asked for, unless the run was stopped before any test ended.
    pub recording: Option<Recording>,
    pub ending: Ending,
}

impl Outcome {
    /// Whether the run came to its end with no test failed or dropped.
    pub fn is_green(&self) -> bool {
        self.ending == Ending::Completed && self.failures().next().is_none()
    }

    /// A test that was dropped is among these.
    pub fn failures(&self) -> impl Iterator<Item = &TestResult> {
        self.results.iter().filter(|result| result.status == Status::Failed)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Completed,
    FailedFast,
    /// The tests that were running have failed.
    TimedOut,
    /// By Ctrl-C or a request to terminate.
    Interrupted,
    /// The build failed after some tests had run. Holds its last lines.
    BuildFailed(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestResult {
    /// The method is empty for tests that no method of the class stands for, such as a library's tests in a suite.
    pub id: TestId,
    pub task: String,
    pub status: Status,
    /// Of all invocations together.
    pub duration: Duration,
    /// The first failure's exception and message; otherwise empty.
    pub message: String,
    /// The failure's innermost frame in the project's sources: `shop.CartTest.total(CartTest.java:12)`.
    pub frame: Option<String>,
}

/// Of a test's invocations, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Skipped,
    Passed,
    Failed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NotRun {
    pub id: TestId,
    pub reason: Reason,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The build's own settings, or the request's tags, leave it out.
    Excluded,
    /// It belongs to this task, which was not asked for.
    OtherTask(String),
    /// The run ended first; see [`Outcome::ending`].
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Task {
    /// The module's folder, as the build knows it.
    pub module: String,
    pub name: String,
    /// The source folders of its tests, relative to the project. Only Gradle tells.
    pub source_dirs: Vec<String>,
}
