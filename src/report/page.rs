//! A selection as one self-contained HTML page.
//!
//! The tests are data that a script draws a screenful at a time, so the page opens as quickly with 20,000 as with 20.

use std::collections::BTreeMap;

use askama::Template;
use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;
use serde_json::json;

use super::impact::ImpactReport;
use super::selection::{SelectionReport, headline};
use super::{at_most, count, short_commit};
use crate::change::Change;
use crate::select::{Cause, Effect, Explanation, Mark, Selection};
use crate::study::coverage::{FileCoverage, Gap};
use crate::study::diff::FileDiff;
use crate::study::evidence::State;

const CONTEXT: u32 = 3;
/// Beyond these the page gives only the changes of a file, and no more paths, unless it is verbose.
const MAX_ROWS: usize = 10_000;
const MAX_PATHS: usize = 8;
/// For all paths together.
const MAX_SEARCHED_NODES: usize = 12_000;

#[derive(Template)]
#[template(path = "selection.html")]
struct Page<'a> {
    headline: String,
    base: String,
    report: &'a SelectionReport,
    impact: &'a ImpactReport,
    files: Vec<File<'a>>,
    gaps: Vec<&'a Gap>,
    tests: Tests,
}

#[derive(Default)]
struct File<'a> {
    path: &'a str,
    /// The changes that no row shows.
    notes: Vec<Note>,
    rows: Vec<Row<'a>>,
    is_cut: bool,
}

#[derive(Default)]
struct Row<'a> {
    /// `added`, `removed`, `same` or `skipped`.
    kind: &'static str,
    /// In the head.
    line: Option<u32>,
    text: &'a str,
    state: &'static str,
    notes: Vec<Note>,
}

/// A change, with its position among those in the page's data.
struct Note {
    index: usize,
    label: String,
    is_empty: bool,
}

pub struct Parts<'a> {
    pub report: &'a SelectionReport,
    pub impact: &'a ImpactReport,
    pub diffs: &'a [FileDiff],
    pub coverage: &'a [FileCoverage],
    pub tests: Tests,
}

/// What the page says of the selected tests. It takes as long as the other parts, so it can be made beside them.
pub struct Tests {
    /// Each with the number of other tests that have the same reason.
    paths: Vec<(Explanation, usize)>,
    /// JSON that holds no `<`.
    data: String,
}

impl Tests {
    pub fn new(selection: &Selection<'_>, is_verbose: bool) -> Self {
        let (paths, data) = rayon::join(|| paths(selection, is_verbose), || data(selection));
        Self { paths, data }
    }
}

pub fn html(
    selection: &Selection<'_>,
    Parts { report, impact, diffs, coverage, tests }: Parts<'_>,
    is_verbose: bool,
) -> String {
    let mut files: BTreeMap<&str, File<'_>> = BTreeMap::new();
    let mut budget = at_most(MAX_ROWS, is_verbose);
    for diff in diffs {
        let path = selection.comparison.head.path(diff.file);
        let mut rows = rows(diff, coverage.iter().find(|lines| lines.file == diff.file));
        let is_cut = rows.len() > budget;
        rows.truncate(budget);
        budget -= rows.len();
        files.insert(path, File { path, notes: Vec::new(), rows, is_cut });
    }
    for (index, (change, effect)) in selection.changes().enumerate() {
        let file = files.entry(&change.path).or_insert_with(|| File { path: &change.path, ..File::default() });
        let (first, last) = change.lines.filter(|_| change.new.is_some()).unwrap_or_default();
        let is_within = |row: &Row<'_>| row.line.is_some_and(|line| (first..=last).contains(&line));
        let added = file.rows.iter().position(|row| row.kind == "added" && is_within(row));
        match added.or_else(|| file.rows.iter().position(is_within)) {
            Some(row) => file.rows[row].notes.push(note(index, change, effect, false)),
            None => file.notes.push(note(index, change, effect, true)),
        }
    }
    let base = report.base.as_deref().filter(|_| !selection.comparison.is_what_if);
    let page = Page {
        headline: headline(report),
        base: base.map_or("none".into(), |commit| format!("{} ({})", short_commit(commit), report.base_origin)),
        report,
        impact,
        files: files.into_values().collect(),
        gaps: coverage.iter().flat_map(|file| &file.gaps).filter(|gap| gap.state != State::Unknown).collect(),
        tests,
    };
    page.render().expect("writing to memory") + "\n"
}

