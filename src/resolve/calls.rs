//! Binds calls, creations, lambdas and method references.

use std::sync::Arc;

use smallvec::SmallVec;

use super::binder::Binder;
use super::fields::Meaning;
use super::overloads::{Argument, Candidates};
use super::ty::{ClassId, Foreign, MemberId, Substitution, Ty};
use super::uses::{LibraryCall, Owner, Root, Target, Value, WriteStyle};
use crate::syntax::{CONSTRUCTOR, Call, Expr, Flags, MUTATORS, MemberKind, Name, New, TypeRef};

/// How a call names its receiver.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Via {
    Object,
    This,
    /// `super.m()`, `Type.m()` and constructors, which are not dispatched.
    Exact,
}

pub(super) struct Invocation<'a> {
    pub receiver: Value,
    pub via: Via,
    pub name: &'a str,
    type_args: &'a [TypeRef],
    args: &'a [Expr],
    /// Where the uses of the receiver and the arguments start.
    operands: usize,
}

impl<'a> Invocation<'a> {
    /// One whose arguments have been bound already.
    pub fn dynamic(receiver: Value, via: Via, name: &'a str, operands: usize) -> Self {
        Self { receiver, via, name, type_args: &[], args: &[], operands }
    }
}

impl Binder<'_> {
    pub(super) fn call(&mut self, call: &Call) -> Value {
        let operands = self.uses.len();
        let (receiver, via, candidates) = match &call.object {
            None => self.unqualified(&call.name),
            Some(object) => {
                let (receiver, via) = self.receiver(object);
                let candidates = self.methods_of(&receiver.ty, &call.name);
                (receiver, via, candidates)
            }
        };
        self.invoke(
            Invocation { receiver, via, name: &call.name, type_args: &call.type_args, args: &call.args, operands },
            candidates,
        )
    }

    fn receiver(&mut self, object: &Expr) -> (Value, Via) {
        match (self.meaning(object), object) {
            (Meaning::Type(ty), _) => (ty.into(), Via::Exact),
            (Meaning::Package(name), _) => (self.unresolved_value(&name), Via::Object),
            (Meaning::Value(value), Expr::Super | Expr::Qualified { is_super: true, .. }) => (value, Via::Exact),
            (Meaning::Value(value), Expr::This | Expr::Qualified { .. }) => (value, Via::This),
            (Meaning::Value(value), _) => (value, Via::Object),
        }
    }

    fn methods_of(&mut self, ty: &Ty, name: &str) -> Candidates {
        let class =
            if matches!(ty.bound(), Ty::Array(_)) { Some(self.resolver.program.known.object) } else { ty.class() };
        class.map(|class| self.resolver.methods(class, name)).unwrap_or_default()
    }

    /// Finds the innermost class that has a method of that name, or else the static imports.
    fn unqualified(&mut self, name: &str) -> (Value, Via, Candidates) {
        for class in self.resolver.program.enclosing(self.class()) {
            let candidates = self.resolver.methods(class, name);
            if !candidates.is_empty() {
                return (self.this(class), Via::This, candidates);
            }
        }
        let imports = self.static_imports(name);
        let candidates: Candidates = imports.iter().flat_map(|(ty, name)| self.methods_of(ty, name)).collect();
        if !candidates.is_empty() {
            return (Value::default(), Via::Exact, candidates);
        }
        imports.iter().filter_map(|(ty, _)| ty.class()).for_each(|class| self.note_undeclared(class));
        if !self.is_imported_by_name(name) {
            self.note_undeclared_around();
        }
        (self.foreign_owner(name).map(Ty::Foreign).unwrap_or_default().into(), Via::Exact, candidates)
    }

    fn is_imported_by_name(&self, name: &str) -> bool {
        self.resolver
            .program
            .outline(self.site.file)
            .imports
            .iter()
            .any(|import| import.is_static && import.alias == name)
    }

    /// The foreign classes that may supply a member that is used without a qualifier.
    pub(super) fn foreign_owner(&mut self, name: &str) -> Option<Arc<Foreign>> {
        let foreign = |(ty, _): (Ty, _)| if let Ty::Foreign(foreign) = ty { Some(foreign) } else { None };
        let mut owners: Vec<Arc<Foreign>> = self.static_imports(name).into_iter().filter_map(foreign).collect();
        if !self.is_imported_by_name(name) {
            for class in self.resolver.program.enclosing(self.class()) {
                owners.extend(self.resolver.ancestry(class).foreign.iter().cloned());
            }
        }
        merged(&owners)
    }

    pub(super) fn creation(&mut self, new: &New) -> Value {
        let outer = new.outer.as_ref().map(|outer| self.value(outer).ty);
        let ty = match outer {
            Some(outer) => self.resolver.inner_or_foreign(outer.bound(), &new.ty.name),
            None => self.resolver.resolve(self.site, &new.ty),
        };
        self.note(Target::Mention(ty.without_arguments()));
        if !ty.is_known() {
            self.note(Target::AnyMethod { name: new.ty.name.clone(), arity: None });
        }
        let constructed = self.construct(ty, &new.args).ty;
        self.created(new, constructed)
    }

    pub(super) fn created(&mut self, new: &New, ty: Ty) -> Value {
        let program = self.resolver.program;
        let Some(index) = new.anonymous else { return ty.into() };
        let anonymous = ClassId { file: self.site.file, index };
        program.declared(anonymous, CONSTRUCTOR).for_each(|constructor| self.note(Target::Call(constructor)));
        Ty::of(anonymous).into()
    }

    pub(super) fn implicit_super_call(&mut self, class: ClassId) {
        // An anonymous class passes on the arguments of its creation, where the call is bound.
        if !self.resolver.program.decl(class).name.is_empty() {
            let parent = self.resolver.superclass(class);
            if parent.class().is_some_and(|parent| self.resolver.program.is_own(parent)) {
                self.construct(parent, &[]);
            }
        }
    }

    pub(super) fn construct(&mut self, ty: Ty, args: &[Expr]) -> Value {
        let program = self.resolver.program;
        if ty.class().is_some_and(|class| program.decl(class).is_interface()) {
            return ty.into();
        }
        if self.is_dynamic {
            self.dynamic_construct(&ty, args, self.uses.len());
            return ty.into();
        }
        let candidates = ty.class().into_iter().flat_map(|class| program.declared(class, CONSTRUCTOR)).collect();
        let operands = self.uses.len();
        let invocation = Invocation {
            receiver: ty.clone().into(),
            via: Via::Exact,
            name: CONSTRUCTOR,
            type_args: &[],
            args,
            operands,
        };
        match self.invoke(invocation, candidates) {
            inferred if ty.args().is_empty() && inferred.ty.class() == ty.class() && ty.class().is_some() => inferred,
            _ => ty.into(),
        }
    }

    fn invoke(&mut self, call: Invocation<'_>, candidates: Candidates) -> Value {
        let program = self.resolver.program;
        let is_function = |arg: &Expr| matches!(arg, Expr::Lambda { .. } | Expr::MethodReference { .. });
        let args: Vec<Value> =
            call.args.iter().map(|arg| if is_function(arg) { Value::default() } else { self.value(arg) }).collect();
        let shape = |(arg, value): (&Expr, &Value)| match arg {
            Expr::Lambda { params, .. } => Argument::Function(Some(params.len())),
            Expr::MethodReference { .. } => Argument::Function(None),
            _ => Argument::Typed(value.ty.clone()),
        };
        let shapes: SmallVec<[Argument; 4]> = call.args.iter().zip(&args).map(shape).collect();
        let chosen = self.resolver.choose(self.site.file, candidates, &shapes);
        if chosen.is_empty() {
            return self.invoke_unknown(call, args);
        }
        let mut inferences: SmallVec<[_; 1]> = chosen.iter().map(|&member| self.infer(member, &call, &args)).collect();
        for (position, arg) in call.args.iter().enumerate().filter(|(_, arg)| is_function(arg)) {
            let mut targets =
                inferences.iter().map(|inference| self.expected(inference, position)).collect::<SmallVec<[Ty; 1]>>();
            targets.iter().for_each(|target| self.note(Target::Mention(target.clone())));
            // A library hands its receiver's elements to the function.
            self.element_root = call.receiver.root.filter(|_| !program.is_own(chosen[0].class));
            match &mut inferences[..] {
                [only] => self.function(arg, &targets.remove(0), &only.vars, &mut only.inferred),
                _ => self.function_among(arg, &targets),
            }
        }
        let mut ty = inferences.iter().fold(Ty::Null, |ty, inference| ty.or(&self.result(inference)));
        if call.name == "clone" && matches!(call.receiver.ty, Ty::Array(_)) {
            ty = call.receiver.ty.clone();
        }
        let (mut root, mut class_use) = (None, None);
        for &member in &chosen {
            for (position, arg) in args.iter().enumerate() {
                let expected = self.resolver.parameter(member, position, false);
                self.note_supplied(&arg.ty, expected);
            }
            root = root.or(self.effects(member, &call, &args));
            self.note_call(member, &call.receiver.ty, call.via);
        }
        if let Some(member) = chosen.iter().find(|member| !program.is_own(member.class)) {
            class_use = (call.name == "getClass").then_some(self.uses.len() as u32);
            self.note_library(Owner::Jdk(member.class), call, args);
        }
        Value { root, class_use, ..ty.into() }
    }

    pub(super) fn note_call(&mut self, member: MemberId, receiver: &Ty, via: Via) {
        let program = self.resolver.program;
        // Overrides of a library's methods count as called wherever their class is created.
        if program.is_own(member.class) {
            self.note(match receiver.class() {
                Some(receiver) if via != Via::Exact && program.member(member).is_virtual() => {
                    Target::Dispatch { method: member, receiver, on_this: via == Via::This }
                }
                _ => Target::Call(member),
            });
        }
    }

    pub(super) fn note_library(&mut self, owner: Owner, call: Invocation<'_>, args: Vec<Value>) {
        let library = LibraryCall { owner, name: call.name.into(), receiver: call.receiver, args };
        self.note_from(call.operands, Target::Library(Box::new(library)));
    }

    /// Notes what a call writes, and gives the root that its result is a part of.
    pub(super) fn effects(&mut self, member: MemberId, call: &Invocation<'_>, args: &[Value]) -> Option<Root> {
        let (program, decl) = (self.resolver.program, self.resolver.program.member(member));
        if !program.is_own(member.class) || decl.flags.has(Flags::ABSTRACT) {
            if decl.ty.name == "void"
                && !program.is_own(member.class)
                && !MUTATORS.changes_receiver(call.name)
                && MUTATORS.is_called_for_effect(call.name)
                && self.is_mutable(&call.receiver.ty)
            {
                self.write(call.operands, call.receiver.root, WriteStyle::Overwrites, None);
            }
            return self.effects_by_name(call, args);
        }
        if decl.flags.has(Flags::MUTATES_SELF) {
            self.write(
                call.operands,
                call.receiver.root,
                WriteStyle::memoizing_if(decl.flags.has(Flags::MEMOIZES)),
                Some(member),
            );
        }
        for (position, arg) in args.iter().enumerate() {
            if decl.flags.has(Flags::mutates_argument(position)) && self.is_mutable(&arg.ty) {
                self.write(call.operands, arg.root, WriteStyle::Overwrites, None);
            }
        }
        let overwrites_self = decl.flags.has(Flags::MUTATES_SELF) && !decl.flags.has(Flags::MEMOIZES);
        if decl.flags.has(Flags::SETS_STATIC) || (overwrites_self && self.serves_several_tests(member.class)) {
            self.note_from(call.operands, Target::Store(member));
        }
        if decl.value.is_empty() {
            return None;
        }
        let beside = program
            .outline(member.class.file)
            .types
            .iter()
            .zip(0..)
            .map(|(_, index)| ClassId { index, ..member.class });
        let field =
            std::iter::once(member.class).chain(beside).find_map(|class| self.resolver.field(class, &decl.value));
        field.filter(|&field| self.outlives_tests(field)).map(Root::Field).or(call.receiver.root)
    }

    pub(super) fn effects_by_name(&mut self, call: &Invocation<'_>, args: &[Value]) -> Option<Root> {
        // A field that reflection or a generated setter names can be written through it.
        if let Some(field) = self.field_named_in(call, args) {
            let root = Some(Root::Field(field));
            if MUTATORS.changes_receiver(call.name) {
                self.write(call.operands, root, WriteStyle::Overwrites, None);
            }
            return root;
        }
        let root = call.receiver.root.filter(|_| self.is_mutable(&call.receiver.ty));
        if root.is_some() && MUTATORS.changes_receiver(call.name) {
            let is_thread_local = call
                .receiver
                .ty
                .class()
                .is_some_and(|class| self.resolver.program.decl(class).name.ends_with("ThreadLocal"));
            let style = match call.name {
                "remove" if is_thread_local => WriteStyle::Clears,
                "clear" => WriteStyle::Empties,
                name => WriteStyle::memoizing_if(MUTATORS.memoizes(name) || self.is_guarded()),
            };
            self.write(call.operands, root, style, None);
        } else if call.via == Via::Exact
            && let Some(position) = MUTATORS.changed_argument(call.name)
        {
            self.write(call.operands, args.get(position).and_then(|arg| arg.root), WriteStyle::Overwrites, None);
        }
        root.filter(|_| MUTATORS.exposes_receiver(call.name))
    }

    /// The static field in `Type.class.getField("name")`, `setField(Type.class, "name", ..)` or `Type.setName(..)`.
    fn field_named_in(&mut self, call: &Invocation<'_>, args: &[Value]) -> Option<MemberId> {
        let program = self.resolver.program;
        let literal = std::iter::once(&call.receiver).chain(args).find(|value| value.is_class_literal);
        let (class, name) = match literal {
            Some(literal) => {
                (program.class_argument(&literal.ty)?.class()?, args.iter().find_map(|arg| arg.text.clone())?)
            }
            None => (
                call.receiver.ty.class().filter(|class| program.is_own(*class))?,
                decapitalized(call.name.strip_prefix("set")?)?.into(),
            ),
        };
        self.resolver
            .field(class, &name)
            .filter(|field| program.member(*field).is_static() && self.outlives_tests(*field))
    }

    /// A call that matches no known signature: into a library, to a generated member, or on an unknown receiver.
    fn invoke_unknown(&mut self, call: Invocation<'_>, args: Vec<Value>) -> Value {
        let mut result = Ty::Unknown;
        let owner = match call.receiver.ty.bound().clone() {
            Ty::Foreign(foreign) => Owner::Foreign(foreign),
            Ty::From(foreign) => Owner::After(foreign),
            Ty::Class(class, _) => {
                self.note_undeclared(class);
                result = self.generated_result(&call.receiver.ty, class, call.name);
                let foreign = merged(&self.resolver.ancestry(class).foreign).filter(|_| call.name != CONSTRUCTOR);
                foreign.map_or(Owner::Jdk(self.resolver.program.known.object), Owner::Foreign)
            }
            _ => Owner::Unknown,
        };
        let origin = match &owner {
            Owner::Foreign(foreign) | Owner::After(foreign) => Ty::From(foreign.clone()),
            _ => Ty::Unknown,
        };
        for arg in call.args.iter().filter(|arg| matches!(arg, Expr::Lambda { .. } | Expr::MethodReference { .. })) {
            self.function(arg, &origin, &[], &mut Substitution::new());
        }
        let is_missing = matches!(&owner, Owner::Foreign(foreign) if foreign.is_missing);
        if call.name != CONSTRUCTOR && (is_missing || !matches!(call.receiver.ty.bound(), Ty::Foreign(_))) {
            self.note(Target::AnyMethod { name: call.name.into(), arity: Some(call.args.len()) });
        }
        let root = self.effects_by_name(&call, &args);
        self.note_library(owner, call, args);
        Value { root, ..if result.is_known() { result } else { origin }.into() }
    }

    /// The type of the field behind a generated getter.
    fn generated_result(&mut self, receiver: &Ty, class: ClassId, getter: &str) -> Ty {
        let Some(field) = property_name(getter).and_then(|name| self.resolver.field(class, &name)) else {
            return Ty::Unknown;
        };
        let values = self.resolver.seen_through(receiver, field);
        self.resolver.signature(field).result.substitute(&values)
    }

    /// Binds `Type::method` or `object::method`, which is called with `params` if they are known.
    pub(super) fn method_reference(&mut self, object: &Expr, name: &Name, params: Option<&[Ty]>) -> Ty {
        let program = self.resolver.program;
        let operands = self.uses.len();
        let (receiver, via) = self.receiver(object);
        let on_type = via == Via::Exact && !matches!(object, Expr::Super | Expr::Qualified { .. });
        let name = if name == "new" { CONSTRUCTOR } else { name };
        let mut candidates = match receiver.ty.class() {
            Some(class) if name == CONSTRUCTOR => program.declared(class, name).collect(),
            _ => self.methods_of(&receiver.ty, name),
        };
        if let Some(params) = params {
            let takes_receiver = |member: MemberId| {
                on_type && program.member(member).kind == MemberKind::Method && !program.member(member).is_static()
            };
            candidates.retain(|member| {
                params
                    .len()
                    .checked_sub(takes_receiver(*member).into())
                    .is_some_and(|arity| program.member(*member).accepts(arity))
            });
        }
        let call = Invocation {
            via: if on_type { Via::Object } else { via },
            receiver,
            name,
            type_args: &[],
            args: &[],
            operands,
        };
        let args: Vec<Value> = params.unwrap_or(&[Ty::Unknown]).iter().cloned().map(Value::from).collect();
        if candidates.is_empty() {
            if !matches!(call.receiver.ty.bound(), Ty::Foreign(_) | Ty::Array(_)) {
                self.note(Target::AnyMethod { name: name.into(), arity: None });
            }
            return self.invoke_unknown(call, args).ty;
        }
        let mut result = Ty::Null;
        for &member in &candidates {
            self.effects(member, &call, &[]);
            self.note_call(member, &call.receiver.ty, call.via);
            let declared =
                if name == CONSTRUCTOR { &call.receiver.ty } else { &self.resolver.signature(member).result };
            let mut is_generic = false;
            declared.for_each_part(&mut |part| is_generic |= matches!(part, Ty::Var(..)));
            result = result.or(&if is_generic {
                declared.class().filter(|_| !matches!(declared, Ty::Var(..))).map(Ty::of).unwrap_or_default()
            } else {
                declared.clone()
            });
        }
        if let Some(member) = candidates.iter().find(|member| !program.is_own(member.class)) {
            let receiver = if on_type { args.first().cloned().unwrap_or_default() } else { call.receiver.clone() };
            self.note_library(Owner::Jdk(member.class), Invocation { receiver, ..call }, args);
        }
        result
    }

    fn infer(&mut self, member: MemberId, call: &Invocation<'_>, args: &[Value]) -> Inference {
        let program = self.resolver.program;
        let decl = program.member(member);
        let is_diamond = decl.kind == MemberKind::Constructor && call.receiver.ty.args().is_empty();
        let mut given = self.resolver.seen_through(&call.receiver.ty, member);
        let mut vars = self.resolver.signature(member).vars.clone();
        if is_diamond {
            vars.extend(given.drain(..).map(|(var, _)| var));
        } else if call.type_args.len() == vars.len() {
            given.extend(
                vars.drain(..)
                    .zip(call.type_args)
                    .map(|(var, written)| (var, self.resolver.resolve(self.site, written))),
            );
        }
        let passes_array =
            args.len() == decl.params.len() && args.last().is_some_and(|last| matches!(last.ty.bound(), Ty::Array(_)));
        let spreads = decl.flags.has(Flags::VARARGS) && !passes_array;
        let mut inference = Inference { member, spreads, given, vars, inferred: Substitution::new() };
        if !inference.vars.is_empty() {
            let is_typed =
                |position: &usize| !matches!(call.args[*position], Expr::Lambda { .. } | Expr::MethodReference { .. });
            for position in (0..args.len()).filter(is_typed) {
                let param = self.resolver.parameter(member, position, spreads);
                self.unify(param, &args[position].ty, &inference.vars, &mut inference.inferred);
            }
        }
        inference
    }

    fn expected(&mut self, inference: &Inference, position: usize) -> Ty {
        self.resolver.parameter(inference.member, position, inference.spreads).substitute(&inference.given)
    }

    fn result(&mut self, inference: &Inference) -> Ty {
        let member = inference.member;
        let values = with_unknowns(&inference.vars, &inference.inferred);
        match self.resolver.program.member(member).kind {
            MemberKind::Constructor => self.resolver.this_type(member.class).substitute(&values),
            // The receiver's arguments may themselves be variables of the same name, as in a recursive call.
            _ => self.resolver.signature(member).result.substitute(&[&inference.given[..], &values[..]].concat()),
        }
    }
}

