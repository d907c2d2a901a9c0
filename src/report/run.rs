//! The results of `run`, `record` and `import`.

use schemars::JsonSchema;
use serde::Serialize;

use super::shadow::ShadowReport;
use super::{SCHEMA, at_most, count, printable, section};
use crate::jvm::{Ending, NotRun, Reason, Status, TestResult};
use crate::session::{MapSummary, RunResult};

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunReport {
    pub schema: u32,
    pub result: Verdict,
    pub base: Option<String>,
    pub nothing_to_compare: bool,
    pub run_all_reason: Option<String>,
    pub total_tests: u64,
    /// How many were to run.
    pub test_count: usize,
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub millis: u64,
    pub saved_millis: Option<u64>,
    pub failures: Vec<ResultReport>,
    pub not_run_count: usize,
    pub not_run: Vec<NotRunReport>,
    pub uncovered_count: usize,
    pub uncovered: Vec<String>,
    pub undiscovered_count: usize,
    pub undiscovered: Vec<String>,
    /// The build's last lines, if it failed.
    pub build_output: Option<String>,
    pub map: Option<MapUpdate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shadow: Option<ShadowReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<Vec<ResultReport>>,
    #[serde(skip)]
    compiled: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Passed,
    Failed,
    BuildFailed,
    TimedOut,
    Interrupted,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ResultReport {
    pub id: String,
    pub module: String,
    pub task: String,
    pub status: &'static str,
    pub millis: u64,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct NotRunReport {
    pub id: String,
    pub module: String,
    pub reason: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct MapUpdate {
    pub path: String,
    pub tests: u64,
    pub recorded: u64,
    pub valid: u64,
}

impl From<&MapSummary> for MapUpdate {
    fn from(MapSummary { path, tests, recorded, valid }: &MapSummary) -> Self {
        Self { path: path.display().to_string(), tests: *tests, recorded: *recorded, valid: *valid }
    }
}

impl MapUpdate {
    pub fn human(&self) -> String {
        let stale = self.recorded - self.valid;
        let stale = if stale == 0 { String::new() } else { format!(", {stale} a stale or failed one") };
        format!(
            "Map: {} of {} have a valid record{stale} ({})\n",
            self.valid,
            count(self.tests, "test"),
            printable(&self.path)
        )
    }
}

impl From<&TestResult> for ResultReport {
    fn from(result: &TestResult) -> Self {
        Self {
            id: result.id.to_string(),
            module: result.id.module.clone(),
            task: result.task.clone(),
            status: match result.status {
                Status::Passed => "passed",
                Status::Failed => "failed",
                Status::Skipped => "skipped",
            },
            millis: result.duration.as_millis() as u64,
            message: result.message.clone(),
            frame: result.frame.clone(),
        }
    }
}

pub(super) fn why_not_run(reason: &Reason) -> String {
    match reason {
        Reason::Excluded => "the build or a tag leaves it out".into(),
        Reason::OtherTask(task) => format!("needs --task {task}"),
        Reason::Stopped => "the run ended first".into(),
    }
}

/// `0.4 s`, `12 s`, `3 min 20 s`.
pub fn duration(millis: u64) -> String {
    match millis / 1000 {
        0..10 => format!("{:.1} s", millis as f64 / 1000.0),
        seconds @ 10..120 => format!("{seconds} s"),
        seconds => format!("{} min {} s", seconds / 60, seconds % 60),
    }
}

impl RunReport {
    pub fn new(RunResult { planned, outcome, elapsed, undiscovered, map, .. }: &RunResult, with_tests: bool) -> Self {
        let with_status = |status| outcome.results.iter().filter(|result| result.status == status).count();
        let not_run = |NotRun { id, reason }: &NotRun| NotRunReport {
            id: id.to_string(),
            module: id.module.clone(),
            reason: why_not_run(reason),
        };
        Self {
            schema: SCHEMA,
            result: match &outcome.ending {
                Ending::Interrupted => Verdict::Interrupted,
                Ending::TimedOut => Verdict::TimedOut,
                Ending::BuildFailed(_) => Verdict::BuildFailed,
                _ if outcome.is_green() => Verdict::Passed,
                _ => Verdict::Failed,
            },
            base: planned.base.as_ref().and_then(|(commit, _)| commit.clone()),
            nothing_to_compare: planned.nothing_to_compare,
            run_all_reason: planned.run_all.clone(),
            total_tests: planned.total_tests,
            test_count: planned.tests.len(),
            passed: with_status(Status::Passed),
            failed: with_status(Status::Failed),
            skipped: with_status(Status::Skipped),
            millis: elapsed.as_millis() as u64,
            saved_millis: planned.saved_millis,
            failures: outcome.failures().map(Into::into).collect(),
            not_run_count: outcome.not_run.len(),
            not_run: outcome.not_run.iter().map(not_run).collect(),
            uncovered_count: planned.uncovered.len(),
            uncovered: planned.uncovered.clone(),
            undiscovered_count: undiscovered.len(),
            undiscovered: undiscovered.iter().map(ToString::to_string).collect(),
            build_output: if let Ending::BuildFailed(output) = &outcome.ending { Some(output.clone()) } else { None },
            map: map.as_ref().map(Into::into),
            shadow: planned.shadow.as_ref().map(|shadow| ShadowReport::new(shadow, outcome)),
            tests: with_tests.then(|| outcome.results.iter().map(Into::into).collect()),
            compiled: planned.changed_modules.clone(),
        }
    }

    /// The totals come last, where a terminal or a CI log shows them. `idle` stands in for them if no test was to run.
    pub fn human(&self, idle: &str, is_verbose: bool) -> String {
        let limit = |lines| at_most(lines, is_verbose);
        let mut text = String::new();
        for failure in self.failures.iter().take(limit(10)) {
            let module = if failure.module == "." { String::new() } else { format!(" in {}", failure.module) };
            text += &format!("\nFAILED {}\n", printable(&format!("{}{module}", failure.id)));
            let frame = failure.frame.iter().map(|frame| format!("at {frame}"));
            for line in failure.message.lines().take(limit(12)).map(String::from).chain(frame) {
                text += &format!("  {}\n", printable(&line.replace('\t', "    ")));
            }
        }
        let others = self.failures.iter().skip(limit(10)).map(|failure| failure.id.clone());
        text += &section("Also failed", others, limit(20));
        let not_run = |test: &NotRunReport| format!("{}  ({})", test.id, test.reason);
        text += &section("Not run", self.not_run.iter().map(not_run), limit(4));
        text += &section("No test reaches", self.uncovered.iter().cloned(), limit(4));
        if let Some(output) = &self.build_output {
            text += &section(
                "The build failed",
                output.lines().map(String::from).collect::<Vec<_>>().into_iter(),
                usize::MAX,
            );
        }
        text += &self.shadow.as_ref().map_or("\n".into(), |shadow| shadow.human(limit(10)));
        text.extend(self.map.iter().map(MapUpdate::human));
        (text + &self.totals(idle) + "\n").trim_start().into()
    }

    fn totals(&self, idle: &str) -> String {
        let parts = [
            (self.failed, "failed"),
            (self.passed, "passed"),
            (self.skipped, "skipped"),
            (self.not_run_count, "not run"),
        ];
        let parts: Vec<_> = parts.iter().filter(|(tests, _)| *tests > 0).map(|(n, how)| format!("{n} {how}")).collect();
        let ending = match self.result {
            Verdict::Interrupted => "Interrupted: ",
            Verdict::TimedOut => "Out of time: ",
            Verdict::BuildFailed => "The build failed: ",
            _ if parts.is_empty() && self.compiled.is_empty() => return idle.into(),
            _ if parts.is_empty() => return format!("{idle} The changed code compiles."),
            _ => "",
        };
        let saved = self.saved_millis.filter(|saved| *saved >= 100);
        let saved = saved.map(|saved| format!("; skipping the others saved about {}", duration(saved)));
        format!(
            "{ending}{} in {} ({} of {}){}",
            if parts.is_empty() { "no test ran".into() } else { parts.join(", ") },
            duration(self.millis),
            self.test_count,
            count(self.total_tests, "test"),
            saved.unwrap_or_default()
        )
    }
}
