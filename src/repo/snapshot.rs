//! Object ids, and the listing of one version of the project.

use std::fmt;

use itertools::{EitherOrBoth, Itertools};
use serde::{Deserialize, Serialize};

macro_rules! object_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub [u8; 20]);

        impl $name {
            pub(super) fn from_git(id: &gix::oid) -> Self {
                Self(id.as_bytes().try_into().expect("only SHA-1 repositories are opened"))
            }

            pub(super) fn to_git(self) -> gix::ObjectId {
                gix::ObjectId::from_bytes_or_panic(&self.0)
            }
        }

        /// Forty hex digits; a precision, as in `{:.7}`, abbreviates.
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(&self.to_git().to_string())
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    };
}

object_id! {
    /// Git's id for the content of a file or folder.
    BlobId
}

object_id! {
    /// Git's id for a commit.
    CommitId
}

impl BlobId {
    /// The id that git gives to these bytes.
    pub fn of(bytes: &[u8]) -> Self {
        // Hashing fails only on a crafted SHA-1 collision, which git refuses to store. The null id equals no blob.
        gix::objs::compute_hash(gix::hash::Kind::Sha1, gix::objs::Kind::Blob, bytes)
            .map_or_else(|_| Self::default(), |id| Self::from_git(&id))
    }
}

/// A file, a symbolic link (its content is its target) or a submodule (its id follows its commit and edits).
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Entry {
    /// Relative to the project, with `/` between folders.
    pub path: String,
    pub blob: BlobId,
}

/// Every file of the project, in a commit or in the working tree.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    entries: Vec<Entry>,
    links: Vec<String>,
}

impl Snapshot {
    /// Sorts the entries. Of two with one path, the first is kept.
    pub fn new(mut entries: Vec<Entry>) -> Self {
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        entries.dedup_by(|a, b| a.path == b.path);
        Self { entries, links: Vec::new() }
    }

    /// Marks the entries at these paths as symbolic links.
    pub fn with_links(mut self, mut links: Vec<String>) -> Self {
        links.sort();
        self.links = links;
        self
    }

    /// Sorted by the bytes of their paths.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The paths of the entries that are symbolic links, sorted.
    pub fn links(&self) -> &[String] {
        &self.links
    }

    pub fn get(&self, path: &str) -> Option<&Entry> {
        let index = self.entries.binary_search_by(|entry| entry.path.as_str().cmp(path)).ok()?;
        Some(&self.entries[index])
    }

    /// The entries below a folder, at any depth; `.` is the whole project.
    pub fn under(&self, dir: &str) -> &[Entry] {
        if dir == "." {
            return &self.entries;
        }
        let prefix = format!("{dir}/");
        let rest = &self.entries[self.entries.partition_point(|entry| entry.path < prefix)..];
        &rest[..rest.partition_point(|entry| entry.path.starts_with(&prefix))]
    }

    /// The paths that were added, removed or edited between the two, sorted. A renamed file gives both its paths.
    pub fn changed_paths(&self, other: &Snapshot) -> Vec<String> {
        let [ours, theirs] =
            [self, other].map(|side| side.entries.iter().map(|entry| (entry.path.as_str(), entry.blob)));
        differing_paths(ours, theirs).into_iter().map(String::from).collect()
    }
}

/// The paths that only one of two sorted listings has, or that have different values in them.
pub fn differing_paths<'p, V: PartialEq>(
    ours: impl Iterator<Item = (&'p str, V)>,
    theirs: impl Iterator<Item = (&'p str, V)>,
) -> Vec<&'p str> {
    let differing = |pair: EitherOrBoth<(&'p str, V)>| match pair {
        EitherOrBoth::Both((path, ours), (_, theirs)) => (ours != theirs).then_some(path),
        EitherOrBoth::Left((path, _)) | EitherOrBoth::Right((path, _)) => Some(path),
    };
    ours.merge_join_by(theirs, |ours, theirs| ours.0.cmp(theirs.0)).filter_map(differing).collect()
}

/// Entries as they are collected, in any order.
#[derive(Default)]
pub(super) struct Listing {
    pub entries: Vec<Entry>,
    pub links: Vec<String>,
}

impl Listing {
    pub fn push(&mut self, path: &[u8], blob: BlobId, is_link: bool) {
        let path = path_to_text(path);
        if is_link {
            self.links.push(path.clone());
        }
        self.entries.push(Entry { path, blob });
    }

    pub fn append(&mut self, mut other: Listing) {
        self.entries.append(&mut other.entries);
        self.links.append(&mut other.links);
    }

    pub fn finish(self) -> Snapshot {
        Snapshot::new(self.entries).with_links(self.links)
    }
}

/// Spells each byte that is not UTF-8 as U+FFFD and two hex digits, so that distinct names stay distinct.
fn path_to_text(path: &[u8]) -> String {
    if let Ok(text) = str::from_utf8(path) {
        return text.to_owned();
    }
    let mut text = String::new();
    for chunk in path.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("\u{FFFD}{byte:02X}")));
    }
    text
}

/// The inverse of [`path_to_text`].
pub(super) fn path_to_bytes(text: &str) -> Vec<u8> {
    let mut pieces = text.split('\u{FFFD}');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) if !byte.is_ascii() => bytes.extend([byte].iter().chain(&piece.as_bytes()[2..])),
            _ => bytes.extend("\u{FFFD}".bytes().chain(piece.bytes())),
        }
    }
    bytes
}
