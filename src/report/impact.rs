//! The result of `impact`.

use schemars::JsonSchema;
use serde::Serialize;

use super::markup::{code, table};
use super::{SCHEMA, at_most, count, printable, section};
use crate::select::Comparison;
use crate::study::impact::{EntryPoint, Impact};

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ImpactReport {
    pub schema: u32,
    pub base: Option<String>,
    /// Whether the base and the head are the same, which is no all-clear for anything.
    pub nothing_to_compare: bool,
    pub entry_point_count: usize,
    /// How many of them no test runs or can reach.
    pub untested_count: usize,
    /// The direct ones first.
    pub entry_points: Vec<EntryPoint>,
    /// The entry points that the changed files no longer have, as their annotations wrote them.
    pub removed: Vec<String>,
    /// Changes that can affect entry points to which no path shows, each with the reason.
    pub wide: Vec<String>,
}

impl EntryPoint {
    pub fn tested_by(&self) -> String {
        match (self.test_count, self.possible_test_count) {
            (0, 0) => "no test".into(),
            (tests, 0) => count(tests, "test"),
            (0, possible) => format!("possibly {}", count(possible, "test")),
            (tests, possible) => format!("{}, possibly {possible} more", count(tests, "test")),
        }
    }

    fn human(&self, is_verbose: bool) -> String {
        let how = if self.direct || self.path.is_empty() { "" } else { ", indirectly" };
        let mut text = format!("\n{}  ({}{how})\n", printable(&self.title()), self.tested_by());
        text += &super::explanation::path(&self.path);
        let possible = self.possible_tests.iter().map(|test| ("possibly", test));
        for (how, test) in self.tests.iter().map(|test| ("tested by", test)).chain(possible).take(if is_verbose {
            usize::MAX
        } else {
            2
        }) {
            text += &format!("  {how} {}\n", printable(test));
        }
        text
    }
}

impl ImpactReport {
    /// How many entry points the short form shows in full.
    pub const IN_FULL: usize = 4;

    pub fn new(comparison: &Comparison<'_>, Impact { entry_points, removed, wide }: Impact) -> Self {
        Self {
            schema: SCHEMA,
            base: comparison.base_choice.commit.map(|commit| commit.to_string()),
            nothing_to_compare: comparison.is_empty(),
            entry_point_count: entry_points.len(),
            untested_count: entry_points.iter().filter(|one| one.test_count + one.possible_test_count == 0).count(),
            entry_points,
            removed,
            wide,
        }
    }

    fn headline(&self) -> String {
        match self.entry_point_count {
            _ if self.nothing_to_compare => super::selection::NOTHING_TO_COMPARE.into(),
            0 if !self.wide.is_empty() => "No path to the change was found, but it may affect any entry point.".into(),
            0 => "No path leads from an endpoint, job, listener or main method to the change.".into(),
            all => format!("The change reaches {}, {} without a test.", count(all, "entry point"), self.untested_count),
        }
    }

    pub fn human(&self, is_verbose: bool) -> String {
        let limit = |lines| at_most(lines, is_verbose);
        let (first, rest) = self.entry_points.split_at(limit(Self::IN_FULL).min(self.entry_points.len()));
        let short = |one: &EntryPoint| {
            format!("{}  ({}{})", one.title(), one.tested_by(), if one.direct { "" } else { ", indirectly" })
        };
        let mut text = self.headline() + "\n";
        text.extend(first.iter().map(|one| one.human(is_verbose)));
        text += &section("Also (--verbose shows their paths and tests)", rest.iter().map(short), 30);
        text += &section("Removed", self.removed.iter().cloned(), limit(10));
        text + &section("May affect any entry point", self.wide.iter().cloned(), limit(5))
    }

    pub fn markdown(&self, is_verbose: bool) -> String {
        format!("### Impact of the change\n\n{}\n{}", self.headline(), self.tables(at_most(40, is_verbose)))
    }

    pub(super) fn tables(&self, limit: usize) -> String {
        let row = |one: &EntryPoint| {
            let change = one.path.last().map(|hop| code(&hop.location)).unwrap_or_default();
            [code(&one.title()), format!("{}{change}", if one.direct { "" } else { "indirectly, " }), one.tested_by()]
        };
        table("Entry points", ["Entry point", "Reaches", "Tests"], self.entry_points.iter().map(row), limit)
            + &table("Removed", ["Entry point"], self.removed.iter().map(|one| [code(one)]), limit)
            + &table("May affect any entry point", ["Change"], self.wide.iter().map(|one| [code(one)]), limit)
    }
}
