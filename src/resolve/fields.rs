//! Binds names in expressions: variables, fields, classes and packages.

use super::binder::Binder;
use super::names::join;
use super::ty::{ClassId, MemberId, Ty};
use super::uses::{LibraryCall, Owner, Root, Target, Value, WriteStyle};
use crate::syntax::{Expr, MemberKind, Name, Primitive, last_segment, looks_like_class};

/// What a name, or a chain of them, stands for.
pub(super) enum Meaning {
    Value(Value),
    Type(Ty),
    /// The start of a qualified name, or a name that could not be resolved.
    Package(Name),
}

impl Binder<'_> {
    pub(super) fn named_value(&mut self, expr: &Expr) -> Value {
        match self.meaning(expr) {
            Meaning::Value(value) => value,
            Meaning::Type(ty) => match ty {
                Ty::Foreign(foreign) => Ty::From(foreign).into(),
                _ => Value::default(),
            },
            Meaning::Package(name) => self.unresolved_value(&name),
        }
    }

    /// An inherited or imported field of a foreign class, or a generated one.
    pub(super) fn unresolved_value(&mut self, name: &str) -> Value {
        let owner = self.foreign_owner(name.split('.').next().unwrap_or(name));
        self.note_undeclared_around();
        self.note(Target::AnyField(last_segment(name).into()));
        owner.map(Ty::From).unwrap_or_default().into()
    }

    pub(super) fn meaning(&mut self, expr: &Expr) -> Meaning {
        match expr {
            Expr::Name(name) | Expr::CaseName(name) => {
                if let Some(value) = self.field_in_scope(name) {
                    return Meaning::Value(value);
                }
                match self.resolver.simple_name(self.site, name) {
                    Some(ty) => Meaning::Type(ty),
                    None if looks_like_class(name) => Meaning::Type(self.resolver.class_named(self.site, name)),
                    None => Meaning::Package(name.clone()),
                }
            }
            Expr::Field { object, name } => match self.meaning(object) {
                Meaning::Value(object) => Meaning::Value(self.field_of(object, name)),
                Meaning::Type(ty) => match self.names_inner_class(&ty, name) {
                    true => Meaning::Type(self.resolver.inner_or_foreign(&ty, name)),
                    false => Meaning::Value(self.field_of(ty.into(), name)),
                },
                Meaning::Package(package) => match self.resolver.qualified(self.site.file, &join(&package, name)) {
                    ty if ty.class().is_some() || name.starts_with(char::is_uppercase) => Meaning::Type(ty),
                    _ => Meaning::Package(join(&package, name)),
                },
            },
            Expr::Type(ty) => Meaning::Type(self.mention(ty)),
            other => Meaning::Value(self.value(other)),
        }
    }

    pub(super) fn names_inner_class(&mut self, outer: &Ty, name: &str) -> bool {
        match outer.class() {
            Some(class) => {
                self.resolver.field(class, name).is_none() && self.resolver.inner_class(class, name).is_some()
            }
            None => looks_like_class(name),
        }
    }

    fn field_in_scope(&mut self, name: &str) -> Option<Value> {
        let program = self.resolver.program;
        for class in program.enclosing(self.class()) {
            if let Some(field) = self.resolver.field(class, name) {
                let this = self.this(class);
                return Some(self.read(this, field));
            }
        }
        let imported =
            self.static_imports(name).into_iter().find_map(|(ty, name)| self.resolver.field(ty.class()?, &name))?;
        Some(self.read(Value::default(), imported))
    }

    /// The classes from which a static import may bring `name`, each with the member's own name.
    pub(super) fn static_imports(&mut self, name: &str) -> smallvec::SmallVec<(Ty, Name), 2> {
        let imports = self.resolver.program.outline(self.site.file).imports.iter().filter(|import| import.is_static);
        let single = imports.clone().filter(|import| import.alias == name);
        let mut owners: smallvec::SmallVec<(&str, &str), 2> =
            single.filter_map(|import| import.path.rsplit_once('.')).collect();
        if owners.is_empty() {
            owners.extend(imports.filter(|import| import.alias.is_empty()).map(|import| (import.path.as_str(), name)));
        }
        owners.into_iter().map(|(owner, name)| (self.resolver.qualified(self.site.file, owner), name.into())).collect()
    }

    pub(super) fn local(&mut self, index: u32, unsure: bool) -> Value {
        let value = self.local_values[index as usize].clone();
        self.note(Target::Local { index, may_change: self.is_mutable(&value.ty) });
        let field = unsure.then(|| self.resolver.field(self.class(), &self.locals[index as usize].name)).flatten();
        match field {
            Some(field) => value.ty.or(&self.read(Value::default(), field).ty).into(),
            None => value,
        }
    }

    pub(super) fn field_of(&mut self, object: Value, name: &Name) -> Value {
        match object.ty.bound().clone() {
            Ty::Array(_) => Ty::Primitive(Primitive::Int).into(),
            Ty::Class(class, _) => match self.resolver.field(class, name) {
                Some(field) => self.read(object, field),
                None => {
                    self.note_undeclared(class);
                    self.note(Target::AnyField(name.clone()));
                    Value { root: object.root, ..Value::default() }
                }
            },
            Ty::Foreign(foreign) => {
                let call = LibraryCall {
                    owner: Owner::Foreign(foreign.clone()),
                    name: name.clone(),
                    receiver: object,
                    args: Vec::new(),
                };
                self.note(Target::Library(Box::new(call)));
                Ty::From(foreign).into()
            }
            other => {
                self.note(Target::AnyField(name.clone()));
                Value {
                    root: object.root,
                    ..if matches!(other, Ty::From(_)) { other.into() } else { Value::default() }
                }
            }
        }
    }

    pub(super) fn read(&mut self, object: Value, field: MemberId) -> Value {
        let decl = self.resolver.program.member(field);
        self.note(Target::Field(field));
        // A constant's text counts where it is used, so that it can be seen as a part of a longer one.
        if !decl.value.is_empty() {
            self.note(Target::Text(decl.value.clone()));
        }
        let values = self.resolver.seen_through(&object.ty, field);
        Value {
            text: (!decl.value.is_empty()).then(|| decl.value.clone()),
            root: if self.outlives_tests(field) { Some(Root::Field(field)) } else { object.root },
            ..self.resolver.signature(field).result.substitute(&values).into()
        }
    }

    pub(super) fn assign(&mut self, target: &Expr, value: &Expr, reads: bool) -> Value {
        if let Expr::OwnField(name) = target
            && self.site.member.is_some_and(|member| self.resolver.program.member(member).kind != MemberKind::Method)
        {
            self.initialize(name, value);
            return Value::default();
        }
        let operands = self.uses.len();
        let assigned = self.value(target);
        let given = self.value_for(value, &assigned.ty);
        if let Expr::Local { index, .. } = *target {
            self.note(Target::Local { index, may_change: true });
            self.local_values[index as usize].root = given.root.or(assigned.root);
        } else {
            self.note_escape(operands, &given);
            self.write(operands, assigned.root, WriteStyle::memoizing_if(!reads && self.is_guarded()), None);
        }
        Value { text: None, ..assigned }
    }

    pub(super) fn this(&mut self, class: ClassId) -> Value {
        Value { root: Some(Root::This), ..self.resolver.this_type(class).into() }
    }

    /// Gives a field its first value.
    fn initialize(&mut self, name: &str, value: &Expr) {
        let field = self.resolver.field(self.class(), name);
        field.into_iter().for_each(|field| self.note(Target::Initialized(field)));
        let expected = field.map_or(&Ty::Unknown, |field| &self.resolver.signature(field).result);
        let operands = self.uses.len();
        let given = self.value_for(value, expected);
        self.note_escape(operands, &given);
    }

    /// Notes that a member was not found in `class`, whose source does not show everything.
    pub(super) fn note_undeclared(&mut self, class: ClassId) {
        let program = self.resolver.program;
        for ancestor in self.resolver.ancestry(class).ids().filter(|ancestor| program.is_own(*ancestor)) {
            self.note(Target::Undeclared(ancestor));
        }
    }

    pub(super) fn note_undeclared_around(&mut self) {
        for class in self.resolver.program.enclosing(self.class()) {
            self.note_undeclared(class);
        }
    }
}
