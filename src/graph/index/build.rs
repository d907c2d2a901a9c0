//! Lays a tree out as flat arrays, with the tests that reach each node.

use std::io;
use std::sync::{OnceLock, mpsc};

use bytemuck::cast_slice;
use rayon::prelude::*;

use super::numbering::Numbered;
use super::reach::{Reach, reach};
use super::storage::{Sink, Writer};
use super::{Contents, FileRow, Lane, Pair, Section, lookup};
use crate::graph::flow::{Buckets, NONE};
use crate::graph::node::{Ability, Key};
use crate::graph::tree::{Fresh, Tree};
use crate::graph::unit::Unit;
use crate::layout::Role;
use crate::repo::Snapshot;

/// A tree's files in the order of their paths, which gives them their numbers in its index.
struct Files<'t> {
    tree: &'t Tree,
    in_order: Vec<u32>,
    /// For each of the tree's own numbers, the new one if the old index's rows still hold for that file.
    kept: Vec<Option<u32>>,
}

/// The disk is kept busy from the start: with the files while the nodes are numbered, then with the graph.
pub(super) fn write(tree: &Tree, out: &mut Writer<impl Sink>) -> io::Result<()> {
    let files = Files::new(tree);
    let declared = files.declared();
    let (files, declared, numbered) = (&files, &declared, OnceLock::new());
    let (written, (lanes, reach)) = std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        let out = &mut *out;
        let writing = scope.spawn(move || {
            files.write(out)?;
            receiver.iter().take(1).try_for_each(|graph| write_graph(graph, declared, out))
        });
        let graph = numbered.get_or_init(|| Numbered::new(tree, &files.in_order, declared.iter().map(|(key, _)| *key)));
        // The writer is gone only if it has failed, which it reports itself.
        _ = sender.send(graph);
        let lanes = files.lanes(graph);
        let reach = reach(graph, &lanes, tree, &files.in_order);
        (writing.join(), (lanes, reach))
    });
    written.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    out.section(Section::Lanes, [cast_slice(&lanes)])?;
    write_reach(&reach, out)
}

impl<'t> Files<'t> {
    fn new(tree: &'t Tree) -> Self {
        let mut in_order: Vec<u32> = tree.files().collect();
        in_order.sort_by_cached_key(|file| tree.path(*file));
        let mut kept = vec![None; tree.file_slots()];
        for (&file, number) in in_order.iter().zip(0..) {
            kept[file as usize] = tree.fresh(file).is_none().then_some(number);
        }
        Self { tree, in_order, kept }
    }

    fn fresh(&self) -> impl Iterator<Item = (&'t Fresh, u32)> {
        self.in_order.iter().zip(0..).filter_map(|(file, number)| Some((self.tree.fresh(*file)?, number)))
    }

    /// The types and members, each with its file.
    fn declared(&self) -> Vec<(Key, u32)> {
        let old = self.tree.index();
        let homes = old.nodes().iter().zip(old.section::<u32>(Section::Homes));
        let kept = homes.filter_map(|(key, file)| Some((*key, (*self.kept.get(*file as usize)?)?)));
        kept.chain(self.fresh().flat_map(|(fresh, file)| fresh.declared.iter().map(move |key| (*key, file)))).collect()
    }

    fn lanes(&self, graph: &Numbered) -> Vec<Lane> {
        let tests_of = |(number, file): (usize, &u32)| {
            let tests = self.tree.unit(*file).tests().into_iter().zip(0..);
            tests.map(move |(test, position)| Lane::of_test(&test, number as u32, position))
        };
        let mut lanes: Vec<Lane> = self.in_order.par_iter().enumerate().flat_map_iter(tests_of).collect();
        let builds = graph.number(Ability::Builds.into());
        // A processor among the tests is compiled with them, too late to process anything.
        let is_early = |file: u32| self.tree.place(self.in_order[file as usize]).role != Role::Source { is_test: true };
        let tools = graph.edges.iter().filter(|edge| edge.from == builds && is_early(edge.file));
        lanes.extend(tools.map(|edge| Lane { key: graph.nodes[edge.to as usize], file: edge.file, position: 0 }));
        lanes
    }

