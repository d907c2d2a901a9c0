//! Runs and records tests with real Maven, real Gradle and the junit runner.

mod endings;
mod junit;
mod project;
mod shop;
#[path = "../support/jvm.rs"]
mod support;
