//! Lines per test, as JaCoCo and the tools built on it report them, from any number of files.

use std::collections::BTreeMap;

use roaring::RoaringBitmap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::names::Names;
use crate::graph::{Roster, Tree};
use crate::layout::ModuleId;
use crate::map::recording::{Actor, Instrumenter, Recording, Region, SourceCoverage};
use crate::suite::TestId;
use crate::syntax::hash_text;

#[derive(Debug, Default)]
pub struct LineCoverage {
    pub tests: Vec<TestLines>,
    /// By source, the lines that have code, where the format tells.
    pub coverable: FxHashMap<String, RoaringBitmap>,
    /// By source, each line that has branches, with how many were taken and how many it has. Merging drops them.
    pub branches: FxHashMap<String, Vec<(u32, u32, u32)>>,
}

#[derive(Debug, Default)]
pub struct TestLines {
    /// What may be the test's name, the likeliest first.
    pub names: Vec<String>,
    pub failed: bool,
    pub millis: Option<u32>,
    pub covered: Vec<(String, RoaringBitmap)>,
    /// Hashes of the sources that its report looked at. `None` when it looked at all.
    pub reported: Option<Vec<u64>>,
}

impl LineCoverage {
    pub fn merge(mut self, other: Self) -> Self {
        self.tests.extend(other.tests);
        for (path, lines) in other.coverable {
            *self.coverable.entry(path).or_default() |= lines;
        }
        self
    }

    /// Matches the names with the tests of `tree`. Coverage under a name that fits no test counts for every test.
    pub fn into_recording(self, tree: &Tree, roster: &Roster) -> Recording {
        let tests: Vec<TestId> = roster.all.iter().map(|test| roster.id(tree, test)).collect();
        let (names, reach) = (Names::new(&tests), Reach::new(tree, &tests, &self));
        let mut lines: BTreeMap<&str, BTreeMap<u32, RoaringBitmap>> = BTreeMap::new();
        let mut actors = Vec::new();
        for (test, actor) in self.tests.iter().zip(0..) {
            for (path, covered) in &test.covered {
                let file = lines.entry(path).or_default();
                covered.iter().for_each(|line| _ = file.entry(line).or_default().insert(actor));
            }
            actors.push(match names.find(&test.names) {
                None => Actor::Ambient { module: String::new() },
                Some((class, method)) => Actor::Test {
                    id: TestId { class: class.into(), method: method.into(), module: String::new() },
                    task: String::new(),
                    passed: !test.failed && reach.is_complete(test, class),
                    millis: test.millis,
                },
            });
        }
        // A source that nothing ran stays unknown: the agent may have been told to leave it out.
        let source = |(path, mut lines): (&str, BTreeMap<u32, RoaringBitmap>)| {
            self.coverable.get(path).into_iter().flatten().for_each(|line| _ = lines.entry(line).or_default());
            let region = |(line, actors)| Region { first: line, last: line, is_method: false, actors };
            SourceCoverage {
                path: path.into(),
                module: String::new(),
                regions: lines.into_iter().map(region).collect(),
            }
        };
        let sources = lines.into_iter().map(source).collect();
        Recording { instrumenter: Instrumenter::JaCoCo, actors, sources, ..Recording::default() }
    }
}

/// A report shows only the modules that it was made for, though its test may run those upstream too.
struct Reach<'t> {
    tree: &'t Tree,
    /// The module of each source, by the hash of its path within its root.
    sources: FxHashMap<u64, ModuleId>,
    with_coverage: FxHashSet<ModuleId>,
    classes: FxHashMap<&'t str, ModuleId>,
}

impl<'t> Reach<'t> {
    fn new(tree: &'t Tree, tests: &'t [TestId], coverage: &LineCoverage) -> Self {
        let source = |file| (hash_text(&tree.path(file)[tree.place(file).root_len..]), tree.module(file));
        let sources: FxHashMap<u64, ModuleId> = tree.files().map(source).collect();
        let covered = coverage.tests.iter().flat_map(|test| &test.covered);
        let with_coverage = covered.filter_map(|(path, _)| sources.get(&hash_text(path)).copied()).collect();
        let class = |test: &'t TestId| Some((&test.class[..], tree.layout().module_at(&test.module)?));
        Self { tree, sources, with_coverage, classes: tests.iter().filter_map(class).collect() }
    }

    /// Whether the test's report looked at each module that it can use and that other reports have lines for.
    fn is_complete(&self, test: &TestLines, class: &str) -> bool {
        let (Some(reported), Some(user)) = (&test.reported, self.classes.get(class)) else { return true };
        let seen: FxHashSet<ModuleId> = reported.iter().filter_map(|path| self.sources.get(path).copied()).collect();
        self.with_coverage.difference(&seen).all(|unseen| !self.tree.layout().sees(*user, *unseen))
    }
}
