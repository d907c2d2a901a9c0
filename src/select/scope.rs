//! What a change affects apart from the graph's edges: modules, build files, unexplained files, the user's rules.

use roaring::{MultiOps, RoaringBitmap};

use super::Comparison;
use crate::change::{Change, ChangeKind};
use crate::graph::{Ability, Arrow, Graph, Key, Kind, keys_into_module, version_keys};
use crate::layout::{ModuleId, Role, build_impact};
use crate::repo::{Entry, listed_service};

/// Tests that are selected whatever the map says.
#[derive(Clone, Debug)]
pub struct Widening {
    pub tests: RoaringBitmap,
    pub why: String,
}

pub(super) struct Scope {
    /// The only tests that can reach the change; `None` when any can.
    pub limit: Option<RoaringBitmap>,
    /// The roots that the changed code can write.
    pub roots: Vec<Key>,
    pub widening: Option<Widening>,
}

impl Scope {
    pub fn within(&self, tests: RoaringBitmap) -> RoaringBitmap {
        match &self.limit {
            Some(limit) => tests & limit,
            None => tests,
        }
    }
}

impl Comparison<'_> {
    /// The union graph, with the edges by which the changed files are read.
    pub(super) fn graph(&self, changes: &[Change]) -> Graph<'_> {
        let files = changes.iter().filter(|change| change.lines.is_none());
        let reading = files.flat_map(|change| self.head.readers(&change.path).all());
        Graph::new(&self.head, reading.chain(changes.iter().flat_map(|change| change.edges.iter().copied())))
    }

    pub(super) fn downstream(&self, modules: impl IntoIterator<Item = ModuleId>) -> RoaringBitmap {
        modules.into_iter().fold(RoaringBitmap::new(), |all, module| all | self.roster.downstream(&self.head, module))
    }

    pub(super) fn scope(&self, graph: &Graph<'_>, change: &Change, sides: Sides) -> Scope {
        let layout = self.head.layout();
        let place = layout.place(&change.path);
        let downstream = || self.downstream([place.module]);
        let widened = |why: &str| Some(Widening { tests: downstream(), why: why.into() });
        let rule = layout.user_rule(&change.path).unwrap_or(place.role);
        if rule == Role::Ignored {
            return Scope { limit: Some(RoaringBitmap::new()), roots: Vec::new(), widening: None };
        }
        if change.lines.is_some() {
            let modules = change.old.iter().map(|old| layout.place(&old.file.path).module).chain([place.module]);
            return Scope { limit: Some(self.downstream(modules)), roots: roots(graph, change, sides), widening: None };
        }
        let tied = self.project.config.tests_tied_to(&change.path);
        let is_conventional = place.role == Role::Resource
            && layout.is_read_by_convention(&change.path)
            && !is_own_service(graph, &change.path);
        let mut widening = match rule {
            _ if change.kind == ChangeKind::Preamble => {
                widened("a module or package declaration applies to all code in it")
            }
            Role::Everything => Some(Widening {
                tests: self.roster.all.clone(),
                why: "testreach.toml says that it affects every test".into(),
            }),
            Role::BuildLogic => self.build_widening(graph, change),
            _ if is_conventional => self.conventional_widening(graph, &change.path, downstream()),
            Role::Resource | Role::Other if tied.is_none() && !self.is_explained(graph, &change.path) => {
                widened("no code names it, so anything may read it")
            }
            _ => None,
        };
        if let Some(patterns) = tied {
            let tests: RoaringBitmap = self
                .roster
                .all
                .iter()
                .filter(|test| patterns.matches(&self.roster.id(&self.head, *test).to_string()))
                .collect();
            widening
                .get_or_insert_with(|| Widening {
                    tests: RoaringBitmap::new(),
                    why: "testreach.toml ties these tests to it".into(),
                })
                .tests |= tests;
        }
        if change.kind == ChangeKind::SourceText {
            return Scope {
                limit: self.within_reach_of_source(graph, &change.path, place.module),
                roots: Vec::new(),
                widening,
            };
        }
        // A test can read a file of any module by its path, but libraries look only on its class path.
        let is_on_class_path = is_conventional || listed_service(&change.path).is_some();
        Scope { limit: is_on_class_path.then(downstream), roots: Vec::new(), widening }
    }

    fn build_widening(&self, graph: &Graph<'_>, change: &Change) -> Option<Widening> {
        let [old, new] = change.blobs.map(|blob| self.project.read(&Entry { path: change.path.clone(), blob: blob? }));
        // Where a side is not to be had, the file counts as new, which affects all that it configures.
        let old = old.filter(|_| change.blobs[0] != change.blobs[1]);
        let impact = build_impact(&change.path, old.as_deref(), new.as_deref(), self.base.layout(), self.head.layout());
        let mut version_readers = self.downstream(impact.versioned);
        if !version_readers.is_empty() {
            version_readers &= graph.reaching(&self.roster, &version_keys()).union();
        }
        let is_affecting = !impact.modules.is_empty() || !version_readers.is_empty();
        is_affecting.then(|| Widening { tests: self.downstream(impact.modules) | version_readers, why: impact.reason })
    }

    /// Tests run in their module's folder, so another module's sources are read only by a path that leaves or names it.
    fn within_reach_of_source(&self, graph: &Graph<'_>, path: &str, module: ModuleId) -> Option<RoaringBitmap> {
        let modules = &self.head.layout().modules;
        let around = modules
            .iter()
            .zip(0..)
            .filter(|(other, _)| other.dir == "." || path.starts_with(&format!("{}/", other.dir)));
        let near = around.fold(RoaringBitmap::new(), |all, (_, other)| all | self.roster.of_module(other));
        let keys = keys_into_module(&modules[module as usize].dir, path);
        (modules.len() > 1).then(|| graph.reaching(&self.roster, &keys).into_iter().fold(near, |all, far| all | far))
    }

    /// Where plain code reads the file by its name, a test that calls no library does not read it by convention.
    fn conventional_widening(&self, graph: &Graph<'_>, path: &str, mut tests: RoaringBitmap) -> Option<Widening> {
        let is_for_runtime =
            ["META-INF/", "junit", "testng", "Spock", "logging.properties"].iter().any(|part| path.contains(part));
        if !is_for_runtime && self.is_explained(graph, path) {
            tests &= &graph.reaching(&self.roster, &[Ability::UsesLibrary.into()])[0];
        }
        Some(Widening { tests, why: "libraries read it without any code naming it".into() })
    }

    /// Whether some test reads the file by a name that is its own or its folder's.
    fn is_explained(&self, graph: &Graph<'_>, path: &str) -> bool {
        let specific = self.head.readers(path).specific;
        let keys: Vec<Key> = specific.iter().flat_map(|edge| [edge.from, edge.guard]).collect();
        let module = self.downstream([self.head.layout().place(path).module]);
        graph.reaching(&self.roster, &keys).chunks(2).any(|pair| !(&pair[0] & &pair[1]).is_disjoint(&module))
    }
}

