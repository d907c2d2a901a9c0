//! Binds a call to every method that the runtime may choose for it.

use super::metaclasses::is_metaclass;
use super::properties::accessors;
use super::{ANY_PROPERTY, Access, Receiver, erased};
use crate::resolve::binder::Binder;
use crate::resolve::calls::{Invocation, Via, merged};
use crate::resolve::overloads::Candidates;
use crate::resolve::ty::{ClassId, Foreign, MemberId, Ty};
use crate::resolve::uses::{Owner, Target, Value, WriteStyle};
use crate::syntax::{CONSTRUCTOR, Call, Expr, Flags, MUTATORS, Name, Primitive, TypeKind};

impl Binder<'_> {
    pub(super) fn dynamic_call(&mut self, call: &Call) -> Value {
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

    pub(super) fn candidates(&mut self, receiver: &Receiver, name: &str) -> Candidates {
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

    pub(super) fn send(
        &mut self,
        receiver: &Receiver,
        name: &str,
        written: &[Expr],
        args: &[Value],
        operands: usize,
    ) -> Value {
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

    pub(super) fn call_each(&mut self, methods: &[MemberId], call: Invocation<'_>, args: &[Value]) -> Value {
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
    pub(super) fn send_unknown(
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
}
