//! Joins the graph's answer with the records', by the staleness rule.
//!
//! A record that is valid for both the base and the head spares its test, and one that is valid for only one of
//! them selects it. For every other test the graph decides.

use roaring::RoaringBitmap;

use super::records::Records;
use super::scope::{Scope, Sides, Widening};
use super::{Cause, Comparison, Effect, Selection};
use crate::change::Change;
use crate::graph::{Graph, Key};

/// The tests that meet one change, by some account.
#[derive(Clone, Default)]
struct Met {
    /// Those that reach the change itself.
    directly: RoaringBitmap,
    /// Those that read state which the changed code can write.
    through_state: RoaringBitmap,
    /// Those that the map shows at the changed statements.
    ran: RoaringBitmap,
}

impl Met {
    fn all(&self) -> RoaringBitmap {
        &self.directly | &self.through_state
    }
}

/// A list of changes with their scopes.
struct Scoped<'a> {
    changes: &'a [Change],
    scopes: Vec<Scope>,
}

impl Scoped<'_> {
    /// Asks `reaching` about all seeds and roots at once. `is_known` changes need only the seeds beside their bodies.
    fn met(&self, is_known: impl Fn(usize) -> bool, reaching: impl FnOnce(&[Key]) -> Vec<RoaringBitmap>) -> Vec<Met> {
        let seeds =
            |at: usize| if is_known(at) { &self.changes[at].seeds_beside_body } else { &self.changes[at].seeds };
        let mut keys: Vec<Key> =
            (0..self.changes.len()).flat_map(|at| seeds(at).iter().chain(&self.scopes[at].roots)).copied().collect();
        keys.sort_unstable();
        keys.dedup();
        let answers = reaching(&keys);
        let union = |of: &[Key]| {
            of.iter()
                .filter_map(|key| keys.binary_search(key).ok())
                .fold(RoaringBitmap::new(), |all, at| all | &answers[at])
        };
        let met = |(at, scope): (usize, &Scope)| Met {
            directly: union(seeds(at)),
            through_state: union(&scope.roots),
            ..Met::default()
        };
        self.scopes.iter().enumerate().map(met).collect()
    }

    fn limited(&self, mut met: Vec<Met>) -> Vec<Met> {
        for (met, scope) in met.iter_mut().zip(&self.scopes) {
            met.directly = scope.within(std::mem::take(&mut met.directly));
            met.through_state = scope.within(std::mem::take(&mut met.through_state));
        }
        met
    }
}

