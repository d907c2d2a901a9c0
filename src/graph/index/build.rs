//! Numbers a tree's nodes, finds the tests that reach each, and lays all of it out as flat arrays.

use bytemuck::cast_slice;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::reach::{Realms, reach};
use super::{Contents, FileRow, Index, Lane, Pair, SECTIONS, Section, StoredEdge, lookup};
use crate::graph::flow::{self, NONE};
use crate::graph::node::{Ability, Edge, Key};
use crate::graph::tree::Tree;
use crate::layout::Role;
use crate::repo::Snapshot;

/// Hands the sections of the tree's index, each as a list of pieces, to `write`.
pub(super) fn with_sections<R>(tree: &Tree, write: impl FnOnce(&[Vec<&[u8]>; SECTIONS]) -> R) -> R {
    let mut files: Vec<u32> = tree.files().collect();
    files.sort_unstable_by_key(|file| tree.path(*file));
    let mut numbers = vec![NONE; tree.file_slots()];
    files.iter().zip(0..).for_each(|(file, number)| numbers[*file as usize] = number);
    // The old index's rows stay for the files that were not linked again.
    let kept = |file: u32| Some(numbers[file as usize]).filter(|number| *number != NONE && tree.fresh(file).is_none());
    let fresh = || files.iter().zip(0u32..).filter_map(|(file, number)| Some((tree.fresh(*file)?, number)));
    let old = tree.index();

    let units: Vec<_> = files.iter().map(|file| tree.unit(*file)).collect();
    let mut end = 0;
    let row = |unit: &crate::graph::unit::Unit<'_>| {
        let mut lengths = std::iter::once(0).chain(unit.parts.iter().map(|part| part.len() as u64));
        let bounds = std::array::from_fn(|_| {
            end += lengths.next().unwrap_or(0);
            end
        });
        FileRow { traits: unit.traits, bounds }
    };
    let rows: Vec<FileRow> = units.iter().map(row).collect();

    let old_classes = old.section::<Pair>(Section::Classes).iter();
    let mut classes: Vec<Pair> =
        old_classes.filter_map(|class| Some(Pair { file: kept(class.file)?, ..*class })).collect();
    let old_lookups = old.section::<u64>(Section::Lookups).iter();
    let mut lookups: Vec<u64> = old_lookups.filter_map(|entry| Some(lookup(*entry, kept(*entry as u32)?))).collect();
    let old_homes = old.nodes().iter().zip(old.section::<u32>(Section::Homes));
    let mut declared: Vec<(Key, u32)> =
        old_homes.filter(|(_, file)| **file != NONE).filter_map(|(key, file)| Some((*key, kept(*file)?))).collect();
    for (fresh, file) in fresh() {
        classes.extend(fresh.classes.iter().map(|&(id, index)| Pair { id, file, index }));
        lookups.extend(fresh.links.looked_up.iter().map(|name| lookup(*name, file)));
        declared.extend(fresh.declared.iter().map(|key| (*key, file)));
    }
    classes.sort_unstable();
    lookups.par_sort_unstable();

    let kept_edges: Vec<(Edge, u32)> = old.edges().filter_map(|(edge, file)| Some((edge, kept(file)?))).collect();
    let fresh_edges: Vec<(&[Edge], u32)> = fresh().map(|(fresh, file)| (&fresh.links.edges[..], file)).collect();
    let all_edges = || {
        let fresh = fresh_edges.par_iter().flat_map_iter(|(edges, file)| edges.iter().map(|edge| (*edge, *file)));
        kept_edges.par_iter().copied().chain(fresh)
    };
    let graph = number(all_edges, &declared);
    drop(kept_edges);

    let mut lanes: Vec<Lane> = (units.par_iter().enumerate())
        .flat_map_iter(|(file, unit)| {
            let tests = unit.summary().tests.into_iter().zip(0..);
            tests.map(move |(test, position)| Lane::of_test(&test, file as u32, position))
        })
        .collect();
    let builds = graph.nodes.binary_search(&Ability::Builds.into()).ok();
    let build_tools = graph.edges.iter().filter(|edge| Some(edge.from as usize) == builds);
    // A processor among the tests is compiled with them, too late to process anything.
    let build_tools =
        build_tools.filter(|edge| tree.place(files[edge.file as usize]).role != Role::Source { is_test: true });
    lanes.extend(build_tools.map(|edge| Lane { key: graph.nodes[edge.to as usize], file: edge.file, position: 0 }));
    let (reach, (outgoing, outgoing_starts)) = rayon::join(
        || reach(&graph, &lanes, &Realms::new(tree, &files)),
        || flow::order_by(graph.nodes.len(), graph.edges.iter().map(|edge| edge.from)),
    );

    let snapshot = Snapshot::new(files.iter().map(|file| tree.entry(*file).clone()).collect());
    let contents =
        postcard::to_stdvec(&Contents { snapshot, layout: Some(tree.layout().clone()) }).expect("plain data");
    let mut batch_starts = vec![[0u64; 2]];
    for (reached, sets) in &reach.batches {
        let [groups_before, sets_before] = batch_starts[batch_starts.len() - 1];
        batch_starts.push([groups_before + reached.len() as u64, sets_before + sets.len() as u64]);
    }
    write(&[
        vec![&contents],
        vec![cast_slice(&rows)],
        units.iter().flat_map(|unit| unit.parts.iter().map(|part| &**part)).collect(),
        vec![cast_slice(&classes)],
        vec![cast_slice(&lookups)],
        vec![cast_slice(&graph.nodes)],
        vec![cast_slice(&graph.homes)],
        vec![cast_slice(&graph.edges)],
        vec![cast_slice(&graph.incoming_starts)],
        vec![cast_slice(&outgoing)],
        vec![cast_slice(&outgoing_starts)],
        vec![cast_slice(&lanes)],
        vec![cast_slice(&reach.groups)],
        reach.batches.iter().map(|(reached, _)| cast_slice(reached)).collect(),
        vec![cast_slice(&batch_starts)],
        reach.batches.iter().map(|(_, sets)| cast_slice(sets)).collect(),
    ])
}

