//! Lowers statements, and notes the position and fingerprint of each.

use super::code::Expr;
use super::constants::{Constant, folded};
use super::extractor::Extractor;
use super::fingerprint::{Mark, Print};
use super::shape::{Statement, StatementKind};
use super::tree::Node;
use super::vocabulary::{Role, Slot};
use super::{Flags, mix, signatures};

impl Extractor {
    /// Lowers a body or a branch. With or without braces, it is a list of statements.
    pub fn block(&mut self, node: Node<'_>) -> Vec<Expr> {
        let code = self.scoped(|this| match node.role() {
            Role::Block => this.statements(node, node.children()),
            _ => this.statements(node, std::iter::once(node)),
        });
        self.marks[node.index] = Mark::Apart;
        code
    }

    pub fn statements<'t>(&mut self, around: Node<'t>, nodes: impl Iterator<Item = Node<'t>>) -> Vec<Expr> {
        let (index, jumps) = (self.open_statement(StatementKind::Block, around), self.member.jumps);
        let code = nodes.map(|node| self.statement(node)).collect();
        self.close_statement(index, jumps, Print::default());
        code
    }

    pub fn statement(&mut self, node: Node<'_>) -> Expr {
        self.statement_with(node, |this| match node.role() {
            Role::Block => {
                let code = this.block(node);
                node.children().for_each(|child| this.marks[child.index] = Mark::Omitted);
                code
            }
            _ => vec![this.expression(node)],
        })
    }

    pub fn statement_with(&mut self, node: Node<'_>, lower: impl FnOnce(&mut Self) -> Vec<Expr>) -> Expr {
        let (index, jumps) = (self.open_statement(statement_kind(node), node), self.member.jumps);
        let parts = lower(self);
        self.close_statement(index, jumps, Print::of(node, &self.marks));
        Expr::Statement { index: index as u32, parts }
    }

    pub fn open_statement(&mut self, kind: StatementKind, node: Node<'_>) -> usize {
        let (first_line, last_line) = (node.first_line(), node.last_line());
        let statement = Statement { kind, jumps: false, first_line, last_line, nested: 0, syntax: 0, binding: 0 };
        self.member.statements.push(statement);
        self.member.statements.len() - 1
    }

    fn close_statement(&mut self, index: usize, jumps_before: u32, print: Print) {
        let nested = (self.member.statements.len() - index - 1) as u32;
        let statement = &mut self.member.statements[index];
        (statement.nested, statement.syntax, statement.jumps) = (nested, print.named, self.member.jumps > jumps_before);
        self.member.body_hash = mix(mix(self.member.body_hash, print.numbered), nested.into());
    }

    /// Constructs that hold statements, or that only a statement can be.
    pub fn construct(&mut self, node: Node<'_>) -> Option<Expr> {
        Some(match node.role() {
            Role::Block => Expr::Group(self.block(node)),
            Role::Local => self.local_variables(node),
            Role::Variable | Role::Resource if node.get(Slot::Name).is_some() => self.variable(node, node),
            Role::Branch => self.branch(node),
            Role::ForEach => self.scoped(|this| {
                let source = Box::new(this.optional(node.get(Slot::Value)));
                node.get(Slot::Index).into_iter().for_each(|index| this.declare_parameter(index));
                let local = this.declare(node.get(Slot::Name), signatures::declared_type(node));
                let body = node.get(Slot::Body).map(|body| this.block(body)).unwrap_or_default();
                Expr::Group(vec![Expr::Each { local, source }, Expr::Conditional(body)])
            }),
            Role::Labeled => Expr::Group(node.children().skip(1).map(|child| self.expression(child)).collect()),
            Role::Scope => self.try_or_catch(node),
            Role::Finally => Expr::Finally(self.each_child(node)),
            Role::Switch => self.scoped(|this| {
                let subject = Box::new(this.optional(node.get(Slot::Condition)));
                Expr::Switch { subject, arms: node.list(Slot::Body).map(|arm| this.expression(arm)).collect() }
            }),
            Role::SwitchArm => self.switch_arm(node),
            Role::Return | Role::Throw | Role::Jump => {
                self.member.jumps += 1;
                match node.role() {
                    Role::Return => Expr::Return(Box::new(self.optional(node.children().next()))),
                    Role::Throw => Expr::Group(self.each_child(node)),
                    _ => Expr::Null,
                }
            }
            role if role.declares_type() => {
                self.type_declaration(node, self.member.owner, true);
                Expr::Null
            }
            _ => return None,
        })
    }

    fn local_variables(&mut self, node: Node<'_>) -> Expr {
        let mut parts = self.annotations(node);
        for declarator in node.children().filter(|child| child.role() == Role::Declarator) {
            parts.push(self.variable(node, declarator));
        }
        parts.extend(node.child(Role::Destructuring).map(|declarator| self.expression(declarator)));
        // `log Level` reads as a declaration, but may be a call.
        let ty = signatures::declared_type(node);
        if self.is_groovy && ty.simple_name().starts_with(char::is_lowercase) && !super::MUTATORS.is_immutable(&ty.name)
        {
            let args = node
                .children()
                .filter(|child| child.role() == Role::Declarator)
                .map(|named| Expr::Name(named.name()))
                .collect();
            parts.push(Expr::Call(Box::new(super::code::Call {
                object: None,
                name: ty.simple_name().into(),
                type_args: Vec::new(),
                args,
            })));
        }
        Expr::Group(parts)
    }

    fn variable(&mut self, typed: Node<'_>, named: Node<'_>) -> Expr {
        let mut ty = signatures::declared_type(typed);
        if typed.index != named.index {
            ty = signatures::with_dimensions(ty, named);
        }
        let local = self.declare(named.get(Slot::Name), ty.clone());
        let declare = Expr::Declare {
            local,
            value: named.get(Slot::Value).map(|value| Box::new(self.initial_value(value, &ty))),
        };
        if signatures::flags(typed).has(Flags::FINAL) {
            let constant = named.get(Slot::Value).and_then(|value| folded(value, &self.marks));
            let binding = self.scope.iter_mut().rfind(|binding| binding.local == local).expect("just declared");
            binding.constant = constant.map(|kind| if ty.name == "String" { Constant::Text } else { kind });
        }
        match typed.child(Role::UnionType) {
            Some(union) => Expr::Group(vec![Expr::Group(self.each_child(union)), declare]),
            None if typed.role() == Role::Resource => {
                let object = Some(Expr::Local { index: local, unsure: false });
                let close = super::code::Call { object, name: "close".into(), type_args: Vec::new(), args: Vec::new() };
                Expr::Group(vec![declare, Expr::Call(Box::new(close))])
            }
            None => declare,
        }
    }

    /// `if` and the loops. A pattern's variable can outlive the statement, so only loop variables are dropped.
    fn branch(&mut self, node: Node<'_>) -> Expr {
        let depth = self.scope.len();
        let lower = |child: Node<'_>| match child.slot() {
            Slot::Body | Slot::Consequence | Slot::Alternative => Expr::Conditional(self.block(child)),
            _ => self.expression(child),
        };
        let parts = node.children().map(lower).collect();
        let mut declared = self.scope.split_off(depth);
        declared.retain(|binding| binding.is_pattern);
        self.scope.append(&mut declared);
        Expr::Group(parts)
    }

    /// Resources are in scope in the `try` block alone.
    fn try_or_catch(&mut self, node: Node<'_>) -> Expr {
        let depth = self.scope.len();
        let lower = |child: Node<'_>| {
            let part = self.expression(child);
            if child.slot() == Slot::Body {
                self.scope.truncate(depth);
            }
            part
        };
        Expr::Group(node.children().map(lower).collect())
    }

    /// The labels count as part of the switch, since a new one takes values from the other arms.
    fn switch_arm(&mut self, node: Node<'_>) -> Expr {
        let (labels, mut body): (Vec<_>, Vec<_>) = node.children().partition(|child| child.role() == Role::SwitchLabel);
        let mut parts = Vec::new();
        for label in labels.into_iter().flat_map(Node::children) {
            parts.push(match self.expression(label) {
                Expr::Name(name) => Expr::CaseName(name),
                other => other,
            });
        }
        let written = body.clone();
        if let [block] = body[..]
            && block.role() == Role::Block
        {
            body = block.children().collect();
        }
        parts.push(Expr::Conditional(self.statements(node, body.into_iter())));
        written.iter().for_each(|statement| self.marks[statement.index] = Mark::Omitted);
        Expr::Group(parts)
    }
}

fn statement_kind(node: Node<'_>) -> StatementKind {
    let is_call = |part: Node<'_>| matches!(part.role(), Role::Call | Role::New | Role::ConstructorCall);
    let calls_at_once = || {
        node.descendants()
            .find(|part| is_call(*part) || matches!(part.role(), Role::Lambda | Role::Closure | Role::Block))
    };
    match node.role() {
        Role::Jump => StatementKind::Silent,
        _ if node.role() == Role::Block || node.children().next().is_some_and(|first| first.slot() == Slot::Body) => {
            StatementKind::Entering
        }
        Role::Local if node.children().all(|child| child.get(Slot::Value).is_none()) => StatementKind::Silent,
        role if role.declares_type() => StatementKind::Silent,
        _ if calls_at_once().is_some_and(|part| is_call(part) && part.last_line() == node.first_line()) => {
            StatementKind::Calling
        }
        _ => StatementKind::Plain,
    }
}
