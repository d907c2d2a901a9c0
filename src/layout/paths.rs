//! Paths as snapshots spell them: relative, with `/`, and `.` for the project's own folder.

pub use crate::repo::file_name;

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or(".", |(dir, _)| dir)
}

/// The folders around a path, innermost first and ending with `.`.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |&path| (path != ".").then(|| parent(path))).skip(1)
}

/// Follows a path that a build file wrote. `None` if it is absolute or leaves the project.
pub fn join(dir: &str, relative: &str) -> Option<String> {
    if relative.starts_with(['/', '\\']) || relative.contains(':') {
        return None;
    }
    let mut names = Vec::new();
    for name in dir.split('/').chain(relative.split(['/', '\\'])) {
        match name {
            "" | "." => {}
            ".." => _ = names.pop()?,
            name => names.push(name),
        }
    }
    Some(if names.is_empty() { ".".to_owned() } else { names.join("/") })
}

pub fn child(dir: &str, name: &str) -> String {
    if dir == "." { name.to_owned() } else { format!("{dir}/{name}") }
}

/// The part of `path` below `dir`.
pub fn below<'a>(dir: &str, path: &'a str) -> Option<&'a str> {
    if dir == "." { Some(path) } else { path.strip_prefix(dir)?.strip_prefix('/') }
}

/// Whether `path` is `dir` or lies below it.
pub fn contains(dir: &str, path: &str) -> bool {
    dir == path || below(dir, path).is_some()
}

pub fn has_source_extension(path: &str) -> bool {
    [".java", ".groovy", ".kt", ".scala"].iter().any(|extension| path.ends_with(extension))
}

/// A build file's text. Only names and structure are read from it, so bytes of another encoding may be replaced.
pub fn text_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches('\u{FEFF}').replace("\r\n", "\n")
}

/// The lower-case words of a name in any style: `spotlessApply`, `maven-pmd-plugin`, `SONAR_URL`.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for c in name.chars() {
        if c.is_uppercase() && after_lower {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphabetic() { c.to_ascii_lowercase() } else { ' ' });
        after_lower = c.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Whether the name of a folder or source set says that it holds tests.
pub fn sounds_like_tests(name: &str) -> bool {
    const WORDS: [&str; 9] = ["test", "tests", "it", "its", "itest", "itests", "spec", "specs", "tck"];
    words(name).iter().any(|word| WORDS.contains(&word.as_str()))
}
