//! Selection by naming convention.

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::Strategy;
use crate::repo::file_stem;
use crate::select::{Comparison, Selection};

const SUFFIXES: [&str; 6] = ["Test", "Tests", "TestCase", "IT", "Spec", "Specification"];

/// `FooTest` and its like for a change to `Foo`, in any package, and the tests of a changed test file.
pub struct Naming;

impl Strategy for Naming {
    fn name(&self) -> &str {
        "naming"
    }

    fn misses(&self) -> Option<&str> {
        Some("every test that is not named after the changed file")
    }

    fn select<'c>(&self, comparison: &'c Comparison<'c>) -> Selection<'c> {
        let Comparison { roster, head, .. } = comparison;
        let mut by_subject: FxHashMap<&str, RoaringBitmap> = FxHashMap::default();
        for test in &roster.all {
            let name = file_stem(head.path(roster.lane(test).file));
            let subjects = SUFFIXES.iter().filter_map(|suffix| name.strip_suffix(suffix));
            for subject in subjects.chain(name.strip_prefix("Test")).chain([name]) {
                by_subject.entry(subject).or_default().insert(test);
            }
        }
        Selection::picked(comparison, "is named after the file of", |change| {
            let is_edited_code = change.lines.is_some() && change.kind != crate::change::ChangeKind::Rebinding;
            by_subject.get(file_stem(&change.path)).filter(|_| is_edited_code).cloned().unwrap_or_default()
        })
    }
}
