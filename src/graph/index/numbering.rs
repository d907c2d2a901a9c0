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
    pub landmarks: Vec<u32>,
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

        let mut landmarks = vec![0; (1 << nodes.len().max(2).ilog2()) + 1];
        for key in &nodes {
            let after = landmark(&landmarks, *key) + 1;
            landmarks[after] += 1;
        }
        (1..landmarks.len()).for_each(|at| landmarks[at] += landmarks[at - 1]);
        let mut numbered = Self { nodes, edges: Vec::new(), landmarks };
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
        if key == Key::ALWAYS { NONE } else { find(&self.nodes, &self.landmarks, key).unwrap_or(NONE) }
    }
}

#[inline]
fn landmark(landmarks: &[u32], key: Key) -> usize {
    (key.bits() >> (u64::BITS - landmarks.len().ilog2())) as usize
}

/// The position of `key` among `nodes`, which [`Numbered::landmarks`] nearly tell.
#[inline]
pub(super) fn find(nodes: &[Key], landmarks: &[u32], key: Key) -> Option<u32> {
    let at = (!nodes.is_empty()).then(|| landmark(landmarks, key))?;
    (landmarks[at]..landmarks[at + 1]).find(|node| nodes[*node as usize] == key)
}
