//! Compares two versions of the project, file by file.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Change, ChangeKind, Version, between};
use crate::graph::{Key, Kind, Tree};
use crate::layout::{Layout, Role};
use crate::repo::BlobId;
use crate::syntax::Shape;

/// A version of the project that can be compared: a tree, or a map.
pub trait Fingerprints: Sync {
    /// A file's id and its [`crate::graph::Traits::digest`].
    fn file(&self, path: &str) -> Option<(BlobId, u64)>;
    fn shape(&self, path: &str) -> Shape;
}

impl Fingerprints for Tree {
    fn file(&self, path: &str) -> Option<(BlobId, u64)> {
        Tree::file(self, path).map(|file| (self.entry(file).blob, self.unit(file).traits.digest))
    }

    fn shape(&self, path: &str) -> Shape {
        Tree::file(self, path).map(|file| self.unit(file).shape()).unwrap_or_default()
    }
}

/// All changes among `paths`, which must include every file whose content or bindings differ.
pub fn compare(old: &dyn Fingerprints, new: &dyn Fingerprints, paths: &[&str], layout: &Layout) -> Vec<Change> {
    let digest = |side: &dyn Fingerprints, path: &str| side.file(path).map_or(0, |(_, digest)| digest);
    let versions = |side: &dyn Fingerprints| -> Vec<Arc<Version>> {
        let differing =
            paths.par_iter().filter(|path| digest(old, path) != digest(new, path) && digest(side, path) != 0);
        differing.map(|path| Arc::new(Version { path: path.to_string(), shape: side.shape(path) })).collect()
    };
    let mut changes = between(&versions(old), &versions(new));
    for path in paths {
        let blobs = [old, new].map(|side| side.file(path).map(|(blob, _)| blob));
        if blobs[0] != blobs[1] {
            let mut change = Change { blobs, ..Change::of_file(file_kind(layout, path), path) };
            change.seeds.extend(blobs.contains(&None).then(|| Key::named(Kind::FileName, path)));
            changes.push(change);
        }
    }
    changes
}

pub fn file_kind(layout: &Layout, path: &str) -> ChangeKind {
    match layout.place(path).role {
        Role::Source { .. } => ChangeKind::SourceText,
        Role::Resource => ChangeKind::Resource,
        Role::BuildLogic => ChangeKind::BuildFile,
        _ => ChangeKind::OtherFile,
    }
}
