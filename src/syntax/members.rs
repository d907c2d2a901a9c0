//! Extracts the members of a type, and supplies those that the compiler would.

use super::code::{Body, Expr};
use super::extractor::{Extractor, OpenMember};
use super::fingerprint::{Mark, Print, is_decoration};
use super::initializers::Initializer;
use super::outline::{Flags, MemberDecl, MemberKind, TypeKind, TypeRef};
use super::shape::{Declaration, DeclarationKind};
use super::tree::Node;
use super::vocabulary::{Role, Slot};
use super::{Name, groovy, hash_text, mix, signatures};

pub const CONSTRUCTOR: &str = "<init>";

pub(super) fn blank(kind: DeclarationKind, label: Name, line: u32) -> Declaration {
    Declaration {
        id: 0,
        owner: 0,
        kind,
        label,
        first_line: line,
        last_line: line,
        header: 0,
        decoration: 0,
        body: 0,
        binding: 0,
        statements: Vec::new(),
    }
}

pub(super) fn declaration_kind(kind: MemberKind) -> DeclarationKind {
    match kind {
        MemberKind::Method => DeclarationKind::Method,
        MemberKind::Constructor => DeclarationKind::Constructor,
        MemberKind::Field => DeclarationKind::Field,
        MemberKind::StaticInit => DeclarationKind::StaticInit,
        MemberKind::InstanceInit => DeclarationKind::InstanceInit,
    }
}

fn parameters(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.list(Slot::Parameters).filter(|param| matches!(param.role(), Role::Variable | Role::SpreadParameter))
}

