//! The HTTP endpoints, jobs, listeners and programs that a change reaches.

mod entries;
mod paths;
mod search;

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

pub use entries::EntryKind;

use super::declared::{classes, member_node};
use super::diff::is_production;
use super::evidence::Evidence;
use crate::change::ChangeKind;
use crate::graph::{Key, Kind, Tree};
use crate::layout::Role;
use crate::resolve::{MemberId, Program, Resolver};
use crate::select::Hop;
use entries::Trigger;
use search::Search;

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EntryPoint {
    pub kind: EntryKind,
    /// `ANY` for a mapping that names none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verb: Option<String>,
    /// An endpoint's full path, a job's or listener's annotation, or a program's class.
    pub name: String,
    pub handler: String,
    /// Whether calls that are written in the code lead to the change. If not, a library may.
    pub direct: bool,
    pub test_count: u64,
    /// The tests whose records show them running the handler.
    pub tests: Vec<String>,
    pub possible_test_count: u64,
    /// The tests without a record that can reach the handler.
    pub possible_tests: Vec<String>,
    /// From the handler to the nearest change.
    pub path: Vec<Hop>,
}

impl EntryPoint {
    pub fn title(&self) -> String {
        match (&self.verb, self.kind) {
            (Some(verb), _) => format!("{verb} {}", self.name),
            (None, EntryKind::Main) => format!("main {}", self.name),
            (None, _) => self.name.clone(),
        }
    }
}

#[derive(Default)]
pub struct Impact {
    /// The direct ones first.
    pub entry_points: Vec<EntryPoint>,
    pub removed: Vec<String>,
    /// Changes that can affect entry points to which no path shows, each with the reason.
    pub wide: Vec<String>,
}

/// How much is worked out for each entry point.
#[derive(Clone, Copy)]
pub struct Detail {
    /// How many get a path and the names of tests.
    pub entry_points: usize,
    pub tests: usize,
    /// How many nodes are searched for each change. In a large project, most changes lead to most of it.
    pub nodes: usize,
}

