//! The result of `brief`.

use schemars::JsonSchema;
use serde::Serialize;

use super::coverage::share;
use super::{SCHEMA, at_most, count, printable, section, shell_word};
use crate::study::brief::{Brief, Way};
use crate::study::evidence::State;
use crate::study::surroundings::Collaborator;

/// A longer command is no help to a reader, and the short JSON would cut it.
const MAX_COMMAND: usize = 500;

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BriefReport {
    pub schema: u32,
    pub class_count: usize,
    pub classes: Vec<Brief>,
}

impl BriefReport {
    pub fn new(mut classes: Vec<Brief>) -> Self {
        classes.iter_mut().for_each(|brief| brief.run = command(brief));
        Self { schema: SCHEMA, class_count: classes.len(), classes }
    }

    pub fn human(&self, is_verbose: bool) -> String {
        self.classes.iter().map(|brief| human(brief, is_verbose)).collect::<Vec<_>>().join("\n")
    }
}

/// Names the tests where they are few, and else asks for those that an edit to the file would select.
fn command(brief: &Brief) -> Option<String> {
    let filters: String = brief.tests.iter().map(|test| format!(" --filter {}", shell_word(test))).collect();
    // These mean something in a pattern.
    let is_exact = brief.tests.len() as u64 == brief.test_count && !filters.contains(['*', '?', ',', '+', '{']);
    match filters.len() {
        0 => None,
        1..MAX_COMMAND if is_exact => Some(format!("testreach run --all{filters}")),
        _ => Some(format!("testreach run --files={}", shell_word(&brief.path))),
    }
}

fn way(way: &Way, indent: &str) -> String {
    let more = way.test_count - way.tests.len() as u64;
    let tests = match way.state {
        State::Covered if more > 0 => format!("{} and {more} more", way.tests.join(", ")),
        State::Covered => way.tests.join(", "),
        state => state.describe().into(),
    };
    format!("{:>4}  {indent}{}  <- {tests}", way.line, way.code)
}

fn human(brief: &Brief, is_verbose: bool) -> String {
    let limit = |lines| at_most(lines, is_verbose);
    let mut text: String = [
        format!("{}  ({}, module {})", brief.class, brief.path, brief.module),
        format!("{} {}", if brief.test_file.exists { "Extend" } else { "Create" }, brief.test_file.path),
        format!(
            "Covered: classes {}, lines {}, branches {}",
            share(brief.classes),
            share(brief.lines),
            share(brief.branches)
        ),
    ]
    .map(|line| format!("{}\n", printable(&line)))
    .concat();
    let methods = brief.methods.iter().flat_map(|method| {
        std::iter::once(way(&method.entry, "")).chain(method.branches.iter().map(|branch| way(branch, "  ")))
    });
    text += &section("Methods and their branches, gaps first", methods.collect::<Vec<_>>().into_iter(), limit(30));
    let collaborator = |Collaborator { ty, field, calls }: &Collaborator| {
        format!("{ty} {}  {}", field.as_deref().unwrap_or_default(), calls.join(", "))
    };
    text += &section("Collaborators to mock", brief.collaborators.iter().map(collaborator), limit(8));
    text += &section("Nothing can reach", brief.unreachable.iter().cloned(), limit(5));
    text += &section("Nothing in this repository calls", brief.uncalled.iter().cloned(), limit(5));
    text += &section(
        "Same coverage of this class: candidates for merging or parameterizing, not proof of redundancy",
        brief.same_coverage.iter().map(|group| {
            let more = group.len().saturating_sub(limit(4));
            group[..group.len() - more].join(", ") + &if more > 0 { format!(" and {more} more") } else { String::new() }
        }),
        limit(3),
    );
    let Some(run) = &brief.run else { return text + "\nNo test reaches it.\n" };
    let test = |at: usize| brief.tests.get(at).cloned().unwrap_or_default();
    text += &section(
        &format!("Reached by {}", count(brief.test_count, "test")),
        (0..brief.test_count as usize).map(test),
        limit(5),
    );
    text + &format!("\nRun them: {}\n", printable(run))
}
