//! Reads another tool's selection. The form is told from the content.

use std::path::{Path, PathBuf};

use serde_json::Value;

/// A selection as it was written, before its names are matched with tests.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    pub runs_all: bool,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// A test id or a class name; failing that, a Surefire value or a Gradle pattern.
    Line(String),
    /// A whole `-Dtest` value.
    Surefire(String),
    /// One `--tests` pattern.
    Gradle(String),
    /// A `testcase` element of JUnit XML.
    Case { class: String, name: String },
}

#[derive(Debug, thiserror::Error)]
pub enum ListingError {
    #[error("cannot read {path}: {cause}")]
    Unreadable { path: PathBuf, cause: std::io::Error },
    #[error("cannot read the selection in {path}: {cause}")]
    Malformed { path: PathBuf, cause: String },
    #[error("{0} holds no JUnit XML; name the folder of reports, such as target/surefire-reports")]
    NoReports(PathBuf),
}

impl Listing {
    /// Reads a file, or all JUnit XML in a folder and below it.
    pub fn read(path: &Path) -> Result<Self, ListingError> {
        if !path.is_dir() {
            return Self::parse(path, &read(path)?);
        }
        let (mut entries, mut has_report) = (Vec::new(), false);
        for file in walkdir::WalkDir::new(path).sort_by_file_name() {
            let file = file.map_err(|cause| ListingError::Unreadable { path: path.into(), cause: cause.into() })?;
            if file.file_type().is_file() && file.path().extension().is_some_and(|extension| extension == "xml") {
                let bytes = read(file.path())?;
                let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
                if text.contains("<testsuite") {
                    has_report = true;
                    entries.extend(Self::parse(file.path(), &bytes)?.entries);
                }
            }
        }
        has_report.then_some(Self { runs_all: false, entries }).ok_or_else(|| ListingError::NoReports(path.into()))
    }

    /// `path` only names the source in errors.
    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self, ListingError> {
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let listing = |entries| Self { runs_all: false, entries };
        match text.trim_start().chars().next() {
            Some('{' | '[') => from_json(&text),
            Some('<') => test_cases(text.trim_start()).map(listing),
            _ if text.contains('\0') => Err("it is not text".into()),
            _ => lines(&text).map(listing),
        }
        .map_err(|cause| ListingError::Malformed { path: path.into(), cause })
    }
}

fn read(path: &Path) -> Result<Vec<u8>, ListingError> {
    std::fs::read(path).map_err(|cause| ListingError::Unreadable { path: path.into(), cause })
}

const SUREFIRE_FLAGS: [&str; 2] = ["-Dtest=", "-Dit.test="];

fn lines(text: &str) -> Result<Vec<Entry>, String> {
    let mut entries = Vec::new();
    let is_comment = |line: &str| line == "#" || line.starts_with("# ");
    let joined = text.replace("\r\n", "\n").replace('\r', "\n").replace("\\\n", " ");
    for line in joined.lines().map(str::trim).filter(|line| !line.is_empty() && !is_comment(line)) {
        let is_flag =
            |word: &str| word.starts_with("--tests") || SUREFIRE_FLAGS.iter().any(|flag| word.starts_with(flag));
        if line.split_whitespace().any(|word| is_flag(word.trim_start_matches(['"', '\'']))) {
            entries.extend(command(line)?);
        } else {
            entries.push(Entry::Line(line.into()));
        }
    }
    Ok(entries)
}

/// The filters of a Maven or Gradle command line.
fn command(line: &str) -> Result<Vec<Entry>, String> {
    let words = shlex::split(line).ok_or_else(|| format!("a quote is not closed in `{line}`"))?;
    let (mut entries, mut words) = (Vec::new(), words.into_iter());
    while let Some(word) = words.next() {
        if word == "--tests" {
            entries.push(Entry::Gradle(words.next().ok_or("--tests has no pattern after it")?));
        } else if let Some(pattern) = word.strip_prefix("--tests=") {
            entries.push(Entry::Gradle(pattern.into()));
        } else if let Some(value) = SUREFIRE_FLAGS.iter().find_map(|flag| word.strip_prefix(flag)) {
            entries.push(Entry::Surefire(value.into()));
        }
    }
    Ok(entries)
}

/// What groovy-openclover's AffectedTests prints, what `select --verbose` does, or an array of names.
fn from_json(text: &str) -> Result<Listing, String> {
    let value: Value = serde_json::from_str(text).map_err(|error| format!("as JSON, {error}"))?;
    if value["runAll"] == true {
        return Ok(Listing { runs_all: true, entries: Vec::new() });
    }
    let Some(names) = [&value["tests"], &value["filters"], &value].into_iter().find_map(Value::as_array) else {
        // Whole classes would stand in for the methods that were really picked, and hide gaps.
        return Err(match value["testClasses"].is_array() {
            true => {
                "it names only the tests' classes; print it with --filters (AffectedTests) or --verbose (testreach)"
            }
            false => "it has neither `tests` nor `filters`",
        }
        .into());
    };
    let entry = |name: &Value| {
        let text = name.as_str().or(name["id"].as_str());
        text.map(|text| Entry::Line(text.into())).ok_or_else(|| format!("{name} is not a test's name"))
    };
    Ok(Listing { runs_all: false, entries: names.iter().map(entry).collect::<Result<_, _>>()? })
}

fn test_cases(text: &str) -> Result<Vec<Entry>, String> {
    let document = roxmltree::Document::parse(text).map_err(|error| format!("as JUnit XML, {error}"))?;
    if !document.descendants().any(|node| node.has_tag_name("testsuite") || node.has_tag_name("testsuites")) {
        return Err("it is XML without a `testsuite` element".into());
    }
    let case = |node: roxmltree::Node<'_, '_>| {
        let class = node.attribute("classname").or_else(|| node.parent()?.attribute("name"));
        Entry::Case { class: class.unwrap_or_default().into(), name: node.attribute("name").unwrap_or_default().into() }
    };
    Ok(document.descendants().filter(|node| node.has_tag_name("testcase")).map(case).collect())
}
