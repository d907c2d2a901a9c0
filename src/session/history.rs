//! What earlier runs in this checkout have shown. Losing it costs time, never a test.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

use super::{SessionError, lock, write_file};
use crate::repo::Snapshot;
use crate::select::{Comparison, Project};

const MAGIC: &[u8] = b"testreach history 1\n";

/// Tests are named by [`crate::graph::Roster::identity`].
#[derive(Default, Serialize, Deserialize)]
pub(super) struct History {
    /// The tests that have failed and not passed since.
    pub failed: BTreeSet<u64>,
    pub millis: BTreeMap<u64, u32>,
    pub green: Option<Green>,
    /// The tests that a recording gave no valid record although they did not fail, such as those that the build
    /// excludes.
    pub unrecordable: BTreeMap<u64, Unrecordable>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Unrecordable {
    /// A hash of what could make it recordable: its own file, the build files, and the setup.
    pub stamp: u64,
    /// If it ran all the same, as a suite or a skipped test does, a hash of the tree. It may fail on another.
    pub ran_on: Option<u64>,
}

/// The last tree on which a whole selection passed.
#[derive(Serialize, Deserialize)]
pub(super) struct Green {
    pub snapshot: Snapshot,
    /// As [`super::Options::setup`].
    pub setup: u64,
}

fn path(project: &Project) -> PathBuf {
    project.repo.state_path().join("history")
}

impl History {
    pub fn load(project: &Project) -> Self {
        let bytes = std::fs::read(path(project)).unwrap_or_default();
        bytes.strip_prefix(MAGIC).and_then(|bytes| postcard::from_bytes(bytes).ok()).unwrap_or_default()
    }

    /// Another run may have ended since this one began, so the file is read again.
    pub fn update(project: &Project, change: impl FnOnce(&mut Self)) -> Result<(), SessionError> {
        let _lock = lock(project)?;
        let mut history = Self::load(project);
        change(&mut history);
        write_file(&path(project), &[MAGIC, &postcard::to_vec(&history).expect("plain data")].concat())
    }
}

/// The tests that a recording asked for in vain, because the build excludes or skips them.
pub fn never_run(Comparison { project, roster, head, .. }: &Comparison<'_>) -> RoaringBitmap {
    let unrecordable = History::load(project).unrecordable;
    roster.all.iter().filter(|test| unrecordable.contains_key(&roster.identity(head, *test))).collect()
}
