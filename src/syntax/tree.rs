//! A parse tree copied into one flat array, which is far cheaper to walk again than tree-sitter's.

use std::cell::RefCell;

use tree_sitter::Parser;

use super::Name;
use super::vocabulary::{Language, Role, Slot, Vocabulary};

/// Later passes recurse over the tree; a deeper one is treated as not parsed.
pub const MAX_NESTING: usize = 20_000;

struct Stored {
    role: Role,
    slot: Slot,
    kind: u16,
    start: u32,
    end: u32,
    /// The index after this node's last descendant.
    after: u32,
}

pub(super) struct Tree<'s> {
    source: &'s [u8],
    vocabulary: &'static Vocabulary,
    nodes: Vec<Stored>,
    line_breaks: Vec<u32>,
    pub has_error: bool,
}

/// Runs tree-sitter alone; benchmarks take this as their baseline.
pub fn parse(language: Language, source: &[u8]) -> Option<tree_sitter::Tree> {
    thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
    PARSER.with_borrow_mut(|parser| {
        parser.set_language(&language.grammar()).ok()?;
        parser.parse(source, None)
    })
}

impl<'s> Tree<'s> {
    /// Comments and punctuation are left out. `None` when the tree is too deep.
    pub fn parse(language: Language, source: &'s [u8]) -> Option<Self> {
        let parsed = parse(language, source)?;
        let vocabulary = language.vocabulary();
        let mut has_error = parsed.root_node().has_error();
        let mut nodes: Vec<Stored> = Vec::with_capacity(parsed.root_node().descendant_count());
        let mut open: Vec<usize> = Vec::new();
        let mut cursor = parsed.walk();
        'walk: loop {
            let node = cursor.node();
            let kind = node.kind_id();
            match vocabulary.role(kind) {
                Role::Punctuation => {}
                Role::Comment => has_error |= hides_code(&source[node.byte_range()]),
                role => {
                    let slot = if role == Role::Token { Slot::None } else { vocabulary.slot(cursor.field_id()) };
                    let (start, end) = (node.start_byte() as u32, node.end_byte() as u32);
                    nodes.push(Stored { role, slot, kind, start, end, after: nodes.len() as u32 + 1 });
                    if node.child_count() > 0 && cursor.goto_first_child() {
                        open.push(nodes.len() - 1);
                        if open.len() > MAX_NESTING {
                            return None;
                        }
                        continue;
                    }
                }
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = open.pop() else { break 'walk };
                cursor.goto_parent();
                nodes[parent].after = nodes.len() as u32;
            }
        }
        let line_breaks = memchr::memchr_iter(b'\n', source).map(|offset| offset as u32).collect();
        Some(Self { source, vocabulary, nodes, line_breaks, has_error })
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

/// The compiler ends a line comment at an escaped line break or a lone carriage return; the grammar does not.
fn hides_code(comment: &[u8]) -> bool {
    let breaks_line = |escape: &[u8]| [b"\\u000a", b"\\u000d"].iter().any(|code| escape.eq_ignore_ascii_case(*code));
    comment.starts_with(b"//")
        && (comment.trim_ascii_end().contains(&b'\r')
            || (comment.contains(&b'\\') && comment.windows(6).any(breaks_line)))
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
        Name::new(String::from_utf8_lossy(self.bytes()))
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
