//! The resolved graph of one tree, with each node's tests, in a form that is used without decoding.

mod build;
mod cache;
mod numbering;
mod reach;
mod storage;

use bytemuck::{Pod, Zeroable};
use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

pub use cache::Cache;

use super::flow::{self, Bits, LANES, NONE};
use super::link::{Links, TestDecl};
use super::node::{Edge, Key, Label};
use super::unit::{PARTS, Traits, Unit};
use crate::layout::Layout;
use crate::repo::Snapshot;

/// The flat arrays of an index.
#[derive(Clone, Copy)]
enum Section {
    /// The encoded [`Contents`].
    Contents,
    /// A [`FileRow`] for each entry of the snapshot.
    Files,
    Facts,
    /// [`Pair`]s of a top-level class's id and its file and position, sorted.
    Classes,
    /// Hashed simple names in the high half and the files that looked them up in the low half, sorted.
    Lookups,
    /// Sorted [`Key`]s; a node's number is its position.
    Nodes,
    Landmarks,
    /// For each node, the file that declares it, or `NONE`.
    Homes,
    /// [`StoredEdge`]s by file.
    Edges,
    /// Positions of the edges by target.
    Incoming,
    IncomingStarts,
    /// Positions of the edges by source.
    Outgoing,
    OutgoingStarts,
    Lanes,
    /// Each node's rank in the flow network.
    Ranks,
    /// For each batch of lanes, runs of ranks with one set: the first rank and the position in `Sets`.
    Runs,
    /// For each batch, where it starts in `Runs` and in `Sets`.
    BatchStarts,
    Sets,
}

const SECTIONS: usize = Section::Sets as usize + 1;

