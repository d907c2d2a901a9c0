//! What the user asks of a run, and the comparison that follows from it.

use std::path::PathBuf;
use std::time::Duration;

use super::history::History;
use super::{SessionError, Shard};
use crate::jvm::Runner;
use crate::map::Environment;
use crate::select::{Comparison, MapChoice, Project, Question};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The change. Its `since` and `build_arguments` are filled in from the fields below.
    pub question: Question,
    /// Compare with the last tree on which a run passed, if there is one.
    pub since_green: bool,
    /// Test patterns as in [`crate::layout::TestPatterns`], or `@tag:name`. They only remove tests.
    pub filters: Vec<String>,
    /// Folders or names.
    pub modules: Vec<String>,
    pub shard: Option<Shard>,
    /// Also run the tests without a valid record, and update the map.
    pub record: bool,
    /// With `record`, a running service whose lines count for the tests too.
    pub service: Option<super::Service>,
    pub fail_fast: bool,
    /// These five are as in [`crate::jvm::Request`].
    pub runner: Option<Runner>,
    pub class_path: Vec<PathBuf>,
    pub tasks: Vec<String>,
    pub build_arguments: Vec<String>,
    pub time_limit: Option<Duration>,
}

impl Options {
    pub(super) fn tags(&self) -> Vec<String> {
        self.filters.iter().filter_map(|filter| filter.trim().strip_prefix("@tag:")).map(String::from).collect()
    }

    pub(super) fn patterns(&self) -> Vec<String> {
        self.filters.iter().filter(|filter| !filter.trim().starts_with("@tag:")).cloned().collect()
    }

    /// Whether only a part of the selection runs.
    pub(super) fn is_narrowed(&self) -> bool {
        !self.filters.is_empty() || !self.modules.is_empty() || self.shard.is_some()
    }

    /// A hash of how tests are run. What one setup showed says nothing about another.
    pub(super) fn setup(&self) -> u64 {
        let setup = (Environment::current(&self.build_arguments), &self.tasks, self.runner, &self.class_path);
        crate::syntax::hash_text(&format!("{setup:?}"))
    }
}

/// Compares the working tree with the base that `options` name.
pub fn compare<'p>(project: &'p Project, options: &Options) -> Result<Comparison<'p>, SessionError> {
    let mut question = Question { build_arguments: Some(options.build_arguments.clone()), ..options.question.clone() };
    if question.head.is_some() {
        return Err(SessionError::NotWorkingTree);
    }
    if options.record && matches!(&question.map, MapChoice::File(path) if !path.exists()) {
        question.map = MapChoice::None;
    }
    if options.since_green && !question.all && question.what_if.is_empty() {
        let missing = |why: &str| project.note(format!("{why}, so the usual base is used"));
        match History::load(project).green {
            None => missing("no run has passed here yet"),
            Some(green) if green.setup != options.setup() => {
                missing("the last run that passed had another JDK, other tasks or other arguments")
            }
            Some(green) if !project.can_index(&green.snapshot) => missing("the last tree that passed is gone"),
            Some(green) => (question.since, question.base) = (Some(green.snapshot), None),
        }
    }
    let mut comparison = project.compare(&question)?;
    if question.since.is_some() {
        comparison.base_choice.commit = None;
        comparison.base_choice.origin = "the last tree on which a run passed".into();
    }
    Ok(comparison)
}
