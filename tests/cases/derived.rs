//! Only some files are linked again after a change. The graph must be the one that linking all of them gives.

use std::collections::BTreeMap;
use std::sync::Arc;

use testreach::graph::{Edge, Index, Tree};
use testreach::select::Project;

use crate::support::case::Case;

/// Each file's fingerprint and edges.
fn links(tree: &Tree) -> BTreeMap<String, (u64, Vec<Edge>)> {
    let tree = Tree::stored(Arc::new(Index::of(tree).unwrap()));
    let mut files: BTreeMap<_, _> =
        tree.files().map(|file| (tree.path(file).to_owned(), (tree.unit(file).traits.digest, Vec::new()))).collect();
    tree.index().edges().for_each(|(edge, file)| files.get_mut(tree.path(file)).unwrap().1.push(edge));
    files
}

/// Makes the case's changes, and takes them back.
pub fn equals_fresh(case: &Case) -> Vec<String> {
    let sandbox = case.at_base();
    let snapshot = || Project::open(&sandbox.root).unwrap().repo.working_tree().unwrap();
    let base = snapshot();
    case.apply("drift", &sandbox);
    case.apply("change", &sandbox);
    let (head, project) = (snapshot(), Project::open(&sandbox.root).unwrap());
    let mut faults = Vec::new();
    for (direction, from, to) in [("forward", &base, &head), ("back", &head, &base)] {
        let start = Arc::new(Index::of(&project.derive(Arc::default(), from)).unwrap());
        let [derived, fresh] = [start, Arc::default()].map(|index| links(&project.derive(index, to)));
        assert!(derived.keys().eq(fresh.keys()));
        let stale = fresh.iter().filter(|(path, links)| derived[*path] != **links);
        faults.extend(stale.map(|(path, _)| format!("{direction}, {path} keeps its old links")));
    }
    faults
}
