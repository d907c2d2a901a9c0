//! The fixpoint that finds which tests reach which nodes, with sets of tests as bitsets.
//!
//! Tests are taken [`LANES`] at a time. That keeps a node's set in two cache lines, leaves most of the graph
//! untouched for most batches, and lets batches run in parallel.

mod batch;
mod bits;
mod buckets;
mod network;
mod shortcut;

use std::borrow::Borrow;

use rayon::prelude::*;
use roaring::RoaringBitmap;

pub use batch::Batch;
pub use bits::{Bits, EMPTY, LANES, bits_of, joined};
pub(super) use buckets::Buckets;
pub use network::Network;
pub use shortcut::Shortcut;

pub const NONE: u32 = u32::MAX;

/// Lanes that reach both `from` and `guard` reach `to`. The guard may be [`NONE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rule {
    pub from: u32,
    pub to: u32,
    pub guard: u32,
}

/// The lanes that reach each of the `wanted` nodes.
pub fn solve(
    node_count: usize,
    rules: Vec<Rule>,
    starts: &[(u32, impl Borrow<RoaringBitmap> + Sync)],
    wanted: &[u32],
) -> Vec<RoaringBitmap> {
    let network = Network::new(node_count, rules, starts.iter().map(|(node, _)| *node));
    let lane_count = starts.iter().filter_map(|(_, lanes)| lanes.borrow().max()).max().map_or(0, |last| last + 1);
    let start = |first: u32, batch: &mut Batch<'_>| {
        for (node, lanes) in starts {
            batch.add(network.ranks[*node as usize], &bits::batch_of(lanes.borrow(), first));
        }
    };
    let read = |batch: &Batch<'_>| -> Vec<(u32, Bits)> {
        let ranks = wanted.iter().map(|node| network.ranks[*node as usize]).zip(0..).filter(|(rank, _)| *rank != NONE);
        ranks.map(|(rank, at)| (at, batch.lanes(rank))).filter(|(_, lanes)| *lanes != EMPTY).collect()
    };
    let batches = network.solve(lane_count, None, start, read);
    let join = |at: u32| {
        let own = batches.iter().zip((0..).step_by(LANES as usize));
        joined(
            own.filter_map(|(sets, first)| Some((first, &sets[sets.binary_search_by_key(&at, |(at, _)| *at).ok()?].1))),
        )
    };
    (0..wanted.len() as u32).into_par_iter().map(join).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::mix;

    #[test]
    fn a_guard_opens_an_edge_only_for_its_own_lanes() {
        let rule = |from, to, guard| Rule { from, to, guard };
        // 2 and 3 form a cycle, and 4 is behind a guard that only lane 1100 gains, late.
        let rules =
            [rule(0, 2, NONE), rule(1, 2, NONE), rule(2, 3, NONE), rule(3, 2, NONE), rule(1, 5, 3), rule(3, 4, 5)];
        let starts = [(0, RoaringBitmap::from([1, 1099])), (1, RoaringBitmap::from([1100]))];
        let reached = solve(7, rules.to_vec(), &starts, &[3, 4, 6]);
        assert_eq!(reached, [RoaringBitmap::from([1, 1099, 1100]), RoaringBitmap::from([1100]), RoaringBitmap::new()]);
    }

    #[test]
    fn a_shortcut_changes_no_answer() {
        const NODES: u32 = 300;
        const KINDS: u32 = 3;
        for seed in 0..20 {
            let node = |rule: u64, end: u64| (mix(mix(seed, rule), end) % u64::from(NODES)) as u32;
            let rule =
                |at| Rule { from: node(at, 0), to: node(at, 1), guard: if at % 2 == 0 { NONE } else { node(at, 2) } };
            let network = Network::new(NODES as usize, (0..620).map(rule).collect(), 0..NODES);
            let (rank, kinds) = (|node: u32| network.ranks[node as usize], (0..1500).map(|lane| lane / 7 % KINDS));
            let by_kind = |batch: &mut Batch<'_>| (0..KINDS).for_each(|kind| batch.add(rank(kind), &bits_of([kind])));
            let shortcut = Shortcut::new(&network, rank(node(0, 1)), kinds.clone().collect(), by_kind);
            let start = |first: u32, batch: &mut Batch<'_>| {
                for (kind, lane) in kinds.clone().zip(0..).skip(first as usize).take(LANES as usize) {
                    [kind, lane % NODES].into_iter().for_each(|node| batch.add(rank(node), &bits_of([lane])));
                }
            };
            let read = |batch: &Batch<'_>| (0..NODES).map(|node| batch.lanes(node)).collect::<Vec<_>>();
            assert_eq!(network.solve(1500, Some(&shortcut), start, read), network.solve(1500, None, start, read));
        }
    }
}
