//! Rewires the graph so that a statement's edges start from the actors that ran it, and solves it for all tests.
//!
//! Code that may have run on another test's behalf is followed in a second layer of the graph, where a test's own
//! record does not limit it.

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::cast::Cast;
use super::instances::Instances;
use super::probes::content_hash;
use super::recording::Instrumenter;
use crate::graph::flow::{self, NONE, Rule};
use crate::graph::{Edge, EdgeKind, Index, Key, Kind};
use crate::syntax::{Declaration, Shape, StatementKind};

pub(super) struct Observed {
    pub shape: Shape,
    /// By declaration and statement.
    pub actors: Vec<Vec<Option<RoaringBitmap>>>,
    pub nodes: Vec<Vec<Nodes>>,
    pub instances: Vec<Instances>,
}

/// A statement's nodes in the rewired graph.
#[derive(Clone, Copy)]
pub(super) struct Nodes {
    /// Reached by the tests that run it, or inherit it from an actor that did.
    own: u32,
    /// Also by those that reach it in the second layer.
    pub may: u32,
    /// Whether the second layer passes through it.
    is_inheritable: bool,
}

/// Nodes `0..n` are the graph's, `n..2n` its second layer, and the rest stand for sets of actors and statements.
pub(super) struct Wiring<'a> {
    index: &'a Index,
    cast: &'a Cast,
    instrumenter: Instrumenter,
    numbers: FxHashMap<Key, u32>,
    node_count: u32,
    rules: Vec<Rule>,
    starts: Vec<(u32, RoaringBitmap)>,
    actor_sets: FxHashMap<u128, u32>,
}

impl<'a> Wiring<'a> {
    pub fn new(index: &'a Index, cast: &'a Cast, instrumenter: Instrumenter) -> Self {
        let numbers: FxHashMap<Key, u32> = index.nodes().iter().copied().zip(0..).collect();
        let starts =
            cast.keys.iter().zip(0..).map(|(key, record)| (numbers[key], RoaringBitmap::from([record]))).collect();
        let node_count = 2 * numbers.len() as u32;
        Self {
            index,
            cast,
            instrumenter,
            numbers,
            node_count,
            rules: Vec::new(),
            starts,
            actor_sets: FxHashMap::default(),
        }
    }

    fn second_layer(&self, node: u32) -> u32 {
        node + self.numbers.len() as u32
    }

    fn union(&mut self, inputs: impl IntoIterator<Item = u32>) -> u32 {
        let to = self.node_count;
        self.node_count += 1;
        self.rules.extend(inputs.into_iter().map(|from| Rule { from, to, guard: NONE }));
        to
    }

    pub fn actors(&mut self, actors: &RoaringBitmap) -> u32 {
        let hash = content_hash(actors);
        if let Some(node) = self.actor_sets.get(&hash) {
            return *node;
        }
        let producers =
            actors.iter().filter_map(|actor| self.cast.roles.get(actor as usize)).flat_map(|(_, nodes)| nodes);
        let node = self.union(producers.filter_map(|key| self.numbers.get(key).copied()).collect::<Vec<_>>());
        self.starts.push((node, self.cast.records_of(actors)));
        self.actor_sets.insert(hash, node);
        node
    }

    pub fn statements(&mut self, declaration: &Declaration, actors: &[Option<RoaringBitmap>]) -> Vec<Nodes> {
        let member = self.numbers[&Key::of(declaration)];
        let seen: Vec<Option<u32>> =
            actors.iter().map(|actors| actors.as_ref().map(|actors| self.actors(actors))).collect();
        let Some(entry) = seen.first() else { return Vec::new() };
        self.rules.extend(entry.map(|from| Rule { from, to: member, guard: NONE }));
        let loses_throws = self.instrumenter == Instrumenter::JaCoCo;
        let mut own = vec![entry.filter(|_| !loses_throws).unwrap_or(member); seen.len()];
        for (index, statement) in declaration.statements.iter().enumerate() {
            // Whoever starts a statement has started the one before it, or the one around it.
            let (mut before, mut seen_before) = (own[index], None);
            for child in declaration.children(index) {
                own[child] = match seen[child] {
                    // JaCoCo marks a line only once it is left, or once the next line starts a call.
                    Some(seen) if loses_throws => {
                        let is_calling = declaration.statements[child].kind == StatementKind::Calling;
                        self.union([seen, seen_before.filter(|_| is_calling).unwrap_or(before)])
                    }
                    Some(seen) => seen,
                    None => before,
                };
                if statement.kind == StatementKind::Block {
                    (before, seen_before) = (own[child], seen[child]);
                }
            }
        }
        let mut unions = FxHashMap::default();
        let nodes = |(own, actors): (u32, &Option<RoaringBitmap>)| {
            // Whatever filled a cache was recorded under some actor; other tools lose what ran outside tests.
            let is_inheritable =
                self.instrumenter != Instrumenter::Native || actors.as_ref().is_none_or(|actors| !actors.is_empty());
            let may = *unions.entry((own, is_inheritable)).or_insert_with(|| {
                self.union([own].into_iter().chain(is_inheritable.then(|| self.second_layer(member))))
            });
            Nodes { own, may, is_inheritable }
        };
        own.into_iter().zip(actors).map(nodes).collect()
    }

