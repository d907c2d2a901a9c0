//! Narrows the code that tests can inherit from each other to what really ran in order to fill a root.
//!
//! The graph says what a write may depend on. Of that, only the statements count which the writing actor itself ran,
//! along a path of statements that it ran.

use roaring::{MultiOps, RoaringBitmap};
use rustc_hash::FxHashMap;

use super::probes::content_hash;
use crate::graph::flow::{self, NONE, Rule};
use crate::graph::{Edge, EdgeKind, Index, Key, Kind};

/// By file and member, the actors of each statement, or `None` where no probe tells.
pub(super) type Statements<'a> = FxHashMap<(u32, Key), &'a [Option<RoaringBitmap>]>;

/// For each member, the actors that may have run it on the way to a write.
pub(super) fn writers_by_member(
    index: &Index,
    numbers: &FxHashMap<Key, u32>,
    statements: &Statements<'_>,
    actor_count: u32,
) -> FxHashMap<Key, RoaringBitmap> {
    let everyone: RoaringBitmap = (0..actor_count).collect();
    let ran =
        |edge: &Edge, file: u32| statements.get(&(file, edge.from))?.get(edge.label.statement()? as usize)?.as_ref();
    let (mut rules, mut starts, mut guards) = (Vec::new(), Vec::new(), FxHashMap::default());
    let mut callers: FxHashMap<Key, Vec<&RoaringBitmap>> = FxHashMap::default();
    let (mut writers, mut dispatches) = (RoaringBitmap::new(), Vec::new());
    for (edge, file) in index.edges() {
        let (actors, to) = (ran(&edge, file), numbers[&edge.to]);
        let is_write = matches!(edge.to.kind(), Kind::RootWrite | Kind::Write | Kind::Callers);
        match edge.label.kind() {
            EdgeKind::Sets | EdgeKind::Clears => continue,
            // What runs once without a write of its own, such as a bean's factory, has no feeding statement.
            kind @ (EdgeKind::Feeds | EdgeKind::Inherits) if kind == EdgeKind::Feeds || !is_write => {
                let actors = actors.unwrap_or(&everyone);
                writers |= actors;
                starts.push((to, actors.clone()));
                continue;
            }
            _ => {}
        }
        match edge.from.kind() {
            Kind::Test | Kind::Fixture | Kind::Init => callers.entry(edge.to).or_default().push(&everyone),
            Kind::Slot | Kind::Named => dispatches.push((edge.from, edge.to)),
            _ if edge.label.kind() == EdgeKind::Calls => callers.entry(edge.to).or_default().extend(actors),
            _ => {}
        }
        // An initializer is an actor of its own.
        if edge.to.kind() != Kind::Init {
            let guard = actors.map_or(NONE, |actors| {
                let next = (numbers.len() + guards.len()) as u32;
                *guards.entry(content_hash(actors)).or_insert_with(|| {
                    starts.push((next, actors.clone()));
                    next
                })
            });
            rules.push(Rule { from: numbers[&edge.from], to, guard });
            rules.extend((edge.guard.kind() == Kind::Slot).then(|| Rule { from: numbers[&edge.guard], to, guard }));
        }
    }

    // Where no call explains that an actor ran a member, it ran as a callback, a lambda or by reflection. That may
    // have happened inside any of the actor's writes.
    let called: FxHashMap<Key, RoaringBitmap> = callers.into_iter().map(|(key, sets)| (key, sets.union())).collect();
    let mut dispatched: FxHashMap<Key, Vec<&RoaringBitmap>> = FxHashMap::default();
    dispatches.iter().for_each(|(slot, member)| dispatched.entry(*member).or_default().extend(called.get(slot)));
    let mut members = Vec::new();
    for (&(_, member), actors) in statements {
        let explained = dispatched.get(&member).into_iter().flatten().copied().chain(called.get(&member));
        let unexplained = explained.fold(actors.iter().flatten().union() & &writers, |rest, known| rest - known);
        starts.extend((!unexplained.is_empty()).then(|| (numbers[&member], unexplained)));
        members.extend(actors.iter().flatten().any(|actors| !actors.is_empty()).then_some(member));
    }
    let wanted: Vec<u32> = members.iter().map(|member| numbers[member]).collect();
    members.into_iter().zip(flow::solve(numbers.len() + guards.len(), rules, &starts, &wanted)).collect()
}
