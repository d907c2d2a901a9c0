//! Summarizes what each method does to state that outlives the call, as far as its own type shows.

use super::code::{Body, Expr, Local};
use super::outline::{Flags, MemberDecl, MemberKind, TypeDecl, TypeRef, looks_like_class};
use super::{MUTATORS, Name};

/// The static fields of the types around `decl`.
pub(super) fn outer_statics(types: &[TypeDecl], decl: &TypeDecl) -> Vec<MemberDecl> {
    let outers = std::iter::successors(decl.outer, |&outer| types[outer as usize].outer);
    let members = outers.flat_map(|outer| &types[outer as usize].members);
    members.filter(|member| member.kind == MemberKind::Field && member.is_static()).cloned().collect()
}

pub(super) fn summarize(decl: &mut TypeDecl, bodies: &[Body], outer_statics: &[MemberDecl], locals: &[Local]) {
    for (member, body) in decl.members.iter_mut().zip(bodies) {
        if member.kind == MemberKind::Constructor && body.code.iter().all(stores_argument) {
            member.flags |= Flags::STORES;
        }
    }
    let is_method = |index: &usize| decl.members[*index].kind == MemberKind::Method && !bodies[*index].code.is_empty();
    let mut pending: Vec<usize> = (0..bodies.len()).filter(is_method).collect();
    // Effects pass from callee to caller; real chains within one type are short.
    for _ in 0..4 {
        let mut grew = false;
        for index in std::mem::take(&mut pending) {
            let (member, body) = (&decl.members[index], &bodies[index]);
            let mut scan = Scan { decl, outer_statics, locals, body, member, found: Found::default() };
            body.code.iter().for_each(|expr| scan.visit(expr));
            let Found { mut flags, value, overwrites, restores, calls_own_method, .. } = scan.found;
            pending.extend(calls_own_method.then_some(index));
            if restores {
                flags = flags.without(Flags::SETS_STATIC);
            }
            if flags.has(Flags::MUTATES_SELF) && !overwrites {
                flags |= Flags::MEMOIZES;
            }
            let member = &mut decl.members[index];
            let flags = member.flags.without(Flags::MEMOIZES | Flags::SETS_STATIC) | flags;
            grew |= member.flags != flags || member.value != value;
            (member.flags, member.value) = (flags, value);
        }
        if !grew {
            break;
        }
    }
}

/// `this.name = name`, or `this.names = List.of(names)`.
fn stores_argument(statement: &Expr) -> bool {
    let Expr::Statement { parts, .. } = statement else { return false };
    let [Expr::Assign { target, value, reads: false }] = &parts[..] else { return false };
    let stored = match &**value {
        Expr::Call(call) => match (&call.object, &call.args[..]) {
            (Some(Expr::Name(class)), [only]) if MUTATORS.wraps(class, &call.name) => only,
            _ => return false,
        },
        other => other,
    };
    matches!(&**target, Expr::Field { object, .. } if matches!(**object, Expr::This))
        && matches!(stored, Expr::Local { .. })
}

/// Whether a write under a condition looks like filling a cache, which no caller's argument can spoil.
pub fn may_memoize(member: &MemberDecl) -> bool {
    member.params.is_empty() || !matches!(member.ty.name.as_str(), "void" | "boolean")
}

/// A caller that passes one of these chooses what a cache stores.
fn is_function(param: &TypeRef) -> bool {
    ["Supplier", "Function", "Callable", "Closure"].iter().any(|end| param.name.ends_with(end))
}

#[derive(Clone, Copy, PartialEq)]
enum Holder<'a> {
    Instance(&'a Name),
    Static(&'a Name),
    Argument(usize),
}

#[derive(Default)]
struct Found<'a> {
    flags: Flags,
    value: Name,
    overwrites: bool,
    calls_own_method: bool,
    writes_static: bool,
    /// Whether a `finally` block writes static state, presumably to put it back.
    restores: bool,
    /// Whether a condition has been passed, so that a later write may be skipped.
    is_conditional: bool,
    aliases: Vec<(u32, Holder<'a>)>,
}

struct Scan<'a> {
    decl: &'a TypeDecl,
    outer_statics: &'a [MemberDecl],
    locals: &'a [Local],
    body: &'a Body,
    member: &'a MemberDecl,
    found: Found<'a>,
}

impl<'a> Scan<'a> {
    fn visit(&mut self, expr: &'a Expr) {
        self.found.is_conditional |= matches!(expr, Expr::Conditional(_));
        let before = std::mem::take(&mut self.found.writes_static);
        expr.for_each_child(|child| self.visit(child));
        self.found.restores |= self.found.writes_static && matches!(expr, Expr::Finally(_));
        self.found.writes_static |= before;
        match expr {
            Expr::Statement { parts, .. } => self.dropped_result(parts),
            Expr::Declare { local, value: Some(value) } => self.alias(*local, value),
            Expr::Assign { target, value, reads } => match **target {
                Expr::Local { index, .. } => self.alias(index, value),
                _ => self.write(self.holder(target, false), !reads && self.is_guarded()),
            },
            Expr::Return(value) => {
                if let Some(Holder::Instance(field) | Holder::Static(field)) = self.holder(value, true) {
                    self.found.value = field.clone();
                }
            }
            Expr::Call(call) => match &call.object {
                None | Some(Expr::This) => {
                    for callee in self.own_methods(&call.name, call.args.len()) {
                        self.found.calls_own_method = true;
                        if callee.flags.has(Flags::MUTATES_SELF) {
                            self.write(Some(Holder::Instance(&callee.name)), callee.flags.has(Flags::MEMOIZES));
                        }
                        if callee.flags.has(Flags::SETS_STATIC) && self.is_command() && !self.is_guarded() {
                            self.found.flags |= Flags::SETS_STATIC;
                            self.found.writes_static = true;
                        }
                        for (position, arg) in call.args.iter().enumerate() {
                            if callee.flags.has(Flags::mutates_argument(position)) {
                                self.write(self.holder(arg, true), false);
                            }
                        }
                    }
                }
                Some(object) => {
                    if let Some(holder) = self.holder(object, true) {
                        if MUTATORS.changes_receiver(&call.name) {
                            self.write(Some(holder), MUTATORS.memoizes(&call.name) || self.is_guarded());
                        }
                    } else if let Some(position) = MUTATORS.changed_argument(&call.name) {
                        self.write(call.args.get(position).and_then(|arg| self.holder(arg, true)), false);
                    }
                }
            },
            _ => {}
        }
    }

