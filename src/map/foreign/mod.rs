//! Reads other tools' per-test coverage.

mod clover;

use std::path::Path;

use super::MapError;
use super::recording::Recording;

/// A larger text file is refused, since decoding it takes several times its size.
const MAX_TEXT_BYTES: u64 = 1 << 30;

/// Reads a format that needs no class files.
pub fn read(path: &Path) -> Result<Recording, MapError> {
    let unreadable = |cause| MapError::Unreadable { path: path.into(), cause };
    if std::fs::metadata(path).map_err(unreadable)?.len() > MAX_TEXT_BYTES {
        return Err(MapError::TooLarge { path: path.into(), limit: MAX_TEXT_BYTES >> 20 });
    }
    let bytes = std::fs::read(path).map_err(unreadable)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    clover::read(&text).map_err(|cause| MapError::Malformed { path: path.into(), cause })
}

/// `m` for `m()`, `m(int)[1]`, `m{int}[1]` and `m[0]`. Other names, such as a feature's text, are left alone.
fn bare_method(name: &str) -> &str {
    let end = name.find(|c: char| !(c.is_alphanumeric() || c == '_' || c == '$')).unwrap_or(name.len());
    let has_suffix = name[end..].starts_with(['(', '[', '{']) && name.ends_with([')', ']']);
    if end > 0 && has_suffix { &name[..end] } else { name }
}
