//! Restores the lines that JaCoCo loses when code ends in an exception.
//!
//! A dump that arrives at a statement and is never seen in it has thrown on the way. It is credited with that
//! statement, the one before, and all that they can call.

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::Lines;
use crate::graph::{EdgeKind, Graph, Key, Kind, Tree};
use crate::syntax::{Declaration, StatementKind};

/// Statements of a member, by their positions, with the dumps that may have run them unseen.
type Losses = Vec<(std::ops::Range<usize>, RoaringBitmap)>;

pub fn restore(tree: &Tree, lines: &mut Lines) {
    let (graph, mut pending) = (Graph::new(tree, []), Vec::new());
    for file in lines.keys().copied().collect::<Vec<_>>() {
        for declaration in tree.unit(file).shape().declarations.into_iter().filter(|one| !one.statements.is_empty()) {
            let (walk, mut losses) = (Walk { lines, file, declaration: &declaration }, Losses::new());
            walk.block(0, &mut losses);
            for (statements, dumps) in losses {
                for statement in &declaration.statements[statements.clone()] {
                    credit(lines, file, statement.first_line..=statement.last_line, &dumps);
                }
                let calls = graph.outgoing(Key::of(&declaration)).map(|arrow| arrow.edge);
                let calls = calls.filter(|edge| edge.label.kind() == EdgeKind::Calls);
                let calls =
                    calls.filter(|edge| edge.label.statement().is_some_and(|at| statements.contains(&(at as usize))));
                pending.extend(calls.map(|edge| (edge.to, dumps.clone())));
            }
        }
    }
    let mut credited: FxHashMap<Key, RoaringBitmap> = FxHashMap::default();
    while let Some((key, dumps)) = pending.pop() {
        let known = credited.entry(key).or_default();
        let dumps = dumps - &*known;
        if dumps.is_empty() {
            continue;
        }
        *known |= &dumps;
        if let Some((file, _)) = graph.home(key).filter(|_| key.kind() == Kind::Member) {
            for callee in tree.unit(file).shape().declarations.iter().filter(|one| Key::of(one) == key) {
                credit(lines, file, callee.first_line..=callee.last_line, &dumps);
            }
        }
        let is_call = |kind: EdgeKind| kind == EdgeKind::Calls || matches!(key.kind(), Kind::Slot | Kind::Named);
        let calls = graph.outgoing(key).filter(|arrow| is_call(arrow.edge.label.kind()));
        pending.extend(calls.map(|arrow| (arrow.edge.to, dumps.clone())));
    }
}

fn credit(lines: &mut Lines, file: u32, range: std::ops::RangeInclusive<u32>, dumps: &RoaringBitmap) {
    let of_file = lines.entry(file).or_default();
    range.for_each(|line| *of_file.entry(line).or_default() |= dumps);
}

struct Walk<'a> {
    lines: &'a Lines,
    file: u32,
    declaration: &'a Declaration,
}

impl Walk<'_> {
    /// `None` for a statement without a line of code.
    fn seen(&self, index: usize) -> Option<RoaringBitmap> {
        let statement = &self.declaration.statements[index];
        let lines = self.lines[&self.file].range(statement.first_line..=statement.last_line);
        lines.map(|(_, dumps)| dumps.clone()).reduce(|all, more| all | more)
    }

    fn seen_in(&self, statements: impl Iterator<Item = usize>) -> RoaringBitmap {
        statements.filter_map(|index| self.seen(index)).fold(RoaringBitmap::new(), |all, more| all | more)
    }

    fn block(&self, block: usize, losses: &mut Losses) {
        let (declaration, statements) = (self.declaration, &self.declaration.statements);
        let (mut arriving, mut previous) = (RoaringBitmap::new(), None);
        let end = |index: usize| index + 1 + statements[index].nested as usize;
        let mut lose = |range, dumps: RoaringBitmap| losses.extend((!dumps.is_empty()).then_some((range, dumps)));
        for index in declaration.children(block) {
            let is_silent = statements[index].kind == StatementKind::Silent;
            let Some(seen) = self.seen(index).filter(|_| !is_silent || statements[index].jumps) else { continue };
            lose(previous.replace(index).unwrap_or(index)..end(index), &arriving - &seen);
            // A jump without code of its own, such as `break`, shows in no probe, so any dump may have taken it.
            let jumps =
                (index..end(index)).filter(|at| statements[*at].jumps && statements[*at].kind != StatementKind::Block);
            let mut innermost = jumps.filter(|at| !statements[at + 1..end(*at)].iter().any(|inner| inner.jumps));
            // A dump that is seen only on later lines may have run just a lambda there.
            let started = self.lines[&self.file].get(&statements[index].first_line).cloned().unwrap_or_default();
            arriving = innermost.try_fold(started, |rest, jump| Some(rest - self.seen(jump)?)).unwrap_or_default();
        }
        // Nothing follows a last statement whose arms return, so only their own lines can show that it was left.
        if let Some(last) = previous.filter(|last| statements[*last].jumps && declaration.children(*last).count() > 1) {
            let arms = declaration.children(last).flat_map(|arm| declaration.children(arm));
            lose(last..end(last), arriving - self.seen_in(arms));
        }
        for index in declaration.children(block) {
            declaration.children(index).for_each(|inner| self.block(inner, losses));
        }
    }
}
