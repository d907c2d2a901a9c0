//! Which records still describe the base and the head.
//!
//! What lies between a map and a base is the same for every edit on that base, and can be far more than the edit. So
//! it is judged once, file by file, and kept in the cache. For the head, only the overlay's files are judged again.

use roaring::{MultiOps, RoaringBitmap};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Comparison, Records};
use crate::change::{self, Fingerprints};
use crate::graph::Tree;
use crate::map::Map;
use crate::repo::differing_paths;
use crate::syntax::DeclarationKind;

/// For which trees the records hold.
#[derive(Clone, Debug, Default)]
pub struct Validity {
    /// The tests that have a record, valid or not.
    pub recorded: RoaringBitmap,
    pub for_base: RoaringBitmap,
    pub for_head: RoaringBitmap,
}

/// What the changes from a map's tree to the base do to the records.
#[derive(Serialize, Deserialize)]
struct Drift {
    /// The base's tests that have a record.
    judged: RoaringBitmap,
    /// For each changed file, the tests whose records it makes stale.
    stale: Vec<(String, RoaringBitmap)>,
    /// The files between which a class has moved. They can only be compared together.
    entangled: Vec<String>,
}

/// The paths at which the map's tree differs from `tree`, which must have no overlay.
pub(super) fn drifted_paths<'c>(map: &'c Map, tree: &'c Tree) -> Vec<&'c str> {
    let mapped = map.files().iter().map(|file| (file.path.as_str(), (file.blob(), file.digest)));
    let stored = tree.files().map(|file| (tree.path(file), (tree.entry(file).blob, tree.unit(file).traits.digest)));
    differing_paths(mapped, stored)
}

impl Comparison<'_> {
    pub fn validity(&self, records: &Records<'_>) -> Validity {
        let (recorded, usable) = (records.recorded.clone(), &records.usable);
        if usable.is_empty() {
            return Validity { recorded, ..Validity::default() };
        }
        let Drift { judged, stale, entangled } = self.drift(records);
        let for_base = (usable & &judged) - stale.iter().map(|(_, tests)| tests).union();

        let mut anew = self.head.overlaid_paths();
        if !usable.is_subset(&judged) {
            anew.extend(&records.drifted);
        } else if entangled.iter().any(|path| anew.contains(&path.as_str())) {
            anew.extend(entangled.iter().map(String::as_str));
        }
        anew.sort_unstable();
        anew.dedup();
        let still_stale = stale.iter().filter(|(path, _)| anew.binary_search(&path.as_str()).is_err());
        let changes = change::compare(&records.coverage, &self.head, &anew, self.head.layout());
        let for_head =
            usable - still_stale.map(|(_, tests)| tests).union() - self.stale_by_change(records, &changes).union();
        Validity { recorded, for_base, for_head }
    }

    fn drift(&self, records: &Records<'_>) -> Drift {
        if records.drifted.is_empty() {
            return Drift { judged: &records.recorded - &self.roster.new, stale: Vec::new(), entangled: Vec::new() };
        }
        let (map, index) = (records.coverage.map, self.base.index());
        self.project.remembered("drift", index.snapshot(), map, || {
            let standing = self.at_rest_on(index.clone());
            standing.judge_drift(&Records::new(&standing, map))
        })
    }

    fn judge_drift(&self, records: &Records<'_>) -> Drift {
        let changes = change::compare(&records.coverage, &self.base, &records.drifted, self.base.layout());
        let mut stale: Vec<(String, RoaringBitmap)> = Vec::new();
        for (change, tests) in changes.iter().zip(self.stale_by_change(records, &changes)) {
            match stale.last_mut() {
                Some((path, all)) if *path == change.path => *all |= tests,
                _ => stale.push((change.path.clone(), tests)),
            }
        }
        Drift { judged: records.recorded.clone(), stale, entangled: entangled(records, &self.base) }
    }
}

fn entangled(records: &Records<'_>, base: &Tree) -> Vec<String> {
    let mut homes: FxHashMap<u64, Vec<&str>> = FxHashMap::default();
    for &path in &records.drifted {
        let declarations = [records.coverage.shape(path), base.shape(path)].map(|shape| shape.declarations);
        let types = declarations.iter().flatten().filter(|declaration| declaration.kind == DeclarationKind::Type);
        types.for_each(|declaration| homes.entry(declaration.id).or_default().push(path));
    }
    let moved = homes.into_values().filter(|paths| paths.first() != paths.last());
    moved.flatten().map(String::from).collect()
}
