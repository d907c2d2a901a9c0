//! Finds the tests and their fixtures among the resolved types.

mod id;

pub use id::TestId;
