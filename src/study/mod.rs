//! Turns selections and runs into audits, comparisons, gaps, impact and briefs.

pub mod audit;
pub mod brief;
pub mod compare;
pub mod coverage;
mod declared;
pub mod diff;
pub mod evidence;
pub mod impact;
pub mod mutants;
mod nearest;
pub mod surroundings;
