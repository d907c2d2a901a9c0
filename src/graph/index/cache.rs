//! Keeps a few indexes on disk. They are disposable: any doubt about one means that it is built again.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Index;
use crate::graph::tree::Tree;

const KEPT: usize = 4;
const EXTENSION: &str = "index";

/// A folder of indexes, each named after its tree.
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}.{EXTENSION}"))
    }

    pub fn load(&self, name: &str) -> Option<Index> {
        open(&self.path(name))
    }

    /// The index that is likeliest to share most files with the next one, among those whose names start so.
    pub fn newest(&self, start: &str) -> Option<Index> {
        let fits = |path: &Path| {
            is_index(path) && path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(start))
        };
        self.by_age().iter().filter(|(_, path)| fits(path)).find_map(|(_, path)| open(path))
    }

    pub fn store(&self, name: &str, tree: &Tree) -> io::Result<Index> {
        fs::create_dir_all(&self.folder)?;
        self.evict();
        let temporary = tempfile::NamedTempFile::new_in(&self.folder)?;
        Index::save(tree, temporary.as_file())?;
        let file = temporary.persist(self.path(name))?;
        Index::open(&file).ok_or_else(|| io::Error::other("the file system does not keep modification times"))
    }

    /// Removes the oldest indexes, and what writers that were killed left behind.
    fn evict(&self) {
        let (indexes, others): (Vec<_>, Vec<_>) = self.by_age().into_iter().partition(|(_, path)| is_index(path));
        let is_abandoned =
            |(modified, _): &&(SystemTime, PathBuf)| modified.elapsed().is_ok_and(|age| age.as_secs() > 3600);
        for (_, path) in indexes.iter().skip(KEPT - 1).chain(others.iter().filter(is_abandoned)) {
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

fn is_index(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == EXTENSION)
}

fn open(path: &Path) -> Option<Index> {
    Index::open(&File::open(path).ok()?)
}
