//! Version catalogs.

use std::collections::BTreeMap;

use toml::{Table, Value};

/// Each entry under its accessor without the catalog's name (`junit.api`, `plugins.spotless`, `versions.groovy`),
/// with the versions and libraries that it refers to filled in.
pub fn entries(text: &str) -> Option<BTreeMap<String, String>> {
    let catalog: Table = text.parse().ok()?;
    let section = |name: &str| catalog.get(name).and_then(Value::as_table).into_iter().flatten();
    let mut entries = BTreeMap::new();
    for (name, prefix) in
        [("versions", "versions."), ("libraries", ""), ("plugins", "plugins."), ("bundles", "bundles.")]
    {
        for (alias, value) in section(name) {
            let version = value.get("version").and_then(|version| version.get("ref")?.as_str());
            let members = value.as_array().into_iter().flatten().filter_map(Value::as_str).map(accessor);
            let referred = version.map(|name| format!("versions.{}", accessor(name))).into_iter().chain(members);
            let referred: Vec<&String> = referred.filter_map(|key| entries.get(&key)).collect();
            let meaning = format!("{value} {referred:?}");
            entries.insert(format!("{prefix}{}", accessor(alias)), meaning);
        }
    }
    Some(entries)
}

pub fn accessor(alias: &str) -> String {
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
