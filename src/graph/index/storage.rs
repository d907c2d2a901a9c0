//! An index as bytes: its sections in any order, and then a table of them.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use bytemuck::{Pod, Zeroable};
use memmap2::{Mmap, MmapMut};

use super::{Index, SECTIONS, Section, build};
use crate::graph::tree::Tree;
use crate::syntax::{hash_text, mix};

const ALIGNMENT: u64 = 8;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Table {
    /// Tells this build of testreach from others, whose analysis may differ.
    writer: u64,
    /// The modification time that the file was given. Any later write changes it, so damage shows without
    /// reading the whole file.
    sealed: u64,
    /// Where this table starts.
    position: u64,
    /// Where each section starts and ends.
    sections: [[u64; 2]; SECTIONS],
}

pub(super) trait Sink: Write + Send {
    /// Returns once what was written would survive a loss of power.
    fn settle(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Sink for &mut Vec<u8> {}

impl Sink for BufWriter<&File> {
    fn settle(&mut self) -> io::Result<()> {
        self.flush().and_then(|()| self.get_ref().sync_data())
    }
}

pub(super) struct Writer<S> {
    sink: S,
    table: Table,
}

impl<S: Sink> Writer<S> {
    pub fn section<'a>(&mut self, section: Section, pieces: impl IntoIterator<Item = &'a [u8]>) -> io::Result<()> {
        let (start, mut end) = (self.table.position, self.table.position);
        for piece in pieces {
            self.sink.write_all(piece)?;
            end += piece.len() as u64;
        }
        self.table.sections[section as usize] = [start, end];
        self.table.position = end.next_multiple_of(ALIGNMENT);
        self.sink.write_all(&[0; ALIGNMENT as usize][..(self.table.position - end) as usize])
    }

    pub fn settle(&mut self) -> io::Result<()> {
        self.sink.settle()
    }
}

fn write(tree: &Tree, sink: impl Sink, sealed: u64) -> io::Result<()> {
    let mut out = Writer { sink, table: Table { writer: writer(), sealed, ..Table::zeroed() } };
    build::write(tree, &mut out)?;
    out.sink.write_all(bytemuck::bytes_of(&out.table))?;
    out.settle()
}

pub(super) fn writer() -> u64 {
    let build = std::env::current_exe().and_then(fs::metadata).ok();
    let stamp = build.map_or(0, |build| mix(build.len(), seconds(build.modified().unwrap_or(UNIX_EPOCH))));
    mix(hash_text(env!("CARGO_PKG_VERSION")), stamp)
}

fn seconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_secs())
}

impl Index {
    /// Indexes a tree without storing it.
    pub fn of(tree: &Tree) -> io::Result<Self> {
        let mut written = Vec::new();
        write(tree, &mut written, 0)?;
        let mut bytes = MmapMut::map_anon(written.len())?;
        bytes.copy_from_slice(&written);
        Self::from_bytes(bytes.make_read_only()?, 0).ok_or_else(|| io::ErrorKind::InvalidData.into())
    }

    pub(super) fn save(tree: &Tree, file: &File) -> io::Result<()> {
        // In the past, so that a write within this second shows; even, since some file systems count in twos.
        let sealed = seconds(SystemTime::now()).saturating_sub(2) & !1;
        write(tree, BufWriter::with_capacity(1 << 20, file), sealed)?;
        file.set_modified(UNIX_EPOCH + Duration::from_secs(sealed))
    }

    pub(super) fn open(file: &File) -> Option<Self> {
        let sealed = seconds(file.metadata().ok()?.modified().ok()?);
        // SAFETY: indexes are replaced by renaming and never written in place.
        Self::from_bytes(unsafe { Mmap::map(file) }.ok()?, sealed)
    }

    fn from_bytes(bytes: Mmap, sealed: u64) -> Option<Self> {
        let position = bytes.len().checked_sub(size_of::<Table>())?;
        let table: Table = *bytemuck::try_from_bytes(&bytes[position..]).ok()?;
        if table.writer != writer() || table.sealed != sealed || table.position != position as u64 {
            return None;
        }
        let sections = table.sections.map(|[start, end]| start as usize..end as usize);
        let contents = postcard::from_bytes(bytes.get(sections[Section::Contents as usize].clone())?).ok()?;
        Some(Self { bytes: Some(bytes), sections, contents })
    }
}
