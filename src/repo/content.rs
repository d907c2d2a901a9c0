//! Reads files' contents, and decides when the index's id for a working file can be trusted.

use std::borrow::Cow;
use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::bstr::ByteSlice;
use gix::filter::plumbing::pipeline::convert::ToGitOutcome;
use gix::index::entry::{Flags, Mode, stat};
use gix::worktree::stack::state::attributes::Source;

use super::snapshot::path_to_bytes;
use super::{BlobId, Entry, Repo, RepoError, Result};

/// Git's index, with the settings that say which parts of a stat count.
pub(super) struct Index {
    pub state: gix::index::File,
    options: stat::Options,
}

impl Index {
    pub fn load(git: &gix::Repository) -> Result<Index> {
        // Git does not verify the checksum either, and doing so would cost more than the rest of the load.
        let skip_checksum = true;
        let decoding = gix::index::decode::Options { thread_limit: Some(1), ..Default::default() };
        let state = gix::index::File::at_or_default(git.index_path(), git.object_hash(), skip_checksum, decoding)
            .map_err(RepoError::git("read git's index"))?;
        Ok(Index { state, options: git.stat_options().unwrap_or_default() })
    }

    /// Whether the file is certain to have the entry's content. Unlike git, this compares nanoseconds.
    pub fn vouches_for(&self, entry: &gix::index::Entry, file: &Metadata) -> bool {
        let known = &entry.stat;
        let written = self.state.timestamp();
        // An edit in the same clock tick as the index's own write would leave the same stat.
        let is_racy =
            (i64::from(known.mtime.secs), known.mtime.nsecs) >= (written.unix_seconds(), written.nanoseconds());
        // Git marks such an entry, once it has noticed, by a size of zero.
        let is_smudged = known.size == 0 && !entry.id.is_empty_blob();
        !is_racy
            && !is_smudged
            && entry.stage_raw() == 0
            && !entry.flags.contains(Flags::INTENT_TO_ADD)
            && file.is_symlink() == (entry.mode == Mode::SYMLINK)
            && known.size == file.len() as u32
            && file.modified().is_ok_and(|time| stat::Time::try_from(time).is_ok_and(|time| time == known.mtime))
            && self.same_inode(known, file)
    }

    /// Catches edits that restore the modification time. Some clients, such as JGit, leave these fields zero.
    #[cfg(unix)]
    fn same_inode(&self, known: &gix::index::entry::Stat, file: &Metadata) -> bool {
        use std::os::unix::fs::MetadataExt;
        let changed = stat::Time { secs: file.ctime() as u32, nsecs: file.ctime_nsec() as u32 };
        (!self.options.trust_ctime || known.ctime.secs == 0 || known.ctime == changed)
            && (!self.options.check_stat || known.ino == 0 || known.ino == file.ino() as u32)
    }

    #[cfg(not(unix))]
    fn same_inode(&self, known: &gix::index::entry::Stat, file: &Metadata) -> bool {
        let created = file.created().ok().and_then(|time| stat::Time::try_from(time).ok());
        !self.options.trust_ctime || known.ctime.secs == 0 || created == Some(known.ctime)
    }
}

impl Repo {
    /// The content of an entry of any snapshot, with line endings as git stores them. Safe to call in parallel.
    ///
    /// A file that was edited after it was listed is never returned under its old id.
    pub fn read(&self, entry: &Entry) -> Result<Vec<u8>> {
        let path = [self.git_prefix(), path_to_bytes(&entry.path)].concat();
        let index = self.index.get_or_init(|| self.with_git(Index::load).ok().map(Arc::new)).as_deref();
        if let Some(bytes) = index.and_then(|index| self.read_clean(index, &path, entry.blob)) {
            return Ok(bytes);
        }
        self.with_git(|git| {
            let stored = git.try_find_object(entry.blob.to_git()).map_err(RepoError::git("read a file from git"))?;
            if let Some(object) = stored.filter(|object| object.kind.is_blob()) {
                return Ok(object.detach().data);
            }
            let file = self.on_disk(&path);
            if file.symlink_metadata().is_ok_and(|file| file.is_dir()) {
                return Ok(format!("Subproject commit {}\n", entry.blob).into_bytes());
            }
            let has_id = |bytes: &Vec<u8>| BlobId::of(bytes) == entry.blob;
            let raw = read_raw(&file).ok().filter(has_id);
            raw.or_else(|| Filters::new(git, index?).apply(&file, &path).filter(has_id))
                .ok_or_else(|| RepoError::MissingBlob { path: entry.path.clone(), blob: entry.blob })
        })
    }

