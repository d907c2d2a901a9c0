//! Names commits and lists their files without a checkout.

use gix::objs::tree::EntryKind;
use rayon::prelude::*;

use super::snapshot::Listing;
use super::{BlobId, CommitId, Repo, RepoError, Result, STATE_DIR, Snapshot};

impl Repo {
    /// The commit that a revision such as `main`, `HEAD~2`, a tag or a hash names.
    pub fn resolve(&self, revision: &str) -> Result<CommitId> {
        let revision = revision.trim();
        self.try_resolve(revision).ok_or_else(|| {
            if self.with_git(|git| git.head().is_ok_and(|head| head.is_unborn())) {
                return RepoError::NoCommits;
            }
            let advice = if self.try_resolve(&format!("origin/{revision}")).is_some() {
                format!("did you mean `origin/{revision}`?")
            } else if self.is_shallow() {
                "the clone is shallow: fetch that branch, or more history with `git fetch --unshallow`".to_owned()
            } else {
                "name one branch, tag or hash, and `git fetch` it first if it is someone else's".to_owned()
            };
            RepoError::UnknownRevision { revision: revision.to_owned(), advice }
        })
    }

    pub(super) fn try_resolve(&self, revision: &str) -> Option<CommitId> {
        self.with_git(|git| {
            let commit = git.rev_parse_single(revision).ok()?.object().ok()?.peel_to_commit().ok()?;
            Some(CommitId::from_git(&commit.id))
        })
    }

    pub(super) fn is_shallow(&self) -> bool {
        self.with_git(|git| git.is_shallow().unwrap_or(false))
    }

    /// The parents that a commit names, first parent first. In a shallow clone they may be absent.
    pub fn parents(&self, commit: CommitId) -> Result<Vec<CommitId>> {
        self.with_git(|git| {
            let commit = git.find_commit(commit.to_git()).map_err(RepoError::git("read a commit"))?;
            Ok(commit.parent_ids().map(|id| CommitId::from_git(&id)).collect())
        })
    }

    /// The id of the project's folder in a commit: equal ids mean equal snapshots.
    pub fn tree_id(&self, commit: CommitId) -> Result<BlobId> {
        let id = self.with_git(|git| {
            let commit = git.find_commit(commit.to_git())?;
            if self.prefix.is_empty() {
                return Ok(commit.tree_id()?.detach());
            }
            let folder = commit.tree()?.lookup_entry(self.prefix.split('/'))?.filter(|entry| entry.mode().is_tree());
            Ok(folder.map_or_else(|| gix::ObjectId::empty_tree(git.object_hash()), |entry| entry.object_id()))
        });
        Ok(BlobId::from_git(&id.map_err(RepoError::git("read a commit"))?))
    }

    /// The project's files in a commit.
    pub fn snapshot(&self, commit: CommitId) -> Result<Snapshot> {
        Ok(self.list_tree(self.tree_id(commit)?.to_git(), &[])?.finish())
    }

    /// Lists a tree whose path is `dir`: empty, or with a `/` at its end.
    pub(super) fn list_tree(&self, tree: gix::ObjectId, dir: &[u8]) -> Result<Listing> {
        let mut listing = Listing::default();
        let mut folders = Vec::new();
        self.with_git(|git| {
            for entry in git.find_tree(tree)?.decode()?.entries {
                match entry.mode.kind() {
                    EntryKind::Tree if entry.filename == STATE_DIR => {}
                    EntryKind::Tree => folders.push((entry.oid.to_owned(), [dir, entry.filename, b"/"].concat())),
                    kind => {
                        listing.push(
                            &[dir, entry.filename].concat(),
                            BlobId::from_git(entry.oid),
                            kind == EntryKind::Link,
                        );
                    }
                }
            }
            Ok(())
        })
        .map_err(RepoError::git("list a commit's files"))?;
        let below: Result<Vec<_>> = folders.par_iter().map(|(tree, dir)| self.list_tree(*tree, dir)).collect();
        below?.into_iter().for_each(|folder| listing.append(folder));
        Ok(listing)
    }
}
