//! Which tests can read an edited source as text. Every edit asks that, so the answer must not need a search.
//!
//! A test that meets no other change runs as it did in the base. So the base and the map alone tell who can open files
//! and who holds the strings that lead to sources. That is searched once and kept in the cache.

use rayon::prelude::*;
use roaring::{MultiOps, RoaringBitmap};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Comparison, Records};
use crate::change::{Change, ChangeKind};
use crate::graph::{Arrow, Graph, Key, Lanes, Reading, Step, Tree};

/// One test in this many counts as few.
const FEW_IN: u64 = 500;

/// The tests whose records reach each of the [`keys_to`] some source.
type Holders = FxHashMap<Key, Lanes>;

impl Comparison<'_> {
    /// For each change, its readers if it is one of a source's text. `None` leaves it to a search of the records.
    pub(super) fn source_readers(
        &self,
        graph: &Graph<'_>,
        records: &Records<'_>,
        changes: &[Change],
    ) -> Vec<Option<RoaringBitmap>> {
        let texts: Vec<usize> = (0..changes.len()).filter(|at| changes[*at].kind == ChangeKind::SourceText).collect();
        let mut readers = vec![None; changes.len()];
        let mut many = Vec::new();
        for (at, tests) in by_change(changes, &texts, |seeds| graph.reaching(&self.roster, seeds)) {
            // Asking the records of a few would cost every selection more than it spares.
            match tests.len() * FEW_IN <= self.roster.all.len() {
                true => readers[at] = Some(tests),
                false => many.push(at),
            }
        }
        // Where the head can bring back code that only the map has, the base does not tell how a test runs.
        let is_drifted = |path: &&str| records.drifted.contains(path);
        if many.is_empty() || self.head.overlaid_paths().iter().any(is_drifted) {
            return readers;
        }
        let holders = self.holders(records);
        many.retain(|at| keys_to(&self.head, &changes[*at].path).all(|key| holders.contains_key(&key)));
        let step = |arrow: &Arrow| if arrow.file.is_none() { Step::Follow } else { Step::Skip };
        let reaching = |seeds: &[Key]| graph.reaching_with(seeds, |key| holders.get(&key).cloned(), step);
        by_change(changes, &many, reaching).for_each(|(at, tests)| readers[at] = Some(tests));
        readers
    }

    fn holders(&self, records: &Records<'_>) -> Holders {
        let (map, base) = (records.coverage.map, &self.base);
        let search = || {
            let sources: Vec<u32> =
                base.files().filter(|file| base.unit(*file).traits.reading() == Reading::Source).collect();
            let keys: FxHashSet<Key> =
                sources.par_iter().flat_map_iter(|file| keys_to(base, base.path(*file))).collect();
            let (keys, standing) = (Vec::from_iter(keys), self.at_rest_on(base.index().clone()));
            let reached = Records::new(&standing, map).search(&standing.graph(&[]), &keys);
            keys.into_iter().zip(reached).collect::<Vec<_>>()
        };
        let holders = self.project.remembered("holders", base.index().snapshot(), map, search);
        holders.into_iter().map(|(key, theirs)| (key, records.tests_of(&theirs).into())).collect()
    }
}

/// The nodes of the base that take part in reading the file at `path`.
fn keys_to<'t>(tree: &'t Tree, path: &str) -> impl Iterator<Item = Key> + use<'t> {
    let keys = tree.readers(path).all().flat_map(|edge| [edge.from, edge.guard, edge.to]);
    keys.filter(|key| tree.index().node(*key).is_some())
}

/// What `reaching` gives for the seeds of the changes at those positions.
fn by_change(
    changes: &[Change],
    positions: &[usize],
    reaching: impl FnOnce(&[Key]) -> Vec<RoaringBitmap>,
) -> impl Iterator<Item = (usize, RoaringBitmap)> {
    let seeds: Vec<Key> = positions.iter().flat_map(|at| &changes[*at].seeds).copied().collect();
    let mut answers = reaching(&seeds).into_iter();
    positions.iter().map(move |at| (*at, answers.by_ref().take(changes[*at].seeds.len()).union()))
}
