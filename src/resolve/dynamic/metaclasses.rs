//! Recognizes edits to metaclasses.

use super::Access;
use super::properties::accessors;
use crate::resolve::binder::Binder;
use crate::resolve::uses::{Target, Value};
use crate::syntax::Expr;

/// Whether the expression is, or is a part of, some object's metaclass.
pub(super) fn is_metaclass(expr: &Expr) -> bool {
    match expr {
        Expr::Name(name) => name == "metaClass",
        Expr::Field { object, name } => name == "metaClass" || is_metaclass(object),
        Expr::Call(call) => call.name == "getMetaClass",
        _ => false,
    }
}

impl Binder<'_> {
    pub(super) fn assigned(&mut self, target: &Expr, access: Access) -> Value {
        match target {
            // The runtime keeps metaclasses, so editing one calls nothing of the class that it describes.
            Expr::Field { object, name } if name == "metaClass" => {
                self.note_own_accessors(name, access);
                self.note(Target::AnyField(name.clone()));
                Value { root: self.value(object).root, ..Value::default() }
            }
            Expr::Field { object, name } if is_metaclass(object) => {
                self.note_own_accessors(name, access);
                self.assigned(object, Access::Read)
            }
            _ => {
                let meaning = self.dynamic_meaning(target, access);
                self.as_value(meaning)
            }
        }
    }

    /// A class of the project may declare them, and then they run after all.
    fn note_own_accessors(&mut self, property: &str, access: Access) {
        accessors(property, access).into_iter().for_each(|name| self.note(Target::AnyField(name.into())));
    }

    pub(super) fn note_metaclass_edit(&mut self, target: &Expr, operands: usize) {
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
}
