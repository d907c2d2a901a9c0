//! Finds, for every node, the tests that reach it.

use rustc_hash::FxHashMap;

use super::Lane;
use super::numbering::Numbered;
use crate::graph::flow::{Batch, Bits, LANES, NONE, Network, Rule, Shortcut, bits_of};
use crate::graph::node::{Ability, EdgeKind, Kind};
use crate::graph::tree::Tree;
use crate::layout::{Layout, ModuleId};

/// With fewer batches, solving a shortcut costs more than it saves.
const BATCHES_FOR_SHORTCUT: usize = 3;
const RECENT_RULES: usize = 1 << 10;

pub(super) struct Reach {
    pub ranks: Vec<u32>,
    /// See [`Batch::runs`].
    pub batches: Vec<(Vec<[u32; 2]>, Vec<Bits>)>,
}

/// Whether a node stands for something that any module can refer to, such as a name.
fn is_common(kind: Kind) -> bool {
    matches!(kind, Kind::Named | Kind::Text | Kind::Word | Kind::Package | Kind::State | Kind::Ability | Kind::FileName)
}

/// The rules, and how many nodes they have. Each module has a node, which follows the graph's own.
///
/// An edge from a common node into a module is open only to the tests that have the module on their class path.
/// Those start at the module's node, and the module gets its own copy of the common nodes that it needs.
fn rules(graph: &Numbered, layout: &Layout, module_of_file: &[ModuleId]) -> (Vec<Rule>, usize) {
    let module_node = |module: ModuleId| graph.nodes.len() as u32 + module;
    let mut node_count = module_node(layout.modules.len() as u32);
    let mut copies: FxHashMap<(u32, ModuleId), u32> = FxHashMap::default();
    let mut rules = Vec::with_capacity(graph.edges.len());
    let mut recent = [Rule { from: NONE, to: NONE, guard: NONE }; RECENT_RULES];
    let is_split = layout.modules.len() > 1 && layout.not_understood.is_none();
    let common: Vec<bool> = graph.nodes.iter().map(|key| is_common(key.kind())).collect();
    for edge in graph.edges.iter().filter(|edge| edge.label.kind().is_followed()) {
        let mut rule = Rule { from: edge.from, to: edge.to, guard: edge.guard };
        let enters_module = common[edge.from as usize] && !common[edge.to as usize];
        if is_split && (enters_module || edge.label.kind() == EdgeKind::Inherits) {
            let module = module_of_file[edge.file as usize];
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
        // Several statements of a member often give the same edge.
        if std::mem::replace(&mut recent[rule.to as usize % RECENT_RULES], rule) != rule {
            rules.push(rule);
        }
    }
    (rules, node_count as usize)
}

/// `files` are the tree's, in the order of the numbers that `graph` and `lanes` use.
pub(super) fn reach(graph: &Numbered, lanes: &[Lane], tree: &Tree, files: &[u32]) -> Reach {
    let layout = tree.layout();
    let module_of_file: Vec<ModuleId> = files.iter().map(|file| tree.module(*file)).collect();
    let module_of_lane: Vec<ModuleId> = lanes.iter().map(|lane| module_of_file[lane.file as usize]).collect();
    let (rules, node_count) = rules(graph, layout, &module_of_file);
    let (modules, first_module) = (0..layout.modules.len() as ModuleId, graph.nodes.len() as u32);
    let starts: Vec<u32> = lanes.iter().map(|lane| graph.number(lane.key)).collect();
    let module_nodes = modules.clone().map(|module| first_module + module);
    let mut network = Network::new(node_count, rules, starts.iter().copied().chain(module_nodes));
    let rank = |node: u32| network.ranks.get(node as usize).copied().unwrap_or(NONE);

    // `users` has the module of each lane of the batch.
    let open_class_paths = |batch: &mut Batch<'_>, users: &[ModuleId]| {
        for module in modules.clone() {
            let seeing = users.iter().zip(0..).filter(|(user, _)| layout.sees(**user, module));
            batch.add(rank(first_module + module), &bits_of(seeing.map(|(_, lane)| lane)));
        }
    };
    let hub = rank(graph.number(Ability::UsesUnknownLibrary.into()));
    let shortcut = (hub != NONE && lanes.len() > BATCHES_FOR_SHORTCUT * LANES as usize).then(|| {
        let kinds: Vec<ModuleId> = modules.clone().take(LANES as usize).collect();
        Shortcut::new(&network, hub, module_of_lane.clone(), |batch| open_class_paths(batch, &kinds))
    });
    let start = |first: u32, batch: &mut Batch<'_>| {
        let own = first as usize..lanes.len().min((first + LANES) as usize);
        own.clone().for_each(|lane| batch.add(rank(starts[lane]), &bits_of([lane as u32])));
        open_class_paths(batch, &module_of_lane[own]);
    };
    let batches = network.solve(lanes.len() as u32, shortcut.as_ref(), start, |batch| batch.runs());
    network.ranks.truncate(graph.nodes.len());
    Reach { ranks: network.ranks, batches }
}
