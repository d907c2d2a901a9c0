//! Lowers expressions.

use super::code::{Call, Expr, New, Operator, Primitive};
use super::extractor::Extractor;
use super::fingerprint::Mark;
use super::outline::{TypeRef, looks_like_class};
use super::signatures::{self, declared_type, dotted_name, type_ref};
use super::tree::Node;
use super::vocabulary::{Role, Slot};

pub(super) fn operator(token: &[u8]) -> Operator {
    match token {
        b"+" => Operator::Plus,
        b"/" | b"%" => Operator::Division,
        b"<<" | b">>" | b">>>" => Operator::Shift,
        b"-" | b"*" | b"&" | b"|" | b"^" | b"~" => Operator::Arithmetic,
        _ => Operator::Test,
    }
}

impl Extractor {
    pub fn expression(&mut self, node: Node<'_>) -> Expr {
        if self.is_groovy
            && let Some(expr) = self.groovy_expression(node)
        {
            return expr;
        }
        if !self.is_groovy {
            self.abridge(node);
        }
        let suffix = || node.bytes().last().map(u8::to_ascii_lowercase);
        match node.role() {
            Role::Identifier => self.name(node),
            Role::String => Expr::Text(super::literals::string_content(node)),
            Role::Integer => Expr::Literal(if suffix() == Some(b'l') { Primitive::Long } else { Primitive::Int }),
            Role::Decimal => Expr::Literal(if suffix() == Some(b'f') { Primitive::Float } else { Primitive::Double }),
            Role::Character => Expr::Literal(Primitive::Char),
            Role::Boolean => Expr::Literal(Primitive::Boolean),
            Role::Null | Role::Modifiers => Expr::Null,
            Role::This => Expr::This,
            Role::Super => Expr::Super,
            Role::Transparent => self.optional(node.children().next()),
            Role::FieldAccess => self.field_access(node),
            Role::Call => Expr::Call(Box::new(Call {
                object: self.receiver(node),
                name: node.name(),
                type_args: node.child(Role::TypeArguments).map(signatures::type_arguments).unwrap_or_default(),
                args: self.arguments(node),
            })),
            Role::ConstructorCall => {
                let is_super = node.get(Slot::Constructor).is_some_and(|target| target.role() == Role::Super);
                let outer = self.optional(node.get(Slot::Object));
                Expr::Group(vec![outer, Expr::ConstructorCall { is_super, args: self.arguments(node) }])
            }
            Role::New => self.creation(node),
            Role::NewArray => {
                let parts = node.children().filter(|child| child.slot() != Slot::Type);
                Expr::Array {
                    ty: Box::new(declared_type(node)),
                    parts: parts.map(|part| self.expression(part)).collect(),
                }
            }
            Role::Elements => Expr::Array { ty: Box::default(), parts: self.each_child(node) },
            Role::Index => {
                let mut children = node.children();
                Expr::Index { array: self.boxed(children.next()), index: self.boxed(children.next()) }
            }
            Role::Cast => Expr::Cast { ty: Box::new(declared_type(node)), value: self.boxed(node.get(Slot::Value)) },
            Role::TypeTest | Role::Pattern => self.type_test(node),
            Role::ClassLiteral => Expr::ClassLiteral(Box::new(declared_type(node))),
            Role::Lambda => self.lambda(node),
            Role::MethodReference => {
                let object = self.boxed(node.children().next());
                Expr::MethodReference { object, name: node.parts().last().map(Node::text).unwrap_or_default() }
            }
            Role::Assignment => Expr::Assign {
                target: self.boxed(node.get(Slot::Left)),
                value: self.boxed(node.get(Slot::Right)),
                reads: node.operator() != b"=",
            },
            Role::Update => {
                let value = Box::new(Expr::Literal(Primitive::Int));
                Expr::Assign { target: self.boxed(node.children().next()), value, reads: true }
            }
            Role::Binary | Role::Unary => self.operation(node),
            Role::Conditional => {
                let mut children = node.children();
                let condition = self.boxed(children.next());
                Expr::Choice { condition, options: children.map(|option| self.expression(option)).collect() }
            }
            Role::Annotation => {
                let ty = Box::new(node.get(Slot::Name).map(type_ref).unwrap_or_default());
                Expr::Annotation { ty, args: self.arguments(node) }
            }
            Role::AnnotationPair => self.optional(node.get(Slot::Value)),
            role if role.is_type() => Expr::Type(Box::new(type_ref(node))),
            _ => self.construct(node).unwrap_or_else(|| Expr::Group(self.each_child(node))),
        }
    }

