//! Binds Groovy's calls and properties, which are looked up by name at run time.
//!
//! A declared type narrows the search, since the runtime enforces it. Type arguments are not enforced, so no type
//! is inferred from them. Whatever a known type does not declare may be anyone's member of that name.

use smallvec::SmallVec;

use super::binder::Binder;
use super::calls::{Invocation, Via, merged};
use super::fields::Meaning;
use super::names::join;
use super::overloads::Candidates;
use super::ty::{ClassId, Foreign, MemberId, Ty};
use super::uses::{Owner, Target, Value, WriteStyle};
use crate::syntax::{
    CONSTRUCTOR, Call, Expr, Flags, MUTATORS, MemberKind, Name, New, Primitive, TypeKind, accessor_name,
    looks_like_class,
};

/// Stands for every field and accessor, as [`Target::AnyField`] names them.
pub const ANY_PROPERTY: &str = "*";

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Write,
    Both,
}

/// What a member is looked for in.
#[derive(Clone)]
struct Receiver {
    value: Value,
    via: Via,
    /// Whether it is a class rather than an instance.
    is_static: bool,
}

fn accessors(property: &str, access: Access) -> SmallVec<[String; 3]> {
    let verbs = [("get", access != Access::Write), ("is", access != Access::Write), ("set", access != Access::Read)];
    verbs.into_iter().filter(|(_, applies)| *applies).map(|(verb, _)| accessor_name(verb, property)).collect()
}

/// Whether the expression is, or is a part of, some object's metaclass.
fn is_metaclass(expr: &Expr) -> bool {
    match expr {
        Expr::Name(name) => name == "metaClass",
        Expr::Field { object, name } => name == "metaClass" || is_metaclass(object),
        Expr::Call(call) => call.name == "getMetaClass",
        _ => false,
    }
}

