//! Tells which tests a change to a Java or Groovy repository can affect, and runs them.
//!
//! Each module is one stage and uses only the stages before it; `ARCHITECTURE.md` has their invariants.

pub mod change;
pub mod graph;
pub mod layout;
pub mod map;
pub mod repo;
pub mod resolve;
pub mod suite;
pub mod syntax;
