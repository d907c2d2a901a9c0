//! Version catalogs.

use std::collections::BTreeMap;

use itertools::Itertools;
use toml::{Table, Value};

pub struct Entry {
    /// Its value, and those of the entries that it refers to.
    meaning: String,
    /// A library's version, or a bundle's libraries.
    pub refers_to: Vec<String>,
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.meaning == other.meaning
    }
}

/// Each entry under its accessor without the catalog's name: `junit.api`, `plugins.spotless`, `versions.groovy`.
pub fn entries(text: &str) -> Option<BTreeMap<String, Entry>> {
    let catalog: Table = text.parse().ok()?;
    let section = |name: &str| catalog.get(name).and_then(Value::as_table).into_iter().flatten();
    let mut entries = BTreeMap::<String, Entry>::new();
    for (name, prefix) in
        [("versions", "versions."), ("libraries", ""), ("plugins", "plugins."), ("bundles", "bundles.")]
    {
        for (alias, value) in section(name) {
            let version = value.get("version").and_then(|version| version.get("ref")?.as_str());
            let members = value
                .as_array()
                .into_iter()
                .flatten()
                .filter(|_| name == "bundles")
                .filter_map(Value::as_str)
                .map(accessor);
            let refers_to: Vec<String> =
                version.map(|name| format!("versions.{}", accessor(name))).into_iter().chain(members).collect();
            let referred = refers_to.iter().filter_map(|key| Some(entries.get(key)?.meaning.as_str()));
            let meaning = spelled_out(value).into_iter().chain(referred.map(str::to_owned)).join(":");
            entries.insert(format!("{prefix}{}", accessor(alias)), Entry { meaning, refers_to });
        }
    }
    Some(entries)
}

/// The parts of an entry in the order of `group:name:version`, however it is written, without a version's reference.
fn spelled_out(value: &Value) -> Vec<String> {
    const PARTS: [&str; 5] = ["id", "module", "group", "name", "version"];
    let Some(table) = value.as_table() else {
        return vec![value.as_str().map_or_else(|| value.to_string(), str::to_owned)];
    };
    let known = PARTS.iter().filter_map(|part| table.get(*part)).filter(|part| part.get("ref").is_none());
    let others = table.iter().filter(|(key, _)| !PARTS.contains(&key.as_str()));
    known.flat_map(spelled_out).chain(others.map(|(key, part)| format!("{key}={part}"))).collect()
}

fn accessor(alias: &str) -> String {
    alias.replace(['-', '_'], ".")
}

/// The accessors that a string or a chain of words may stand for: `libs.junit.api.get`, `"junit-api"`.
pub fn candidates(mention: &str, is_text: bool) -> Vec<String> {
    let mut found = Vec::new();
    if is_text {
        found.extend(["", "versions.", "plugins.", "bundles."].map(|prefix| format!("{prefix}{}", accessor(mention))));
    }
    // A string can hold a chain: "${libs.versions.groovy.get()}".
    for chain in mention.split(|c: char| !c.is_alphanumeric() && c != '.').filter(|_| !is_text || mention.contains('$'))
    {
        for (start, _) in chain.match_indices('.') {
            let rest = &chain[start + 1..];
            found.extend(rest.match_indices('.').map(|(end, _)| &rest[..end]).chain([rest]).map(str::to_owned));
        }
    }
    found
}
