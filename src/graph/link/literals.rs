//! Initializers such as `RED = new Color("red", 1)`, where another literal can neither throw nor be seen by any
//! test that does not read it.

use super::Linker;
use crate::graph::node::Key;
use crate::resolve::{MemberId, Target, Use};
use crate::syntax::{Body, Declaration, Expr, Flags, MemberKind, Operator, StatementKind, TypeKind};

/// The JDK's classes whose constructors do nothing with the new object.
const PLAIN_PARENTS: [&str; 3] = ["java.lang.Object", "java.lang.Enum", "java.lang.Record"];

impl Linker<'_> {
    /// Marks those statements of a static initializer, and links each to the fields through which it is read.
    pub(super) fn literal_edges(&mut self, body: &Body, uses: &[Use], initializer: &mut Declaration) {
        let program = self.program;
        let candidates: Vec<u32> = body.code.iter().filter_map(creation_from_literals).collect();
        for uses in uses.chunk_by(|first, second| first.statement == second.statement) {
            let (Target::Initialized(field), Some(index)) = (&uses[0].target, uses[0].statement) else { continue };
            if candidates.binary_search(&index).is_err() {
                continue;
            }
            let is_harmless = |used: &Use| match used.target {
                Target::Call(constructor) => self.only_stores(constructor),
                Target::Initialized(_) | Target::Mention(_) | Target::Text(_) => true,
                _ => false,
            };
            let statement = &mut initializer.statements[index as usize];
            statement.kind = if uses.iter().all(is_harmless) { StatementKind::Storing } else { StatementKind::Plain };
            if statement.kind != StatementKind::Storing {
                continue;
            }
            // An enum's constants can be had in many ways without naming them, but what they hold cannot.
            let is_constant = uses.iter().any(
                |used| matches!(used.target, Target::Call(called) if program.decl(called.class).kind == TypeKind::Enum),
            );
            for (member, decl) in program.members(field.class) {
                let holds = if is_constant { !decl.is_static() } else { member == *field };
                if holds && decl.kind == MemberKind::Field {
                    self.edge(self.member_key(member), Key::literals(statement));
                }
            }
        }
    }

    /// Whether making an object with that constructor runs no other code, which might look at it or keep it.
    fn only_stores(&mut self, constructor: MemberId) -> bool {
        let (program, ancestry) = (self.program, self.resolver().ancestry(constructor.class));
        let is_plain = |class| {
            if !program.is_own(class) {
                return program.decl(class).is_interface() || PLAIN_PARENTS.contains(&&*program.decl(class).binary);
            }
            program.members(class).all(|(member, decl)| match decl.kind {
                MemberKind::InstanceInit => false,
                MemberKind::Constructor if member == constructor || (class != constructor.class && decl.accepts(0)) => {
                    decl.flags.has(Flags::STORES)
                }
                _ => true,
            })
        };
        !ancestry.is_open() && ancestry.ids().all(is_plain)
    }
}

/// The statement's index, if it gives a field a new object whose arguments are all literals.
fn creation_from_literals(statement: &Expr) -> Option<u32> {
    let Expr::Statement { index, parts } = statement else { return None };
    let [Expr::Assign { value, .. }] = &parts[..] else { return None };
    matches!(&**value, Expr::New(new) if new.outer.is_none() && new.args.iter().all(is_literal)).then_some(*index)
}

fn is_literal(argument: &Expr) -> bool {
    match argument {
        Expr::Operation { operator: Operator::Plus | Operator::Arithmetic | Operator::Shift, operands } => {
            operands.iter().all(is_literal)
        }
        other => matches!(other, Expr::Literal(_) | Expr::Text(_)),
    }
}
