//! Turns recordings and other tools' coverage into per-test records.
//!
//! A map belongs to one tree, whose fingerprints it holds. For each statement it has the records that ran it,
//! and those that may depend on it: the ones that ran it, inherited it, or passed where no probe could tell.

mod bake;
mod cast;
mod combine;
mod environment;
pub mod foreign;
mod format;
mod instances;
mod lookup;
mod probes;
pub mod recording;
mod wiring;

use std::sync::Arc;

use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

pub use bake::bake;
pub use combine::combine;
pub use environment::Environment;
pub use format::{MAX_MAP_BYTES, MapError, is_native};
pub use lookup::{Coverage, Recorded};

use crate::graph::Key;
use crate::repo::BlobId;
use crate::suite::TestId;
use crate::syntax::Shape;

/// Records are numbered from 0, and sets of them are bitmaps.
pub struct Map {
    pub about: About,
    /// Sorted by path.
    files: Vec<MappedFile>,
    /// For each record, its test's node and a position in `modules`. Selecting needs no more of it.
    tests: Vec<(Key, u32)>,
    modules: Vec<String>,
    records: format::Part,
    accesses: format::Part,
    surprises: format::Part,
    bytes: format::Bytes,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct About {
    /// The commit that was checked out; for display only.
    pub commit: Option<String>,
    /// `None` when the tool that recorded it does not tell.
    pub environment: Option<Environment>,
    /// The records that describe the map's tree. The others can add tests, but never spare one.
    pub valid: RoaringBitmap,
    /// How many pairs of a test and a member that it ran the latest recording showed.
    pub executed_pairs: u64,
    /// How many of those the graph does not reach.
    pub unreached_pairs: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    pub id: TestId,
    pub task: String,
    pub millis: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MappedFile {
    pub path: String,
    blob: [u8; 20],
    /// As [`crate::graph::Traits::digest`].
    pub digest: u64,
    coverage: format::Part,
}

impl MappedFile {
    pub fn blob(&self) -> BlobId {
        BlobId(self.blob)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FileCoverage {
    pub shape: Shape,
    /// For each declaration, one for each statement. One without statements has a single entry, or none.
    hits: Vec<Vec<Hit>>,
    sets: Vec<Arc<RoaringBitmap>>,
}

/// Positions in [`FileCoverage::sets`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Hit {
    ran: u32,
    may: u32,
    /// Whether a probe stands for it, so that an empty `ran` means that no test ran it.
    is_probed: bool,
}

/// The records that ran some statements, and those that may depend on them.
#[derive(Clone, Debug, Default)]
pub struct Hits {
    pub ran: RoaringBitmap,
    pub may: RoaringBitmap,
    /// Whether a probe stands for one of the statements.
    pub is_probed: bool,
}

impl Hits {
    pub fn add(&mut self, other: &Hits) {
        self.ran |= &other.ran;
        self.may |= &other.may;
        self.is_probed |= other.is_probed;
    }
}

/// A file that was read or probed for, or a folder that was listed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Access {
    pub path: String,
    pub on_class_path: bool,
    pub is_listing: bool,
    pub records: RoaringBitmap,
}

impl Access {
    /// Whether it sees a change to `path`. `root_len` is as in [`crate::layout::Place`].
    pub fn sees(&self, path: &str, root_len: usize, is_edit: bool) -> bool {
        let path = if self.on_class_path { &path[root_len..] } else { path };
        let folder = self.path.trim_end_matches('/');
        let is_inside =
            matches!(folder, "" | ".") || path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'));
        path == self.path || (self.is_listing && !is_edit && is_inside)
    }
}

/// A member with the records that ran it although the graph does not lead there from their tests.
pub type Surprise = (Key, RoaringBitmap);

impl FileCoverage {
    /// `hits` has the layout of [`Self::hits`].
    fn new(shape: Shape, hits: Vec<Vec<Hits>>) -> Self {
        let (mut sets, mut positions) = (Vec::new(), rustc_hash::FxHashMap::default());
        let mut position = |mut set: RoaringBitmap| {
            *positions.entry(probes::content_hash(&set)).or_insert_with(|| {
                set.optimize();
                sets.push(Arc::new(set));
                sets.len() as u32 - 1
            })
        };
        let mut hit = |Hits { ran, may, is_probed }| Hit { ran: position(ran), may: position(may), is_probed };
        let hits = hits.into_iter().map(|statements| statements.into_iter().map(&mut hit).collect()).collect();
        Self { shape, hits, sets }
    }

    /// `None` for a declaration that has no code of its own.
    pub fn hits(&self, declaration: usize, statement: u32) -> Option<Hits> {
        let hit = self.hits.get(declaration)?.get(statement as usize)?;
        let set = |position: u32| self.sets.get(position as usize).map(|set| (**set).clone());
        Some(Hits { ran: set(hit.ran)?, may: set(hit.may)?, is_probed: hit.is_probed })
    }

    /// [`Hits::may`] without a copy. Statements with equal sets share one.
    fn dependents(&self, declaration: usize, statement: u32) -> Option<Arc<RoaringBitmap>> {
        self.sets.get(self.hits.get(declaration)?.get(statement as usize)?.may as usize).cloned()
    }
}

impl Map {
    pub fn files(&self) -> &[MappedFile] {
        &self.files
    }

    fn position(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()
    }

    pub fn file(&self, path: &str) -> Option<&MappedFile> {
        self.position(path).map(|at| &self.files[at])
    }

    pub fn coverage(&self, file: &MappedFile) -> FileCoverage {
        self.bytes.decode(file.coverage)
    }

    /// Each record's test node and module.
    pub fn tests(&self) -> impl ExactSizeIterator<Item = (Key, &str)> {
        self.tests.iter().map(|(key, module)| (*key, self.modules.get(*module as usize).map_or("", String::as_str)))
    }

    pub fn records(&self) -> Vec<Record> {
        self.bytes.decode(self.records)
    }

    pub fn accesses(&self) -> Vec<Access> {
        self.bytes.decode(self.accesses)
    }

    pub fn surprises(&self) -> Vec<Surprise> {
        self.bytes.decode(self.surprises)
    }
}
