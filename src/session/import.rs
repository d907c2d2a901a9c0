//! Merges other tools' coverage, and the maps of shards, into the map.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use walkdir::WalkDir;

use super::store::{Store, map_path};
use super::{MapSummary, SessionError, state_dir};
use crate::graph::Tree;
use crate::jvm::{Request, Tests, jacoco};
use crate::layout::Layout;
use crate::map::Map;
use crate::map::foreign::{self, Foreign, Kind, LineCoverage, Sessions};
use crate::repo::Snapshot;
use crate::select::{MapChoice, Project};

#[derive(Clone, Debug, Default)]
pub struct Import {
    /// Files, or folders of them.
    pub inputs: Vec<PathBuf>,
    /// The revision on which another tool's coverage was taken.
    pub commit: Option<String>,
    /// Folders and jars with the classes that JaCoCo's exec files belong to. When empty, the builds' own.
    pub classes: Vec<PathBuf>,
    /// The map to update.
    pub map: MapChoice,
}

pub fn import(project: &Project, import: &Import) -> Result<MapSummary, SessionError> {
    let target = map_path(project, &import.map)?;
    let commit = import.commit.as_deref().map(|commit| project.repo.resolve(commit)).transpose()?;
    let working_tree = project.repo.working_tree()?;
    let fallback = || project.index_of_snapshot(&working_tree);
    let (mut maps, mut texts, mut execs) = (Vec::new(), Vec::new(), Vec::new());
    for path in import.inputs.iter().map(|input| files_in(input)).collect::<Result<Vec<_>, _>>()?.concat() {
        match foreign::kind(&path)? {
            Kind::Native => maps.push(Map::open(&path)?),
            Kind::Text => texts.push(path),
            Kind::Exec => execs.push(path),
        }
    }
    let mut lines = LineCoverage::default();
    // A few at a time: each of thousands of reports lists every line of the project.
    for paths in texts.chunks(64) {
        for (path, read) in paths.iter().zip(paths.par_iter().map(|path| foreign::read(path)).collect::<Vec<_>>()) {
            match read? {
                Foreign::Lines(more) => lines = lines.merge(more),
                whole => maps.push(project.adopt(whole, path, commit, fallback)?),
            }
        }
    }
    if !execs.is_empty() {
        let tree = Tree::stored(commit.map_or_else(fallback, |commit| project.index_of_commit(commit))?);
        lines = lines.merge(read_execs(project, tree.layout(), &execs, &import.classes)?);
    }
    if let Some(path) = execs.first().or(texts.last()).filter(|_| !lines.tests.is_empty() || !execs.is_empty()) {
        maps.push(project.adopt(Foreign::Lines(lines), path, commit, fallback)?);
    }
    let own_commit = maps.last().and_then(|map| Some((map, project.repo.resolve(map.about.commit.as_ref()?).ok()?)));
    // Staying on the newest map's own tree keeps its records valid there, whatever has been edited since.
    let index = match own_commit {
        Some((map, commit)) if is_map_of(map, &project.repo.snapshot(commit)?) => project.index_of_commit(commit)?,
        _ => fallback()?,
    };
    Store::new(project, index, &target)?.add_maps(maps)
}

fn read_execs(
    project: &Project,
    layout: &Layout,
    files: &[PathBuf],
    class_folders: &[PathBuf],
) -> Result<LineCoverage, SessionError> {
    let mut sessions = Sessions::default();
    files.iter().try_for_each(|file| sessions.add(file))?;
    let request = Request::new(project.repo.root().into(), state_dir(project)?, layout, Tests::All);
    let classes = sessions.classes();
    let lines = jacoco::lines(&request, &classes, class_folders)?;
    let (coverage, mismatched) = sessions.into_lines(&classes, lines);
    if coverage.tests.is_empty() {
        return Err(SessionError::NoClassFiles);
    } else if let Some(first) = mismatched.first() {
        project.note(format!(
            "the class files of {} sources, such as {first}, are not the ones that ran; the graph decides for them",
            mismatched.len()
        ));
    }
    Ok(coverage)
}

fn is_map_of(map: &Map, snapshot: &Snapshot) -> bool {
    let files = map.files().iter().map(|file| (&file.path, file.blob()));
    files.eq(snapshot.entries().iter().map(|entry| (&entry.path, entry.blob)))
}

/// The file itself, or the coverage below a folder.
fn files_in(input: &Path) -> Result<Vec<PathBuf>, SessionError> {
    if !input.is_dir() {
        return Ok(vec![input.into()]);
    }
    let is_coverage = |path: &PathBuf| {
        let is_text = path.extension().is_some_and(|end| ["xml", "json"].iter().any(|of| end.eq_ignore_ascii_case(of)));
        path.is_file() && (is_text || foreign::kind(path).is_ok_and(|kind| kind != Kind::Text))
    };
    let all = WalkDir::new(input).sort_by_file_name().into_iter().flatten().map(walkdir::DirEntry::into_path);
    let files: Vec<PathBuf> = all.filter(is_coverage).collect();
    if files.is_empty() { Err(SessionError::NothingToImport(input.into())) } else { Ok(files) }
}
