//! The rows of `compare` as CSV.

use super::ComparisonReport;
use super::tables::cells;
use crate::study::compare::Measurement;

const HEAD: [&str; 18] = [
    "project",
    "kind",
    "label",
    "base",
    "head",
    "verdict",
    "tests",
    "test_millis",
    "failures",
    "flaky",
    "strategy",
    "map_age",
    "selected",
    "selected_millis",
    "beyond_graph",
    "missed",
    "flagged",
    "analysis_micros",
];

/// A spreadsheet would evaluate a cell that starts like a formula.
fn as_text(cell: String) -> String {
    if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell }
}

impl ComparisonReport {
    /// A line for each subject, strategy and map, and one for each subject that was not measured.
    pub fn csv(&self) -> String {
        let measured = |one: &Measurement| {
            let Measurement { strategy, map, selected, selected_millis, beyond_graph, analysis_micros, .. } = one;
            let (missed, flagged) = (one.missed.len(), one.flagged.values().sum::<u64>());
            cells([strategy, map, selected, selected_millis, beyond_graph, &missed, &flagged, analysis_micros])
        };
        let mut lines = vec![HEAD.map(String::from).to_vec()];
        for row in &self.rows {
            let subject = cells([&row.project, &row.kind, &row.label, &row.base, &row.head, &row.verdict]);
            let start = [subject, cells([&row.tests, &row.test_millis, &row.failures, &row.flaky])].concat();
            let blank = row.measurements.is_empty().then(|| vec![String::new(); HEAD.len() - start.len()]);
            lines.extend(row.measurements.iter().map(measured).chain(blank).map(|end| [start.clone(), end].concat()));
        }
        let mut writer = csv::Writer::from_writer(Vec::new());
        for line in lines {
            writer.write_record(line.into_iter().map(as_text)).expect("all lines have one length");
        }
        String::from_utf8(writer.into_inner().expect("it writes to memory")).expect("it was given text")
    }
}
