//! Keeps a few indexes on disk. They are disposable: any doubt about one means that it is built again.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use bytemuck::{Pod, Zeroable};
use memmap2::{Mmap, MmapMut};

use super::{Index, SECTIONS, Section, build};
use crate::graph::tree::Tree;
use crate::syntax::{hash_text, mix};

const KEPT: usize = 4;
const EXTENSION: &str = "index";
const ALIGNMENT: usize = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    /// Tells this build of testreach from others, whose analysis may differ.
    writer: u64,
    /// The modification time that the file was given. Any later write changes it, so damage shows without
    /// reading the whole file.
    sealed: u64,
    lengths: [u64; SECTIONS],
}

type Sections<'a> = [Vec<&'a [u8]>; SECTIONS];

fn header(sections: &Sections<'_>, sealed: u64) -> Header {
    let lengths = sections.each_ref().map(|pieces| pieces.iter().map(|piece| piece.len() as u64).sum());
    Header { writer: writer(), sealed, lengths }
}

fn writer() -> u64 {
    let build = std::env::current_exe().and_then(fs::metadata).ok();
    let stamp = build.map_or(0, |build| mix(build.len(), seconds(build.modified().unwrap_or(UNIX_EPOCH))));
    mix(hash_text(env!("CARGO_PKG_VERSION")), stamp)
}

fn seconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_secs())
}

fn write(mut out: impl Write, header: &Header, sections: &Sections<'_>) -> io::Result<()> {
    out.write_all(bytemuck::bytes_of(header))?;
    for (pieces, length) in sections.iter().zip(header.lengths) {
        pieces.iter().try_for_each(|piece| out.write_all(piece))?;
        out.write_all(&[0; ALIGNMENT][..(length.next_multiple_of(ALIGNMENT as u64) - length) as usize])?;
    }
    out.flush()
}

fn total_length(header: &Header) -> Option<u64> {
    let mut padded = header.lengths.iter().map(|length| length.checked_next_multiple_of(ALIGNMENT as u64));
    padded.try_fold(size_of::<Header>() as u64, |total, length| total.checked_add(length?))
}

impl Index {
    pub(super) fn in_memory(sections: &Sections<'_>) -> io::Result<Self> {
        let header = header(sections, 0);
        let mut bytes = MmapMut::map_anon(total_length(&header).unwrap_or(0) as usize)?;
        write(&mut bytes[..], &header, sections)?;
        Self::from_bytes(bytes.make_read_only()?, 0).ok_or_else(|| io::ErrorKind::InvalidData.into())
    }

    fn open(file: &File) -> Option<Self> {
        let sealed = seconds(file.metadata().ok()?.modified().ok()?);
        // SAFETY: indexes are replaced by renaming and never written in place.
        Self::from_bytes(unsafe { Mmap::map(file) }.ok()?, sealed)
    }

    fn from_bytes(bytes: Mmap, sealed: u64) -> Option<Self> {
        let header: Header = *bytemuck::try_from_bytes(bytes.get(..size_of::<Header>())?).ok()?;
        if header.writer != writer() || header.sealed != sealed || total_length(&header)? != bytes.len() as u64 {
            return None;
        }
        let mut next = size_of::<Header>();
        let sections = header.lengths.map(|length| {
            let start = next;
            next += (length as usize).next_multiple_of(ALIGNMENT);
            start..start + length as usize
        });
        let contents = postcard::from_bytes(&bytes[sections[Section::Contents as usize].clone()]).ok()?;
        Some(Self { bytes: Some(bytes), sections, contents })
    }
}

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

    /// Indexes the tree. Where that cannot be stored, it is kept in memory and the reason is given too.
    pub fn store(&self, name: &str, tree: &Tree) -> io::Result<(Index, Option<io::Error>)> {
        build::with_sections(tree, |sections| match self.write(name, sections) {
            Ok(index) => Ok((index, None)),
            Err(error) => Ok((Index::in_memory(sections)?, Some(error))),
        })
    }

    fn write(&self, name: &str, sections: &Sections<'_>) -> io::Result<Index> {
        fs::create_dir_all(&self.folder)?;
        self.evict();
        // In the past, so that a write within this second shows; even, since some file systems count in twos.
        let sealed = seconds(SystemTime::now()).saturating_sub(2) & !1;
        let temporary = tempfile::NamedTempFile::new_in(&self.folder)?;
        write(BufWriter::with_capacity(1 << 20, temporary.as_file()), &header(sections, sealed), sections)?;
        temporary.as_file().sync_data()?;
        temporary.as_file().set_modified(UNIX_EPOCH + Duration::from_secs(sealed))?;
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