pub(super) fn parameter_name(param: Node<'_>) -> Option<Node<'_>> {
    param.child(Role::Declarator).unwrap_or(param).get(Slot::Name)
}

impl Extractor {
    /// `header` is the type's declaration, which an anonymous class lacks.
    pub fn members(&mut self, owner: u32, header: Option<Node<'_>>, nodes: &[Node<'_>]) {
        let mut statics = Initializer::new(MemberKind::StaticInit);
        let mut instance = Initializer::new(MemberKind::InstanceInit);
        for &node in nodes {
            match node.role() {
                Role::Method | Role::Constructor => self.method(owner, node, header),
                Role::Field | Role::Local if node.child(Role::Destructuring).is_none() => {
                    self.fields(owner, node, &mut statics, &mut instance)
                }
                Role::EnumConstant => self.enum_constant(owner, node, &mut statics),
                Role::StaticBlock => self.initializer_block(owner, node, &mut statics),
                role if role.declares_type() => {
                    self.type_declaration(node, Some(owner), false);
                }
                _ => self.initializer_block(owner, node, &mut instance),
            }
        }
        self.finish_initializer(owner, statics);
        self.finish_initializer(owner, instance);
        self.implicit_members(owner, header);
    }

    pub fn add_member(&mut self, owner: u32, member: MemberDecl, body: Body, declaration: Declaration) {
        let parts = &mut self.types[owner as usize];
        parts.decl.members.push(member);
        parts.bodies.push(body);
        parts.declarations.push(declaration);
    }

    pub fn open_member(&mut self, owner: u32, label: Name) {
        let first_local = self.locals.len() as u32;
        self.member = OpenMember { owner: Some(owner), label, first_local, ..OpenMember::default() };
    }

    /// The position and header of `node`, whose body must already be marked as apart.
    pub fn declaration(&mut self, kind: DeclarationKind, label: Name, node: Node<'_>) -> Declaration {
        let mut decoration = u64::from(signatures::flags(node).has(Flags::FINAL));
        let decorations = signatures::all_annotation_nodes(node).filter(|annotation| is_decoration(*annotation));
        for part in decorations.chain(node.child(Role::Throws)) {
            decoration = mix(decoration, Print::of(part, &self.marks).named);
            self.marks[part.index] = Mark::Omitted;
        }
        // Visibility decides what overrides what and what frameworks find. Otherwise bindings show its effect.
        let is_overridable = kind == DeclarationKind::Method && !signatures::flags(node).has(Flags::STATIC);
        if !is_overridable && !self.is_groovy && signatures::annotation_nodes(node).next().is_none() {
            for keyword in self.keywords(node, &[b"public", b"protected", b"private"]) {
                decoration = mix(decoration, Print::of(keyword, &self.marks).named);
                self.marks[keyword.index] = Mark::Omitted;
            }
        }
        let print = Print::of(node, &self.marks);
        Declaration {
            last_line: node.last_line(),
            header: print.numbered,
            decoration: mix(decoration, print.named),
            ..blank(kind, label, node.first_line())
        }
    }

    /// Those of `wanted` that are among a declaration's modifiers and still count.
    fn keywords<'t>(&self, node: Node<'t>, wanted: &[&[u8]]) -> Vec<Node<'t>> {
        let modifiers = node.child(Role::Modifiers).into_iter().flat_map(Node::parts);
        modifiers
            .filter(|keyword| wanted.contains(&keyword.bytes()) && !matches!(self.marks[keyword.index], Mark::Omitted))
            .collect()
    }

    /// Modifiers that the language supplies anyway, such as `public` in an interface.
    pub fn omit_implied_modifiers(&mut self, owner: Option<u32>, node: Node<'_>) {
        let owner = owner.map(|owner| &self.types[owner as usize].decl).filter(|owner| !owner.flags.has(Flags::TRAIT));
        let implied: &[&[u8]] = match (node.role(), owner.map(|owner| owner.kind)) {
            (Role::Method, Some(TypeKind::Interface | TypeKind::Annotation)) => &[b"public", b"abstract"],
            (Role::Method, _) if self.is_groovy => &[b"public"],
            (Role::Constructor, Some(TypeKind::Enum)) => &[b"private"],
            (_, Some(TypeKind::Interface | TypeKind::Annotation)) => &[b"public", b"static"],
            (Role::Interface | Role::Enum | Role::Record | Role::AnnotationType, _) => &[b"static"],
            _ => &[],
        };
        self.keywords(node, implied).into_iter().for_each(|keyword| self.marks[keyword.index] = Mark::Omitted);
    }

    pub fn annotations(&mut self, node: Node<'_>) -> Vec<Expr> {
        signatures::annotation_nodes(node).map(|annotation| self.expression(annotation)).collect()
    }

    fn method(&mut self, owner: u32, node: Node<'_>, header: Option<Node<'_>>) {
        let is_constructor = node.role() == Role::Constructor;
        // A compact constructor takes the record's components.
        let signature =
            if node.get(Slot::Parameters).is_some() { Some(node) } else { header.filter(|_| is_constructor) };
        let params: Vec<_> = signature.into_iter().flat_map(parameters).collect();
        let block = node.get(Slot::Body);
        let mut member = MemberDecl {
            name: if is_constructor {
                Name::new_static(CONSTRUCTOR)
            } else {
                node.get(Slot::Name).and_then(groovy::literal_name).unwrap_or_default()
            },
            kind: if is_constructor { MemberKind::Constructor } else { MemberKind::Method },
            flags: signatures::flags(node) | varargs(&params),
            type_params: signatures::type_params(node),
            params: params.iter().copied().map(signatures::declared_type).collect(),
            optional: params.iter().filter(|param| param.get(Slot::Value).is_some()).count().min(255) as u8,
            ty: signatures::declared_type(node),
            annotations: signatures::annotations(node),
            value: Name::default(),
        };
        if self.types[owner as usize].decl.is_interface() && !member.flags.has(Flags::PRIVATE) {
            member.flags |= if block.is_some() { Flags::PUBLIC } else { Flags::PUBLIC | Flags::ABSTRACT };
        }
        if self.is_groovy {
            let ends_in_array = member.params.last().is_some_and(|last| last.dims > 0);
            let conditions = [
                (Flags::PUBLIC, !member.flags.has(Flags::PRIVATE | Flags::PROTECTED)),
                (Flags::VARARGS, ends_in_array),
                (Flags::HAS_BLOCKS, block.is_some_and(groovy::has_spock_blocks)),
            ];
            conditions.into_iter().filter(|(_, holds)| *holds).for_each(|(flag, _)| member.flags |= flag);
        }
        self.open_member(owner, member.label().into());
        let (body, in_defaults) = self.scoped(|this| {
            let mut annotations = this.annotations(node);
            let first = this.locals.len() as u32;
            for (&param, ty) in params.iter().zip(&member.params) {
                this.declare(parameter_name(param), ty.clone());
            }
            let locals = first..this.locals.len() as u32;
            params.iter().for_each(|&param| annotations.extend(this.annotations(param)));
            let mut code = block.map(|block| this.block(block)).unwrap_or_default();
            if this.is_groovy {
                groovy::return_last(&mut code);
            }
            // Default values are compared as part of the header, so their statements are not kept.
            let (statements, body_hash) = (std::mem::take(&mut this.member.statements), this.member.body_hash);
            let defaults = params.iter().chain([&node]).filter_map(|holder| holder.get(Slot::Value));
            annotations.extend(defaults.map(|default| this.expression(default)).collect::<Vec<_>>());
            let in_defaults = std::mem::replace(&mut this.member.body_hash, body_hash) ^ body_hash;
            this.member.statements = statements;
            (Body { annotations, params: locals, code }, in_defaults)
        });
        let open = std::mem::take(&mut self.member);
        self.omit_implied_modifiers(Some(owner), node);
        let declaration = self.declaration(declaration_kind(member.kind), open.label, node);
        let declaration = Declaration {
            header: declaration.header ^ in_defaults,
            body: open.body_hash,
            statements: open.statements,
            ..declaration
        };
        self.add_member(owner, member, body, declaration);
    }

    /// The code of an implicit member that reads or writes the field named by its value.
    fn accessor_body(&mut self, accessor: &MemberDecl) -> Body {
        if accessor.value.is_empty() {
            return Body::default();
        }
        let field = Box::new(Expr::OwnField(accessor.value.clone()));
        let Some(ty) = accessor.params.first() else {
            return Body { code: vec![Expr::Return(field)], ..Body::default() };
        };
        let index = self.scoped(|this| this.declare_named(accessor.value.clone(), ty.clone()));
        let value = Box::new(Expr::Local { index, unsure: false });
        Body {
            params: index..index + 1,
            code: vec![Expr::Assign { target: field, value, reads: false }],
            ..Body::default()
        }
    }

    fn implicit_members(&mut self, owner: u32, header: Option<Node<'_>>) {
        let decl = &self.types[owner as usize].decl;
        let (kind, own_type) = (decl.kind, TypeRef::named(&decl.name));
        let member = |name: &str, kind, flags, ty: TypeRef, params| MemberDecl {
            name: name.into(),
            kind,
            flags: flags | Flags::IMPLICIT,
            ty,
            params,
            ..MemberDecl::default()
        };
        let mut implicit = Vec::new();
        if kind == TypeKind::Record {
            let components: Vec<_> = header.into_iter().flat_map(parameters).collect();
            let types: Vec<_> = components.iter().copied().map(signatures::declared_type).collect();
            for (&component, ty) in components.iter().zip(&types) {
                let name = parameter_name(component).map(Node::text).unwrap_or_default();
                let field = member(&name, MemberKind::Field, Flags::PRIVATE | Flags::FINAL, ty.clone(), Vec::new());
                let accessor = member(&name, MemberKind::Method, Flags::PUBLIC, ty.clone(), Vec::new());
                implicit.extend([field, MemberDecl { value: name, ..accessor }]);
                let annotations = self.annotations(component);
                self.types[owner as usize].bodies[0].annotations.extend(annotations);
            }
            let flags = Flags::PUBLIC | varargs(&components);
            implicit.push(member(CONSTRUCTOR, MemberKind::Constructor, flags, TypeRef::default(), types));
        } else if !decl.is_interface() && !decl.members.iter().any(|member| member.kind == MemberKind::Constructor) {
            implicit.push(member(CONSTRUCTOR, MemberKind::Constructor, Flags::PUBLIC, TypeRef::default(), Vec::new()));
        }
        if kind == TypeKind::Enum {
            let flags = Flags::PUBLIC | Flags::STATIC;
            let all = TypeRef { dims: 1, ..own_type.clone() };
            implicit.push(member("values", MemberKind::Method, flags, all, Vec::new()));
            implicit.push(member("valueOf", MemberKind::Method, flags, own_type, vec![TypeRef::named("String")]));
        }
        let fields = self.types[owner as usize].decl.members.iter().filter(|member| member.kind == MemberKind::Field);
        // A Groovy field without a visibility is a property.
        for field in
            fields.filter(|field| self.is_groovy && !field.flags.has(Flags::PUBLIC | Flags::PROTECTED | Flags::PRIVATE))
        {
            let flags = if field.is_static() { Flags::PUBLIC | Flags::STATIC } else { Flags::PUBLIC };
            let accessor = |verb, ty, params| MemberDecl {
                value: field.name.clone(),
                ..member(&accessor_name(verb, &field.name), MemberKind::Method, flags, ty, params)
            };
            implicit.push(accessor("get", field.ty.clone(), Vec::new()));
            implicit.extend((field.ty.name == "boolean").then(|| accessor("is", field.ty.clone(), Vec::new())));
            implicit.extend(
                (!field.flags.has(Flags::FINAL))
                    .then(|| accessor("set", TypeRef::named("void"), vec![field.ty.clone()])),
            );
        }
        for member in implicit {
            let parts = &self.types[owner as usize];
            let is_written = |other: &MemberDecl| other.name == member.name && other.selector() == member.selector();
            if !parts.decl.members.iter().any(is_written) {
                let line = parts.declarations[0].first_line;
                let mut declaration = blank(declaration_kind(member.kind), member.label().into(), line);
                declaration.header = mix(hash_text(&member.name), signatures::type_hash(&member.ty));
                let body = self.accessor_body(&member);
                self.add_member(owner, member, body, declaration);
            }
        }
    }
}

/// `getName` for `get` and `name`.
pub fn accessor_name(verb: &str, property: &str) -> String {
    let mut letters = property.chars();
    verb.chars().chain(letters.next().into_iter().flat_map(char::to_uppercase)).chain(letters).collect()
}

fn varargs(params: &[Node<'_>]) -> Flags {
    if params.last().is_some_and(|param| param.role() == Role::SpreadParameter) { Flags::VARARGS } else { Flags::NONE }
}
