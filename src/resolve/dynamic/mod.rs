//! Binds Groovy's calls and properties, which are looked up by name at run time.
//!
//! A declared type narrows the search, since the runtime enforces it. Type arguments are not enforced, so no type
//! is inferred from them. Whatever a known type does not declare may be anyone's member of that name.

mod metaclasses;
mod properties;
mod sends;

use super::binder::Binder;
use super::calls::Via;
use super::fields::Meaning;
use super::ty::Ty;
use super::uses::{Target, Value, WriteStyle};
use crate::syntax::{CONSTRUCTOR, Expr, MemberKind, Name, New, Primitive};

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
                self.functions.push(operands..self.uses.len());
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
