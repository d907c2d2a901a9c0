//! What a snapshot's path says by itself.

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The file's name up to its first dot.
pub fn file_stem(path: &str) -> &str {
    let name = file_name(path);
    name.split_once('.').map_or(name, |(stem, _)| stem)
}

/// The service whose providers the file lists, if it is such a list.
pub fn listed_service(path: &str) -> Option<&str> {
    path.split_once("META-INF/services/").map(|(_, service)| service)
}
