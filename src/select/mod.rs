//! Turns changes, the graph and the records into marked tests with reasons.
//!
//! ```no_run
//! use testreach::select::{Project, Question};
//!
//! let project = Project::open(".".as_ref())?;
//! let comparison = project.compare(&Question::default())?;
//! let selection = comparison.select();
//! for test in &selection.tests {
//!     println!("{} {} ({})", selection.mark(test), selection.id(test), selection.reason(test));
//! }
//! # Ok::<(), testreach::select::SelectError>(())
//! ```

mod comparison;
mod decide;
mod explain;
mod named;
mod project;
mod records;
mod route;
mod scope;
mod selection;
mod source_text;
pub mod strategy;
mod validity;

use std::path::PathBuf;

pub use comparison::{Comparison, Question};
pub use explain::{Explanation, Hop};
pub use named::{NamedRecord, NamedTest, RunMember};
pub use project::{MapChoice, Project};
pub use records::Records;
pub use scope::Widening;
pub use selection::{Cause, Effect, Mark, Selection};
pub use validity::Validity;

#[derive(Debug, thiserror::Error)]
pub enum SelectError {
    #[error(transparent)]
    Repo(#[from] crate::repo::RepoError),
    #[error(transparent)]
    Config(#[from] crate::layout::ConfigError),
    #[error(transparent)]
    Map(#[from] crate::map::MapError),
    #[error("cannot use {path}: {cause}")]
    Io { path: PathBuf, cause: std::io::Error },
    #[error("{0} is not a file or folder of this project; check the path, and that git does not ignore it")]
    UnknownPath(PathBuf),
    #[error("{path} has {count} lines, so it has no line {line}; name a line of the file as it is now")]
    PastEnd { path: String, line: u32, count: usize },
    #[error("no test is named {0}; `testreach select --all --format list` lists them")]
    UnknownTest(String),
    #[error("the strategy {0} needs a map; make one with `testreach record`, or name one with --map")]
    NeedsMap(String),
}

/// Runs `work` on threads whose stacks are deep enough for any source that is parsed. Use it around all analysis.
pub fn with_deep_stacks<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    // A library's caller may have set up the pool already, in which case its stacks are the caller's choice.
    let _ = rayon::ThreadPoolBuilder::new().stack_size(crate::syntax::STACK_BYTES).build_global();
    rayon::scope(|_| work())
}
