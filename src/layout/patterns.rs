//! Glob patterns for paths and for tests.
//!
//! They are interpreted, not compiled: a run matches few paths, and compiling would cost more than it saves.

use gix::glob::wildmatch::Mode;
use serde::{Deserialize, Serialize};

/// `*` stops at `/`, and `**` does not.
pub(super) fn glob_matches(pattern: &str, text: &str) -> bool {
    gix::glob::wildmatch(pattern.into(), text.into(), Mode::NO_MATCH_SLASH_LITERAL)
}

/// Spells out `{a,b}`.
fn alternatives(pattern: &str) -> Vec<String> {
    let Some((before, after)) = pattern.split_once('}') else { return vec![pattern.to_owned()] };
    let Some((start, choices)) = before.rsplit_once('{') else { return vec![pattern.to_owned()] };
    choices.split(',').flat_map(|choice| alternatives(&format!("{start}{choice}{after}"))).collect()
}

/// Patterns in the style of `.gitignore`: one without a `/` before its end matches a name at any depth, and one that
/// matches a folder matches all that is in it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<String>", into = "Vec<String>")]
pub(super) struct PathPatterns {
    written: Vec<String>,
    patterns: Vec<PathPattern>,
}

#[derive(Clone, Debug, PartialEq)]
struct PathPattern {
    glob: String,
    /// The lengths of the glob's literal start and end, which reject most candidates at once.
    literal: (usize, usize),
    is_anchored: bool,
    needs_folder: bool,
}

impl From<Vec<String>> for PathPatterns {
    fn from(written: Vec<String>) -> Self {
        let patterns = written.iter().flat_map(|pattern| alternatives(pattern.trim())).map(PathPattern::new).collect();
        Self { written, patterns }
    }
}

impl From<PathPatterns> for Vec<String> {
    fn from(patterns: PathPatterns) -> Self {
        patterns.written
    }
}

impl PathPatterns {
    pub fn written(&self) -> &[String] {
        &self.written
    }

    pub fn matches(&self, path: &str) -> bool {
        if self.patterns.is_empty() {
            return false;
        }
        let mut start = 0;
        path.split('/').any(|name| {
            let end = start + name.len();
            start = end + 1;
            self.patterns.iter().any(|pattern| {
                (end < path.len() || !pattern.needs_folder)
                    && pattern.matches(if pattern.is_anchored { &path[..end] } else { name })
            })
        })
    }
}

impl PathPattern {
    fn new(written: String) -> Self {
        let written = written.replace('\\', "/");
        let trimmed = written.trim_end_matches('/');
        let glob = trimmed.trim_start_matches("./").trim_start_matches('/').to_owned();
        let start = glob.find(['*', '?', '[']).unwrap_or(glob.len());
        // `**/` can match nothing, and then its slash is not in the path.
        let end = glob.rsplit(['*', '?', ']', '/']).next().map_or(0, str::len);
        Self { literal: (start, end), is_anchored: trimmed.contains('/'), needs_folder: written.ends_with('/'), glob }
    }

    fn matches(&self, text: &str) -> bool {
        let (glob, bytes) = (self.glob.as_bytes(), text.as_bytes());
        let (start, end) = self.literal;
        if start == glob.len() {
            return glob == bytes;
        }
        bytes.starts_with(&glob[..start])
            && bytes.ends_with(&glob[glob.len() - end..])
            && glob_matches(&self.glob, text)
    }
}

/// Patterns for test ids: `com.acme.*IT`, `SmokeTest`, `PriceSpec#rounds *`.
///
/// `*` matches any text, dots included. A class without a package matches in every package, and a class matches its
/// nested classes. Without `#`, every test of the class matches.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TestPatterns {
    /// Globs for the class and, if given, the method.
    patterns: Vec<(String, Option<String>)>,
}

impl TestPatterns {
    pub fn new(patterns: &[String]) -> Self {
        let split = |pattern: &String| {
            let (class, method) = split_id(pattern.trim());
            let method = method.map(|name| name.trim_end_matches("()").replace('\\', r"\\").replace('[', r"\["));
            let extension = [".java", ".groovy", ".kt", ".class"].iter().find_map(|end| class.strip_suffix(end));
            let class = extension.unwrap_or(class).replace(['/', '\\'], ".");
            let classes = alternatives(class.strip_prefix("**.").unwrap_or(&class));
            classes.into_iter().map(move |class| (class, method.clone())).collect::<Vec<_>>()
        };
        Self { patterns: patterns.iter().flat_map(split).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    /// `test` is a short id, `pkg.Class#method`. A class name alone stands for all of its tests.
    pub fn matches(&self, test: &str) -> bool {
        let fits = |pattern: &str, text: &str| gix::glob::wildmatch(pattern.into(), text.into(), Mode::empty());
        let (class, method) = split_id(test);
        self.patterns.iter().any(|(class_pattern, method_pattern)| {
            let name = if class_pattern.contains('.') { class } else { class.rsplit('.').next().unwrap_or(class) };
            let mut enclosing = name.match_indices('$').map(|(end, _)| &name[..end]);
            (fits(class_pattern, name) || fits(class_pattern, class) || enclosing.any(|name| fits(class_pattern, name)))
                && method_pattern.as_deref().zip(method).is_none_or(|(pattern, method)| fits(pattern, method))
        })
    }
}

fn split_id(test: &str) -> (&str, Option<&str>) {
    test.split_once('#').map_or((test, None), |(class, method)| (class, Some(method)))
}
