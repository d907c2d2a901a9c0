//! Notes which members a file's bindings depend on, so that a change to others need not bind it again.
//!
//! [`super::Program`] notes each question itself, so no rule can forget to. One thread binds a file from start to end.

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use crate::syntax::mix;

thread_local!(static NOTED: RefCell<FxHashSet<u64>> = RefCell::default());

/// Stands for the members of that name, in any class that the file looked up.
pub fn members_named(hash_of_name: u64) -> u64 {
    mix(hash_of_name, 1)
}

/// Stands for all members of the classes with that simple name.
pub fn all_members_of(hash_of_name: u64) -> u64 {
    mix(hash_of_name, 2)
}

pub(super) fn note(lookup: u64) {
    NOTED.with_borrow_mut(|noted| noted.insert(lookup));
}

/// For an answer that all files share: what it looks up is not the doing of the file that happens to ask first.
pub(super) fn unnoted<T>(find: impl FnOnce() -> T) -> T {
    let (before, found) = (NOTED.take(), find());
    NOTED.set(before);
    found
}

/// What this thread has noted since the last call.
pub fn take() -> Vec<u64> {
    NOTED.with_borrow_mut(|noted| noted.drain().collect())
}
