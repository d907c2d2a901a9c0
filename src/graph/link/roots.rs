//! State that outlives a test: a reader of a root depends on the code that computes what is written to it.

use std::ops::Range;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Linker;
use crate::graph::node::{Edge, EdgeKind, Key, Kind, Label};
use crate::resolve::{ClassId, Effects, MemberId, Root, Target, Use, Value, Write, WriteStyle};
use crate::syntax::{Declaration, Flags, MemberKind, mix};

const PROPERTY: &str = "property";
/// Annotations of methods whose result a container keeps.
const FACTORIES: [&str; 3] = ["Bean", "Singleton", "ApplicationScoped"];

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

struct RootWrite {
    /// Its position among the uses.
    at: usize,
    /// `None` for the member's own receiver.
    root: Option<Key>,
    style: WriteStyle,
    /// The [`Kind::Write`] node of the callee that does the writing.
    through: Option<Key>,
}

impl RootWrite {
    /// Whether it is the call of a method that writes, and so stands for whichever roots that does.
    fn is_call(&self) -> bool {
        self.root.is_some_and(|root| root.kind() == Kind::Callers)
    }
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
    pub(super) fn root_edges(&mut self, uses: &[Use], starts: &[usize], declaration: &Declaration, is_annotated: bool) {
        let mut writes = self.writes(uses);
        writes.sort_by_key(|write| write.root);
        let member = self.from;
        let statement = |at: usize| uses[at].statement_in(declaration);
        let restores_through_call = writes.iter().any(|write| write.is_call() && uses[write.at].in_finally);
        // JUnit 3 skips `tearDown` when `setUp` fails, which leaves its writes in place.
        let fails_for_good = declaration.label == "setUp()" && !is_annotated;
        for same_root in writes.chunk_by(|first, second| first.root == second.root) {
            let (root, is_call) = (same_root[0].root, same_root[0].is_call());
            // Each root gets its own node, so that what feeds one write does not pass to another's readers.
            let node = root
                .map_or(member.with(Kind::Write), |root| Key::new(Kind::RootWrite, mix(member.bits(), root.bits())));
            // What a `finally` block puts back is seen by no other test, unless the member itself changes.
            let is_restored = root.is_some()
                && (same_root.iter().any(|write| uses[write.at].in_finally) || (is_call && restores_through_call));
            let mut feeding = FxHashSet::default();
            for write in same_root {
                if let Some(callee) = write.through {
                    self.labelled_edge(root.unwrap_or(node), callee, EdgeKind::Inherits, None);
                    if write.style == WriteStyle::Memoizes {
                        continue;
                    }
                }
                self.labelled_edge(member, node, EdgeKind::Feeds, statement(write.at));
                let Some(root) = root else {
                    add_feeding(uses, write.at, declaration, &mut feeding);
                    continue;
                };
                self.labelled_edge(root, node, EdgeKind::Inherits, None);
                if is_restored {
                    continue;
                }
                if !is_call && write.style != WriteStyle::Memoizes {
                    let kind = if write.style == WriteStyle::Clears { EdgeKind::Clears } else { EdgeKind::Sets };
                    self.labelled_edge(member, root, kind, statement(write.at));
                }
                if matches!(write.style, WriteStyle::Overwrites | WriteStyle::Memoizes) {
                    self.labelled_edge(node, member.with(Kind::Callers), EdgeKind::Inherits, None);
                    add_feeding(uses, write.at, declaration, &mut feeding);
                }
                if write.style == WriteStyle::Overwrites {
                    // What lies between two writes decides whether the second happens, if only by throwing.
                    let last = if is_call { write.at } else { same_root[same_root.len() - 1].at };
                    feeding.extend(write.at..if fails_for_good { uses.len() } else { last });
                }
            }
            // What a writer of a locale or a property is able to do cannot come to its readers through the value.
            let holds_objects = root.is_none_or(|root| root.kind() != Kind::State) || self.is_groovy;
            self.feeding_edges(
                node,
                feeding.into_iter().map(|at| (statement(at), starts[at]..starts[at + 1])),
                holds_objects,
            );
        }
    }

