//! Pairs the declarations of two sets of files, and compares each pair.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::statements::{align, whole};
use super::{Change, ChangeKind, Side, Spot, Version};
use crate::graph::{Edge, Key, Kind};
use crate::syntax::{Declaration, DeclarationKind, StatementKind};

/// The changes from `old` to `new`, which hold every source file that may differ. A declaration that only moved,
/// within its file or to another, is no change.
pub fn between(old: &[Arc<Version>], new: &[Arc<Version>]) -> Vec<Change> {
    let mut unpaired: FxHashMap<u64, Vec<Spot>> = FxHashMap::default();
    spots(old).for_each(|spot| unpaired.entry(spot.declaration().id).or_default().push(spot));
    let mut take = |spot: &Spot, in_same_file: bool| {
        let candidates = unpaired.get_mut(&spot.declaration().id)?;
        let at = candidates.iter().position(|old| !in_same_file || old.file.path == spot.file.path)?;
        Some(candidates.remove(at))
    };
    // Modules can have classes of one name, so those that stayed in their file are paired first.
    let mut pairs: Vec<(Option<Spot>, Spot)> = spots(new).map(|spot| (take(&spot, true), spot)).collect();
    pairs.iter_mut().filter(|(old, _)| old.is_none()).for_each(|(old, new)| *old = take(new, false));

    let mut changes = Vec::new();
    for (old, new) in pairs {
        match old {
            Some(old) => compare(old, new, &mut changes),
            None => changes.push(one_sided(new, true)),
        }
    }
    changes.extend(unpaired.into_values().flatten().map(|old| one_sided(old, false)));
    fold_into_types(&mut changes);
    let preamble = |files: &[Arc<Version>], path: &str| {
        files.iter().find(|file| file.path == path).map_or(0, |file| file.shape.preamble)
    };
    let mut paths: Vec<&str> =
        old.iter().chain(new).filter(|file| file.shape.preamble != 0).map(|file| file.path.as_str()).collect();
    paths.sort_unstable();
    paths.dedup();
    paths.retain(|path| preamble(old, path) != preamble(new, path));
    changes.extend(paths.into_iter().map(|path| Change::of_file(ChangeKind::Preamble, path)));
    changes.sort_by(|first, second| {
        (&first.path, first.lines, &first.subject).cmp(&(&second.path, second.lines, &second.subject))
    });
    changes
}

pub(super) fn spots(files: &[Arc<Version>]) -> impl Iterator<Item = Spot> + '_ {
    files.iter().flat_map(|file| {
        let declarations = file.shape.declarations.iter().enumerate();
        declarations.map(|(index, declaration)| Spot { file: file.clone(), index, side: whole(declaration) })
    })
}

/// A change that `shown` locates.
pub(super) fn change(kind: ChangeKind, shown: &Spot, lines: (u32, u32)) -> Change {
    Change {
        lines: Some(lines),
        subject: shown.file.shape.qualified_label(shown.declaration()),
        seeds: vec![Key::of(shown.declaration())],
        ..Change::of_file(kind, &shown.file.path)
    }
}

fn signature_change(kind: ChangeKind, shown: &Spot, lines: (u32, u32)) -> Change {
    let mut change = change(kind, shown, lines);
    change
        .seeds
        .push(Key::of(&shown.file.shape.declarations[shown.declaration().owner as usize]).with(Kind::SerialVersion));
    change
}

fn one_sided(spot: Spot, is_new: bool) -> Change {
    let declaration = spot.declaration();
    let kind = match (declaration.kind, is_new) {
        (DeclarationKind::Type, true) => ChangeKind::NewType,
        (DeclarationKind::Type, false) => ChangeKind::RemovedType,
        (DeclarationKind::StaticInit, _) => ChangeKind::StaticInitializer,
        (_, true) => ChangeKind::NewMember,
        (_, false) => ChangeKind::RemovedMember,
    };
    let mut change = signature_change(kind, &spot, (declaration.first_line, declaration.last_line));
    if !is_new && declaration.kind == DeclarationKind::Method && !declaration.statements.is_empty() {
        let owner = Key::of(&spot.file.shape.declarations[declaration.owner as usize]);
        let is_accessor = ["get", "is", "set"].iter().any(|verb| declaration.label.starts_with(verb));
        let views = [Kind::Methods, Kind::SerialVersion].into_iter().chain(is_accessor.then_some(Kind::Properties));
        change.edges = lookups_by_name(declaration, owner);
        change.seeds_beside_body = views.map(|view| owner.with(view)).chain([change.edges[0].to]).collect();
        change.is_in_body = true;
    }
    if is_new { Change { new: Some(spot), ..change } } else { Change { old: Some(spot), ..change } }
}

/// Leads the tests that may look a member up by its name to a node of its own, even if they never run it.
/// A call by name runs the member, unless a mock or a coerced map takes it.
fn lookups_by_name(member: &Declaration, owner: Key) -> Vec<Edge> {
    let (name, to) = (member.label.split('(').next().unwrap_or_default(), Key::of(member).with(Kind::Named));
    let call = |stand_in| Edge::guarded(Key::named(Kind::Named, name), to, owner.with(stand_in));
    vec![Edge::guarded(Key::lookup(name), to, owner), call(Kind::Mocked), call(Kind::Constructors)]
}

