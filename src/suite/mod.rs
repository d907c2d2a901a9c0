//! Finds the tests and their fixtures among the resolved types.

mod discovery;
mod fixtures;
mod id;

pub use discovery::{Test, TestClass, is_test_method, test_class};
pub use fixtures::Fixture;
pub use id::TestId;
