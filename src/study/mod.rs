//! Turns selections and runs into audits and comparisons.

pub mod audit;
pub mod compare;
pub mod mutants;
