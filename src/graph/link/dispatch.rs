//! Virtual calls, and callbacks from libraries. Either leads to a method only where its class is live.

use super::Linker;
use crate::graph::node::{Ability, Key, Kind};
use crate::resolve::{ClassId, Effect, Effects, MemberId};
use crate::suite::is_test_method;
use crate::syntax::{Flags, mix};

/// Something asks the JDK for what makes it call overrides of that name.
pub(super) fn request_key(method: &str) -> Key {
    Key::named(Kind::Slot, method)
}

impl Linker<'_> {
    /// Calls of `method` on a receiver whose static type is `receiver`.
    pub(super) fn slot(&self, receiver: ClassId, method: MemberId) -> Key {
        Key::new(Kind::Slot, mix(self.program.class_key(receiver), self.program.selector(method)))
    }

    /// The caller's side: the method that the receiver's type has, and a slot for overrides below that type.
    pub(super) fn dispatch_edges(&mut self, method: MemberId, receiver: ClassId, on_this: bool) {
        let (decl, class) = (self.program.member(method), self.program.decl(receiver));
        // Where no instance shows, a mock, a proxy or a lambda may still depend on the declaration.
        let is_certain = on_this || decl.flags.has(Flags::ABSTRACT);
        self.reach_if(
            self.member_key(method),
            if is_certain { Key::ALWAYS } else { self.class_key(Kind::Live, receiver) },
        );
        if !decl.flags.has(Flags::FINAL) && !class.flags.has(Flags::FINAL) {
            self.reach(self.slot(receiver, method));
        }
    }

    pub(super) fn has_default_methods(&mut self, interface: ClassId) -> bool {
        let program = self.program;
        let own = self.resolver().ancestry(interface).ids().filter(|ancestor| program.is_own(*ancestor));
        own.flat_map(|ancestor| program.members(ancestor))
            .any(|(_, decl)| decl.is_virtual() && !decl.flags.has(Flags::ABSTRACT))
    }

    /// The callee's side, for the methods that `class` declares and those that it inherits for a new supertype.
    pub(super) fn override_edges(&mut self, class: ClassId) {
        let program = self.program;
        let ancestry = self.resolver().ancestry(class);
        let has_code = |member: MemberId| {
            program.member(member).is_virtual() && !program.member(member).flags.has(Flags::ABSTRACT)
        };
        let ancestors: Vec<ClassId> = ancestry.ids().skip(1).collect();
        for (method, _) in program.members(class).filter(|(method, _)| has_code(*method)) {
            self.answer(class, method, &ancestors);
        }
        if ancestry.classes.len() <= 3 && ancestry.foreign.is_empty() {
            return;
        }
        let parents = self.resolver().parents(class).into_owned();
        for parent in parents
            .iter()
            .filter_map(|parent| parent.class())
            .filter(|parent| parents.len() > 1 && program.is_own(*parent))
        {
            let known = self.resolver().ancestry(parent);
            let others: Vec<ClassId> =
                ancestors.iter().copied().filter(|ancestor| !known.contains(*ancestor)).collect();
            let inherited =
                known.ids().filter(|ancestor| program.is_own(*ancestor)).flat_map(|ancestor| program.members(ancestor));
            let adds_foreign = ancestry.foreign.len() > known.foreign.len();
            for (method, decl) in inherited.filter(|(method, _)| has_code(*method)) {
                let is_wanted =
                    adds_foreign || others.iter().any(|other| !self.resolver().methods(*other, &decl.name).is_empty());
                if is_wanted && self.resolver().methods(class, &decl.name).contains(&method) {
                    self.answer(class, method, &others);
                }
            }
        }
    }

    /// Makes `method` the answer, in instances of `class`, to calls through any of `supertypes`.
    fn answer(&mut self, class: ClassId, method: MemberId, supertypes: &[ClassId]) {
        let (program, decl) = (self.program, self.program.member(method));
        let (key, live) = (self.member_key(method), self.class_key(Kind::Live, class));
        let ancestry = self.resolver().ancestry(class);
        let named = ancestry.ids().flat_map(|ancestor| program.declared(ancestor, &decl.name));
        let mut is_callback = false;
        for overridden in named.filter(|other| *other != method && program.member(*other).is_virtual()) {
            let overrides = self.resolver().may_override(class, method, overridden);
            is_callback |= overrides && !program.is_own(overridden.class);
            for &supertype in supertypes.iter().filter(|_| program.is_own(overridden.class)) {
                if self.resolver().ancestry(supertype).contains(overridden.class) {
                    let slot = if overrides {
                        self.slot(supertype, overridden)
                    } else {
                        self.overloads_key(supertype, &decl.name)
                    };
                    self.edge_if(slot, key, live);
                }
            }
        }
        let may_call = |effects: Effects, foreign| {
            !effects.has(Effect::Closed) || Effects::of_foreign(foreign, &decl.name).has(Effect::Callback)
        };
        is_callback |= decl.flags.has(Flags::PUBLIC | Flags::PROTECTED)
            && (ancestry.has_opaque
                || ancestry.foreign.iter().any(|foreign| may_call(Effects::of_foreign(foreign, ""), foreign)))
            && !is_test_method(self.resolver(), method);
        if is_callback && !ancestry.is_open() && Effects::is_on_request(&decl.name) {
            let request = request_key(&decl.name);
            self.edge_if(live, key, request);
            [Ability::UsesLibrary.into(), Ability::RunsGroovy.into(), Key::named(Kind::Named, &decl.name)]
                .into_iter()
                .for_each(|from| self.edge(from, request));
        } else if is_callback {
            self.edge(live, key);
        }
    }
}
