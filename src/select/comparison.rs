//! Names the change: reads the base and the head, and lists what differs.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use super::{MapChoice, Project, SelectError};
use crate::change::{self, Change, Version};
use crate::graph::{Index, Reading, Roster, Tree};
use crate::map::Map;
use crate::repo::{Base, Snapshot};

/// Which change to look at, and with which map.
#[derive(Clone, Debug, Default)]
pub struct Question {
    pub base: Option<String>,
    /// Read instead of the working tree.
    pub head: Option<String>,
    /// A tree to compare with instead of any commit.
    pub since: Option<Snapshot>,
    /// Files, or lines of them, to take as changed instead of comparing anything.
    pub what_if: Vec<(PathBuf, Option<RangeInclusive<u32>>)>,
    pub all: bool,
    pub map: MapChoice,
    /// The arguments with which the build will run. `None` takes those of the map.
    pub build_arguments: Option<Vec<String>>,
}

/// Two trees and their differences.
pub struct Comparison<'p> {
    pub project: &'p Project,
    pub base_choice: Base,
    pub base: Tree,
    /// An overlay on the base.
    pub head: Tree,
    pub head_snapshot: Snapshot,
    pub roster: Roster,
    pub changes: Vec<Change>,
    pub is_what_if: bool,
    /// Why every test is selected whatever the changes are.
    pub everything: Option<String>,
    pub map: Option<Map>,
    pub build_arguments: Option<Vec<String>>,
}

impl Comparison<'_> {
    /// Compares an indexed tree with itself, without a map.
    pub fn at_rest_on(&self, index: Arc<Index>) -> Self {
        let head = Tree::stored(index.clone());
        Self {
            project: self.project,
            base_choice: self.base_choice.clone(),
            roster: Roster::of(&head),
            head,
            head_snapshot: index.snapshot().clone(),
            base: Tree::stored(index),
            changes: Vec::new(),
            is_what_if: false,
            everything: None,
            map: None,
            build_arguments: None,
        }
    }

    /// Whether the base and the head are the same, so that selecting nothing would mean nothing.
    pub fn is_empty(&self) -> bool {
        !self.is_what_if && self.everything.is_none() && self.head.overlaid().is_empty()
    }

    /// The base or the head, as an arrow or a home names them.
    pub fn tree(&self, is_stored: bool) -> &Tree {
        if is_stored { &self.base } else { &self.head }
    }
}

impl Project {
    pub fn compare(&self, question: &Question) -> Result<Comparison<'_>, SelectError> {
        let is_what_if = !question.what_if.is_empty();
        let needs_base = !is_what_if && !question.all && question.since.is_none();
        let own_head = || question.head.as_deref().unwrap_or("HEAD");
        let base_name = question.base.as_deref().or((!needs_base).then(own_head));
        let read_base = || -> Result<_, SelectError> {
            let choice = self.repo.choose_base(base_name, question.head.as_deref())?;
            let index = match &question.since {
                Some(snapshot) => self.index_of_snapshot(snapshot)?,
                None => self.index_of_commit(choice.commit.unwrap_or(choice.head))?,
            };
            let map = self.map(&question.map, || Ok(index.clone()))?;
            Ok((choice, index, map))
        };
        let read_head = || match &question.head {
            Some(head) => self.repo.snapshot(self.repo.resolve(head)?),
            None => self.repo.working_tree(),
        };
        let (head_snapshot, base) = rayon::join(read_head, read_base);
        let ((base_choice, mut index, map), head_snapshot) = (base?, head_snapshot?);
        if is_what_if {
            index = self.fully_indexed(index, &head_snapshot)?;
        }
        let (base, head) = (Tree::stored(index.clone()), self.derive(index, &head_snapshot));
        let (roster, changes) = rayon::join(|| Roster::of(&head), || self.changes(&base, &head, question));
        let is_empty = head.overlaid().is_empty();
        let everything = match &base_choice.why_none {
            _ if question.all => Some("--all was given".to_string()),
            Some(why) if needs_base => Some(why.clone()),
            _ if needs_base && is_empty && base_choice.is_default && base_choice.in_ci => Some(format!(
                "in CI there is nothing to compare with {}; name the last commit that passed with --base",
                base_choice.origin
            )),
            _ => None,
        };
        let build_arguments = question.build_arguments.clone();
        Ok(Comparison {
            project: self,
            base_choice,
            base,
            head,
            head_snapshot,
            roster,
            changes: changes?,
            is_what_if,
            everything,
            map,
            build_arguments,
        })
    }

    /// The index of exactly `snapshot`, which `near` may be already.
    pub fn fully_indexed(&self, near: Arc<Index>, snapshot: &Snapshot) -> Result<Arc<Index>, SelectError> {
        if near.snapshot().entries() == snapshot.entries() { Ok(near) } else { self.index_of_snapshot(snapshot) }
    }

    fn changes(&self, base: &Tree, head: &Tree, question: &Question) -> Result<Vec<Change>, SelectError> {
        if question.what_if.is_empty() {
            return Ok(change::compare(base, head, &head.overlaid_paths(), head.layout()));
        }
        let mut changes = Vec::new();
        for (typed, lines) in &question.what_if {
            let unknown = || SelectError::UnknownPath(typed.clone());
            let path = self.repo.relative_path(typed).ok_or_else(unknown)?;
            let is_inside = |file: &u32| {
                path.is_empty() || head.path(*file).strip_prefix(&path).is_some_and(|rest| rest.starts_with('/'))
            };
            let files: Vec<u32> =
                head.file(&path).map_or_else(|| head.files().filter(is_inside).collect(), |file| vec![file]);
            if files.is_empty() {
                return Err(unknown());
            }
            for file in files {
                changes.extend(self.what_if(head, file, lines.clone())?);
            }
        }
        Ok(changes)
    }

    fn what_if(&self, head: &Tree, file: u32, lines: Option<RangeInclusive<u32>>) -> Result<Vec<Change>, SelectError> {
        let (entry, unit) = (head.entry(file), head.unit(file));
        if let Some(lines) = &lines {
            let count = self.repo.read(entry)?.split_inclusive(|byte| *byte == b'\n').count();
            if *lines.start() as usize > count {
                return Err(SelectError::PastEnd { path: entry.path.clone(), line: *lines.start(), count });
            }
        }
        let mut changes = Vec::new();
        if unit.traits.reading() == Reading::Source {
            let version = Arc::new(Version { path: entry.path.clone(), shape: unit.shape() });
            changes = change::at_lines(&version, &lines.unwrap_or(0..=u32::MAX));
        }
        // With no new content to compare, the edit can be any.
        changes.push(Change {
            blobs: [Some(entry.blob); 2],
            ..Change::of_file(change::file_kind(head.layout(), &entry.path), &entry.path)
        });
        Ok(changes)
    }
}