fn note(index: usize, change: &Change, effect: &Effect, with_place: bool) -> Note {
    let (all, precise) = (effect.tests().len(), effect.precise.len());
    let tests = match (precise, all - precise) {
        (0, 0) => "no test".into(),
        (_, 0) => count(all, "line-precise test"),
        (0, _) => count(all, "graph-conservative test"),
        (_, others) => format!("{precise} line-precise, {others} graph-conservative"),
    };
    let place = if with_place && !change.subject.is_empty() { format!(" {}", change.subject) } else { String::new() };
    Note { index, label: format!("{}{place}: {tests}", change.kind.describe()), is_empty: all == 0 }
}

fn rows<'a>(diff: &'a FileDiff, coverage: Option<&FileCoverage>) -> Vec<Row<'a>> {
    let removed: FxHashMap<u32, _> = diff.hunks.iter().map(|hunk| (hunk.after.start + 1, &hunk.before)).collect();
    let mut shown = RoaringBitmap::new();
    for line in diff.changed.iter().chain(removed.keys().copied()) {
        shown.insert_range(line.saturating_sub(CONTEXT).max(1)..=(line + CONTEXT).min(diff.new.len() as u32 + 1));
    }
    let mut rows = Vec::new();
    for line in &shown {
        if !rows.is_empty() && !shown.contains(line - 1) {
            rows.push(Row { kind: "skipped", text: "⋯", ..Row::default() });
        }
        let old = removed.get(&line).map_or(&[][..], |old| &diff.old[old.start as usize..old.end as usize]);
        rows.extend(old.iter().map(|text| Row { kind: "removed", text, ..Row::default() }));
        let state = match coverage.and_then(|coverage| coverage.lines.get(&line)).map(|line| line.state) {
            Some(State::Covered) => "covered",
            Some(State::Uncovered) => "uncovered",
            _ => "",
        };
        let kind = if diff.changed.contains(line) { "added" } else { "same" };
        rows.extend(diff.new.get(line as usize - 1).map(|text| Row {
            kind,
            line: Some(line),
            text,
            state,
            notes: Vec::new(),
        }));
    }
    rows
}

/// A search for each test would take far longer than selecting, so one test stands for all with its reason.
fn paths(selection: &Selection<'_>, is_verbose: bool) -> Vec<(Explanation, usize)> {
    let mut groups: BTreeMap<(usize, bool), (u32, usize)> = BTreeMap::new();
    for test in &selection.tests {
        if let Some(cause @ (Cause::Reaches(at) | Cause::SharedState(at))) = selection.cause(test) {
            groups.entry((at, cause == Cause::Reaches(at))).or_insert((test, 0)).1 += 1;
        }
    }
    let mut groups: Vec<(u32, usize)> = groups.into_values().collect();
    groups.sort_by_key(|(_, tests)| std::cmp::Reverse(*tests));
    groups.truncate(at_most(MAX_PATHS, is_verbose));
    let limit = at_most(MAX_SEARCHED_NODES / groups.len().max(1), is_verbose);
    groups.into_iter().map(|(test, tests)| (selection.explain_within(test, limit), tests - 1)).collect()
}

/// Tests are `[class, method, is precise, reason]`, and a change's tests are runs of their positions.
fn data(selection: &Selection<'_>) -> String {
    let (roster, head) = (&selection.comparison.roster, &selection.comparison.head);
    let (mut classes, mut reasons, mut known) = (Vec::<&str>::new(), Vec::new(), FxHashMap::default());
    let mut tests = Vec::new();
    for test in &selection.tests {
        let decl = roster.declaration(head, test);
        if classes.last() != Some(&decl.class.as_str()) {
            classes.push(&decl.class);
        }
        let reason = *known.entry((selection.cause(test), selection.record_state(test))).or_insert_with(|| {
            reasons.push(selection.reason(test));
            reasons.len() - 1
        });
        tests.push((
            classes.len() - 1,
            decl.method.as_str(),
            u8::from(selection.mark(test) == Mark::LinePrecise),
            reason,
        ));
    }
    let runs = |tests: RoaringBitmap| {
        let tests: Vec<u32> = (tests & &selection.tests).into_iter().collect();
        let run = |run: &[u32]| (selection.tests.rank(run[0]) - 1, run.len());
        tests.chunk_by(|one, next| one + 1 == *next).map(run).collect::<Vec<_>>()
    };
    let change = |(change, effect): (&Change, &Effect)| json!([change.location(), runs(effect.tests())]);
    let changes: Vec<_> = selection.changes().map(change).collect();
    serde_json::to_string(&(classes, reasons, tests, changes)).expect("plain data").replace('<', r"\u003c")
}
