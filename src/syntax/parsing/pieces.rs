//! Parses each distinct piece of a skeleton once, and puts a file's tree together from the results.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::groovy::GROOVY;
use super::java::JAVA;
use super::skeleton::{Dialect, HOLE, LIST_HOLE, Origin, Skeleton};
use super::{MAX_NESTING, Parsed, Stored, flatten, parse};
use crate::syntax::vocabulary::{Language, Role};

/// How many pieces are remembered, at about 500 bytes each, and under how many locks.
const KNOWN_PIECES: usize = 1 << 16;
const SHARDS: usize = 64;

/// The node around a piece, and then the piece's own, with positions in its text. `None` if it has an error.
type KnownPiece = Option<Arc<[Stored]>>;

fn dialect(language: Language) -> &'static Dialect {
    match language {
        Language::Java => &JAVA,
        Language::Groovy => &GROOVY,
    }
}

/// `None` unless every piece is sound where it stands.
pub(super) fn in_pieces(language: Language, source: &[u8]) -> Option<Parsed> {
    let skeleton = (dialect(language).cut)(source)?;
    let Origin { end, piece, .. } = *skeleton.text.origins.last()?;
    let start = (source.len() - source.trim_ascii_start().len()) as u32;
    let mut nodes = Vec::with_capacity(skeleton.text.bytes.len());
    nodes.push(Stored { start, end, ..known_piece(language, dialect(language).hole, 0)?[0] });
    let mut assembly = Assembly { language, skeleton: &skeleton, nodes };
    assembly.add_pieces(piece, 0, 1)?;
    let mut nodes = assembly.nodes;
    nodes[0].after = nodes.len() as u32;
    Some(Parsed { nodes, has_error: false })
}

struct Assembly<'s> {
    language: Language,
    skeleton: &'s Skeleton,
    nodes: Vec<Stored>,
}

impl Assembly<'_> {
    /// Adds the nodes of one hole's pieces.
    fn add_pieces(&mut self, first: u32, place: u16, depth: usize) -> Option<()> {
        let Skeleton { text, pieces } = self.skeleton;
        let piece = |number: u32| &pieces[number as usize];
        let mut open: smallvec::SmallVec<(u32, usize), 16> = smallvec::SmallVec::new();
        for piece in std::iter::successors(Some(piece(first)), |current| current.next.map(piece)) {
            let known = known_piece(self.language, &text.bytes[piece.range.clone()], place)?;
            let origins = &text.origins[piece.range.clone()];
            for (node, index) in known.iter().zip(0..).skip(1) {
                let (first, last) =
                    (origins.get(node.start as usize)?, origins.get(node.end.wrapping_sub(1) as usize)?);
                if depth + open.len() > MAX_NESTING {
                    return None;
                } else if node.role == Role::Hole {
                    self.add_pieces(first.piece, node.kind, depth + open.len())?;
                } else {
                    open.push((node.after, self.nodes.len()));
                    self.nodes.push(Stored { start: first.start, end: last.end, ..*node });
                }
                while let Some(&(_, ended)) = open.last().filter(|(after, _)| *after == index + 1) {
                    self.nodes[ended].after = self.nodes.len() as u32;
                    open.pop();
                }
            }
        }
        Some(())
    }
}

fn known_piece(language: Language, text: &[u8], place: u16) -> KnownPiece {
    static KNOWN: LazyLock<[Mutex<FxHashMap<u128, KnownPiece>>; SHARDS]> =
        LazyLock::new(|| std::array::from_fn(|_| Mutex::default()));
    let key = xxhash_rust::xxh3::xxh3_128(text) ^ u128::from(place) ^ ((language as u128) << u16::BITS);
    let shard = || KNOWN[(key >> 64) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = shard().get(&key) {
        return known.clone();
    }
    let parsed = parse_piece(language, text, place);
    let mut known = shard();
    if known.len() == KNOWN_PIECES / SHARDS {
        known.clear();
    }
    known.insert(key, parsed.clone());
    parsed
}

fn parse_piece(language: Language, text: &[u8], place: u16) -> KnownPiece {
    let dialect = dialect(language);
    let (_, before, after) = dialect.places[place as usize];
    let placed = [before.as_bytes(), text, after.as_bytes()].concat();
    let fill = |byte: &u8| match *byte {
        HOLE => dialect.filler,
        LIST_HOLE => b')',
        other => other,
    };
    let filled: Vec<u8> = placed.iter().map(fill).collect();
    let tree = parse(language, &filled).filter(|tree| !tree.root_node().has_error())?;
    let around = match before.len() {
        0 => tree.root_node(),
        length => tree.root_node().descendant_for_byte_range(length - 1, length + text.len() + 1)?,
    };
    let place_of_hole = |node: tree_sitter::Node<'_>, parent: u16| {
        [dialect.hole.trim_ascii_end(), &[LIST_HOLE]].contains(&&placed[node.byte_range()]).then_some(())?;
        let grammar = language.grammar();
        let parent = grammar.node_kind_for_id(parent)?;
        dialect.places.iter().position(|(kinds, ..)| kinds.contains(&parent)).map(|place| place as u16)
    };
    let Parsed { nodes, has_error } = flatten(language, around, &placed, place_of_hole)?;
    let holes = nodes.iter().filter(|node| node.role == Role::Hole).count();
    // The inside of a slashy string has been cut as if it were code.
    let is_slashy = |node: &Stored| node.role == Role::String && matches!(placed[node.start as usize], b'/' | b'$');
    if has_error || holes != memchr::memchr2_iter(HOLE, LIST_HOLE, text).count() || nodes.iter().any(is_slashy) {
        return None;
    }
    let shift = |position: u32| position.wrapping_sub(before.len() as u32);
    Some(nodes.iter().map(|node| Stored { start: shift(node.start), end: shift(node.end), ..*node }).collect())
}
