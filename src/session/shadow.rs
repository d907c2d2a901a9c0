//! A run of every test that remembers which of them the selection would have run.

use rustc_hash::FxHashSet;

use super::{Options, Plan, SessionError};
use crate::select::{Cause, Selection};
use crate::suite::TestId;

/// The selection that a shadow run did not follow.
#[derive(Clone, Debug)]
pub struct Shadow {
    pub strategy: String,
    is_everything: bool,
    /// Each test, and each of their classes with no method.
    tests: FxHashSet<TestId>,
    /// The classes whose methods are not known.
    whole_classes: FxHashSet<TestId>,
}

impl Shadow {
    pub fn would_run(&self, test: &TestId) -> bool {
        let mut classes = std::iter::successors(Some(&test.class[..]), |class| Some(class.rsplit_once('$')?.0));
        let is_whole = |class: &str| self.whole_classes.contains(&TestId { class: class.into(), ..class_of(test) });
        self.is_everything || self.tests.contains(test) || classes.any(is_whole)
    }
}

fn class_of(test: &TestId) -> TestId {
    TestId { method: String::new(), ..test.clone() }
}

impl<'c> Plan<'c> {
    /// Every test. Those that failed last time do not count as selected, or a miss would show only once.
    pub fn shadowing(mut selection: Selection<'c>, options: &'c Options) -> Result<Self, SessionError> {
        let ids: Vec<TestId> = selection.tests.iter().map(|test| selection.id(test)).collect();
        let shadow = Shadow {
            strategy: selection.strategy.clone(),
            is_everything: selection.run_all.is_some(),
            whole_classes: ids.iter().filter(|id| id.method.is_empty()).cloned().collect(),
            tests: ids.iter().flat_map(|id| [id.clone(), class_of(id)]).collect(),
        };
        selection.run_all = Some("--shadow was given".into());
        selection.add(&selection.comparison.roster.all, Cause::Everything);
        let mut plan = Self::for_selection(selection, options)?;
        plan.planned.shadow = Some(shadow);
        Ok(plan)
    }
}
