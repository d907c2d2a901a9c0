//! The JDK's signatures and hierarchy, from `data/jdk.txt`, decoded one class at a time.
//!
//! A row is tab-separated: the class's name; `KIND <Vars>Supers`; then one cell for each member,
//! `FLAGS <Vars>name(Params)Result` or `FLAGS name=Type`. `KIND` is `c` or `i`, after `h` for a class that is
//! not public. `FLAGS` are `s`tatic, `a`bstract, `p`rotected and `v`arargs. `-T` is `? super T`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::syntax::{
    CONSTRUCTOR, Flags, MemberDecl, MemberKind, Outline, TypeDecl, TypeKind, TypeParam, TypeRef, last_segment,
};

static ROWS: LazyLock<Vec<(&str, &str)>> =
    LazyLock::new(|| include_str!("../../data/jdk.txt").lines().filter_map(|row| row.split_once('\t')).collect());

pub(super) fn class_count() -> usize {
    ROWS.len()
}

pub(super) fn find(qualified: &str) -> Option<usize> {
    static POSITIONS: LazyLock<FxHashMap<&str, usize>> =
        LazyLock::new(|| ROWS.iter().map(|(name, _)| *name).zip(0..).collect());
    POSITIONS.get(qualified).copied()
}

/// Whether the table lists the package of that class, and so would list the class if it existed.
pub(super) fn has_package_of(qualified: &str) -> bool {
    let package = &qualified[..qualified.len() - last_segment(qualified).len()];
    let first = ROWS.get(ROWS.partition_point(|(name, _)| *name < package));
    !package.is_empty()
        && first
            .and_then(|(name, _)| name.strip_prefix(package))
            .is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

pub(super) fn is_public(row: usize) -> bool {
    !ROWS[row].1.starts_with('h')
}

pub(super) fn outline(row: usize) -> Outline {
    let (name, cells) = ROWS[row];
    let mut cells = cells.split('\t').filter_map(|cell| cell.split_once(' '));
    let (kind, header) = cells.next().unwrap_or_default();
    let mut header = Reader(header);
    let decl = TypeDecl {
        name: last_segment(name).into(),
        binary: name.into(),
        kind: if kind.ends_with('i') { TypeKind::Interface } else { TypeKind::Class },
        flags: Flags::PUBLIC | Flags::STATIC,
        type_params: header.type_params(),
        supers: if header.0.is_empty() { Vec::new() } else { header.types(',') },
        members: cells.map(member).collect(),
        ..TypeDecl::default()
    };
    Outline { package: "java.lang".into(), types: vec![decl], ..Outline::default() }
}

fn member((letters, text): (&str, &str)) -> MemberDecl {
    let mut reader = Reader(text);
    let mut member =
        MemberDecl { type_params: reader.type_params(), name: reader.word().into(), ..MemberDecl::default() };
    member.flags = if letters.contains('p') { Flags::PROTECTED } else { Flags::PUBLIC };
    for (letter, flag) in [('s', Flags::STATIC), ('a', Flags::ABSTRACT), ('v', Flags::VARARGS)] {
        if letters.contains(letter) {
            member.flags |= flag;
        }
    }
    if reader.skip("=") {
        member.kind = MemberKind::Field;
    } else if !reader.skip("()") {
        reader.skip("(");
        member.params = reader.types(',');
        reader.skip(")");
    }
    member.ty = reader.ty();
    if member.name == "new" {
        (member.name, member.kind) = (CONSTRUCTOR.into(), MemberKind::Constructor);
    }
    member
}

struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn skip(&mut self, token: &str) -> bool {
        self.0.strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn word(&mut self) -> &'a str {
        let end = self.0.find(['<', '>', '(', ')', '[', ',', ':', '&', '=']).unwrap_or(self.0.len());
        let (word, rest) = self.0.split_at(end);
        self.0 = rest;
        word
    }

    fn types(&mut self, separator: char) -> Vec<TypeRef> {
        let mut types = vec![self.ty()];
        while self.skip(separator.encode_utf8(&mut [0])) {
            types.push(self.ty());
        }
        types
    }

    fn ty(&mut self) -> TypeRef {
        if self.skip(TypeRef::LOWER_BOUND) {
            return TypeRef { args: vec![self.ty()], ..TypeRef::named(TypeRef::LOWER_BOUND) };
        }
        let mut ty = TypeRef::named(self.word().trim_start_matches('?'));
        if self.skip("<") {
            ty.args = self.types(',');
            self.skip(">");
        }
        // An inner class of a generic one: `Outer<T>.Inner`.
        if self.0.starts_with('.') {
            ty = TypeRef::named(&format!("{}{}", ty.name, self.ty().name));
        }
        while self.skip("[]") {
            ty.dims += 1;
        }
        ty
    }

    fn type_params(&mut self) -> Vec<TypeParam> {
        let mut params = Vec::new();
        while self.skip(if params.is_empty() { "<" } else { "," }) {
            let name = self.word().into();
            params.push(TypeParam { name, bounds: if self.skip(":") { self.types('&') } else { Vec::new() } });
            if self.skip(">") {
                break;
            }
        }
        params
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_sorted_for_binary_search() {
        assert!(ROWS.is_sorted_by_key(|(name, _)| name));
    }

    #[test]
    fn decodes_generic_signatures() {
        let optional = outline(find("java.util.Optional").unwrap()).types.remove(0);
        let map = optional.members.iter().find(|member| member.name == "map").unwrap();
        assert_eq!(map.type_params[0].name, "U");
        assert_eq!(map.params[0].args[0].args[0].name, "T");
        assert_eq!((map.ty.name.as_str(), map.ty.args[0].name.as_str()), ("java.util.Optional", "U"));
    }
}
