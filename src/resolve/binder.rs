//! Walks a body, infers the type of each expression, and lists what it uses.

use super::names::{Resolver, Site};
use super::ty::{ClassId, MemberId, Ty};
use super::uses::{Root, Target, Use, Value};
use crate::syntax::{Body, Expr, Language, Local, MUTATORS, MemberKind, Operator, Primitive, TypeRef};

/// Binds the bodies of one file. An enclosing member must be bound before the classes inside it.
pub struct Binder<'p> {
    pub resolver: Resolver<'p>,
    pub(super) site: Site,
    pub(super) locals: &'p [Local],
    pub(super) local_values: Vec<Value>,
    pub(super) uses: Vec<Use>,
    /// The types that the innermost lambda or switch has yielded so far.
    pub(super) results: Option<Ty>,
    statement: Option<u32>,
    pub(super) after_condition: bool,
    in_finally: bool,
    pub(super) is_dynamic: bool,
    pub(super) closure_depth: u32,
    /// What the parameters of the next lambda are parts of.
    pub(super) element_root: Option<Root>,
    /// The uses of each of the member's lambdas and method references so far.
    pub(super) functions: Vec<std::ops::Range<usize>>,
}

/// A declaration's uses.
pub struct Bound {
    /// Its signature's types and its annotations.
    pub header: Vec<Use>,
    pub body: Vec<Use>,
}

impl<'p> Binder<'p> {
    pub fn new(resolver: Resolver<'p>, file: u32, locals: &'p [Local]) -> Self {
        Self {
            is_dynamic: resolver.program.outline(file).language == Some(Language::Groovy),
            closure_depth: 0,
            element_root: None,
            functions: Vec::new(),
            resolver,
            site: Site { file, class: None, member: None },
            locals,
            local_values: vec![Value::default(); locals.len()],
            uses: Vec::new(),
            results: None,
            statement: None,
            after_condition: false,
            in_finally: false,
        }
    }

    pub fn bind_class(&mut self, class: ClassId, body: &Body) -> Bound {
        self.site = Site::in_class(class);
        for parent in self.resolver.resolve_parents(class) {
            self.note(Target::Mention(parent));
        }
        let decl = self.resolver.program.decl(class);
        let bounds = decl.type_params.iter().flat_map(|param| &param.bounds);
        for written in decl.supers.iter().flat_map(|parent| &parent.args).chain(bounds) {
            self.mention(written);
        }
        self.all(&body.annotations);
        Bound { header: std::mem::take(&mut self.uses), body: Vec::new() }
    }

    pub fn bind_member(&mut self, member: MemberId, body: &Body) -> Bound {
        (self.site, self.after_condition) = (Site::in_member(member), false);
        self.functions.clear();
        let decl = self.resolver.program.member(member);
        self.mention(&decl.ty);
        for (position, written) in decl.params.iter().enumerate() {
            let ty = self.mention(written);
            if let Some(local) = body.params.clone().nth(position) {
                self.local_values[local as usize] = ty.into();
            }
        }
        self.all(&body.annotations);
        let header = std::mem::take(&mut self.uses);
        if decl.kind == MemberKind::Constructor && !body.code.iter().any(calls_constructor) {
            self.implicit_super_call(member.class);
        }
        self.all(&body.code);
        Bound { header, body: std::mem::take(&mut self.uses) }
    }

    pub(super) fn note(&mut self, target: Target) {
        self.note_from(self.uses.len(), target);
    }

    pub(super) fn note_from(&mut self, operands: usize, target: Target) {
        let Self { statement, after_condition, in_finally, .. } = *self;
        self.uses.push(Use { target, statement, operands: operands as u32, after_condition, in_finally });
    }

    pub(super) fn mention(&mut self, written: &TypeRef) -> Ty {
        let ty = self.resolver.resolve(self.site, written);
        if !matches!(ty, Ty::Unknown | Ty::Primitive(_)) {
            self.note(Target::Mention(ty.clone()));
        }
        ty
    }

