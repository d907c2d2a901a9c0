//! Finds where a commit forked from the nearest of several branches.
//!
//! Asking git's algorithm once for each branch would walk back to the oldest release. This walks all of them
//! together, newest commit first, and stops at the first fork. Skewed clocks can at worst give an older common
//! ancestor, which widens the change.

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::CommitId;

/// A common ancestor, and the position among the given branches of the first that contains it.
pub(super) struct Fork {
    pub commit: CommitId,
    pub branch: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Reach {
    from_head: bool,
    from_branch: Option<usize>,
    /// A newer common ancestor leads here.
    is_superseded: bool,
}

impl Reach {
    fn is_common(self) -> bool {
        self.from_head && self.from_branch.is_some()
    }

    fn merged(self, other: Reach) -> Reach {
        Reach {
            from_head: self.from_head || other.from_head,
            from_branch: self.from_branch.into_iter().chain(other.from_branch).min(),
            is_superseded: self.is_superseded || other.is_superseded,
        }
    }
}

struct Node {
    time: i64,
    parents: Vec<CommitId>,
    reach: Reach,
}

struct Search<'a> {
    git: &'a gix::Repository,
    nodes: FxHashMap<CommitId, Node>,
    queue: BinaryHeap<(i64, CommitId)>,
}

pub(super) fn nearest_fork(git: &gix::Repository, head: CommitId, branches: &[CommitId]) -> Option<Fork> {
    if let Some(branch) = branches.iter().position(|&tip| tip == head) {
        return Some(Fork { commit: head, branch });
    }
    let mut search = Search { git, nodes: FxHashMap::default(), queue: BinaryHeap::new() };
    for (branch, &tip) in branches.iter().enumerate() {
        search.mark(tip, Reach { from_branch: Some(branch), ..Reach::default() });
    }
    if search.queue.is_empty() {
        return None;
    }
    search.mark(head, Reach { from_head: true, ..Reach::default() });

    let mut common = Vec::new();
    // Commits of the same second come in no useful order, so the walk ends only after the fork's second.
    let mut fork_time = i64::MIN;
    while let Some((time, id)) = search.queue.pop().filter(|&(time, _)| time >= fork_time) {
        let Node { parents, reach, .. } = &search.nodes[&id];
        let passed_on = Reach { is_superseded: reach.is_common(), ..*reach };
        if reach.is_common() {
            common.push(id);
            fork_time = time;
        }
        for parent in parents.clone() {
            search.mark(parent, passed_on);
        }
    }
    common.into_iter().find_map(|commit| {
        let reach = search.nodes[&commit].reach;
        reach.from_branch.filter(|_| !reach.is_superseded).map(|branch| Fork { commit, branch })
    })
}

impl Search<'_> {
    /// Queues a commit if this tells something new about it. Commits beyond a shallow clone's end are passed over.
    fn mark(&mut self, id: CommitId, reach: Reach) {
        if !self.nodes.contains_key(&id) {
            let Ok(commit) = self.git.find_commit(id.to_git()) else { return };
            let time = commit.time().map_or(0, |time| time.seconds);
            let parents = commit.parent_ids().map(|parent| CommitId::from_git(&parent)).collect();
            self.nodes.insert(id, Node { time, parents, reach: Reach::default() });
        }
        if let Some(node) = self.nodes.get_mut(&id).filter(|node| node.reach.merged(reach) != node.reach) {
            node.reach = node.reach.merged(reach);
            self.queue.push((node.time, id));
        }
    }
}
