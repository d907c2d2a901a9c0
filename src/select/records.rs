//! What a map's records say about changes, and which of them still hold.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::Comparison;
use super::validity::drifted_paths;
use crate::change::{Change, Spot};
use crate::graph::{Arrow, Graph, Key, Kind, Step, identity};
use crate::map::{Access, Coverage, Environment, Hits, Map, Recorded};
use crate::syntax::Shape;

/// A file, and whether it is meant as the base has it.
type FileVersion = (u32, bool);
type Memo<K, V> = RefCell<FxHashMap<K, V>>;

/// A map, matched with the tests of a comparison. All that it returns is in terms of those tests.
pub struct Records<'c> {
    comparison: &'c Comparison<'c>,
    pub coverage: Coverage<'c>,
    /// The paths at which the map's tree and the base differ.
    pub(super) drifted: Vec<&'c str>,
    /// For each record, its test, if the head has it.
    tests: Vec<Option<u32>>,
    /// The tests that have a record.
    pub recorded: RoaringBitmap,
    /// Those whose records all describe the map's own tree, in this environment.
    pub usable: RoaringBitmap,
    /// Why no record is usable here, if so.
    pub foreign_environment: Option<String>,
    by_test_key: OnceCell<FxHashMap<Key, RoaringBitmap>>,
    accesses: OnceCell<Vec<Access>>,
    shapes: Memo<FileVersion, Rc<Shape>>,
    members: Memo<(Key, FileVersion), Option<Rc<Recorded>>>,
    searches: Memo<Vec<Key>, Vec<RoaringBitmap>>,
}

impl<'c> Records<'c> {
    pub(super) fn new(comparison: &'c Comparison<'c>, map: &'c Map) -> Self {
        let Comparison { roster, head, .. } = comparison;
        let lanes: FxHashMap<u64, u32> = roster.all.iter().map(|test| (roster.identity(head, test), test)).collect();
        let tests: Vec<Option<u32>> =
            map.tests().map(|(key, module)| lanes.get(&identity(key, module)).copied()).collect();
        let foreign_environment = map.about.environment.as_ref().and_then(|then| {
            then.difference(&Environment::current(
                comparison.build_arguments.as_deref().unwrap_or(&then.build_arguments),
            ))
        });
        let drifted = drifted_paths(map, &comparison.base);
        let mut records = Self {
            comparison,
            coverage: Coverage::new(map, drifted.iter().copied().chain(head.overlaid_paths())),
            drifted,
            tests,
            recorded: RoaringBitmap::new(),
            usable: RoaringBitmap::new(),
            foreign_environment,
            by_test_key: OnceCell::new(),
            accesses: OnceCell::new(),
            shapes: RefCell::default(),
            members: RefCell::default(),
            searches: RefCell::default(),
        };
        let mut all = RoaringBitmap::new();
        all.insert_range(0..records.tests.len() as u32);
        records.recorded = records.tests_of(&all);
        if records.foreign_environment.is_none() {
            records.usable = &records.recorded - records.tests_of(&(all - &map.about.valid));
        }
        records
    }

    pub fn tests_of(&self, records: &RoaringBitmap) -> RoaringBitmap {
        let mut tests: Vec<u32> = records.iter().filter_map(|record| *self.tests.get(record as usize)?).collect();
        tests.sort_unstable();
        tests.dedup();
        RoaringBitmap::from_sorted_iter(tests).expect("just sorted")
    }

    /// The records of those tests.
    pub fn records_of(&self, tests: &RoaringBitmap) -> RoaringBitmap {
        self.tests
            .iter()
            .zip(0..)
            .filter(|(test, _)| test.is_some_and(|test| tests.contains(test)))
            .map(|(_, record)| record)
            .collect()
    }

    /// The tests that the map shows at a change's statements. `None` when it has no such statements.
    pub fn at(&self, change: &Change) -> Option<Hits> {
        let at_spot = |spot: &Spot| {
            let recorded = self.coverage.of(&spot.file.path, spot.declaration())?;
            let mut hits = Hits::default();
            for place in &spot.side.places {
                hits.add(&recorded.at(*place)?);
            }
            // A statement inside the edited ones may feed state that other tests read.
            spot.side.edited.clone().filter_map(|inner| recorded.at(inner)).for_each(|inner| hits.may |= inner.may);
            (!spot.side.places.is_empty()).then_some(hits)
        };
        let mut sides = change.old.iter().chain(&change.new).filter(|_| change.is_in_body).filter_map(at_spot);
        let (first, second) = (sides.next()?, sides.next());
        // The side that has the map's own statements is the exact one.
        let hits = second.filter(|second| second.is_probed && !first.is_probed).unwrap_or(first);
        Some(Hits { ran: self.tests_of(&hits.ran), may: self.tests_of(&hits.may), ..hits })
    }

