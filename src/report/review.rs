//! A selection for a pull request's comment.

use std::collections::BTreeMap;

use super::at_most;
use super::impact::ImpactReport;
use super::markup::{code, table};
use super::selection::{ChangeReport, SelectionReport, headline};
use crate::select::Selection;

/// GitHub takes comments of up to 65,536 characters.
const ROWS: usize = 25;

pub fn markdown(
    selection: &Selection<'_>,
    report: &SelectionReport,
    impact: &ImpactReport,
    is_verbose: bool,
) -> String {
    let limit = at_most(ROWS, is_verbose);
    let headline = match &report.run_all_reason {
        Some(why) => format!("All {} are selected: {}", super::count(report.total_tests, "test"), code(why)),
        None => headline(report),
    };
    let mut text = format!("### Tests that the change can affect\n\n{headline}\n");
    text.extend(report.warning.iter().map(|warning| format!("\nWarning: {}\n", code(warning))));
    let change = |change: &ChangeReport| {
        let why = change.reason.as_ref().map(|why| format!(": {}", code(why))).unwrap_or_default();
        [code(&change.location), format!("{}{why}", change.kind.describe()), change.tests.to_string()]
    };
    text += &table("Changes", ["Where", "What", "Tests"], report.changes.iter().map(change), limit);
    text += &table("No test reaches", ["Where"], report.uncovered.iter().map(|place| [code(place)]), limit);
    text += &impact.tables(limit);
    let (roster, head) = (&selection.comparison.roster, &selection.comparison.head);
    let is_few = selection.tests.len() as usize <= limit;
    let mut groups: BTreeMap<_, (u32, usize)> = BTreeMap::new();
    for test in selection.tests.iter().filter(|_| is_few || !report.run_all) {
        let decl = roster.declaration(head, test);
        let is_conservative = selection.mark(test) != crate::select::Mark::LinePrecise;
        groups.entry((is_conservative, &decl.class, is_few.then_some(test))).or_insert((test, 0)).1 += 1;
    }
    let group = |&(test, number): &(u32, usize)| {
        let id = selection.id(test);
        let name = if number == 1 { code(&id.to_string()) } else { format!("{number} in {}", code(&id.class)) };
        [name, selection.mark(test).to_string(), code(&selection.reason(test))]
    };
    text += &table("Tests", ["Test", "Mark", "Why"], groups.values().map(group), limit);
    let named = report.named_tests.iter().map(|test| [code(&test.id), test.mark.to_string(), code(&test.reason)]);
    text += &table("To run outside the build", ["Test", "Mark", "Why"], named, limit);
    if report.test_count > 0 {
        text += &format!("\nRun them: {}\n", code(&report.run));
    }
    text
}
