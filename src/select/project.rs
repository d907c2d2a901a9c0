//! An opened project: its repository, settings, indexes and map.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::SelectError;
use crate::graph::{Cache, Index, Roster, Tree};
use crate::layout::Config;
use crate::map::foreign::{self, Foreign};
use crate::map::recording::Actor;
use crate::map::{self, About, Map, MapError};
use crate::repo::{CommitId, Entry, Repo, Snapshot};
use crate::syntax::{hash_text, mix};

const NEEDS_CLASSES: &str = "JaCoCo's exec format needs the class files, so only `testreach import` reads it";
const NO_TESTS: &str = "it names no test of this project; coverage must be per test, in files or sessions that are \
                        named like shop.CartTest#adds";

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
        self.index(&snapshot_name(snapshot), || Ok(snapshot.clone()))
    }

    /// Whether an earlier working tree can still be indexed. Its edits may be in no commit.
    pub fn can_index(&self, snapshot: &Snapshot) -> bool {
        self.cache.load(&self.index_name(&snapshot_name(snapshot))).is_some()
            || snapshot.entries().par_iter().all(|entry| self.read(entry).is_some())
    }

    /// Tells one list of files and their contents from any other.
    pub fn hash_entries<'e>(entries: impl IntoIterator<Item = &'e Entry>) -> u64 {
        let add =
            |hash, entry: &Entry| mix(mix(hash, hash_text(&entry.path)), xxhash_rust::xxh3::xxh3_64(&entry.blob.0));
        entries.into_iter().fold(0, add)
    }

    fn index_name(&self, tree: &str) -> String {
        format!("{:016x}-{tree}", self.config_hash)
    }

    fn index(
        &self,
        tree: &str,
        snapshot: impl FnOnce() -> Result<Snapshot, SelectError>,
    ) -> Result<Arc<Index>, SelectError> {
        let (family, name) = (self.index_name(""), self.index_name(tree));
        if let Some(index) = self.cache.load(&name) {
            return Ok(Arc::new(index));
        }
        let (snapshot, nearest) = (snapshot()?, Arc::new(self.cache.newest(&family).unwrap_or_default()));
        let tree = self.derive(nearest, &snapshot);
        let path = self.repo.state_path();
        // Without its folder and ignore file, the cache would show up as untracked.
        let index = self.repo.state_dir().and_then(|_| self.cache.store(&name, &tree)).or_else(|problem| {
            self.note(format!("cannot keep a cache in {} ({problem}), so each run starts afresh", path.display()));
            Index::of(&tree).map_err(|cause| SelectError::Io { path, cause })
        })?;
        rayon::spawn(move || drop(tree));
        Ok(Arc::new(index))
    }

    /// What `compute` gives for that question about a tree and a map, from the cache if it was asked before.
    pub(super) fn remembered<T: Serialize + DeserializeOwned>(
        &self,
        question: &str,
        snapshot: &Snapshot,
        map: &Map,
        compute: impl FnOnce() -> T,
    ) -> T {
        let name = self.index_name(&format!("{}-{:016x}-{question}", snapshot_name(snapshot), map.checksum()));
        self.cache.recall(&name).unwrap_or_else(|| {
            let value = compute();
            // That the cache cannot be kept was said when the tree was indexed.
            let _ = self.cache.keep(&name, &value);
            value
        })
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
        Ok(Some(match foreign::kind(path)? {
            foreign::Kind::Native => Map::open(path)?,
            foreign::Kind::Exec => return Err(malformed(path, NEEDS_CLASSES)),
            foreign::Kind::Text => self.adopt(foreign::read(path)?, path, None, fallback)?,
        }))
    }

    /// Ties another tool's coverage to `commit`, or else to the commit that it names. `path` is for messages.
    pub fn adopt(
        &self,
        coverage: Foreign,
        path: &Path,
        commit: Option<CommitId>,
        fallback: impl FnOnce() -> Result<Arc<Index>, SelectError>,
    ) -> Result<Map, SelectError> {
        let (named, is_dirty) = match &coverage {
            Foreign::Clover(recording) => (recording.commit.clone(), recording.dirty),
            Foreign::Lines(_) => (None, false),
        };
        let commit = commit.or_else(|| self.repo.resolve(named.as_deref()?).ok());
        let doubt = match (commit, &named) {
            (None, None) => Some("names no commit (`testreach import --commit` gives it one)".to_string()),
            (None, Some(name)) => Some(format!("was recorded at {name}, which this clone does not have")),
            _ => is_dirty.then(|| "was recorded with uncommitted changes".to_string()),
        };
        let tree = Tree::stored(commit.map_or_else(fallback, |commit| self.index_of_commit(commit))?);
        let roster = Roster::of(&tree);
        let recording = match coverage {
            Foreign::Clover(recording) => recording,
            Foreign::Lines(lines) => {
                let recording = lines.into_recording(&tree, &roster);
                let is_named = |actor: &&Actor| matches!(actor, Actor::Test { id, .. } if !id.method.is_empty());
                let (named, all) = (recording.actors.iter().filter(is_named).count(), recording.actors.len());
                if named == 0 {
                    return Err(malformed(path, NO_TESTS));
                } else if named < all {
                    let unnamed = all - named;
                    self.note(format!(
                        "{unnamed} of {all} names in the coverage fit no test; \
                         what ran under them counts for their class, or else for every test"
                    ));
                }
                recording
            }
        };
        if let Some(doubt) = &doubt {
            self.note(format!("the map {doubt}, so it can add tests but spare none"));
        }
        let about = About { commit: commit.map(|commit| commit.to_string()).or(named), ..About::default() };
        Ok(map::bake(&tree, &roster, &recording, self.repo.prefix(), about, doubt.is_none()))
    }
}

fn malformed(path: &Path, cause: &str) -> SelectError {
    MapError::Malformed { path: path.into(), cause: cause.into() }.into()
}

fn snapshot_name(snapshot: &Snapshot) -> String {
    format!("{:016x}", Project::hash_entries(snapshot.entries()))
}
