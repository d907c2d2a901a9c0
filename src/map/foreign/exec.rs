//! JaCoCo's exec files. They hold probes, which only the class files tie to lines.

use std::collections::BTreeMap;
use std::path::Path;

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::{LineCoverage, TestLines, names};
use crate::map::MapError;

/// The magic number and the format's version.
const HEADER: [u8; 4] = [0xC0, 0xC0, 0x10, 0x07];

/// The sessions of any number of files.
#[derive(Default)]
pub struct Sessions {
    /// For each session, what may be its test's name.
    names: Vec<Vec<String>>,
    /// By class name and id, the sessions that hit each probe.
    classes: BTreeMap<(String, i64), Vec<RoaringBitmap>>,
}

/// A class whose probes are to be turned into lines.
pub struct ClassProbes {
    /// With slashes.
    pub name: String,
    /// JaCoCo's checksum of the class file.
    pub id: i64,
    pub probe_count: usize,
    /// Probes that the same sessions hit, with those sessions.
    pub groups: Vec<(Vec<usize>, RoaringBitmap)>,
}

/// What a class file says about a [`ClassProbes`].
pub struct ClassLines {
    /// Such as `shop/Cart.java`.
    pub source: String,
    /// Its lines with code, and those of each group. `None` when the class file is not the one that ran.
    pub lines: Option<(RoaringBitmap, Vec<RoaringBitmap>)>,
}

impl Sessions {
    pub fn add(&mut self, path: &Path) -> Result<(), MapError> {
        let bytes = std::fs::read(path).map_err(|cause| MapError::Unreadable { path: path.into(), cause })?;
        self.parse(Input(&bytes), path).map_err(|cause| MapError::Malformed { path: path.into(), cause: cause.into() })
    }

    fn parse(&mut self, mut input: Input<'_>, path: &Path) -> Result<(), &'static str> {
        let (first, mut with_data) = (self.names.len(), RoaringBitmap::new());
        while !input.0.is_empty() {
            match input.array::<1>()? {
                [0x01] if input.array()? == HEADER => {}
                [0x01] => return Err("it is from a JaCoCo before 0.7.5, or one that is newer than this testreach"),
                [0x10] => {
                    self.names.push(vec![input.text()?]);
                    input.array::<16>()?;
                }
                [0x11] => {
                    if self.names.len() == first {
                        self.names.push(Vec::new());
                    }
                    let (id, name, count) = (i64::from_be_bytes(input.array()?), input.text()?, input.count()?);
                    let (bits, session) = (input.take(count.div_ceil(8))?, self.names.len() as u32 - 1);
                    let probes = self.classes.entry((name, id)).or_default();
                    probes.resize(probes.len().max(count), RoaringBitmap::new());
                    for probe in (0..count).filter(|probe| bits[probe / 8] >> (probe % 8) & 1 == 1) {
                        probes[probe].insert(session);
                    }
                    with_data.insert(session);
                }
                _ => return Err("it is a damaged exec file"),
            }
        }
        // JaCoCo's merge lists all sessions and then the sum of their probes, which is not the last session's.
        let last = self.names.len().saturating_sub(1);
        if last > first && with_data.min() == Some(last as u32) {
            self.names[last].clear();
        }
        for (names, session) in self.names.iter_mut().zip(0..).skip(first) {
            if with_data.contains(session) { names.extend(names::in_path(path)) } else { names.clear() }
        }
        Ok(())
    }

    pub fn classes(&self) -> Vec<ClassProbes> {
        let class = |((name, id), probes): (&(String, i64), &Vec<RoaringBitmap>)| {
            let mut groups: BTreeMap<Vec<u32>, Vec<usize>> = BTreeMap::new();
            for (probe, sessions) in probes.iter().enumerate().filter(|(_, sessions)| !sessions.is_empty()) {
                groups.entry(sessions.iter().collect()).or_default().push(probe);
            }
            let groups = groups.into_iter().map(|(sessions, probes)| (probes, sessions.into_iter().collect()));
            ClassProbes { name: name.clone(), id: *id, probe_count: probes.len(), groups: groups.collect() }
        };
        self.classes.iter().map(class).collect()
    }

    /// `lines` has an entry for each of `classes`, `None` where no class file has its name. Also gives the sources
    /// that are left out, and so stay unknown, because a class file of theirs is not the one that ran.
    pub fn into_lines(self, classes: &[ClassProbes], lines: Vec<Option<ClassLines>>) -> (LineCoverage, Vec<String>) {
        let mismatches = lines.iter().flatten().filter(|class| class.lines.is_none());
        let mut mismatched: Vec<String> = mismatches.map(|class| class.source.clone()).collect();
        mismatched.sort_unstable();
        mismatched.dedup();
        let mut coverage = LineCoverage::default();
        let mut covered = vec![FxHashMap::<String, RoaringBitmap>::default(); self.names.len()];
        for (class, lines) in classes.iter().zip(lines) {
            let usable = lines.filter(|lines| mismatched.binary_search(&lines.source).is_err());
            let Some(ClassLines { source, lines: Some((coverable, of_groups)) }) = usable else { continue };
            for ((_, sessions), lines) in class.groups.iter().zip(of_groups) {
                sessions
                    .iter()
                    .for_each(|session| *covered[session as usize].entry(source.clone()).or_default() |= &lines);
            }
            *coverage.coverable.entry(source).or_default() |= coverable;
        }
        let sessions = self.names.into_iter().zip(covered).filter(|(_, covered)| !covered.is_empty());
        let test = |(names, covered)| TestLines { names, covered: Vec::from_iter(covered), ..TestLines::default() };
        coverage.tests = sessions.map(test).collect();
        (coverage, mismatched)
    }
}

struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn take(&mut self, length: usize) -> Result<&'a [u8], &'static str> {
        self.0.split_off(..length).ok_or("it is an exec file that was cut short")
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], &'static str> {
        Ok(self.take(N)?.try_into().expect("N bytes"))
    }

    fn text(&mut self) -> Result<String, &'static str> {
        let length = u16::from_be_bytes(self.array()?);
        Ok(String::from_utf8_lossy(self.take(length.into())?).into())
    }

    /// Seven bits a byte, the lowest first.
    fn count(&mut self) -> Result<usize, &'static str> {
        let mut count = 0;
        for shift in [0, 7, 14] {
            let [byte] = self.array()?;
            count |= usize::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Ok(count);
            }
        }
        Err("it is a damaged exec file")
    }
}