/// A provider list for one of the repository's own types is read only by code that asks for that service.
fn is_own_service(graph: &Graph<'_>, path: &str) -> bool {
    listed_service(path).is_some_and(|service| graph.home(Key::named(Kind::Type, service)).is_some())
}

/// Which of the graph's edges belong to the old and to the new side of a change.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sides {
    BaseToHead,
    MapToHead,
}

/// The roots that the edited statements can write, in either version.
fn roots(graph: &Graph<'_>, change: &Change, sides: Sides) -> Vec<Key> {
    let mut roots = Vec::new();
    let old = change.old.as_ref().filter(|_| sides == Sides::BaseToHead);
    for (spot, is_old) in old.map(|old| (old, true)).into_iter().chain(change.new.as_ref().map(|new| (new, false))) {
        let (declaration, edited) = (spot.declaration(), &spot.side.edited);
        let is_overlaid = graph.tree.file(&spot.file.path).is_some_and(|file| graph.tree.is_overlaid(file));
        let is_stored = is_old || !is_overlaid;
        // A jump can skip any later write of its member.
        let jumps = change.is_in_body
            && declaration.statements[edited.start as usize..edited.end as usize]
                .iter()
                .any(|statement| statement.jumps);
        let is_edited = |arrow: &Arrow| {
            let is_skipped = |statement| jumps && statement >= edited.end && !arrow.edge.label.kind().is_followed();
            arrow.is_stored == is_stored
                && arrow
                    .edge
                    .label
                    .statement()
                    .is_some_and(|statement| edited.contains(&statement) || is_skipped(statement))
        };
        if !edited.is_empty() {
            roots.extend(graph.written_by(Key::of(declaration), is_edited));
        }
    }
    roots.sort_unstable();
    roots.dedup();
    roots
}