impl<'p> Comparison<'p> {
    pub fn records(&self) -> Option<Records<'_>> {
        self.map.as_ref().map(|map| Records::new(self, map))
    }

    fn scoped<'a>(&self, graph: &Graph<'_>, changes: &'a [Change], sides: Sides) -> Scoped<'a> {
        Scoped { changes, scopes: changes.iter().map(|change| self.scope(graph, change, sides)).collect() }
    }

    /// Also widens the scope of each change that code in the build can reach.
    fn by_graph(&self, graph: &Graph<'_>, scoped: &mut Scoped<'_>) -> Vec<Met> {
        let met = scoped.met(|_| false, |keys| graph.reaching(&self.roster, keys));
        for ((met, scope), change) in met.iter().zip(&mut scoped.scopes).zip(scoped.changes) {
            let module = self.head.layout().place(&change.path).module;
            let tools = (&met.directly & &self.roster.build_tools)
                .into_iter()
                .map(|tool| self.head.module(self.roster.lane(tool).file));
            let tests =
                self.downstream(tools.filter(|tool| change.lines.is_some() && self.head.layout().sees(*tool, module)));
            if !tests.is_empty() {
                scope.widening =
                    Some(Widening { tests, why: "it runs in the build, as part of a processor or transform".into() });
            }
        }
        scoped.limited(met)
    }

    fn by_records(&self, graph: &Graph<'_>, records: &Records<'_>, scoped: &Scoped<'_>) -> Vec<Met> {
        let hits: Vec<_> = scoped.changes.iter().map(|change| records.at(change)).collect();
        let source_readers = self.source_readers(graph, records, scoped.changes);
        let is_known = |at: usize| hits[at].is_some() || source_readers[at].is_some();
        let mut met = scoped.met(is_known, |keys| records.reaching(graph, keys));
        met.iter_mut().zip(source_readers).for_each(|(met, readers)| met.directly |= readers.unwrap_or_default());
        let mut met = scoped.limited(met);
        for (((met, hits), change), scope) in met.iter_mut().zip(hits).zip(scoped.changes).zip(&scoped.scopes) {
            let is_ignored = scope.limit.as_ref().is_some_and(RoaringBitmap::is_empty);
            match hits {
                Some(_) if is_ignored => {}
                // A black-box test runs code of a service on which its module does not depend.
                Some(hits) => (met.directly, met.ran) = (scope.within(hits.may) | &met.directly | &hits.ran, hits.ran),
                None if change.lines.is_none() && !is_ignored => met.directly |= records.readers(change),
                None => {}
            }
        }
        met
    }

    /// For each change since the map, the tests whose records it touches.
    pub(super) fn stale_by_change(&self, records: &Records<'_>, drift: &[Change]) -> Vec<RoaringBitmap> {
        let graph = self.graph(drift);
        let mut scoped = self.scoped(&graph, drift, Sides::MapToHead);
        if !self.roster.build_tools.is_empty() {
            self.by_graph(&graph, &mut scoped);
        }
        let met = self.by_records(&graph, records, &scoped);
        let stale = |(met, scope): (&Met, Scope)| met.all() | scope.widening.map(|all| all.tests).unwrap_or_default();
        met.iter().zip(scoped.scopes).map(stale).collect()
    }

    /// Selects the tests that the changes can affect.
    pub fn select(&self) -> Selection<'_> {
        let (graph, records) = (self.graph(&self.changes), self.records());
        let mut scoped = self.scoped(&graph, &self.changes, Sides::BaseToHead);
        let by_graph = self.by_graph(&graph, &mut scoped);
        let validity = records.as_ref().map(|records| self.validity(records)).unwrap_or_default();
        let undecided = &self.roster.all - &validity.for_base - &validity.for_head;
        let spared = if self.is_what_if { RoaringBitmap::new() } else { &validity.for_base & &validity.for_head };
        let (mut by_records, mut by_surprise) =
            (vec![Met::default(); by_graph.len()], vec![Met::default(); by_graph.len()]);
        if let Some(records) = &records {
            by_records = self.by_records(&graph, records, &scoped);
            let unselected =
                by_graph.iter().chain(&by_records).fold(&undecided & &records.recorded, |rest, met| rest - met.all());
            if !unselected.is_empty() && !self.changes.is_empty() {
                by_surprise = scoped
                    .limited(scoped.met(|_| false, |keys| records.reaching_by_surprise(&graph, keys, &unselected)));
            }
        }
        let mut effects = Vec::new();
        let accounts = by_graph.into_iter().zip(by_records).zip(by_surprise);
        for ((((graph, recorded), surprise), scope), change) in accounts.zip(scoped.scopes).zip(&self.changes) {
            let directly = ((graph.directly | surprise.directly) & &undecided) | (recorded.directly - &spared);
            // Only the base's graph tells what removed code wrote, so no record's validity has taken that in.
            let through_state = ((graph.through_state | surprise.through_state) & &undecided) | recorded.through_state;
            // Code that no test runs writes nothing, though removed code may have.
            let through_state = if directly.is_empty() && change.new.is_some() {
                RoaringBitmap::new()
            } else {
                through_state - &directly
            };
            effects.push(Effect {
                precise: recorded.ran & &directly,
                directly,
                through_state,
                roots: scope.roots,
                widening: scope.widening,
            });
        }
        // A record is stale once its test reads what changed code can write, even if no test runs that code.
        let is_never_run = records.is_some_and(|records| records.drifted.is_empty())
            && effects.iter().all(|effect| {
                effect.directly.is_empty() && effect.through_state.is_empty() && effect.widening.is_none()
            });
        let one_sided = if is_never_run { RoaringBitmap::new() } else { &validity.for_base ^ &validity.for_head };
        let mut selection = Selection::new(self, graph, effects, validity);
        selection.add(&one_sided, Cause::OneSidedRecord);
        selection.finish();
        selection
    }
}