impl Binder<'_> {
    /// `None` for what is bound as in Java.
    pub(super) fn dynamic_value(&mut self, expr: &Expr) -> Option<Value> {
        Some(match expr {
            Expr::Name(_) | Expr::CaseName(_) | Expr::Field { .. } => {
                let meaning = self.dynamic_meaning(expr, Access::Read);
                self.as_value(meaning)
            }
            Expr::Type(ty) => self.class_literal(ty),
            Expr::Call(call) => self.dynamic_call(call),
            Expr::New(new) => self.dynamic_creation(new),
            Expr::MethodReference { object, name } => {
                let (operands, mut receiver) = (self.uses.len(), self.dynamic_receiver(object));
                if receiver.is_static && name != "new" {
                    receiver.via = Via::Object;
                }
                let name = if name == "new" { CONSTRUCTOR } else { name };
                self.send(&receiver, name, &[Expr::Spread(Vec::new())], &[Value::default()], operands);
                self.closure_type()
            }
            Expr::Lambda { .. } => {
                self.closure_depth += 1;
                self.function(expr, &Ty::Unknown, &[], &mut Default::default());
                self.closure_depth -= 1;
                self.closure_type()
            }
            Expr::Assign { target, value, reads } if !matches!(**target, Expr::Local { .. } | Expr::OwnField(_)) => {
                let operands = self.uses.len();
                let assigned = self.assigned(target, if *reads { Access::Both } else { Access::Write });
                let given = self.value_for(value, &assigned.ty);
                self.write(operands, assigned.root, WriteStyle::memoizing_if(!reads && self.is_guarded()), None);
                self.note_metaclass_edit(target, operands);
                Value { root: assigned.root, ..given.ty.into() }
            }
            _ => return None,
        })
    }

    fn assigned(&mut self, target: &Expr, access: Access) -> Value {
        match target {
            // The runtime keeps metaclasses, so editing one calls nothing of the class that it describes.
            Expr::Field { object, name } if name == "metaClass" => {
                Value { root: self.value(object).root, ..Value::default() }
            }
            Expr::Field { object, .. } if is_metaclass(object) => self.assigned(object, Access::Read),
            _ => {
                let meaning = self.dynamic_meaning(target, access);
                self.as_value(meaning)
            }
        }
    }

    fn closure_type(&self) -> Value {
        Ty::foreign(vec![Name::new_static("groovy.lang.Closure")], false).into()
    }

    /// A list, a map or a closure becomes an instance of the class that is expected of it.
    pub(super) fn note_coercion(&mut self, given: &Ty, expected: &Ty) {
        let program = self.resolver.program;
        let Some(class) = expected.class().filter(|class| program.is_own(*class)) else { return };
        if given.is_known() && *given != Ty::Null && given.class().is_none_or(|given| !program.is_own(given)) {
            self.note(Target::Coerced(class));
        }
    }

    fn as_value(&mut self, meaning: Meaning) -> Value {
        match meaning {
            Meaning::Value(value) => value,
            Meaning::Type(ty) => self.class_value(ty),
            Meaning::Package(path) => {
                // Not a package after all, but a chain of properties of something unknown.
                let unknown = Receiver { value: Value::default(), via: Via::Object, is_static: false };
                path.split('.').for_each(|name| drop(self.property(&unknown, name, Access::Both)));
                self.unresolved_value(&path)
            }
        }
    }

    fn dynamic_receiver(&mut self, object: &Expr) -> Receiver {
        let via = match object {
            Expr::Super | Expr::Qualified { is_super: true, .. } => Via::Exact,
            Expr::This | Expr::Qualified { .. } => Via::This,
            _ => Via::Object,
        };
        let meaning = self.dynamic_meaning(object, Access::Read);
        self.as_receiver(meaning, via)
    }

    fn as_receiver(&mut self, meaning: Meaning, via: Via) -> Receiver {
        match meaning {
            Meaning::Type(ty) => Receiver { value: ty.into(), via: Via::Exact, is_static: true },
            other => Receiver { value: self.as_value(other), via, is_static: false },
        }
    }

    fn dynamic_meaning(&mut self, expr: &Expr, access: Access) -> Meaning {
        match expr {
            Expr::Name(name) | Expr::CaseName(name) => self.bare_name(name, access),
            Expr::Field { object, name } => match self.dynamic_meaning(object, Access::Read) {
                Meaning::Type(ty) if name == "class" => Meaning::Value(self.class_value(ty)),
                Meaning::Type(ty) if self.names_inner_class(&ty, name) => {
                    Meaning::Type(self.resolver.inner_or_foreign(&ty, name))
                }
                Meaning::Package(package) => match self.resolver.qualified(self.site.file, &join(&package, name)) {
                    ty if ty.class().is_some() || (looks_like_class(name) && package.contains('.')) => {
                        Meaning::Type(ty)
                    }
                    _ => Meaning::Package(join(&package, name)),
                },
                other => {
                    let receiver =
                        self.as_receiver(other, if matches!(**object, Expr::This) { Via::This } else { Via::Object });
                    Meaning::Value(self.property(&receiver, name, access))
                }
            },
            Expr::Type(ty) => Meaning::Type(self.mention(ty)),
            other => Meaning::Value(self.value(other)),
        }
    }

    fn bare_name(&mut self, name: &Name, access: Access) -> Meaning {
        let names = accessors(name, access);
        let owner = self.owners(name, |this, class, name| {
            this.resolver.field(class, name).is_some()
                || accessors(name, access).iter().any(|method| !this.resolver.methods(class, method).is_empty())
        });
        // A class's name is resolved when compiling; any other may be a delegate's property.
        let ty = owner.is_none().then(|| self.resolver.simple_name(self.site, name)).flatten();
        match (owner, ty) {
            (Some((receiver, member)), _) => {
                let value = self.property(&receiver, &member, access);
                if self.closure_depth > 0 {
                    names
                        .iter()
                        .map(Name::new)
                        .chain([name.clone()])
                        .for_each(|name| self.note(Target::AnyField(name)));
                }
                Meaning::Value(value)
            }
            (_, Some(ty)) => Meaning::Type(ty),
            _ if looks_like_class(name) => {
                self.note(Target::AnyField(name.clone()));
                Meaning::Type(self.resolver.class_named(self.site, name))
            }
            _ => Meaning::Package(name.clone()),
        }
    }

    /// The innermost class, or else the static import, that `has` a member; with the member's own name.
    fn owners(&mut self, name: &str, has: impl Fn(&mut Self, ClassId, &str) -> bool) -> Option<(Receiver, Name)> {
        for class in self.resolver.program.enclosing(self.class()) {
            if has(self, class, name) {
                return Some((Receiver { value: self.this(class), via: Via::This, is_static: false }, name.into()));
            }
        }
        let imported = self
            .static_imports(name)
            .into_iter()
            .find(|(ty, member)| ty.class().is_some_and(|class| has(self, class, member)));
        imported.map(|(ty, member)| (Receiver { value: ty.into(), via: Via::Exact, is_static: true }, member))
    }

    fn property(&mut self, receiver: &Receiver, name: &str, access: Access) -> Value {
        let (program, operands) = (self.resolver.program, self.uses.len());
        let field = receiver.value.ty.class().and_then(|class| self.resolver.field(class, name));
        let mut found = field.map(|field| self.read(receiver.value.clone(), field));
        // A grammar can mistake a call for a property, so a method of that name counts too.
        for method in accessors(name, access).iter().map(String::as_str).chain([name]) {
            let arity = usize::from(method.starts_with("set") && method != name);
            let mut candidates = self.candidates(receiver, method);
            candidates.retain(|candidate| {
                if method == name { program.is_own(candidate.class) } else { program.member(*candidate).accepts(arity) }
            });
            self.note(Target::Dynamic(method.into()));
            if !candidates.is_empty() {
                let call = Invocation::dynamic(receiver.value.clone(), receiver.via, method, operands);
                let result = self.call_each(&candidates, call, &[Value::default()][..arity]);
                found =
                    found.or((arity == 0 && method != name).then_some(result)).or((arity == 1).then(Value::default));
            }
        }
        if let Some(value) = found {
            return Value { ty: erased(value.ty), ..value };
        }
        let mut result = Value::default();
        for method in accessors(name, access) {
            result = self.send_unknown(receiver, &method, &[], operands, "propertyMissing");
        }
        self.note(Target::AnyField(name.into()));
        let field = receiver
            .value
            .ty
            .class()
            .filter(|class| name == "instance" && receiver.is_static && program.is_own(*class));
        Value { root: receiver.value.root, ..field.map_or(result, |singleton| Ty::of(singleton).into()) }
    }

    fn dynamic_call(&mut self, call: &Call) -> Value {
        let operands = self.uses.len();
        if let Some(edited @ Expr::Field { .. }) = call.object.as_ref().filter(|_| call.name == "leftShift")
            && is_metaclass(edited)
        {
            let root = self.assigned(edited, Access::Write).root;
            call.args.iter().for_each(|arg| drop(self.value(arg)));
            self.write(operands, root, WriteStyle::Overwrites, None);
            self.note_metaclass_edit(edited, operands);
            return Value::default();
        }
        let explicit = call.object.as_ref().map(|object| self.dynamic_receiver(object));
        let bind = |arg: &Expr| {
            self.element_root = explicit
                .as_ref()
                .and_then(|receiver| receiver.value.root)
                .filter(|_| matches!(arg, Expr::Lambda { .. }));
            self.value(arg)
        };
        let args: Vec<Value> = call.args.iter().map(bind).collect();
        let result = match explicit {
            Some(receiver) => self.send(&receiver, &call.name, &call.args, &args, operands),
            None => self.unqualified_send(call, &args, operands),
        };
        let edits = |object: &Expr| is_metaclass(object) && MUTATORS.changes_receiver(&call.name);
        if ["metaClass", "mixin", "setMetaClass"].contains(&call.name.as_str())
            || call.object.as_ref().is_some_and(edits)
        {
            self.note_from(operands, Target::MetaclassEdit(None));
        }
        result
    }

    fn note_metaclass_edit(&mut self, target: &Expr, operands: usize) {
        if is_metaclass(target) {
            let member = match target {
                Expr::Field { name, .. }
                    if ![
                        "metaClass",
                        "constructor",
                        "methodMissing",
                        "propertyMissing",
                        "invokeMethod",
                        "getProperty",
                    ]
                    .contains(&name.as_str()) =>
                {
                    Some(name.clone())
                }
                _ => None,
            };
            self.note_from(operands, Target::MetaclassEdit(member));
        }
    }

    fn unqualified_send(&mut self, call: &Call, args: &[Value], operands: usize) -> Value {
        let has = |this: &mut Self, class, name: &str| {
            !this.resolver.methods(class, name).is_empty() || this.resolver.field(class, name).is_some()
        };
        let Some((receiver, name)) = self.owners(&call.name, has) else {
            self.note_undeclared_around();
            self.note(Target::Dynamic(call.name.clone()));
            let this = Receiver { value: Value::default(), via: Via::Object, is_static: false };
            let Some(foreign) = self.foreign_owner(&call.name) else {
                return self.send_unknown(&this, &call.name, args, operands, "methodMissing");
            };
            self.note_missing(&call.name, "methodMissing");
            let owner = Receiver { value: Ty::Foreign(foreign).into(), ..this };
            return self.send_unknown(&owner, &call.name, args, operands, "methodMissing");
        };
        let result = self.send(&receiver, &name, &call.args, args, operands);
        if self.closure_depth == 0 {
            return result;
        }
        self.note(Target::AnyMethod { name: call.name.clone(), arity: None });
        Value { root: result.root, ..Value::default() }
    }

    fn candidates(&mut self, receiver: &Receiver, name: &str) -> Candidates {
        let program = self.resolver.program;
        let Some(class) = receiver.value.ty.class() else { return Candidates::new() };
        if name == CONSTRUCTOR {
            return program.declared(class, name).collect();
        }
        let mut candidates = self.resolver.methods(class, name);
        // A class's name also stands for its `Class` object.
        if receiver.is_static && receiver.via == Via::Exact {
            candidates.retain(|candidate| program.member(*candidate).is_static());
        }
        candidates
    }

    fn send(&mut self, receiver: &Receiver, name: &str, written: &[Expr], args: &[Value], operands: usize) -> Value {
        let program = self.resolver.program;
        self.note(Target::Dynamic(name.into()));
        let all = self.candidates(receiver, name);
        let is_spread = written.iter().any(|arg| matches!(arg, Expr::Spread(_)));
        let mut fitting = all.clone();
        fitting.retain(|method| {
            is_spread || (program.member(*method).accepts(args.len()) && self.may_take(*method, written, args))
        });
        let holds_closure =
            receiver.value.ty.class().and_then(|class| self.resolver.field(class, name)).filter(|_| fitting.is_empty());
        if let Some(field) = holds_closure {
            self.read(receiver.value.clone(), field);
            self.note(Target::AnyMethod { name: Name::new_static("call"), arity: None });
        }
        let call = Invocation::dynamic(receiver.value.clone(), receiver.via, name, operands);
        if !fitting.is_empty() {
            return self.call_each(&fitting, call, args);
        }
        // The runtime also pads with null, spreads a list and coerces; or else the call is someone else's.
        let own: Candidates = all.into_iter().filter(|method| program.is_own(method.class)).collect();
        self.call_each(&own, call, args);
        self.send_unknown(receiver, name, args, operands, "methodMissing")
    }

    /// False only where an argument's class is certain and no coercion makes it fit.
    fn may_take(&mut self, method: MemberId, written: &[Expr], args: &[Value]) -> bool {
        let program = self.resolver.program;
        if program.member(method).flags.has(Flags::VARARGS) || program.member(method).params.len() != args.len() {
            return true;
        }
        let params = &self.resolver.signature(method).params;
        written.iter().zip(args).zip(params).all(|((written, arg), param)| {
            let is_plain_class =
                |class: &ClassId| program.is_own(*class) && program.decl(*class).kind != TypeKind::Enum;
            match (written, arg.ty.class(), param.class()) {
                (Expr::New(_), Some(given), Some(wanted)) => {
                    self.resolver.ancestry(given).contains(wanted) || self.resolver.ancestry(given).is_open()
                }
                (Expr::Literal(_), ..) => {
                    *param != program.string() && !param.class().as_ref().is_some_and(is_plain_class)
                }
                (Expr::Text(_), ..) => {
                    program.unboxed(param).is_none_or(|primitive| primitive == Primitive::Char)
                        && !param.class().as_ref().is_some_and(is_plain_class)
                }
                _ => true,
            }
        })
    }

    fn call_each(&mut self, methods: &[MemberId], call: Invocation<'_>, args: &[Value]) -> Value {
        let program = self.resolver.program;
        let (mut ty, mut root) = (Ty::Null, None);
        for &method in methods {
            root = root.or(self.effects(method, &call, args));
            self.note_call(method, &call.receiver.ty, call.via);
            ty = ty.or(&erased(self.resolver.signature(method).result.clone()));
            for (position, arg) in args.iter().enumerate() {
                let expected = self.resolver.parameter(method, position, false);
                self.note_supplied(&arg.ty, expected);
                if matches!(arg.ty, Ty::Foreign(_)) {
                    self.note(Target::Mention(expected.clone()));
                }
            }
        }
        if let Some(receiver) =
            call.receiver.ty.class().filter(|class| program.is_own(*class) && call.via != Via::Exact)
        {
            self.note(Target::Overloads { receiver, name: call.name.into() });
        }
        if let Some(method) = methods.iter().find(|method| !program.is_own(method.class)) {
            // A class of ours may add an overload, such as `equals` for its own type.
            if !call.receiver.ty.class().is_some_and(|class| program.is_own(class))
                && self.is_mutable(&call.receiver.ty)
                && call.via == Via::Object
            {
                self.note(Target::AnyMethod { name: call.name.into(), arity: None });
            }
            self.note_library(Owner::Jdk(method.class), call, args.to_vec());
        }
        Value { root, ..if ty == Ty::Null { Ty::Unknown } else { ty }.into() }
    }

    fn note_missing(&mut self, name: &str, hook: &'static str) {
        for name in [name.into(), Name::new_static(hook), smol_str::format_smolstr!("$static_{hook}")] {
            self.note(Target::AnyMethod { name, arity: None });
        }
    }

    /// A member that the receiver's type does not declare. `hook` is the method that is called when nobody does.
    fn send_unknown(
        &mut self,
        receiver: &Receiver,
        name: &str,
        args: &[Value],
        operands: usize,
        hook: &'static str,
    ) -> Value {
        let program = self.resolver.program;
        let ty = receiver.value.ty.bound().clone();
        let own = ty.class().filter(|class| program.is_own(*class));
        own.iter().for_each(|class| self.note_undeclared(*class));
        if receiver.is_static && name != CONSTRUCTOR && ty.class().is_some_and(|class| class != program.known.class) {
            let class = Receiver { value: self.class_value(ty.clone()), via: Via::Object, is_static: false };
            let (call, candidates) =
                (Invocation::dynamic(class.value.clone(), Via::Object, name, operands), self.candidates(&class, name));
            if !candidates.is_empty() {
                return self.call_each(&candidates, call, args);
            }
        }
        if self.is_mutable(&ty) && !(receiver.is_static && own.is_none()) && name != CONSTRUCTOR {
            self.note_missing(name, hook);
        }
        let is_computed = |key: &Value| key.text.is_none() && (!key.ty.is_known() || key.ty == program.string());
        let is_indexed = ["getAt", "putAt"].contains(&name)
            && (own.is_some() || !ty.is_known() || ty.class() == Some(program.known.object));
        if is_indexed || ["getProperty", "setProperty", "hasProperty"].contains(&name) {
            match args.first() {
                Some(Value { text: Some(key), .. }) => accessors(key, Access::Both)
                    .iter()
                    .map(Name::new)
                    .chain([key.clone()])
                    .for_each(|name| self.note(Target::AnyField(name))),
                Some(key) if is_computed(key) => self.note(Target::AnyField(Name::new_static(ANY_PROPERTY))),
                _ => {}
            }
        }
        let inherited: Option<std::sync::Arc<Foreign>> =
            own.and_then(|class| merged(&self.resolver.ancestry(class).foreign));
        let (owner, origin) = match (ty, inherited.filter(|_| name != CONSTRUCTOR)) {
            (Ty::Foreign(foreign), _) | (_, Some(foreign)) => (Owner::Foreign(foreign.clone()), Ty::From(foreign)),
            (Ty::From(foreign), _) => (Owner::After(foreign.clone()), Ty::From(foreign)),
            (Ty::Unknown, _) => (Owner::Unknown, Ty::Unknown),
            _ => (Owner::Jdk(program.known.object), Ty::Unknown),
        };
        let call = Invocation::dynamic(receiver.value.clone(), receiver.via, name, operands);
        let root = self.effects_by_name(&call, args);
        self.note_library(owner, call, args.to_vec());
        Value { root, ..origin.into() }
    }

    fn dynamic_creation(&mut self, new: &New) -> Value {
        let operands = self.uses.len();
        new.outer.iter().for_each(|outer| drop(self.value(outer)));
        let ty = self.mention(&new.ty);
        self.dynamic_construct(&ty, &new.args, operands);
        self.created(new, ty)
    }

    pub(super) fn dynamic_construct(&mut self, ty: &Ty, written: &[Expr], operands: usize) {
        let args: Vec<Value> = written.iter().map(|arg| self.value(arg)).collect();
        let receiver = Receiver { value: ty.clone().into(), via: Via::Exact, is_static: true };
        let is_named = |arg: &Expr| matches!(arg, Expr::Entry { .. });
        let map = self.resolver.qualified(self.site.file, "java.util.Map");
        let takes_map = written.iter().any(is_named)
            || matches!(&args[..], [only] if !only.ty.is_known() || only.ty.class() == map.class());
        // Named arguments reach a constructor as one map, or else set properties after the plain one.
        self.send(
            &receiver,
            CONSTRUCTOR,
            if written.iter().any(is_named) { const { &[Expr::Spread(Vec::new())] } } else { written },
            &args,
            operands,
        );
        let has_plain = ty.class().is_some_and(|class| self.resolver.program.is_own(class));
        if !(takes_map && has_plain) {
            return;
        }
        let instance = Receiver { is_static: false, via: Via::Object, ..receiver.clone() };
        let entries = written
            .iter()
            .flat_map(|arg| if let Expr::Array { parts, .. } = arg { &parts[..] } else { std::slice::from_ref(arg) });
        let mut plain = self.candidates(&receiver, CONSTRUCTOR);
        plain.retain(|constructor| {
            self.resolver.program.member(*constructor).accepts(0)
                && self.resolver.program.member(*constructor).kind == MemberKind::Constructor
        });
        for entry in entries.filter(|_| !plain.is_empty()) {
            match entry {
                Expr::Entry { key, .. } if !key.is_empty() => drop(self.property(&instance, key, Access::Write)),
                _ => self.note(Target::AnyField(Name::new_static(ANY_PROPERTY))),
            }
        }
        plain.into_iter().for_each(|constructor| self.note(Target::Call(constructor)));
    }
}

/// Keeps what the runtime enforces.
fn erased(ty: Ty) -> Ty {
    match ty {
        Ty::Class(class, _) => Ty::of(class),
        Ty::Var(..) | Ty::AtLeast(_) | Ty::Primitive(Primitive::Void) => Ty::Unknown,
        other => other,
    }
}