/// The members of a new or removed type are listed with it, unless they can write state themselves.
fn fold_into_types(changes: &mut Vec<Change>) {
    let owner = |change: &Change| {
        let spot = change.new.as_ref().or(change.old.as_ref())?;
        Some((Arc::as_ptr(&spot.file), spot.declaration().owner))
    };
    let is_type = |change: &Change| matches!(change.kind, ChangeKind::NewType | ChangeKind::RemovedType);
    let types: FxHashMap<_, usize> = changes
        .iter()
        .enumerate()
        .filter(|(_, change)| is_type(change))
        .map(|(at, change)| (owner(change), at))
        .collect();
    for at in 0..changes.len() {
        let has_code = changes[at].new.as_ref().is_some_and(|spot| spot.declaration().statements.len() > 1);
        if let Some(&type_at) = types.get(&owner(&changes[at])).filter(|type_at| **type_at != at && !has_code) {
            let seeds = std::mem::take(&mut changes[at].seeds);
            changes[type_at].seeds.extend(seeds);
        }
    }
    changes.retain(|change| !change.seeds.is_empty());
}

pub(super) fn header_kind(declaration: &Declaration) -> ChangeKind {
    match declaration.kind {
        DeclarationKind::Type => ChangeKind::Type,
        DeclarationKind::Field => ChangeKind::Field,
        _ => ChangeKind::Declaration,
    }
}

pub(super) fn body_kind(declaration: &Declaration) -> ChangeKind {
    if declaration.kind == DeclarationKind::StaticInit { ChangeKind::StaticInitializer } else { ChangeKind::Statement }
}

fn has_reordered_fields(old: &Spot, new: &Spot) -> bool {
    let fields = |ty: &Spot| -> Vec<u64> {
        let members =
            ty.file.shape.declarations[ty.index + 1..].iter().take_while(|member| member.owner as usize == ty.index);
        members.filter(|member| member.kind == DeclarationKind::Field).map(|field| field.id).collect()
    };
    let (before, after) = (fields(old), fields(new));
    before.iter().filter(|id| after.contains(id)).ne(after.iter().filter(|id| before.contains(id)))
}

fn compare(old: Spot, new: Spot, changes: &mut Vec<Change>) {
    let (before, after) = (old.declaration(), new.declaration());
    let header_lines = (after.first_line, after.statements.first().map_or(after.last_line, |body| body.first_line));
    if before.header != after.header || before.binding != after.binding {
        let kind = if before.header == after.header { ChangeKind::Rebinding } else { header_kind(after) };
        changes.push(Change {
            old: Some(old.clone()),
            new: Some(new.clone()),
            ..signature_change(kind, &new, header_lines)
        });
    } else if before.decoration != after.decoration {
        let views: &[Kind] = match after.kind {
            DeclarationKind::Type => &[Kind::Header, Kind::Constructors, Kind::Methods, Kind::Fields],
            DeclarationKind::Field => &[Kind::Fields, Kind::Serialized],
            DeclarationKind::Constructor => &[Kind::Constructors],
            // A proxy lets only the declared exceptions through.
            _ if after.statements.is_empty() => &[Kind::Methods, Kind::Mocked, Kind::Class],
            _ => &[Kind::Methods, Kind::Mocked],
        };
        let owner = Key::of(&new.file.shape.declarations[after.owner as usize]);
        let edges = lookups_by_name(after, owner);
        let seeds = views.iter().map(|view| owner.with(*view)).chain([edges[0].to]).collect();
        changes.push(Change { seeds, edges, ..change(ChangeKind::Decoration, &new, header_lines) });
    }
    if after.kind == DeclarationKind::Type && has_reordered_fields(&old, &new) {
        changes.push(Change {
            seeds: vec![Key::of(after).with(Kind::Fields)],
            ..change(ChangeKind::Decoration, &new, header_lines)
        });
    }
    for hunk in align(before, after).hunks {
        let syntax = |declaration: &Declaration, side: &Side| -> Vec<u64> {
            declaration.statements[side.edited.start as usize..side.edited.end as usize]
                .iter()
                .map(|statement| statement.syntax)
                .collect()
        };
        let kind = if syntax(before, &hunk.old) == syntax(after, &hunk.new) {
            ChangeKind::Rebinding
        } else {
            body_kind(after)
        };
        let (old, new) = (Spot { side: hunk.old, ..old.clone() }, Spot { side: hunk.new, ..new.clone() });
        let located = change(kind, &new, new.lines());
        let located = match stored_literals(&old).filter(|literals| Some(*literals) == stored_literals(&new)) {
            Some(literals) => Change { seeds: vec![literals], ..located },
            None => Change { is_in_body: !before.statements.is_empty(), ..located },
        };
        changes.push(Change { old: Some(old), new: Some(new), ..located });
    }
}

fn stored_literals(spot: &Spot) -> Option<Key> {
    match &spot.declaration().statements[spot.side.edited.start as usize..spot.side.edited.end as usize] {
        [only] if only.kind == StatementKind::Storing => Some(Key::literals(only)),
        _ => None,
    }
}
