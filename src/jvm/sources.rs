//! Lists files by the names that the JVM knows them by.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

/// Each file below a folder, in a stable order, with its name relative to that folder. A missing folder has none.
pub(super) fn files_under(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> {
    let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
    let visible =
        walk.filter_entry(|entry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.'));
    let files = visible.flatten().filter(|entry| entry.file_type().is_file());
    files.filter_map(move |entry| Some((relative(folder, entry.path())?, entry.into_path())))
}

/// The name of `path` inside `folder`, with `/`; empty for the folder itself.
pub(super) fn relative(folder: &Path, path: &Path) -> Option<String> {
    let parts: Vec<_> = path.strip_prefix(folder).ok()?.iter().map(|part| part.to_string_lossy()).collect();
    Some(parts.join("/"))
}

/// `shop.CartTest` for `shop.CartTest$Empty`.
pub(super) fn top_level(class: &str) -> &str {
    let simple_name = class.rfind('.').map_or(0, |dot| dot + 1);
    let nested = class.match_indices('$').find(|&(at, _)| at > simple_name);
    nested.map_or(class, |(at, _)| &class[..at])
}
