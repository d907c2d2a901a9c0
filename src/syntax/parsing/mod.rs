//! Runs tree-sitter, and copies its trees into flat arrays. A file is parsed piece by piece; see [`skeleton`].

mod groovy;
mod groovy_tokens;
mod java;
mod lexing;
mod pieces;
mod skeleton;
#[cfg(test)]
mod tests;

use std::cell::RefCell;

use tree_sitter::Parser;

use super::vocabulary::{Language, Role, Slot};

/// Later passes recurse over the tree; a deeper one is treated as not parsed.
pub const MAX_NESTING: usize = 20_000;

/// A node. Comments, punctuation and the parts of a string without code have none.
#[derive(Clone, Copy)]
pub(super) struct Stored {
    pub role: Role,
    pub slot: Slot,
    /// For a hole, its position among the dialect's places.
    pub kind: u16,
    pub start: u32,
    pub end: u32,
    /// The index after this node's last descendant.
    pub after: u32,
}

pub(super) struct Parsed {
    pub nodes: Vec<Stored>,
    pub has_error: bool,
}

/// Gives tree-sitter a quicker allocator than the system's.
///
/// # Safety
/// No other thread may be running, and nothing of tree-sitter's may exist yet.
pub unsafe fn parse_with_mimalloc() {
    use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};
    let allocator = tree_sitter::Allocator { malloc: mi_malloc, calloc: mi_calloc, realloc: mi_realloc, free: mi_free };
    // SAFETY: the four belong together, and the caller promises the rest.
    unsafe { tree_sitter::set_allocator(Some(allocator)) };
}

/// Runs tree-sitter alone; benchmarks take this as their baseline.
pub fn parse(language: Language, source: &[u8]) -> Option<tree_sitter::Tree> {
    thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
    PARSER.with_borrow_mut(|parser| {
        // Setting it again would free and allocate the scanner.
        if parser.language().as_deref() != Some(&language.grammar()) {
            parser.set_language(&language.grammar()).ok()?;
        }
        parser.parse(source, None)
    })
}

/// `None` when the tree is too deep.
pub(super) fn nodes(language: Language, source: &[u8]) -> Option<Parsed> {
    pieces::in_pieces(language, source).or_else(|| as_a_whole(language, source))
}

fn as_a_whole(language: Language, source: &[u8]) -> Option<Parsed> {
    flatten(language, parse(language, source)?.root_node(), source, |_, _| None)
}

/// `place_of_hole` is given a node and its parent's kind.
fn flatten(
    language: Language,
    root: tree_sitter::Node<'_>,
    text: &[u8],
    place_of_hole: impl Fn(tree_sitter::Node<'_>, u16) -> Option<u16>,
) -> Option<Parsed> {
    let vocabulary = language.vocabulary();
    let mut has_error = root.has_error();
    let mut nodes: Vec<Stored> = Vec::with_capacity(root.descendant_count());
    let mut open: Vec<usize> = Vec::new();
    let mut cursor = root.walk();
    loop {
        let node = cursor.node();
        let kind = node.kind_id();
        let role = vocabulary.role(kind);
        let stored = |role, slot, kind, at: usize| Stored {
            role,
            slot,
            kind,
            start: node.start_byte() as u32,
            end: node.end_byte() as u32,
            after: at as u32 + 1,
        };
        match role {
            Role::Punctuation | Role::Local | Role::Field
                if let Some(place) = open.last().and_then(|parent| place_of_hole(node, nodes[*parent].kind)) =>
            {
                nodes.push(stored(Role::Hole, Slot::None, place, nodes.len()));
            }
            Role::Punctuation => {}
            Role::Comment => has_error |= lexing::hides_code(&text[node.byte_range()]),
            role => {
                let slot = if role == Role::Token { Slot::None } else { vocabulary.slot(cursor.field_id()) };
                nodes.push(stored(role, slot, kind, nodes.len()));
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
            let Some(parent) = open.pop() else { return Some(Parsed { nodes, has_error }) };
            cursor.goto_parent();
            let mut parts = nodes[parent + 1..].iter().zip(parent as u32 + 2..);
            if nodes[parent].role == Role::String && parts.all(|(part, next)| part.after == next) {
                nodes.truncate(parent + 1);
            }
            nodes[parent].after = nodes.len() as u32;
        }
    }
}