/// What is known about the type variables of one call.
struct Inference {
    member: MemberId,
    /// Whether the last arguments are collected into an array.
    spreads: bool,
    /// Values that the receiver and explicit type arguments give.
    given: Substitution,
    /// Variables that are left to inference.
    vars: SmallVec<[u64; 2]>,
    inferred: Substitution,
}

pub(super) fn with_unknowns(vars: &[u64], inferred: &Substitution) -> Substitution {
    let value = |var: u64| inferred.iter().find(|(id, ty)| *id == var && *ty != Ty::Null).map(|(_, ty)| ty.clone());
    vars.iter().map(|&var| (var, value(var).unwrap_or_default())).collect()
}

/// One foreign class that stands for any of several.
pub(super) fn merged(owners: &[Arc<Foreign>]) -> Option<Arc<Foreign>> {
    match owners {
        [] => None,
        [only] => Some(only.clone()),
        _ => Some(Arc::new(Foreign {
            names: owners.iter().flat_map(|owner| owner.names.iter().cloned()).collect(),
            is_missing: owners.iter().any(|owner| owner.is_missing),
            args: Default::default(),
        })),
    }
}

/// `name` for `getName` and `isName`.
pub fn property_name(getter: &str) -> Option<String> {
    decapitalized(getter.strip_prefix("get").or_else(|| getter.strip_prefix("is"))?)
}

fn decapitalized(name: &str) -> Option<String> {
    let mut rest = name.chars();
    let first = rest.next().filter(|first| first.is_uppercase())?;
    Some(first.to_lowercase().chain(rest).collect())
}
