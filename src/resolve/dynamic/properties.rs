//! Binds bare names and properties to fields and accessors.

use super::{Access, Receiver, erased};
use crate::resolve::binder::Binder;
use crate::resolve::calls::{Invocation, Via};
use crate::resolve::fields::Meaning;
use crate::resolve::names::join;
use crate::resolve::ty::{ClassId, Ty};
use crate::resolve::uses::{Target, Value};
use crate::syntax::{Expr, Name, accessor_name, looks_like_class};
use smallvec::SmallVec;

pub(super) fn accessors(property: &str, access: Access) -> SmallVec<String, 3> {
    let verbs = [("get", access != Access::Write), ("is", access != Access::Write), ("set", access != Access::Read)];
    verbs.into_iter().filter(|(_, applies)| *applies).map(|(verb, _)| accessor_name(verb, property)).collect()
}

impl Binder<'_> {
    pub(super) fn dynamic_meaning(&mut self, expr: &Expr, access: Access) -> Meaning {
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
    pub(super) fn owners(
        &mut self,
        name: &str,
        has: impl Fn(&mut Self, ClassId, &str) -> bool,
    ) -> Option<(Receiver, Name)> {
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

    pub(super) fn property(&mut self, receiver: &Receiver, name: &str, access: Access) -> Value {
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
}
