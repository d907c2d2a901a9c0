//! The mutants that one file alone decides. Each is meant to compile and to end.

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::{Mutant, MutantKind, Parsed, ancestors, lines};

const THROW: &str = "throw new IllegalStateException();";
const LOOPS: [&str; 3] = ["while_statement", "do_statement", "for_statement"];
const FIELDS: [&str; 2] = ["field_declaration", "constant_declaration"];

/// A constant that no such code names is hardly ever killed.
pub(super) fn names_in_covered_code<'f>(file: &'f Parsed<'_>) -> impl Iterator<Item = &'f str> {
    let is_use = |node: &Node<'_>| {
        node.kind() == "identifier"
            && node.parent().and_then(|parent| parent.child_by_field_name("name")) != Some(*node)
    };
    file.nodes().filter(is_use).filter(|node| file.is_covered(*node)).map(|node| file.text(node))
}

pub(super) fn mutate(file: &Parsed<'_>, used_names: &FxHashSet<&str>) -> Vec<Mutant> {
    let mut mutants = Vec::new();
    for node in file.nodes() {
        mutants.extend(literal(file, node, used_names));
        let is_reached = || file.source.covered.as_ref().is_none_or(|covered| covered.contains(*lines(node).start()));
        if is_reached() {
            let operators = [negated_condition, opposite_operator, deleted_call, inserted_guard, inserted_else];
            mutants.extend(operators.iter().filter_map(|operator| operator(file, node)));
        }
    }
    mutants
}

/// What runs in a loop other than `for (x : xs)` often decides whether it ends.
fn may_steer_loop(node: Node<'_>) -> bool {
    ancestors(node).any(|outer| LOOPS.contains(&outer.kind()))
}

/// The compiler derives where a variable is assigned or in scope from conditions such as these.
fn guides_compiler(file: &Parsed<'_>, condition: Node<'_>) -> bool {
    [" instanceof ", " = "].iter().any(|operator| file.text(condition).contains(operator))
}

fn negated_condition(file: &Parsed<'_>, node: Node<'_>) -> Option<Mutant> {
    let is_choice = matches!(node.kind(), "if_statement" | "ternary_expression");
    let condition = node.child_by_field_name("condition").filter(|_| is_choice)?;
    let is_safe = !guides_compiler(file, condition) && !may_steer_loop(node);
    let inner = if condition.kind() == "parenthesized_expression" { "(!{})" } else { "!({})" };
    is_safe
        .then(|| file.mutant(MutantKind::Condition, condition.byte_range(), inner.replace("{}", file.text(condition))))
}

fn opposite_operator(file: &Parsed<'_>, node: Node<'_>) -> Option<Mutant> {
    const PAIRS: [[&str; 2]; 4] = [["==", "!="], ["<", ">="], [">", "<="], ["&&", "||"]];
    let operator = node.child_by_field_name("operator").filter(|_| node.kind() == "binary_expression")?;
    let pair = PAIRS.iter().find(|pair| pair.contains(&file.text(operator)))?;
    let opposite = pair[usize::from(pair[0] == file.text(operator))];
    let is_safe = !guides_compiler(file, node) && !may_steer_loop(node);
    is_safe.then(|| file.mutant(MutantKind::Operator, operator.byte_range(), opposite))
}

fn is_in_block(node: Node<'_>) -> bool {
    node.parent().is_some_and(|parent| matches!(parent.kind(), "block" | "constructor_body"))
}

fn deleted_call(file: &Parsed<'_>, node: Node<'_>) -> Option<Mutant> {
    let is_call = node.kind() == "expression_statement" && node.named_child(0)?.kind() == "method_invocation";
    (is_call && is_in_block(node) && !may_steer_loop(node)).then(|| {
        let kind = if initializer_around(node).is_some() { MutantKind::Initializer } else { MutantKind::DeletedCall };
        file.mutant(kind, node.byte_range(), "")
    })
}

/// The condition is no constant expression, so the compiler keeps the code after it.
fn inserted_guard(file: &Parsed<'_>, node: Node<'_>) -> Option<Mutant> {
    let is_statement = matches!(node.kind(), "expression_statement" | "return_statement" | "throw_statement");
    (is_statement && is_in_block(node)).then(|| {
        let guard = format!("if (Boolean.TRUE) {{ {THROW} }}\n");
        file.mutant(MutantKind::InsertedBranch, node.start_byte()..node.start_byte(), guard)
    })
}

fn inserted_else(file: &Parsed<'_>, node: Node<'_>) -> Option<Mutant> {
    let branch = node.child_by_field_name("consequence").filter(|branch| branch.kind() == "block")?;
    let is_open = node.kind() == "if_statement" && node.child_by_field_name("alternative").is_none();
    is_open.then(|| {
        let arm = format!(" else if (Boolean.TRUE) {{ {THROW} }}");
        file.mutant(MutantKind::InsertedBranch, branch.end_byte()..branch.end_byte(), arm)
    })
}

/// The field, enum constant or static block whose own code holds `node`.
fn initializer_around(node: Node<'_>) -> Option<Node<'_>> {
    const OTHER_CODE: [&str; 5] = ["class_body", "lambda_expression", "closure", "modifiers", "switch_label"];
    let mut own = ancestors(node).take_while(|outer| !OTHER_CODE.contains(&outer.kind()));
    own.find(|outer| FIELDS.contains(&outer.kind()) || matches!(outer.kind(), "enum_constant" | "static_initializer"))
}

fn literal(file: &Parsed<'_>, node: Node<'_>, used_names: &FxHashSet<&str>) -> Option<Mutant> {
    let value = other_value(node.kind(), file.text(node))?;
    let member = initializer_around(node)?;
    let is_static_final = member.kind() == "constant_declaration"
        || (file.has_modifier(member, "static") && file.has_modifier(member, "final"));
    let holder = ancestors(node).find(|outer| outer.kind() != "unary_expression")?;
    if is_static_final && holder.kind() == "variable_declarator" && holder.parent() == Some(member) {
        let name = file.field(holder, "name");
        return used_names.contains(name).then(|| file.mutant(MutantKind::Constant, node.byte_range(), value));
    }
    // Every entry of a table runs, but few are ever read; the first ones stand for the others.
    let is_deep_in_table = ancestors(node).any(|outer| {
        matches!(outer.kind(), "array_initializer" | "list_literal" | "map_literal")
            && outer.named_child(2).is_some_and(|third| third.start_byte() <= node.start_byte())
    });
    (file.is_covered(member) && !is_deep_in_table)
        .then(|| file.mutant(MutantKind::Initializer, node.byte_range(), value))
}

fn other_value(kind: &str, text: &str) -> Option<String> {
    Some(match kind {
        "true" => "false".into(),
        "false" => "true".into(),
        "character_literal" => if text == "'~'" { "'^'" } else { "'~'" }.into(),
        "decimal_integer_literal" => {
            let digits = text.trim_end_matches(char::is_alphabetic);
            let number: u64 = digits.replace('_', "").parse().ok()?;
            // Downward, so that it fits its type.
            format!("{}{}", number.checked_sub(1).unwrap_or(1), &text[digits.len()..])
        }
        // A Groovy string of one character may stand for a `char`.
        "string_literal" if text.len() == 3 => {
            format!("{0}{1}{0}", &text[..1], if text.contains('~') { '^' } else { '~' })
        }
        "string_literal" => {
            let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| text.starts_with(quote))?;
            format!("{}~{quote}", text.strip_suffix(quote)?)
        }
        _ => return None,
    })
}
