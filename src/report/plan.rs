//! What `run` and `record` are about to do.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::selection::NO_TESTS;
use super::{SCHEMA, at_most, count, printable, section, short_commit};
use crate::session::Planned;

/// Why a plan has no tests.
pub fn idle(planned: &Planned, is_recording: bool) -> String {
    match &planned.base {
        _ if planned.total_tests == 0 => NO_TESTS.into(),
        base if is_recording && (base.is_none() || planned.nothing_to_compare) => "Nothing to record.".into(),
        Some((_, origin)) if planned.nothing_to_compare => {
            format!("Nothing to compare: the working tree equals {}. Name another base with --base.", printable(origin))
        }
        _ => format!("No test to run, of {}.", count(planned.total_tests, "test")),
    }
}

/// What is about to run, and why.
pub fn announcement(planned: &Planned) -> String {
    let mut text = format!("{} of {}", planned.tests.len(), count(planned.total_tests, "test"));
    match (&planned.run_all, &planned.base) {
        (Some(why), _) => text += &format!("; all are selected: {why}"),
        (None, Some((Some(commit), origin))) => text += &format!(", against {} ({origin})", short_commit(commit)),
        (None, Some((None, origin))) => text += &format!(", against {origin}"),
        (None, None) => {}
    }
    if planned.failed_last_time > 0 {
        text += &format!("; {} failed last time", planned.failed_last_time);
    }
    printable(&text).into()
}

/// The result of `--dry-run`.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PlanReport {
    pub schema: u32,
    pub total_tests: u64,
    pub test_count: usize,
    /// How long those of them took that have a known duration.
    pub known_millis: u64,
    pub modules: BTreeSet<String>,
    pub commands: Vec<String>,
    /// In the preferred order.
    pub tests: Vec<String>,
}

impl PlanReport {
    pub fn new(planned: &Planned, command_line: &str) -> Self {
        let tested = planned.tests.iter().map(|test| &test.id.module);
        Self {
            schema: SCHEMA,
            total_tests: planned.total_tests,
            test_count: planned.tests.len(),
            known_millis: planned.tests.iter().filter_map(|test| test.millis).map(u64::from).sum(),
            modules: tested.chain(&planned.changed_modules).cloned().collect(),
            commands: command_line.lines().map(String::from).collect(),
            tests: planned.tests.iter().map(|test| test.id.to_string()).collect(),
        }
    }

    pub fn human(&self, planned: &Planned, is_verbose: bool) -> String {
        format!(
            "Would run {}\n{}{}",
            announcement(planned),
            section("Tests", self.tests.iter().cloned(), at_most(20, is_verbose)),
            section("Commands, to which the agent is added", self.commands.iter().cloned(), usize::MAX)
        )
    }
}
