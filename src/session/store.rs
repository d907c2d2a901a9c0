//! Adds new records to the map on disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use roaring::RoaringBitmap;
use rustc_hash::FxHashSet;

use super::{SessionError, lock};
use crate::graph::{Index, Roster, Tree};
use crate::map::recording::{Actor, Recording};
use crate::map::{self, About, Environment, Map, foreign};
use crate::select::{Comparison, MapChoice, Project, Question};

/// The map after an update.
#[derive(Clone, Debug)]
pub struct MapSummary {
    pub path: PathBuf,
    /// How many tests the tree has.
    pub tests: u64,
    /// Those that have a record.
    pub recorded: u64,
    /// Those whose records hold for the tree.
    pub valid: u64,
}

/// One tree, to which the records of several maps are carried over.
pub(super) struct Store<'p> {
    /// Compares the tree with itself, so that a map's validity is that for this tree.
    standing: Comparison<'p>,
    path: PathBuf,
}

/// Where records are written. Another tool's file is never overwritten.
pub(super) fn map_path(project: &Project, choice: &MapChoice) -> Result<PathBuf, SessionError> {
    match choice {
        MapChoice::File(path) if path.exists() && foreign::kind(path)? != foreign::Kind::Native => {
            Err(SessionError::NotNative(path.clone()))
        }
        MapChoice::File(path) => Ok(path.clone()),
        _ => Ok(project.map_path()),
    }
}

impl<'p> Store<'p> {
    pub fn new(project: &'p Project, index: Arc<Index>, path: &Path) -> Result<Self, SessionError> {
        let question = Question { all: true, head: Some("HEAD".into()), map: MapChoice::None, ..Question::default() };
        let standing = project.compare(&question)?.at_rest_on(index);
        Ok(Self { standing, path: path.into() })
    }

    pub fn tree(&self) -> (&Tree, &Roster) {
        (&self.standing.head, &self.standing.roster)
    }

    /// The records of `map` that hold for the tree in `environment`, whichever machine asks.
    fn valid_records(&mut self, mut map: Map, environment: Option<&Environment>) -> (Map, RoaringBitmap) {
        let taken_in = map.about.environment.take();
        let is_elsewhere = taken_in.zip(environment).is_some_and(|(then, now)| then.difference(now).is_some());
        self.standing.map = Some(map);
        let records = self.standing.records().filter(|_| !is_elsewhere);
        let valid = records.map(|records| records.records_of(&self.standing.validity(&records).for_head));
        (self.standing.map.take().expect("just set"), valid.unwrap_or_default())
    }

    fn open(&self) -> Result<Option<Map>, SessionError> {
        Ok(self.path.exists().then(|| Map::open(&self.path)).transpose()?)
    }

    /// Saves what a run on the tree recorded, and gives the tests that now have valid records. Unless
    /// `is_trusted`, the new records are stale from the start and replace no valid one.
    pub fn add_recording(
        &mut self,
        mut recording: Recording,
        about: About,
        is_trusted: bool,
    ) -> Result<(MapSummary, RoaringBitmap), SessionError> {
        let project = self.standing.project;
        let _lock = lock(project)?;
        let old = self.open()?.map(|old| self.valid_records(old, about.environment.as_ref()));
        old.iter().for_each(|(old, _)| succeed_imported(&mut recording, old));
        let (tree, roster) = self.tree();
        let new = map::bake(tree, roster, &recording, project.repo.prefix(), about, is_trusted);
        let valid = new.about.valid.clone();
        self.save(match old {
            Some((old, still_valid)) => map::combine(tree, roster, &[(&old, still_valid), (&new, valid)], !is_trusted),
            None => new,
        })
    }

    /// Merges maps of any trees into the one on disk. A valid record wins over a stale one, and else the later.
    pub fn add_maps(&mut self, maps: Vec<Map>) -> Result<MapSummary, SessionError> {
        let _lock = lock(self.standing.project)?;
        let executed_pairs = maps.iter().map(|map| map.about.executed_pairs).sum();
        let unreached_pairs = maps.iter().map(|map| map.about.unreached_pairs).sum();
        let maps: Vec<Map> = self.open()?.into_iter().chain(maps).collect();
        let environment = maps.iter().rev().find_map(|map| map.about.environment.clone());
        let mut judged: Vec<_> = maps.into_iter().map(|map| self.valid_records(map, environment.as_ref())).collect();
        if let Some((last, _)) = judged.last_mut() {
            last.about = About { environment, executed_pairs, unreached_pairs, ..last.about.clone() };
        }
        let judged: Vec<_> = judged.iter().map(|(map, valid)| (map, valid.clone())).collect();
        let (tree, roster) = self.tree();
        Ok(self.save(map::combine(tree, roster, &judged, true))?.0)
    }

    fn save(&mut self, mut map: Map) -> Result<(MapSummary, RoaringBitmap), SessionError> {
        map.save(&self.path).map_err(SessionError::writing(&self.path))?;
        map.about.environment = None;
        self.standing.map = Some(map);
        let records = self.standing.records().expect("just set");
        let summary = MapSummary {
            path: self.path.clone(),
            tests: self.standing.roster.all.len(),
            recorded: records.recorded.len(),
            valid: records.usable.len(),
        };
        Ok((summary, records.usable))
    }
}

/// An imported record names no task. The new record takes its place, since beside it the test would stay stale.
fn succeed_imported(recording: &mut Recording, old: &Map) {
    let imported: FxHashSet<_> =
        old.records().into_iter().filter(|old| old.task.is_empty()).map(|old| old.id).collect();
    for actor in &mut recording.actors {
        if let Actor::Test { id, task, .. } = actor
            && imported.contains(id)
        {
            task.clear();
        }
    }
}
