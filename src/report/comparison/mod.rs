//! The result of `compare`: totals over its rows, as text and JSON.

mod page;
mod table;

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{SCHEMA, count, section};
use crate::select::strategy::BUILT_IN;
use crate::study::audit::BlindSpot;
use crate::study::compare::{MapAge, Measurement, Row, Verdict};

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ComparisonReport {
    pub schema: u32,
    pub subject_count: usize,
    pub verdicts: BTreeMap<Verdict, usize>,
    pub failures: u64,
    pub flaky: u64,
    pub strategies: Vec<StrategyTotals>,
    /// Only under `--verbose`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<Row>,
}

/// One strategy with one age of map, over the subjects on which it was measured.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StrategyTotals {
    pub strategy: String,
    pub map: MapAge,
    pub is_safe: bool,
    pub subjects: usize,
    pub failures: u64,
    pub missed: u64,
    pub subjects_with_miss: usize,
    /// How many of the missed failures `audit` reports.
    pub flagged: u64,
    /// Means over the subjects, from 0 to 1. The time is known only with ground truth.
    pub test_share: f64,
    pub time_share: Option<f64>,
    /// The median.
    pub analysis_millis: f64,
}

/// The rows of a report that was saved as JSON.
pub fn saved_rows(text: &str) -> Result<Vec<Row>, String> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Saved {
        subject_count: usize,
        #[serde(default)]
        rows: Vec<Row>,
    }
    let saved: Saved = serde_json::from_str(text).map_err(|error| error.to_string())?;
    if saved.rows.len() == saved.subject_count { Ok(saved.rows) } else { Err("it lacks the rows".into()) }
}

fn mean(values: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    let (sum, number) = values.flatten().fold((0.0, 0.0), |(sum, number), value| (sum + value, number + 1.0));
    (number > 0.0).then(|| (sum / number * 1e4_f64).round() / 1e4)
}

fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

fn percent(share: Option<f64>) -> String {
    share.map_or("-".into(), |share| format!("{:.1}%", share * 100.0))
}

impl StrategyTotals {
    fn new(measured: &[(&Row, &Measurement)]) -> Self {
        let (each, first) = (|| measured.iter(), measured[0].1);
        let mut micros: Vec<u64> = each().map(|(_, one)| one.analysis_micros).collect();
        micros.sort_unstable();
        Self {
            strategy: first.strategy.clone(),
            map: first.map,
            is_safe: first.is_safe,
            subjects: measured.len(),
            failures: each().map(|(row, _)| row.failures).sum(),
            missed: each().map(|(_, one)| one.missed.len() as u64).sum(),
            subjects_with_miss: each().filter(|(_, one)| !one.missed.is_empty()).count(),
            flagged: each().flat_map(|(_, one)| one.flagged.values()).sum(),
            test_share: mean(each().map(|(row, one)| share(one.selected, row.tests))).unwrap_or(0.0),
            time_share: mean(each().map(|(row, one)| share(one.selected_millis, row.test_millis))),
            analysis_millis: (micros[micros.len() / 2] as f64 / 100.0).round() / 10.0,
        }
    }
}

/// Text in columns, for the terminal and the page alike.
struct Table {
    title: &'static str,
    /// How many columns hold words rather than numbers; they come first.
    text_columns: usize,
    head: Vec<String>,
    body: Vec<Vec<String>>,
}

impl Table {
    fn human(&self, limit: usize) -> String {
        if self.body.is_empty() {
            return String::new();
        }
        let lines: Vec<&Vec<String>> = std::iter::once(&self.head).chain(&self.body).collect();
        let width = |column: usize| lines.iter().take(limit).map(|line| line[column].chars().count()).max();
        let widths: Vec<usize> = (0..self.head.len()).filter_map(width).collect();
        let cell = |(column, (cell, &width)): (usize, (&String, &usize))| match column < self.text_columns {
            true => format!("{cell:width$}"),
            false => format!("{cell:>width$}"),
        };
        let line =
            |cells: &&Vec<String>| cells.iter().zip(&widths).enumerate().map(cell).collect::<Vec<_>>().join("  ");
        section(self.title, lines.iter().map(line), limit)
    }
}

fn cells<const N: usize>(cells: [&dyn std::fmt::Display; N]) -> Vec<String> {
    cells.iter().map(ToString::to_string).collect()
}

impl ComparisonReport {
    /// Of rows for the same change, as shards and repeated runs give, the first counts.
    pub fn new(mut rows: Vec<Row>) -> Self {
        let mut seen = BTreeSet::new();
        rows.retain(|row| seen.insert((row.base.clone(), row.head.clone())));
        let (mut verdicts, mut measured) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        for row in &rows {
            *verdicts.entry(row.verdict).or_default() += 1;
            for one in &row.measurements {
                let rank = BUILT_IN.iter().position(|known| known.name() == one.strategy).unwrap_or(usize::MAX);
                measured.entry((rank, &one.strategy, one.map)).or_default().push((row, one));
            }
        }
        Self {
            schema: SCHEMA,
            subject_count: rows.len(),
            verdicts,
            failures: rows.iter().map(|row| row.failures).sum(),
            flaky: rows.iter().map(|row| row.flaky).sum(),
            strategies: measured.values().map(|measured| StrategyTotals::new(measured)).collect(),
            rows,
        }
    }

    /// Whether a strategy that claims to be safe missed a failure.
    pub fn has_broken_claim(&self) -> bool {
        self.strategies.iter().any(|totals| totals.is_safe && totals.missed > 0)
    }

