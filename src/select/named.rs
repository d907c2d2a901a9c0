//! Tests that have only a name and a record: manual ones, and those that run outside the build.
//!
//! No source declares them, so the roster and the map cannot hold them. Their records are kept beside the map.

use std::path::{Path, PathBuf};

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Effect, MapChoice, Mark, Project, SelectError, Selection};
use crate::change::{Change, ChangeKind, align};
use crate::graph::{Arrow, Graph, Key, Kind, Lanes, Step};
use crate::map::MapError;
use crate::syntax::Declaration;

const MAGIC: &[u8] = b"testreach named tests 1\n";

#[derive(Debug, Serialize, Deserialize)]
pub struct NamedRecord {
    pub name: String,
    pub members: Vec<RunMember>,
}

/// A member as it was when the test ran it.
#[derive(Debug, Serialize, Deserialize)]
pub struct RunMember {
    pub path: String,
    pub declaration: Declaration,
    /// The statements that the test ran, and those that the service ran as it started.
    pub ran: RoaringBitmap,
    pub ran_at_start: RoaringBitmap,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct NamedTest {
    pub id: String,
    pub mark: Mark,
    pub reason: String,
}

impl NamedRecord {
    /// The map's own path with `.named` added.
    pub fn path(project: &Project, map: &MapChoice) -> Option<PathBuf> {
        match map {
            MapChoice::None => None,
            MapChoice::Default => Some(project.map_path().with_added_extension("named")),
            MapChoice::File(path) => Some(path.with_added_extension("named")),
        }
    }

    pub fn load(path: &Path) -> Result<Vec<Self>, MapError> {
        let bytes = match std::fs::read(path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Vec::new()),
            read => read.map_err(|cause| MapError::Unreadable { path: path.into(), cause })?,
        };
        bytes.strip_prefix(MAGIC).and_then(|bytes| postcard::from_bytes(bytes).ok()).ok_or_else(|| {
            MapError::Malformed {
                path: path.into(),
                cause: "it is damaged or from another version; delete it and record the named tests again".into(),
            }
        })
    }

    pub fn encode(records: &[Self]) -> Vec<u8> {
        [MAGIC, &postcard::to_vec(records).expect("plain data")].concat()
    }
}

impl RunMember {
    /// Whether one of `statements` is edited, or has something inserted at its place, in `now`.
    fn differs(&self, statements: &RoaringBitmap, now: &Declaration) -> bool {
        let hunks = align(&self.declaration, now).hunks;
        !statements.is_empty()
            && hunks
                .iter()
                .any(|hunk| hunk.old.places.is_empty() || hunk.old.places.iter().any(|at| statements.contains(*at)))
    }
}

impl Selection<'_> {
    /// The named tests that the changes can affect.
    pub fn named_tests(&self, map: &MapChoice) -> Result<Vec<NamedTest>, SelectError> {
        let records =
            NamedRecord::path(self.comparison.project, map).map(|path| NamedRecord::load(&path)).transpose()?;
        let judge = |record: &NamedRecord| {
            let (mark, reason) = self.judge(record)?;
            Some(NamedTest { id: record.name.clone(), mark, reason })
        };
        Ok(records.iter().flatten().filter_map(judge).collect())
    }

    fn judge(&self, record: &NamedRecord) -> Option<(Mark, String)> {
        let members: FxHashMap<Key, &RunMember> =
            record.members.iter().map(|one| (Key::of(&one.declaration), one)).collect();
        let has_run = |change: &Change, statements: fn(&RunMember) -> &RoaringBitmap| {
            let Some(spot) = change.old.as_ref().or(change.new.as_ref()).filter(|_| change.is_in_body) else {
                return false;
            };
            members.get(&Key::of(spot.declaration())).is_some_and(|member| {
                let kept = align(&member.declaration, spot.declaration()).kept;
                let mut ran = kept.iter().filter(|(then, _)| statements(member).contains(*then));
                spot.side.places.is_empty() || ran.any(|(_, now)| spot.side.places.contains(now))
            })
        };
        let changes: Vec<(&Change, &Effect)> =
            self.changes().filter(|(change, _)| change.kind != ChangeKind::SourceText).collect();
        if let Some((change, _)) = changes.iter().find(|(change, _)| has_run(change, |member| &member.ran)) {
            return Some((Mark::LinePrecise, format!("ran {}", change.location())));
        }
        let is_stale = !changes.is_empty() && self.is_stale(record);
        let reason = |(change, effect): &(&Change, &Effect)| {
            let what = format!("{} at {}", change.kind.describe(), change.location());
            // The record tells which bodies ran, but nothing about declarations, data or what ran only once.
            let is_decided = change.is_in_body && change.kind != ChangeKind::StaticInitializer && !is_stale;
            let seeds = change.seeds.iter().filter(|_| !is_decided).chain(&effect.roots).copied().collect::<Vec<_>>();
            match &effect.widening {
                Some(widening) => Some(format!("{what}: {}", widening.why)),
                None if has_run(change, |member| &member.ran_at_start) => {
                    Some(format!("the service's start runs the {what}"))
                }
                None if !reaches(&self.graph, &members, &seeds, is_stale) => None,
                None => Some(format!("{} the {what}", if is_stale { "stale record; reaches" } else { "depends on" })),
            }
        };
        let reason = self.comparison.everything.clone().or_else(|| changes.iter().find_map(reason))?;
        Some((Mark::GraphConservative, reason))
    }

    /// Whether the base differs in something that the test ran, so that it may by now run other code.
    fn is_stale(&self, record: &NamedRecord) -> bool {
        let base = &self.comparison.base;
        record.members.chunk_by(|one, other| one.path == other.path).any(|members| {
            let shape = base.file(&members[0].path).map(|file| base.unit(file).shape()).unwrap_or_default();
            members.iter().any(|member| {
                let now = shape.declarations.iter().find(|now| now.id == member.declaration.id);
                now.is_none_or(|now| member.differs(&member.ran, now) || member.differs(&member.ran_at_start, now))
            })
        })
    }
}

/// Whether the graph leads from what a test ran to one of `seeds`. A record that holds also rules out the members that did not run.
fn reaches(graph: &Graph<'_>, members: &FxHashMap<Key, &RunMember>, seeds: &[Key], is_stale: bool) -> bool {
    let test = Lanes::new(RoaringBitmap::from([0]));
    let lanes = |is_reached: bool| is_reached.then(|| test.clone());
    let has_run = |key: Key| members.get(&key).is_some_and(|member| !member.ran.is_empty());
    // What the service created as it started is there for the test.
    let created: Vec<Key> = members
        .keys()
        .flat_map(|key| graph.outgoing(*key))
        .map(|arrow| arrow.edge.to)
        .filter(|key| key.kind() == Kind::Live)
        .collect();
    let start = |key: Key| lanes(has_run(key) || (key.kind() == Kind::Live && (is_stale || created.contains(&key))));
    let step = |arrow: &Arrow| match arrow.edge.label.statement() {
        Some(_) if !is_stale => lanes(has_run(arrow.edge.from)).map_or(Step::Skip, Step::Known),
        _ => Step::Follow,
    };
    seeds.iter().any(|seed| members.contains_key(seed))
        || graph.reaching_with(seeds, start, step).iter().any(|lanes| !lanes.is_empty())
}
