//! The selected tests, each with its mark and reason.

use roaring::RoaringBitmap;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Comparison, Validity, Widening};
use crate::change::{Change, ChangeKind};
use crate::graph::{Graph, Key};
use crate::suite::TestId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mark {
    LinePrecise,
    GraphConservative,
}

impl std::fmt::Display for Mark {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(if *self == Self::LinePrecise { "line-precise" } else { "graph-conservative" })
    }
}

/// The tests that one change selects.
#[derive(Clone, Debug, Default)]
pub struct Effect {
    /// Those that the map shows at the changed statements.
    pub precise: RoaringBitmap,
    /// Those that reach the change, the precise ones included.
    pub directly: RoaringBitmap,
    /// Those that only read what the changed code can write.
    pub through_state: RoaringBitmap,
    pub roots: Vec<Key>,
    pub widening: Option<Widening>,
}

impl Effect {
    pub fn tests(&self) -> RoaringBitmap {
        let reached = &self.directly | &self.through_state;
        self.widening.iter().fold(reached, |tests, widening| tests | &widening.tests)
    }
}

/// Why a test is selected. The numbers are positions among the changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    Ran(usize),
    NewTest,
    Reaches(usize),
    SharedState(usize),
    Widened(usize),
    /// Its record is valid for only one of the base and the head.
    OneSidedRecord,
    AlwaysRuns,
    /// A selected test depends on it.
    Prerequisite,
    FailedLastTime,
    Everything,
}

pub struct Selection<'c> {
    pub comparison: &'c Comparison<'c>,
    pub graph: Graph<'c>,
    /// One for each of the comparison's changes.
    pub effects: Vec<Effect>,
    pub validity: Validity,
    pub tests: RoaringBitmap,
    /// For each test of the roster, the first and best reason to select it.
    causes: Vec<Option<Cause>>,
    /// Why every test is selected, if that was decided rather than found.
    pub run_all: Option<String>,
    /// The name of the strategy that made it, and what that is known to miss.
    pub strategy: String,
    pub misses: Option<String>,
    /// How a test relates to a change, where a strategy has a rule of its own.
    rule: Option<&'static str>,
}

impl<'c> Selection<'c> {
    pub(super) fn new(
        comparison: &'c Comparison<'c>,
        graph: Graph<'c>,
        effects: Vec<Effect>,
        validity: Validity,
    ) -> Self {
        let causes = vec![None; comparison.roster.lane_count()];
        let mut selection = Self {
            comparison,
            graph,
            effects: Vec::new(),
            validity,
            tests: RoaringBitmap::new(),
            causes,
            run_all: None,
            strategy: "hybrid".into(),
            misses: None,
            rule: None,
        };
        let each = || effects.iter().enumerate();
        each().for_each(|(at, effect)| selection.add(&effect.precise, Cause::Ran(at)));
        selection.add(&comparison.roster.new, Cause::NewTest);
        each().for_each(|(at, effect)| selection.add(&effect.directly, Cause::Reaches(at)));
        each().for_each(|(at, effect)| selection.add(&effect.through_state, Cause::SharedState(at)));
        for (at, widening) in each().filter_map(|(at, effect)| Some((at, effect.widening.as_ref()?))) {
            selection.add(&widening.tests, Cause::Widened(at));
            if widening.tests == comparison.roster.all && !widening.tests.is_empty() {
                selection.run_all.get_or_insert_with(|| format!("{}: {}", comparison.changes[at].path, widening.why));
            }
        }
        Self { effects, ..selection }
    }

