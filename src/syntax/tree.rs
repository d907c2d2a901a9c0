//! A parse tree copied into one flat array, which is far cheaper to walk again than tree-sitter's.

use super::Name;
use super::parsing::{self, Parsed, Stored};
use super::vocabulary::{Language, Role, Slot, Vocabulary};

pub(super) struct Tree<'s> {
    source: &'s [u8],
    /// The same if it is UTF-8, which saves checking each name; else empty.
    text: &'s str,
    vocabulary: &'static Vocabulary,
    nodes: Vec<Stored>,
    line_breaks: Vec<u32>,
    pub has_error: bool,
}

impl<'s> Tree<'s> {
    /// `None` when the tree is too deep.
    pub fn parse(language: Language, source: &'s [u8]) -> Option<Self> {
        parsing::nodes(language, source).map(|parsed| Self::new(language, source, parsed))
    }

    pub fn new(language: Language, source: &'s [u8], Parsed { nodes, has_error }: Parsed) -> Self {
        let line_breaks = memchr::memchr_iter(b'\n', source).map(|offset| offset as u32).collect();
        let text = std::str::from_utf8(source).unwrap_or_default();
        Self { source, text, vocabulary: language.vocabulary(), nodes, line_breaks, has_error }
    }

    pub fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    fn line_at(&self, offset: u32) -> u32 {
        self.line_breaks.partition_point(|&line_break| line_break < offset) as u32 + 1
    }
}

#[derive(Clone, Copy)]
pub(super) struct Node<'t> {
    tree: &'t Tree<'t>,
    pub index: usize,
}

impl<'t> Node<'t> {
    fn stored(self) -> &'t Stored {
        &self.tree.nodes[self.index]
    }

    pub fn role(self) -> Role {
        self.stored().role
    }

    pub fn slot(self) -> Slot {
        self.stored().slot
    }

    pub fn kind_hash(self) -> u64 {
        self.tree.vocabulary.kind_hash(self.stored().kind)
    }

    pub fn bytes(self) -> &'t [u8] {
        &self.tree.source[self.stored().start as usize..self.stored().end as usize]
    }

    pub fn text(self) -> Name {
        let checked = self.tree.text.get(self.stored().start as usize..self.stored().end as usize);
        checked.map_or_else(|| Name::new(String::from_utf8_lossy(self.bytes())), Name::new)
    }

    pub fn first_line(self) -> u32 {
        self.tree.line_at(self.stored().start)
    }

    pub fn last_line(self) -> u32 {
        self.tree.line_at(self.stored().end.saturating_sub(1).max(self.stored().start))
    }

    pub fn is_leaf(self) -> bool {
        self.stored().after as usize == self.index + 1
    }

    /// All children, keywords and operators included.
    pub fn parts(self) -> impl Iterator<Item = Node<'t>> + Clone {
        let (tree, end) = (self.tree, self.stored().after as usize);
        let within = move |index: usize| (index < end).then_some(Node { tree, index });
        std::iter::successors(within(self.index + 1), move |node| within(node.stored().after as usize))
    }

    pub fn children(self) -> impl Iterator<Item = Node<'t>> + Clone {
        self.parts().filter(|node| node.role() != Role::Token)
    }

    pub fn descendants(self) -> impl Iterator<Item = Node<'t>> {
        (self.index..self.stored().after as usize).map(move |index| Node { tree: self.tree, index })
    }

    pub fn get(self, slot: Slot) -> Option<Node<'t>> {
        self.parts().find(|node| node.slot() == slot)
    }

    pub fn child(self, role: Role) -> Option<Node<'t>> {
        self.parts().find(|node| node.role() == role)
    }

    /// The children of the child in `slot`.
    pub fn list(self, slot: Slot) -> impl Iterator<Item = Node<'t>> {
        self.get(slot).into_iter().flat_map(Node::children)
    }

    pub fn name(self) -> Name {
        self.get(Slot::Name).map(Node::text).unwrap_or_default()
    }

    pub fn operator(self) -> &'t [u8] {
        self.child(Role::Token).map_or(b"", Node::bytes)
    }
}
