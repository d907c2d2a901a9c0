//! Reads other tools' per-test coverage. A file's content tells its format, whatever its name.

mod clover;
mod exec;
mod jacoco;
mod lines;
mod names;
mod teamscale;

use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

pub use exec::{ClassLines, ClassProbes, Sessions};
pub use lines::{LineCoverage, TestLines};

use super::MapError;
use super::recording::Recording;

/// A larger text file is refused, since decoding it takes several times its size.
const MAX_TEXT_BYTES: u64 = 1 << 30;

/// What a file of coverage is, as far as its first bytes tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Native,
    /// JaCoCo's probes, which mean nothing without the class files.
    Exec,
    Text,
}

/// Coverage that is not yet tied to a tree.
pub enum Foreign {
    /// Names its tests exactly, and its commit.
    Clover(Recording),
    Lines(LineCoverage),
}

pub fn kind(path: &Path) -> Result<Kind, MapError> {
    let mut start = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(64).read_to_end(&mut start));
    read.map_err(|cause| MapError::Unreadable { path: path.into(), cause })?;
    Ok(match () {
        () if super::is_native(&start) => Kind::Native,
        () if start.starts_with(&[0x01, 0xC0, 0xC0]) => Kind::Exec,
        () => Kind::Text,
    })
}

/// Reads a file of [`Kind::Text`].
pub fn read(path: &Path) -> Result<Foreign, MapError> {
    let unreadable = |cause| MapError::Unreadable { path: path.into(), cause };
    if std::fs::metadata(path).map_err(unreadable)?.len() > MAX_TEXT_BYTES {
        return Err(MapError::TooLarge { path: path.into(), limit: MAX_TEXT_BYTES >> 20 });
    }
    let bytes = std::fs::read(path).map_err(unreadable)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    parse(text.trim_start(), path).map_err(|cause| MapError::Malformed { path: path.into(), cause })
}

fn parse(text: &str, path: &Path) -> Result<Foreign, String> {
    #[derive(Deserialize)]
    struct Outline {
        tests: Vec<Test>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Test {
        uniform_path: Option<IgnoredAny>,
    }
    match text.chars().next() {
        Some('<') => jacoco::read(text, path).map(Foreign::Lines),
        Some('{') => match serde_json::from_str::<Outline>(text).map_err(|error| error.to_string())?.tests.first() {
            Some(Test { uniform_path: Some(_) }) => teamscale::read(text).map(Foreign::Lines),
            Some(_) => clover::read(text).map(Foreign::Clover),
            None => Err("it lists no tests".into()),
        },
        Some(_) => Err("it is not OpenClover's test-map.json, JaCoCo's XML or exec, or Teamscale's JSON".into()),
        None => Err("it is empty".into()),
    }
}