    /// Marks what the compiler erases or can infer. If it means something else after all, the bindings differ.
    fn abridge(&mut self, node: Node<'_>) {
        let is_implied = |object: &Node<'_>| {
            let is_name = |part: Node<'_>| matches!(part.role(), Role::Identifier | Role::FieldAccess);
            let ends_in_class = || object.descendants().last().is_some_and(|last| looks_like_class(&last.text()));
            object.role() == Role::This
                || (is_name(*object)
                    && object.descendants().all(is_name)
                    && ends_in_class()
                    && !self.starts_with_local(*object))
        };
        match node.role() {
            Role::FieldAccess
                if node.children().map(Node::role).skip(1).eq([Role::Identifier])
                    && node.get(Slot::Object).filter(is_implied).is_some() =>
            {
                self.marks[node.index] = Mark::Abridged;
            }
            Role::Call if node.child(Role::Super).is_none() => {
                let erased =
                    node.get(Slot::Object).filter(is_implied).into_iter().chain(node.child(Role::TypeArguments));
                erased.collect::<Vec<_>>().into_iter().for_each(|part| self.marks[part.index] = Mark::Omitted);
            }
            Role::New if node.child(Role::Members).is_none() => {
                let arguments = node.get(Slot::Type).and_then(|ty| ty.child(Role::TypeArguments));
                arguments.into_iter().for_each(|arguments| self.marks[arguments.index] = Mark::Omitted);
            }
            Role::Lambda => {
                let lone =
                    node.get(Slot::Parameters).filter(|list| list.children().map(Node::role).eq([Role::Identifier]));
                lone.into_iter().for_each(|list| self.marks[list.index] = Mark::Abridged);
            }
            _ => {}
        }
    }

    fn starts_with_local(&self, name: Node<'_>) -> bool {
        let first = name.descendants().find(|part| part.is_leaf()).map(Node::bytes);
        self.scope.iter().any(|binding| Some(self.locals[binding.local as usize].name.as_bytes()) == first)
    }

    /// The value of a variable of type `ty`, for which `new int[] {1}` and `{1}` are the same.
    pub fn initial_value(&mut self, value: Node<'_>, ty: &TypeRef) -> Expr {
        match value.get(Slot::Value).filter(|_| value.role() == Role::NewArray && declared_type(value) == *ty) {
            Some(elements) => {
                self.marks[value.index] = Mark::Abridged;
                self.expression(elements)
            }
            None => self.expression(value),
        }
    }

    pub fn optional(&mut self, node: Option<Node<'_>>) -> Expr {
        node.map_or(Expr::Null, |node| self.expression(node))
    }

    fn boxed(&mut self, node: Option<Node<'_>>) -> Box<Expr> {
        Box::new(self.optional(node))
    }

    pub fn each_child(&mut self, node: Node<'_>) -> Vec<Expr> {
        node.children().map(|child| self.expression(child)).collect()
    }

    pub fn arguments(&mut self, node: Node<'_>) -> Vec<Expr> {
        node.get(Slot::Arguments).map(|list| self.each_child(list)).unwrap_or_default()
    }

    /// A chain of `+` becomes one operation, so that a concatenation's literal parts are seen together.
    fn operation(&mut self, node: Node<'_>) -> Expr {
        let operator = operator(node.operator());
        let mut children = node.children();
        let mut operands = match self.optional(children.next()) {
            Expr::Operation { operator: inner, operands } if inner == operator => operands,
            first => vec![first],
        };
        operands.extend(children.map(|child| self.expression(child)));
        Expr::Operation { operator, operands }
    }

    fn receiver(&mut self, node: Node<'_>) -> Option<Expr> {
        let object = node.get(Slot::Object)?;
        if node.children().any(|child| child.role() == Role::Super && child.index != object.index) {
            return Some(Expr::Qualified { ty: Box::new(TypeRef::named(&dotted_name(object))), is_super: true });
        }
        Some(self.expression(object))
    }

    fn field_access(&mut self, node: Node<'_>) -> Expr {
        match (node.get(Slot::Object), node.get(Slot::Field)) {
            (Some(object), Some(field)) if field.role() == Role::This => {
                Expr::Qualified { ty: Box::new(TypeRef::named(&dotted_name(object))), is_super: false }
            }
            (_, field) => {
                let object = Box::new(self.receiver(node).unwrap_or(Expr::Null));
                Expr::Field { object, name: field.map(Node::text).unwrap_or_default() }
            }
        }
    }

    fn creation(&mut self, node: Node<'_>) -> Expr {
        let outer = node.parts().next().filter(|first| first.role() != Role::Token).map(|outer| self.expression(outer));
        let (ty, args) = (declared_type(node), self.arguments(node));
        let anonymous = node.child(Role::Members).map(|body| self.anonymous_class(body, ty.clone()));
        Expr::New(Box::new(New { outer, ty, args, anonymous }))
    }

    /// `instanceof` and the patterns of a `switch`.
    fn type_test(&mut self, node: Node<'_>) -> Expr {
        let is_binding = |child: Node<'_>| child.role() == Role::Identifier && child.slot() != Slot::Left;
        let mut operands: Vec<_> =
            node.children().filter(|child| !is_binding(*child)).map(|child| self.expression(child)).collect();
        if let Some(name) = node.children().find(|child| is_binding(*child)) {
            let local = self.declare(Some(name), declared_type(node));
            self.scope.last_mut().expect("just declared").is_pattern = true;
            operands.push(Expr::Declare { local, value: None });
        }
        Expr::Operation { operator: Operator::Test, operands }
    }

    fn lambda(&mut self, node: Node<'_>) -> Expr {
        let jumps = self.member.jumps;
        let lambda = self.scoped(|this| {
            let first = this.locals.len() as u32;
            let single = node.get(Slot::Parameters).filter(|param| param.role() == Role::Identifier);
            for param in single.into_iter().chain(node.list(Slot::Parameters)) {
                this.declare_parameter(param);
            }
            let params = first..this.locals.len() as u32;
            let body = match node.get(Slot::Body) {
                Some(block) if block.role() == Role::Block => this.block(block),
                value => vec![Expr::Return(this.boxed(value))],
            };
            Expr::Lambda { params, body }
        });
        self.member.jumps = jumps;
        lambda
    }
}
