//! Finds the project's folder inside the repository, and turns typed paths into the project's.

use std::fs;
use std::path::{Component, Path, PathBuf};

const BUILD_FILES: [&str; 7] = [
    "testreach.toml",
    "pom.xml",
    "settings.gradle",
    "settings.gradle.kts",
    "build.gradle",
    "build.gradle.kts",
    "project.json",
];

/// The outermost folder with a build file between `dir` and `workdir`, else `workdir`.
pub(super) fn find_root<'a>(workdir: &'a Path, dir: &'a Path) -> &'a Path {
    let has_build = |folder: &&Path| BUILD_FILES.iter().any(|name| folder.join(name).is_file());
    let outermost = dir.ancestors().take_while(|folder| folder.starts_with(workdir)).filter(has_build).last();
    outermost.filter(|&folder| folder != workdir && !reaches_outside(folder)).unwrap_or(workdir)
}

/// Whether the build takes a parent, a module or sources from beside its folder, where changes must be seen too.
fn reaches_outside(folder: &Path) -> bool {
    BUILD_FILES.iter().filter_map(|name| fs::read(folder.join(name)).ok()).any(|text| {
        ["../", "..\\", "includeFlat", "parentFile"]
            .iter()
            .any(|sign| memchr::memmem::find(&text, sign.as_bytes()).is_some())
    })
}

/// Resolves `.`, `..` and links among the folders of an absolute path whose end need not exist.
pub(super) fn real_path(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = clean.pop(),
            other => clean.push(other),
        }
    }
    // A link to a file is an entry of its own, so only folders are resolved.
    let resolved = clean
        .ancestors()
        .filter(|folder| folder.is_dir())
        .find_map(|folder| Some(canonical(folder).ok()?.join(clean.strip_prefix(folder).ok()?)));
    resolved.unwrap_or(clean)
}

/// Like `fs::canonicalize`, but without the `\\?\` before a Windows drive, which JVMs and build tools reject.
pub(super) fn canonical(path: &Path) -> std::io::Result<PathBuf> {
    let path = fs::canonicalize(path)?;
    let on_drive = path.to_str().and_then(|text| text.strip_prefix(r"\\?\")).filter(|rest| rest.get(1..2) == Some(":"));
    Ok(on_drive.map(PathBuf::from).unwrap_or(path))
}

/// `path` relative to `root`, with `/` between folders; empty for `root` itself.
pub(super) fn relative_to(root: &Path, path: &Path) -> Option<String> {
    let names: Vec<_> = path.strip_prefix(root).ok()?.iter().map(|name| name.to_string_lossy()).collect();
    Some(names.join("/"))
}
