//! Gives a tree's nodes dense numbers, and states its edges in those.

use rayon::prelude::*;

use super::StoredEdge;
use crate::graph::flow::NONE;
use crate::graph::node::{Edge, Key};
use crate::graph::tree::Tree;

/// Most keys recur within a file or two, so a small table of the latest ones keeps most repeats from being sorted.
const RECENT_KEYS: usize = 1 << 14;

pub(super) struct Numbered {
    /// Sorted.
    pub nodes: Vec<Key>,
    /// By file.
    pub edges: Vec<StoredEdge>,
    /// Keys are hashes, so their highest bits nearly tell their place. For each value of those, the first node.
    landmarks: Vec<u32>,
    shift: u32,
}

/// Calls `visit` on the edges of one of the tree's files.
fn for_each_edge(tree: &Tree, file: u32, visit: impl FnMut(Edge)) {
    match tree.fresh(file) {
        Some(fresh) => fresh.links.edges.iter().copied().for_each(visit),
        None => tree.index().edges_of(file).for_each(visit),
    }
}

impl Numbered {
    /// `files` are the tree's, in the order of their new numbers.
    pub fn new(tree: &Tree, files: &[u32], declared: impl Iterator<Item = Key>) -> Self {
        let share = files.len().div_ceil(8 * rayon::current_num_threads()).max(1);
        let keys_of = |files: &[u32]| {
            let (mut keys, mut recent) = (Vec::new(), vec![Key::ALWAYS; RECENT_KEYS]);
            for &file in files {
                for_each_edge(tree, file, |edge| {
                    for key in [edge.from, edge.to, edge.guard].into_iter().filter(|key| *key != Key::ALWAYS) {
                        let slot = &mut recent[(key.bits() ^ (key.bits() >> 8)) as usize % RECENT_KEYS];
                        if std::mem::replace(slot, key) != key {
                            keys.push(key);
                        }
                    }
                });
            }
            keys
        };
        let mut nodes = files.par_chunks(share).map(keys_of).collect::<Vec<_>>().concat();
        nodes.extend(declared);
        nodes.par_sort_unstable();
        nodes.dedup();

        let shift = u64::BITS - nodes.len().max(2).ilog2();
        let mut landmarks = vec![0; (1 << (u64::BITS - shift)) + 1];
        nodes.iter().for_each(|key| landmarks[(key.bits() >> shift) as usize + 1] += 1);
        (1..landmarks.len()).for_each(|at| landmarks[at] += landmarks[at - 1]);
        let mut numbered = Self { nodes, edges: Vec::new(), landmarks, shift };
        numbered.edges = numbered.stored_edges(tree, files);
        numbered
    }

    fn stored_edges(&self, tree: &Tree, files: &[u32]) -> Vec<StoredEdge> {
        let count = |file: &u32| {
            tree.fresh(*file).map_or_else(|| tree.index().edges_of(*file).len(), |fresh| fresh.links.edges.len())
        };
        let mut edges: Vec<StoredEdge> = bytemuck::zeroed_vec(files.iter().map(count).sum());
        let mut rest = &mut edges[..];
        let parts: Vec<_> = files.iter().map(|file| rest.split_off_mut(..count(file)).unwrap_or_default()).collect();
        parts.into_par_iter().zip(files).enumerate().with_max_len(64).for_each(|(number, (part, &old_number))| {
            let mut slots = part.iter_mut();
            for_each_edge(tree, old_number, |Edge { from, to, guard, label }| {
                let [from, to, guard] = [from, to, guard].map(|key| self.number(key));
                *slots.next().expect("as counted") = StoredEdge { from, to, guard, label, file: number as u32 };
            });
        });
        edges
    }

    /// [`NONE`] for a key that is no node.
    #[inline]
    pub fn number(&self, key: Key) -> u32 {
        if key == Key::ALWAYS {
            return NONE;
        }
        let landmark = (key.bits() >> self.shift) as usize;
        let mut near = self.landmarks[landmark]..self.landmarks[landmark + 1];
        near.find(|node| self.nodes[*node as usize] == key).unwrap_or(NONE)
    }
}