pub(super) struct Numbered {
    pub nodes: Vec<Key>,
    homes: Vec<u32>,
    pub edges: Vec<StoredEdge>,
    incoming_starts: Vec<u32>,
}

fn number<I: ParallelIterator<Item = (Edge, u32)>>(edges: impl Fn() -> I, declared: &[(Key, u32)]) -> Numbered {
    let add = |mut keys: FxHashSet<Key>, (edge, _): (Edge, u32)| {
        keys.extend([edge.from, edge.to]);
        keys.extend(Some(edge.guard).filter(|guard| *guard != Key::ALWAYS));
        keys
    };
    let mut nodes: Vec<Key> = edges().fold(FxHashSet::default, add).flat_map_iter(|keys| keys).collect();
    nodes.extend(declared.iter().map(|(key, _)| key));
    nodes.par_sort_unstable();
    nodes.dedup();
    let numbers: FxHashMap<Key, u32> = nodes.iter().copied().zip(0..).collect();
    let number = |key: Key| if key == Key::ALWAYS { NONE } else { numbers[&key] };
    let stored = |(edge, file): (Edge, u32)| StoredEdge {
        from: number(edge.from),
        to: number(edge.to),
        guard: number(edge.guard),
        label: edge.label,
        file,
    };
    let mut edges: Vec<StoredEdge> = edges().map(stored).collect();
    edges.par_sort_unstable_by_key(|edge| {
        ((u64::from(edge.to) << 32) | u64::from(edge.from), edge.guard, edge.label, edge.file)
    });
    let mut incoming_starts = vec![0; nodes.len() + 1];
    edges.iter().for_each(|edge| incoming_starts[edge.to as usize + 1] += 1);
    (1..incoming_starts.len()).for_each(|node| incoming_starts[node] += incoming_starts[node - 1]);
    let mut homes = vec![NONE; nodes.len()];
    for (key, file) in declared {
        let home = &mut homes[numbers[key] as usize];
        *home = (*home).min(*file);
    }
    Numbered { nodes, homes, edges, incoming_starts }
}

impl Index {
    /// Indexes a tree without storing it.
    pub fn of(tree: &Tree) -> std::io::Result<Self> {
        with_sections(tree, Self::in_memory)
    }
}
