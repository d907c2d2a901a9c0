//! Turns results into text and JSON. Users' text stays text in every format.

pub mod audit;
pub mod brief;
pub mod comparison;
pub mod coverage;
pub mod explanation;
pub mod graph;
pub mod impact;
mod markup;
pub mod page;
pub mod plan;
pub mod review;
pub mod run;
pub mod run_xml;
pub mod selection;
pub mod shadow;
pub mod status;

use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value;

/// The version of every JSON format. Fields are only ever added within one version.
pub const SCHEMA: u32 = 1;

/// Long answers cost a coding agent more than they save.
const JSON_BUDGET: usize = 4000;

/// One line of JSON. Unless `is_verbose`, long arrays and strings are cut until it fits [`JSON_BUDGET`]; a report
/// gives the full counts in fields of their own.
pub fn json(report: &impl Serialize, is_verbose: bool) -> String {
    let mut value = serde_json::to_value(report).expect("reports have only string keys");
    let mut limit = 64;
    loop {
        if !is_verbose {
            cut(&mut value, limit);
        }
        let text = value.to_string();
        if is_verbose || text.len() < JSON_BUDGET || limit == 0 {
            return text + "\n";
        }
        limit = limit * 3 / 4;
    }
}

fn cut(value: &mut Value, limit: usize) {
    match value {
        Value::Array(items) => {
            items.truncate(limit);
            items.iter_mut().for_each(|item| cut(item, limit));
        }
        Value::Object(fields) => fields.values_mut().for_each(|field| cut(field, limit)),
        Value::String(text) if text.len() > 600 => *text = format!("{}…", &text[..text.floor_char_boundary(500)]),
        _ => {}
    }
}

/// Escapes the control characters in a name or path, which could otherwise start a line or drive the terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// `1 test`, `2 tests`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    let plural = if noun.ends_with('s') { "es" } else { "s" };
    format!("{number} {noun}{}", if number == 1 { "" } else { plural })
}

/// How many items of a list are shown.
pub fn at_most(few: usize, is_verbose: bool) -> usize {
    if is_verbose { usize::MAX } else { few }
}

/// Indented lines under a heading, at most `limit` of them.
pub fn section(heading: &str, lines: impl ExactSizeIterator<Item = String>, limit: usize) -> String {
    let total = lines.len();
    let mut text: String = lines.take(limit).map(|line| format!("  {}\n", printable(line.trim_end()))).collect();
    if total > limit {
        text += &format!("  … and {} more (--verbose shows all)\n", total - limit);
    }
    if total == 0 { text } else { format!("\n{heading}\n{text}") }
}

/// A word that a POSIX shell takes literally.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-./:=@,+%".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")).into() }
}

pub fn short_commit(commit: &str) -> &str {
    commit.get(..10).unwrap_or(commit)
}
