//! Tells which tests a change to a Java or Groovy repository can affect, and runs them.
//!
//! Each module is one stage and uses only the stages before it; `ARCHITECTURE.md` has their invariants.

pub mod change;
pub mod cli;
pub mod graph;
pub mod jvm;
pub mod layout;
pub mod map;
pub mod repo;
pub mod report;
pub mod resolve;
pub mod select;
pub mod session;
pub mod study;
pub mod suite;
pub mod syntax;
