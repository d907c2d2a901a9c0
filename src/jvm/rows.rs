//! The format of every file that the agent and testreach exchange: lines of escaped, tab-separated fields.

use std::borrow::Cow;
use std::fs;
use std::path::Path;

use super::JvmError;
use super::error::At;

const ESCAPES: [(char, char); 4] = [('\\', '\\'), ('\t', 't'), ('\n', 'n'), ('\r', 'r')];

#[derive(Default)]
pub(super) struct Rows(String);

impl Rows {
    pub fn push<'a>(&mut self, fields: impl IntoIterator<Item = &'a str>) {
        for field in fields {
            for letter in field.chars() {
                match ESCAPES.iter().find(|(plain, _)| *plain == letter) {
                    Some((_, escaped)) => self.0.extend(['\\', *escaped]),
                    None => self.0.push(letter),
                }
            }
            self.0.push('\t');
        }
        self.0.pop();
        self.0.push('\n');
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn save(&self, path: &Path) -> Result<(), JvmError> {
        fs::write(path, &self.0).at(path)
    }
}

pub(crate) fn fields(row: &str) -> Vec<Cow<'_, str>> {
    row.split('\t').map(|field| if field.contains('\\') { unescape(field).into() } else { field.into() }).collect()
}

fn unescape(field: &str) -> String {
    let mut text = String::new();
    let mut letters = field.chars();
    while let Some(letter) = letters.next() {
        let escaped = if letter == '\\' { letters.next() } else { None };
        text.push(ESCAPES.iter().find(|(_, code)| Some(*code) == escaped).map_or(letter, |(plain, _)| *plain));
    }
    text
}

#[test]
fn any_text_survives_a_row() {
    let original = ["tab\there", "", "C:\\temp\\new", "two\r\nlines, caf\u{e9}"];
    let mut rows = Rows::default();
    rows.push(original);
    assert_eq!(rows.0.lines().count(), 1);
    assert_eq!(fields(rows.0.trim_end_matches('\n')), original);
}
