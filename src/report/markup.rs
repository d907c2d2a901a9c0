//! Keeps users' text from meaning anything in Markdown or in a workflow command.

use super::printable;

/// A code span, in which nothing is markup, a link or a mention.
pub fn code(text: &str) -> String {
    let text = printable(text);
    let fence = "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0) + 1);
    if fence.len() == 1 { format!("`{text}`") } else { format!("{fence} {text} {fence}") }
}

/// A table of Markdown cells under a heading, with at most `limit` rows.
pub fn table<const N: usize>(
    heading: &str,
    columns: [&str; N],
    rows: impl ExactSizeIterator<Item = [String; N]>,
    limit: usize,
) -> String {
    let total = rows.len();
    // A bar ends a cell even inside a code span.
    let row = |cells: [String; N]| format!("| {} |\n", cells.map(|cell| cell.replace('|', r"\|")).join(" | "));
    let mut text = format!("\n**{heading}**\n\n{}|{}\n", row(columns.map(String::from)), "---|".repeat(N));
    text.extend(rows.take(limit).map(row));
    if total > limit {
        text += &format!("\n… and {} more\n", total - limit);
    }
    if total == 0 { String::new() } else { text }
}

/// One of GitHub's workflow commands.
pub fn annotation(level: &str, properties: &[(&str, &str)], message: &str) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property =
        |(key, value): &(&str, &str)| format!("{key}={}", data(value).replace(':', "%3A").replace(',', "%2C"));
    let properties: Vec<String> = properties.iter().map(property).collect();
    format!("{}\n", printable(&format!("::{level} {}::{}", properties.join(","), data(message))))
}
