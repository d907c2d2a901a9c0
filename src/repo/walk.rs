//! Walks the checkout in parallel, beside the index. Each folder is read once and each tracked file costs one stat.

use std::fs::{self, DirEntry};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use gix::bstr::ByteSlice;
use gix::glob::pattern::Case;
use gix::ignore::Search;
use rayon::prelude::*;

use super::content::{Index, native_path};
use super::{Repo, RepoError, Result, STATE_DIR};

/// What lies on disk. Paths are relative to the repository, and numbers are positions in the index.
#[derive(Default)]
pub(super) struct Found {
    /// Files that have the index's id.
    pub clean: Vec<usize>,
    /// Files and repositories whose id must be computed.
    pub unknown: Vec<Unknown>,
}

pub(super) struct Unknown {
    pub path: Vec<u8>,
    pub kind: Kind,
    pub tracked: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    File,
    Link,
    Repository,
}

/// The ignore rules of a folder and of those around it.
struct Ignores<'a> {
    rules: Search,
    outer: Option<&'a Ignores<'a>>,
}

struct Folder {
    /// Empty, or with a `/` at its end.
    path: Vec<u8>,
    /// The part of the index that lies below it.
    tracked: std::ops::Range<usize>,
    is_ignored: bool,
}

pub(super) struct Walk<'a> {
    repo: &'a Repo,
    index: &'a Index,
    prefix: Vec<u8>,
    pub case: Case,
}

impl<'a> Walk<'a> {
    pub fn new(repo: &'a Repo, index: &'a Index) -> Self {
        let folds_case = repo.with_git(|git| git.config_snapshot().boolean("core.ignoreCase")).unwrap_or(false);
        Self { repo, index, prefix: repo.git_prefix(), case: if folds_case { Case::Fold } else { Case::Sensitive } }
    }

    pub fn run(&self) -> Result<Found> {
        let rules = self.repo.with_git(|git| {
            let named = git.config_snapshot().trusted_path("core.excludesFile").ok().flatten();
            let users_rules = named
                .map(|path| path.as_path().to_owned())
                .or_else(|| gix::path::env::xdg_config("ignore", &mut gix::path::env::var));
            // Rules that cannot be read ignore nothing, which only widens the change.
            Search::from_git_dir(git.common_dir(), users_rules, &mut Vec::new(), Default::default()).unwrap_or_default()
        });
        let top = Folder { path: Vec::new(), tracked: 0..self.index.state.entries().len(), is_ignored: false };
        self.visit(&top, &Ignores { rules, outer: None })
    }

