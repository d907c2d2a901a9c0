//! The edges from each test to all that its framework runs for it.

use super::{Linker, TestDecl};
use crate::graph::node::{Ability, EdgeKind, Key, Kind, Label};
use crate::resolve::{ClassId, Effects};
use crate::suite::{self, Fixture};
use crate::syntax::{MemberKind, Name};

impl Linker<'_> {
    pub(super) fn test_edges(&mut self, class: ClassId) {
        let Some(found) = suite::test_class(self.resolver(), class) else { return };
        let (binary, own) = (&self.program.decl(class).binary, self.class_key(Kind::Type, class));
        let (fixture, all) = (own.with(Kind::Fixture), own.with(Kind::Tests));
        self.edge(fixture, Ability::Runs);
        self.edge(fixture, own.with(Kind::Constructors));
        self.edge(fixture, own.with(Kind::Header));
        self.edge(fixture, own.with(Kind::Live));
        self.edge_if(own.with(Kind::Class), all, Ability::RunsTests);
        found.fixtures.iter().for_each(|part| self.fixture_edges(class, fixture, *part));
        for &nested in &found.nested {
            self.edge(self.class_key(Kind::Fixture, nested), fixture);
            self.edge(all, self.class_key(Kind::Tests, nested));
        }
        let first = self.summary.tests.len();
        for test in found.tests {
            let key = Key::test(binary, &test.name);
            self.edge(all, key);
            self.edge(key, fixture);
            match test.method {
                Some(method) => self.edge(key, self.member_key(method)),
                // Whatever runs the class may use any of it, and run the tests of the classes that it names.
                None => {
                    [own.with(Kind::Exposed), Ability::RunsTests.into()].into_iter().for_each(|to| self.edge(key, to))
                }
            }
            test.providers.iter().for_each(|part| self.fixture_edges(class, key, *part));
            let node = |name: &Name| {
                name.split_once('#')
                    .map_or_else(|| Key::named(Kind::Tests, name), |(class, method)| Key::test(class, method))
            };
            let (needs, groups): (Vec<Key>, Vec<Key>) =
                (test.needs.iter().map(node).collect(), test.groups.iter().map(node).collect());
            needs.iter().for_each(|needed| self.labelled_edge(key, *needed, EdgeKind::Inherits, None));
            groups.iter().for_each(|group| self.edge(*group, key));
            // Overloads share one id.
            if found.is_found && !self.summary.tests[first..].iter().any(|other| other.method == test.name) {
                self.summary.tests.push(TestDecl { class: binary.clone(), method: test.name, needs, groups });
            }
        }
    }

    fn fixture_edges(&mut self, class: ClassId, from: Key, fixture: Fixture) {
        match fixture {
            Fixture::Each(member) | Fixture::Once(member) => {
                let kind = if fixture == Fixture::Once(member) { EdgeKind::Prepares } else { EdgeKind::Uses };
                self.labelled_edge(from, self.member_key(member), kind, None);
                if self.program.member(member).is_virtual() {
                    (self.from, self.label) = (from, Label::new(kind, None));
                    let name = &self.program.member(member).name;
                    for method in self.resolver().methods(class, name) {
                        if self.resolver().may_override(class, method, member) {
                            self.reach(self.member_key(method));
                        }
                    }
                }
            }
            Fixture::Suite(member) => {
                self.labelled_edge(Ability::Runs.into(), self.member_key(member), EdgeKind::Prepares, None);
            }
            Fixture::Converted(converted) => {
                self.edge(from, self.class_key(Kind::Class, converted));
                for (member, decl) in self.program.members(converted) {
                    let is_factory = decl.is_static() || decl.kind == MemberKind::Constructor;
                    if is_factory
                        && matches!(&decl.params[..], [only] if ["String", "CharSequence"].contains(&only.simple_name()))
                    {
                        self.labelled_edge(from, self.member_key(member), EdgeKind::Prepares, None);
                    }
                }
            }
            Fixture::Container => {
                (self.from, self.label) = (from, Label::USES);
                self.gain_abilities(Effects::MANAGES);
                self.reach(Ability::Scans);
                self.reach(self.class_key(Kind::Exposed, class));
            }
        }
    }
}
