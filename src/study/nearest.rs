//! Picks the existing test that is the best place to cover a gap.

use roaring::RoaringBitmap;

use super::evidence::Evidence;
use crate::graph::Key;
use crate::repo::file_stem;
use crate::syntax::Declaration;

const TEST_SUFFIXES: [&str; 5] = ["Test", "Tests", "Spec", "TestCase", "IT"];

/// Whether a file of that stem holds, by convention, the tests of `class`.
pub fn is_named_after(stem: &str, class: &str) -> bool {
    stem.strip_prefix(class).is_some_and(|rest| TEST_SUFFIXES.contains(&rest))
        || stem.strip_prefix("Test") == Some(class)
}

impl Evidence<'_> {
    /// The best of `candidates` for a member of `file`: in the test class that is named after it, or else one that
    /// uses the member itself, and if possible named after the member.
    pub fn nearest(&self, file: u32, member: &Declaration, candidates: &RoaringBitmap) -> Option<u32> {
        let (roster, head) = (&self.comparison.roster, &self.comparison.head);
        let class = file_stem(head.path(file));
        let users: RoaringBitmap =
            self.selection.graph.incoming(Key::of(member)).filter_map(|arrow| arrow.file).collect();
        let mut files: Vec<u32> = candidates.iter().map(|test| roster.lane(test).file).collect();
        files.dedup();
        let best = files.into_iter().min_by_key(|other| {
            let is_namesake = is_named_after(file_stem(head.path(*other)), class);
            (!is_namesake, !users.contains(*other), head.module(*other) != head.module(file))
        })?;
        let name = member.label.split('(').next().unwrap_or_default().to_lowercase();
        let in_file = candidates.iter().filter(|test| roster.lane(*test).file == best);
        in_file.min_by_key(|test| !roster.declaration(head, *test).method.to_lowercase().contains(&name))
    }
}