    /// Makes `node` depend on some of the member's uses, each given as its statement and the range of its edges.
    fn feeding_edges(
        &mut self,
        node: Key,
        uses: impl Iterator<Item = (Option<u32>, Range<usize>)>,
        holds_objects: bool,
    ) {
        let member = self.from;
        for (statement, edges) in uses {
            self.labelled_edge(member, node, EdgeKind::Feeds, statement);
            for index in edges {
                let edge = self.links.edges[index];
                if edge.from == member && (holds_objects || edge.to.kind() != Kind::Ability) {
                    self.links.edges.push(Edge { from: node, label: Label::USES, ..edge });
                }
            }
        }
    }

    /// A function that was handed to a cache runs under one test, and the others get its result.
    pub(super) fn kept_result_edges(&mut self, uses: &[Use], starts: &[usize], declaration: &Declaration) {
        let statement = |at: usize| uses[at].statement_in(declaration);
        for (at, used) in uses.iter().enumerate() {
            let Target::KeptResult(function) = &used.target else { continue };
            let node = Key::new(Kind::RootWrite, mix(self.from.bits(), statement(at).map_or(0, u64::from)));
            self.labelled_edge(self.from, node, EdgeKind::Inherits, statement(at));
            self.feeding_edges(node, function.clone().map(|at| (statement(at), starts[at]..starts[at + 1])), true);
        }
    }

    /// A container keeps what a factory method makes, though nothing in the object's own class says so.
    pub(super) fn bean_edges(&mut self, factory: MemberId, uses: &[Use]) {
        let program = self.program;
        if !program.member(factory).annotations.iter().any(|written| FACTORIES.contains(&written.simple_name())) {
            return;
        }
        let declared = &self.resolver().signature(factory).result;
        let created = uses.iter().filter_map(|used| match used.target {
            Target::Call(callee) if program.member(callee).kind == MemberKind::Constructor => Some(callee.class),
            _ => None,
        });
        for class in self.own_classes(declared).into_iter().chain(created) {
            self.shared_instance_edges(self.member_key(factory), class);
        }
    }

    /// Whoever reaches `from` has an instance of the class that other tests can change.
    pub(super) fn shared_instance_edges(&mut self, from: Key, class: ClassId) {
        // The fields of such a class are roots already, which is more exact.
        if self.binder.serves_several_tests(class) {
            return;
        }
        let program = self.program;
        let ancestors = self.resolver().ancestry(class).ids().filter(|ancestor| program.is_own(*ancestor));
        let methods = ancestors.flat_map(|ancestor| program.members(ancestor));
        for (method, decl) in methods.filter(|(_, decl)| decl.flags.has(Flags::MUTATES_SELF)) {
            let write = self.member_key(method).with(Kind::Write);
            self.labelled_edge(from, write, EdgeKind::Inherits, None);
            if !decl.flags.has(Flags::MEMOIZES) {
                self.labelled_edge(from, write.on_shared_instance(), EdgeKind::Inherits, None);
            }
        }
    }

    fn writes(&self, uses: &[Use]) -> SmallVec<RootWrite, 2> {
        let mut writes = SmallVec::new();
        let write_node = |member| self.member_key(member).with(Kind::Write);
        for (at, used) in uses.iter().enumerate() {
            let overwrite =
                |root: Key| RootWrite { at, root: Some(root), style: WriteStyle::Overwrites, through: None };
            match &used.target {
                Target::Write(Write { root, style, through }) => {
                    let root = if let Root::Field(field) = root { Some(self.member_key(*field)) } else { None };
                    writes.push(RootWrite { at, root, style: *style, through: through.map(write_node) });
                }
                Target::MetaclassEdit(name) => writes.push(overwrite(super::dynamic::extension_key(name.as_deref()))),
                Target::Store(callee) => writes.push(overwrite(self.member_key(*callee).with(Kind::Callers))),
                Target::Library(call)
                    if ["set", "clear", "add", "insert", "remove", "getProperties"]
                        .iter()
                        .any(|verb| call.name.starts_with(verb)) =>
                {
                    for state in self.call_effects(call).sets() {
                        writes.push(overwrite(state_key(state, call.args.first(), false)));
                        writes.extend((state == PROPERTY).then(|| overwrite(any_property(true))));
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
