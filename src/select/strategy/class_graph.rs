//! The class firewall, as STARTS has it. The unit here is a source file, with all its nested classes.

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::Strategy;
use crate::change::ChangeKind;
use crate::graph::{Graph, Key, Kind, Reading};
use crate::select::{Comparison, Selection};
use crate::syntax::Declaration;

/// All tests of each file that refers to a changed file, however indirectly.
pub struct ClassGraph;

impl Strategy for ClassGraph {
    fn name(&self) -> &str {
        "class-graph"
    }

    fn misses(&self) -> Option<&str> {
        Some("reflection, service loading, dependency injection, shared state and resources")
    }

    fn select<'c>(&self, comparison: &'c Comparison<'c>) -> Selection<'c> {
        let Comparison { roster, base, head, .. } = comparison;
        let graph = Graph::new(head, []);
        let mut users: FxHashMap<u32, RoaringBitmap> = FxHashMap::default();
        let mut tests_behind = |file: u32| -> RoaringBitmap {
            let (mut firewall, mut pending) = (RoaringBitmap::from([file]), vec![file]);
            while let Some(file) = pending.pop() {
                let users = users.entry(file).or_insert_with(|| direct_users(comparison, &graph, file));
                pending.extend(users.iter().filter(|user| firewall.insert(*user)));
            }
            roster.all.iter().filter(|test| firewall.contains(roster.lane(*test).file)).collect()
        };
        let mut by_file: FxHashMap<u32, RoaringBitmap> = FxHashMap::default();
        Selection::picked(comparison, "its class depends on the class of", |change| {
            match head.file(&change.path).or_else(|| base.file(&change.path)) {
                _ if change.kind == ChangeKind::BuildFile => roster.all.clone(),
                Some(file) if change.lines.is_some() => {
                    by_file.entry(file).or_insert_with(|| tests_behind(file)).clone()
                }
                _ => RoaringBitmap::new(),
            }
        })
    }
}

/// The sources that refer to anything that either version of `file` declares.
fn direct_users(comparison: &Comparison<'_>, graph: &Graph<'_>, file: u32) -> RoaringBitmap {
    let Comparison { base, head, .. } = comparison;
    let old = base.is_in_index(file).then(|| base.unit(file).shape());
    let new = (head.is_overlaid(file) && head.has(file)).then(|| head.unit(file).shape());
    let keys = old.iter().chain(&new).flat_map(|shape| &shape.declarations).flat_map(aspects);
    let users = keys.flat_map(|key| graph.incoming(key)).filter_map(|arrow| arrow.file);
    users.filter(|user| head.has(*user) && head.unit(*user).traits.reading() == Reading::Source).collect()
}

/// The nodes that stand for a declaration. Who writes shared state is no reference to a class.
fn aspects(declaration: &Declaration) -> impl Iterator<Item = Key> + use<> {
    let key = Key::of(declaration);
    let kinds = (0..).map_while(Kind::from_repr).filter(|kind| *kind != Kind::Write);
    kinds.map(move |kind| key.with(kind)).filter(move |aspect| aspect.declaration() == Some(key))
}