#[derive(Default, Serialize, Deserialize)]
struct Contents {
    snapshot: Snapshot,
    layout: Option<Layout>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct FileRow {
    traits: Traits,
    /// Where each part starts in the facts, and where the last ends.
    bounds: [u64; PARTS + 1],
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
struct Pair {
    id: u64,
    file: u32,
    index: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct StoredEdge {
    from: u32,
    to: u32,
    guard: u32,
    label: Label,
    file: u32,
}

/// Where a flow starts: a test, or a class that runs in the build.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Lane {
    pub key: Key,
    pub file: u32,
    /// The test's position in its file's summary.
    position: u32,
}

impl Lane {
    const HAS_PREREQUISITES: u32 = 1 << 31;

    pub(super) fn of_test(test: &TestDecl, file: u32, position: u32) -> Self {
        Self {
            key: test.key(),
            file,
            position: position | if test.needs.is_empty() { 0 } else { Self::HAS_PREREQUISITES },
        }
    }

    pub(super) fn position(&self) -> usize {
        (self.position & !Self::HAS_PREREQUISITES) as usize
    }

    pub(super) fn has_prerequisites(&self) -> bool {
        self.position & Self::HAS_PREREQUISITES != 0
    }
}

#[derive(Default)]
pub struct Index {
    /// `None` for the index of nothing.
    bytes: Option<memmap2::Mmap>,
    sections: [std::ops::Range<usize>; SECTIONS],
    contents: Contents,
}

impl Index {
    fn section<T: Pod>(&self, section: Section) -> &[T] {
        self.bytes.as_ref().map_or(&[], |bytes| bytemuck::cast_slice(&bytes[self.sections[section as usize].clone()]))
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.contents.snapshot
    }

    pub(super) fn layout(&self) -> Option<&Layout> {
        self.contents.layout.as_ref()
    }

    pub(super) fn unit(&self, file: u32) -> Unit<'_> {
        let FileRow { traits, bounds } = self.section::<FileRow>(Section::Files)[file as usize];
        let facts: &[u8] = self.section(Section::Facts);
        Unit {
            traits,
            parts: std::array::from_fn(|part| facts[bounds[part] as usize..bounds[part + 1] as usize].into()),
        }
    }

    /// The files and positions of the top-level classes with that id.
    pub(super) fn classes(&self, id: u64) -> impl Iterator<Item = (u32, u32)> {
        let classes: &[Pair] = self.section(Section::Classes);
        let from = classes[classes.partition_point(|class| class.id < id)..].iter();
        from.take_while(move |class| class.id == id).map(|class| (class.file, class.index))
    }

    /// Whether it has just those edges for the file, and knows all that they depend on.
    pub(super) fn has_links(&self, file: u32, links: &Links) -> bool {
        let lookups: &[u64] = self.section(Section::Lookups);
        self.edges_of(file).eq(links.edges.iter().copied())
            && links.looked_up.iter().all(|name| lookups.binary_search(&lookup(*name, file)).is_ok())
    }

    /// The files whose links depend on a class of that simple name or on there being none, or on those members.
    pub fn users(&self, name: u64) -> impl Iterator<Item = u32> {
        let (lookups, first): (&[u64], _) = (self.section(Section::Lookups), lookup(name, 0));
        let from = lookups[lookups.partition_point(|lookup| *lookup < first)..].iter();
        from.take_while(move |lookup| *lookup >> 32 == first >> 32).map(|lookup| *lookup as u32)
    }

    /// The files that declare a class of a name that several have.
    pub(super) fn namesakes(&self) -> impl Iterator<Item = u32> {
        let runs = self.section::<Pair>(Section::Classes).chunk_by(|first, second| first.id == second.id);
        runs.filter(|run| run.len() > 1).flatten().map(|class| class.file)
    }

    pub fn nodes(&self) -> &[Key] {
        self.section(Section::Nodes)
    }

    pub fn node(&self, key: Key) -> Option<u32> {
        numbering::find(self.nodes(), self.section(Section::Landmarks), key)
    }

    /// The file that declares a type or member.
    pub(super) fn home(&self, key: Key) -> Option<u32> {
        Some(self.section::<u32>(Section::Homes)[self.node(key)? as usize]).filter(|file| *file != NONE)
    }

    fn resolved(&self, edge: &StoredEdge) -> (Edge, u32) {
        let key = |node: u32| self.nodes().get(node as usize).copied().unwrap_or(Key::ALWAYS);
        (Edge { from: key(edge.from), to: key(edge.to), guard: key(edge.guard), label: edge.label }, edge.file)
    }

    fn edges_at(&self, positions: Section, starts: Section, key: Key) -> impl Iterator<Item = (Edge, u32)> {
        let (starts, edges): (&[u32], &[StoredEdge]) = (self.section(starts), self.section(Section::Edges));
        let run =
            self.node(key).map_or(0..0, |node| starts[node as usize] as usize..starts[node as usize + 1] as usize);
        self.section::<u32>(positions)[run].iter().map(|at| self.resolved(&edges[*at as usize]))
    }

    pub(super) fn edges_of(&self, file: u32) -> impl ExactSizeIterator<Item = Edge> {
        let edges: &[StoredEdge] = self.section(Section::Edges);
        let [start, end] = [file, file + 1].map(|bound| edges.partition_point(|edge| edge.file < bound));
        edges[start..end].iter().map(|edge| self.resolved(edge).0)
    }

    /// Every edge, with the file that it comes from.
    pub fn edges(&self) -> impl Iterator<Item = (Edge, u32)> {
        self.section::<StoredEdge>(Section::Edges).iter().map(|edge| self.resolved(edge))
    }

    pub(super) fn incoming(&self, key: Key) -> impl Iterator<Item = (Edge, u32)> {
        self.edges_at(Section::Incoming, Section::IncomingStarts, key)
    }

    pub(super) fn outgoing(&self, key: Key) -> impl Iterator<Item = (Edge, u32)> {
        self.edges_at(Section::Outgoing, Section::OutgoingStarts, key)
    }

    pub fn lanes(&self) -> &[Lane] {
        self.section(Section::Lanes)
    }

    /// The lanes that reach a node, by batch.
    fn sets(&self, key: Key) -> impl Iterator<Item = (u32, &Bits)> {
        let rank = self.node(key).map_or(NONE, |node| self.section::<u32>(Section::Ranks)[node as usize]);
        let (runs, sets): (&[[u32; 2]], &[Bits]) = (self.section(Section::Runs), self.section(Section::Sets));
        let batches = self.section::<[u64; 2]>(Section::BatchStarts).windows(2).zip((0..).step_by(LANES as usize));
        batches.filter(move |_| rank != NONE).map(move |(bounds, first_lane)| {
            let runs = &runs[bounds[0][0] as usize..bounds[1][0] as usize];
            let [_, set] = runs[runs.partition_point(|[first, _]| *first <= rank) - 1];
            (first_lane, &sets[bounds[0][1] as usize + set as usize])
        })
    }

    pub fn is_reached(&self, key: Key) -> bool {
        self.sets(key).any(|(_, lanes)| *lanes != flow::EMPTY)
    }

    /// The lanes that reach a node.
    pub fn reaching(&self, key: Key) -> RoaringBitmap {
        flow::joined(self.sets(key))
    }
}

fn lookup(name: u64, file: u32) -> u64 {
    (name & !u64::from(u32::MAX)) | u64::from(file)
}