    /// The tests that were seen reading, probing for or listing the changed file.
    pub fn readers(&self, change: &Change) -> RoaringBitmap {
        let root_len = self.comparison.head.layout().place(&change.path).root_len;
        let is_edit = change.blobs.iter().all(Option::is_some);
        let accesses = self.accesses.get_or_init(|| self.coverage.map.accesses()).iter();
        let seeing = accesses.filter(|access| access.sees(&change.path, root_len, is_edit));
        self.tests_of(&seeing.fold(RoaringBitmap::new(), |all, access| all | &access.records))
    }

    /// The tests that reach each seed from the statements that their records show.
    pub(super) fn reaching(&self, graph: &Graph<'_>, seeds: &[Key]) -> Vec<RoaringBitmap> {
        // Where the map has the base's files, an edit and the drift to the head are the same question.
        let search = || self.search(graph, seeds).iter().map(|records| self.tests_of(records)).collect();
        self.searches.borrow_mut().entry(seeds.to_vec()).or_insert_with(search).clone()
    }

    /// As [`Self::reaching`], but gives records.
    pub(super) fn search(&self, graph: &Graph<'_>, seeds: &[Key]) -> Vec<RoaringBitmap> {
        let start = |key: Key| match key.kind() {
            Kind::Test => Some(self.records_with_key(key).into()),
            Kind::Member | Kind::Type => {
                let (file, is_stored) = graph.home(key)?;
                self.member(key, file, is_stored)?.dependents(None)
            }
            _ => None,
        };
        let known = |arrow: &Arrow| {
            let (member, statement) = self.source(arrow)?;
            member.dependents(Some(statement))
        };
        let step = |arrow: &Arrow| known(arrow).map_or(Step::Follow, Step::Known);
        graph.reaching_with(seeds, start, step)
    }

    /// The records at the statement that an arrow comes from, if the map has it.
    pub(super) fn taking(&self, arrow: &Arrow) -> Option<Hits> {
        self.source(arrow).and_then(|(member, statement)| member.at(statement))
    }

    fn source(&self, arrow: &Arrow) -> Option<(Rc<Recorded>, u32)> {
        let statement = arrow.edge.label.statement()?;
        Some((self.member(arrow.edge.from, arrow.file?, arrow.is_stored)?, statement))
    }

    /// Those of `tests` that reach each seed from a member which they ran although the graph does not lead there.
    pub(super) fn reaching_by_surprise(
        &self,
        graph: &Graph<'_>,
        seeds: &[Key],
        tests: &RoaringBitmap,
    ) -> Vec<RoaringBitmap> {
        let records = self.records_of(tests);
        let surprises = self.coverage.map.surprises().into_iter().map(|(member, theirs)| (member, theirs & &records));
        let surprises: FxHashMap<Key, RoaringBitmap> = surprises.filter(|(_, records)| !records.is_empty()).collect();
        let surprised = surprises.values().fold(RoaringBitmap::new(), |all, records| all | records);
        if surprised.is_empty() {
            return vec![RoaringBitmap::new(); seeds.len()];
        }
        let start = |key: Key| match key.kind() {
            Kind::Test => Some((self.records_with_key(key) & &surprised).into()),
            _ => surprises.get(&key).cloned().map(Into::into),
        };
        graph.reaching_with(seeds, start, |_| Step::Follow).iter().map(|records| self.tests_of(records)).collect()
    }

    fn records_with_key(&self, key: Key) -> RoaringBitmap {
        let by_key = self.by_test_key.get_or_init(|| {
            let mut by_key: FxHashMap<Key, RoaringBitmap> = FxHashMap::default();
            for ((key, _), record) in self.coverage.map.tests().zip(0..) {
                by_key.entry(key).or_default().insert(record);
            }
            by_key
        });
        by_key.get(&key).cloned().unwrap_or_default()
    }

    /// What the map has on a member of the base, if `is_stored`, or of the head.
    pub fn member(&self, key: Key, file: u32, is_stored: bool) -> Option<Rc<Recorded>> {
        let tree = self.comparison.tree(is_stored);
        let find = || {
            let shape = self
                .shapes
                .borrow_mut()
                .entry((file, is_stored))
                .or_insert_with(|| Rc::new(tree.unit(file).shape()))
                .clone();
            let declaration = shape.declarations.iter().find(|declaration| Key::of(declaration) == key)?;
            self.coverage.of(tree.path(file), declaration).map(Rc::new)
        };
        self.members.borrow_mut().entry((key, (file, is_stored))).or_insert_with(find).clone()
    }
}
