//! Binds calls, creations, lambdas and method references.

use std::sync::Arc;

use smallvec::SmallVec;

use super::binder::Binder;
use super::fields::Meaning;
use super::overloads::{Argument, Candidates};
use super::ty::{ClassId, Foreign, MemberId, Substitution, Ty};
use super::uses::{LibraryCall, Owner, Target, Value};
use crate::syntax::{CONSTRUCTOR, Call, Expr, MemberKind, Name, New, TypeRef};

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
    pub type_args: &'a [TypeRef],
    pub args: &'a [Expr],
    /// Where the uses of the receiver and the arguments start.
    pub operands: usize,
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
        let args: Vec<Value> =
            call.args.iter().map(|arg| if arg.is_function() { Value::default() } else { self.value(arg) }).collect();
        let shape = |(arg, value): (&Expr, &Value)| match arg {
            Expr::Lambda { params, .. } => Argument::Function(Some(params.len())),
            Expr::MethodReference { .. } => Argument::Function(None),
            _ => Argument::Typed(value.ty.clone()),
        };
        let shapes: SmallVec<Argument, 4> = call.args.iter().zip(&args).map(shape).collect();
        let chosen = self.resolver.choose(self.site.file, candidates, &shapes);
        if chosen.is_empty() {
            return self.invoke_unknown(call, args);
        }
        let mut inferences: SmallVec<_, 1> = chosen.iter().map(|&member| self.infer(member, &call, &args)).collect();
        for (position, arg) in call.args.iter().enumerate().filter(|(_, arg)| arg.is_function()) {
            let mut targets =
                inferences.iter().map(|inference| self.expected(inference, position)).collect::<SmallVec<Ty, 1>>();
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
        for arg in call.args.iter().filter(|arg| arg.is_function()) {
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

pub(super) fn decapitalized(name: &str) -> Option<String> {
    let mut rest = name.chars();
    let first = rest.next().filter(|first| first.is_uppercase())?;
    Some(first.to_lowercase().chain(rest).collect())
}
