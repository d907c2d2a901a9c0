//! The optional `testreach.toml`.

use serde::Deserialize;

use super::Root;
use super::paths;
use super::patterns::{PathPatterns, TestPatterns};

/// A project's own rules; `docs/configuration.md` describes each key.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config {
    /// The share of the suite, from 0 to 1, above which all of it is selected.
    pub run_all_above: Option<f64>,
    pub(super) run_all: PathPatterns,
    pub(super) ignore: PathPatterns,
    pub(super) roots: Vec<Root>,
    always_run: TestPatterns,
    pub(super) ties: Vec<Tie>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}: {message}", Config::FILE_NAME, .line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct ConfigError {
    pub line: Option<usize>,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Tie {
    pub files: PathPatterns,
    tests: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Written {
    run_all: PathPatterns,
    ignore: PathPatterns,
    always_run: Vec<String>,
    run_all_above: Option<f64>,
    source_roots: Vec<String>,
    test_roots: Vec<String>,
    resource_roots: Vec<String>,
    tie: Vec<Tie>,
}

fn invalid(message: String) -> ConfigError {
    ConfigError { line: None, message }
}

impl Config {
    /// The file's path in the project.
    pub const FILE_NAME: &str = "testreach.toml";

    pub fn parse(bytes: &[u8]) -> Result<Config, ConfigError> {
        let text = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
        let text = text.ok_or_else(|| invalid("the file is not UTF-8; save it with that encoding".to_owned()))?;
        let written: Written = toml::from_str(text).map_err(|error| {
            let line = error.span().map(|span| memchr::memchr_iter(b'\n', &bytes[..span.start]).count() + 1);
            let has_backslash =
                line.and_then(|line| text.lines().nth(line - 1)).is_some_and(|line| line.contains('\\'));
            let advice = if has_backslash { "; write paths with `/`, or in 'single quotes'" } else { "" };
            ConfigError {
                line,
                message: format!("{}{advice}", error.message().replace("unknown field", "unknown key")),
            }
        })?;
        written.check()?;

        let mut roots = Vec::new();
        let kinds = [
            (&written.source_roots, false, false),
            (&written.test_roots, true, false),
            (&written.resource_roots, false, true),
        ];
        for (dirs, is_test, is_resources) in kinds {
            for dir in dirs {
                let inside = paths::join(".", dir.trim()).filter(|dir| !dir.contains('*'));
                let problem =
                    || invalid(format!("the root `{dir}` must be one folder, relative to the project and inside it"));
                roots.push(Root { dir: inside.ok_or_else(problem)?, is_test, is_resources });
            }
        }
        Ok(Config {
            run_all_above: written.run_all_above,
            run_all: written.run_all,
            ignore: written.ignore,
            roots,
            always_run: TestPatterns::new(&written.always_run),
            ties: written.tie,
        })
    }

    /// Whether a test, given by its short id, is selected whatever changed.
    pub fn always_runs(&self, test: &str) -> bool {
        self.always_run.matches(test)
    }

    pub fn has_always_run(&self) -> bool {
        !self.always_run.is_empty()
    }

    /// The tests that a change to this path selects, from all the ties that match it.
    pub fn tests_tied_to(&self, path: &str) -> Option<TestPatterns> {
        let ties = self.ties.iter().filter(|tie| tie.files.matches(path));
        let tests: Vec<String> = ties.flat_map(|tie| tie.tests.iter().cloned()).collect();
        (!tests.is_empty()).then(|| TestPatterns::new(&tests))
    }
}

impl Written {
    /// Rejects what would otherwise match nothing, without a word.
    fn check(&self) -> Result<(), ConfigError> {
        if let Some(share) = self.run_all_above.filter(|share| !(0.0..=1.0).contains(share)) {
            return Err(invalid(format!("`run-all-above` is {share}, but must be a share from 0 to 1, such as 0.8")));
        }
        if self.tie.iter().any(|tie| tie.files.written().is_empty() || tie.tests.is_empty()) {
            return Err(invalid("each [[tie]] needs a pattern in `files` and one in `tests`".to_owned()));
        }
        let ties = self.tie.iter().flat_map(|tie| [tie.files.written(), &tie.tests]);
        let lists = [self.run_all.written(), self.ignore.written(), &self.always_run];
        let roots = [self.source_roots.as_slice(), &self.test_roots, &self.resource_roots];
        for pattern in lists.into_iter().chain(roots).chain(ties).flatten() {
            let problem = if pattern.contains(char::is_control) {
                "has a backslash that TOML read as an escape; write paths with `/`, or in 'single quotes'"
            } else if pattern.trim().is_empty() {
                "is empty; remove it"
            } else if pattern.starts_with('!') {
                "is negated, which is not supported; list what should match"
            } else if pattern.matches('{').count() != pattern.matches('}').count() {
                "has a brace without its partner"
            } else if pattern.matches('{').count() > 6 {
                "has more than six groups in braces; split it"
            } else {
                continue;
            };
            return Err(invalid(format!("{pattern:?} {problem}")));
        }
        Ok(())
    }
}