    fn visit(&self, folder: &Folder, outer: &Ignores<'_>) -> Result<Found> {
        let mut found = Found::default();
        let dir = self.repo.on_disk(&folder.path);
        let children: Vec<(Vec<u8>, DirEntry)> = match list(&dir) {
            Ok(children) => children,
            Err(error) if folder.tracked.is_empty() || error.kind() == ErrorKind::NotFound => return Ok(found),
            Err(cause) => return Err(RepoError::Io { path: dir, cause }),
        };
        let has = |wanted: &[u8]| children.iter().any(|(name, _)| name == wanted);
        if folder.tracked.is_empty() && folder.path.len() > self.prefix.len() && has(b".git") {
            // Another worktree of a repository is a copy of the project, not a part of it.
            if !is_linked_worktree(&dir) {
                let path = folder.path[..folder.path.len() - 1].to_vec();
                found.unknown.push(Unknown { path, kind: Kind::Repository, tracked: None });
            }
            return Ok(found);
        }
        let own = has(b".gitignore").then(|| Ignores { rules: rules_in(&dir, &folder.path), outer: Some(outer) });
        let ignores = own.as_ref().unwrap_or(outer);

        let mut folders = Vec::new();
        let mut path = folder.path.clone();
        for (name, child) in children {
            path.truncate(folder.path.len());
            path.extend_from_slice(&name);
            let Ok(file_type) = child.file_type() else { continue };
            if name == b".git" || name == STATE_DIR.as_bytes() || !self.is_on_the_way(&path) {
                continue;
            }
            let tracked = self.position(folder, &path);
            let entry = tracked.map(|position| &self.index.state.entries()[position]);
            let is_ignored = || folder.is_ignored || self.is_ignored(ignores, &path, file_type.is_dir());
            if file_type.is_dir() && entry.is_some_and(|entry| entry.mode.is_submodule()) {
                found.unknown.push(Unknown { path: path.clone(), kind: Kind::Repository, tracked });
            } else if file_type.is_dir() {
                let below = self.subfolder(folder, &path, is_ignored());
                if !below.is_ignored || !below.tracked.is_empty() {
                    folders.push(below);
                }
            } else if entry.is_some_and(|entry| child.metadata().is_ok_and(|file| self.index.vouches_for(entry, &file)))
            {
                found.clean.extend(tracked);
            } else if (file_type.is_file() || file_type.is_symlink()) && (tracked.is_some() || !is_ignored()) {
                let kind = if file_type.is_symlink() { Kind::Link } else { Kind::File };
                found.unknown.push(Unknown { path: path.clone(), kind, tracked });
            }
        }

        let below: Result<Vec<Found>> = folders.par_iter().map(|folder| self.visit(folder, ignores)).collect();
        for mut more in below? {
            found.clean.append(&mut more.clean);
            found.unknown.append(&mut more.unknown);
        }
        Ok(found)
    }

    /// Whether a path is in the project, or is a folder that leads to it.
    fn is_on_the_way(&self, path: &[u8]) -> bool {
        path.starts_with(&self.prefix) || self.prefix.strip_prefix(path).is_some_and(|rest| rest.starts_with(b"/"))
    }

    /// The position in the index of the first entry of the folder that does not sort before `path`.
    fn seek(&self, folder: &Folder, path: &[u8]) -> usize {
        let state = &self.index.state;
        let skip = folder.path.len();
        let entries = &state.entries()[folder.tracked.clone()];
        folder.tracked.start + entries.partition_point(|entry| entry.path(state).get(skip..) < path.get(skip..))
    }

    fn position(&self, folder: &Folder, path: &[u8]) -> Option<usize> {
        let state = &self.index.state;
        let position = self.seek(folder, path);
        (state.entries().get(position)?.path(state) == path).then_some(position)
    }

    fn subfolder(&self, folder: &Folder, path: &[u8], is_ignored: bool) -> Folder {
        // `0` is the byte after `/`.
        let end = self.seek(folder, &[path, b"0"].concat());
        let path = [path, b"/"].concat();
        Folder { tracked: self.seek(folder, &path)..end, path, is_ignored }
    }

    fn is_ignored(&self, ignores: &Ignores<'_>, path: &[u8], is_dir: bool) -> bool {
        std::iter::successors(Some(ignores), |ignores| ignores.outer)
            .find_map(|ignores| ignores.rules.pattern_matching_relative_path(path.as_bstr(), Some(is_dir), self.case))
            .is_some_and(|rule| !rule.pattern.is_negative())
    }
}

fn list(dir: &Path) -> std::io::Result<Vec<(Vec<u8>, DirEntry)>> {
    fs::read_dir(dir)?.map(|child| child.map(|child| (child.file_name().into_encoded_bytes(), child))).collect()
}

/// The rules of the `.gitignore` in `dir`, whose path in the repository is `path`.
fn rules_in(dir: &Path, path: &[u8]) -> Search {
    let mut rules = Search::default();
    let source: PathBuf = native_path(path).join(".gitignore");
    let added = fs::read(dir.join(".gitignore"))
        .and_then(|bytes| rules.add_patterns_buffer(&bytes, source, Some(Path::new("")), Default::default()));
    added.map(|()| rules).unwrap_or_default()
}

fn is_linked_worktree(dir: &Path) -> bool {
    fs::read(dir.join(".git")).is_ok_and(|pointer| pointer.contains_str("/worktrees/"))
}
