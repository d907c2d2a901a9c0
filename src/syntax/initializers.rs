//! Extracts fields, and gathers the code that initializes a class or an instance into one member each.

use super::code::{Body, Expr, New, Operator};
use super::extractor::{Extractor, OpenMember};
use super::fingerprint::{Mark, Print};
use super::members::{blank, declaration_kind};
use super::outline::{Flags, MemberDecl, MemberKind, TypeRef, looks_like_class};
use super::shape::{Declaration, DeclarationKind, Statement, StatementKind};
use super::tree::Node;
use super::vocabulary::{Role, Slot};
use super::{Name, mix, signatures};

const CONSTANT_TYPES: [&str; 9] = ["boolean", "byte", "short", "char", "int", "long", "float", "double", "String"];

pub(super) struct Initializer {
    kind: MemberKind,
    open: OpenMember,
    code: Vec<Expr>,
}

impl Initializer {
    pub fn new(kind: MemberKind) -> Self {
        Self { kind, open: OpenMember::default(), code: Vec::new() }
    }
}

/// Whether computing a value can neither throw nor be observed, so that only its readers depend on it.
fn is_inert(value: Node<'_>) -> bool {
    let all_inert = || value.children().all(is_inert);
    match value.role() {
        Role::String => value.descendants().all(|part| !matches!(part.role(), Role::Identifier | Role::Call)),
        Role::Character | Role::Integer | Role::Decimal | Role::Boolean | Role::Null => true,
        // Any other field may be null or assigned later.
        Role::Identifier => value.slot() == Slot::Key || is_constant_name(value),
        Role::ClassLiteral | Role::Lambda | Role::Closure | Role::TypeName => true,
        Role::Binary if super::expressions::operator(value.operator()) == Operator::Division => {
            let divisor = value.get(Slot::Right).filter(|divisor| divisor.role() == Role::Integer);
            divisor.is_some_and(|divisor| !divisor.bytes().starts_with(b"0")) && all_inert()
        }
        Role::Binary | Role::Unary | Role::Transparent | Role::Conditional | Role::Elements => all_inert(),
        Role::List | Role::Map | Role::Entry => all_inert(),
        Role::FieldAccess => {
            let owner = value.get(Slot::Object).and_then(|object| object.descendants().last());
            owner.is_some_and(|owner| looks_like_class(&owner.text()))
                && value.get(Slot::Field).is_some_and(is_constant_name)
        }
        Role::Cast => CONSTANT_TYPES.contains(&signatures::declared_type(value).name.as_str()) && all_inert(),
        Role::NewArray => value.get(Slot::Value).is_some_and(is_inert),
        _ => false,
    }
}

/// Whether the statements are the body of the value, which is then compared and recorded as a method's is.
fn is_one_function(value: Node<'_>, statements: &[Statement]) -> bool {
    matches!(value.role(), Role::Lambda | Role::Closure)
        && statements.first().is_some_and(|body| body.nested as usize + 1 == statements.len())
}

fn is_constant_name(name: Node<'_>) -> bool {
    !name.bytes().iter().any(u8::is_ascii_lowercase)
}

/// Whether the compiler might fold the value, if the names in it are constants.
fn may_fold(value: Node<'_>) -> bool {
    !value.descendants().any(|part| matches!(part.role(), Role::Call | Role::New | Role::Index | Role::Null))
}

/// The value of a string that is made of literals and of the constants declared before it.
fn constant_text(value: Node<'_>, earlier: &[MemberDecl]) -> Option<Name> {
    match value.role() {
        Role::String if value.child(Role::Interpolation).is_none() => Some(super::literals::string_content(value)),
        Role::Identifier => {
            let named =
                |field: &&MemberDecl| field.flags.has(Flags::CONSTANT) && field.name.as_bytes() == value.bytes();
            earlier.iter().find(named).map(|field| field.value.clone()).filter(|text| !text.is_empty())
        }
        Role::Binary if value.operator() == b"+" => {
            let parts: Option<Vec<Name>> = value.children().map(|part| constant_text(part, earlier)).collect();
            Some(parts?.concat().into()).filter(|text: &Name| text.len() < 1000)
        }
        _ => None,
    }
}

