//! The result of `compare`: totals over its rows, as text and JSON.

mod csv;
mod page;
mod tables;

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{SCHEMA, count};
use crate::select::strategy::BUILT_IN;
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
    /// `hybrid@50` for a map of that age.
    fn name(&self) -> String {
        match self.map {
            MapAge::Commits(age) => format!("{}@{age}", self.strategy),
            _ => self.strategy.clone(),
        }
    }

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
}
