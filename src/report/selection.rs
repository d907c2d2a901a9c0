//! The result of `select`.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use super::{SCHEMA, at_most, count, printable, section, short_commit};
use crate::change::ChangeKind;
use crate::select::{Comparison, Mark, NamedTest, Selection, Validity};

pub(super) const NO_TESTS: &str = "No tests were found; `testreach status` shows what was.";
pub(super) const NOTHING_TO_COMPARE: &str =
    "Nothing to compare: the base and the head are the same. Name another base with --base.";

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SelectionReport {
    pub schema: u32,
    pub base: Option<String>,
    /// How the base was chosen.
    pub base_origin: String,
    /// Whether the base and the head are the same, which is no all-clear for anything.
    pub nothing_to_compare: bool,
    pub map: Option<MapReport>,
    pub strategy: String,
    /// What an unsafe strategy can miss.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
    pub run_all: bool,
    pub run_all_reason: Option<String>,
    pub total_tests: u64,
    pub test_count: u64,
    pub line_precise: u64,
    pub graph_conservative: u64,
    pub module_count: usize,
    pub modules: Vec<String>,
    pub test_class_count: usize,
    pub test_classes: Vec<String>,
    pub change_count: usize,
    pub changes: Vec<ChangeReport>,
    pub uncovered_count: usize,
    pub uncovered: Vec<String>,
    pub run: String,
    /// The selected tests that were recorded by name, which the build does not run and `testCount` leaves out.
    pub named_test_count: usize,
    pub named_tests: Vec<NamedTest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<Vec<TestReport>>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct MapReport {
    pub commit: Option<String>,
    /// Tests that have a record.
    pub tests: u64,
    /// Those whose record is valid for neither the base nor the head.
    pub stale: u64,
}

impl MapReport {
    pub fn new(comparison: &Comparison<'_>, validity: &Validity) -> Option<Self> {
        let stale = (&validity.recorded - &validity.for_base - &validity.for_head).len();
        Some(Self { commit: comparison.map.as_ref()?.about.commit.clone(), tests: validity.recorded.len(), stale })
    }

    pub fn describe(&self) -> String {
        let commit = self
            .commit
            .as_deref()
            .map(|commit| format!(", recorded at {}", printable(short_commit(commit))))
            .unwrap_or_default();
        format!("{}, {} stale{commit}", count(self.tests, "test"), self.stale)
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ChangeReport {
    pub location: String,
    pub kind: ChangeKind,
    /// `line-precise` when every test that it selects is.
    pub mark: Mark,
    pub tests: u64,
    /// Why it selects whole modules, if it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct TestReport {
    pub id: String,
    pub module: String,
    pub mark: Mark,
    pub reason: String,
}

/// The selected tests in the order of their ids.
fn sorted<'s>(selection: &'s Selection<'_>) -> Vec<(&'s str, &'s str, u32)> {
    let Comparison { roster, head, .. } = selection.comparison;
    let named = |test: u32| {
        (roster.declaration(head, test).class.as_str(), roster.declaration(head, test).method.as_str(), test)
    };
    let mut tests: Vec<_> = selection.tests.iter().map(named).collect();
    tests.sort_unstable();
    tests
}

fn test_report(selection: &Selection<'_>, test: u32) -> TestReport {
    let id = selection.id(test);
    TestReport { id: id.to_string(), module: id.module, mark: selection.mark(test), reason: selection.reason(test) }
}

impl SelectionReport {
    pub fn with_named(self, tests: &[NamedTest]) -> Self {
        Self { named_test_count: tests.len(), named_tests: tests.to_vec(), ..self }
    }

    /// `run` is the command that runs this selection.
    pub fn new(selection: &Selection<'_>, run: String, with_tests: bool) -> Self {
        let comparison = selection.comparison;
        let Comparison { roster, head, base_choice, .. } = comparison;
        let (mut modules, mut classes, mut last) = (BTreeSet::new(), BTreeSet::new(), "");
        for test in &selection.tests {
            let class = roster.declaration(head, test).class.as_str();
            modules.insert(head.module_dir(roster.lane(test).file));
            if std::mem::replace(&mut last, class) != class {
                classes.insert(class);
            }
        }
        let change = |(change, effect): (&crate::change::Change, &crate::select::Effect)| {
            let tests = effect.tests().len();
            ChangeReport {
                location: change.location(),
                kind: change.kind,
                mark: if tests > 0 && effect.precise.len() == tests {
                    Mark::LinePrecise
                } else {
                    Mark::GraphConservative
                },
                tests,
                reason: effect.widening.as_ref().map(|widening| widening.why.clone()),
            }
        };
        let changes: Vec<ChangeReport> = selection.changes().map(change).collect();
        let uncovered: Vec<String> = selection.uncovered().map(|change| change.location()).collect();
        let line_precise =
            selection.tests.iter().filter(|test| selection.mark(*test) == Mark::LinePrecise).count() as u64;
        Self {
            schema: SCHEMA,
            base: base_choice.commit.map(|commit| commit.to_string()),
            base_origin: base_choice.origin.clone(),
            nothing_to_compare: comparison.is_empty(),
            map: MapReport::new(comparison, &selection.validity),
            strategy: selection.strategy.clone(),
            warning: selection.warning(),
            run_all: selection.run_all.is_some(),
            run_all_reason: selection.run_all.clone(),
            total_tests: roster.all.len(),
            test_count: selection.tests.len(),
            line_precise,
            graph_conservative: selection.tests.len() - line_precise,
            module_count: modules.len(),
            modules: modules.into_iter().map(String::from).collect(),
            test_class_count: classes.len(),
            test_classes: classes.into_iter().map(String::from).collect(),
            change_count: changes.len(),
            changes,
            uncovered_count: uncovered.len(),
            uncovered,
            run,
            named_test_count: 0,
            named_tests: Vec::new(),
            tests: with_tests
                .then(|| sorted(selection).into_iter().map(|(.., test)| test_report(selection, test)).collect()),
        }
    }
}

/// One id a line.
pub fn list(selection: &Selection<'_>, named: &[NamedTest]) -> String {
    let mut ids: Vec<String> =
        selection.tests.iter().map(|test| printable(&selection.id(test).to_string()).into_owned() + "\n").collect();
    ids.extend(named.iter().map(|test| printable(&test.id).into_owned() + "\n"));
    ids.sort_unstable();
    ids.dedup();
    ids.concat()
}

/// One screen, unless `is_verbose`.
pub fn human(selection: &Selection<'_>, report: &SelectionReport, is_verbose: bool) -> String {
    let limit = |lines| at_most(lines, is_verbose);
    let base = match &report.base {
        _ if selection.comparison.is_what_if => "none; the named lines are taken as changed".into(),
        Some(commit) => format!("{} ({})", short_commit(commit), printable(&report.base_origin)),
        None => "none".into(),
    };
    let map = match &report.map {
        Some(map) => map.describe(),
        None if report.strategy == "hybrid" => "none; `testreach record` makes one, which narrows the selection".into(),
        None => format!("not used by the strategy {}", printable(&report.strategy)),
    };
    let mut text = format!("{}\nBase: {base}\nMap:  {map}\n", headline(report));
    text.extend(report.warning.iter().map(|warning| format!("Warning: {}\n", printable(warning))));
    let width = report.changes.iter().take(limit(6)).map(|change| change.kind.describe().len()).max().unwrap_or(0);
    let change = |change: &ChangeReport| {
        let why = change.reason.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
        format!("{:>11}  {:width$}  {}{why}", count(change.tests, "test"), change.kind.describe(), change.location)
    };
    text += &section("Changes", report.changes.iter().map(change), limit(6));
    if !report.run_all || is_verbose {
        text += &tests(selection, limit(12));
    }
    let named = |NamedTest { id, mark, reason }: &NamedTest| format!("{mark:18}  {id}  ({reason})");
    text += &section("To run outside the build", report.named_tests.iter().map(named), limit(12));
    text += &section("No test reaches", report.uncovered.iter().cloned(), limit(3));
    if report.test_count > 0 {
        text += &format!("\nRun them: {}\n", printable(&report.run));
    }
    text
}

pub(super) fn headline(report: &SelectionReport) -> String {
    let total = count(report.total_tests, "test");
    match &report.run_all_reason {
        _ if report.total_tests == 0 => NO_TESTS.into(),
        Some(why) => format!("All {total} are selected: {}", printable(why)),
        None if report.nothing_to_compare && report.test_count == 0 => NOTHING_TO_COMPARE.into(),
        None if report.test_count == 0 && report.named_test_count > 0 => {
            format!("{} selected, and none of the build's {total}.", count(report.named_test_count, "named test"))
        }
        None if report.test_count == 0 && report.warning.is_some() => format!("None of {total} is selected."),
        None if report.test_count == 0 => format!("Nothing affected: none of {total} can reach the change."),
        None => format!(
            "{} of {total} selected: {} line-precise, {} graph-conservative",
            report.test_count, report.line_precise, report.graph_conservative
        ),
    }
}

/// Each test with its mark and reason, or each class where the tests would not fit.
fn tests(selection: &Selection<'_>, limit: usize) -> String {
    let tests = sorted(selection);
    if tests.len() <= limit {
        let line = |&(.., test): &(_, _, u32)| {
            let TestReport { id, mark, reason, .. } = test_report(selection, test);
            format!("{mark:18}  {id}  ({reason})")
        };
        return section("Tests", tests.iter().map(line), limit);
    }
    let mut groups: Vec<(Mark, &str, usize)> = Vec::new();
    for class in tests.chunk_by(|first, second| first.0 == second.0) {
        for mark in [Mark::LinePrecise, Mark::GraphConservative] {
            let number = class.iter().filter(|(.., test)| selection.mark(*test) == mark).count();
            groups.extend((number > 0).then_some((mark, class[0].0, number)));
        }
    }
    groups.sort_by_key(|(mark, _, number)| (*mark != Mark::LinePrecise, std::cmp::Reverse(*number)));
    section(
        "Tests",
        groups.iter().map(|(mark, class, number)| format!("{mark:18}  {class}  ({})", count(*number, "test"))),
        limit,
    )
}