impl Extractor {
    pub fn fields(&mut self, owner: u32, node: Node<'_>, statics: &mut Initializer, instance: &mut Initializer) {
        let mut flags = signatures::flags(node);
        let decl = &self.types[owner as usize].decl;
        if decl.is_interface() && !decl.flags.has(Flags::TRAIT) {
            flags |= Flags::PUBLIC | Flags::STATIC | Flags::FINAL;
        }
        let declarators: Vec<_> = node.children().filter(|child| child.role() == Role::Declarator).collect();
        declarators.iter().for_each(|declarator| self.marks[declarator.index] = Mark::Omitted);
        self.omit_implied_modifiers(Some(owner), node);
        let shared = self.declaration(DeclarationKind::Field, Name::default(), node);
        for declarator in declarators {
            let mut field = MemberDecl {
                name: declarator.name(),
                kind: MemberKind::Field,
                flags,
                ty: signatures::with_dimensions(signatures::declared_type(node), declarator),
                annotations: signatures::annotations(node),
                ..MemberDecl::default()
            };
            let mut body = Body { annotations: self.annotations(node), ..Body::default() };
            let mut function = OpenMember::default();
            let mut header = mix(mix(shared.header, field.ty.dims.into()), flags.has(Flags::FINAL).into());
            if let Some(value) = declarator.get(Slot::Value) {
                let has_constant_type = field.ty.dims == 0 && CONSTANT_TYPES.contains(&field.ty.simple_name());
                let is_constant = flags.has(Flags::FINAL) && has_constant_type && may_fold(value);
                // In Groovy a name may be a getter's, and a lazy field's value is computed by its first reader.
                let has_names = self.is_groovy
                    && value.role() != Role::Closure
                    && value.descendants().any(|part| part.role() == Role::Identifier && part.slot() != Slot::Key);
                let is_lazy =
                    field.annotations.iter().any(|annotation| self.is_groovy && annotation.simple_name() == "Lazy");
                let is_inert = is_lazy || (field.is_static() && is_inert(value) && !has_names);
                if is_constant || is_inert {
                    self.open_member(owner, field.name.clone());
                    body.code = vec![self.initial_value(value, &field.ty)];
                    if is_one_function(value, &self.member.statements) {
                        function = std::mem::take(&mut self.member);
                        field.flags |= Flags::FUNCTION;
                    }
                    let print = mix(Print::of(value, &self.marks).named, self.member.body_hash);
                    // Initializers that run before it see the field's default value, as it sees theirs.
                    let earlier = &self.types[owner as usize].decl.members;
                    let is_earlier = |name: &Node<'_>| {
                        name.role() == Role::Identifier
                            && earlier.iter().any(|field| field.name.as_bytes() == name.bytes())
                    };
                    let print = mix(print, value.descendants().filter(is_earlier).count() as u64);
                    header = mix(mix(header, print), if is_constant { 0 } else { statics.code.len() as u64 });
                }
                if is_constant {
                    field.flags |= Flags::CONSTANT;
                    field.value = constant_text(value, &self.types[owner as usize].decl.members).unwrap_or_default();
                }
                if !is_inert {
                    let initializer = if field.is_static() { &mut *statics } else { &mut *instance };
                    self.initialize(owner, initializer, &field.name, declarator, |this| {
                        this.initial_value(value, &field.ty)
                    });
                }
            }
            let (label, OpenMember { statements, body_hash, .. }) = (field.name.clone(), function);
            let declaration = Declaration { label, header, body: body_hash, statements, ..shared.clone() };
            self.add_member(owner, field, body, declaration);
        }
    }

    pub fn enum_constant(&mut self, owner: u32, node: Node<'_>, statics: &mut Initializer) {
        let ty = TypeRef::named(&self.types[owner as usize].decl.name);
        let field = MemberDecl {
            name: node.name(),
            kind: MemberKind::Field,
            flags: Flags::PUBLIC | Flags::STATIC | Flags::FINAL,
            ty: ty.clone(),
            annotations: signatures::annotations(node),
            ..MemberDecl::default()
        };
        self.initialize(owner, statics, &field.name, node, |this| {
            let args = this.arguments(node);
            let anonymous = node.get(Slot::Body).map(|body| this.anonymous_class(body, ty.clone()));
            Expr::New(Box::new(New { outer: None, ty, args, anonymous }))
        });
        let body = Body { annotations: self.annotations(node), ..Body::default() };
        let declaration = self.declaration(DeclarationKind::Field, field.name.clone(), node);
        self.add_member(owner, field, body, declaration);
    }

    pub fn initializer_block(&mut self, owner: u32, node: Node<'_>, initializer: &mut Initializer) {
        let label = smol_str::format_smolstr!("{:?}{}", initializer.kind, initializer.code.len());
        self.extend_initializer(owner, initializer, label, node, |this| this.statement(node));
    }

    /// Adds the statement that assigns `value` to a field.
    fn initialize(
        &mut self,
        owner: u32,
        initializer: &mut Initializer,
        field: &Name,
        node: Node<'_>,
        value: impl FnOnce(&mut Self) -> Expr,
    ) {
        self.extend_initializer(owner, initializer, field.clone(), node, |this| {
            this.statement_with(node, |this| {
                let target = Box::new(Expr::OwnField(field.clone()));
                vec![Expr::Assign { target, value: Box::new(value(this)), reads: false }]
            })
        });
    }

    fn extend_initializer(
        &mut self,
        owner: u32,
        initializer: &mut Initializer,
        label: Name,
        node: Node<'_>,
        lower: impl FnOnce(&mut Self) -> Expr,
    ) {
        self.open_member(owner, label);
        self.member.statements = std::mem::take(&mut initializer.open.statements);
        self.member.body_hash = initializer.open.body_hash;
        if initializer.code.is_empty() {
            self.open_statement(StatementKind::Block, node);
        }
        initializer.code.push(lower(self));
        initializer.open = std::mem::take(&mut self.member);
    }

    pub fn finish_initializer(&mut self, owner: u32, initializer: Initializer) {
        let Initializer { kind, open: OpenMember { mut statements, body_hash, .. }, code } = initializer;
        let Some(last_line) = statements.iter().map(|statement| statement.last_line).max() else { return };
        statements[0].nested = statements.len() as u32 - 1;
        statements[0].last_line = last_line;
        let (name, flags) = match kind {
            MemberKind::StaticInit => ("<static initializer>", Flags::STATIC),
            _ => ("<field initializers>", Flags::NONE),
        };
        let start = blank(declaration_kind(kind), Name::new_static(name), statements[0].first_line);
        let member = MemberDecl { name: Name::new_static(name), kind, flags, ..MemberDecl::default() };
        let declaration = Declaration { last_line, body: body_hash, statements, ..start };
        self.add_member(owner, member, Body { code, ..Body::default() }, declaration);
    }
}