    /// Reading the working file is several times cheaper than unpacking the blob.
    fn read_clean(&self, index: &Index, path: &[u8], blob: BlobId) -> Option<Vec<u8>> {
        let entry = index.state.entry_by_path(path.as_bstr()).filter(|entry| BlobId::from_git(&entry.id) == blob)?;
        let mut file = File::open(self.on_disk(path)).ok()?;
        let mut bytes = vec![0; entry.stat.size as usize];
        file.read_exact(&mut bytes).ok()?;
        // The stat comes last, so that an edit during the read is seen.
        let metadata = file.metadata().ok()?;
        let is_clean = index.vouches_for(entry, &metadata) && metadata.len() == bytes.len() as u64;
        let may_be_converted = memchr::memchr(b'\r', &bytes).is_some();
        (is_clean && !may_be_converted).then_some(bytes)
    }
}

/// The conversions that `git add` applies: line endings, `ident`, encodings and clean filters.
pub(super) struct Filters<'a> {
    git: &'a gix::Repository,
    index: &'a Index,
    /// Built on first use; `None` inside if git's settings for it are broken.
    pipeline: Option<Option<gix::filter::Pipeline<'a>>>,
}

impl<'a> Filters<'a> {
    pub fn new(git: &'a gix::Repository, index: &'a Index) -> Self {
        Self { git, index, pipeline: None }
    }

    /// The converted content, or `None` if no conversion applies. A filter that fails counts as none, which can only
    /// make the file look changed.
    pub fn apply(&mut self, file: &Path, path: &[u8]) -> Option<Vec<u8>> {
        let pipeline = self.pipeline.get_or_insert_with(|| {
            let attributes = self.git.attributes_only(&self.index.state, Source::WorktreeThenIdMapping).ok()?;
            gix::filter::Pipeline::new(self.git, attributes.detach()).ok()
        });
        match pipeline.as_mut()?.convert_to_git(File::open(file).ok()?, &native_path(path), &self.index.state).ok()? {
            ToGitOutcome::Unchanged(_) => None,
            ToGitOutcome::Buffer(bytes) => Some(bytes.to_vec()),
            ToGitOutcome::Process(mut output) => {
                let mut bytes = Vec::new();
                output.read_to_end(&mut bytes).ok().map(|_| bytes)
            }
        }
    }
}

/// A file's bytes, or a symbolic link's target.
pub(super) fn read_raw(file: &Path) -> io::Result<Vec<u8>> {
    if !file.symlink_metadata()?.is_symlink() {
        return fs::read(file);
    }
    let target = fs::read_link(file)?.into_os_string().into_encoded_bytes();
    Ok(gix::path::to_unix_separators_on_windows(target.as_bstr()).to_vec())
}

/// The id of a file's bytes as they are, computed without holding them in memory.
pub(super) fn hash_raw(file: &Path) -> io::Result<BlobId> {
    let mut file = File::open(file)?;
    let mut hasher = gix::hash::io::Write::new(io::sink(), gix::hash::Kind::Sha1);
    hasher.hash.update(&gix::objs::encode::loose_header(gix::objs::Kind::Blob, file.metadata()?.len()));
    io::copy(&mut file, &mut hasher)?;
    Ok(BlobId::from_git(&hasher.hash.try_finalize().map_err(io::Error::other)?))
}

pub(super) fn native_path(path: &[u8]) -> Cow<'_, Path> {
    gix::path::from_bstr(path.as_bstr()).unwrap_or_else(|_| PathBuf::from(path.to_str_lossy().into_owned()).into())
}
