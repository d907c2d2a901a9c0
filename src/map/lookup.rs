//! Finds what a map says about the declarations and statements of another version of the project.

use std::sync::{Arc, OnceLock};

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::{FileCoverage, Hits, Map};
use crate::change::{Alignment, Fingerprints, align};
use crate::repo::BlobId;
use crate::syntax::{Declaration, Shape};

/// Decodes each file of a map at most once.
pub struct Coverage<'m> {
    pub map: &'m Map,
    files: Vec<OnceLock<Arc<Decoded>>>,
    /// The files in which a declaration that is no longer at its path may be.
    departed: Vec<usize>,
    moved: OnceLock<FxHashMap<u64, usize>>,
}

struct Decoded {
    coverage: FileCoverage,
    positions: FxHashMap<u64, usize>,
}

/// A declaration as the map has it, aligned with the version that was asked about.
pub struct Recorded {
    file: Arc<Decoded>,
    index: usize,
    alignment: Alignment,
}

impl<'m> Coverage<'m> {
    /// `changed` are the paths at which a file of the map may be gone or differ.
    pub fn new<'p>(map: &'m Map, changed: impl Iterator<Item = &'p str>) -> Self {
        let departed = changed.filter_map(|path| map.position(path)).filter(|at| map.files[*at].digest != 0).collect();
        Self { map, files: vec![OnceLock::new(); map.files.len()], departed, moved: OnceLock::new() }
    }

    fn decoded(&self, file: usize) -> &Arc<Decoded> {
        self.files[file].get_or_init(|| {
            let coverage = self.map.coverage(&self.map.files[file]);
            let positions =
                coverage.shape.declarations.iter().enumerate().map(|(at, declaration)| (declaration.id, at)).collect();
            Arc::new(Decoded { coverage, positions })
        })
    }

    /// `None` when the map's tree does not have the declaration.
    pub fn of(&self, path: &str, declaration: &Declaration) -> Option<Recorded> {
        let find = |file: usize| Some((self.decoded(file), *self.decoded(file).positions.get(&declaration.id)?));
        let moved = || {
            let ids = |&file: &usize| self.decoded(file).positions.keys().map(move |id| (*id, file));
            self.moved.get_or_init(|| self.departed.iter().flat_map(ids).collect()).get(&declaration.id).copied()
        };
        let (file, index) = self.map.position(path).and_then(find).or_else(|| find(moved()?))?;
        let mut alignment = align(&file.coverage.shape.declarations[index], declaration);
        alignment.kept.sort_unstable_by_key(|(_, new)| *new);
        Some(Recorded { file: file.clone(), index, alignment })
    }
}

impl Recorded {
    /// Who entered the member. `None` if it has no code of its own.
    pub fn entry(&self) -> Option<Hits> {
        self.file.coverage.hits(self.index, 0)
    }

    /// For a statement that the map's version lacks, nobody ran it, and those who reached its place may.
    pub fn at(&self, statement: u32) -> Option<Hits> {
        if let Some(old) = self.kept(statement) {
            return self.file.coverage.hits(self.index, old);
        }
        let hunk = self.alignment.hunks.iter().find(|hunk| hunk.new.edited.contains(&statement))?;
        let mut hits = Hits::default();
        for place in &hunk.old.places {
            hits.may |= self.file.coverage.hits(self.index, *place)?.may;
        }
        (!hunk.old.places.is_empty()).then_some(hits)
    }

    /// [`Hits::may`] at a statement, or at the member's entry, for searches that ask about very many.
    pub fn dependents(&self, statement: Option<u32>) -> Option<Arc<RoaringBitmap>> {
        match statement.map_or(Some(0), |statement| self.kept(statement)) {
            Some(old) => self.file.coverage.dependents(self.index, old),
            None => self.at(statement?).map(|hits| Arc::new(hits.may)),
        }
    }

    /// Where the map's version has that statement.
    fn kept(&self, statement: u32) -> Option<u32> {
        let at = self.alignment.kept.binary_search_by_key(&statement, |(_, new)| *new).ok()?;
        Some(self.alignment.kept[at].0)
    }
}

impl Fingerprints for Coverage<'_> {
    fn file(&self, path: &str) -> Option<(BlobId, u64)> {
        self.map.file(path).map(|file| (file.blob(), file.digest))
    }

    fn shape(&self, path: &str) -> Shape {
        self.map.position(path).map(|file| self.decoded(file).coverage.shape.clone()).unwrap_or_default()
    }
}