    fn write(&self, out: &mut Writer<impl Sink>) -> io::Result<()> {
        let (tree, old) = (self.tree, self.tree.index());
        let snapshot = Snapshot::new(self.in_order.iter().map(|file| tree.entry(*file).clone()).collect());
        let contents = Contents { snapshot, layout: Some(tree.layout().clone()) };
        out.section(Section::Contents, [&postcard::to_vec(&contents).expect("plain data")[..]])?;

        let units: Vec<Unit<'_>> = self.in_order.iter().map(|file| tree.unit(*file)).collect();
        let mut end = 0;
        let row = |unit: &Unit<'_>| {
            let mut lengths = std::iter::once(0).chain(unit.parts.iter().map(|part| part.len() as u64));
            let bounds = std::array::from_fn(|_| {
                end += lengths.next().unwrap_or(0);
                end
            });
            FileRow { traits: unit.traits, bounds }
        };
        out.section(Section::Files, [cast_slice(&units.iter().map(row).collect::<Vec<_>>())])?;
        out.section(Section::Facts, units.iter().flat_map(|unit| unit.parts.iter().map(|part| &**part)))?;
        out.settle()?;

        let kept = |file: u32| self.kept[file as usize];
        let old_classes = old.section::<Pair>(Section::Classes).iter();
        let mut classes: Vec<Pair> =
            old_classes.filter_map(|class| Some(Pair { file: kept(class.file)?, ..*class })).collect();
        let old_lookups = old.section::<u64>(Section::Lookups).iter();
        let mut lookups: Vec<u64> =
            old_lookups.filter_map(|entry| Some(lookup(*entry, kept(*entry as u32)?))).collect();
        for (fresh, file) in self.fresh() {
            classes.extend(fresh.classes.iter().map(|&(id, index)| Pair { id, file, index }));
            lookups.extend(fresh.links.looked_up.iter().map(|name| lookup(*name, file)));
        }
        classes.sort_unstable();
        lookups.sort_unstable();
        out.section(Section::Classes, [cast_slice(&classes)])?;
        out.section(Section::Lookups, [cast_slice(&lookups)])
    }
}

fn write_graph(graph: &Numbered, declared: &[(Key, u32)], out: &mut Writer<impl Sink>) -> io::Result<()> {
    out.section(Section::Nodes, [cast_slice(&graph.nodes)])?;
    out.section(Section::Landmarks, [cast_slice(&graph.landmarks)])?;
    out.section(Section::Edges, [cast_slice(&graph.edges)])?;
    let mut homes = vec![NONE; graph.nodes.len()];
    for (key, file) in declared {
        let home = &mut homes[graph.number(*key) as usize];
        *home = (*home).min(*file);
    }
    out.section(Section::Homes, [cast_slice(&homes)])?;
    for (positions, starts, is_incoming) in
        [(Section::Incoming, Section::IncomingStarts, true), (Section::Outgoing, Section::OutgoingStarts, false)]
    {
        let ends = graph.edges.iter().map(|edge| if is_incoming { edge.to } else { edge.from });
        let by_node = Buckets::new(graph.nodes.len(), ends.zip(0u32..));
        out.section(positions, [cast_slice(&by_node.items)])?;
        out.section(starts, [cast_slice(&by_node.starts)])?;
    }
    out.settle()
}

fn write_reach(reach: &Reach, out: &mut Writer<impl Sink>) -> io::Result<()> {
    let mut batch_starts = vec![[0u64; 2]];
    for (runs, sets) in &reach.batches {
        let [runs_before, sets_before] = batch_starts[batch_starts.len() - 1];
        batch_starts.push([runs_before + runs.len() as u64, sets_before + sets.len() as u64]);
    }
    out.section(Section::Ranks, [cast_slice(&reach.ranks)])?;
    out.section(Section::BatchStarts, [cast_slice(&batch_starts)])?;
    out.section(Section::Runs, reach.batches.iter().map(|(runs, _)| cast_slice(runs)))?;
    out.section(Section::Sets, reach.batches.iter().map(|(_, sets)| cast_slice(sets)))
}
