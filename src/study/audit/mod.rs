//! Finds the tests that another selection leaves out, and the blind spot behind each.

mod blind_spot;
mod catalog;
mod listing;

use std::collections::BTreeMap;

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

pub use blind_spot::BlindSpot;
pub use catalog::Matched;
pub use listing::{Entry, Listing, ListingError};

use crate::select::{Comparison, Selection};

/// The tests that are left out for one reason.
#[derive(Clone, Debug)]
pub struct Gap {
    pub blind_spot: BlindSpot,
    /// A position among the comparison's changes.
    pub change: Option<usize>,
    pub tests: RoaringBitmap,
}

/// The tests of the head that a listing names.
pub fn match_listing(comparison: &Comparison<'_>, listing: &Listing) -> Matched {
    let Comparison { roster, head, .. } = comparison;
    catalog::Catalog::new(roster.all.iter().map(|test| (test, roster.id(head, test)))).matching(listing)
}

/// What `needed` selects and `theirs` does not, by blind spot and then by change.
pub fn gaps(needed: &Selection<'_>, theirs: &RoaringBitmap) -> Vec<Gap> {
    let records = needed.comparison.records();
    let mut known: FxHashMap<usize, BlindSpot> = FxHashMap::default();
    let mut in_body = |at: usize| {
        *known.entry(at).or_insert_with(|| BlindSpot::in_body(records.as_ref(), &needed.comparison.changes[at]))
    };
    let mut groups: BTreeMap<_, RoaringBitmap> = BTreeMap::new();
    for test in &needed.tests - theirs {
        groups.entry(BlindSpot::of(needed, test, &mut in_body)).or_default().insert(test);
    }
    groups.into_iter().map(|((blind_spot, change), tests)| Gap { blind_spot, change, tests }).collect()
}
