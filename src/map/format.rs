//! The map file, as `docs/map.md` describes it. Every later release must open what this writes.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{About, Access, FileCoverage, Map, MappedFile, Record, Surprise};
use crate::graph::{Key, Reading, Tree};

const MAGIC: &[u8; 12] = b"testreachmap";
const VERSION: u32 = 1;

// After the magic, the header has the version, a checksum of all that follows it, and where the table of contents starts.
const VERSION_AT: Range<usize> = 12..16;
const CHECKSUM_AT: Range<usize> = 16..24;
const CONTENTS_AT: Range<usize> = 24..32;
const HEADER: usize = CONTENTS_AT.end;

/// A larger map is refused.
pub const MAX_MAP_BYTES: u64 = 4 << 30;

#[derive(Debug, thiserror::Error)]
pub enum MapError {
    #[error("cannot read the map {path}: {cause}; name another with --map, or use --no-map")]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("the map {path} is damaged or cut short; delete it and run `testreach record`, or use --no-map")]
    Damaged { path: PathBuf },
    #[error("the map {path} has format {version}, from a newer testreach than {}; upgrade, or use --no-map", env!("CARGO_PKG_VERSION"))]
    Newer { path: PathBuf, version: u32 },
    #[error("the map {path} is larger than the limit of {limit} MB; split it by module, or use --no-map")]
    TooLarge { path: PathBuf, limit: u64 },
    #[error("{path} is not a map that testreach can read: {cause}; export it again, or use --no-map")]
    Malformed { path: PathBuf, cause: String },
}

/// Where something that is decoded on demand lies in the file.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Part {
    start: u64,
    length: u64,
}

pub(super) enum Bytes {
    Built(Vec<u8>),
    Mapped(memmap2::Mmap),
}

impl Bytes {
    fn all(&self) -> &[u8] {
        match self {
            Self::Built(bytes) => bytes,
            Self::Mapped(bytes) => bytes,
        }
    }

    /// The checksum has been verified, so a part can only fail to decode by being empty.
    pub fn decode<T: DeserializeOwned + Default>(&self, part: Part) -> T {
        let bytes = self.all().get(part.start as usize..).and_then(|rest| rest.get(..part.length as usize));
        bytes.and_then(|bytes| postcard::from_bytes(bytes).ok()).unwrap_or_default()
    }
}

#[derive(Serialize, Deserialize)]
struct Contents {
    about: About,
    files: Vec<MappedFile>,
    tests: Vec<(Key, u32)>,
    modules: Vec<String>,
    records: Part,
    accesses: Part,
    surprises: Part,
}

/// A map's content apart from its files.
pub(super) struct Draft {
    pub about: About,
    pub records: Vec<Record>,
    pub accesses: Vec<Access>,
    pub surprises: Vec<Surprise>,
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_vec(value).expect("plain data")
}

fn number(little_endian: &[u8]) -> u64 {
    little_endian.iter().rev().fold(0, |number, byte| (number << 8) | u64::from(*byte))
}

pub fn is_native(start: &[u8]) -> bool {
    start.starts_with(MAGIC)
}

impl Map {
    /// `coverage` gives that of each source file of `tree`.
    pub(super) fn assemble(tree: &Tree, draft: Draft, coverage: impl Fn(u32) -> FileCoverage + Sync) -> Self {
        let mut files: Vec<u32> = tree.files().collect();
        files.sort_unstable_by_key(|file| tree.path(*file));
        let is_source = |file: u32| tree.unit(file).traits.reading() == Reading::Source;
        let encoded: Vec<Vec<u8>> =
            files.par_iter().map(|&file| if is_source(file) { encode(&coverage(file)) } else { Vec::new() }).collect();
        let mut bytes = vec![0; HEADER];
        let mut add = |part: &[u8]| {
            bytes.extend_from_slice(part);
            Part { start: (bytes.len() - part.len()) as u64, length: part.len() as u64 }
        };
        let mapped = |(&file, coverage): (&u32, &Vec<u8>)| {
            let entry = tree.entry(file);
            MappedFile {
                path: entry.path.clone(),
                blob: entry.blob.0,
                digest: tree.unit(file).traits.digest,
                coverage: add(coverage),
            }
        };
        let files = files.iter().zip(&encoded).map(mapped).collect();
        let mut modules: Vec<String> = draft.records.iter().map(|record| record.id.module.clone()).collect();
        modules.sort_unstable();
        modules.dedup();
        let test = |Record { id, .. }: &Record| {
            (Key::test(&id.class, &id.method), modules.binary_search(&id.module).unwrap_or(0) as u32)
        };
        let contents = Contents {
            about: draft.about,
            files,
            tests: draft.records.iter().map(test).collect(),
            modules,
            records: add(&encode(&draft.records)),
            accesses: add(&encode(&draft.accesses)),
            surprises: add(&encode(&draft.surprises)),
        };
        let start = add(&encode(&contents)).start;
        bytes[..MAGIC.len()].copy_from_slice(MAGIC);
        bytes[VERSION_AT].copy_from_slice(&VERSION.to_le_bytes());
        bytes[CONTENTS_AT].copy_from_slice(&start.to_le_bytes());
        let checksum = xxh3_64(&bytes[CHECKSUM_AT.end..]);
        bytes[CHECKSUM_AT].copy_from_slice(&checksum.to_le_bytes());
        Self::from_contents(contents, Bytes::Built(bytes))
    }

    fn from_contents(contents: Contents, bytes: Bytes) -> Self {
        let Contents { about, files, tests, modules, records, accesses, surprises } = contents;
        Self { about, files, tests, modules, records, accesses, surprises, bytes }
    }

    pub fn open(path: &Path) -> Result<Self, MapError> {
        let unreadable = |cause| MapError::Unreadable { path: path.into(), cause };
        let damaged = || MapError::Damaged { path: path.into() };
        let file = File::open(path).map_err(unreadable)?;
        if file.metadata().map_err(unreadable)?.len() > MAX_MAP_BYTES {
            return Err(MapError::TooLarge { path: path.into(), limit: MAX_MAP_BYTES >> 20 });
        }
        // SAFETY: maps are replaced by renaming and never written in place.
        let bytes = unsafe { memmap2::Mmap::map(&file) }.map_err(unreadable)?;
        let header = bytes.get(..HEADER).filter(|header| is_native(header)).ok_or_else(damaged)?;
        match number(&header[VERSION_AT]) as u32 {
            VERSION if number(&header[CHECKSUM_AT]) == xxh3_64(&bytes[CHECKSUM_AT.end..]) => {}
            version if version > VERSION => return Err(MapError::Newer { path: path.into(), version }),
            _ => return Err(damaged()),
        }
        let contents =
            bytes.get(number(&header[CONTENTS_AT]) as usize..).and_then(|table| postcard::from_bytes(table).ok());
        Ok(Self::from_contents(contents.ok_or_else(damaged)?, Bytes::Mapped(bytes)))
    }

    /// Tells this map from any other.
    pub fn checksum(&self) -> u64 {
        number(&self.bytes.all()[CHECKSUM_AT])
    }

    /// Replaces the file at `path` in one step, so that a failure leaves the old map whole.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        crate::repo::replace_file(path, self.bytes.all())
    }
}
