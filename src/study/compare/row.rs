//! What was measured on one subject.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::study::audit::BlindSpot;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub project: String,
    /// `commit`, `reversed`, or a kind of mutant.
    pub kind: String,
    pub label: String,
    pub base: String,
    /// For a mutant or a reversal, a commit that only the scratch checkout has.
    pub head: String,
    pub verdict: Verdict,
    /// The tests that the suite runs, and the sum of their times.
    pub tests: u64,
    pub test_millis: u64,
    /// How many tests the change breaks, and how many more were set aside as flaky.
    pub failures: u64,
    pub flaky: u64,
    pub measurements: Vec<Measurement>,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Verdict {
    BreaksTests,
    BreaksNothing,
    /// The base or the head.
    DoesNotBuild,
    /// Before any test had failed.
    TimedOut,
    #[default]
    NotRun,
}

/// Which map a strategy was given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MapAge {
    #[default]
    None,
    /// The user's own.
    Given,
    /// Recorded this many commits before the base.
    #[serde(untagged)]
    Commits(u32),
}

impl std::fmt::Display for MapAge {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::None => f.pad("none"),
            Self::Given => f.pad("given"),
            Self::Commits(age) => f.pad(&age.to_string()),
        }
    }
}

/// One strategy with one map on one subject.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Measurement {
    pub strategy: String,
    /// Whether the strategy claims to miss nothing.
    pub is_safe: bool,
    pub map: MapAge,
    pub selected: u64,
    pub selected_millis: u64,
    /// How many of the selected tests `graph` does not select.
    pub beyond_graph: u64,
    /// The broken tests that it does not select.
    pub missed: Vec<String>,
    /// How many of those `audit` reports with the same map, by blind spot.
    pub flagged: BTreeMap<BlindSpot, u64>,
    pub analysis_micros: u64,
}
