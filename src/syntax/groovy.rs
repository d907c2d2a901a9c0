//! Lowers the expressions that Groovy has beyond Java's, or means differently. Operators become the calls that they are.

use super::Name;
use super::code::{Call, Expr, Operator};
use super::extractor::Extractor;
use super::fingerprint::Mark;
use super::literals::string_content;
use super::outline::TypeRef;
use super::signatures;
use super::tree::Node;
use super::vocabulary::{Role, Slot};

/// The method behind a binary operator, or behind the compound assignment that ends in it.
fn operator_method(token: &[u8]) -> Option<&'static str> {
    Some(match token {
        b"+" => "plus",
        b"-" => "minus",
        b"*" => "multiply",
        b"/" => "div",
        b"%" => "remainder",
        b"**" => "power",
        b"&" => "and",
        b"|" => "or",
        b"^" => "xor",
        b"<<" => "leftShift",
        b">>" => "rightShift",
        b">>>" => "rightShiftUnsigned",
        b"==>" => "implies",
        _ => return None,
    })
}

fn call(object: Expr, name: &str, args: Vec<Expr>) -> Expr {
    Expr::Call(Box::new(Call { object: Some(object), name: name.into(), type_args: Vec::new(), args }))
}

/// A value about which nothing is known, made from `parts`.
fn unknown(parts: Vec<Expr>) -> Expr {
    Expr::Group(parts)
}

fn collection(class: &str, parts: Vec<Expr>) -> Expr {
    Expr::Array { ty: Box::new(TypeRef::named(class)), parts }
}

/// The name in `a.name`, `a.'name'` or `name: value`. `None` when it is computed.
pub(super) fn literal_name(node: Node<'_>) -> Option<Name> {
    match node.role() {
        Role::String if node.child(Role::Interpolation).is_none() => Some(string_content(node)),
        _ => node.is_leaf().then(|| node.text()),
    }
}

/// Whether a method has one of the labels that make it a Spock feature.
pub(super) fn has_spock_blocks(body: Node<'_>) -> bool {
    const LABELS: [&[u8]; 8] = [b"given", b"setup", b"when", b"then", b"expect", b"where", b"cleanup", b"filter"];
    let mut labels = body
        .children()
        .filter(|statement| statement.role() == Role::Labeled)
        .filter_map(|statement| statement.children().next());
    labels.any(|label| LABELS.contains(&label.bytes()))
}

/// Makes the last statement's value the result.
pub(super) fn return_last(code: &mut [Expr]) {
    if let Some(Expr::Statement { parts, .. }) = code.last_mut()
        && let [
            value @ (Expr::Name(_)
            | Expr::Field { .. }
            | Expr::Call(_)
            | Expr::Choice { .. }
            | Expr::Assign { .. }
            | Expr::Local { .. }),
        ] = &mut parts[..]
    {
        *value = Expr::Return(Box::new(std::mem::replace(value, Expr::Null)));
    }
}

