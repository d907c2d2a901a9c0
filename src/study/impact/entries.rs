//! Recognizes the methods that the outside world calls.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use super::paths::{join, text_of};
use crate::resolve::{Applied, ClassId, MemberId, Resolver};
use crate::syntax::{MemberKind, last_segment};

/// By simple name: the role, and its arguments.
static TABLE: LazyLock<FxHashMap<&str, (&str, Vec<&str>)>> = LazyLock::new(|| {
    let rows = include_str!("../../../data/entry-points.txt").lines().filter(|row| !row.starts_with('#'));
    let row = |row: &'static str| {
        let mut words = row.split_whitespace();
        Some((words.next()?, (words.next()?, words.collect())))
    };
    rows.filter_map(row).collect()
});

const ANY_VERB: &str = "ANY";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum EntryKind {
    Http,
    Job,
    Listener,
    Main,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Trigger {
    pub kind: EntryKind,
    /// An endpoint's path, a schedule, a topic, or a program's class.
    pub name: String,
    pub verb: Option<String>,
    /// Whether the path is below the application's `@ApplicationPath`.
    pub is_jax_rs: bool,
}

pub fn is_role(name: &str, role: &str) -> bool {
    TABLE.get(name).is_some_and(|(own, _)| *own == role)
}

pub fn has_role(annotations: &[Applied<'_>], role: &str) -> bool {
    annotations.iter().any(|applied| is_role(applied.annotation.simple_name(), role))
}

/// How `method` is triggered in an instance of `owner`, which declares or inherits it.
pub fn triggers(resolver: &mut Resolver<'_>, owner: ClassId, method: MemberId) -> Vec<Trigger> {
    let program = resolver.program;
    let (decl, class) = (program.member(method), &program.decl(owner).binary);
    if decl.kind != MemberKind::Method {
        return Vec::new();
    }
    let plain = |kind, name: String| Trigger { kind, name, verb: None, is_jax_rs: false };
    let takes_arguments = matches!(&decl.params[..], [only] if matches!(only.simple_name(), "String" | ""));
    if decl.name == "main" && (decl.params.is_empty() || (decl.is_static() && takes_arguments)) {
        return Vec::from_iter((owner == method.class).then(|| plain(EntryKind::Main, class.to_string())));
    }
    // A mapping on an interface without an implementation describes a client.
    if !program.decl(owner).is_concrete() {
        return Vec::new();
    }
    let ancestors: Vec<ClassId> = resolver.ancestry(owner).ids().filter(|class| program.is_own(*class)).collect();
    let mut annotations = resolver.member_annotations(method);
    for other in ancestors.iter().flat_map(|ancestor| program.declared(*ancestor, &decl.name)) {
        let is_listed = annotations.iter().any(|applied| TABLE.contains_key(applied.annotation.simple_name()));
        if !is_listed && other.class != method.class && resolver.may_override(owner, method, other) {
            annotations.extend(resolver.member_annotations(other));
        }
    }
    let mut triggers = Vec::new();
    for applied in &annotations {
        let Some((role, arguments)) = TABLE.get(applied.annotation.simple_name()) else { continue };
        let kind = match *role {
            "job" => EntryKind::Job,
            "listener" => EntryKind::Listener,
            "spring" | "jaxrs" => {
                let of_class: Vec<_> = ancestors.iter().flat_map(|class| resolver.class_annotations(*class)).collect();
                triggers.extend(endpoints(resolver, &of_class, &annotations, applied));
                continue;
            }
            _ => continue,
        };
        let shown = applied.annotation.values.iter().filter(|value| arguments.contains(&value.key.as_str()));
        let shown: Vec<_> =
            shown.map(|value| format!("{} = {}", value.key, text_of(resolver, applied.site, value))).collect();
        triggers.push(plain(kind, format!("@{}({})", applied.annotation.simple_name(), shown.join(", "))));
    }
    triggers
}

fn endpoints(
    resolver: &mut Resolver<'_>,
    of_class: &[Applied<'_>],
    of_method: &[Applied<'_>],
    mapping: &Applied<'_>,
) -> Vec<Trigger> {
    let (role, arguments) = &TABLE[mapping.annotation.simple_name()];
    let is_jax_rs = *role == "jaxrs";
    let holds_path = |applied: &&Applied<'_>| match applied.annotation.simple_name() {
        name if is_jax_rs => name == "Path",
        name => is_role(name, "spring"),
    };
    let (outer, inner) = (of_class.iter().find(holds_path), of_method.iter().find(holds_path));
    let mut paths = |among: &[Applied<'_>], applied: Option<&Applied<'_>>| {
        // A composed annotation hands its own path to the mapping that it carries.
        let composed = applied.and_then(|applied| among.iter().find(|user| user.ty.class() == applied.site.class));
        let mut written = |applied: &Applied<'_>| {
            let values =
                applied.annotation.values.iter().filter(|one| ["value", "path", "url"].contains(&&one.key[..]));
            let paths: Vec<String> = values.map(|value| text_of(resolver, applied.site, value)).collect();
            (!paths.is_empty()).then_some(paths)
        };
        applied.into_iter().chain(composed.filter(|user| user.ty.class().is_some())).find_map(&mut written)
    };
    // A sub-resource is mounted by whichever method returns it.
    let unmounted = if is_jax_rs && outer.is_none() { "**" } else { "" };
    let prefixes = paths(of_class, outer).unwrap_or_else(|| vec![unmounted.into()]);
    let ends = paths(of_method, inner).unwrap_or_else(|| vec![String::new()]);
    let written = outer.into_iter().chain([mapping]).flat_map(|applied| applied.annotation.values_of("method"));
    let mut verbs: Vec<&str> = written.map(|value| last_segment(&value.text)).collect();
    if arguments[0] != ANY_VERB || verbs.is_empty() {
        verbs.push(arguments[0]);
    }
    let paths = prefixes.iter().flat_map(|prefix| ends.iter().map(move |end| join(prefix, end)));
    let trigger = |name: &String, verb: &str| Trigger {
        kind: EntryKind::Http,
        name: name.clone(),
        verb: Some(verb.into()),
        is_jax_rs,
    };
    paths.flat_map(|path| verbs.iter().map(|verb| trigger(&path, verb)).collect::<Vec<_>>()).collect()
}
