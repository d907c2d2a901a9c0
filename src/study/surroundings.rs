//! What lies around a class: its test file, its collaborators, and the callers that its members lack.

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::declared::member_node;
use super::nearest::is_named_after;
use crate::graph::{Graph, Key, Kind, Tree};
use crate::layout::Role;
use crate::repo::file_stem;
use crate::resolve::{ClassId, MemberId, Program, Resolver, Ty};
use crate::syntax::{Flags, MemberDecl, MemberKind, TypeKind};

/// The JDK's types that stand for the world outside, by the start of their names.
const OUTSIDE_WORLD: [&str; 7] = [
    "java.time.Clock",
    "java.util.Random",
    "java.util.concurrent.Executor",
    "java.util.concurrent.ScheduledExecutorService",
    "java.net.http.HttpClient",
    "java.sql.Connection",
    "javax.sql.DataSource",
];

#[derive(Debug, Serialize, JsonSchema)]
pub struct TestFile {
    pub path: String,
    /// Whether to extend it rather than create it.
    pub exists: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Collaborator {
    #[serde(rename = "type")]
    pub ty: String,
    /// The field that holds it, if one does.
    pub field: Option<String>,
    /// Those of its methods with source here that the class calls.
    pub calls: Vec<String>,
}

/// A new file follows the module's other tests in its folder, language and suffix.
pub fn test_file(program: &Program<'_>, tree: &Tree, class: ClassId) -> TestFile {
    let name = program.enclosing(class).last().map_or("", |top| &program.decl(top).name);
    let (module, package) = (tree.module(class.file), &program.outline(class.file).package);
    let dir = tree.module_dir(class.file);
    let is_test = |file: &u32| tree.place(*file).role == Role::Source { is_test: true };
    let namesakes = tree.files().filter(|file| is_named_after(file_stem(tree.path(*file)), name)).filter(is_test);
    let distance = |file: &u32| (tree.module(*file) != module, program.outline(*file).package != *package);
    let found = namesakes
        .filter(|file| distance(file) != (true, true))
        .min_by_key(|file| (distance(file), tree.path(*file).ends_with("IT.java")));
    if let Some(file) = found {
        return TestFile { path: tree.path(file).into(), exists: true };
    }
    let mut habits = std::collections::BTreeMap::<(&str, &str), usize>::new();
    for file in tree.files().filter(|file| dir == "." || tree.path(*file).starts_with(dir)) {
        let (path, stem) = (tree.path(file), file_stem(tree.path(file)));
        let Some(suffix) = ["Test", "Tests", "Spec"].into_iter().find(|suffix| stem.ends_with(suffix)) else {
            continue;
        };
        if is_test(&file) && tree.module(file) == module {
            let ending = &path[path.rfind(suffix).unwrap_or(0)..];
            *habits.entry((&path[..tree.place(file).root_len], ending)).or_default() += 1;
        }
    }
    let own = tree.path(class.file);
    let (root, ending) = match habits.into_iter().max_by_key(|(_, count)| *count) {
        Some(((root, ending), _)) => (root.to_owned(), ending.to_owned()),
        None => {
            let mut roots = tree.layout().modules[module as usize].source_roots.iter();
            let declared = roots.find(|root| root.is_test && !root.is_resources).map(|root| format!("{}/", root.dir));
            let mirrored = || own[..tree.place(class.file).root_len].replace("/main/", "/test/");
            (declared.unwrap_or_else(mirrored), format!("Test.{}", own.rsplit('.').next().unwrap_or("java")))
        }
    };
    let folder: String = package.split_terminator('.').map(|part| format!("{part}/")).collect();
    TestFile { path: format!("{root}{folder}{name}{ending}"), exists: false }
}

/// The types of the instance fields and constructor parameters that are more than values. `members` are the class's.
pub fn collaborators(program: &Program<'_>, graph: &Graph<'_>, class: ClassId, members: &[Key]) -> Vec<Collaborator> {
    let mut resolver = Resolver::new(program);
    let used: FxHashSet<Key> = members.iter().flat_map(|key| graph.outgoing(*key)).map(|arrow| arrow.edge.to).collect();
    let mut held: Vec<(&Ty, Option<String>)> = Vec::new();
    for (member, decl) in program.members(class).filter(|(_, decl)| !decl.is_static()) {
        let signature = resolver.signature(member);
        match decl.kind {
            MemberKind::Field => held.push((&signature.result, Some(decl.name.to_string()))),
            MemberKind::Constructor => held.extend(signature.params.iter().map(|ty| (ty, None))),
            _ => {}
        }
    }
    held.sort_by_key(|(_, field)| field.is_none());
    let mut found: Vec<Collaborator> = Vec::new();
    for (ty, field) in held {
        let mut calls = Vec::new();
        let name = match ty {
            Ty::Foreign(foreign) if !foreign.simple_name().starts_with("Log") => match &foreign.names[..] {
                [only] => only.to_string(),
                _ => foreign.simple_name().into(),
            },
            Ty::Class(other, _) => {
                let decl = program.decl(*other);
                let is_service = program.is_own(*other)
                    && other.file != class.file
                    && !matches!(decl.kind, TypeKind::Enum | TypeKind::Record);
                if !is_service && !OUTSIDE_WORLD.iter().any(|start| decl.binary.starts_with(start)) {
                    continue;
                }
                let owners = resolver.ancestry(*other).ids().filter(|owner| program.is_own(*owner));
                let methods = owners.flat_map(|owner| program.members(owner)).filter(|(_, decl)| decl.is_virtual());
                let called = methods.filter(|(method, _)| used.contains(&member_node(program, *method)));
                calls.extend(called.map(|(_, decl)| decl.label()));
                decl.binary.to_string()
            }
            _ => continue,
        };
        if field.is_some() || found.iter().all(|known| known.ty != name) {
            found.push(Collaborator { ty: name, field, calls });
        }
    }
    found
}

/// The private members of `classes` that nothing leads to, and the other methods that nothing calls.
pub fn unused(program: &Program<'_>, graph: &Graph<'_>, classes: &[ClassId]) -> (Vec<String>, Vec<String>) {
    // The reflective views lead to every member, so they show no use.
    let users = |member: MemberId| {
        let is_use =
            |key: &Key| !matches!(key.kind(), Kind::Methods | Kind::Fields | Kind::Constructors | Kind::Properties);
        let is_unused_name = |key: &Key| key.kind() == Kind::Named && graph.incoming(*key).next().is_none();
        let all = graph.incoming(member_node(program, member));
        let current =
            all.filter(|arrow| !(arrow.is_stored && arrow.file.is_some_and(|file| graph.tree.is_overlaid(file))));
        let users = current.map(|arrow| arrow.edge.from).filter(is_use).filter(|key| !is_unused_name(key));
        // Of a member that others can call, it only matters whether anything does.
        users.take(if program.member(member).flags.has(Flags::PRIVATE) { usize::MAX } else { 1 }).collect::<Vec<_>>()
    };
    let is_plain = |member: MemberId, decl: &MemberDecl| {
        let is_plain_field = decl.kind == MemberKind::Field
            && decl.name != "serialVersionUID"
            && program.decl(member.class).annotations.is_empty();
        (decl.kind == MemberKind::Method || is_plain_field)
            && decl.annotations.is_empty()
            && !decl.flags.has(Flags::IMPLICIT)
    };
    let all = classes.iter().flat_map(|class| program.members(*class)).filter(|(member, decl)| is_plain(*member, decl));
    let (mut private, others): (Vec<_>, Vec<_>) = all
        .map(|(member, decl)| (member, decl, users(member)))
        .partition(|(_, decl, _)| decl.flags.has(Flags::PRIVATE));
    loop {
        let dead: FxHashSet<Key> = private.iter().map(|(member, ..)| member_node(program, *member)).collect();
        private.retain(|(.., users)| users.iter().all(|user| dead.contains(user)));
        if private.len() >= dead.len() {
            break;
        }
    }
    let is_uncalled = |(_, decl, users): &&(MemberId, &MemberDecl, Vec<Key>)| {
        decl.kind == MemberKind::Method && decl.name != "main" && users.is_empty()
    };
    (
        private.iter().map(|(_, decl, _)| decl.label()).collect(),
        others.iter().filter(is_uncalled).map(|(_, decl, _)| decl.label()).collect(),
    )
}
