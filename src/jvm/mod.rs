//! Turns a selection into runs, results and recordings.
//!
//! The build is started as it is, with an agent (see `agent/`) in each test JVM. The agent removes the tests that were
//! not asked for and writes a journal of what ran. Every test that was asked for ends up in the [`Outcome`], with a
//! result or with the reason why it has none.

mod agent;
mod asm;
mod coverage;
mod error;
mod gradle;
mod interrupt;
pub mod jacoco;
mod journal;
mod junit;
mod maven;
mod outcome;
mod pass;
mod process;
mod request;
pub(crate) mod rows;
mod session;
mod sources;
mod tally;

pub use error::JvmError;
pub use outcome::{Ending, Event, NotRun, Outcome, Reason, Status, Task, TestResult};
pub use request::{Request, Runner, Tests};

/// Runs the tests, reporting progress to `on_event`. Starts no JVM when there is nothing to run or compile.
///
/// Failing tests, Ctrl-C and the time limit are not errors: see [`Outcome::is_green`].
pub fn run(request: &Request<'_>, on_event: &mut dyn FnMut(Event<'_>)) -> Result<Outcome, JvmError> {
    session::run(request, on_event)
}
