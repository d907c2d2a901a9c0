//! What the records and the graph together say about which tests run a statement of the head.

use std::cell::OnceCell;

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::graph::{Arrow, Key, Step};
use crate::map::Hits;
use crate::select::{Comparison, Records, Selection};
use crate::syntax::{Declaration, StatementKind};

/// Of several statements on one line, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    /// No test runs it.
    Uncovered,
    /// A test may run it, but nothing shows that one does.
    Unknown,
    Covered,
}

impl State {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Uncovered => "no test runs this",
            Self::Unknown => "not known",
            Self::Covered => "covered",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Verdict {
    pub state: State,
    /// The tests that are known to run it.
    pub tests: RoaringBitmap,
    /// The tests that ran it or its place, whether or not their records still hold.
    pub nearby: RoaringBitmap,
}

pub struct Evidence<'s> {
    pub selection: &'s Selection<'s>,
    pub comparison: &'s Comparison<'s>,
    pub records: Option<Records<'s>>,
    /// The tests for which no record tells what they run in the head. Those that the build never runs are left out.
    pub undecided: RoaringBitmap,
    /// The valid records that testreach took itself, in which what ran once on behalf of several tests is exact.
    own_records: OnceCell<RoaringBitmap>,
}

impl<'s> Evidence<'s> {
    pub fn new(selection: &'s Selection<'s>) -> Self {
        let comparison = selection.comparison;
        let mut undecided = &comparison.roster.all - &selection.validity.for_head;
        if comparison.map.is_some() && !undecided.is_empty() {
            undecided -= crate::session::never_run(comparison);
        }
        Self { selection, comparison, records: comparison.records(), undecided, own_records: OnceCell::new() }
    }

    /// The tests that can reach each node in the graph.
    pub fn reaching(&self, keys: &[Key]) -> Vec<RoaringBitmap> {
        let (graph, roster) = (&self.selection.graph, &self.comparison.roster);
        let mut found: Vec<_> = graph.reaching(roster, keys).into_iter().map(|tests| tests & &roster.all).collect();
        // That answer stops at the first change on a test's way, and an edited statement may lead on to anything.
        let diverted = &self.selection.tests & &self.undecided;
        let doubtful: Vec<usize> = (0..keys.len()).filter(|at| found[*at].is_disjoint(&self.undecided)).collect();
        if !diverted.is_empty() && !doubtful.is_empty() && graph.has_new_edges() {
            let lanes: FxHashMap<Key, u32> = diverted.iter().map(|test| (roster.lane(test).key, test)).collect();
            let seeds: Vec<Key> = doubtful.iter().map(|at| keys[*at]).collect();
            let head = &self.comparison.head;
            let is_used = |module| !roster.downstream(head, module).is_disjoint(&diverted);
            let used: Vec<bool> = (0..head.layout().modules.len() as u32).map(is_used).collect();
            let step = |arrow: &Arrow| match arrow.file {
                Some(file) if !used[head.module(file) as usize] => Step::Skip,
                _ => Step::Follow,
            };
            let start = |key: Key| lanes.get(&key).map(|test| RoaringBitmap::from([*test]).into());
            let more = graph.reaching_with(&seeds, start, step);
            doubtful.into_iter().zip(more).for_each(|(at, tests)| found[at] |= tests);
        }
        found
    }

    /// A verdict for each statement. `reaching` is the graph's answer for the declaration.
    pub fn statements(&self, file: u32, declaration: &Declaration, reaching: &RoaringBitmap) -> Vec<Verdict> {
        let unrun = if reaching.is_disjoint(&self.undecided) { State::Uncovered } else { State::Unknown };
        let unseen = Verdict { state: unrun, tests: RoaringBitmap::new(), nearby: RoaringBitmap::new() };
        let recorded = self
            .records
            .as_ref()
            .and_then(|records| Some((records, records.coverage.of(self.comparison.head.path(file), declaration)?)));
        let Some((records, recorded)) = recorded else { return vec![unseen; declaration.statements.len()] };
        let valid = &self.selection.validity.for_head;
        let judge = |hits: &Hits| {
            let nearby = records.tests_of(if hits.ran.is_empty() { &hits.may } else { &hits.ran });
            let tests = &nearby & valid;
            match () {
                () if tests.is_empty() => Verdict { state: unrun, tests, nearby },
                () if !hits.ran.is_empty() || self.ran_once(records, hits) => {
                    Verdict { state: State::Covered, tests, nearby }
                }
                () => Verdict { state: State::Unknown, tests: RoaringBitmap::new(), nearby },
            }
        };
        // Neighbours mostly have the same records, and turning those into tests is the costly part.
        let mut last: Option<(Hits, Verdict)> = None;
        let verdict = |index: usize| {
            let is_needed = index == 0 || has_code(declaration, index);
            let Some(hits) = recorded.at(index as u32).filter(|_| is_needed) else { return unseen.clone() };
            let same = last.take().filter(|(old, _)| old.ran == hits.ran && !hits.ran.is_empty());
            let verdict = same.map_or_else(|| judge(&hits), |(_, verdict)| verdict);
            last = Some((hits, verdict.clone()));
            verdict
        };
        (0..declaration.statements.len()).map(verdict).collect()
    }

    /// Whether an initializer or a class's fixture ran a statement that no test ran itself.
    fn ran_once(&self, records: &Records<'_>, hits: &Hits) -> bool {
        let own_records = self.own_records.get_or_init(|| {
            let all = records.coverage.map.records().into_iter().zip(0..);
            let own: RoaringBitmap = all.filter(|(record, _)| !record.task.is_empty()).map(|(_, at)| at).collect();
            own & records.records_of(&self.selection.validity.for_head)
        });
        hits.is_probed && !hits.may.is_disjoint(own_records)
    }

    /// The sorted ids of the first `limit` of the tests.
    pub fn ids(&self, tests: &RoaringBitmap, limit: usize) -> Vec<String> {
        let mut ids: Vec<String> = tests.iter().take(limit).map(|test| self.selection.id(test).to_string()).collect();
        ids.sort_unstable();
        ids
    }
}

/// Whether the statement compiles to instructions of its own.
pub fn has_code(declaration: &Declaration, index: usize) -> bool {
    matches!(declaration.statements[index].kind, StatementKind::Plain | StatementKind::Calling | StatementKind::Storing)
}

/// A way through a statement: an arm, a loop's body, a handler or a lambda.
pub struct Branch {
    /// The line that opens it.
    pub line: u32,
    /// The statement that it belongs to.
    pub owner: usize,
    /// Its first statement with code, whose tests are the branch's.
    pub first: usize,
}

/// `text` is the file's lines.
pub fn branches(declaration: &Declaration, text: &[String]) -> Vec<Branch> {
    let mut branches = Vec::new();
    for owner in (0..declaration.statements.len()).filter(|owner| has_code(declaration, *owner)) {
        let opening = |index: usize| {
            let line = text.get(declaration.statements[index].first_line as usize - 1).map_or("", String::as_str);
            line.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty()).unwrap_or_default()
        };
        for (position, block) in declaration.children(owner).enumerate() {
            let always_runs = (position == 0 && ["try", "do", "synchronized"].contains(&opening(owner)))
                || opening(block) == "finally";
            let first = declaration.children(block).find(|index| has_code(declaration, *index));
            let line = declaration.statements[block].first_line;
            branches.extend(first.filter(|_| !always_runs).map(|first| Branch { line, owner, first }));
        }
    }
    branches.sort_by_key(|branch| branch.line);
    branches
}
