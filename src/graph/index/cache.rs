//! Keeps a few indexes on disk, and answers derived from them. Any doubt about one means that it is made again.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Index;
use super::storage::writer;
use crate::graph::tree::Tree;

const KEPT: usize = 4;
const INDEX: &str = "index";
const ANSWER: &str = "answer";

/// A folder of indexes, each named after its tree.
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    fn path(&self, name: &str, extension: &str) -> PathBuf {
        self.folder.join(format!("{name}.{extension}"))
    }

    pub fn load(&self, name: &str) -> Option<Index> {
        open(&self.path(name, INDEX))
    }

    /// The index that is likeliest to share most files with the next one, among those whose names start so.
    pub fn newest(&self, start: &str) -> Option<Index> {
        let fits = |path: &Path| {
            is(INDEX, path) && path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(start))
        };
        self.by_age().iter().filter(|(_, path)| fits(path)).find_map(|(_, path)| open(path))
    }

    pub fn store(&self, name: &str, tree: &Tree) -> io::Result<Index> {
        fs::create_dir_all(&self.folder)?;
        self.evict(INDEX);
        let temporary = tempfile::NamedTempFile::new_in(&self.folder)?;
        Index::save(tree, temporary.as_file())?;
        let file = temporary.persist(self.path(name, INDEX))?;
        Index::open(&file).ok_or_else(|| io::Error::other("the file system does not keep modification times"))
    }

    pub fn recall<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let bytes = fs::read(self.path(name, ANSWER)).ok()?;
        let (stored, encoded) = bytes.split_first_chunk()?;
        (*stored == seal(encoded)).then(|| postcard::from_bytes(encoded).ok())?
    }

    pub fn keep(&self, name: &str, answer: &impl Serialize) -> io::Result<()> {
        self.evict(ANSWER);
        let encoded = postcard::to_vec(answer).map_err(io::Error::other)?;
        // The seal shows a write that was cut short or overlapped another.
        fs::write(self.path(name, ANSWER), [&seal(&encoded)[..], &encoded].concat())
    }

    /// Makes room for a file of that kind, and removes what writers that were killed left behind.
    fn evict(&self, extension: &str) {
        let (alike, others): (Vec<_>, Vec<_>) = self.by_age().into_iter().partition(|(_, path)| is(extension, path));
        let is_abandoned = |(modified, path): &&(SystemTime, PathBuf)| {
            !is(INDEX, path) && !is(ANSWER, path) && modified.elapsed().is_ok_and(|age| age.as_secs() > 3600)
        };
        for (_, path) in alike.iter().skip(KEPT - 1).chain(others.iter().filter(is_abandoned)) {
            // Another process may hold it or have removed it; either is harmless.
            let _ = fs::remove_file(path);
        }
    }

    /// Newest first.
    fn by_age(&self) -> Vec<(SystemTime, PathBuf)> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut files: Vec<_> =
            entries.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()))).collect();
        files.sort_by(|first, second| second.cmp(first));
        files
    }
}

fn is(extension: &str, path: &Path) -> bool {
    path.extension().is_some_and(|own| own == extension)
}

fn seal(bytes: &[u8]) -> [u8; 8] {
    xxhash_rust::xxh3::xxh3_64_with_seed(bytes, writer()).to_le_bytes()
}

fn open(path: &Path) -> Option<Index> {
    Index::open(&File::open(path).ok()?)
}
