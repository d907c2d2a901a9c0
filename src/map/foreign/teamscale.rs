//! Teamscale's testwise coverage, versions 1 and 2.

use std::collections::BTreeMap;

use roaring::RoaringBitmap;
use serde::Deserialize;

use super::{LineCoverage, TestLines};

/// No source is longer, and each line of a range costs memory.
const MAX_LINE: u32 = 1_000_000;

#[derive(Deserialize)]
struct Report {
    version: Option<u32>,
    /// Version 2 only.
    #[serde(default)]
    files: Vec<ListedFile>,
    tests: Vec<Test>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedFile {
    path: String,
    coverable_lines: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    uniform_path: String,
    /// In seconds.
    duration: Option<f64>,
    result: Option<String>,
    /// Version 1.
    paths: Option<Vec<Folder>>,
    /// Version 2: lines by position in `files`.
    coverage: Option<BTreeMap<usize, String>>,
}

#[derive(Deserialize)]
struct Folder {
    path: Option<String>,
    files: Vec<CoveredFile>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CoveredFile {
    file_name: String,
    covered_lines: String,
}

pub(super) fn read(text: &str) -> Result<LineCoverage, String> {
    let report: Report =
        serde_json::from_str(text).map_err(|error| format!("as Teamscale's testwise coverage, {error}"))?;
    if let Some(version) = report.version.filter(|version| *version > 2) {
        return Err(format!("it is Teamscale's version {version}, and only 1 and 2 are known"));
    }
    let mut coverage = LineCoverage::default();
    for file in &report.files {
        coverage.coverable.insert(slashed(&file.path), line_set(file.coverable_lines.as_deref().unwrap_or_default())?);
    }
    for test in report.tests {
        let mut covered = Vec::new();
        for Folder { path, files } in test.paths.unwrap_or_default() {
            let folder = slashed(&path.unwrap_or_default());
            for file in files {
                covered.push((slashed(&format!("{folder}/{}", file.file_name)), line_set(&file.covered_lines)?));
            }
        }
        for (position, lines) in test.coverage.unwrap_or_default() {
            let unlisted = || format!("{} names file {position}, which is not listed", test.uniform_path);
            covered.push((slashed(&report.files.get(position).ok_or_else(unlisted)?.path), line_set(&lines)?));
        }
        covered.retain(|(_, lines)| !lines.is_empty());
        coverage.tests.push(TestLines {
            names: vec![test.uniform_path],
            failed: covered.is_empty() || !test.result.is_some_and(|result| result.eq_ignore_ascii_case("PASSED")),
            millis: test.duration.map(|seconds| (seconds * 1000.0).round() as u32),
            covered,
            reported: None,
        });
    }
    Ok(coverage)
}

fn slashed(path: &str) -> String {
    path.replace('\\', "/").trim_matches('/').into()
}

/// Reads `3-5,9`.
fn line_set(text: &str) -> Result<RoaringBitmap, String> {
    let mut lines = RoaringBitmap::new();
    for range in text.split(',').map(str::trim).filter(|range| !range.is_empty()) {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let line = |text: &str| text.trim().parse::<u32>().ok().filter(|line| *line <= MAX_LINE);
        let parsed = line(first).zip(line(last)).filter(|(first, last)| first <= last);
        let (first, last) = parsed.ok_or_else(|| format!("`{range}` is not a line, or lines such as 3-5"))?;
        lines.insert_range(first..=last);
    }
    Ok(lines)
}
