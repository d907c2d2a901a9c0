//! The tables of `compare`.

use std::collections::{BTreeMap, BTreeSet};

use super::{ComparisonReport, StrategyTotals, percent};
use crate::report::section;
use crate::study::audit::BlindSpot;
use crate::study::compare::{MapAge, Measurement, Row, Verdict};

/// Text in columns, for the terminal and the page alike.
pub(super) struct Table {
    pub title: &'static str,
    /// How many columns hold words rather than numbers; they come first.
    pub text_columns: usize,
    pub head: Vec<String>,
    pub body: Vec<Vec<String>>,
}

impl Table {
    pub fn human(&self, limit: usize) -> String {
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

pub(super) fn cells<const N: usize>(cells: [&dyn std::fmt::Display; N]) -> Vec<String> {
    cells.iter().map(ToString::to_string).collect()
}

impl ComparisonReport {
    pub(super) fn tables(&self) -> [Table; 5] {
        let subjects = [self.by_group("Kinds", |row| &row.kind), self.by_group("Projects", |row| &row.project)];
        let [kinds, projects] = subjects;
        [self.by_strategy(), self.broken_claims(), kinds, projects, self.blind_spots()]
    }

    pub(super) fn by_strategy(&self) -> Table {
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

    pub(super) fn broken_claims(&self) -> Table {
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
