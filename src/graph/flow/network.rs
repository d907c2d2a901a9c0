//! Orders the nodes so that few rules lead backwards, since each of those costs another sweep.

use std::sync::atomic::{AtomicU32, Ordering};

use petgraph::visit::{DfsPostOrder, GraphBase, GraphRef, IntoNeighbors, Visitable};
use rayon::prelude::*;

use super::{Batch, Buckets, LANES, NONE, Rule, Shortcut};

/// A rule as one of its inputs sees it: the target, and the other input.
type Trigger = (u32, u32);

/// The rules, over ranks instead of nodes.
pub struct Network {
    /// Each node's place in the direction of flow, or [`NONE`] if no path leads to it.
    pub ranks: Vec<u32>,
    pub(super) by_source: Buckets<Trigger>,
    pub(super) by_guard: Buckets<Trigger>,
}

impl Network {
    pub fn new(node_count: usize, mut rules: Vec<Rule>, starts: impl Iterator<Item = u32>) -> Self {
        let order = post_order(&Buckets::new(node_count, rules.iter().map(|rule| (rule.from, rule.to))), starts);
        let mut ranks = vec![NONE; node_count];
        order.iter().rev().zip(0..).for_each(|(node, rank)| ranks[*node as usize] = rank);
        rules.retain_mut(|rule| {
            let (is_guarded, rank) = (rule.guard != NONE, |node: u32| *ranks.get(node as usize).unwrap_or(&NONE));
            *rule = Rule { from: rank(rule.from), to: rank(rule.to), guard: rank(rule.guard) };
            rule.from != NONE && (rule.guard != NONE || !is_guarded)
        });
        let guarded = rules.iter().filter(|rule| rule.guard != NONE);
        let (by_source, by_guard) = rayon::join(
            || Buckets::new(order.len(), rules.iter().map(|rule| (rule.from, (rule.to, rule.guard)))),
            || Buckets::new(order.len(), guarded.map(|rule| (rule.guard, (rule.to, rule.from)))),
        );
        Self { ranks, by_source, by_guard }
    }

    pub fn rank_count(&self) -> u32 {
        self.by_source.starts.len() as u32 - 1
    }

    /// Solves each batch of lanes. `start` places the lanes of a batch, given its first, and `finish` reads its result.
    pub fn solve<R: Send>(
        &self,
        lane_count: u32,
        shortcut: Option<&Shortcut>,
        start: impl Fn(u32, &mut Batch<'_>) + Sync,
        finish: impl Fn(&Batch<'_>) -> R + Sync,
    ) -> Vec<R> {
        let next = AtomicU32::new(0);
        let take = || Some(next.fetch_add(LANES, Ordering::Relaxed)).filter(|first| *first < lane_count);
        // A batch's memory is large, so each thread has one.
        let work = |_| {
            let mut batch = Batch::new(self, shortcut);
            let solve = |first: u32| {
                batch.restart(first);
                start(first, &mut batch);
                batch.propagate();
                (first, finish(&batch))
            };
            std::iter::from_fn(take).map(solve).collect::<Vec<_>>()
        };
        let workers = (rayon::current_num_threads() as u32).min(lane_count.div_ceil(LANES));
        let mut results: Vec<(u32, R)> = (0..workers).into_par_iter().flat_map_iter(work).collect();
        results.sort_by_key(|(first, _)| *first);
        results.into_iter().map(|(_, result)| result).collect()
    }
}

fn post_order(targets: &Buckets<u32>, starts: impl Iterator<Item = u32>) -> Vec<u32> {
    let (graph, mut order) = (Targets(targets), Vec::new());
    let mut search = DfsPostOrder::empty(graph);
    for start in starts {
        search.move_to(start);
        order.extend(std::iter::from_fn(|| search.next(graph)));
    }
    order
}

/// The rules as petgraph's graph, without their guards.
#[derive(Clone, Copy)]
struct Targets<'a>(&'a Buckets<u32>);

impl GraphBase for Targets<'_> {
    type EdgeId = ();
    type NodeId = u32;
}

impl GraphRef for Targets<'_> {}

impl<'a> IntoNeighbors for Targets<'a> {
    type Neighbors = std::iter::Copied<std::slice::Iter<'a, u32>>;

    fn neighbors(self, node: u32) -> Self::Neighbors {
        self.0.of(node).iter().copied()
    }
}

impl Visitable for Targets<'_> {
    type Map = fixedbitset::FixedBitSet;

    fn visit_map(&self) -> Self::Map {
        Self::Map::with_capacity(self.0.starts.len())
    }

    fn reset_map(&self, map: &mut Self::Map) {
        map.clear();
    }
}
