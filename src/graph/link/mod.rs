//! Turns one file's bindings into edges. They depend on other files only through those files' outlines.

mod bodies;
mod classes;
mod dispatch;
mod dynamic;
mod libraries;
mod literals;
mod roots;
pub mod signatures;
mod tests_and_fixtures;
pub(super) mod text;

use std::cell::Cell;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::node::{Ability, Edge, EdgeKind, Key, Kind, Label};
use crate::resolve::{Binder, ClassId, Effects, MemberId, Program, Resolver, Ty, lookups};
use crate::syntax::{Code, Language, Name, Shape, hash_text, mix};

/// What linking found, besides edges and the bindings in the shape.
#[derive(Default)]
pub struct Summary {
    pub tests: Vec<TestDecl>,
    /// One for each named type.
    pub signatures: Vec<signatures::Signature>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestDecl {
    pub class: Name,
    pub method: Name,
    /// The nodes of the tests and groups that must run before it.
    pub needs: Vec<Key>,
    pub groups: Vec<Key>,
}

impl TestDecl {
    pub fn key(&self) -> Key {
        Key::test(&self.class, &self.method)
    }
}

#[derive(Default)]
pub struct Links {
    pub edges: Vec<Edge>,
    /// See [`Resolver::looked_up`] and [`lookups`].
    pub looked_up: Vec<u64>,
}

struct Linker<'p> {
    program: &'p Program<'p>,
    binder: Binder<'p>,
    file: u32,
    links: Links,
    summary: Summary,
    /// The source and label of the edges that [`Self::reach`] adds.
    from: Key,
    label: Label,
    /// What the names of the current statement or header are bound to.
    binding: u64,
    /// What a call on a value of unknown type may do, if that belongs to a library which this file imports.
    imported_effects: Effects,
    is_groovy: bool,
}

/// Links a source file, and sets the bindings in its shape.
pub fn source(
    program: &Program<'_>,
    file: u32,
    (path, root_len): (&str, usize),
    code: &Code,
    shape: &mut Shape,
) -> (Links, Summary) {
    // Growing a list anew for each file would cost more than copying it once.
    thread_local!(static BUFFER: Cell<Vec<Edge>> = const { Cell::new(Vec::new()) });
    lookups::take();
    let mut linker = Linker {
        program,
        binder: Binder::new(Resolver::new(program), file, &code.locals),
        file,
        links: Links { edges: BUFFER.take(), ..Links::default() },
        summary: Summary::default(),
        from: Key::ALWAYS,
        label: Label::USES,
        binding: 0,
        imported_effects: Effects::default(),
        is_groovy: program.outline(file).language == Some(Language::Groovy),
    };
    linker.imported_effects = linker.imported_effects(&code.locals);
    let mut start = 0;
    for (decl, index) in program.outline(file).types.iter().zip(0..) {
        let entries = start..start + 1 + decl.members.len();
        start = entries.end;
        linker.class(ClassId { file, index }, &code.bodies[entries.clone()], &mut shape.declarations[entries]);
    }
    linker.unparsed_text(path, code, shape);
    if linker.is_groovy {
        linker.runtime_edges();
        linker.script_edges(path, root_len);
    }
    let mut links = linker.links;
    links.looked_up = linker.binder.resolver.looked_up.into_iter().chain(lookups::take()).collect();
    let mut seen = FxHashSet::with_capacity_and_hasher(links.edges.len(), Default::default());
    links.edges.retain(|edge| seen.insert(edge.id()));
    let mut buffer = std::mem::take(&mut links.edges);
    links.edges.append(&mut buffer);
    BUFFER.set(buffer);
    (links, linker.summary)
}

impl<'p> Linker<'p> {
    fn resolver(&mut self) -> &mut Resolver<'p> {
        &mut self.binder.resolver
    }

    fn class_key(&self, kind: Kind, class: ClassId) -> Key {
        Key::new(kind, self.program.class_key(class))
    }

    fn member_key(&self, member: MemberId) -> Key {
        Key::new(Kind::Member, self.program.member_key(member))
    }

    fn edge(&mut self, from: Key, to: impl Into<Key>) {
        self.links.edges.push(Edge::guarded(from, to.into(), Key::ALWAYS));
    }

    fn edge_if(&mut self, from: impl Into<Key>, to: Key, guard: impl Into<Key>) {
        self.links.edges.push(Edge::guarded(from.into(), to, guard));
    }

    fn labelled_edge(&mut self, from: Key, to: Key, kind: EdgeKind, statement: Option<u32>) {
        self.links.edges.push(Edge { from, to, guard: Key::ALWAYS, label: Label::new(kind, statement) });
    }

    /// Adds an edge from the current statement or header.
    fn reach(&mut self, to: impl Into<Key>) {
        self.reach_if(to.into(), Key::ALWAYS);
    }

    fn reach_if(&mut self, to: Key, guard: impl Into<Key>) {
        self.links.edges.push(Edge { from: self.from, to, guard: guard.into(), label: self.label });
    }

    fn bind(&mut self, hash: u64) {
        self.binding = mix(self.binding, hash);
    }

    fn bind_type(&mut self, ty: &Ty) {
        ty.for_each_part(&mut |part| match part {
            Ty::Class(class, _) => self.bind(self.program.class_key(*class)),
            Ty::Foreign(foreign) => foreign.names.iter().for_each(|name| self.bind(hash_text(name))),
            Ty::Primitive(primitive) => self.bind(*primitive as u64),
            _ => {}
        });
    }

    /// The repository's classes in `ty`, its arguments and its elements.
    fn own_classes(&self, ty: &Ty) -> smallvec::SmallVec<ClassId, 2> {
        let mut classes = smallvec::SmallVec::new();
        ty.for_each_part(&mut |part| classes.extend(part.class().filter(|class| self.program.is_own(*class))));
        classes
    }

    /// A file with text that was not understood may do anything with whatever it names.
    fn unparsed_text(&mut self, path: &str, code: &Code, shape: &Shape) {
        if code.words.is_empty() {
            return;
        }
        let text = Key::new(Kind::File, mix(hash_text(path), 1));
        if shape.declarations.is_empty() {
            // A module declaration, whose providers a service loader finds.
            self.edge(Ability::LoadsServices.into(), text);
            code.words
                .iter()
                .for_each(|word| self.edge(text, Key::named(Kind::Word, crate::syntax::last_segment(word))));
            return;
        }
        shape.declarations.iter().for_each(|declaration| self.edge(Key::of(declaration), text));
        let exposed = Key::of(&shape.declarations[0]).with(Kind::Exposed);
        code.declared_words.iter().for_each(|word| self.edge(Key::named(Kind::Word, word), exposed));
        self.edge(text, Ability::ReflectsStatics);
        self.links.edges.extend(text::script_edges(text, &code.words));
    }
}