    /// A call for its effect alone, into another type, whose own summary is not known here.
    fn dropped_result(&mut self, parts: &'a [Expr]) {
        let [Expr::Call(call)] = parts else { return };
        let Some(object) = call.object.as_ref().filter(|_| MUTATORS.is_called_for_effect(&call.name)) else { return };
        let is_parameter = |arg: &Expr| matches!(arg, Expr::Local { index, .. } if self.body.params.contains(index));
        match (self.holder(object, true), object) {
            (Some(Holder::Argument(_)), _) => {}
            (Some(holder), _) => self.write(Some(holder), self.is_guarded()),
            (None, Expr::Name(name))
                if looks_like_class(name)
                    && self.is_command()
                    && (self.member.is_static() || call.args.iter().any(is_parameter)) =>
            {
                self.found.flags |= Flags::SETS_STATIC
            }
            _ => {}
        }
    }

    /// Whether the method is called for its effect. A query that borrows from a pool does not store for its caller.
    fn is_command(&self) -> bool {
        self.member.ty.name == "void" || self.member.ty.name == self.decl.name
    }

    fn is_guarded(&self) -> bool {
        self.found.is_conditional && may_memoize(self.member)
    }

    fn own_methods(&self, name: &'a str, arity: usize) -> impl Iterator<Item = &'a MemberDecl> + use<'a> {
        self.decl.members.iter().filter(move |member| member.name == name && member.accepts(arity))
    }

    fn alias(&mut self, local: u32, value: &'a Expr) {
        let ty = &self.locals[local as usize].ty;
        if let Some(holder) = self.holder(value, true).filter(|_| ty.dims > 0 || !MUTATORS.is_immutable(&ty.name)) {
            self.found.aliases.push((local, holder));
        }
    }

    fn write(&mut self, holder: Option<Holder<'a>>, memoizes: bool) {
        let memoizes = memoizes
            || (matches!(holder, Some(Holder::Static(_))) && self.is_guarded() && !self.found.aliases.is_empty());
        self.found.writes_static |= matches!(holder, Some(Holder::Static(_)));
        match holder {
            Some(Holder::Instance(_)) => {
                self.found.flags |= Flags::MUTATES_SELF;
                self.found.overwrites |= !memoizes;
            }
            Some(Holder::Static(_)) if !memoizes || self.member.params.iter().any(is_function) => {
                self.found.flags |= Flags::SETS_STATIC;
            }
            Some(Holder::Argument(position)) => self.found.flags |= Flags::mutates_argument(position),
            _ => {}
        }
    }

    /// The field or parameter that `expr` is, or is a part of. With `for_content`, only if its content can change.
    fn holder(&self, expr: &'a Expr, for_content: bool) -> Option<Holder<'a>> {
        match expr {
            Expr::Name(name) | Expr::OwnField(name) => self.field(name, for_content),
            Expr::Field { object, name } => match &**object {
                Expr::This => self.field(name, for_content),
                Expr::Name(owner) if *owner == self.decl.name => self.field(name, for_content),
                // The holder idiom: `Holder.INSTANCE`.
                Expr::Name(owner) if looks_like_class(owner) => Some(Holder::Static(name)),
                _ => self.holder(object, true),
            },
            Expr::Index { array: inner, .. } | Expr::Cast { value: inner, .. } => self.holder(inner, true),
            Expr::Assign { target, .. } => self.holder(target, for_content),
            Expr::Choice { options, .. } => options.iter().find_map(|option| self.holder(option, true)),
            Expr::Local { index, .. } => {
                let ty = &self.locals[*index as usize].ty;
                let is_argument = self.body.params.contains(index) && (ty.dims > 0 || !MUTATORS.is_immutable(&ty.name));
                let alias = self.found.aliases.iter().find(|(local, _)| local == index).map(|(_, holder)| *holder);
                alias.or(is_argument.then(|| Holder::Argument((index - self.body.params.start) as usize)))
            }
            Expr::Call(call) => match &call.object {
                None | Some(Expr::This) => {
                    let getter = self.own_methods(&call.name, call.args.len()).find(|callee| !callee.value.is_empty());
                    self.field(&getter?.value, true)
                }
                Some(object) if MUTATORS.exposes_receiver(&call.name) => self.holder(object, true),
                Some(_) => None,
            },
            _ => None,
        }
    }

    fn field(&self, name: &'a Name, for_content: bool) -> Option<Holder<'a>> {
        let mut fields = self.decl.members.iter().chain(self.outer_statics);
        match fields.find(|member| member.kind == MemberKind::Field && member.name == *name) {
            Some(field) if for_content && field.ty.dims == 0 && MUTATORS.is_immutable(&field.ty.name) => None,
            Some(field) if field.is_static() => Some(Holder::Static(name)),
            None if looks_like_class(name) => None,
            // An inherited field, if not one of this type.
            _ => Some(if self.member.is_static() { Holder::Static(name) } else { Holder::Instance(name) }),
        }
    }
}
