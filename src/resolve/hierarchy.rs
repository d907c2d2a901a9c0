//! Supertypes, inherited members and overriding.

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::Arc;

use smallvec::SmallVec;

use super::lookups;
use super::names::{Resolver, Site, variable_id};
use super::ty::{ClassId, Foreign, MemberId, Substitution, Ty, TypeArgs};
use crate::syntax::{Flags, MemberKind, TypeKind, hash_text};

/// A class and all its supertypes.
pub struct Ancestry {
    /// The class, its superclasses, their interfaces, and `Object`, with arguments in terms of the class's variables.
    pub classes: Vec<(ClassId, TypeArgs)>,
    /// Supertypes without source or signatures.
    pub foreign: Vec<Arc<Foreign>>,
    /// Whether a supertype is in a file that is not parsed.
    pub has_opaque: bool,
}

impl Ancestry {
    pub fn ids(&self) -> impl Iterator<Item = ClassId> + Clone + '_ {
        self.classes.iter().map(|(class, _)| *class)
    }

    pub fn contains(&self, class: ClassId) -> bool {
        self.ids().any(|ancestor| ancestor == class)
    }

    /// Whether it may have members and supertypes that are not known.
    pub fn is_open(&self) -> bool {
        self.has_opaque || !self.foreign.is_empty()
    }
}

thread_local! {
    /// Classes whose parents are being resolved. Broken source can make that depend on itself.
    static RESOLVING: RefCell<Vec<ClassId>> = const { RefCell::new(Vec::new()) };
}

