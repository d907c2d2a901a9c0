//! Sweeps one batch of lanes through the network until nothing changes.

use std::ops::{BitAnd, BitOr};

use fixedbitset::FixedBitSet;

use super::bits::{Palette, bits_of, combined, is_empty, ones};
use super::{Bits, EMPTY, LANES, NONE, Network, Shortcut};

/// The lanes at a rank are those of two sets.
#[derive(Clone, Copy, PartialEq)]
struct Cell {
    /// A position in [`Batch::own`]; 0 until some lane comes here by the rules.
    own: u32,
    /// A position in [`Batch::shared`].
    group: u32,
}

pub struct Batch<'n> {
    network: &'n Network,
    shortcut: Option<&'n Shortcut>,
    first_lane: u32,
    cells: Vec<Cell>,
    own: Vec<Bits>,
    /// For each of the shortcut's groups, the lanes that it has taken there.
    shared: Vec<Bits>,
    past_hub: Bits,
    /// The ranks that have a set of their own.
    reached: FixedBitSet,
    pending: FixedBitSet,
}

#[inline(always)]
fn without(first: &Bits, second: &Bits) -> Bits {
    combined(first, second, |first, second| first & !second)
}

impl<'n> Batch<'n> {
    pub(super) fn new(network: &'n Network, shortcut: Option<&'n Shortcut>) -> Self {
        let count = network.rank_count() as usize;
        let cell = |rank| Cell { own: 0, group: shortcut.map_or(0, |shortcut| shortcut.groups[rank]) };
        let mut own = Vec::with_capacity(count + 1);
        own.push(EMPTY);
        Self {
            network,
            shortcut,
            first_lane: 0,
            cells: (0..count).map(cell).collect(),
            own,
            shared: vec![EMPTY; shortcut.map_or(1, |shortcut| shortcut.kinds.len())],
            past_hub: EMPTY,
            reached: FixedBitSet::with_capacity(count),
            pending: FixedBitSet::with_capacity(count),
        }
    }

    pub(super) fn restart(&mut self, first_lane: u32) {
        self.reached.ones().for_each(|rank| self.cells[rank].own = 0);
        self.reached.clear();
        self.own.truncate(1);
        self.shared.fill(EMPTY);
        (self.first_lane, self.past_hub) = (first_lane, EMPTY);
    }

    #[inline(always)]
    pub fn lanes(&self, rank: u32) -> Bits {
        let Cell { own, group } = self.cells[rank as usize];
        combined(&self.own[own as usize], &self.shared[group as usize], BitOr::bitor)
    }

    #[inline(always)]
    pub fn add(&mut self, rank: u32, lanes: &Bits) {
        let added = without(lanes, &self.lanes(rank));
        if is_empty(&added) {
            return;
        }
        let cell = &mut self.cells[rank as usize];
        if cell.own == 0 {
            cell.own = self.own.len() as u32;
            self.own.push(added);
            self.reached.insert(rank as usize);
        } else {
            self.own[cell.own as usize] = combined(&self.own[cell.own as usize], &added, BitOr::bitor);
        }
        self.pending.insert(rank as usize);
        if let Some(shortcut) = self.shortcut.filter(|shortcut| shortcut.hub == rank) {
            self.take(shortcut, &added);
        }
    }

    #[cold]
    fn take(&mut self, shortcut: &Shortcut, lanes: &Bits) {
        self.past_hub = combined(&self.past_hub, lanes, BitOr::bitor);
        let lanes: Vec<u32> = ones(lanes).collect();
        let kind = |lane: &u32| shortcut.kind_of_lane[(self.first_lane + lane) as usize];
        for alike in lanes.chunk_by(|first, second| kind(first) == kind(second)).filter(|alike| kind(&alike[0]) < LANES)
        {
            let (kind, lanes) = (bits_of([kind(&alike[0])]), bits_of(alike.iter().copied()));
            for (shared, kinds) in self.shared.iter_mut().zip(&shortcut.kinds) {
                if !is_empty(&combined(kinds, &kind, BitAnd::bitand)) {
                    *shared = combined(shared, &lanes, BitOr::bitor);
                }
            }
        }
    }

    pub(super) fn propagate(&mut self) {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            #[target_feature(enable = "avx2")]
            fn with_avx2(batch: &mut Batch<'_>) {
                batch.settle();
            }
            // SAFETY: the processor has just been found to have the feature.
            return unsafe { with_avx2(self) };
        }
        self.settle();
    }

    #[inline(always)]
    fn settle(&mut self) {
        let mut known_past_hub = self.past_hub;
        while !self.pending.is_clear() {
            self.sweep();
            // The shortcut has opened guards for what those lanes reached before they took it.
            if self.pending.is_clear() && std::mem::replace(&mut known_past_hub, self.past_hub) != self.past_hub {
                self.pending.union_with(&self.reached);
            }
        }
    }

    #[inline(always)]
    fn sweep(&mut self) {
        let network = self.network;
        for block in 0..self.pending.as_slice().len() {
            while self.pending.as_slice()[block] != 0 {
                let rank = block as u32 * usize::BITS + self.pending.as_slice()[block].trailing_zeros();
                self.pending.remove(rank as usize);
                // Where the shortcut gives both inputs of a rule, it has given the target too.
                let Cell { own, group } = self.cells[rank as usize];
                let lanes = without(&self.own[own as usize], &self.shared[group as usize]);
                if is_empty(&lanes) {
                    continue;
                }
                let is_past_hub = !is_empty(&combined(&lanes, &self.past_hub, BitAnd::bitand));
                for triggers in [network.by_source.of(rank), network.by_guard.of(rank)] {
                    for &(to, other) in triggers {
                        if other == NONE {
                            self.add(to, &lanes);
                        } else if is_past_hub || self.reached.contains(other as usize) {
                            self.add(to, &combined(&lanes, &self.lanes(other), BitAnd::bitand));
                        }
                    }
                }
            }
        }
    }

    /// Runs of ranks with the same lanes, each as its first rank and a position among the distinct sets.
    pub fn runs(&self) -> (Vec<[u32; 2]>, Vec<Bits>) {
        let (mut runs, mut palette) = (Vec::<[u32; 2]>::new(), Palette::default());
        let of_group: Vec<u32> = self.shared.iter().map(|lanes| palette.position(lanes)).collect();
        // A batch reaches little of a large graph, so only the ranks at which a run can start are looked at.
        let mut starts = self.reached.clone();
        starts.extend(self.reached.ones().map(|rank| rank + 1).chain([0]).filter(|rank| *rank < self.cells.len()));
        if let Some(shortcut) = self.shortcut.filter(|_| !is_empty(&self.past_hub)) {
            starts.union_with(&shortcut.group_starts);
        }
        for (cell, rank) in starts.ones().map(|rank| (self.cells[rank], rank as u32)) {
            let set = if cell.own == 0 { of_group[cell.group as usize] } else { palette.position(&self.lanes(rank)) };
            if runs.last().is_none_or(|[_, last]| *last != set) {
                runs.push([rank, set]);
            }
        }
        (runs, palette.sets)
    }
}
