//! Searches forward from a test, nearest first, for a path to show.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::node::Key;
use super::view::{Arrow, Graph};
use crate::layout::ModuleId;

pub struct Exploration {
    /// Each node that was found, with the arrow that led there first.
    pub reached: FxHashMap<Key, Option<Arrow>>,
    pub goal: Option<Key>,
}

impl Exploration {
    /// The arrows from a start to `key`.
    pub fn path_to(&self, key: Key) -> Vec<Arrow> {
        let arrow_to = |key: Key| self.reached.get(&key).copied().flatten();
        let mut path: Vec<Arrow> = std::iter::successors(arrow_to(key), |arrow| arrow_to(arrow.edge.from)).collect();
        path.reverse();
        path
    }
}

impl Graph<'_> {
    /// Searches from `start` until `is_goal` accepts a node.
    pub fn explore(&self, start: Key, is_goal: impl FnMut(Key) -> bool) -> Exploration {
        // A test gets no further than its class path.
        let lanes = self.tree.index().lanes().iter().filter(|lane| lane.key == start);
        let users: Vec<ModuleId> = lanes.map(|lane| self.tree.module(lane.file)).collect();
        let is_seen = |file: u32| {
            users.is_empty() || users.iter().any(|user| self.tree.layout().sees(*user, self.tree.module(file)))
        };
        self.explore_along(&[start], |_| false, |arrow| arrow.file.is_none_or(is_seen), is_goal)
    }

    /// Takes only the arrows that are open. A guard holds once it is reached, or from the start if it `is_given`.
    pub fn explore_along(
        &self,
        starts: &[Key],
        is_given: impl Fn(Key) -> bool,
        is_open: impl Fn(&Arrow) -> bool,
        mut is_goal: impl FnMut(Key) -> bool,
    ) -> Exploration {
        let mut reached: FxHashMap<Key, Option<Arrow>> = starts.iter().map(|start| (*start, None)).collect();
        let mut waiting: FxHashMap<Key, Vec<Arrow>> = FxHashMap::default();
        let mut queue: VecDeque<Key> = starts.iter().copied().collect();
        while let Some(key) = queue.pop_front() {
            if is_goal(key) {
                return Exploration { reached, goal: Some(key) };
            }
            let opened = waiting.remove(&key).unwrap_or_default();
            for arrow in self.outgoing(key).filter(|arrow| arrow.edge.label.kind().is_followed()).chain(opened) {
                let (to, guard) = (arrow.edge.to, arrow.edge.guard);
                if reached.contains_key(&to) || !is_open(&arrow) {
                    continue;
                }
                if guard == Key::ALWAYS || reached.contains_key(&guard) || is_given(guard) {
                    reached.insert(to, Some(arrow));
                    queue.push_back(to);
                } else {
                    waiting.entry(guard).or_default().push(arrow);
                }
            }
        }
        Exploration { reached, goal: None }
    }
}