impl<'p> Resolver<'p> {
    /// The direct supertypes, without their arguments.
    pub fn parents(&mut self, class: ClassId) -> Cow<'p, [Ty]> {
        let program = self.program;
        if let Some(parents) = program.info(class).parents.get() {
            return Cow::Borrowed(parents);
        }
        if RESOLVING.with_borrow(|resolving| resolving.contains(&class)) {
            return Cow::Owned(Vec::new());
        }
        RESOLVING.with_borrow_mut(|resolving| resolving.push(class));
        let parents = Resolver::new(program).resolve_parents(class);
        RESOLVING.with_borrow_mut(Vec::pop);
        Cow::Borrowed(program.info(class).parents.get_or_init(|| parents))
    }

    /// As [`Self::parents`], but afresh, so that this resolver notes what the answer depends on.
    pub fn resolve_parents(&mut self, class: ClassId) -> Vec<Ty> {
        let (program, decl) = (self.program, self.program.decl(class));
        // A local class's own name tells which other local classes it sees.
        let is_local = decl.flags.has(Flags::LOCAL);
        let site =
            Site { file: class.file, class: if is_local { Some(class) } else { program.outer(class) }, member: None };
        decl.supers.iter().map(|written| self.class_named(site, &written.name)).collect()
    }

    pub fn ancestry(&mut self, class: ClassId) -> &'p Ancestry {
        let program = self.program;
        let cell = &program.info(class).ancestry;
        let ancestry = cell.get().unwrap_or_else(|| {
            let ancestry = Resolver::new(program).find_ancestry(class);
            cell.get_or_init(|| ancestry)
        });
        if program.is_own(class) && self.looked_into.insert(class) {
            self.looked_up
                .extend(ancestry.ids().filter(|&id| program.is_own(id)).map(|id| program.info(id).simple_name));
        }
        ancestry
    }

    fn find_ancestry(&mut self, class: ClassId) -> Ancestry {
        let program = self.program;
        let site = Site::in_class(class);
        let own_args = program.decl(class).type_params.iter();
        let own_args = own_args.map(|param| self.resolve(site, &crate::syntax::TypeRef::named(&param.name))).collect();
        let mut ancestry = Ancestry { classes: vec![(class, own_args)], foreign: Vec::new(), has_opaque: false };
        let mut next = 0;
        while let Some((current, args)) = ancestry.classes.get(next).cloned() {
            next += 1;
            ancestry.has_opaque |= program.decl(current).kind == TypeKind::Opaque;
            let values = self.substitution(current, &args);
            for (parent, written) in self.parents(current).iter().zip(&program.decl(current).supers) {
                match parent {
                    Ty::Class(parent, _) if !ancestry.contains(*parent) => {
                        let args = written
                            .args
                            .iter()
                            .map(|arg| self.resolve(Site::in_class(current), arg).substitute(&values));
                        ancestry.classes.push((*parent, args.collect()));
                    }
                    Ty::Foreign(foreign) => ancestry.foreign.push(foreign.clone()),
                    _ => {}
                }
            }
        }
        if !ancestry.contains(program.known.object) {
            ancestry.classes.push((program.known.object, TypeArgs::NONE));
        }
        // A class's method wins over an interface's.
        let rank = |ancestor: ClassId| {
            if program.is_object(ancestor) { 2 } else { u8::from(program.decl(ancestor).is_interface()) }
        };
        ancestry.classes[1..].sort_by_key(|(ancestor, _)| rank(*ancestor));
        ancestry
    }

    /// The values that `args` give the variables of `class`; unknown for a raw type.
    pub(super) fn substitution(&self, class: ClassId, args: &[Ty]) -> Substitution {
        let params = self.program.decl(class).type_params.iter().enumerate();
        let key = self.program.class_key(class);
        params.map(|(at, param)| (variable_id(key, param), args.get(at).cloned().unwrap_or_default())).collect()
    }

    /// The arguments with which `ty` extends `ancestor`.
    pub(super) fn as_ancestor(&mut self, ty: &Ty, ancestor: ClassId) -> Option<TypeArgs> {
        let Ty::Class(class, args) = ty.bound() else { return None };
        if *class == ancestor {
            return Some(args.clone());
        }
        let (_, inherited) = self.ancestry(*class).classes.iter().find(|(id, _)| *id == ancestor)?;
        let values = self.substitution(*class, args);
        Some(inherited.iter().map(|arg| arg.substitute(&values)).collect())
    }

    /// The values of the declaring class's variables, for `member` as reached through `receiver`.
    pub(super) fn seen_through(&mut self, receiver: &Ty, member: MemberId) -> Substitution {
        if self.program.decl(member.class).type_params.is_empty() {
            return Substitution::new();
        }
        let args = self.as_ancestor(receiver, member.class).unwrap_or_default();
        self.substitution(member.class, &args)
    }

    pub fn this_type(&mut self, class: ClassId) -> Ty {
        Ty::Class(class, self.ancestry(class).classes[0].1.clone())
    }

    pub fn superclass(&mut self, class: ClassId) -> Ty {
        let parent = self.parents(class).first().cloned();
        match parent {
            Some(Ty::Class(parent, _)) if !self.program.decl(parent).is_interface() => {
                let this = self.this_type(class);
                Ty::Class(parent, self.as_ancestor(&this, parent).unwrap_or_default())
            }
            Some(foreign @ Ty::Foreign(_)) => foreign,
            _ => Ty::of(self.program.known.object),
        }
    }

    pub fn field(&mut self, class: ClassId, name: &str) -> Option<MemberId> {
        let program = self.program;
        let fields = self.ancestry(class).ids().flat_map(|ancestor| program.declared(ancestor, name));
        // A private field is not inherited, and so hides nothing from a subclass's surroundings.
        let is_visible = |field: &MemberId| field.class == class || !program.member(*field).flags.has(Flags::PRIVATE);
        fields.filter(|field| program.member(*field).kind == MemberKind::Field).find(is_visible)
    }

    /// The methods of `class` under `name`, declared or inherited, less those that are overridden.
    pub fn methods(&mut self, class: ClassId, name: &str) -> SmallVec<MemberId, 4> {
        let key = (class, hash_text(name));
        if let Some(known) = self.methods.get(&key) {
            return known.clone();
        }
        let found = self.find_methods(class, name);
        self.methods.insert(key, found.clone());
        found
    }

    fn find_methods(&mut self, class: ClassId, name: &str) -> SmallVec<MemberId, 4> {
        let program = self.program;
        let mut found: SmallVec<MemberId, 4> = SmallVec::new();
        for ancestor in self.ancestry(class).ids() {
            let nearer = found.len();
            for method in program.declared(ancestor, name) {
                let decl = program.member(method);
                let is_private =
                    decl.flags.has(Flags::PRIVATE) || (decl.is_static() && program.decl(ancestor).is_interface());
                if decl.kind != MemberKind::Method || (is_private && ancestor != class) {
                    continue;
                }
                match (0..nearer).find(|&at| self.has_same_parameters(class, found[at], method)) {
                    // Interfaces are not ordered by which extends which.
                    Some(at) if self.ancestry(ancestor).contains(found[at].class) => found[at] = method,
                    Some(at) if self.is_default_for(method, found[at]) => found.push(method),
                    Some(_) => {}
                    None => found.push(method),
                }
            }
        }
        found
    }

    /// Whether `method` has code that `other`, abstract or of an unrelated trait, may not replace.
    fn is_default_for(&mut self, method: MemberId, other: MemberId) -> bool {
        let is_abstract = |member| self.program.member(member).flags.has(Flags::ABSTRACT);
        (is_abstract(other) || self.program.decl(other.class).is_interface())
            && !is_abstract(method)
            && !self.ancestry(other.class).contains(method.class)
    }

    /// Whether two methods take the same parameters as members of `class`, so that one overrides the other.
    pub fn has_same_parameters(&mut self, class: ClassId, first: MemberId, second: MemberId) -> bool {
        self.compare_parameters(class, first, second, false)
    }

    /// As [`Self::has_same_parameters`], taking unknown types as equal.
    pub fn may_override(&mut self, class: ClassId, first: MemberId, second: MemberId) -> bool {
        self.compare_parameters(class, first, second, true)
    }

    fn compare_parameters(&mut self, class: ClassId, first: MemberId, second: MemberId, when_unknown: bool) -> bool {
        let program = self.program;
        if program.member(first).params.len() != program.member(second).params.len() {
            return false;
        }
        let (ours, theirs) = (&self.signature(first).params, &self.signature(second).params);
        let differing = || ours.iter().zip(theirs).filter(|(a, b)| !same_erasure(a, b, when_unknown));
        if differing().next().is_none() {
            return true;
        } else if differing().any(|(a, b)| !erases_a_variable(a) && !erases_a_variable(b)) {
            return false;
        }
        let this = self.this_type(class);
        let (our_values, their_values) = (self.seen_through(&this, first), self.seen_through(&this, second));
        let same =
            |(a, b): (&Ty, &Ty)| same_erasure(&a.substitute(&our_values), &b.substitute(&their_values), when_unknown);
        ours.iter().zip(theirs).all(same)
    }

    /// The one abstract method of a functional interface.
    pub fn functional_method(&mut self, class: ClassId) -> Option<MemberId> {
        let program = self.program;
        if !program.decl(class).is_interface() {
            return None;
        }
        let ancestry = self.ancestry(class);
        ancestry.ids().for_each(|ancestor| program.note_all_members(ancestor));
        let find = || {
            let is_abstract = |member: MemberId| program.member(member).flags.has(Flags::ABSTRACT);
            let is_of_object = |name: &str| ["equals", "hashCode", "toString"].contains(&name);
            let declared = ancestry.ids().flat_map(|ancestor| program.members(ancestor));
            let declared = declared.filter(|(id, decl)| is_abstract(*id) && !is_of_object(&decl.name));
            let mut resolver = Resolver::new(program);
            let mut open = declared.filter(|(id, decl)| resolver.methods(class, &decl.name).contains(id));
            let (only, _) = open.next()?;
            open.next().is_none().then_some(only)
        };
        *program.info(class).functional_method.get_or_init(|| lookups::unnoted(find))
    }
}

fn erases_a_variable(ty: &Ty) -> bool {
    match ty {
        Ty::Array(element) => erases_a_variable(element),
        other => matches!(other, Ty::Var(..)),
    }
}

fn same_erasure(first: &Ty, second: &Ty, when_unknown: bool) -> bool {
    match (first.bound(), second.bound()) {
        (Ty::Class(first, _), Ty::Class(second, _)) => first == second,
        (Ty::Array(first), Ty::Array(second)) => same_erasure(first, second, when_unknown),
        (Ty::Primitive(first), Ty::Primitive(second)) => first == second,
        (Ty::Foreign(first), Ty::Foreign(second)) => first.simple_name() == second.simple_name(),
        (Ty::Unknown, _) | (_, Ty::Unknown) => when_unknown,
        _ => false,
    }
}
