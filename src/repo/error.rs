use std::io;
use std::path::PathBuf;

use super::BlobId;

#[derive(Debug, thiserror::Error)]
pub enum RepoError {
    #[error(
        "{} is not inside a git repository that can be opened ({cause}); \
         run testreach in a checkout, or create one with `git init` and commit",
        .dir.display()
    )]
    NoRepository { dir: PathBuf, cause: String },
    #[error("{} is a bare repository; run testreach in a checkout of it (`git worktree add`)", .0.display())]
    Bare(PathBuf),
    #[error("the current branch has no commits, so there is nothing to compare with; commit once and run again")]
    NoCommits,
    #[error("`{revision}` is not a commit in this repository; {advice}")]
    UnknownRevision { revision: String, advice: String },
    /// The clone is partial or damaged, or the working file was edited after it was listed.
    #[error(
        "version {blob:.7} of {path} is neither in this clone nor in the working tree; \
         run again if the file was just saved, or fetch without `--filter` if the clone is partial"
    )]
    MissingBlob { path: String, blob: BlobId },
    #[error("cannot read {}: {cause}", .path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("cannot {action}: {cause}; see whether `git status` and `git fsck` succeed here")]
    Git { action: &'static str, cause: String },
}

impl RepoError {
    /// For `map_err`: wraps a failure of gix.
    pub(super) fn git(action: &'static str) -> impl Fn(gix::Error) -> Self {
        move |error| Self::Git { action, cause: error.probable_cause().to_string() }
    }
}
