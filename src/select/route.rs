//! Finds the arrows by which a selected test comes to a change.

use itertools::Itertools;

use super::Selection;
use crate::graph::{Arrow, EdgeKind, Key, Kind};
use crate::map::Hits;

/// Ends a search at one of `goals`, or after `limit` nodes.
fn stop_at(goals: &[Key], limit: usize) -> impl FnMut(Key) -> bool {
    let mut searched = 0;
    move |key| {
        searched += 1;
        goals.contains(&key) || searched > limit
    }
}

impl Selection<'_> {
    /// `None` when there is none, or finding it would take a search of more than `limit` nodes.
    pub(super) fn route(&self, test: u32, goals: &[Key], prefers_inherited: bool, limit: usize) -> Option<Vec<Arrow>> {
        self.recorded_route(test, goals, prefers_inherited, limit).or_else(|| self.shortest_route(test, goals, limit))
    }

    /// A path that the test's record allows: along the statements that it ran, and on through code that it inherits.
    fn recorded_route(&self, test: u32, goals: &[Key], prefers_inherited: bool, limit: usize) -> Option<Vec<Arrow>> {
        let records = self.record_state(test).is_none().then(|| self.comparison.records())??;
        let own = records.records_of(&[test].into());
        let hands_over = |arrow: &Arrow| {
            matches!(arrow.edge.label.kind(), EdgeKind::Inherits | EdgeKind::Prepares)
                || (arrow.edge.from.kind(), arrow.edge.to.kind()) == (Kind::Init, Kind::Member)
        };
        let is_own = |hits: Hits| !own.is_disjoint(if hits.is_probed { &hits.ran } else { &hits.may });
        let is_taken = |arrow: &Arrow| records.taking(arrow).is_none_or(is_own);
        let ran = |arrow: &Arrow| !hands_over(arrow) && is_taken(arrow);
        let start = [self.comparison.roster.lane(test).key];
        let own_goals = if prefers_inherited { &[] } else { goals };
        let run = self.graph.explore_along(&start, |_| false, ran, stop_at(own_goals, limit));
        let direct = goals.iter().find(|goal| run.reached.contains_key(goal)).map(|goal| run.path_to(*goal));
        if run.goal.is_some() {
            return direct;
        }
        let is_given =
            |guard: Key| guard == Key::ALWAYS || guard.kind() == Kind::Shared || run.reached.contains_key(&guard);
        let outgoing = run.reached.keys().sorted().flat_map(|key| self.graph.outgoing(*key));
        let handovers: Vec<Arrow> =
            outgoing.filter(|arrow| hands_over(arrow) && is_given(arrow.edge.guard) && is_taken(arrow)).collect();
        let may = |arrow: &Arrow| records.taking(arrow).is_none_or(|hits| !own.is_disjoint(&hits.may));
        let through = |handovers: Vec<Arrow>| {
            let starts: Vec<Key> = handovers.iter().map(|arrow| arrow.edge.to).unique().collect();
            let inherited = self.graph.explore_along(&starts, is_given, may, stop_at(goals, limit));
            let goal = inherited.goal.filter(|goal| goals.contains(goal))?;
            let rest = inherited.path_to(goal);
            let first = rest.first().map_or(goal, |arrow| arrow.edge.from);
            let handover = *handovers.iter().find(|arrow| arrow.edge.to == first)?;
            Some([run.path_to(handover.edge.from), vec![handover], rest].concat())
        };
        // A container's scan leads nearly everywhere, and would hide the shared state that is the real cause.
        let (of_state, of_fixtures) =
            handovers.into_iter().partition(|arrow| arrow.edge.label.kind() == EdgeKind::Inherits);
        through(of_state).or_else(|| through(of_fixtures)).or(direct)
    }

    fn shortest_route(&self, test: u32, goals: &[Key], limit: usize) -> Option<Vec<Arrow>> {
        let exploration = self.graph.explore(self.comparison.roster.lane(test).key, stop_at(goals, limit));
        exploration.goal.filter(|goal| goals.contains(goal)).map(|goal| exploration.path_to(goal))
    }
}
