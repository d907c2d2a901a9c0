//! Lists the working tree as `git add --all` would record it.

use std::io::{self, ErrorKind};
use std::sync::Arc;

use gix::bstr::ByteSlice;
use gix::glob::pattern::Case;
use gix::index::entry::{Flags, Mode};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::content::{Filters, Index, hash_raw, read_raw};
use super::snapshot::Listing;
use super::walk::{Found, Kind, Unknown, Walk};
use super::{BlobId, Repo, RepoError, Result, Snapshot};

impl Repo {
    /// The project's files as they are on disk: staged, unstaged and untracked, but not ignored.
    ///
    /// Files that a sparse checkout leaves out are listed with the index's id.
    pub fn working_tree(&self) -> Result<Snapshot> {
        let index = Arc::new(self.with_git(Index::load)?);
        self.index.get_or_init(|| Some(index.clone()));
        let walk = Walk::new(self, &index);
        let mut found = walk.run()?;
        let mut is_clean = vec![false; index.state.entries().len()];
        found.clean.iter().for_each(|&position| is_clean[position] = true);
        if walk.case == Case::Fold {
            adopt_tracked_spelling(&index, &is_clean, &mut found);
        }

        let prefix = self.git_prefix();
        // These come first, so that a file on disk wins over the index's entry for it.
        let mut listing = self.hash_all(&index, &found.unknown, &prefix)?;
        listing.entries.reserve(is_clean.len());
        for (entry, is_clean) in index.state.entries().iter().zip(is_clean) {
            let Some(path) = entry.path(&index.state).strip_prefix(prefix.as_slice()) else { continue };
            if entry.mode.is_sparse() {
                listing.append(self.list_tree(entry.id, path)?);
            } else if is_clean || entry.flags.contains(Flags::SKIP_WORKTREE) {
                listing.push(path, BlobId::from_git(&entry.id), entry.mode == Mode::SYMLINK);
            }
        }
        Ok(listing.finish())
    }

    fn hash_all(&self, index: &Index, files: &[Unknown], prefix: &[u8]) -> Result<Listing> {
        // Each batch sets up git's filters once.
        let batch_size = files.len().div_ceil(2 * rayon::current_num_threads()).max(8);
        let batches = files.par_chunks(batch_size).map(|batch| {
            self.with_git(|git| {
                let mut filters = Filters::new(git, index);
                let mut listing = Listing::default();
                for file in batch {
                    let tracked = file.tracked.map(|position| index.state.entry(position));
                    let name: &[u8] = tracked.map_or(&file.path, |entry| entry.path(&index.state));
                    let Some(path) = name.strip_prefix(prefix) else { continue };
                    let staged = tracked.map(|entry| BlobId::from_git(&entry.id));
                    match self.hash(file, staged, &mut filters) {
                        Ok(blob) => listing.push(path, blob, file.kind == Kind::Link),
                        Err(error) if error.kind() == ErrorKind::NotFound => {}
                        Err(cause) => return Err(RepoError::Io { path: self.on_disk(&file.path), cause }),
                    }
                }
                Ok(listing)
            })
        });
        let mut all = Listing::default();
        batches.collect::<Result<Vec<_>>>()?.into_iter().for_each(|listing| all.append(listing));
        Ok(all)
    }

    fn hash(&self, file: &Unknown, staged: Option<BlobId>, filters: &mut Filters<'_>) -> io::Result<BlobId> {
        let on_disk = self.on_disk(&file.path);
        match file.kind {
            Kind::Link => Ok(BlobId::of(&read_raw(&on_disk)?)),
            Kind::File => {
                let raw = hash_raw(&on_disk)?;
                if Some(raw) == staged {
                    return Ok(raw);
                }
                Ok(filters.apply(&on_disk, &file.path).map_or(raw, |converted| BlobId::of(&converted)))
            }
            Kind::Repository => match (staged, Repo::open(&on_disk)) {
                (Some(commit), _) if !on_disk.join(".git").exists() => Ok(commit),
                // One that cannot be read gets an id that equals no commit, and so counts as changed.
                (_, inner) => Ok(inner
                    .ok()
                    .filter(|inner| inner.workdir == on_disk)
                    .and_then(|inner| inner.id_as_submodule().ok())
                    .unwrap_or_default()),
            },
        }
    }

    /// The checked-out commit or, if there are edits, an id that follows them.
    fn id_as_submodule(&self) -> Result<BlobId> {
        let head = self.resolve("HEAD")?;
        let files = self.working_tree()?;
        if files == self.snapshot(head)? {
            return Ok(BlobId(head.0));
        }
        let listing: String = files.entries().iter().map(|entry| format!("{} {}\n", entry.blob, entry.path)).collect();
        Ok(BlobId::of(listing.as_bytes()))
    }
}

/// Where letter case does not count, a file keeps the name under which git tracks it.
fn adopt_tracked_spelling(index: &Index, is_clean: &[bool], found: &mut Found) {
    let mut unseen: FxHashMap<Vec<u8>, usize> = (0..is_clean.len())
        .filter(|&position| !is_clean[position])
        .map(|position| (index.state.entry(position).path(&index.state).to_lowercase(), position))
        .collect();
    for file in found.unknown.iter().filter(|file| file.tracked.is_some()) {
        unseen.remove(&file.path.to_lowercase());
    }
    for file in found.unknown.iter_mut().filter(|file| file.tracked.is_none()) {
        file.tracked = unseen.remove(&file.path.to_lowercase());
    }
}
