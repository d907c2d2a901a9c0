//! Ways to select tests: testreach's own, and those of other tools as baselines.
//!
//! ```no_run
//! use testreach::select::strategy::{MapUse, Strategy};
//! use testreach::select::{Comparison, Project, Question, Selection};
//!
//! /// Every test of each module that has a change.
//! struct SameModule;
//!
//! impl Strategy for SameModule {
//!     fn name(&self) -> &str {
//!         "same-module"
//!     }
//!
//!     fn misses(&self) -> Option<&str> {
//!         Some("tests in other modules")
//!     }
//!
//!     fn select<'c>(&self, comparison: &'c Comparison<'c>) -> Selection<'c> {
//!         let Comparison { roster, head, .. } = comparison;
//!         Selection::picked(comparison, "is in the module of", |change| {
//!             let module = head.layout().place(&change.path).module;
//!             roster.all.iter().filter(|test| head.module(roster.lane(*test).file) == module).collect()
//!         })
//!     }
//! }
//!
//! let project = Project::open(".".as_ref())?;
//! let comparison = project.compare_for(&SameModule, &Question::default())?;
//! println!("{} tests", comparison.select_by(&SameModule)?.tests.len());
//! # Ok::<(), testreach::select::SelectError>(())
//! ```

mod class_graph;
mod coverage;
mod naming;

pub use class_graph::ClassGraph;
pub use coverage::Coverage;
pub use naming::Naming;

use super::{Comparison, MapChoice, Project, Question, SelectError, Selection};

pub trait Strategy: Sync {
    /// As `--strategy` and reports spell it.
    fn name(&self) -> &str;

    /// What it is known to miss. `None` claims that it selects every test that a change breaks.
    fn misses(&self) -> Option<&str>;

    fn map_use(&self) -> MapUse {
        MapUse::Never
    }

    /// The comparison has a map only as [`Self::map_use`] says, if [`Project::compare_for`] made it.
    fn select<'c>(&self, comparison: &'c Comparison<'c>) -> Selection<'c>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapUse {
    Never,
    IfPresent,
    Always,
}

/// The default comes first.
pub const BUILT_IN: [&dyn Strategy; 8] =
    [&Hybrid, &Graph, &ClassGraph, &Coverage::Line, &Coverage::Method, &Coverage::File, &Naming, &All];

pub fn named(name: &str) -> Option<&'static dyn Strategy> {
    BUILT_IN.into_iter().find(|strategy| strategy.name() == name)
}

impl MapUse {
    /// The question, without its map if that is not to be used.
    pub fn applied_to(self, question: Question) -> Question {
        if self == Self::Never { Question { map: MapChoice::None, ..question } } else { question }
    }
}

impl Project {
    /// As [`Self::compare`], with a map only if the strategy uses one.
    pub fn compare_for(&self, strategy: &dyn Strategy, question: &Question) -> Result<Comparison<'_>, SelectError> {
        self.compare(&strategy.map_use().applied_to(question.clone()))
    }
}

impl Comparison<'_> {
    /// The strategy's selection, labelled so that reports can warn of an unsafe one.
    pub fn select_by(&self, strategy: &dyn Strategy) -> Result<Selection<'_>, SelectError> {
        if strategy.map_use() == MapUse::Always && self.map.is_none() {
            return Err(SelectError::NeedsMap(strategy.name().into()));
        }
        let mut selection = strategy.select(self);
        selection.strategy = strategy.name().into();
        selection.misses = strategy.misses().map(String::from);
        Ok(selection)
    }
}

/// Each test's record where it is valid, and the graph for the rest.
pub struct Hybrid;

impl Strategy for Hybrid {
    fn name(&self) -> &str {
        "hybrid"
    }

    fn misses(&self) -> Option<&str> {
        None
    }

    fn map_use(&self) -> MapUse {
        MapUse::IfPresent
    }

    fn select<'c>(&self, comparison: &'c Comparison<'c>) -> Selection<'c> {
        comparison.select()
    }
}

/// [`Hybrid`] without a map.
pub struct Graph;

impl Strategy for Graph {
    fn name(&self) -> &str {
        "graph"
    }

    fn misses(&self) -> Option<&str> {
        None
    }

    fn select<'c>(&self, comparison: &'c Comparison<'c>) -> Selection<'c> {
        comparison.select()
    }
}

pub struct All;

impl Strategy for All {
    fn name(&self) -> &str {
        "all"
    }

    fn misses(&self) -> Option<&str> {
        None
    }

    fn select<'c>(&self, comparison: &'c Comparison<'c>) -> Selection<'c> {
        let mut selection =
            Selection::picked(comparison, "runs whatever becomes of", |_| comparison.roster.all.clone());
        selection.run_all = Some("the strategy is `all`".into());
        selection.add(&comparison.roster.all, super::Cause::Everything);
        selection
    }
}
