//! Fingerprints and positions: all that comparing two versions of a file needs. Maps store these.

use serde::{Deserialize, Serialize};

use super::Name;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    /// Fingerprint of a module declaration or of a package's annotations; 0 without them.
    pub preamble: u64,
    /// For each type of the outline, the type and then its members.
    pub declarations: Vec<Declaration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DeclarationKind {
    Type,
    Method,
    Constructor,
    Field,
    StaticInit,
    InstanceInit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Declaration {
    /// The same in every version of the program, wherever the file is.
    pub id: u64,
    /// Index of the declaring type's entry; a type's own index for a type.
    pub owner: u32,
    pub kind: DeclarationKind,
    /// A type's binary name, or a member's name and parameter types.
    pub label: Name,
    pub first_line: u32,
    pub last_line: u32,
    /// Signature, modifiers and annotations, and a field's value where computing it has no effect.
    pub header: u64,
    /// What only reflection sees: parameter names, `throws`, `final` on a method or class, `@Deprecated`.
    pub decoration: u64,
    /// The whole body, with local variables numbered instead of named.
    pub body: u64,
    /// What the names in the header are bound to. Set by the graph stage.
    pub binding: u64,
    /// In source order, each before those nested in it. Empty without a body; else the first is the body's block.
    pub statements: Vec<Statement>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StatementKind {
    /// A list of statements: a body, a branch, a switch arm. Only blocks are directly nested in the other kinds.
    Block,
    Plain,
    /// Its first line calls a method.
    Calling,
    /// May compile to no instruction of its own.
    Silent,
    /// Goes straight into its first block, as `try` does.
    Entering,
    /// Only puts literals into a new object, and that into a static field. Set by the graph stage.
    Storing,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Statement {
    pub kind: StatementKind,
    /// Whether it, or a statement in it, returns, throws, breaks or continues.
    pub jumps: bool,
    pub first_line: u32,
    pub last_line: u32,
    /// How many statements follow that are nested in it.
    pub nested: u32,
    /// Its own syntax, without the blocks in it.
    pub syntax: u64,
    /// What its own names are bound to. Set by the graph stage.
    pub binding: u64,
}

impl Declaration {
    /// Indexes of the statements directly nested in the one at `index`.
    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> + '_ {
        let after = |index: usize| index + 1 + self.statements[index].nested as usize;
        let end = after(index);
        let within = move |child: usize| (child < end).then_some(child);
        std::iter::successors(within(index + 1), move |&child| within(after(child)))
    }
}

impl Shape {
    /// `package.Type`, or `package.Type.member(Parameters)`.
    pub fn qualified_label(&self, declaration: &Declaration) -> String {
        match declaration.kind {
            DeclarationKind::Type => declaration.label.to_string(),
            _ => format!("{}.{}", self.declarations[declaration.owner as usize].label, declaration.label),
        }
    }
}
