//! Reads types, modifiers, annotations and imports as they are written.

use super::fingerprint::{is_decoration, is_for_compiler};
use super::literals::string_content;
use super::outline::{Annotation, AnnotationValue, Flags, Import, TypeParam, TypeRef, last_segment};
use super::tree::Node;
use super::vocabulary::{Role, Slot};
use super::{Name, hash_text, mix};

pub(super) fn type_ref(node: Node<'_>) -> TypeRef {
    let inner = || node.children().filter(|child| child.role().is_type());
    match node.role() {
        Role::GenericType => {
            let base = inner().next().map(type_ref).unwrap_or_default();
            TypeRef { args: node.child(Role::TypeArguments).map(type_arguments).unwrap_or_default(), ..base }
        }
        Role::ScopedType => {
            let names: Vec<Name> = inner().map(|part| type_ref(part).name).collect();
            TypeRef::named(&names.join("."))
        }
        Role::ArrayType => with_dimensions(node.get(Slot::Element).map(type_ref).unwrap_or_default(), node),
        Role::WrappedType if node.child(Role::Super).is_some() => {
            TypeRef { args: inner().map(type_ref).collect(), ..TypeRef::named(TypeRef::LOWER_BOUND) }
        }
        Role::WrappedType => inner().last().map(type_ref).unwrap_or_default(),
        Role::UnionType if inner().count() == 1 => inner().next().map(type_ref).unwrap_or_default(),
        Role::UnionType => TypeRef::default(),
        _ if node.bytes() == b"var" => TypeRef::default(),
        _ => TypeRef { name: dotted_name(node), ..TypeRef::default() },
    }
}

pub(super) fn type_arguments(node: Node<'_>) -> Vec<TypeRef> {
    node.children().map(type_ref).collect()
}

/// Adds the brackets among `node`'s children.
pub(super) fn with_dimensions(mut ty: TypeRef, node: Node<'_>) -> TypeRef {
    let brackets = node.children().filter(|child| child.role() == Role::Dimensions).flat_map(Node::parts);
    ty.dims = ty.dims.saturating_add(brackets.filter(|part| part.bytes() == b"[").count() as u8);
    ty
}

/// The type of a variable, parameter or method.
pub(super) fn declared_type(node: Node<'_>) -> TypeRef {
    let written = node.get(Slot::Type).or_else(|| node.children().find(|child| child.role().is_type()));
    let mut ty = with_dimensions(written.map(type_ref).unwrap_or_default(), node);
    ty.dims = ty.dims.saturating_add((node.role() == Role::SpreadParameter).into());
    ty
}

pub(super) fn type_hash(ty: &TypeRef) -> u64 {
    ty.args.iter().map(type_hash).fold(mix(hash_text(&ty.name), ty.dims.into()), mix)
}

/// A qualified name without the layout and comments inside it.
pub(super) fn dotted_name(node: Node<'_>) -> Name {
    if node.is_leaf() {
        return node.text();
    }
    let words: Vec<_> = node.descendants().filter(|part| part.is_leaf()).map(Node::text).collect();
    words.join(".").into()
}

pub(super) fn type_params(node: Node<'_>) -> Vec<TypeParam> {
    let param = |param: Node<'_>| TypeParam {
        name: param.child(Role::TypeName).map(Node::text).unwrap_or_default(),
        bounds: param.child(Role::TypeList).map(type_arguments).unwrap_or_default(),
    };
    node.child(Role::TypeParameters).into_iter().flat_map(Node::children).map(param).collect()
}

pub(super) fn supertypes(node: Node<'_>) -> Vec<TypeRef> {
    let clauses = node.children().filter(|child| matches!(child.role(), Role::Superclass | Role::Interfaces));
    clauses.flat_map(|clause| type_arguments(clause.child(Role::TypeList).unwrap_or(clause))).collect()
}

fn modifiers(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.child(Role::Modifiers).into_iter().flat_map(Node::parts)
}

pub(super) fn flags(node: Node<'_>) -> Flags {
    modifiers(node).fold(Flags::NONE, |flags, modifier| {
        flags
            | match modifier.bytes() {
                b"static" => Flags::STATIC,
                b"private" => Flags::PRIVATE,
                b"public" => Flags::PUBLIC,
                b"protected" => Flags::PROTECTED,
                b"final" => Flags::FINAL,
                b"abstract" => Flags::ABSTRACT,
                _ => Flags::NONE,
            }
    })
}

pub(super) fn all_annotation_nodes(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    modifiers(node).chain(node.children()).filter(|part| part.role() == Role::Annotation)
}

/// The annotations that can change what code does.
pub(super) fn annotation_nodes(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    all_annotation_nodes(node).filter(|annotation| !is_decoration(*annotation) && !is_for_compiler(*annotation))
}

pub(super) fn annotations(node: Node<'_>) -> Vec<Annotation> {
    let mut found = Vec::new();
    annotation_nodes(node).for_each(|annotation| add_annotation(annotation, &mut found));
    found
}

/// Annotations inside a container, such as `@Extensions({@ExtendWith(..)})`, are listed beside it.
fn add_annotation(node: Node<'_>, found: &mut Vec<Annotation>) {
    let mut values = Vec::new();
    for argument in node.list(Slot::Arguments) {
        let (key, value) = match (argument.role(), argument.get(Slot::Key), argument.get(Slot::Value)) {
            (Role::AnnotationPair, Some(key), Some(value)) => (key.text(), value),
            _ => (Name::new_static("value"), argument),
        };
        let items: Vec<_> =
            if matches!(value.role(), Role::Elements | Role::List) { value.children().collect() } else { vec![value] };
        for item in items {
            let text = match item.role() {
                Role::Annotation => {
                    add_annotation(item, found);
                    continue;
                }
                Role::String => string_content(item),
                Role::ClassLiteral => declared_type(item).name,
                _ => dotted_name(item).trim_end_matches(".class").into(),
            };
            values.push(AnnotationValue { key: key.clone(), text, is_string: item.role() == Role::String });
        }
    }
    found.push(Annotation { name: node.get(Slot::Name).map(dotted_name).unwrap_or_default(), values });
}

pub(super) fn qualified_child(node: Node<'_>) -> Name {
    let is_name = |child: &Node<'_>| matches!(child.role(), Role::Identifier | Role::QualifiedName);
    node.children().find(is_name).map(dotted_name).unwrap_or_default()
}

pub(super) fn import(node: Node<'_>) -> Import {
    let path = qualified_child(node);
    let has_keyword =
        |keyword: &[u8]| node.parts().any(|part| part.role() != Role::Identifier && part.bytes() == keyword);
    // A module import is taken as a wildcard that matches no package; `resolve` then looks everywhere.
    if has_keyword(b"module") {
        return Import { path: Name::default(), alias: Name::default(), is_static: false };
    }
    let own_name = if node.child(Role::Asterisk).is_some() { "" } else { last_segment(&path) };
    let alias = node.get(Slot::Alias).map_or_else(|| own_name.into(), Node::text);
    Import { path, alias, is_static: has_keyword(b"static") }
}