impl Extractor {
    /// `None` for what Groovy shares with Java.
    pub(super) fn groovy_expression(&mut self, node: Node<'_>) -> Option<Expr> {
        Some(match node.role() {
            Role::String if node.child(Role::Interpolation).is_some() => {
                let part = |part: Node<'_>| match part.role() {
                    Role::Interpolation => self.interpolation(part),
                    _ => Expr::Text(part.text()),
                };
                let operands = std::iter::once(Expr::Text(Name::default())).chain(node.children().map(part));
                Expr::Operation { operator: Operator::Plus, operands: operands.collect() }
            }
            Role::Closure => self.closure(node),
            Role::List => collection("java.util.List", self.each_child(node)),
            Role::Map => collection("java.util.Map", self.each_child(node)),
            Role::Entry => {
                let key = node.get(Slot::Key);
                let name = key.and_then(literal_name);
                let computed =
                    key.filter(|key| name.is_none() || key.role() == Role::String).map(|key| self.expression(key));
                let value = self.optional(node.get(Slot::Value));
                Expr::Entry { key: name.unwrap_or_default(), parts: computed.into_iter().chain([value]).collect() }
            }
            Role::Spread => Expr::Spread(self.each_child(node)),
            Role::Call => self.groovy_call(node),
            Role::FieldAccess => {
                let field = node.get(Slot::Field).filter(|field| !matches!(field.role(), Role::This | Role::Super))?;
                let object = self.groovy_receiver(node)?;
                match literal_name(field) {
                    Some(name) => Expr::Field { object: Box::new(object), name },
                    None => call(object, "getProperty", vec![self.expression(field)]),
                }
            }
            Role::MethodReference => {
                let object = Box::new(self.optional(node.get(Slot::Object)));
                match node.get(Slot::Name).map(|name| literal_name(name).ok_or(name)) {
                    Some(Ok(name)) => Expr::MethodReference { object, name },
                    Some(Err(computed)) => call(*object, "invokeMethod", vec![self.expression(computed)]),
                    None => Expr::MethodReference { object, name: Name::new_static("new") },
                }
            }
            Role::Index => {
                let mut parts = self.each_child(node);
                let array = parts.remove(0);
                // `Item[]` is a class.
                if parts.is_empty() { array } else { call(array, "getAt", parts) }
            }
            Role::Assignment | Role::Update => self.groovy_assignment(node),
            Role::Binary => self.groovy_binary(node),
            Role::Unary => {
                let operand = self.optional(node.children().next());
                match node.operator() {
                    _ if matches!(operand, Expr::Literal(_)) => operand,
                    b"-" => call(operand, "negative", Vec::new()),
                    b"+" => call(operand, "positive", Vec::new()),
                    b"~" => call(operand, "bitwiseNegate", Vec::new()),
                    _ => Expr::Operation { operator: Operator::Test, operands: vec![operand] },
                }
            }
            Role::Destructuring => {
                let mut parts = vec![call(self.optional(node.get(Slot::Value)), "getAt", Vec::new())];
                for variable in node.children().filter(|child| child.role() == Role::Variable) {
                    let key = variable
                        .get(Slot::Key)
                        .map(|key| Expr::Field { object: Box::new(unknown(Vec::new())), name: key.text() });
                    parts.extend(key.into_iter().chain([self.expression(variable)]));
                }
                Expr::Group(parts)
            }
            _ => return None,
        })
    }

    /// The string's text is compared as a whole, so the statements in it need no places of their own.
    fn interpolation(&mut self, node: Node<'_>) -> Expr {
        let mut parts = self.scoped(|this| this.each_child(node));
        if parts.len() == 1 { parts.remove(0) } else { unknown(parts) }
    }

    fn closure(&mut self, node: Node<'_>) -> Expr {
        let jumps = self.member.jumps;
        let closure = self.scoped(|this| {
            let first = this.locals.len() as u32;
            let params: Vec<_> = node.list(Slot::Parameters).collect();
            params.iter().for_each(|param| this.declare_parameter(*param));
            if node.get(Slot::Parameters).is_none() {
                this.declare_named(Name::new_static("it"), TypeRef::default());
            }
            let locals = first..this.locals.len() as u32;
            let mut body: Vec<Expr> = params
                .iter()
                .filter_map(|param| param.get(Slot::Value))
                .map(|default| this.expression(default))
                .collect();
            let statements = node.children().filter(|child| child.slot() != Slot::Parameters);
            body.extend(this.statements(node, statements.clone()));
            statements.for_each(|statement| this.marks[statement.index] = Mark::Omitted);
            Expr::Lambda { params: locals, body }
        });
        self.member.jumps = jumps;
        closure
    }

    /// With `*.`, the receivers are the object's elements.
    fn groovy_receiver(&mut self, node: Node<'_>) -> Option<Expr> {
        let object = self.expression(node.get(Slot::Object)?);
        Some(if node.parts().any(|part| part.role() == Role::Token && part.bytes() == b"*.") {
            unknown(vec![object])
        } else {
            object
        })
    }

    fn groovy_call(&mut self, node: Node<'_>) -> Expr {
        let (mut object, written) = (self.groovy_receiver(node), node.get(Slot::Name));
        let mut name = written.map_or(Some(Name::new_static("call")), literal_name);
        if object.is_none()
            && let Some(local @ Expr::Local { .. }) =
                written.filter(|name| name.role() == Role::Identifier).map(|name| self.name(name))
        {
            (object, name) = (Some(local), Some(Name::new_static("call")));
        }
        let (named, positional): (Vec<_>, Vec<_>) =
            self.arguments(node).into_iter().partition(|arg| matches!(arg, Expr::Entry { .. }));
        let mut args: Vec<Expr> =
            (!named.is_empty()).then(|| collection("java.util.Map", named)).into_iter().chain(positional).collect();
        let name = name.unwrap_or_else(|| {
            args.insert(0, self.optional(written));
            Name::new_static("invokeMethod")
        });
        let type_args = node.child(Role::TypeArguments).map(signatures::type_arguments).unwrap_or_default();
        Expr::Call(Box::new(Call { object, name, type_args, args }))
    }

    fn groovy_binary(&mut self, node: Node<'_>) -> Expr {
        let (left, right) = (self.optional(node.get(Slot::Left)), self.optional(node.get(Slot::Right)));
        let test = |operands| Expr::Operation { operator: Operator::Test, operands };
        match (node.operator(), left) {
            (b"+", Expr::Operation { operator: Operator::Plus, mut operands }) => {
                operands.push(right);
                Expr::Operation { operator: Operator::Plus, operands }
            }
            (b"+", left) if matches!(left, Expr::Text(_)) => {
                Expr::Operation { operator: Operator::Plus, operands: vec![left, right] }
            }
            // The left side may be a string too, and then the right one ends a name or a path.
            (b"+", left) if matches!(right, Expr::Text(_)) => {
                let pattern = Expr::Operation { operator: Operator::Plus, operands: vec![unknown(Vec::new()), right] };
                call(left, "plus", vec![pattern])
            }
            (b"%", left) => {
                unknown(vec![call(left, "remainder", vec![right]), call(unknown(Vec::new()), "mod", Vec::new())])
            }
            (b"?:", left) => Expr::Choice { condition: Box::new(Expr::Null), options: vec![left, right] },
            (b"in" | b"!in", left) => test(vec![call(right, "isCase", vec![left])]),
            (b"<=>" | b"<" | b">" | b"<=" | b">=", left) => unknown(vec![call(left, "compareTo", vec![right])]),
            (b"==" | b"!=", left) => test(vec![call(left, "equals", vec![right])]),
            (b"&&" | b"||" | b"===" | b"!==" | b"==~", left) => test(vec![left, right]),
            (token, left) => match operator_method(token) {
                Some(method) => call(left, method, vec![right]),
                None => unknown(vec![left, right]),
            },
        }
    }

    fn groovy_assignment(&mut self, node: Node<'_>) -> Expr {
        let (target, operator) = (self.optional(node.children().next()), node.operator());
        let mut value = self.optional(node.get(Slot::Right));
        let method = match operator {
            b"++" => Some("next"),
            b"--" => Some("previous"),
            _ => operator.strip_suffix(b"=").and_then(operator_method),
        };
        if let Some(method) = method {
            let operand = if matches!(target, Expr::Local { .. }) { target.clone() } else { unknown(Vec::new()) };
            value = call(operand, method, Vec::from_iter(node.get(Slot::Right).map(|_| value)));
        }
        let targets = if let Expr::Group(tuple) = &target { &tuple[..] } else { std::slice::from_ref(&target) };
        for target in targets {
            if let Expr::Local { index, .. } = target {
                self.locals[*index as usize].is_reassigned = true;
            }
        }
        match target {
            Expr::Call(mut read) if read.name == "getAt" || read.name == "getProperty" => {
                let also_reads = (operator != b"=").then(|| call(unknown(Vec::new()), &read.name, Vec::new()));
                read.name = Name::new_static(if read.name == "getAt" { "putAt" } else { "setProperty" });
                read.args.push(value);
                unknown(also_reads.into_iter().chain([Expr::Call(read)]).collect())
            }
            Expr::Group(tuple) => {
                let assign = |target| Expr::Assign {
                    target: Box::new(target),
                    value: Box::new(unknown(Vec::new())),
                    reads: false,
                };
                unknown(tuple.into_iter().map(assign).chain([call(value, "getAt", Vec::new())]).collect())
            }
            target => Expr::Assign { target: Box::new(target), value: Box::new(value), reads: operator != b"=" },
        }
    }
}
