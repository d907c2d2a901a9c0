//! Matches a recording's actors with the tests and nodes of a tree.

use std::cell::OnceCell;

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::Record;
use super::recording::{Actor, Recording};
use crate::graph::{Ability, Index, Key, Kind, Roster, Tree};

/// Who the recording's actors are in the graph.
pub(super) struct Cast {
    pub records: Vec<Record>,
    /// For each record, its test's lane and node.
    pub lanes: Vec<u32>,
    pub keys: Vec<Key>,
    pub passed: RoaringBitmap,
    /// For each actor, its records, or else the nodes whose tests inherit what it ran.
    pub roles: Vec<(Vec<u32>, Vec<Key>)>,
}

impl Cast {
    pub fn new(tree: &Tree, roster: &Roster, recording: &Recording) -> Self {
        let mut tests: FxHashMap<Key, Vec<u32>> = FxHashMap::default();
        roster.all.iter().for_each(|test| tests.entry(roster.lane(test).key).or_default().push(test));
        let mut cast = Self {
            records: Vec::new(),
            lanes: Vec::new(),
            keys: Vec::new(),
            passed: RoaringBitmap::new(),
            roles: Vec::new(),
        };
        let (mut numbers, mut failed) = (FxHashMap::default(), RoaringBitmap::new());
        let features = OnceCell::new();
        for actor in &recording.actors {
            let Actor::Test { id, task, passed, millis } = actor else {
                cast.roles.push((Vec::new(), producers(tree.index(), actor)));
                continue;
            };
            let named = tests.get(&Key::test(&id.class, &id.method)).or_else(|| tests.get(&Key::test(&id.class, "")));
            let mut lanes = named.cloned().unwrap_or_default();
            let is_iteration = lanes.is_empty();
            if is_iteration {
                let features = features.get_or_init(|| features_by_class(tree, roster)).get(id.class.as_str());
                let fits = |lane: &&u32| names_iteration(&id.method, &roster.declaration(tree, **lane).method);
                lanes.extend(features.into_iter().flatten().filter(fits));
            }
            if lanes.iter().any(|lane| tree.module_dir(roster.lane(*lane).file) == id.module) {
                lanes.retain(|lane| tree.module_dir(roster.lane(*lane).file) == id.module);
            }
            // A record that may be that of several tests is valid for none, and a suite's own tests are not all of it.
            let is_whole = lanes.len() == 1
                && (is_iteration
                    || tests.contains_key(&Key::test(&id.class, &id.method))
                    || tree.unit(roster.lane(lanes[0]).file).outline().language.is_none());
            let mut record = |lane: u32| {
                let number = *numbers.entry((lane, task)).or_insert_with(|| {
                    cast.records.push(Record { id: roster.id(tree, lane), task: task.clone(), millis: None });
                    cast.lanes.push(lane);
                    cast.keys.push(roster.lane(lane).key);
                    cast.records.len() as u32 - 1
                });
                let total = &mut cast.records[number as usize].millis;
                *total = millis.map(|millis| millis.saturating_add(total.unwrap_or(0))).or(*total);
                if !(*passed && is_whole) {
                    failed.insert(number);
                }
                number
            };
            let records: Vec<u32> = lanes.iter().map(|lane| record(*lane)).collect();
            // An invocation whose name hides its test counts for all tests of its class.
            let class = Actor::ClassFixture { class: id.class.clone(), module: id.module.clone() };
            let fixture = if records.is_empty() { producers(tree.index(), &class) } else { Vec::new() };
            cast.roles.push((records, fixture.into_iter().filter(|key| key.kind() == Kind::Fixture).collect()));
        }
        for &(user, initializer) in &recording.needs {
            // Much is initialized while tests are discovered, which is no reason for all of them to depend on it.
            if !matches!(recording.actors[user as usize], Actor::Ambient { .. } | Actor::Initializer { .. }) {
                let (records, nodes) = cast.roles[user as usize].clone();
                let tests = records.iter().map(|record| cast.keys[*record as usize]);
                cast.roles[initializer as usize].1.extend(tests.chain(nodes));
            }
        }
        cast.passed = (0..cast.records.len() as u32).collect::<RoaringBitmap>() - failed;
        cast
    }

    pub fn records_of(&self, actors: &RoaringBitmap) -> RoaringBitmap {
        actors.iter().filter_map(|actor| self.roles.get(actor as usize)).flat_map(|(records, _)| records).collect()
    }
}

/// The nodes whose tests depend on what an actor other than a test ran.
fn producers(index: &Index, actor: &Actor) -> Vec<Key> {
    // The compiler's own nested classes, such as `Shop$1`, count as the class around them.
    let nearest = |kind: Kind, class: &str| {
        let names = std::iter::successors(Some(class), |name| name.rsplit_once('$').map(|(outer, _)| outer));
        names.map(|name| Key::named(kind, name)).find(|key| index.node(*key).is_some())
    };
    let found = match actor {
        Actor::Initializer { class } => nearest(Kind::Init, class).map(|init| vec![init]),
        Actor::Context { class } => nearest(Kind::Fixture, class).map(|fixture| vec![fixture]),
        Actor::ClassFixture { class, .. } => nearest(Kind::Fixture, class).map(|fixture| {
            // With a container whose cache is not recorded, the first class builds the context for all the others.
            let starts_container = !index.reaching(fixture).is_disjoint(&index.reaching(Ability::Scans.into()));
            std::iter::once(fixture).chain(starts_container.then_some(Ability::Scans.into())).collect()
        }),
        _ => None,
    };
    found.unwrap_or_else(|| vec![Ability::Runs.into()])
}

fn features_by_class<'r>(tree: &Tree, roster: &'r Roster) -> FxHashMap<&'r str, Vec<u32>> {
    let mut features: FxHashMap<_, Vec<u32>> = FxHashMap::default();
    roster
        .all
        .iter()
        .for_each(|test| features.entry(roster.declaration(tree, test).class.as_str()).or_default().push(test));
    features
}

/// Whether Spock can give that name to an iteration of the feature: with its `#placeholders` filled in, or with the
/// data in brackets after it.
fn names_iteration(name: &str, feature: &str) -> bool {
    let mut parts = feature.split('#');
    let Some(rest) = name.strip_prefix(parts.next().unwrap_or_default()) else { return false };
    if !feature.contains('#') {
        return rest.starts_with(" [") && rest.ends_with(']');
    }
    let in_placeholder = |c: char| c.is_alphanumeric() || "_$.()".contains(c);
    let mut texts = parts.map(|part| part.trim_start_matches(in_placeholder));
    let last = texts.next_back().unwrap_or_default();
    let after = texts.try_fold(rest, |rest, text| Some(rest.split_once(text)?.1));
    after.is_some_and(|rest| rest.ends_with(last))
}

#[test]
fn an_iteration_fits_only_its_own_feature() {
    let features = ["#a.size() of #b is #c", "adds up", "pays #total cents"];
    for (name, expected) in [("2 of [1, 2] is x", 0), ("adds up [a: 1, #0]", 1), ("pays 5 cents", 2)] {
        assert_eq!(Vec::from_iter(features.into_iter().filter(|one| names_iteration(name, one))), [features[expected]]);
    }
    assert!(!features.iter().any(|feature| names_iteration("adds up twice", feature)));
}
