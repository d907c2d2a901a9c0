//! All that lies behind one node, solved once for each kind of lane instead of once for each lane.
//!
//! In a large project most tests come to some hub from which most of the class path is reached. Each would get there
//! in another sweep, and send another wave through the whole graph.

use fixedbitset::FixedBitSet;

use super::bits::{Palette, bits_of};
use super::{Batch, Bits, LANES, Network};

pub struct Shortcut {
    pub(super) hub: u32,
    pub(super) kind_of_lane: Vec<u32>,
    /// For each rank, a position in `kinds`.
    pub(super) groups: Vec<u32>,
    /// The ranks whose group differs from that of the one before.
    pub(super) group_starts: FixedBitSet,
    /// For each group of ranks, the kinds of lane that get there from the hub.
    pub(super) kinds: Vec<Bits>,
}

impl Shortcut {
    /// `start` places one lane for each kind, at the ranks where all lanes of that kind start. Only the first
    /// [`LANES`] kinds gain from it.
    pub fn new(network: &Network, hub: u32, kind_of_lane: Vec<u32>, start: impl FnOnce(&mut Batch<'_>)) -> Self {
        let mut batch = Batch::new(network, None);
        start(&mut batch);
        batch.add(hub, &bits_of(kind_of_lane.iter().copied().filter(|kind| *kind < LANES)));
        batch.propagate();
        let mut palette = Palette::default();
        let groups: Vec<u32> = (0..network.rank_count()).map(|rank| palette.position(&batch.lanes(rank))).collect();
        let group_starts = (1..groups.len()).filter(|rank| groups[rank - 1] != groups[*rank]).collect();
        Self { hub, kind_of_lane, groups, group_starts, kinds: palette.sets }
    }
}
