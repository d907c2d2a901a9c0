//! The facts that `oracle/Oracle.java` prints, read from its output or found in our tree.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use tree_sitter::{Node, Tree};

pub const KINDS: [&str; 4] = ["class", "method", "call", "local"];

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fact {
    pub kind: &'static str,
    pub first_line: usize,
    pub last_line: usize,
    pub name: String,
}

/// The files that Groovy accepts, each with its facts.
pub fn read_oracle(output: &str) -> Result<Vec<(PathBuf, Vec<Fact>)>> {
    let mut files: Vec<(PathBuf, Vec<Fact>)> = Vec::new();
    for line in output.lines() {
        match line.split('\t').collect::<Vec<_>>()[..] {
            ["rejected", _] => {}
            ["file", path] => files.push((path.into(), Vec::new())),
            [kind, first, last, name] => {
                let kind = KINDS.into_iter().find(|known| *known == kind).context("unknown kind of fact")?;
                let fact = Fact { kind, first_line: first.parse()?, last_line: last.parse()?, name: name.into() };
                files.last_mut().context("a fact precedes the first file")?.1.push(fact);
            }
            _ => bail!("not a line of the oracle: {line}"),
        }
    }
    Ok(files)
}

pub fn find(tree: &Tree, source: &[u8]) -> Vec<Fact> {
    let mut facts = Vec::new();
    let mut pending = vec![tree.root_node()];
    while let Some(node) = pending.pop() {
        collect(node, source, &mut facts);
        pending.extend(node.named_children(&mut node.walk()));
    }
    facts
}

fn collect(node: Node, source: &[u8], facts: &mut Vec<Fact>) {
    let name = node.child_by_field_name("name");
    let text = |name: Option<Node>| name.map(|name| plain_name(name, source)).unwrap_or_default();
    let range = |kind, name| Fact { kind, first_line: line(node), last_line: node.end_position().row + 1, name };
    let point = |kind, line, name| Fact { kind, first_line: line, last_line: line, name };
    match node.kind() {
        "class_declaration"
        | "interface_declaration"
        | "trait_declaration"
        | "enum_declaration"
        | "record_declaration"
        | "annotation_type_declaration" => facts.push(range("class", text(name))),
        "method_declaration" | "annotation_type_element_declaration" => facts.push(range("method", text(name))),
        "constructor_declaration" => facts.push(range("method", "new".into())),
        "method_invocation" if name.is_none() => {
            facts.push(point("call", node.child_by_field_name("arguments").map_or(0, line), "call".into()));
        }
        "method_invocation" => facts.push(point("call", name.map_or(0, line), text(name))),
        "object_creation_expression" => facts.push(point("call", line(node), "new".into())),
        "explicit_constructor_invocation" => {
            facts.push(point("call", line(node), text(node.child_by_field_name("constructor"))));
        }
        "instanceof_expression" | "resource" | "local_variable_declaration" => {
            let mut cursor = node.walk();
            let declarators = node.children_by_field_name("declarator", &mut cursor);
            let names = declarators.filter_map(|declarator| declarator.child_by_field_name("name")).chain(name);
            facts.extend(names.map(|name| point("local", line(name), text(Some(name)))));
        }
        _ => {}
    }
}

fn line(node: Node) -> usize {
    node.start_position().row + 1
}

/// A name without its quotes, or `?` as in the oracle for one that is computed or holds punctuation.
fn plain_name(name: Node, source: &[u8]) -> String {
    let word = match name.kind() {
        "string_literal" if name.named_child_count() == 1 => name.named_child(0).unwrap_or(name),
        _ => name,
    };
    let text = String::from_utf8_lossy(&source[word.byte_range()]);
    let plain = word.kind() != "interpolation" && text.chars().all(|c| c.is_alphanumeric() || "_$ ".contains(c));
    if plain { text.into() } else { "?".into() }
}
