//! Runs tree-sitter, and copies its trees into flat arrays. Java is parsed piece by piece; see [`super::skeleton`].

use std::cell::RefCell;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use tree_sitter::Parser;

use super::gaps::Gaps;
use super::skeleton::{HOLE, Origin, Skeleton, hides_code};
use super::vocabulary::{Language, Role, Slot};

/// Later passes recurse over the tree; a deeper one is treated as not parsed.
pub const MAX_NESTING: usize = 20_000;

/// How many pieces are remembered, at about 500 bytes each, and under how many locks.
const KNOWN_PIECES: usize = 1 << 16;
const SHARDS: usize = 64;

/// The kinds of node that can have a hole, and the text before and after a piece that puts it into such a node.
const PLACES: [(&[&str], &str, &str); 6] = [
    (&["program"], "", ""),
    (&["block", "switch_block_statement_group"], "{", "}"),
    (&["class_body", "enum_body_declarations"], "class A{", "}"),
    (&["interface_body"], "interface A{", "}"),
    (&["annotation_type_body"], "@interface A{", "}"),
    (&["constructor_body"], "class A{A(){", "}}"),
];

/// A node. Comments and punctuation have none.
#[derive(Clone, Copy)]
pub(super) struct Stored {
    pub role: Role,
    pub slot: Slot,
    /// For a hole, its position in [`PLACES`].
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

/// Runs tree-sitter alone; benchmarks take this as their baseline.
pub fn parse(language: Language, source: &[u8]) -> Option<tree_sitter::Tree> {
    parse_parts(language, source, &[])
}

/// No `parts` stand for the whole.
fn parse_parts(language: Language, source: &[u8], parts: &[tree_sitter::Range]) -> Option<tree_sitter::Tree> {
    thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
    PARSER.with_borrow_mut(|parser| {
        // Setting it again would free and allocate the scanner.
        if parser.language().as_deref() != Some(&language.grammar()) {
            parser.set_language(&language.grammar()).ok()?;
        }
        parser.set_included_ranges(parts).ok()?;
        parser.parse(source, None)
    })
}

/// `None` when the tree is too deep.
pub(super) fn nodes(language: Language, source: &[u8]) -> Option<Parsed> {
    with_shortcuts(language, source).or_else(|| as_a_whole(language, source))
}

/// `None` where they might give another tree.
fn with_shortcuts(language: Language, source: &[u8]) -> Option<Parsed> {
    if language == Language::Java {
        return in_pieces(source);
    }
    // In Groovy, line breaks count and only the parser can tell where a string starts, so there are no pieces.
    let gaps = Gaps::of(source);
    let tree = parse_parts(language, source, &gaps.rest(source.len())).filter(|tree| gaps.are_in(tree))?;
    flatten(language, tree.root_node(), source, false)
}

fn as_a_whole(language: Language, source: &[u8]) -> Option<Parsed> {
    flatten(language, parse(language, source)?.root_node(), source, false)
}

/// `None` unless every piece is sound where it stands.
fn in_pieces(source: &[u8]) -> Option<Parsed> {
    let skeleton = Skeleton::of(source)?;
    let file = skeleton.pieces.last().filter(|file| skeleton.text.bytes[file.range.clone()] == [HOLE])?;
    let Origin { start, end, piece } = skeleton.text.origins[file.range.start];
    let mut nodes = Vec::with_capacity(skeleton.text.bytes.len());
    nodes.push(Stored { start, end, ..known_piece(&[HOLE], 0)?[0] });
    add_pieces(&skeleton, piece, 0, 1, &mut nodes)?;
    nodes[0].after = nodes.len() as u32;
    Some(Parsed { nodes, has_error: false })
}

/// Adds the nodes of one hole's pieces.
fn add_pieces(skeleton: &Skeleton, first: u32, place: u16, depth: usize, nodes: &mut Vec<Stored>) -> Option<()> {
    let piece = |number: u32| &skeleton.pieces[number as usize];
    let mut open: smallvec::SmallVec<[(u32, usize); 16]> = smallvec::SmallVec::new();
    for piece in std::iter::successors(Some(piece(first)), |current| current.next.map(piece)) {
        let known = known_piece(&skeleton.text.bytes[piece.range.clone()], place)?;
        let origins = &skeleton.text.origins[piece.range.clone()];
        for (node, index) in known.iter().zip(0..).skip(1) {
            let (first, last) = (origins.get(node.start as usize)?, origins.get(node.end.wrapping_sub(1) as usize)?);
            if depth + open.len() > MAX_NESTING {
                return None;
            } else if node.role == Role::Hole {
                add_pieces(skeleton, first.piece, node.kind, depth + open.len(), nodes)?;
            } else {
                open.push((node.after, nodes.len()));
                nodes.push(Stored { start: first.start, end: last.end, ..*node });
            }
            while let Some(&(_, ended)) = open.last().filter(|(after, _)| *after == index + 1) {
                nodes[ended].after = nodes.len() as u32;
                open.pop();
            }
        }
    }
    Some(())
}

/// The node around the piece, and then the piece's own, with positions in its text. `None` if it has an error.
type KnownPiece = Option<Arc<[Stored]>>;

fn known_piece(text: &[u8], place: u16) -> KnownPiece {
    static KNOWN: LazyLock<[Mutex<FxHashMap<u128, KnownPiece>>; SHARDS]> =
        LazyLock::new(|| std::array::from_fn(|_| Mutex::default()));
    let key = xxhash_rust::xxh3::xxh3_128(text) ^ u128::from(place);
    let shard = || KNOWN[(key >> 64) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = shard().get(&key) {
        return known.clone();
    }
    let parsed = parse_piece(text, place);
    let mut known = shard();
    if known.len() == KNOWN_PIECES / SHARDS {
        known.clear();
    }
    known.insert(key, parsed.clone());
    parsed
}

fn parse_piece(text: &[u8], place: u16) -> KnownPiece {
    let (_, before, after) = PLACES[place as usize];
    let placed = [before.as_bytes(), text, after.as_bytes()].concat();
    // An empty statement may stand wherever a statement or a member does.
    let filled: Vec<u8> = placed.iter().map(|&byte| if byte == HOLE { b';' } else { byte }).collect();
    let tree = parse(Language::Java, &filled).filter(|tree| !tree.root_node().has_error())?;
    let around = match before.len() {
        0 => tree.root_node(),
        length => tree.root_node().descendant_for_byte_range(length - 1, length + text.len() + 1)?,
    };
    let Parsed { nodes, has_error } = flatten(Language::Java, around, &placed, true)?;
    let shift = |position: u32| position.wrapping_sub(before.len() as u32);
    (!has_error)
        .then(|| nodes.iter().map(|node| Stored { start: shift(node.start), end: shift(node.end), ..*node }).collect())
}

fn flatten(language: Language, root: tree_sitter::Node<'_>, text: &[u8], has_holes: bool) -> Option<Parsed> {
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
            Role::Punctuation if has_holes && text[node.start_byte()] == HOLE => {
                let grammar = language.grammar();
                let parent = grammar.node_kind_for_id(nodes[*open.last()?].kind)?;
                let place = PLACES.iter().position(|(kinds, ..)| kinds.contains(&parent))?;
                nodes.push(stored(Role::Hole, Slot::None, place as u16, nodes.len()));
            }
            Role::Punctuation => {}
            Role::Comment => has_error |= hides_code(&text[node.byte_range()]),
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
            nodes[parent].after = nodes.len() as u32;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn meaning(language: Language, parsed: Parsed, source: &[u8]) -> Vec<u8> {
        let tree = super::super::tree::Tree::new(language, source, parsed);
        let facts = super::super::extractor::extract(language, &tree, "Stem");
        postcard::to_stdvec(&(facts.outline, facts.code, facts.shape, facts.has_errors)).unwrap()
    }

    /// Whether the shortcuts were taken.
    fn check(language: Language, source: &[u8], name: &str) -> bool {
        let expected = as_a_whole(language, source).unwrap();
        let Some(found) = with_shortcuts(language, source).filter(|_| !expected.has_error) else { return false };
        assert!(meaning(language, found, source) == meaning(language, expected, source), "{name}");
        true
    }

    /// `TESTREACH_CORPUS` names another folder of sources to try.
    #[test]
    fn shortcuts_give_the_same_facts_as_the_whole() {
        let folder =
            std::env::var("TESTREACH_CORPUS").unwrap_or(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures").into());
        let files = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
        let mut counts = [0; 2];
        for path in files.filter(|path| path.is_file()).map(|path| path.display().to_string()) {
            let Some(language) = Language::of(&path) else { continue };
            counts[usize::from(check(language, &std::fs::read(&path).unwrap(), &path))] += 1;
        }
        assert!(counts[1] > 20 * counts[0], "{} files with shortcuts, {} whole", counts[1], counts[0]);
    }

    #[test]
    fn an_annotated_package_is_the_same_in_pieces() {
        assert!(check(Language::Java, b"@a.Marked(1) package a.b;", "package-info"));
    }

    #[test]
    fn only_what_the_parser_confirms_is_skipped() {
        for (source, is_skipped) in [
            ("/** LONG */ class A { def b = '''\nLONG \\''' \u{e9}\n''' }", true),
            ("b /* LONG */\n.c() // ' LONG", true),
            ("a = '''LONG''''", false),
            ("a = /b'''c/; LONG; d = /e'''f/", false),
            ("a = $/ /* a /$; LONG; b = ' a */ '", false),
        ] {
            let source = source.replace("LONG", &"run(); ".repeat(20));
            assert!(!as_a_whole(Language::Groovy, source.as_bytes()).unwrap().has_error, "{source}");
            assert_eq!(check(Language::Groovy, source.as_bytes(), &source), is_skipped, "{source}");
        }
    }
}
