//! Local variables that `final` makes constants, and the two expressions that then behave otherwise.

use super::fingerprint::Mark;
use super::tree::Node;
use super::vocabulary::Role;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Constant {
    Text,
    Other,
}

/// What the compiler may fold an expression to. Any field is taken to be a constant.
pub(super) fn folded(value: Node<'_>, marks: &[Mark]) -> Option<Constant> {
    value.descendants().try_fold(Constant::Other, |so_far, part| match (part.role(), marks[part.index]) {
        (_, Mark::Local { constant: None, .. }) => None,
        (_, Mark::Local { constant: Some(Constant::Text), .. }) | (Role::String, _) => Some(Constant::Text),
        (Role::Call | Role::New | Role::NewArray | Role::Elements | Role::Index | Role::Lambda | Role::Null, _) => None,
        _ => Some(so_far),
    })
}

/// With constants, `flag ? 'a' : zero` is a `char`, and `name + "s"` is the same object as the equal literal.
pub(super) fn needs_constant(node: Node<'_>, marks: &[Mark]) -> bool {
    let has_local = |value: Node<'_>| value.descendants().any(|part| matches!(marks[part.index], Mark::Local { .. }));
    match node.role() {
        Role::Conditional => {
            node.children().skip(1).any(|arm| folded(arm, marks) == Some(Constant::Other) && has_local(arm))
        }
        Role::Binary => node.operator() == b"+" && folded(node, marks) == Some(Constant::Text) && has_local(node),
        _ => false,
    }
}
