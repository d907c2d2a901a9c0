//! What the test binaries share.

// Each binary uses only a part.
#![allow(dead_code)]

pub mod case;
pub mod jacoco;
pub mod jvm;
pub mod sandbox;
