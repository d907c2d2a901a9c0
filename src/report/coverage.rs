//! The result of `coverage`.

use schemars::JsonSchema;
use serde::Serialize;

use super::markup::{annotation, code, table};
use super::{SCHEMA, at_most, count, printable, section};
use crate::select::Comparison;
use crate::study::coverage::{Counts, FileCoverage, Gap};
use crate::study::evidence::State;

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CoverageReport {
    pub schema: u32,
    pub base: Option<String>,
    /// Whether the base and the head are the same, which is no all-clear for anything.
    pub nothing_to_compare: bool,
    /// Why every line counts as changed, if so.
    pub all_lines_reason: Option<String>,
    pub source: Source,
    /// Of the changed lines whose coverage is known.
    pub percent: Option<f64>,
    pub lines: Counts,
    pub branches: Counts,
    pub fail_under: Option<f64>,
    /// Whether the threshold is met. Lines that are not known count against it.
    pub passed: bool,
    pub file_count: usize,
    /// Those with the most lines to cover first.
    pub files: Vec<FileReport>,
    pub gap_count: usize,
    pub gaps: Vec<Gap>,
}

/// What tells which lines ran.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Source {
    Map,
    Jacoco,
    /// The graph alone, which can only tell that no test reaches a line.
    Graph,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FileReport {
    pub path: String,
    pub percent: Option<f64>,
    pub lines: Counts,
    pub branches: Counts,
}

/// Rounded down, so that 100 means all.
fn percent(counts: Counts) -> Option<f64> {
    counts.percent().map(|percent| (percent * 10.0 + 1e-9).floor() / 10.0)
}

/// `3 of 4`, or `3 of 9 (5 not known)`.
pub fn share(counts: Counts) -> String {
    let unknown = if counts.unknown > 0 { format!(" ({} not known)", counts.unknown) } else { String::new() };
    format!("{} of {}{unknown}", counts.covered, counts.total())
}

fn shown(percent: Option<f64>) -> String {
    percent.map_or("?".into(), |percent| format!("{percent}%"))
}

impl Gap {
    pub fn location(&self) -> String {
        let last = if self.last_line > self.first_line { format!("-{}", self.last_line) } else { String::new() };
        format!("{}:{}{last}", self.path, self.first_line)
    }

    pub fn describe(&self) -> &'static str {
        if self.state == State::Covered { "a branch is not taken" } else { self.state.describe() }
    }

    pub fn advice(&self) -> String {
        self.nearest_test.as_ref().map_or("no test comes near".into(), |test| format!("nearest test: {test}"))
    }
}

impl CoverageReport {
    pub fn new(
        comparison: &Comparison<'_>,
        source: Source,
        coverage: Vec<FileCoverage>,
        fail_under: Option<f64>,
    ) -> Self {
        let file = |FileCoverage { file, lines: all, .. }: &FileCoverage| {
            let (lines, branches) =
                (all.values().map(|line| line.state.into()).sum(), all.values().map(|line| line.branches).sum());
            FileReport { path: comparison.head.path(*file).into(), percent: percent(lines), lines, branches }
        };
        let mut files: Vec<FileReport> = coverage.iter().filter(|file| !file.lines.is_empty()).map(file).collect();
        files.sort_by_key(|file| std::cmp::Reverse((file.lines.uncovered, file.lines.unknown)));
        let mut gaps: Vec<Gap> = coverage.into_iter().flat_map(|file| file.gaps).collect();
        gaps.sort_by_key(|gap| gap.state == State::Unknown);
        let lines: Counts = files.iter().map(|file| file.lines).sum();
        Self {
            schema: SCHEMA,
            base: comparison.base_choice.commit.map(|commit| commit.to_string()),
            nothing_to_compare: comparison.is_empty(),
            all_lines_reason: comparison.everything.clone(),
            source,
            percent: percent(lines),
            lines,
            branches: files.iter().map(|file| file.branches).sum(),
            fail_under,
            passed: fail_under.is_none_or(|threshold| lines.meets(threshold)),
            file_count: files.len(),
            files,
            gap_count: gaps.len(),
            gaps,
        }
    }

