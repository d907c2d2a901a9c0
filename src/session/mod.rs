//! Plans a run, hands it to the build, and keeps what it showed: failures, durations and records.
//!
//! ```no_run
//! use testreach::select::Project;
//! use testreach::session::{self, Options, Plan};
//!
//! let (project, options) = (Project::open(".".as_ref())?, Options::default());
//! let comparison = session::compare(&project, &options)?;
//! let plan = Plan::for_selection(comparison.select(), &options)?;
//! let result = plan.execute(&mut |_event| {})?;
//! println!("{} failed", result.outcome.failures().count());
//! # Ok::<(), session::SessionError>(())
//! ```

mod execute;
mod history;
mod import;
mod options;
mod plan;
mod service;
mod shadow;
mod shard;
mod store;
mod watch;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

pub use execute::RunResult;
pub use history::never_run;
pub use import::{Import, import};
pub use options::{Options, compare};
pub use plan::{Plan, Planned};
pub use service::{Service, ServiceError, start_named, stop_named};
pub use shadow::Shadow;
pub use shard::{Shard, Timed};
pub use store::MapSummary;
pub use watch::wait_for_change;

use crate::jvm::JvmError;
use crate::select::Project;

#[derive(Debug, thiserror::Error)]
pub enum SessionError {
    #[error(transparent)]
    Select(#[from] crate::select::SelectError),
    #[error(transparent)]
    Repo(#[from] crate::repo::RepoError),
    #[error(transparent)]
    Map(#[from] crate::map::MapError),
    #[error(transparent)]
    Jvm(#[from] JvmError),
    #[error(transparent)]
    Service(#[from] ServiceError),
    #[error("cannot write {path}: {cause}")]
    Write { path: PathBuf, cause: io::Error },
    #[error("tests run in the working tree, so --head cannot be used; check that commit out")]
    NotWorkingTree,
    #[error("no test matches the filter {0}; `testreach select --all --format list` lists them")]
    UnmatchedFilter(String),
    #[error("no module is named {name}; there are: {}", known.join(", "))]
    UnknownModule { name: String, known: Vec<String> },
    #[error("cannot use the saved selection {path}: {cause}; save it again with --save-selection")]
    Selection { path: PathBuf, cause: String },
    #[error("{0} is not a testreach map, so records are not written to it; name another file with --map")]
    NotNative(PathBuf),
    #[error("the folder {0} holds no .exec, .xml or .json file and no map")]
    NothingToImport(PathBuf),
    #[error(
        "no class file is one that the exec files were recorded with; build the commit that was recorded, or name its \
         class folders with --classes"
    )]
    NoClassFiles,
}

impl SessionError {
    /// Whether the build or a tool failed, rather than the request being at fault.
    pub fn is_tool_failure(&self) -> bool {
        matches!(self, Self::Jvm(error) if !error.is_bad_input())
            || matches!(self, Self::Service(error) if error.is_tool_failure())
    }

    fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Write { path: path.into(), cause }
    }
}

fn state_dir(project: &Project) -> Result<PathBuf, SessionError> {
    project.repo.state_dir().map_err(SessionError::writing(&project.repo.state_path()))
}

/// Keeps other processes from updating the map or the history until it is dropped.
fn lock(project: &Project) -> Result<File, SessionError> {
    let path = state_dir(project)?.join("lock");
    File::create(&path).and_then(|file| file.lock().map(|()| file)).map_err(SessionError::writing(&path))
}

/// Replaces a file in one step, creating its folder.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<(), SessionError> {
    crate::repo::replace_file(path, bytes).map_err(SessionError::writing(path))
}
