//! The result of `explain`.

use schemars::JsonSchema;
use serde::Serialize;

use super::{SCHEMA, printable};
use crate::select::{Explanation, Hop};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExplanationReport {
    pub schema: u32,
    /// How many tests the name stands for.
    pub test_count: usize,
    pub tests: Vec<Explanation>,
}

impl ExplanationReport {
    pub fn new(test_count: usize, tests: Vec<Explanation>) -> Self {
        Self { schema: SCHEMA, test_count, tests }
    }

    pub fn human(&self) -> String {
        let mut parts: Vec<String> = self.tests.iter().map(one).collect();
        if self.test_count > self.tests.len() {
            parts.push(format!("… and {} more (--verbose shows all)\n", self.test_count - self.tests.len()));
        }
        parts.join("\n")
    }
}

fn one(explanation: &Explanation) -> String {
    let verdict = explanation.mark.map_or("safe to skip".into(), |mark| format!("selected, {mark}"));
    let module = if explanation.module == "." { String::new() } else { format!(" in {}", explanation.module) };
    let heading = format!("{}{module} is {verdict}: {}", explanation.id, explanation.reason);
    format!("{}\n{}", printable(&heading), path(&explanation.path))
}

pub fn path(hops: &[Hop]) -> String {
    let line = |hop: &Hop| {
        let via = if hop.via.is_empty() { String::new() } else { format!("    through {}\n", hop.via) };
        format!("  {}  {}\n{via}", printable(&hop.location), printable(&hop.subject))
    };
    hops.iter().map(line).collect()
}
