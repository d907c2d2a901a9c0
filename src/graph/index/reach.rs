//! Finds, for every node, the tests that reach it.

use rustc_hash::FxHashMap;

use super::Lane;
use super::build::Numbered;
use crate::graph::flow::{self, Bits, LANES, NONE, Network, Rule};
use crate::graph::node::Kind;
use crate::graph::tree::Tree;
use crate::layout::{Layout, ModuleId};

pub(super) struct Reach {
    pub groups: Vec<u32>,
    /// For each batch, its runs of groups that share a set, and its distinct sets.
    pub batches: Vec<(Vec<[u32; 2]>, Vec<Bits>)>,
}

/// The module of each file.
pub(super) struct Realms<'t> {
    layout: &'t Layout,
    modules: Vec<ModuleId>,
}

impl<'t> Realms<'t> {
    pub fn new(tree: &'t Tree, files: &[u32]) -> Self {
        Self { layout: tree.layout(), modules: files.iter().map(|file| tree.module(*file)).collect() }
    }
}

/// Whether a node stands for something that any module can refer to, such as a name.
fn is_common(kind: Kind) -> bool {
    matches!(kind, Kind::Named | Kind::Text | Kind::Word | Kind::Package | Kind::State | Kind::Ability | Kind::FileName)
}

pub(super) fn reach(graph: &Numbered, lanes: &[Lane], realms: &Realms<'_>) -> Reach {
    // An edge from a common node into a module is open only to the tests that have the module on their class path.
    // So each module gets a node that those tests start at, and its own copy of the common nodes that it needs.
    let module_node = |module: ModuleId| graph.nodes.len() as u32 + module;
    let mut node_count = module_node(realms.layout.modules.len() as u32);
    let mut copies: FxHashMap<(u32, ModuleId), u32> = FxHashMap::default();
    let mut rules = Vec::with_capacity(graph.edges.len());
    let is_split = realms.layout.modules.len() > 1 && realms.layout.not_understood.is_none();
    for edge in graph.edges.iter().filter(|edge| edge.label.kind().is_followed()) {
        let mut rule = Rule { from: edge.from, to: edge.to, guard: edge.guard };
        let (from, to) = (graph.nodes[edge.from as usize].kind(), graph.nodes[edge.to as usize].kind());
        if is_split && ((is_common(from) && !is_common(to)) || edge.label.kind() == crate::graph::EdgeKind::Inherits) {
            let module = realms.modules[edge.file as usize];
            if rule.guard == NONE {
                rule.guard = module_node(module);
            } else {
                rule.from = *copies.entry((edge.from, module)).or_insert_with(|| {
                    rules.push(Rule { from: edge.from, to: node_count, guard: module_node(module) });
                    node_count += 1;
                    node_count - 1
                });
            }
        }
        rules.push(rule);
    }
    let node = |lane: &Lane| graph.nodes.binary_search(&lane.key).expect("a lane has edges") as u32;
    let starts: Vec<u32> = lanes.iter().map(node).collect();
    let modules = 0..realms.layout.modules.len() as ModuleId;
    let mut network =
        Network::new(node_count as usize, rules, starts.iter().copied().chain(modules.clone().map(module_node)));
    let start = |first: u32, batch: &mut flow::Batch| {
        let own = (first..first + LANES).take_while(|lane| (*lane as usize) < lanes.len());
        for lane in own.clone() {
            batch.add(network.groups[starts[lane as usize] as usize], &flow::bits_of(std::iter::once(lane)));
        }
        for module in modules.clone() {
            let users = own
                .clone()
                .filter(|lane| realms.layout.sees(realms.modules[lanes[*lane as usize].file as usize], module));
            batch.add(network.groups[module_node(module) as usize], &flow::bits_of(users));
        }
    };
    let batches = network.solve(lanes.len() as u32, start, runs);
    network.groups.truncate(graph.nodes.len());
    Reach { groups: network.groups, batches }
}

/// Neighbouring groups are mostly reached by the same tests.
fn runs(batch: &flow::Batch) -> (Vec<[u32; 2]>, Vec<Bits>) {
    let (mut runs, mut sets) = (Vec::new(), vec![Bits::default()]);
    let mut positions: FxHashMap<Bits, u32> = FxHashMap::default();
    let (mut next, mut current) = (0, 0);
    for (group, bits) in batch.reached() {
        if group != next && current != 0 {
            runs.push([next, 0]);
            current = 0;
        }
        if *bits != sets[current as usize] {
            current = *positions.entry(*bits).or_insert_with(|| {
                sets.push(*bits);
                sets.len() as u32 - 1
            });
            runs.push([group, current]);
        }
        next = group + 1;
    }
    runs.push([next, 0]);
    (runs, sets)
}
