//! Turns git and the working tree into snapshots: paths and blob ids.
//!
//! Nothing here writes to git's files or starts `git`. Ids are the ones that git would compute, so a commit's
//! snapshot equals that of its clean checkout, whatever line endings and filters are in force.

mod base;
mod ci;
mod commit;
mod content;
mod error;
mod merge_base;
mod paths;
mod project;
mod replace;
mod snapshot;
#[cfg(test)]
mod tests;
mod walk;
mod working_tree;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::{fs, io};

pub use base::Base;
pub use error::RepoError;
pub use paths::{file_name, file_stem, listed_service};
pub use replace::replace_file;
pub use snapshot::{BlobId, CommitId, Entry, Snapshot, differing_paths};

use content::Index;

pub type Result<T, E = RepoError> = std::result::Result<T, E>;

const STATE_DIR: &str = ".testreach";

/// A project inside a git checkout.
pub struct Repo {
    git: gix::ThreadSafeRepository,
    /// Idle handles, kept because each holds a cache of unpacked objects.
    handles: Mutex<Vec<gix::Repository>>,
    /// The first index that was read. It only vouches for files whose stat still matches, so it cannot go stale.
    index: OnceLock<Option<Arc<Index>>>,
    workdir: PathBuf,
    opened_in: PathBuf,
    root: PathBuf,
    prefix: String,
}

impl Repo {
    /// Opens the project that contains `dir`.
    pub fn open(dir: &Path) -> Result<Repo> {
        let canonical =
            |path: &Path| project::canonical(path).map_err(|cause| RepoError::Io { path: path.to_owned(), cause });
        let opened_in = canonical(dir)?;
        // `core.safecrlf` guards what `git add` stores; here it would only make hashing fail.
        let git = gix::ThreadSafeRepository::discover_opts(&opened_in, Default::default(), |options, _| {
            options.config_overrides(["core.safecrlf=false"])
        })
        .map_err(|error| RepoError::NoRepository {
            dir: opened_in.clone(),
            cause: error.probable_cause().to_string(),
        })?;
        let workdir = canonical(git.work_dir().ok_or_else(|| RepoError::Bare(git.git_dir().to_owned()))?)?;
        let root = project::find_root(&workdir, &opened_in).to_owned();
        let prefix = project::relative_to(&workdir, &root).unwrap_or_default();
        Ok(Repo { git, handles: Mutex::default(), index: OnceLock::new(), workdir, opened_in, root, prefix })
    }

    /// The project's folder: the outermost folder of the build, or else the top of the checkout.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The project's folder relative to the repository, with no `/` at its end; empty when they are the same.
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    /// The project's name for a path that a user typed, or `None` if it lies outside the project. The project
    /// itself is the empty string.
    ///
    /// A relative path is tried from the folder given to [`Repo::open`], from the project and from the top of the
    /// checkout; if it exists in none, the first counts. Backslashes separate folders on every system.
    pub fn relative_path(&self, typed: &Path) -> Option<String> {
        let with_slashes = PathBuf::from(typed.to_string_lossy().replace('\\', "/"));
        let mut readings = [typed, &with_slashes]
            .into_iter()
            .flat_map(|path| [&self.opened_in, &self.root, &self.workdir].map(|start| start.join(path)));
        let path = readings.find(|path| path.symlink_metadata().is_ok());
        let path = path.unwrap_or_else(|| self.opened_in.join(&with_slashes));
        project::relative_to(&self.root, &project::real_path(&path))
    }

    /// Where `.testreach/` is or would be, for readers that must not create it.
    pub fn state_path(&self) -> PathBuf {
        self.root.join(STATE_DIR)
    }

    /// Creates `.testreach/`, which git ignores and no snapshot lists.
    pub fn state_dir(&self) -> io::Result<PathBuf> {
        let dir = self.state_path();
        let ignore_file = dir.join(".gitignore");
        if !ignore_file.metadata().is_ok_and(|file| file.len() > 0) {
            fs::create_dir_all(&dir)?;
            fs::write(ignore_file, "*\n")?;
        }
        Ok(dir)
    }

    /// The project's folder as git spells it: empty, or with a `/` at its end.
    fn git_prefix(&self) -> Vec<u8> {
        if self.prefix.is_empty() { Vec::new() } else { format!("{}/", self.prefix).into_bytes() }
    }

    /// The file behind a path that is relative to the repository.
    fn on_disk(&self, path: &[u8]) -> PathBuf {
        self.workdir.join(content::native_path(path))
    }

    fn with_git<T>(&self, work: impl FnOnce(&gix::Repository) -> T) -> T {
        let handles = || self.handles.lock().unwrap_or_else(PoisonError::into_inner);
        let idle = handles().pop();
        let git = idle.unwrap_or_else(|| self.git.to_thread_local());
        let result = work(&git);
        handles().push(git);
        result
    }
}