    /// An instance that a test did not make itself has been through its constructor, and perhaps filled its caches,
    /// under some other actor.
    pub fn instances(&mut self, Instances { class, constructors, creators, borrowers }: &Instances) {
        let is_test =
            |actor: &u32| self.cast.roles.get(*actor as usize).is_some_and(|(records, _)| !records.is_empty());
        let fixtures: RoaringBitmap = creators.iter().filter(|actor| !is_test(actor)).collect();
        let borrowers: RoaringBitmap = borrowers.iter().filter(is_test).collect();
        // What an initializer or a fixture made is inherited with its record.
        if fixtures.is_empty() && !borrowers.is_empty() {
            let from = self.actors(&borrowers);
            for constructor in constructors {
                self.rules.push(Rule { from, to: self.second_layer(self.numbers[constructor]), guard: NONE });
            }
        }
        if let Some(&to) = self.numbers.get(&class.with(Kind::Shared)) {
            let from = self.actors(&(fixtures | borrowers));
            self.rules.push(Rule { from, to, guard: NONE });
        }
    }

    pub fn edges(&mut self, files: &FxHashMap<u32, Observed>) {
        let mut statements: FxHashMap<(u32, Key), &[Nodes]> = FxHashMap::default();
        for (file, observed) in files {
            statements.extend(
                observed
                    .shape
                    .declarations
                    .iter()
                    .zip(&observed.nodes)
                    .map(|(declaration, nodes)| ((*file, Key::of(declaration)), &nodes[..])),
            );
        }
        for (edge, file) in self.index.edges() {
            let statement =
                edge.label.statement().and_then(|index| statements.get(&(file, edge.from))?.get(index as usize));
            self.edge(&edge, statement.copied());
        }
        // Instances, classes and abilities that a test inherits are as good as its own.
        for (key, node) in self.index.nodes().iter().zip(0..) {
            if matches!(key.kind(), Kind::Live | Kind::Class | Kind::Ability) {
                self.rules.push(Rule { from: self.second_layer(node), to: node, guard: NONE });
            }
        }
    }

    fn edge(&mut self, edge: &Edge, statement: Option<Nodes>) {
        let (from, to) = (self.numbers[&edge.from], self.numbers[&edge.to]);
        let guard = self.numbers.get(&edge.guard).copied().unwrap_or(NONE);
        let is_native = self.instrumenter == Instrumenter::Native;
        let is_inherited = match edge.label.kind() {
            EdgeKind::Sets | EdgeKind::Clears => return,
            EdgeKind::Feeds => {
                return self.rules.extend(statement.filter(|nodes| nodes.is_inheritable).map(|nodes| Rule {
                    from: self.second_layer(to),
                    to: nodes.may,
                    guard,
                }));
            }
            EdgeKind::Inherits => true,
            EdgeKind::Prepares => !is_native,
            // Other tools start a test's record after its fixture, or at best after its instance is made.
            EdgeKind::Uses if edge.to.kind() == Kind::Fixture => !is_native,
            // So do the extensions and providers that a test's annotations name.
            EdgeKind::Uses
                if edge.from.kind() == Kind::Member
                    && edge.label.statement().is_none()
                    && edge.to.kind() == Kind::Exposed =>
            {
                !is_native
            }
            EdgeKind::Uses | EdgeKind::Calls => {
                !is_native && edge.from.kind() == Kind::Init && edge.to.kind() == Kind::Member
            }
        };
        let own_target = if is_inherited { self.second_layer(to) } else { to };
        self.rules.push(Rule { from: statement.map_or(from, |nodes| nodes.own), to: own_target, guard });
        if statement.is_none_or(|nodes| nodes.is_inheritable) {
            // A class initializer has a record of its own, or enters the second layer by itself.
            let to = if edge.to.kind() == Kind::Init { to } else { self.second_layer(to) };
            self.rules.push(Rule { from: self.second_layer(from), to, guard });
        }
    }

    pub fn solve(self, wanted: impl Iterator<Item = u32>) -> FxHashMap<u32, RoaringBitmap> {
        let mut wanted: Vec<u32> = wanted.collect();
        wanted.sort_unstable();
        wanted.dedup();
        let reached = flow::solve(self.node_count as usize, self.rules, &self.starts, &wanted);
        wanted.into_iter().zip(reached).collect()
    }
}
