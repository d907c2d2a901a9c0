//! The change as lines of text, which is how people read it and how coverage is counted.

use gix::diff::blob::{Algorithm, Hunk, InternedInput, diff_with_slider_heuristics};
use rayon::prelude::*;
use roaring::RoaringBitmap;
use rustc_hash::FxHashSet;

use crate::graph::Tree;
use crate::layout::Role;
use crate::repo::file_name;
use crate::select::{Comparison, Question};

/// Pairing each added file with each removed one costs the product of their numbers.
const MAX_RENAME_PAIRS: usize = 40_000;

pub struct FileDiff {
    pub file: u32,
    /// Empty for a binary file, as is `new`.
    pub old: Vec<String>,
    pub new: Vec<String>,
    /// Their lines are counted from 0. None when lines are only taken as changed.
    pub hunks: Vec<Hunk>,
    /// The added or edited lines of `new`, counted from 1.
    pub changed: RoaringBitmap,
}

pub fn is_production(tree: &Tree, file: u32) -> bool {
    tree.has(file) && tree.place(file).role == Role::Source { is_test: false }
}

impl Comparison<'_> {
    /// A file's lines without their ends.
    pub fn lines_of(&self, tree: &Tree, file: u32) -> Vec<String> {
        let bytes = self.project.read(tree.entry(file)).filter(|bytes| !bytes.contains(&0)).unwrap_or_default();
        encoding_rs::UTF_8.decode(&bytes).0.lines().map(String::from).collect()
    }

    /// The files that differ and that `is_wanted`, by path. A moved file is compared with what it was.
    pub fn diffs(&self, question: &Question, is_wanted: impl Fn(u32) -> bool) -> Vec<FileDiff> {
        let mut diffs = if self.is_what_if { self.named_lines(question, is_wanted) } else { self.edits(is_wanted) };
        diffs.sort_by_key(|diff| self.head.path(diff.file));
        diffs
    }

    /// The file with every line taken as changed.
    pub fn whole(&self, file: u32) -> FileDiff {
        let new = self.lines_of(&self.head, file);
        FileDiff { file, old: Vec::new(), hunks: Vec::new(), changed: (1..=new.len() as u32).collect(), new }
    }

    fn named_lines(&self, question: &Question, is_wanted: impl Fn(u32) -> bool) -> Vec<FileDiff> {
        let files: RoaringBitmap = self.changes.iter().filter_map(|change| self.head.file(&change.path)).collect();
        let diff = |file: u32| {
            let (mut diff, path) = (self.whole(file), Some(self.head.path(file).to_owned()));
            let named = question.what_if.iter().filter(|(typed, _)| self.project.repo.relative_path(typed) == path);
            let ranges: Option<Vec<_>> = named.map(|(_, lines)| lines.as_ref()).collect();
            if let Some(ranges) = ranges.filter(|ranges| !ranges.is_empty()) {
                diff.changed = diff.changed.iter().filter(|line| ranges.iter().any(|of| of.contains(line))).collect();
            }
            diff
        };
        files.iter().filter(|file| is_wanted(*file)).map(diff).collect()
    }

    fn edits(&self, is_wanted: impl Fn(u32) -> bool) -> Vec<FileDiff> {
        let Self { base, head, .. } = self;
        let (present, gone): (Vec<u32>, Vec<u32>) = head.overlaid().into_iter().partition(|file| head.has(*file));
        let is_edited = |file: u32| !head.is_in_index(file) || base.entry(file).blob != head.entry(file).blob;
        let edited: Vec<u32> = present.into_iter().filter(|file| is_edited(*file) && is_wanted(*file)).collect();
        let gone: Vec<(u32, Vec<String>)> =
            gone.into_par_iter().map(|file| (file, self.lines_of(base, file))).collect();
        let name = |file: u32| file_name(head.path(file));
        let compares_all = gone.len() * edited.len() <= MAX_RENAME_PAIRS;
        let diff = |file: u32| {
            let new = self.lines_of(head, file);
            if head.is_in_index(file) {
                return (between(file, self.lines_of(base, file), new), None);
            }
            let known: FxHashSet<&String> = new.iter().collect();
            let size = |lines: &[String]| lines.iter().map(String::len).sum::<usize>();
            let kept = |old: &[String]| old.iter().filter(|line| known.contains(line)).map(String::len).sum::<usize>();
            let candidates = gone.iter().filter(|(old, _)| compares_all || name(*old) == name(file));
            // As in git, half of the text must be the same.
            let former = candidates
                .map(|former| (kept(&former.1), former))
                .filter(|(kept, (_, old))| kept * 2 > size(old).max(size(&new)))
                .max_by_key(|(kept, _)| *kept)
                .map(|(_, former)| former);
            (between(file, former.map(|(_, old)| old.clone()).unwrap_or_default(), new), former.map(|(file, _)| *file))
        };
        let (mut diffs, moved): (Vec<FileDiff>, FxHashSet<Option<u32>>) = edited.into_par_iter().map(diff).unzip();
        let removed = gone.into_iter().filter(|(file, _)| !moved.contains(&Some(*file)) && is_wanted(*file));
        diffs.extend(removed.map(|(file, old)| between(file, old, Vec::new())));
        diffs
    }
}

fn between(file: u32, old: Vec<String>, new: Vec<String>) -> FileDiff {
    let mut input = InternedInput::default();
    input.update_before(old.iter().map(String::as_bytes));
    input.update_after(new.iter().map(String::as_bytes));
    let hunks: Vec<Hunk> = diff_with_slider_heuristics(Algorithm::Myers, &input).hunks().collect();
    let changed = hunks.iter().flat_map(|hunk| hunk.after.clone()).map(|line| line + 1).collect();
    FileDiff { file, old, new, hunks, changed }
}