    /// For a strategy: the tests that `pick` gives for each change, with the new tests and those that the user's rules
    /// add. A test's reason is `rule` followed by the change, as in "is named after the changed statement at …".
    pub fn picked(
        comparison: &'c Comparison<'c>,
        rule: &'static str,
        pick: impl FnMut(&'c Change) -> RoaringBitmap,
    ) -> Self {
        let effects = comparison.changes.iter().map(pick).map(|directly| Effect { directly, ..Effect::default() });
        Self::with_effects(comparison, rule, effects.collect(), Validity::default())
    }

    /// As [`Self::picked`], for a strategy that reads the map. There is one effect for each change.
    pub fn with_effects(
        comparison: &'c Comparison<'c>,
        rule: &'static str,
        effects: Vec<Effect>,
        validity: Validity,
    ) -> Self {
        let graph = comparison.graph(&comparison.changes);
        let mut selection = Self { rule: Some(rule), ..Self::new(comparison, graph, effects, validity) };
        selection.finish();
        selection
    }

    /// Selects those of `tests` that are not selected yet.
    pub fn add(&mut self, tests: &RoaringBitmap, cause: Cause) {
        let added = (tests - &self.tests) & &self.comparison.roster.all;
        added.iter().for_each(|test| self.causes[test as usize] = Some(cause));
        self.tests |= added;
    }

    /// Applies the user's rules, and adds what the selected tests need in order to run.
    pub(super) fn finish(&mut self) {
        let Comparison { roster, head, project, everything, .. } = self.comparison;
        if project.config.has_always_run() {
            let always =
                roster.all.iter().filter(|test| project.config.always_runs(&self.id(*test).to_string())).collect();
            self.add(&always, Cause::AlwaysRuns);
        }
        let mut pending: Vec<u32> = (&self.tests & &roster.dependents).iter().collect();
        while let Some(test) = pending.pop() {
            let needed = roster.prerequisites(head, test) - &self.tests;
            pending.extend(&needed);
            self.add(&needed, Cause::Prerequisite);
        }
        let share = self.tests.len() as f64 / roster.all.len().max(1) as f64;
        let too_many = project.config.run_all_above.filter(|limit| share > *limit);
        let too_many = too_many.map(|limit| {
            format!(
                "{:.0}% of the tests are affected, and testreach.toml runs all above {:.0}%",
                share * 100.0,
                limit * 100.0
            )
        });
        self.run_all = everything.clone().or(self.run_all.take()).or(too_many);
        if self.run_all.is_some() {
            self.add(&roster.all, Cause::Everything);
        }
    }

    /// What every output must say of an unsafe strategy.
    pub fn warning(&self) -> Option<String> {
        self.misses.as_ref().map(|misses| format!("the strategy {} is unsafe: it can miss {misses}", self.strategy))
    }

    pub fn id(&self, test: u32) -> TestId {
        self.comparison.roster.id(&self.comparison.head, test)
    }

    pub fn cause(&self, test: u32) -> Option<Cause> {
        self.causes[test as usize]
    }

    pub fn mark(&self, test: u32) -> Mark {
        if matches!(self.cause(test), Some(Cause::Ran(_))) { Mark::LinePrecise } else { Mark::GraphConservative }
    }

    /// Why the map does not decide for the test. `None` when it does.
    pub fn record_state(&self, test: u32) -> Option<&'static str> {
        let Validity { recorded, for_base, for_head } = &self.validity;
        match () {
            () if self.comparison.map.is_none() => Some("no map"),
            () if !recorded.contains(test) => Some("no record"),
            () if !for_base.contains(test) && !for_head.contains(test) => Some("stale record"),
            () => None,
        }
    }

    /// Empty for a test that is not selected.
    pub fn reason(&self, test: u32) -> String {
        let change = |at: usize| &self.comparison.changes[at];
        let describe = |at: usize| format!("{} at {}", change(at).kind.describe(), change(at).location());
        match self.cause(test) {
            None => String::new(),
            Some(Cause::Ran(at)) => format!("ran {}", change(at).location()),
            Some(Cause::NewTest) => "new test".into(),
            Some(Cause::Reaches(at)) if let Some(rule) = self.rule => format!("{rule} the {}", describe(at)),
            Some(Cause::Reaches(at)) => match self.record_state(test) {
                Some(state) => format!("{state}; reaches the {}", describe(at)),
                None if change(at).is_in_body && change(at).kind != ChangeKind::StaticInitializer => {
                    format!("code that runs once or is not instrumented leads to the {}", describe(at))
                }
                None => format!("depends on the {}", describe(at)),
            },
            Some(Cause::SharedState(at)) => format!("reads shared state that the {} can write", describe(at)),
            Some(Cause::Widened(at)) => {
                format!("{}: {}", describe(at), self.effects[at].widening.as_ref().map_or("", |widening| &widening.why))
            }
            Some(Cause::OneSidedRecord) => "its record holds for only one of the base and the head".into(),
            Some(Cause::AlwaysRuns) => "testreach.toml says that it always runs".into(),
            Some(Cause::Prerequisite) => "a selected test depends on it".into(),
            Some(Cause::FailedLastTime) => "failed last time".into(),
            Some(Cause::Everything) => self.run_all.clone().unwrap_or_default(),
        }
    }

    /// The changes worth showing, with their effects. A source's bytes count only if some test reads them.
    pub fn changes(&self) -> impl Iterator<Item = (&Change, &Effect)> {
        let all = self.comparison.changes.iter().zip(&self.effects);
        all.filter(|(change, effect)| change.kind != ChangeKind::SourceText || !effect.tests().is_empty())
    }

    /// Changed code that no test reaches. An unsafe strategy cannot tell.
    pub fn uncovered(&self) -> impl Iterator<Item = &Change> {
        let has_code =
            |change: &Change| change.new.as_ref().is_some_and(|new| !new.declaration().statements.is_empty());
        self.changes()
            .filter(move |(change, effect)| self.misses.is_none() && has_code(change) && effect.tests().is_empty())
            .map(|(change, _)| change)
    }
}
