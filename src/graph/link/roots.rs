//! State that outlives a test: a reader of a root depends on the code that computes what is written to it.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Linker;
use crate::graph::node::{Edge, EdgeKind, Key, Kind, Label};
use crate::resolve::{Effects, Target, Use, Value};
use crate::syntax::Declaration;

const PROPERTY: &str = "property";

/// A system property with a computed name, as it is read and as it is written.
fn any_property(is_read: bool) -> Key {
    Key::named(
        Kind::State,
        if is_read { "property read by a computed name" } else { "property set by a computed name" },
    )
}

fn state_key(state: &str, key: Option<&Value>, is_read: bool) -> Key {
    match key.and_then(|key| key.text.as_ref()) {
        _ if state != PROPERTY => Key::named(Kind::State, state),
        Some(name) => Key::named(Kind::State, &format!("{PROPERTY} {name}")),
        None => any_property(is_read),
    }
}

struct Write {
    /// Its position among the uses.
    at: usize,
    root: Key,
    /// Whether a caller can decide what later readers find.
    overwrites: bool,
}

impl Linker<'_> {
    pub(super) fn state_reads(&mut self, effects: Effects, key: Option<&Value>) {
        for state in effects.gets() {
            self.reach(state_key(state, key, true));
            if state == PROPERTY {
                self.reach(any_property(false));
            }
        }
    }

    /// `starts` tells where the edges of each use start in the linker's list.
    pub(super) fn root_edges(&mut self, uses: &[Use], starts: &[usize], declaration: &Declaration) {
        let writes = self.writes(uses);
        let (member, node) = (self.from, self.from.with(Kind::Write));
        let mut feeding = FxHashSet::default();
        for write in &writes {
            let used = &uses[write.at];
            self.labelled_edge(write.root, node, EdgeKind::Inherits, None);
            self.labelled_edge(member, node, EdgeKind::Feeds, used.statement);
            // What a `finally` block puts back is seen by no other test, unless the member itself changes.
            if writes.iter().any(|other| other.root == write.root && uses[other.at].in_finally) {
                continue;
            }
            if write.overwrites && write.root.kind() != Kind::Write {
                self.labelled_edge(member, write.root, EdgeKind::Sets, used.statement);
            }
            add_feeding(uses, write.at, declaration, &mut feeding);
        }
        for at in feeding {
            self.labelled_edge(member, node, EdgeKind::Feeds, uses[at].statement);
            for index in starts[at]..starts[at + 1] {
                let edge = self.links.edges[index];
                self.links.edges.push(Edge { from: node, label: Label::USES, ..edge });
            }
        }
    }

    fn writes(&self, uses: &[Use]) -> SmallVec<[Write; 2]> {
        let mut writes = SmallVec::new();
        for (at, used) in uses.iter().enumerate() {
            match &used.target {
                Target::Write { root, memoizes } => {
                    writes.push(Write { at, root: self.member_key(*root), overwrites: !memoizes })
                }
                Target::MetaclassEdit(name) => {
                    writes.push(Write { at, root: super::dynamic::extension_key(name.as_deref()), overwrites: true })
                }
                Target::Store(callee) => {
                    writes.push(Write { at, root: self.member_key(*callee).with(Kind::Write), overwrites: true })
                }
                Target::Library(call) if call.name.starts_with(['s', 'c']) || call.name == "getProperties" => {
                    for state in self.call_effects(call).sets() {
                        writes.push(Write { at, root: state_key(state, call.args.first(), false), overwrites: true });
                        if state == PROPERTY {
                            writes.push(Write { at, root: any_property(true), overwrites: true });
                        }
                    }
                }
                _ => {}
            }
        }
        writes
    }
}

/// Adds the uses that the write at `at` depends on: its operands, the conditions around it, and the statements
/// that give the variables in those their values.
fn add_feeding(uses: &[Use], at: usize, declaration: &Declaration, feeding: &mut FxHashSet<usize>) {
    let encloses = |outer: u32, inner: u32| {
        outer < inner && inner <= outer + declaration.statements.get(outer as usize).map_or(0, |outer| outer.nested)
    };
    let is_around =
        |other: &Use| other.statement.zip(uses[at].statement).is_some_and(|(outer, inner)| encloses(outer, inner));
    let mut pending: Vec<usize> =
        (uses[at].operands as usize..=at).chain((0..at).filter(|&other| is_around(&uses[other]))).collect();
    let mut locals = FxHashSet::default();
    while let Some(next) = pending.pop() {
        if !feeding.insert(next) {
            continue;
        }
        let Target::Local { index, .. } = uses[next].target else { continue };
        if locals.insert(index) {
            let changes =
                |used: &&Use| matches!(used.target, Target::Local { index: other, may_change: true } if other == index);
            let statements: FxHashSet<_> = uses[..at].iter().filter(changes).map(|used| used.statement).collect();
            pending.extend((0..at).filter(|&other| statements.contains(&uses[other].statement)));
        }
    }
}
