//! Selection by recorded coverage alone, as tools without a graph do it.

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::{MapUse, Strategy};
use crate::change::{Change, ChangeKind, Spot};
use crate::select::{Comparison, Effect, Records, Selection};

/// How near to a change a test must have run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// The innermost statement that has a probe, else the method, else the file.
    Line,
    /// The method, else the file.
    Method,
    /// The file, as OpenClover's test optimization does.
    File,
}

impl Strategy for Coverage {
    fn name(&self) -> &str {
        match self {
            Self::Line => "coverage-line",
            Self::Method => "coverage-method",
            Self::File => "coverage-file",
        }
    }

    fn misses(&self) -> Option<&str> {
        Some("constants, code that runs once, new and removed overrides, and all that changed since the map")
    }

    fn map_use(&self) -> MapUse {
        MapUse::Always
    }

    fn select<'c>(&self, comparison: &'c Comparison<'c>) -> Selection<'c> {
        let Some(records) = comparison.records() else { return super::All.select(comparison) };
        let mut by_file: FxHashMap<&str, RoaringBitmap> = FxHashMap::default();
        let effect = |change: &'c Change| {
            let ran = records.at(change).filter(|hits| hits.is_probed).map(|hits| hits.ran);
            let mut in_file =
                || by_file.entry(&change.path).or_insert_with(|| ran_in_file(&records, &change.path)).clone();
            let directly = match (change.kind, self) {
                (ChangeKind::Resource | ChangeKind::BuildFile, _) => comparison.roster.all.clone(),
                // These tools compare text, and the text of a name that is bound anew is the same.
                (ChangeKind::Rebinding | ChangeKind::OtherFile, _) => RoaringBitmap::new(),
                (_, Self::File) => in_file(),
                (ChangeKind::SourceText, _) => RoaringBitmap::new(),
                (_, Self::Line) => ran.clone().or_else(|| entered(&records, change)).unwrap_or_else(in_file),
                (_, Self::Method) => entered(&records, change).unwrap_or_else(in_file),
            };
            Effect { precise: ran.unwrap_or_default() & &directly, directly, ..Effect::default() }
        };
        let effects = comparison.changes.iter().map(effect).collect();
        Selection::with_effects(comparison, "ran code around", effects, comparison.validity(&records))
    }
}

/// The tests that ran the changed member. `None` when the map has no probe for it.
fn entered(records: &Records<'_>, change: &Change) -> Option<RoaringBitmap> {
    let entry = |spot: &Spot| records.coverage.of(&spot.file.path, spot.declaration())?.entry();
    let hits = change.old.iter().chain(&change.new).filter_map(entry).find(|hits| hits.is_probed)?;
    Some(records.tests_of(&hits.ran))
}

fn ran_in_file(records: &Records<'_>, path: &str) -> RoaringBitmap {
    let map = records.coverage.map;
    let Some(coverage) = map.file(path).map(|file| map.coverage(file)) else { return RoaringBitmap::new() };
    let statements = |declaration| {
        (0..).map_while({
            let coverage = &coverage;
            move |statement| coverage.hits(declaration, statement)
        })
    };
    let all = (0..coverage.shape.declarations.len()).flat_map(statements);
    records.tests_of(&all.fold(RoaringBitmap::new(), |ran, hits| ran | hits.ran))
}
