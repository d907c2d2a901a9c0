//! Finds the names in text that is not parsed.

use super::Name;

/// Runs of identifier characters and dots.
fn runs(text: &[u8], is_wanted: impl Fn(&[u8]) -> bool) -> impl Iterator<Item = &str> {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.' | 0x80..);
    let runs = text.split(move |byte| !is_part(byte)).filter(move |run| is_wanted(run));
    runs.flat_map(|run| run.utf8_chunks()).map(|chunk| chunk.valid().trim_matches('.')).filter(|run| !run.is_empty())
}

pub(super) fn identifiers(text: &[u8]) -> impl Iterator<Item = &str> {
    let parts = runs(text, |run| !run.is_empty()).flat_map(|run| run.split(['.', '$']));
    parts.filter(|part| part.starts_with(|first: char| !first.is_ascii_digit()))
}

/// Names with a dot, such as `shop.Cart` or `shop.checkout`, and every longer-than-one prefix of them.
pub fn qualified_names(text: &[u8]) -> Vec<Name> {
    let mut names = Vec::new();
    for run in
        runs(text, |run| run.contains(&b'.')).filter(|run| run.contains('.') && run.starts_with(char::is_alphabetic))
    {
        let name = run.replace('$', ".");
        // A member may follow the type; a package counts only when it is the whole name.
        let has_type = |end: &usize| name[..*end].split('.').skip(1).any(|part| part.starts_with(char::is_uppercase));
        let ends = name.match_indices('.').map(|(end, _)| end).filter(has_type);
        names.extend(ends.chain([name.len()]).map(|end| Name::new(&name[..end])));
    }
    distinct(names)
}

/// Names in a Java serialization stream, where each follows its two-byte length.
pub(super) fn serialized_names(stream: &[u8]) -> Vec<Name> {
    let name_at = |at: usize| {
        let length = usize::from(u16::from_be_bytes([stream[at + 1], stream[at + 2]]));
        Some(qualified_names(stream.get(at + 3..at + 3 + length)?.trim_ascii_start()))
    };
    const CLASS_DESCRIPTOR: u8 = 0x72;
    let starts = (0..stream.len().saturating_sub(2)).filter(|&at| stream[at] == CLASS_DESCRIPTOR && stream[at + 1] < 2);
    distinct(starts.filter_map(name_at).flatten().collect())
}

/// Words that may be the name of a file: `rules.xml` in `<import resource="a/rules.xml"/>`.
pub(super) fn file_names(text: &[u8]) -> Vec<Name> {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.');
    let has_extension = |word: &&str| {
        let is_extension =
            |end: &str| (2..=10).contains(&end.len()) && end.bytes().all(|byte| byte.is_ascii_lowercase());
        word.rsplit_once('.').is_some_and(|(stem, end)| !stem.is_empty() && is_extension(end))
    };
    let words = text.split(|byte| !is_part(byte)).filter_map(|word| std::str::from_utf8(word).ok());
    distinct(words.filter(has_extension).map(Name::new).collect())
}

pub(super) fn distinct(mut names: Vec<Name>) -> Vec<Name> {
    names.sort_unstable();
    names.dedup();
    names
}
