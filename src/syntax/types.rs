//! Extracts type declarations.

use super::code::Body;
use super::extractor::{Extractor, TypeParts};
use super::fingerprint::Mark;
use super::outline::{Flags, TypeDecl, TypeKind, TypeRef};
use super::shape::DeclarationKind;
use super::tree::Node;
use super::vocabulary::{Role, Slot};
use super::{Name, hash_text, members, mix, signatures};

impl Extractor {
    pub fn type_declaration(&mut self, node: Node<'_>, outer: Option<u32>, is_local: bool) -> u32 {
        let kind = match node.role() {
            Role::Interface | Role::Trait => TypeKind::Interface,
            Role::Enum => TypeKind::Enum,
            Role::Record => TypeKind::Record,
            Role::AnnotationType => TypeKind::Annotation,
            _ => TypeKind::Class,
        };
        let name = node.name();
        let mut flags = signatures::flags(node);
        let in_interface = outer.is_some_and(|outer| self.types[outer as usize].decl.is_interface());
        if kind != TypeKind::Class || (in_interface && !is_local) {
            flags |= Flags::STATIC;
        }
        if node.role() == Role::Trait {
            flags |= Flags::TRAIT;
        }
        let mut supers = signatures::supertypes(node);
        match kind {
            TypeKind::Enum => {
                supers.insert(0, TypeRef { args: vec![TypeRef::named(&name)], ..TypeRef::named("java.lang.Enum") });
            }
            TypeKind::Record => supers.insert(0, TypeRef::named("java.lang.Record")),
            TypeKind::Annotation => supers.push(TypeRef::named("java.lang.annotation.Annotation")),
            _ => {}
        }
        let decl = TypeDecl {
            binary: if is_local { self.local_binary_name(&name) } else { self.binary_name(outer, &name) },
            name,
            kind,
            flags: if is_local { flags | Flags::LOCAL } else { flags },
            outer,
            type_params: signatures::type_params(node),
            supers,
            annotations: signatures::annotations(node),
            members: Vec::new(),
        };
        let body = node.get(Slot::Body);
        if let Some(body) = body {
            self.marks[body.index] = Mark::Apart;
        }
        self.omit_implied_modifiers(outer.filter(|_| !is_local), node);
        let mut declaration = self.declaration(DeclarationKind::Type, decl.binary.clone(), node);
        declaration.last_line = body.unwrap_or(node).first_line();
        let own = Body { annotations: self.annotations(node), ..Body::default() };
        let parts = TypeParts { decl, bodies: vec![own], declarations: vec![declaration] };
        self.add_type(parts, Some(node), &body.map(member_nodes).unwrap_or_default())
    }

    pub fn anonymous_class(&mut self, body: Node<'_>, supertype: TypeRef) -> u32 {
        self.marks[body.index] = Mark::Apart;
        self.member.anonymous_classes += 1;
        let binary = self.local_binary_name(&self.member.anonymous_classes.to_string());
        let mut declaration = members::blank(DeclarationKind::Type, binary.clone(), body.first_line());
        declaration.header = signatures::type_hash(&supertype);
        let decl = TypeDecl {
            binary,
            flags: Flags::LOCAL,
            outer: self.member.owner,
            supers: vec![supertype],
            ..TypeDecl::default()
        };
        let parts = TypeParts { decl, bodies: vec![Body::default()], declarations: vec![declaration] };
        self.add_type(parts, None, &member_nodes(body))
    }

    /// The class that the compiler wraps around members outside any class.
    pub fn implicit_class(&mut self, name: &str, root: Node<'_>, loose: &[Node<'_>]) {
        let binary = self.binary_name(None, name);
        let declaration = members::blank(DeclarationKind::Type, binary.clone(), root.first_line());
        let decl = TypeDecl { name: name.into(), binary, flags: Flags::IMPLICIT, ..TypeDecl::default() };
        self.add_type(TypeParts { decl, bodies: vec![Body::default()], declarations: vec![declaration] }, None, loose);
    }

    fn add_type(&mut self, parts: TypeParts, node: Option<Node<'_>>, members: &[Node<'_>]) -> u32 {
        let index = self.types.len() as u32;
        self.types.push(parts);
        let enclosing = std::mem::take(&mut self.member);
        let earlier = self.captured.len();
        self.members(index, node, members);
        self.member = enclosing;
        // The class is compared by the names that it captures, so the member must be by what those stand for.
        for local in &self.captured[earlier..] {
            let number = local.wrapping_sub(self.member.first_local);
            self.member.body_hash =
                mix(self.member.body_hash, hash_text(&self.locals[*local as usize].name) ^ u64::from(number));
        }
        index
    }

    fn binary_name(&self, outer: Option<u32>, name: &str) -> Name {
        match outer {
            Some(outer) => smol_str::format_smolstr!("{}${name}", self.types[outer as usize].decl.binary),
            None if self.package.is_empty() => name.into(),
            None => smol_str::format_smolstr!("{}.{name}", self.package),
        }
    }

    fn local_binary_name(&self, name: &str) -> Name {
        self.binary_name(self.member.owner, &format!("{}${name}", self.member.label))
    }
}

/// An enum keeps its members in a second list after its constants.
fn member_nodes(body: Node<'_>) -> Vec<Node<'_>> {
    let unfold = |node| if Node::role(node) == Role::Members { member_nodes(node) } else { vec![node] };
    body.children().flat_map(unfold).collect()
}
