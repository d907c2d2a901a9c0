//! Infers the type variables of one call.

use smallvec::SmallVec;

use super::binder::Binder;
use super::calls::Invocation;
use super::ty::{MemberId, Substitution, Ty};
use super::uses::Value;
use crate::syntax::{Flags, MemberKind};

/// What is known about the type variables of one call.
pub(super) struct Inference {
    member: MemberId,
    /// Whether the last arguments are collected into an array.
    spreads: bool,
    /// Values that the receiver and explicit type arguments give.
    given: Substitution,
    /// Variables that are left to inference.
    pub vars: SmallVec<u64, 2>,
    pub inferred: Substitution,
}

pub(super) fn with_unknowns(vars: &[u64], inferred: &Substitution) -> Substitution {
    let value = |var: u64| inferred.iter().find(|(id, ty)| *id == var && *ty != Ty::Null).map(|(_, ty)| ty.clone());
    vars.iter().map(|&var| (var, value(var).unwrap_or_default())).collect()
}

impl Binder<'_> {
    pub(super) fn infer(&mut self, member: MemberId, call: &Invocation<'_>, args: &[Value]) -> Inference {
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
            let is_typed = |position: &usize| !call.args[*position].is_function();
            for position in (0..args.len()).filter(is_typed) {
                let param = self.resolver.parameter(member, position, spreads);
                self.unify(param, &args[position].ty, &inference.vars, &mut inference.inferred);
            }
        }
        inference
    }

    pub(super) fn expected(&mut self, inference: &Inference, position: usize) -> Ty {
        self.resolver.parameter(inference.member, position, inference.spreads).substitute(&inference.given)
    }

    pub(super) fn result(&mut self, inference: &Inference) -> Ty {
        let member = inference.member;
        let values = with_unknowns(&inference.vars, &inference.inferred);
        match self.resolver.program.member(member).kind {
            MemberKind::Constructor => self.resolver.this_type(member.class).substitute(&values),
            // The receiver's arguments may themselves be variables of the same name, as in a recursive call.
            _ => self.resolver.signature(member).result.substitute(&[&inference.given[..], &values[..]].concat()),
        }
    }
}