impl Evidence<'_> {
    pub fn impact(&self, detail: Detail) -> Impact {
        let (comparison, head) = (self.comparison, &self.comparison.head);
        let program = Program::new(head);
        let mut search = Search::new(Resolver::new(&program), &self.selection.graph);
        let mut wide = Vec::from_iter(comparison.everything.clone());
        for (at, (change, effect)) in comparison.changes.iter().zip(&self.selection.effects).enumerate() {
            let role = head.layout().place(&change.path).role;
            if change.kind == ChangeKind::SourceText || matches!(role, Role::Source { is_test: true } | Role::Ignored) {
                continue;
            }
            change.seeds.iter().for_each(|seed| search.start(*seed, at, true));
            effect.roots.iter().for_each(|root| search.start(*root, at, false));
            wide.extend(effect.widening.iter().map(|widening| format!("{}: {}", change.path, widening.why)));
        }
        if let Some(at) = search.run(detail.nodes.saturating_mul(comparison.changes.len().clamp(1, 10))) {
            let place = comparison.changes[at].location();
            wide.push(format!(
                "{place}: so much code leads to it that the search was cut short; --verbose finishes it"
            ));
        }
        if comparison.everything.is_some() {
            let classes =
                head.files().filter(|file| is_production(head, *file)).flat_map(|file| classes(&program, file));
            let members = classes.flat_map(|class| program.members(class)).map(|(member, _)| member);
            search.members = members.map(|member| (member_node(&program, member), member)).collect();
        }
        for key in &search.global {
            let change = &comparison.changes[search.leads[key].change];
            wide.push(format!("{}: a filter, interceptor or advice runs it, for any endpoint", change.location()));
        }
        wide.sort_unstable();
        wide.dedup();
        let found = self.triggered(&mut search);
        let reaching = self.reaching(&found.iter().map(|(_, key, _)| *key).collect::<Vec<_>>());
        let entry_point =
            |(at, ((trigger, key, member), reaching)): (usize, ((Trigger, Key, MemberId), RoaringBitmap))| {
                let limit = if at < detail.entry_points { detail.tests } else { 0 };
                let (tests, possible) = self.exercising(key, member.class.file, reaching);
                EntryPoint {
                    kind: trigger.kind,
                    verb: trigger.verb,
                    name: trigger.name,
                    handler: format!("{}.{}", program.decl(member.class).binary, program.member(member).label()),
                    direct: search.leads.get(&key).is_some_and(|lead| lead.is_direct),
                    test_count: tests.len(),
                    tests: self.ids(&tests, limit),
                    possible_test_count: possible.len(),
                    possible_tests: self.ids(&possible, limit),
                    path: if at < detail.entry_points { self.hops(&search, key) } else { Vec::new() },
                }
            };
        let entry_points = found.into_iter().zip(reaching).enumerate().map(entry_point).collect();
        Impact { entry_points, removed: self.removed(), wide }
    }

    fn triggered(&self, search: &mut Search<'_>) -> Vec<(Trigger, Key, MemberId)> {
        let (mut found, mut prefixes) = (Vec::new(), FxHashMap::default());
        for (key, member) in std::mem::take(&mut search.members) {
            let is_annotated = !search.resolver.program.member(member).annotations.is_empty();
            for owner in if is_annotated { search.owners(member) } else { vec![member.class] } {
                for mut trigger in entries::triggers(&mut search.resolver, owner, member) {
                    if trigger.kind == EntryKind::Http {
                        let (module, is_jax_rs) = (self.comparison.head.module(owner.file), trigger.is_jax_rs);
                        let prefix = prefixes.entry((module, is_jax_rs)).or_insert_with(|| {
                            paths::module_prefix(self.comparison, &mut search.resolver, module, is_jax_rs)
                        });
                        trigger.name = paths::join(prefix, &trigger.name);
                    }
                    found.push((trigger, key, member));
                }
            }
        }
        let is_direct = |key: &Key| search.leads.get(key).is_some_and(|lead| lead.is_direct);
        found.sort_by_cached_key(|(trigger, key, _)| (!is_direct(key), trigger.clone(), *key));
        found.dedup();
        found
    }

    /// The tests that were recorded in a member, and those without a record that can reach it.
    fn exercising(&self, key: Key, file: u32, reaching: RoaringBitmap) -> (RoaringBitmap, RoaringBitmap) {
        let recorded = self
            .records
            .as_ref()
            .and_then(|records| Some(records.tests_of(&records.member(key, file, false)?.entry()?.ran)));
        let possible = reaching & &self.undecided;
        match recorded {
            Some(tests) => (tests, possible - &self.selection.validity.recorded),
            None => (RoaringBitmap::new(), possible),
        }
    }

    fn hops(&self, search: &Search<'_>, start: Key) -> Vec<Hop> {
        let (comparison, graph) = (self.comparison, &self.selection.graph);
        let (mut hops, mut key): (Vec<Hop>, _) = (Vec::new(), start);
        while let Some(lead) = search.leads.get(&key) {
            let Some(next) = lead.next else {
                let change = &comparison.changes[lead.change];
                let subject = format!("{} ({})", change.subject, change.kind.describe()).trim_start().into();
                hops.push(Hop { location: change.location(), subject, via: String::new() });
                break;
            };
            if key.kind() == Kind::Member {
                let written = lead.arrow.and_then(|arrow| comparison.hop(graph, &arrow));
                hops.extend(written.or_else(|| comparison.declared(graph, key)));
            }
            hops.last_mut().filter(|_| !lead.via.is_empty()).into_iter().for_each(|hop| hop.via = lead.via.into());
            key = next;
        }
        hops
    }

    /// The entry points that the changed files had and no longer have.
    fn removed(&self) -> Vec<String> {
        let (base, head) = (&self.comparison.base, &self.comparison.head);
        let titles = |tree: &Tree| {
            let (program, mut titles) = (Program::new(tree), Vec::new());
            let mut resolver = Resolver::new(&program);
            let files = head.overlaid().into_iter().filter(|file| (*file as usize) < tree.file_slots());
            for class in files.filter(|file| is_production(tree, *file)).flat_map(|file| classes(&program, file)) {
                let all =
                    program.members(class).flat_map(|(member, _)| entries::triggers(&mut resolver, class, member));
                titles.extend(
                    all.map(|Trigger { verb, name, .. }| verb.map(|verb| verb + " ").unwrap_or_default() + &name),
                );
            }
            titles
        };
        if self.comparison.changes.iter().all(|change| change.is_in_body || change.lines.is_none()) {
            return Vec::new();
        }
        let (mut old, new) = (titles(base), titles(head));
        old.retain(|title| !new.contains(title));
        old
    }
}
