//! Finds the insides of Groovy's long comments and plain strings, which the parser need not read one by one.
//!
//! Only the parser knows where a slash starts a string, so this is a guess, and the tree must confirm it.

use std::ops::Range;

use memchr::memchr3;
use tree_sitter::{Point, Tree};

use super::skeleton::{gap_length, string_length};
use super::vocabulary::{Language, Role};

/// A shorter literal costs less to read than to skip.
const SHORTEST: usize = 80;
/// The parser goes through the list of gaps at each token.
const MOST: usize = 200;
/// How much is read at each end of a literal: its delimiter, and a character for the text of a string.
const MARGIN: usize = 4;

/// Whole comments and strings.
pub(super) struct Gaps(Vec<Range<usize>>);

impl Gaps {
    pub fn of(source: &[u8]) -> Self {
        let (mut literals, mut at) = (Vec::new(), 0);
        while let Some(offset) = memchr3(b'/', b'\'', b'"', &source[at..]).filter(|_| literals.len() < MOST) {
            let rest = &source[at + offset..];
            let length = match rest {
                [b'/', b'/' | b'*', ..] => gap_length(rest),
                [b'/', ..] => Some(1),
                [first, second, third, ..] if first == second && first == third => string_length(rest, &rest[..3]),
                _ => string_length(rest, &rest[..1]),
            };
            let Some(literal) = length.map(|length| &rest[..length]) else { break };
            if is_skippable(literal) {
                literals.push(at + offset..at + offset + literal.len());
            }
            at += offset + literal.len();
        }
        Self(literals)
    }

    /// The parts of the source to read.
    pub fn rest(&self, length: usize) -> Vec<tree_sitter::Range> {
        let starts = [0].into_iter().chain(self.0.iter().map(|literal| literal.end - MARGIN));
        let ends = self.0.iter().map(|literal| literal.start + MARGIN).chain([length]);
        // Rows and columns are not used, and only have to grow.
        let part = |(start_byte, end_byte)| tree_sitter::Range {
            start_byte,
            end_byte,
            start_point: Point::new(start_byte, 0),
            end_point: Point::new(end_byte, 0),
        };
        starts.zip(ends).map(part).collect()
    }

    /// Whether the tree has each literal as it was guessed, and so is the tree of the whole source.
    pub fn are_in(&self, tree: &Tree) -> bool {
        let (root, vocabulary) = (tree.root_node(), Language::Groovy.vocabulary());
        let is_confirmed = |literal: &Range<usize>| {
            root.descendant_for_byte_range(literal.start, literal.end).is_some_and(|node| {
                node.byte_range() == *literal && matches!(vocabulary.role(node.kind_id()), Role::Comment | Role::String)
            })
        };
        self.0.is_empty() || (!root.has_error() && self.0.iter().all(is_confirmed))
    }
}

/// Whether its two margins, put together, are a literal of the same kind.
fn is_skippable(literal: &[u8]) -> bool {
    if literal.len() < SHORTEST || !(literal.starts_with(b"/*") || literal.starts_with(b"'''")) {
        return false;
    }
    let delimiter = if literal[0] == b'/' { 2 } else { 3 };
    let mut kept = literal[delimiter..MARGIN].iter().chain(&literal[literal.len() - MARGIN..literal.len() - delimiter]);
    kept.all(|byte| byte.is_ascii() && !matches!(byte, b'/' | b'\'' | b'\\'))
}
