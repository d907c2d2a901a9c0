//! The changes on which strategies are measured. Each is a commit and its parent.

use roaring::RoaringBitmap;

use super::CompareError;
use super::scratch::{Edit, Scratch, git};
use crate::graph::Tree;
use crate::layout::Role;
use crate::map::recording::Recording;
use crate::repo::{CommitId, Repo};
use crate::study::mutants::{self, MutantKind, Source};

#[derive(Clone, Debug)]
pub enum Subjects {
    /// Ranges or single revisions, as `git rev-list` takes them. Only first parents are followed.
    Commits(Vec<String>),
    /// The same, each with its change to production files undone and its tests kept.
    Reversed(Vec<String>),
    Mutants {
        revision: String,
        count: usize,
        seed: u64,
        /// Empty for all.
        kinds: Vec<MutantKind>,
    },
}

pub(super) struct Subject {
    pub kind: String,
    pub label: String,
    pub base: CommitId,
    pub head: CommitId,
}

/// Oldest first, each with its subject line.
pub(super) fn commits(user: &Repo, revisions: &[String]) -> Result<Vec<(CommitId, String)>, CompareError> {
    let mut commits = Vec::new();
    for revision in revisions {
        let range = match revision.split_once("..") {
            Some((from, to)) => {
                let end = |name: &str| user.resolve(if name.is_empty() { "HEAD" } else { name });
                format!("{}..{}", end(from)?, end(to)?)
            }
            None => format!("{}^!", user.resolve(revision)?),
        };
        let listed = git(user.root(), &["rev-list", "--first-parent", "--reverse", "--format=%h %s", &range], None)?;
        for &[commit, title] in listed.lines().collect::<Vec<_>>().as_chunks().0 {
            commits.push((user.resolve(commit.trim_start_matches("commit "))?, title.into()));
        }
    }
    Ok(commits)
}

/// The commit that lies `steps` first parents back, if the clone has it.
pub(super) fn ancestor(repo: &Repo, commit: CommitId, steps: u32) -> Option<CommitId> {
    repo.resolve(&format!("{commit}~{steps}")).ok()
}

/// `None` for a commit that has no parent.
pub(super) fn as_committed(scratch: &Scratch, head: CommitId, label: String) -> Option<Subject> {
    Some(Subject { kind: "commit".into(), label, base: ancestor(&scratch.project.repo, head, 1)?, head })
}

/// `None` unless the commit changes both production files and tests; others hardly ever break a test when undone.
pub(super) fn reversed(scratch: &Scratch, base: CommitId, label: String) -> Result<Option<Subject>, CompareError> {
    let project = &scratch.project;
    let Some(parent) = ancestor(&project.repo, base, 1) else { return Ok(None) };
    let (before, after) = (project.repo.snapshot(parent)?, project.repo.snapshot(base)?);
    let layout = crate::layout::Layout::read(&after, &|entry| project.read(entry), &project.config);
    let is_test = |path: &str| {
        let place = layout.place(path);
        let mut roots = layout.modules[place.module as usize].source_roots.iter();
        match place.role {
            Role::Source { is_test } => Some(is_test),
            Role::Resource => Some(roots.any(|root| root.is_test && path.starts_with(&format!("{}/", root.dir)))),
            _ => None,
        }
    };
    let paths = before.changed_paths(&after);
    let undo = |path: &String| Ok((path.clone(), before.get(path).map(|entry| project.repo.read(entry)).transpose()?));
    let production = paths.iter().filter(|path| is_test(path) == Some(false));
    let edits: Vec<Edit> = production.map(undo).collect::<Result<_, CompareError>>()?;
    if edits.is_empty() || !paths.iter().any(|path| is_test(path) == Some(true)) {
        return Ok(None);
    }
    Ok(Some(Subject { kind: "reversed".into(), label, base, head: scratch.commit(base, &edits)? }))
}

/// The mutants of a commit's production sources, each committed only when it is asked for.
pub(super) fn mutated<'s>(
    scratch: &'s Scratch,
    base: CommitId,
    recording: Option<&Recording>,
    seed: u64,
    kinds: &[MutantKind],
) -> Result<impl ExactSizeIterator<Item = Result<Option<Subject>, CompareError>> + use<'s>, CompareError> {
    let tree = Tree::stored(scratch.project.index_of_commit(base)?);
    let source = |file: u32| {
        let path = tree.path(file);
        let text = String::from_utf8(scratch.project.read(tree.entry(file))?).ok()?;
        Some(Source { path: path.into(), text, covered: recording.map(|recording| covered(recording, path)) })
    };
    let production = tree.files().filter(|file| tree.place(*file).role == Role::Source { is_test: false });
    let sources: Vec<Source> = production.filter_map(source).collect();
    let mut mutants = mutants::generate(&sources, seed);
    mutants.retain(|mutant| kinds.is_empty() || kinds.contains(&mutant.kind));
    Ok(mutants.into_iter().map(move |mutant| {
        let Source { path, text, .. } = &sources[mutant.source];
        let head = scratch.commit(base, &[(path.clone(), Some(mutant.apply(text).into_bytes()))])?;
        let label = format!("{path}:{}: {}", mutant.line, mutant.describe(text));
        Ok(Some(Subject { kind: mutant.kind.to_string(), label, base, head }))
    }))
}

/// From the recording rather than a map, so that a seed gives the same mutants whatever the analysis makes of it.
fn covered(recording: &Recording, path: &str) -> RoaringBitmap {
    let is_file =
        |recorded: &str| path.strip_suffix(recorded).is_some_and(|root| root.is_empty() || root.ends_with('/'));
    let regions = recording.sources.iter().filter(|source| is_file(&source.path)).flat_map(|source| &source.regions);
    regions.filter(|region| !region.actors.is_empty()).map(|region| region.first).collect()
}