    pub(super) fn all(&mut self, exprs: &[Expr]) {
        for expr in exprs {
            self.value(expr);
        }
    }

    pub(super) fn class(&self) -> ClassId {
        self.site.class.expect("bodies are inside classes")
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Value {
        let program = self.resolver.program;
        if self.is_dynamic
            && let Some(value) = self.dynamic_value(expr)
        {
            return value;
        }
        match expr {
            Expr::OwnField(name) => {
                let this = self.this(self.class());
                self.field_of(this, name)
            }
            Expr::Literal(primitive) => Ty::Primitive(*primitive).into(),
            Expr::Null => Ty::Null.into(),
            Expr::Text(text) => {
                self.note(Target::Text(text.clone()));
                Value { text: Some(text.clone()), ..program.string().into() }
            }
            Expr::Name(_) | Expr::Field { .. } | Expr::CaseName(_) => self.named_value(expr),
            Expr::Local { index, unsure } => self.local(*index, *unsure),
            Expr::This => self.this(self.class()),
            Expr::Super => Value { root: Some(Root::This), ..self.resolver.superclass(self.class()).into() },
            Expr::Qualified { ty, is_super } => match self.resolver.resolve(self.site, ty) {
                Ty::Class(class, _) if *is_super && !program.decl(class).is_interface() => {
                    self.resolver.superclass(class)
                }
                Ty::Class(class, _) if !is_super => self.resolver.this_type(class),
                other => other,
            }
            .into(),
            Expr::Call(call) => self.call(call),
            Expr::New(new) => self.creation(new),
            Expr::ConstructorCall { is_super, args } => {
                let class = self.class();
                let target = if *is_super { self.resolver.superclass(class) } else { self.resolver.this_type(class) };
                self.construct(target, args)
            }
            Expr::Array { ty, parts } => {
                self.all(parts);
                self.mention(ty).into()
            }
            Expr::Index { array, index } => {
                let array = self.value(array);
                self.value(index);
                Value { root: array.root, ..self.element_type(&array.ty).into() }
            }
            Expr::Cast { ty, value } => {
                let ty = self.mention(ty);
                Value { root: self.value_for(value, &ty).root, ..ty.into() }
            }
            Expr::Type(ty) => self.mention(ty).into(),
            Expr::ClassLiteral(written) => self.class_literal(written),
            Expr::Lambda { .. } | Expr::MethodReference { .. } => self.value_for(expr, &Ty::Unknown),
            Expr::Assign { target, value, reads } => self.assign(target, value, *reads),
            Expr::Operation { operator, operands } => self.operation(*operator, operands),
            Expr::Choice { condition, options } => self.choice(condition, options, |this, option| this.value(option)),
            Expr::Switch { subject, arms } => self.switch(subject, arms),
            Expr::Declare { local, value } => self.declare(*local, value.as_deref()),
            Expr::Each { local, source } => {
                let source = self.value(source);
                let declared = self.mention(&self.locals[*local as usize].ty);
                let ty = if declared.is_known() { declared } else { self.element_type(&source.ty) };
                self.note(Target::Local { index: *local, may_change: true });
                self.local_values[*local as usize] = Value { root: source.root, ..ty.into() };
                Value::default()
            }
            Expr::Return(value) => {
                let declared = self.site.member.filter(|_| self.results.is_none());
                let declared = declared.map_or(&Ty::Unknown, |member| &self.resolver.signature(member).result);
                let ty = self.value_for(value, declared).ty;
                self.results = self.results.take().map(|results| results.or(&ty));
                Value::default()
            }
            Expr::Annotation { ty, args } => {
                let ty = self.resolver.resolve(self.site, ty);
                let items = args.iter().flat_map(|arg| {
                    if let Expr::Array { parts, .. } = arg { &parts[..] } else { std::slice::from_ref(arg) }
                });
                let args = items.map(|item| self.value(item)).collect();
                self.note(Target::Annotation { ty, args });
                Value::default()
            }
            Expr::Statement { index, parts } => {
                let outer = self.statement.replace(*index);
                self.all(parts);
                self.statement = outer;
                Value::default()
            }
            Expr::Finally(parts) => {
                let outer = std::mem::replace(&mut self.in_finally, true);
                self.all(parts);
                self.in_finally = outer;
                Value::default()
            }
            Expr::Conditional(parts) | Expr::Group(parts) | Expr::Entry { parts, .. } | Expr::Spread(parts) => {
                self.after_condition |= matches!(expr, Expr::Conditional(_));
                self.all(parts);
                Value::default()
            }
        }
    }

    /// As [`Self::value`], where a lambda takes its parameters' types from `expected`.
    pub(super) fn value_for(&mut self, expr: &Expr, expected: &Ty) -> Value {
        if let Expr::Choice { condition, options } = expr
            && !self.is_dynamic
            && options.iter().any(Expr::is_function)
        {
            return self.choice(condition, options, |this, option| this.value_for(option, expected));
        }
        if self.is_dynamic || !expr.is_function() {
            let value = self.value(expr);
            if self.is_dynamic {
                self.note_coercion(&value.ty, expected);
            }
            self.note_supplied(&value.ty, expected);
            return value;
        }
        self.function(expr, expected, &[], &mut Default::default());
        expected.clone().into()
    }

    fn choice(&mut self, condition: &Expr, options: &[Expr], bind: impl Fn(&mut Self, &Expr) -> Value) -> Value {
        self.value(condition);
        let values: Vec<Value> = options.iter().map(|option| bind(self, option)).collect();
        let ty = values.iter().fold(Ty::Null, |ty, value| ty.or(&value.ty));
        Value { root: values.iter().find_map(|value| value.root), ..ty.into() }
    }

    pub(super) fn note_supplied(&mut self, given: &Ty, expected: &Ty) {
        if let (Ty::From(by), Some(class)) = (given, expected.class())
            && self.resolver.program.is_own(class)
        {
            self.note(Target::Supplied { class, by: by.clone() });
        }
    }

    pub(super) fn class_literal(&mut self, written: &TypeRef) -> Value {
        let ty = self.resolver.resolve(self.site, written);
        self.class_value(ty)
    }

    pub(super) fn class_value(&mut self, ty: Ty) -> Value {
        let program = self.resolver.program;
        self.note(Target::Mention(ty.clone()));
        ty.for_each_part(&mut |part| {
            if let Some(class) = part.class().filter(|class| program.is_own(*class)) {
                self.note(Target::ClassLiteral(class));
            }
        });
        Value {
            is_class_literal: true,
            class_use: Some(self.uses.len() as u32 - 1),
            ..Ty::Class(program.known.class, std::iter::once(program.boxed(ty)).collect()).into()
        }
    }

    fn declare(&mut self, local: u32, value: Option<&Expr>) -> Value {
        let declared = self.mention(&self.locals[local as usize].ty);
        self.local_values[local as usize] = declared.clone().into();
        if let Some(value) = value {
            let given = self.value_for(value, &declared);
            let ty = if declared.is_known() || given.ty == Ty::Null || self.locals[local as usize].is_reassigned {
                declared
            } else {
                given.ty
            };
            self.local_values[local as usize] = Value { root: given.root, ..ty.into() };
            self.note(Target::Local { index: local, may_change: true });
        }
        Value::default()
    }

    pub(super) fn is_mutable(&self, ty: &Ty) -> bool {
        match ty.bound() {
            Ty::Primitive(_) | Ty::Null => false,
            Ty::Class(class, _) => {
                self.resolver.program.is_own(*class) || !MUTATORS.is_immutable(&self.resolver.program.decl(*class).name)
            }
            Ty::Foreign(foreign) => !MUTATORS.is_immutable(foreign.simple_name()),
            _ => true,
        }
    }

    fn element_type(&mut self, container: &Ty) -> Ty {
        match container.bound() {
            Ty::Array(element) => (**element).clone(),
            Ty::Foreign(foreign) | Ty::From(foreign) => Ty::From(foreign.clone()),
            _ if self.is_dynamic => Ty::Unknown,
            _ => {
                let args = self.resolver.as_ancestor(container, self.resolver.program.known.iterable);
                args.and_then(|args| args.first().cloned()).unwrap_or_default()
            }
        }
    }

    fn switch(&mut self, subject: &Expr, arms: &[Expr]) -> Value {
        let subject = self.value(subject).ty;
        let constants =
            subject.class().filter(|class| self.resolver.program.decl(*class).kind == crate::syntax::TypeKind::Enum);
        // `yield` is lowered like `return`, so an enclosing lambda's result is no longer known.
        let outer = self.results.replace(Ty::Unknown);
        for arm in arms {
            let parts = if let Expr::Group(parts) = arm { &parts[..] } else { std::slice::from_ref(arm) };
            for part in parts {
                match (part, constants) {
                    (Expr::CaseName(name), Some(class)) if self.resolver.field(class, name).is_some() => {
                        drop(self.field_of(Ty::of(class).into(), name))
                    }
                    (Expr::CaseName(name), None) if !subject.is_known() => {
                        self.note(Target::AnyField(name.clone()));
                        self.value(part);
                    }
                    _ => drop(self.value(part)),
                }
            }
        }
        self.results = outer.map(|_| Ty::Unknown);
        Value::default()
    }

    fn operation(&mut self, operator: Operator, operands: &[Expr]) -> Value {
        let program = self.resolver.program;
        let is_sum = operator == Operator::Plus && operands.len() > 1;
        let operand = |this: &mut Self, operand: &Expr| {
            let value = this.value(operand);
            if is_sum && value.text.is_some() {
                this.uses.pop_if(|used| matches!(used.target, Target::Text(_)));
            }
            value
                .class_use
                .filter(|_| operator == Operator::Test)
                .into_iter()
                .for_each(|at| this.note(Target::ClassCompared(at)));
            value
        };
        let values: smallvec::SmallVec<Value, 2> = operands.iter().map(|expr| operand(self, expr)).collect();
        if is_sum && values.iter().any(|value| value.ty == program.string()) {
            return self.concatenation(&values);
        }
        let counted = if operator == Operator::Shift { &values[..1] } else { &values[..] };
        let widest = counted
            .iter()
            .map(|value| program.unboxed(&value.ty))
            .try_fold(Primitive::Boolean, |widest, next| Some(widest.max(next?)));
        match widest {
            _ if operator == Operator::Test => Ty::Primitive(Primitive::Boolean),
            Some(Primitive::Boolean) => Ty::Primitive(Primitive::Boolean),
            Some(widest) => Ty::Primitive(widest.max(Primitive::Int)),
            None => Ty::Unknown,
        }
        .into()
    }

    fn concatenation(&mut self, values: &[Value]) -> Value {
        let mut parts: Vec<Option<crate::syntax::Name>> = Vec::new();
        for run in values.chunk_by(|first, second| first.text.is_some() == second.text.is_some()) {
            let texts: Option<String> = run.iter().map(|value| value.text.as_deref()).collect();
            parts.push(texts.map(Into::into));
        }
        let text = if let [whole] = &parts[..] { whole.clone() } else { None };
        self.note(text.clone().map_or(Target::Pattern(parts), Target::Text));
        Value { text, ..self.resolver.program.string().into() }
    }
}

fn calls_constructor(statement: &Expr) -> bool {
    match statement {
        Expr::Statement { parts, .. } | Expr::Group(parts) => parts.iter().any(calls_constructor),
        other => matches!(other, Expr::ConstructorCall { .. }),
    }
}
