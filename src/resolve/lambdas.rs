//! Types lambdas from their targets, and infers type variables from arguments.

use super::binder::Binder;
use super::inference::with_unknowns;
use super::ty::{Substitution, Ty};
use super::uses::{Target, Value};
use crate::syntax::Expr;

impl Binder<'_> {
    /// Binds a lambda or method reference that is passed as `target`, and infers `vars` from its result.
    pub(super) fn function(&mut self, expr: &Expr, target: &Ty, vars: &[u64], inferred: &mut Substitution) {
        let Some((params, result)) = self.function_type(target) else {
            let origin = match target {
                Ty::Foreign(foreign) | Ty::From(foreign) => Ty::From(foreign.clone()),
                _ => Ty::Unknown,
            };
            self.function_body(expr, None, &origin);
            return;
        };
        let known = with_unknowns(vars, inferred);
        let params: Vec<Ty> = params.iter().map(|param| param.substitute(&known).without_wildcard().clone()).collect();
        let given = self.function_body(expr, Some(&params), &Ty::Unknown);
        self.unify(&result, &given, vars, inferred);
    }

    /// Binds a function that several overloads may take. Its parameters are typed where they all agree.
    pub(super) fn function_among(&mut self, expr: &Expr, targets: &[Ty]) {
        let options: Option<Vec<Vec<Ty>>> = targets.iter().map(|target| Some(self.function_type(target)?.0)).collect();
        let is_settled = |ty: &Ty| {
            let mut is_settled = true;
            ty.for_each_part(&mut |part| is_settled &= !matches!(part, Ty::Var(..)));
            is_settled
        };
        let agreed = options
            .filter(|options| options.windows(2).all(|pair| pair[0] == pair[1]))
            .and_then(|mut options| options.pop());
        let settle = |param: &Ty| if is_settled(param) { param.without_wildcard().clone() } else { Ty::Unknown };
        let params: Option<Vec<Ty>> = agreed.map(|params| params.iter().map(settle).collect());
        self.function_body(expr, params.as_deref(), &Ty::Unknown);
    }

    fn function_type(&mut self, target: &Ty) -> Option<(Vec<Ty>, Ty)> {
        let target = target.without_wildcard();
        let method = self.resolver.functional_method(target.class()?)?;
        let (values, signature) = (self.resolver.seen_through(target, method), self.resolver.signature(method));
        Some((
            signature.params.iter().map(|param| param.substitute(&values)).collect(),
            signature.result.substitute(&values),
        ))
    }

    /// Gives the function's result. Parameters that `params` does not cover have the type `otherwise`.
    fn function_body(&mut self, expr: &Expr, params: Option<&[Ty]>, otherwise: &Ty) -> Ty {
        let (root, start) = (self.element_root.take(), self.uses.len());
        let result = match expr {
            Expr::MethodReference { object, name } => self.method_reference(object, name, params),
            Expr::Lambda { params: locals, body } => {
                for (position, local) in locals.clone().enumerate() {
                    let declared = self.mention(&self.locals[local as usize].ty);
                    let inferred = params.and_then(|params| params.get(position)).unwrap_or(otherwise);
                    self.local_values[local as usize] =
                        Value { root, ..if declared.is_known() { declared } else { inferred.clone() }.into() };
                    self.note(Target::Local { index: local, may_change: true });
                }
                let outer = self.results.replace(Ty::Null);
                self.all(body);
                std::mem::replace(&mut self.results, outer).unwrap_or_default()
            }
            other => self.value(other).ty,
        };
        self.functions.push(start..self.uses.len());
        result
    }

    /// Infers those of `vars` that occur in `param` from the type of the argument.
    pub(super) fn unify(&mut self, param: &Ty, arg: &Ty, vars: &[u64], inferred: &mut Substitution) {
        match (param.without_wildcard(), arg) {
            (_, Ty::Null) => {}
            (Ty::Var(var, _), _) if vars.contains(var) => {
                let arg =
                    if matches!(arg, Ty::AtLeast(_)) { Ty::Unknown } else { self.resolver.program.boxed(arg.clone()) };
                match inferred.iter_mut().find(|(id, _)| id == var) {
                    Some((_, earlier)) => *earlier = std::mem::take(earlier).or(&arg),
                    None => inferred.push((*var, arg)),
                }
            }
            (Ty::Array(element), Ty::Array(given)) if !matches!(**given, Ty::Primitive(_)) => {
                self.unify(element, given, vars, inferred)
            }
            (Ty::Array(element), _) => self.unify(element, &Ty::Unknown, vars, inferred),
            (Ty::Class(class, args), _) if !args.is_empty() => {
                let given = self.resolver.as_ancestor(arg, *class).unwrap_or_default();
                let otherwise = if matches!(arg, Ty::From(_)) { arg } else { &Ty::Unknown };
                for (position, param) in args.iter().enumerate() {
                    self.unify(param, given.get(position).unwrap_or(otherwise), vars, inferred);
                }
            }
            _ => {}
        }
    }
}
