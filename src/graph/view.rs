//! The union of an index's edges and an overlay's, and the questions asked of it.

use roaring::RoaringBitmap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::node::{Edge, EdgeKind, Key, Kind};
use super::roster::Roster;
use super::slice::{Lanes, Step, solve_backward};
use super::tree::Tree;

/// How many calls away a write still counts as the changed statement's doing, and how many of the first may be virtual.
/// Beyond that nearly all code of a large project reaches some write.
const WRITER_DEPTH: usize = 6;
const DISPATCH_DEPTH: usize = 2;

/// An edge, with where it is written.
#[derive(Clone, Copy, Debug)]
pub struct Arrow {
    pub edge: Edge,
    /// `None` for an edge that was added for one question.
    pub file: Option<u32>,
    /// Whether `file` is meant as the index has it, rather than as the overlay does.
    pub is_stored: bool,
}

pub struct Graph<'t> {
    pub tree: &'t Tree,
    /// The overlay's arrows, by target and by source.
    by_target: Vec<Arrow>,
    by_source: Vec<Arrow>,
}

impl<'t> Graph<'t> {
    pub fn new(tree: &'t Tree, extra: impl IntoIterator<Item = Edge>) -> Self {
        let fresh = tree.overlaid().into_iter().filter_map(|file| Some((file, tree.fresh(file)?)));
        let linked = fresh.flat_map(|(file, fresh)| fresh.links.edges.iter().map(move |edge| (*edge, Some(file))));
        let arrows = linked.chain(extra.into_iter().map(|edge| (edge, None)));
        let mut by_target: Vec<Arrow> = arrows.map(|(edge, file)| Arrow { edge, file, is_stored: false }).collect();
        let mut by_source = by_target.clone();
        rayon::join(|| by_target.sort_by_key(|arrow| arrow.edge.to), || by_source.sort_by_key(|arrow| arrow.edge.from));
        Self { tree, by_target, by_source }
    }

    fn overlay_incoming(&self, key: Key) -> impl Iterator<Item = Arrow> {
        let first = self.by_target.partition_point(|arrow| arrow.edge.to < key);
        self.by_target[first..].iter().copied().take_while(move |arrow| arrow.edge.to == key)
    }

    pub fn incoming(&self, key: Key) -> impl Iterator<Item = Arrow> {
        self.tree.index().incoming(key).map(stored).chain(self.overlay_incoming(key))
    }

    pub fn outgoing(&self, key: Key) -> impl Iterator<Item = Arrow> {
        let first = self.by_source.partition_point(|arrow| arrow.edge.from < key);
        let overlay = self.by_source[first..].iter().copied().take_while(move |arrow| arrow.edge.from == key);
        overlay.chain(self.tree.index().outgoing(key).map(stored))
    }

    /// The tests that reach each of the `seeds`.
    ///
    /// Until a test meets a change it runs as it did in the base, so the index's answer holds up to there. Only
    /// the overlay's edges have to be searched, and of its statements only those that lead to something new.
    pub fn reaching(&self, roster: &Roster, seeds: &[Key]) -> Vec<RoaringBitmap> {
        let index = self.tree.index();
        let new_tests: FxHashMap<Key, u32> = roster.new.iter().map(|test| (roster.lane(test).key, test)).collect();
        let start = |key: Key| {
            let mut lanes = index.reaching(key);
            lanes.extend(new_tests.get(&key));
            Some(lanes.into())
        };
        let is_news = |arrow: &Arrow| {
            let is_added = index.node(arrow.edge.to).is_none() || index.node(arrow.edge.from).is_none();
            is_added || arrow.edge.label.statement().is_none()
        };
        solve_backward(seeds, start, |key| self.overlay_incoming(key).filter(is_news), |_| Step::Follow)
    }

    /// Whether the overlay can lead a test anywhere that the index does not.
    pub fn has_new_edges(&self) -> bool {
        let ends = |edge: &Edge| (edge.from, edge.to, edge.guard);
        self.tree.overlaid().into_iter().filter_map(|file| Some((file, self.tree.fresh(file)?))).any(|(file, fresh)| {
            let old: FxHashSet<_> = self.tree.index().edges_of(file).map(|edge| ends(&edge)).collect();
            fresh.links.edges.iter().any(|edge| !old.contains(&ends(edge)))
        })
    }

    /// As [`Self::reaching`], over all edges, for lanes whose starts and statements a record tells.
    pub fn reaching_with(
        &self,
        seeds: &[Key],
        start: impl FnMut(Key) -> Option<Lanes>,
        step: impl FnMut(&Arrow) -> Step,
    ) -> Vec<RoaringBitmap> {
        solve_backward(seeds, start, |key| self.incoming(key), step)
    }

    /// The roots that `member` can overwrite, and the writes that it feeds, through the statements that `is_edited` picks.
    pub fn written_by(&self, member: Key, is_edited: impl Fn(&Arrow) -> bool) -> Vec<Key> {
        let (mut roots, mut deeper, mut cleared) = (Vec::new(), Vec::new(), Vec::new());
        let (mut callees, mut seen) = (vec![member], FxHashSet::from_iter([member]));
        for depth in 0..=WRITER_DEPTH {
            for caller in std::mem::take(&mut callees) {
                for Arrow { edge, .. } in self.outgoing(caller).filter(|arrow| depth > 0 || is_edited(arrow)) {
                    match edge.label.kind() {
                        EdgeKind::Sets | EdgeKind::Clears | EdgeKind::Feeds if depth == 0 => roots.push(edge.to),
                        EdgeKind::Feeds if edge.to.kind() == Kind::Write => deeper.push(edge.to.on_shared_instance()),
                        EdgeKind::Sets => deeper.push(edge.to),
                        EdgeKind::Clears => cleared.push(edge.to),
                        EdgeKind::Calls if seen.insert(edge.to) => match edge.to.kind() {
                            Kind::Member => callees.push(edge.to),
                            Kind::Slot | Kind::Named if depth < DISPATCH_DEPTH => {
                                callees.extend(self.outgoing(edge.to).map(|arrow| arrow.edge.to))
                            }
                            _ => {}
                        },
                        _ => {}
                    }
                }
            }
        }
        // Callees that both set and empty a thread-local variable use it as a stack.
        roots.extend(deeper.into_iter().filter(|root| !cleared.contains(root)));
        roots.sort_unstable();
        roots.dedup();
        roots.retain(|root| self.incoming(*root).next().is_some());
        roots
    }

    /// The file that declares a type or member, and whether it is meant as the index has it.
    pub fn home(&self, key: Key) -> Option<(u32, bool)> {
        // Every declaration has an edge from its own file, if only from a reflective view.
        let overlay = self.overlay_incoming(key).filter_map(|arrow| arrow.file);
        let mut declaring =
            overlay.filter(|file| self.tree.fresh(*file).is_some_and(|fresh| fresh.declared.contains(&key)));
        declaring.next().map(|file| (file, false)).or_else(|| self.tree.index().home(key).map(|file| (file, true)))
    }
}

fn stored((edge, file): (Edge, u32)) -> Arrow {
    Arrow { edge, file: Some(file), is_stored: true }
}
