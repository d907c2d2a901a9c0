//! Removes methods for which a superclass has a body to fall back on.

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::{Mutant, MutantKind, Parsed};
use crate::syntax::last_segment;

/// A class's declaration, in its file.
type Class<'f> = (&'f Parsed<'f>, Node<'f>);

/// A method's result type, name and parameter types, as written.
type Signature<'f> = (&'f str, &'f str, Vec<&'f str>);

pub(super) fn remove<'f>(files: &'f [Parsed<'f>]) -> Vec<Mutant> {
    let in_file = |file: &'f Parsed<'f>| {
        file.nodes()
            .filter(|node| matches!(node.kind(), "class_declaration" | "enum_declaration"))
            .map(move |node| (file, node))
    };
    let classes: Vec<Class<'f>> = files.iter().flat_map(in_file).collect();
    let by_name: FxHashMap<&str, Class<'f>> =
        classes.iter().map(|&(file, class)| (file.field(class, "name"), (file, class))).collect();
    let superclass = |&(file, class): &Class<'f>| {
        let written = file.text(class.child_by_field_name("superclass")?.named_child(0)?);
        by_name.get(last_segment(written.split('<').next()?)).copied()
    };
    let mut mutants = Vec::new();
    for &(file, class) in &classes {
        for method in methods(class).into_iter().filter(|method| has_body(*method) && file.is_covered(*method)) {
            let own = signature(file, method);
            // Classes of one simple name can make the chain a cycle.
            let above = std::iter::successors(superclass(&(file, class)), superclass).take(classes.len());
            let mut inherited =
                above.flat_map(|(file, class)| methods(class).into_iter().map(move |method| (file, method)));
            let nearest = inherited.find(|(file, method)| {
                let other = signature(file, *method);
                other.1 == own.1 && other.2 == own.2
            });
            let has_fallback = nearest.map_or_else(
                || matches!((own.1, &own.2[..]), ("toString" | "hashCode", []) | ("equals", ["Object"])),
                |(file, method)| {
                    has_body(method) && !file.has_modifier(method, "private") && signature(file, method) == own
                },
            );
            mutants.extend(has_fallback.then(|| file.mutant(MutantKind::RemovedOverride, method.byte_range(), "")));
        }
    }
    mutants
}

fn methods(class: Node<'_>) -> Vec<Node<'_>> {
    let members = class.child_by_field_name("body").into_iter().flat_map(children);
    let members =
        members.flat_map(|node| if node.kind() == "enum_body_declarations" { children(node) } else { vec![node] });
    members.filter(|node| node.kind() == "method_declaration").collect()
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

fn has_body(method: Node<'_>) -> bool {
    method.child_by_field_name("body").is_some()
}

fn signature<'f>(file: &'f Parsed<'f>, method: Node<'_>) -> Signature<'f> {
    let parameters = method.child_by_field_name("parameters").into_iter().flat_map(children);
    let types = parameters.map(|parameter| file.field(parameter, "type")).collect();
    (file.field(method, "type"), file.field(method, "name"), types)
}