    /// Holds no text of the user's.
    fn summary(&self) -> Vec<String> {
        let Counts { covered, uncovered, unknown } = self.lines;
        let mut lines = vec![match self.percent {
            _ if self.nothing_to_compare => super::selection::NOTHING_TO_COMPARE.into(),
            _ if self.lines.total() == 0 => "No changed line of production code has a statement.".into(),
            None => format!("The coverage of {} is not known.", count(unknown, "changed line")),
            Some(percent) => format!(
                "{percent}% of the changed lines are covered: {covered} run, {uncovered} run by no test{}.",
                if unknown > 0 { format!("; {unknown} more are not known") } else { String::new() }
            ),
        }];
        lines.extend((self.branches.total() > 0).then(|| format!("Branches taken: {}.", share(self.branches))));
        lines.extend((unknown > 0).then(|| match self.source {
            Source::Jacoco => "Lines that are not known are in files that no report has.".into(),
            _ => "To learn what is not known, run `testreach run --record`, or name a report with `--jacoco`.".into(),
        }));
        let against = if unknown > 0 { ", counting lines that are not known as not covered" } else { "" };
        lines.extend(self.fail_under.filter(|_| !self.passed).map(|least| format!("That is under {least}%{against}.")));
        lines
    }

    pub fn human(&self, is_verbose: bool) -> String {
        let limit = at_most(12, is_verbose);
        let all = self.all_lines_reason.iter().map(|why| format!("Every line counts: {}", printable(why)));
        let file = |file: &FileReport| format!("{:>6}  {}  {}", shown(file.percent), file.path, share(file.lines));
        let gap = |gap: &Gap| format!("{}  {}; {}", gap.location(), gap.describe(), gap.advice());
        let text: String = self.summary().into_iter().chain(all).map(|line| line + "\n").collect();
        text + &section("Files", self.files.iter().map(file), limit)
            + &section("Gaps", self.gaps.iter().map(gap), limit)
    }

    pub fn markdown(&self, is_verbose: bool) -> String {
        let limit = at_most(40, is_verbose);
        let all = self.all_lines_reason.iter().map(|why| format!("Every line counts: {}", code(why)));
        let summary: Vec<String> = self.summary().into_iter().chain(all).collect();
        let file = |file: &FileReport| [code(&file.path), shown(file.percent), share(file.lines), share(file.branches)];
        let gap = |gap: &Gap| {
            [code(&gap.location()), gap.describe().into(), gap.nearest_test.as_deref().map_or("none".into(), code)]
        };
        format!(
            "### Coverage of the change\n\n{}\n{}{}",
            summary.join(" "),
            table("Files", ["File", "Covered", "Lines", "Branches"], self.files.iter().map(file), limit),
            table("Gaps", ["Lines", "State", "Nearest test"], self.gaps.iter().map(gap), limit)
        )
    }

    /// `prefix` is the project's folder in the repository.
    pub fn github(&self, prefix: &str) -> String {
        let gap = |gap: &Gap| {
            let path = format!("{prefix}/{}", gap.path);
            let (first, last) = (gap.first_line.to_string(), gap.last_line.to_string());
            let properties = [
                ("file", path.trim_start_matches('/')),
                ("line", &first[..]),
                ("endLine", &last[..]),
                ("title", gap.describe()),
            ];
            annotation(if gap.state == State::Unknown { "notice" } else { "warning" }, &properties, &gap.advice())
        };
        let level = if self.passed { "notice" } else { "error" };
        let summary = annotation(level, &[("title", "Coverage of the change")], &self.summary().join(" "));
        summary + &self.gaps.iter().map(gap).collect::<String>()
    }
}