    pub fn human(&self, is_verbose: bool) -> String {
        let (limit, tables) =
            if is_verbose { (usize::MAX, self.tables().into()) } else { (6, vec![self.broken_claims()]) };
        let others = tables.iter().skip(usize::from(is_verbose)).map(|table| table.human(limit));
        format!("{}\n{}{}", self.headline(), self.by_strategy().human(usize::MAX), others.collect::<String>())
    }

    fn has_truth(&self) -> bool {
        self.verdicts.keys().any(|verdict| *verdict != Verdict::NotRun)
    }

    fn headline(&self) -> String {
        let changes = count(self.subject_count, "change");
        if !self.has_truth() {
            return format!("{changes}, without ground truth: only sizes are compared.");
        }
        let verdicts = self.verdicts.iter().map(|(verdict, number)| format!("{number} {verdict}"));
        let failures = count(self.failures, "failing test");
        format!(
            "{changes}: {}. {failures}, and {} set aside as flaky.",
            verdicts.collect::<Vec<_>>().join(", "),
            self.flaky
        )
    }

    fn tables(&self) -> [Table; 5] {
        let subjects = [self.by_group("Kinds", |row| &row.kind), self.by_group("Projects", |row| &row.project)];
        let [kinds, projects] = subjects;
        [self.by_strategy(), self.broken_claims(), kinds, projects, self.blind_spots()]
    }

    fn by_strategy(&self) -> Table {
        let line = |totals: &StrategyTotals| {
            let name = format!("{}{}", totals.strategy, if totals.is_safe { "" } else { " (unsafe)" });
            let known = |number: u64| if self.has_truth() { number.to_string() } else { "-".into() };
            cells([
                &name,
                &totals.map,
                &totals.subjects,
                &known(totals.failures),
                &known(totals.missed),
                &known(totals.subjects_with_miss as u64),
                &known(totals.flagged),
                &percent(Some(totals.test_share)),
                &percent(totals.time_share),
                &format!("{:.1} ms", totals.analysis_millis),
            ])
        };
        let head = [
            "Strategy",
            "Map age",
            "Changes",
            "Failures",
            "Missed",
            "In changes",
            "Audit flags",
            "Tests",
            "Time",
            "Analysis",
        ];
        Table {
            title: "Strategies",
            text_columns: 1,
            head: head.map(String::from).into(),
            body: self.strategies.iter().map(line).collect(),
        }
    }

    fn broken_claims(&self) -> Table {
        let missing = |row: &Row| -> Vec<Vec<String>> {
            let broken = row.measurements.iter().filter(|one| one.is_safe && !one.missed.is_empty());
            let line =
                |one: &Measurement| cells([&one.strategy, &row.label, &one.missed[0], &one.map, &one.missed.len()]);
            broken.map(line).collect()
        };
        Table {
            title: "Failures that a safe strategy missed",
            text_columns: 3,
            head: cells([&"Strategy", &"Change", &"First test", &"Map age", &"Missed"]),
            body: self.rows.iter().flat_map(missing).collect(),
        }
    }

    /// Also gives, for each strategy that misses anything, in how many changes it does.
    fn by_group(&self, title: &'static str, group: impl Fn(&Row) -> &String) -> Table {
        let missing: Vec<&StrategyTotals> = self.strategies.iter().filter(|totals| totals.missed > 0).collect();
        let line = |name: &String| {
            let rows = || self.rows.iter().filter(|row| group(row) == name);
            let with_miss = |totals: &&StrategyTotals| {
                let is_miss = |one: &&Measurement| {
                    (&one.strategy, one.map) == (&totals.strategy, totals.map) && !one.missed.is_empty()
                };
                rows().flat_map(|row| &row.measurements).filter(is_miss).count().to_string()
            };
            let run = rows().filter(|row| row.verdict != Verdict::NotRun).count();
            let breaking = rows().filter(|row| row.verdict == Verdict::BreaksTests).count();
            cells([name, &run, &breaking]).into_iter().chain(missing.iter().map(with_miss)).collect()
        };
        let names = missing.iter().map(|totals| totals.name());
        Table {
            title,
            text_columns: 1,
            head: cells([&"Changes with a miss", &"Run", &"Break tests"]).into_iter().chain(names).collect(),
            body: self.rows.iter().map(&group).collect::<BTreeSet<_>>().into_iter().map(line).collect(),
        }
    }

    fn blind_spots(&self) -> Table {
        let mut spots: BTreeMap<(&str, MapAge, BlindSpot), u64> = BTreeMap::new();
        for one in self.rows.iter().flat_map(|row| &row.measurements).filter(|one| one.map != MapAge::None) {
            one.flagged
                .iter()
                .for_each(|(spot, number)| *spots.entry((&one.strategy, one.map, *spot)).or_default() += number);
        }
        Table {
            title: "Why coverage missed them, by audit",
            text_columns: 2,
            head: cells([&"Strategy", &"Blind spot", &"Map age", &"Missed"]),
            body: spots.iter().map(|((strategy, map, spot), number)| cells([strategy, spot, map, number])).collect(),
        }
    }
}

impl StrategyTotals {
    /// `hybrid@50` for a map of that age.
    fn name(&self) -> String {
        match self.map {
            MapAge::Commits(age) => format!("{}@{age}", self.strategy),
            _ => self.strategy.clone(),
        }
    }
}
