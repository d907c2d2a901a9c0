//! `select`, `explain`, `status` and `graph`, as a user runs them.

#[path = "../support/mod.rs"]
mod support;

mod bad_input;
mod cache;
mod changes;
mod checkouts;
mod configuration;
mod formats;
mod inspection;
mod shop;
mod sources;
mod staleness;
