//! The result of `audit`.

use roaring::RoaringBitmap;
use schemars::JsonSchema;
use serde::Serialize;

use super::selection::{MapReport, NOTHING_TO_COMPARE};
use super::{SCHEMA, at_most, count, printable, section};
use crate::select::{Hop, Selection};
use crate::study::audit::{BlindSpot, Gap, Matched};

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AuditReport {
    pub schema: u32,
    /// The file or strategy whose selection was checked.
    pub audited: String,
    pub base: Option<String>,
    pub base_origin: String,
    pub nothing_to_compare: bool,
    pub map: Option<MapReport>,
    pub total_tests: u64,
    pub their_tests: u64,
    pub needed_tests: u64,
    pub left_out: u64,
    pub gap_count: usize,
    pub gaps: Vec<GapReport>,
    pub unmatched_count: usize,
    pub unmatched: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GapReport {
    pub blind_spot: BlindSpot,
    pub location: Option<String>,
    pub test_count: u64,
    pub tests: Vec<String>,
    /// From the first of the tests to the change.
    pub path: Vec<Hop>,
}

impl AuditReport {
    pub fn new(audited: String, needed: &Selection<'_>, theirs: &Matched, gaps: &[Gap]) -> Self {
        let comparison = needed.comparison;
        let gap = |gap: &Gap| {
            let mut tests: Vec<(String, u32)> =
                gap.tests.iter().map(|test| (needed.id(test).to_string(), test)).collect();
            tests.sort_unstable();
            GapReport {
                blind_spot: gap.blind_spot,
                location: gap.change.map(|at| comparison.changes[at].location()),
                test_count: gap.tests.len(),
                path: needed.explain(tests[0].1).path,
                tests: tests.into_iter().map(|(id, _)| id).collect(),
            }
        };
        Self {
            schema: SCHEMA,
            audited,
            base: comparison.base_choice.commit.map(|commit| commit.to_string()),
            base_origin: comparison.base_choice.origin.clone(),
            nothing_to_compare: comparison.is_empty(),
            map: MapReport::new(comparison, &needed.validity),
            total_tests: comparison.roster.all.len(),
            their_tests: theirs.tests.len(),
            needed_tests: needed.tests.len(),
            left_out: gaps.iter().map(|gap| gap.tests.len()).sum(),
            gap_count: gaps.len(),
            gaps: gaps.iter().map(gap).collect(),
            unmatched_count: theirs.unmatched.len(),
            unmatched: theirs.unmatched.clone(),
        }
    }

    pub fn human(&self, is_verbose: bool) -> String {
        let limit = |lines| at_most(lines, is_verbose);
        let mut text = format!("{}\n", self.headline());
        for same in self.gaps.chunk_by(|first, second| first.blind_spot == second.blind_spot) {
            let (spot, tests) = (same[0].blind_spot, same.iter().map(|gap| gap.test_count).sum::<u64>());
            text += &format!("\n{spot} ({}): {}\n", count(tests, "test"), spot.describe());
            text.extend(same.iter().take(limit(2)).map(|gap| gap.human(limit(3))));
            if same.len() > limit(2) {
                text += &format!("  … and {} (--verbose shows all)\n", count(same.len() - limit(2), "more change"));
            }
        }
        text += &section("Names that match no test", self.unmatched.iter().cloned(), limit(5));
        if self.left_out > 0 {
            text += "\nAdd --format list for the completed selection.\n";
        }
        text
    }

    fn headline(&self) -> String {
        let theirs =
            format!("{} picks {} of {}", printable(&self.audited), self.their_tests, count(self.total_tests, "test"));
        match self.left_out {
            0 if self.nothing_to_compare => NOTHING_TO_COMPARE.into(),
            0 => format!("No gap: {theirs}, with all {} that the change can affect.", self.needed_tests),
            left_out => format!(
                "{} left out: {theirs}, and the change can affect {}.",
                count(left_out, "test"),
                self.needed_tests
            ),
        }
    }
}

impl GapReport {
    fn human(&self, limit: usize) -> String {
        let mut lines: Vec<String> = self.location.iter().cloned().collect();
        for (at, test) in self.tests.iter().enumerate().take(limit) {
            lines.push(format!("  {test}"));
            let hop = |hop: &Hop| match hop.via.as_str() {
                "" => format!("    {}  {}", hop.location, hop.subject),
                via => format!("    {}  {}, through {via}", hop.location, hop.subject),
            };
            lines.extend(self.path.iter().filter(|_| at == 0).map(hop));
        }
        lines.extend((self.tests.len() > limit).then(|| format!("  … and {} more", self.tests.len() - limit)));
        lines.iter().map(|line| format!("  {}\n", printable(line))).collect()
    }
}

/// Their tests with those that they left out, one id a line.
pub fn completed(mut needed: Selection<'_>, theirs: &RoaringBitmap) -> String {
    needed.tests |= theirs;
    super::selection::list(&needed, &[])
}
