//! Finds the lanes at a few nodes by solving only the part of the graph that leads to them.

use std::sync::Arc;

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::flow::{self, NONE, Rule};
use super::node::Key;
use super::view::Arrow;

/// A set of lanes. One that is handed to a search many times enters the flow only once.
pub type Lanes = Arc<RoaringBitmap>;

/// What a backward search makes of an arrow.
pub enum Step {
    Skip,
    Follow,
    /// Exactly these lanes take it, so the search need not go on to its source.
    Known(Lanes),
}

/// Takes the backward slice from `seeds`, and runs the forward fixpoint over it.
pub(super) fn solve_backward<Arrows: Iterator<Item = Arrow>>(
    seeds: &[Key],
    mut start: impl FnMut(Key) -> Option<Lanes>,
    incoming: impl Fn(Key) -> Arrows,
    mut step: impl FnMut(&Arrow) -> Step,
) -> Vec<RoaringBitmap> {
    let mut slice = Slice::default();
    let wanted: Vec<u32> = seeds.iter().map(|seed| slice.node(*seed)).collect();
    let mut rules = Vec::new();
    while let Some((key, to)) = slice.pending.pop() {
        rules.extend(start(key).and_then(|lanes| slice.source(lanes)).map(|from| Rule { from, to, guard: NONE }));
        for arrow in incoming(key).filter(|arrow| arrow.edge.label.kind().is_followed()) {
            let from = match step(&arrow) {
                Step::Follow => Some(slice.node(arrow.edge.from)),
                Step::Known(lanes) => slice.source(lanes),
                Step::Skip => None,
            };
            let Some(from) = from else { continue };
            let guard = if arrow.edge.guard == Key::ALWAYS { NONE } else { slice.node(arrow.edge.guard) };
            rules.push(Rule { from, to, guard });
        }
    }
    // A member's statements mostly have one set, and their arrows lie together.
    rules.dedup();
    flow::solve(slice.count as usize, rules, &slice.starts, &wanted)
}

#[derive(Default)]
struct Slice {
    numbers: FxHashMap<Key, u32>,
    /// By address, which stays a set's own since `starts` keeps it alive.
    sources: FxHashMap<*const RoaringBitmap, u32>,
    starts: Vec<(u32, Lanes)>,
    count: u32,
    pending: Vec<(Key, u32)>,
}

impl Slice {
    fn node(&mut self, key: Key) -> u32 {
        *self.numbers.entry(key).or_insert_with(|| {
            self.pending.push((key, self.count));
            self.count += 1;
            self.count - 1
        })
    }

    /// The node at which those lanes start, if there are any.
    fn source(&mut self, lanes: Lanes) -> Option<u32> {
        (!lanes.is_empty()).then(|| {
            *self.sources.entry(Arc::as_ptr(&lanes)).or_insert_with(|| {
                self.starts.push((self.count, lanes));
                self.count += 1;
                self.count - 1
            })
        })
    }
}
