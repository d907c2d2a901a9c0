//! The edges that Groovy's runtime adds: lookups by name, hooks, categories, metaclasses and scripts.

use super::{Linker, text};
use crate::graph::node::{Ability, Key, Kind};
use crate::resolve::{ANY_PROPERTY, ClassId, MemberId, property_name};
use crate::syntax::{Flags, MemberKind, hash_text, mix};

/// Methods that the runtime calls on any object where the source shows a condition, a loop, a range or a cast.
const HOOKS: [&str; 11] = [
    "asBoolean",
    "asType",
    "isCase",
    "iterator",
    "next",
    "previous",
    "invokeMethod",
    "getProperty",
    "setProperty",
    "getMetaClass",
    "writeTo",
];

/// The GDK's methods that apply an operator to their receiver's elements.
const IMPLIED: [(&str, &[&str]); 4] = [
    ("sum", &["plus"]),
    ("average", &["plus", "div"]),
    ("propertyMissing", &["get", "set"]),
    ("withCloseable", &["close"]),
];

/// What a dynamic call of that name looks at besides the receiver's class: a category, or an edited metaclass.
pub(super) fn extension_key(name: Option<&str>) -> Key {
    Key::new(Kind::State, mix(hash_text("metaclass"), name.map_or(0, hash_text)))
}

impl Linker<'_> {
    pub(super) fn runtime_edges(&mut self) {
        let groovy = Ability::RunsGroovy.into();
        self.edge(groovy, extension_key(None));
        self.edge(groovy, Ability::ReflectsStatics);
        HOOKS.iter().for_each(|hook| self.edge(groovy, Key::named(Kind::Named, hook)));
        for (method, implied) in IMPLIED {
            implied.iter().for_each(|name| self.edge(Key::named(Kind::Named, method), Key::named(Kind::Named, name)));
        }
    }

    pub(super) fn dynamic_edges(&mut self, name: &str) {
        self.reach(extension_key(Some(name)));
        self.edge_if(extension_key(Some(name)), Key::named(Kind::Named, name), Ability::ExtendsTypes);
    }

    /// Calls of that name on a receiver of that declared type, whichever overload the run-time classes pick.
    pub(super) fn overloads_key(&self, receiver: ClassId, name: &str) -> Key {
        Key::new(Kind::Slot, mix(self.program.class_key(receiver), hash_text(name)))
    }

    /// Makes the member one of those that a computed property name can stand for.
    pub(super) fn property_edges(&mut self, member: MemberId) {
        let decl = self.program.member(member);
        let is_accessor = || {
            property_name(&decl.name).is_some_and(|_| decl.params.is_empty())
                || (decl.name.starts_with("set") && decl.params.len() == 1)
        };
        if !decl.is_static() && (decl.kind == MemberKind::Field || is_accessor()) {
            self.edge(self.class_key(Kind::Properties, member.class), self.member_key(member));
        }
    }

    pub(super) fn class_property_edges(&mut self, class: ClassId) {
        let (properties, live) = (self.class_key(Kind::Properties, class), self.class_key(Kind::Live, class));
        self.edge_if(live, properties, Key::named(Kind::Named, ANY_PROPERTY));
    }

    /// A script is also run from its file, by whoever names that.
    pub(super) fn script_edges(&mut self, path: &str, root_len: usize) {
        for (decl, index) in self.program.outline(self.file).types.iter().zip(0..) {
            if decl.flags.has(Flags::IMPLICIT) {
                let exposed = self.class_key(Kind::Exposed, ClassId { file: self.file, index });
                for edge in text::readers(path, root_len, true).all() {
                    self.edge_if(edge.from, exposed, Ability::Evaluates);
                }
            }
        }
    }
}
