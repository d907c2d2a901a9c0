//! The result of `graph`: every node that is a declaration, a test or a file, and the aspects between them.

use petgraph::dot::{Config, Dot};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use super::SCHEMA;
use crate::graph::{Ability, EdgeKind, Key, Kind, Roster, Tree};

#[derive(Serialize, JsonSchema)]
pub struct Node {
    pub id: usize,
    pub kind: Kind,
    /// The declaration, test, file or ability that it stands for; empty for a name or a call site's slot.
    pub label: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Link {
    pub from: usize,
    pub to: usize,
    pub kind: EdgeKind,
    /// A node that a test must also reach to take this edge.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guard: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub struct Document<'a> {
    schema: u32,
    nodes: Vec<&'a Node>,
    edges: Vec<&'a Link>,
}

pub struct GraphReport(DiGraph<Node, Link>);

impl GraphReport {
    /// `tree` must be exactly its index. Nodes that are neither declared nor reached by any test are left out.
    pub fn new(tree: &Tree, roster: &Roster) -> Self {
        let (index, labels) = (tree.index(), labels(tree, roster));
        let leads_on: FxHashSet<Key> = index.edges().flat_map(|(edge, _)| [edge.from, edge.guard]).collect();
        let is_shown = |key: &Key| labels.contains_key(key) || (leads_on.contains(key) && index.is_reached(*key));
        let mut graph = DiGraph::new();
        let mut node = |key: Key| {
            let (label, location) = labels.get(&key.declaration().unwrap_or(key)).cloned().unwrap_or_default();
            let label = Ability::of(key).map_or(label, |ability| format!("{ability:?}"));
            (key, graph.add_node(Node { id: graph.node_count(), kind: key.kind(), label, location }))
        };
        let nodes: FxHashMap<Key, NodeIndex> = index.nodes().iter().copied().filter(is_shown).map(&mut node).collect();
        let mut seen = FxHashSet::default();
        for (edge, _) in
            index.edges().filter(|(edge, _)| seen.insert((edge.from, edge.to, edge.guard, edge.label.kind() as u8)))
        {
            let guard = nodes.get(&edge.guard).map(|guard| guard.index());
            if let (Some(&from), Some(&to), true) =
                (nodes.get(&edge.from), nodes.get(&edge.to), guard.is_some() || edge.guard == Key::ALWAYS)
            {
                graph.add_edge(from, to, Link { from: from.index(), to: to.index(), kind: edge.label.kind(), guard });
            }
        }
        Self(graph)
    }

    pub fn json(&self) -> String {
        let document =
            Document { schema: SCHEMA, nodes: self.0.node_weights().collect(), edges: self.0.edge_weights().collect() };
        serde_json::to_string(&document).expect("plain data") + "\n"
    }

    /// petgraph escapes the labels.
    pub fn dot(&self) -> String {
        let style = |_, edge: petgraph::graph::EdgeReference<'_, Link>| match edge.weight().guard {
            Some(guard) => format!("style = dashed tooltip = \"if {guard}\" "),
            None => String::new(),
        };
        let shape = |_, (_, node): (NodeIndex, &Node)| {
            if matches!(node.kind, Kind::Member | Kind::Test) { "shape = box ".into() } else { String::new() }
        };
        Dot::with_attr_getters(&self.0, &[Config::EdgeNoLabel], &style, &shape).to_string()
    }
}

impl std::fmt::Display for Node {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let label = super::printable(&self.label);
        if self.kind == Kind::Member { f.write_str(&label) } else { write!(f, "{:?} {label}", self.kind) }
    }
}

impl std::fmt::Display for Link {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?}", self.kind)
    }
}

fn labels(tree: &Tree, roster: &Roster) -> FxHashMap<Key, (String, Option<String>)> {
    let mut labels = FxHashMap::default();
    for file in tree.files() {
        let (path, shape) = (tree.path(file), tree.unit(file).shape());
        labels.insert(Key::named(Kind::File, path), (path.to_string(), None));
        for declaration in &shape.declarations {
            labels.insert(
                Key::of(declaration),
                (shape.qualified_label(declaration), Some(format!("{path}:{}", declaration.first_line))),
            );
        }
    }
    labels.extend(roster.all.iter().map(|test| (roster.lane(test).key, (roster.id(tree, test).to_string(), None))));
    labels
}
