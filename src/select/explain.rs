//! The path from a test to a change, or why there is none.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Cause, Comparison, Mark, SelectError, Selection};
use crate::graph::{Ability, Arrow, EdgeKind, Graph, Key, Kind};

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    pub id: String,
    pub module: String,
    pub selected: bool,
    pub mark: Option<Mark>,
    pub reason: String,
    pub path: Vec<Hop>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Hop {
    /// `path:line` of the code that leads on, or of the declaration.
    pub location: String,
    pub subject: String,
    /// How the next hop is reached.
    pub via: String,
}

/// What passing through a node of that kind means, for the kinds that say something.
fn meaning(kind: Kind) -> Option<&'static str> {
    Some(match kind {
        Kind::Write | Kind::RootWrite | Kind::Callers => "shared state written by",
        Kind::Init => "class initialization",
        Kind::Live => "an instance",
        Kind::Methods | Kind::Fields | Kind::Constructors | Kind::Properties | Kind::Header => "reflection",
        Kind::Exposed => "a library or unparsed code",
        Kind::Serialized | Kind::SerialVersion => "serialization",
        Kind::Mocked => "a mock",
        Kind::Generated => "a generated member",
        Kind::Fixture => "the test's fixture",
        Kind::Tests => "a suite",
        Kind::Slot => "a virtual call",
        Kind::Named => "a member's name",
        Kind::Text | Kind::Package => "a string",
        Kind::Word => "a name in unparsed code",
        Kind::State => "JVM-wide state",
        Kind::Member
        | Kind::Type
        | Kind::Class
        | Kind::Shared
        | Kind::Literals
        | Kind::BuildTool
        | Kind::Test
        | Kind::ClassOfInstance
        | Kind::FileName
        | Kind::File
        | Kind::Ability => {
            return None;
        }
    })
}

impl Selection<'_> {
    /// The tests that a name stands for: a full id, a class, or either without its package.
    pub fn find(&self, name: &str) -> Result<Vec<u32>, SelectError> {
        let name = name.trim().trim_end_matches("()");
        let ids: Vec<_> = self.comparison.roster.all.iter().map(|test| (test, self.id(test))).collect();
        let ends_with = |id: &str| id.strip_suffix(name).is_some_and(|rest| rest.ends_with(['.', '#', '$']));
        let ways: [&dyn Fn(&crate::suite::TestId) -> bool; 3] = [
            &|id| id.to_string() == name || id.class == name,
            &|id| ends_with(&id.to_string()) || ends_with(&id.class),
            &|id| [id.class.replace('$', "."), id.method.clone()].join(".").ends_with(&name.replace(['#', '$'], ".")),
        ];
        let matching = |fits: &&dyn Fn(&_) -> bool| {
            ids.iter().filter(|(_, id)| fits(id)).map(|(test, _)| *test).collect::<Vec<_>>()
        };
        ways.iter()
            .map(matching)
            .find(|tests| !tests.is_empty() && !name.is_empty())
            .ok_or_else(|| SelectError::UnknownTest(name.into()))
    }

    pub fn explain(&self, test: u32) -> Explanation {
        self.explain_within(test, usize::MAX)
    }

    /// Gives no path if that would take a search of more than `limit` nodes.
    pub fn explain_within(&self, test: u32, limit: usize) -> Explanation {
        let (id, cause) = (self.id(test), self.cause(test));
        let path = match cause {
            Some(Cause::Ran(at) | Cause::Reaches(at)) => {
                Some(self.path(test, &self.comparison.changes[at].seeds, at, limit))
            }
            Some(Cause::SharedState(at)) => Some(self.path(test, &self.effects[at].roots, at, limit)),
            _ => None,
        };
        let mut reason = if cause.is_some() { self.reason(test) } else { self.why_skipped(test) };
        if path.as_ref().is_some_and(Vec::is_empty) && limit == usize::MAX && self.comparison.map.is_some() {
            reason += "; only the map links the two";
        }
        Explanation {
            id: id.to_string(),
            module: id.module,
            selected: cause.is_some(),
            mark: cause.map(|_| self.mark(test)),
            reason,
            path: path.unwrap_or_default(),
        }
    }

    fn why_skipped(&self, test: u32) -> String {
        let changes = self.changes().count();
        match self.record_state(test) {
            _ if changes == 0 => "no code or file that a test can depend on has changed".into(),
            None => "its record is valid for the base and for the head, so it runs the same code in both".into(),
            Some(state) => {
                let reached = self.graph.explore(self.comparison.roster.lane(test).key, |_| false).reached;
                let members = reached.keys().filter(|key| key.kind() == Kind::Member).count();
                format!(
                    "{state}; none of the {members} members that it can reach, and no state or file that it can read, is touched by the {changes} change(s) in the modules that it uses"
                )
            }
        }
    }

    /// From the test to one of `goals`, ending at the change at that position. Empty when only a record links them.
    fn path(&self, test: u32, goals: &[Key], change: usize, limit: usize) -> Vec<Hop> {
        let change = &self.comparison.changes[change];
        // It is selected for statements that it did not run itself, even if it enters their member.
        let prefers_inherited = change.is_in_body && matches!(self.cause(test), Some(Cause::Reaches(_)));
        let Some(route) = self.route(test, goals, prefers_inherited, limit) else { return Vec::new() };
        let goal = route.last().map_or(self.comparison.roster.lane(test).key, |arrow| arrow.edge.to);
        let mut hops: Vec<Hop> = Vec::new();
        for arrow in route {
            hops.extend(self.comparison.hop(&self.graph, &arrow));
            let via = match Ability::of(arrow.edge.to) {
                Some(Ability::Scans) => Some("a scan"),
                Some(Ability::UsesLibrary | Ability::UsesUnknownLibrary | Ability::Runs) => {
                    Some("what libraries load by convention")
                }
                _ => meaning(arrow.edge.to.kind()),
            };
            if let Some((hop, via)) = hops.last_mut().zip(via).filter(|(hop, via)| !hop.via.contains(via)) {
                hop.via = if hop.via.is_empty() { via.into() } else { format!("{}, {via}", hop.via) };
            }
        }
        if !change.seeds.contains(&goal) {
            hops.extend(self.comparison.declared(&self.graph, goal).map(|hop| Hop { via: "written by".into(), ..hop }));
        }
        let subject = if change.subject.is_empty() {
            change.kind.describe().into()
        } else {
            format!("{} ({})", change.subject, change.kind.describe())
        };
        hops.push(Hop { location: change.location(), subject, via: String::new() });
        hops
    }
}

