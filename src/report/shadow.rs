//! What the selection would have missed and saved in `run --shadow`.

use schemars::JsonSchema;
use serde::Serialize;

use super::run::duration;
use super::{count, printable, section};
use crate::jvm::{Outcome, Status, TestResult};
use crate::session::Shadow;

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ShadowReport {
    pub strategy: String,
    /// Of the tests that passed or failed, how many it would have run and skipped, and their times.
    pub selected: usize,
    pub spared: usize,
    pub selected_millis: u64,
    pub saved_millis: u64,
    /// The failed tests that it would have skipped.
    pub missed_count: usize,
    pub missed: Vec<String>,
}

impl ShadowReport {
    pub fn new(shadow: &Shadow, outcome: &Outcome) -> Self {
        let ran = outcome.results.iter().filter(|result| result.status != Status::Skipped);
        let (selected, spared): (Vec<&TestResult>, Vec<_>) = ran.partition(|result| shadow.would_run(&result.id));
        let millis = |results: &[&TestResult]| results.iter().map(|result| result.duration.as_millis() as u64).sum();
        let failed = spared.iter().filter(|result| result.status == Status::Failed);
        let missed: Vec<String> = failed.map(|result| result.id.to_string()).collect();
        Self {
            strategy: shadow.strategy.clone(),
            selected: selected.len(),
            spared: spared.len(),
            selected_millis: millis(&selected),
            saved_millis: millis(&spared),
            missed_count: missed.len(),
            missed,
        }
    }

    pub fn human(&self, limit: usize) -> String {
        format!(
            "{}\nShadow: {} would have run {} of {}, saved {} of {} in tests, and missed {}.\n",
            section("Failed, but not selected (or failing on the base too)", self.missed.iter().cloned(), limit),
            printable(&self.strategy),
            self.selected,
            count(self.selected + self.spared, "test"),
            duration(self.saved_millis),
            duration(self.saved_millis + self.selected_millis),
            if self.missed.is_empty() { "no failure".into() } else { count(self.missed_count, "failure") }
        )
    }
}
