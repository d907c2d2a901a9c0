//! The sets of one batch of lanes.

use std::ops::BitXor;

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

pub const LANES: u32 = 1024;
const WORDS: usize = LANES as usize / 64;
pub type Bits = [u64; WORDS];
pub const EMPTY: Bits = [0; WORDS];

#[inline(always)]
pub(super) fn combined(first: &Bits, second: &Bits, combine: impl Fn(u64, u64) -> u64) -> Bits {
    std::array::from_fn(|at| combine(first[at], second[at]))
}

#[inline(always)]
pub(super) fn is_empty(bits: &Bits) -> bool {
    bits.iter().fold(0, |any, word| any | word) == 0
}

pub fn ones(words: &[u64]) -> impl Iterator<Item = u32> + '_ {
    words.iter().zip((0..).step_by(64)).flat_map(|(&word, first): (&u64, u32)| {
        let rests = std::iter::successors(Some(word).filter(|word| *word != 0), |rest| {
            Some(rest & (rest - 1)).filter(|rest| *rest != 0)
        });
        rests.map(move |rest| first + rest.trailing_zeros())
    })
}

/// The bits of those `lanes` that belong to one batch.
pub fn bits_of(lanes: impl IntoIterator<Item = u32>) -> Bits {
    let mut bits = EMPTY;
    lanes.into_iter().for_each(|lane| bits[(lane % LANES / 64) as usize] |= 1 << (lane % 64));
    bits
}

/// The part of `lanes` in the batch that starts with `first`. Large sets are mostly runs.
pub(super) fn batch_of(lanes: &RoaringBitmap, first: u32) -> Bits {
    let (mut bits, mut part) = (EMPTY, lanes.iter());
    part.advance_to(first);
    while let Some(run) = part.next_range().filter(|run| run.start() - first < LANES) {
        let (start, last) = (run.start() - first, (run.end() - first).min(LANES - 1));
        for word in start / 64..=last / 64 {
            let (low, high) = (start.saturating_sub(word * 64), (last - word * 64).min(63));
            bits[word as usize] |= (u64::MAX << low) & (u64::MAX >> (63 - high));
        }
    }
    bits
}

/// Joins batches, given in order with their first lanes.
pub fn joined<'a>(batches: impl Iterator<Item = (u32, &'a Bits)>) -> RoaringBitmap {
    let mut bytes = Vec::new();
    for (first, bits) in batches.filter(|(_, bits)| !is_empty(bits)) {
        bytes.resize(first as usize / 8, 0);
        bits.iter().for_each(|word| bytes.extend(word.to_le_bytes()));
    }
    RoaringBitmap::from_lsb0_bytes(0, &bytes)
}

/// Numbers distinct sets. Neighbouring nodes mostly have the same one.
#[derive(Default)]
pub(super) struct Palette {
    pub sets: Vec<Bits>,
    positions: FxHashMap<Bits, u32>,
    latest: u32,
}

impl Palette {
    pub fn position(&mut self, bits: &Bits) -> u32 {
        if self.sets.get(self.latest as usize).is_none_or(|latest| !is_empty(&combined(latest, bits, BitXor::bitxor))) {
            self.latest = *self.positions.entry(*bits).or_insert_with(|| {
                self.sets.push(*bits);
                self.sets.len() as u32 - 1
            });
        }
        self.latest
    }
}

#[test]
fn a_set_survives_being_cut_into_batches() {
    let mut lanes: RoaringBitmap =
        [0, 63, 64, 70_000].into_iter().chain(100..3000).chain((4000..20_000).step_by(3)).collect();
    for _ in 0..2 {
        let batches: Vec<_> =
            (0..71_000).step_by(LANES as usize).map(|first| (first, batch_of(&lanes, first))).collect();
        assert_eq!(joined(batches.iter().map(|(first, bits)| (*first, bits))), lanes);
        lanes.optimize();
    }
}