impl Comparison<'_> {
    /// The code or file that an arrow starts from, if it starts from any.
    pub fn hop(&self, graph: &Graph<'_>, arrow: &Arrow) -> Option<Hop> {
        let (from, file) = (arrow.edge.from, arrow.file?);
        match from.kind() {
            Kind::Member | Kind::Write => self
                .located(from, file, arrow.is_stored, arrow.edge.label.statement())
                .or_else(|| self.declared(graph, from)),
            Kind::RootWrite => {
                let feeds = graph.incoming(from).find(|arrow| arrow.edge.label.kind() == EdgeKind::Feeds)?;
                self.hop(graph, &feeds)
            }
            // A path that starts through the fixture starts at the test's class.
            Kind::Test if arrow.edge.to.kind() != Kind::Member => self.declared(graph, arrow.edge.to),
            Kind::File => Some(Hop {
                location: self.tree(arrow.is_stored).path(file).into(),
                subject: "(not parsed)".into(),
                via: String::new(),
            }),
            _ => None,
        }
    }

    /// Where the type or member behind a node is declared.
    pub fn declared(&self, graph: &Graph<'_>, key: Key) -> Option<Hop> {
        let (file, is_stored) = graph.home(key.declaration()?)?;
        self.located(key, file, is_stored, None)
    }

    fn located(&self, key: Key, file: u32, is_stored: bool, statement: Option<u32>) -> Option<Hop> {
        let tree = self.tree(is_stored);
        let shape = tree.unit(file).shape();
        let declaration =
            shape.declarations.iter().find(|declaration| Some(Key::of(declaration)) == key.declaration())?;
        let line = statement
            .and_then(|index| declaration.statements.get(index as usize))
            .map_or(declaration.first_line, |statement| statement.first_line);
        Some(Hop {
            location: format!("{}:{line}", tree.path(file)),
            subject: shape.qualified_label(declaration),
            via: String::new(),
        })
    }
}
