//! Chooses among overloads. Where a type is unknown, every overload that may apply is kept.

use smallvec::SmallVec;

use super::names::Resolver;
use super::ty::{MemberId, Ty};
use crate::syntax::{Flags, Primitive};

/// An argument as far as choosing an overload needs it.
pub(super) enum Argument {
    Typed(Ty),
    /// A lambda with that many parameters, or a method reference.
    Function(Option<usize>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    No,
    Maybe,
    Yes,
}

impl From<bool> for Fit {
    fn from(fits: bool) -> Self {
        if fits { Self::Yes } else { Self::No }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Strict,
    Boxing,
    Varargs,
}

pub(super) type Candidates = SmallVec<MemberId, 4>;

impl<'p> Resolver<'p> {
    /// The candidates that a call from `file` may bind to.
    pub(super) fn choose(&mut self, file: u32, mut candidates: Candidates, args: &[Argument]) -> Candidates {
        candidates.retain(|candidate| self.program.member(*candidate).accepts(args.len()));
        if candidates.len() <= 1 {
            return candidates;
        }
        let mut chosen = Candidates::new();
        for phase in [Phase::Strict, Phase::Boxing, Phase::Varargs] {
            let fit = |this: &mut Self, candidate| {
                this.applicability(candidate, args, phase).min(this.access(file, candidate))
            };
            let fits: SmallVec<_, 8> = candidates.iter().map(|&candidate| (candidate, fit(self, candidate))).collect();
            let certain = || fits.iter().filter(|(_, fit)| *fit == Fit::Yes).map(|(candidate, _)| *candidate);
            for &(candidate, _) in fits.iter().filter(|(_, fit)| *fit != Fit::No) {
                let is_beaten = certain().any(|other| {
                    other != candidate
                        && self.is_as_specific(other, candidate, args.len(), phase)
                        && !self.is_as_specific(candidate, other, args.len(), phase)
                });
                if !is_beaten && !chosen.contains(&candidate) {
                    chosen.push(candidate);
                }
            }
            if certain().next().is_some() {
                break;
            }
        }
        if chosen.is_empty() { candidates } else { chosen }
    }

    fn access(&self, file: u32, member: MemberId) -> Fit {
        let flags = self.program.member(member).flags;
        let in_package = || self.program.outline(file).package == self.program.outline(member.class.file).package;
        match () {
            () if flags.has(Flags::PUBLIC) || member.class.file == file => Fit::Yes,
            () if flags.has(Flags::PRIVATE) => Fit::No,
            () if in_package() => Fit::Yes,
            () if flags.has(Flags::PROTECTED) => Fit::Maybe,
            () => Fit::No,
        }
    }

    /// The type of the parameter that takes the argument at `position`.
    pub(super) fn parameter(&mut self, member: MemberId, position: usize, spreads: bool) -> &'p Ty {
        let params = &self.signature(member).params;
        match params.last() {
            Some(Ty::Array(element)) if spreads && position + 1 >= params.len() => element,
            _ => params.get(position).unwrap_or(&Ty::Unknown),
        }
    }

    fn applicability(&mut self, member: MemberId, args: &[Argument], phase: Phase) -> Fit {
        let decl = self.program.member(member);
        if !(if phase == Phase::Varargs { decl.flags.has(Flags::VARARGS) } else { decl.params.len() == args.len() }) {
            return Fit::No;
        }
        let mut worst = Fit::Yes;
        for (position, arg) in args.iter().enumerate() {
            let param = self.parameter(member, position, phase == Phase::Varargs);
            worst = worst.min(match arg {
                Argument::Typed(ty) => {
                    let certainty = erasure_tells(ty, param, &self.signature(member).vars);
                    self.converts(ty, param, phase != Phase::Strict).min(certainty)
                }
                Argument::Function(arity) => self.takes_function(param, *arity),
            });
            if worst == Fit::No {
                break;
            }
        }
        worst
    }

    fn takes_function(&mut self, param: &Ty, arity: Option<usize>) -> Fit {
        match param {
            Ty::Class(class, _) => match self.functional_method(*class) {
                Some(method) if arity.is_none_or(|arity| self.program.member(method).params.len() == arity) => {
                    Fit::Maybe
                }
                None if self.ancestry(*class).is_open() => Fit::Maybe,
                _ => Fit::No,
            },
            Ty::Primitive(_) | Ty::Array(_) => Fit::No,
            _ => Fit::Maybe,
        }
    }

    fn is_as_specific(&mut self, first: MemberId, second: MemberId, arity: usize, phase: Phase) -> bool {
        let spreads = phase == Phase::Varargs;
        (0..arity + usize::from(spreads)).all(|position| {
            let (ours, theirs) = (self.parameter(first, position, spreads), self.parameter(second, position, spreads));
            self.converts(ours, theirs, false) == Fit::Yes
        })
    }

    fn converts(&mut self, from: &Ty, to: &Ty, boxes: bool) -> Fit {
        let program = self.program;
        match (from.bound(), to.bound()) {
            (Ty::Unknown | Ty::From(_) | Ty::AtLeast(_), _) => Fit::Maybe,
            (Ty::Null, to) => (!matches!(to, Ty::Primitive(_))).into(),
            (Ty::Primitive(from), Ty::Primitive(to)) => widens(*from, *to).into(),
            (Ty::Primitive(_), _) if boxes => self.converts(&program.boxed(from.clone()), to, false),
            (from, Ty::Primitive(to)) if boxes => program.unboxed(from).is_some_and(|from| widens(from, *to)).into(),
            (Ty::Primitive(_), _) | (_, Ty::Primitive(_)) => Fit::No,
            (_, Ty::Class(to, _)) if program.is_object(*to) => Fit::Yes,
            (Ty::Array(from), Ty::Array(to)) => match (&**from, &**to) {
                (Ty::Primitive(_), other) | (other, Ty::Primitive(_)) if other.is_known() => (from == to).into(),
                (from, to) => self.converts(from, to, false),
            },
            (Ty::Array(_), Ty::Class(to, _)) => {
                ["Cloneable", "Serializable"].contains(&program.decl(*to).name.as_str()).into()
            }
            (Ty::Array(_), Ty::Foreign(_)) | (_, Ty::Array(_)) => Fit::No,
            (Ty::Class(from, _), Ty::Class(to, _)) if self.ancestry(*from).contains(*to) => Fit::Yes,
            (Ty::Class(from, _), Ty::Class(..) | Ty::Foreign(_)) if !self.ancestry(*from).is_open() => Fit::No,
            (Ty::Foreign(from), Ty::Foreign(to)) if from.names == to.names => Fit::Yes,
            (Ty::Foreign(_), Ty::Class(to, _)) if *to == program.known.string => Fit::No,
            _ => Fit::Maybe,
        }
    }
}

fn widens(from: Primitive, to: Primitive) -> bool {
    from == to || (from != Primitive::Boolean && from < to && !matches!(to, Primitive::Char | Primitive::Void))
}

/// Type arguments are not compared, so a parameter that depends on them is only possibly applicable.
fn erasure_tells(arg: &Ty, param: &Ty, own_vars: &[u64]) -> Fit {
    let takes_any = |ty: &Ty| match ty {
        Ty::Var(id, bound) => own_vars.contains(id) && bound.args().is_empty(),
        other => *other == Ty::Unknown,
    };
    let tells = match param {
        _ if *arg == Ty::Null || arg == param => true,
        Ty::Var(..) => takes_any(param),
        _ => param.args() == arg.args() || param.args().iter().all(takes_any),
    };
    if tells { Fit::Yes } else { Fit::Maybe }
}
