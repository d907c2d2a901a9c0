//! An opened project: its repository, settings, indexes and map.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::SelectError;
use crate::graph::{Cache, Index, Roster, Tree};
use crate::layout::Config;
use crate::map::recording::Recording;
use crate::map::{self, About, Map, MapError};
use crate::repo::{CommitId, Entry, Repo, Snapshot};
use crate::syntax::{hash_text, mix};

pub struct Project {
    pub repo: Repo,
    pub config: Config,
    /// Indexes depend on the settings, which come from the working tree whatever commit is read.
    config_hash: u64,
    cache: Cache,
    notes: Mutex<Vec<String>>,
}

#[derive(Clone, Debug, Default)]
pub enum MapChoice {
    /// `.testreach/map`, if there is one.
    #[default]
    Default,
    File(PathBuf),
    None,
}

impl Project {
    pub fn open(dir: &Path) -> Result<Self, SelectError> {
        let repo = Repo::open(dir)?;
        let path = repo.root().join(Config::FILE_NAME);
        let bytes = match std::fs::read(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|cause| SelectError::Io { path, cause })?,
        };
        let config = if bytes.is_empty() { Config::default() } else { Config::parse(&bytes)? };
        let cache = Cache::new(repo.state_path().join("cache"));
        Ok(Self { config, config_hash: xxhash_rust::xxh3::xxh3_64(&bytes), cache, repo, notes: Mutex::default() })
    }

    /// Remarks for the user that do not belong to the result.
    pub fn note(&self, note: String) {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).push(note);
    }

    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.notes.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn read(&self, entry: &Entry) -> Option<Vec<u8>> {
        self.repo.read(entry).ok()
    }

    pub fn index_of_commit(&self, commit: CommitId) -> Result<Arc<Index>, SelectError> {
        self.index(&self.repo.tree_id(commit)?.to_string(), || Ok(self.repo.snapshot(commit)?))
    }

    pub fn index_of_snapshot(&self, snapshot: &Snapshot) -> Result<Arc<Index>, SelectError> {
        let add =
            |hash, entry: &Entry| mix(mix(hash, hash_text(&entry.path)), xxhash_rust::xxh3::xxh3_64(&entry.blob.0));
        self.index(&format!("{:016x}", snapshot.entries().iter().fold(0, add)), || Ok(snapshot.clone()))
    }

    fn index(
        &self,
        tree: &str,
        snapshot: impl FnOnce() -> Result<Snapshot, SelectError>,
    ) -> Result<Arc<Index>, SelectError> {
        let family = format!("{:016x}", self.config_hash);
        let name = format!("{family}-{tree}");
        if let Some(index) = self.cache.load(&name) {
            return Ok(Arc::new(index));
        }
        let (snapshot, nearest) = (snapshot()?, Arc::new(self.cache.newest(&family).unwrap_or_default()));
        let tree = self.derive(nearest, &snapshot);
        let failed = |cause| SelectError::Io { path: self.repo.state_path(), cause };
        // Without its folder and ignore file, the cache would show up as untracked.
        let (index, problem) = match self.repo.state_dir() {
            Ok(_) => self.cache.store(&name, &tree).map_err(failed)?,
            Err(problem) => (Index::of(&tree).map_err(failed)?, Some(problem)),
        };
        if let Some(problem) = problem {
            self.note(format!(
                "cannot keep a cache in {} ({problem}), so each run starts afresh",
                self.repo.state_path().display()
            ));
        }
        rayon::spawn(move || drop(tree));
        Ok(Arc::new(index))
    }

    pub fn derive(&self, index: Arc<Index>, snapshot: &Snapshot) -> Tree {
        Tree::derive(index, snapshot, &|entry| self.read(entry), &self.config)
    }

    pub fn map_path(&self) -> PathBuf {
        self.repo.state_path().join("map")
    }

    /// `fallback` is the tree to which a foreign map is tied when its own commit cannot be had.
    pub fn map(
        &self,
        choice: &MapChoice,
        fallback: impl FnOnce() -> Result<Arc<Index>, SelectError>,
    ) -> Result<Option<Map>, SelectError> {
        let path = match choice {
            MapChoice::None => return Ok(None),
            MapChoice::Default if !self.map_path().exists() => return Ok(None),
            MapChoice::Default => return Ok(Some(Map::open(&self.map_path())?)),
            MapChoice::File(path) => path,
        };
        let mut start = Vec::new();
        let read = std::fs::File::open(path).and_then(|file| file.take(64).read_to_end(&mut start));
        read.map_err(|cause| MapError::Unreadable { path: path.clone(), cause })?;
        Ok(Some(if map::is_native(&start) {
            Map::open(path)?
        } else {
            self.adopt(&map::foreign::read(path)?, fallback)?
        }))
    }

    /// Ties another tool's recording to the commit that it names.
    pub fn adopt(
        &self,
        recording: &Recording,
        fallback: impl FnOnce() -> Result<Arc<Index>, SelectError>,
    ) -> Result<Map, SelectError> {
        let commit = recording.commit.as_deref().and_then(|commit| self.repo.resolve(commit).ok());
        let doubt = match (&recording.commit, commit) {
            (None, _) => Some("names no commit".to_string()),
            (Some(name), None) => Some(format!("was recorded at {name}, which this clone does not have")),
            _ => recording.dirty.then(|| "was recorded with uncommitted changes".to_string()),
        };
        if let Some(doubt) = &doubt {
            self.note(format!("the map {doubt}, so it can add tests but spare none"));
        }
        let tree = Tree::stored(commit.map_or_else(fallback, |commit| self.index_of_commit(commit))?);
        let about = About { commit: recording.commit.clone(), ..About::default() };
        Ok(map::bake(&tree, &Roster::of(&tree), recording, self.repo.prefix(), about, doubt.is_none()))
    }
}
