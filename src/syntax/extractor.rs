//! The state of one pass over a parse tree, and the file's top level.

use super::code::{Body, Code, Expr, Local};
use super::constants::Constant;
use super::fingerprint::{Mark, Print};
use super::outline::{Outline, TypeDecl, TypeRef};
use super::shape::{Declaration, Statement};
use super::tree::{Node, Tree};
use super::vocabulary::{Language, Role};
use super::{Facts, Name, effects, mix, signatures, words};

pub(super) struct Extractor {
    pub is_groovy: bool,
    pub package: Name,
    pub types: Vec<TypeParts>,
    pub locals: Vec<Local>,
    /// The local variables in scope, innermost last.
    pub scope: Vec<Binding>,
    /// One for each node of the tree.
    pub marks: Vec<Mark>,
    pub member: OpenMember,
    /// The variables that the classes inside members have captured so far.
    pub captured: Vec<u32>,
}

/// A type whose three views are still kept together.
#[derive(Default)]
pub(super) struct TypeParts {
    pub decl: TypeDecl,
    /// The type's own entry first, as in the finished facts.
    pub bodies: Vec<Body>,
    pub declarations: Vec<Declaration>,
}

pub(super) struct Binding {
    pub local: u32,
    pub type_hash: u32,
    /// A pattern's variable, whose exact scope depends on control flow.
    pub is_pattern: bool,
    pub constant: Option<Constant>,
}

/// The member whose body is being lowered.
#[derive(Default)]
pub(super) struct OpenMember {
    pub owner: Option<u32>,
    /// Names the local and anonymous classes in it.
    pub label: Name,
    pub anonymous_classes: u32,
    pub first_local: u32,
    pub statements: Vec<Statement>,
    pub body_hash: u64,
    /// How many jumps have been lowered so far.
    pub jumps: u32,
}

pub(super) fn extract(language: Language, tree: &Tree<'_>, file_stem: &str) -> Facts {
    let mut extractor = Extractor {
        is_groovy: language == Language::Groovy,
        package: Name::default(),
        types: Vec::new(),
        locals: Vec::new(),
        scope: Vec::new(),
        marks: vec![Mark::None; tree.node_count()],
        member: OpenMember::default(),
        captured: Vec::new(),
    };
    let mut facts = Facts { has_errors: tree.has_error, ..Facts::default() };
    let mut loose = Vec::new();
    for node in tree.root().children() {
        match node.role() {
            Role::Package => {
                extractor.package = signatures::qualified_child(node);
                let annotations = node.children().filter(|child| child.role() == Role::Annotation);
                facts.shape.preamble =
                    annotations.map(|annotation| Print::of(annotation, &extractor.marks).named).fold(0, mix);
            }
            Role::Import => facts.outline.imports.push(signatures::import(node)),
            Role::Module => {
                facts.shape.preamble = Print::of(node, &extractor.marks).named;
                facts.code.words = words::qualified_names(node.bytes());
            }
            role if role.declares_type() => {
                extractor.type_declaration(node, None, false);
            }
            _ => loose.push(node),
        }
    }
    if !loose.is_empty() {
        extractor.implicit_class(file_stem, tree.root(), &loose);
    }
    extractor.finish(language, facts)
}

impl Extractor {
    fn finish(self, language: Language, facts: Facts) -> Facts {
        let Facts { outline, mut code, mut shape, has_errors } = facts;
        let mut types = Vec::with_capacity(self.types.len());
        for mut parts in self.types {
            let statics = effects::outer_statics(&types, &parts.decl);
            effects::summarize(&mut parts.decl, &parts.bodies[1..], &statics, &self.locals);
            let (owner, type_id) = (shape.declarations.len() as u32, parts.decl.id());
            let ids = parts.decl.members.iter().map(|member| member_id(type_id, member.selector()));
            for (declaration, id) in parts.declarations.iter_mut().zip(std::iter::once(type_id).chain(ids)) {
                (declaration.id, declaration.owner) = (id, owner);
            }
            shape.declarations.append(&mut parts.declarations);
            code.bodies.append(&mut parts.bodies);
            types.push(parts.decl);
        }
        let outline = Outline { language: Some(language), package: self.package, types, ..outline };
        Facts { outline, code: Code { locals: self.locals, ..code }, shape, has_errors }
    }

    /// Brings a variable into scope. `name` is its identifier, if it has one in the source.
    pub fn declare(&mut self, name: Option<Node<'_>>, ty: TypeRef) -> u32 {
        let local = self.declare_named(name.map(Node::text).unwrap_or_default(), ty);
        if let Some(name) = name {
            self.name(name);
        }
        local
    }

    pub fn declare_parameter(&mut self, param: Node<'_>) {
        match param.role() {
            Role::Identifier => self.declare(Some(param), TypeRef::default()),
            _ => self.declare(super::members::parameter_name(param), signatures::declared_type(param)),
        };
    }

    pub fn declare_named(&mut self, name: Name, ty: TypeRef) -> u32 {
        let local = self.locals.len() as u32;
        self.scope.push(Binding {
            local,
            type_hash: signatures::type_hash(&ty) as u32,
            is_pattern: false,
            constant: None,
        });
        self.locals.push(Local { name, ty, is_reassigned: false });
        local
    }

    /// An identifier in an expression.
    pub fn name(&mut self, node: Node<'_>) -> Expr {
        let names_it = |binding: &&Binding| self.locals[binding.local as usize].name.as_bytes() == node.bytes();
        let Some(binding) = self.scope.iter().rev().find(names_it) else { return Expr::Name(node.text()) };
        let number = binding.local.checked_sub(self.member.first_local);
        let unsure = binding.is_pattern || number.is_none();
        // A captured variable keeps its name, since the member that declares it is compared apart.
        if let Some(number) = number {
            self.marks[node.index] = Mark::Local { number, ty: binding.type_hash, constant: binding.constant };
        } else {
            self.captured.push(binding.local);
        }
        Expr::Local { index: binding.local, unsure }
    }

    /// Runs `lower` and then drops the variables that it declared.
    pub fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.scope.len();
        let result = lower(self);
        self.scope.truncate(depth);
        result
    }
}

pub fn member_id(type_id: u64, selector: u64) -> u64 {
    mix(type_id, selector)
}
