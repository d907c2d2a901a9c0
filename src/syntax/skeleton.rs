//! Cuts Java source down to what decides its structure, so that each structure has to be parsed only once.
//!
//! Comments and layout go, and each name or string becomes one letter. Statements and members are then taken out as
//! pieces, each run of them leaving a hole. What remains of most is one of a few thousand texts, such as `A.A(A);`.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::{memchr2, memmem};
use rustc_hash::FxHashSet;

/// Stands in a piece's text for the pieces inside it.
pub(super) const HOLE: u8 = 0;

/// The words that the grammar tells from other names.
const KEYWORDS: &str = "_ abstract assert boolean break byte case catch char class continue default do double else enum \
    exports extends false final finally float for if implements import instanceof int interface long module native new \
    non null open opens package permits private protected provides public record requires return sealed short static \
    strictfp super switch synchronized this throw throws to transient transitive true try uses var void volatile when \
    while with yield";

/// The part of the source that one byte of a piece stands for.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    pub start: u32,
    pub end: u32,
    /// For a hole, the first of its pieces.
    pub piece: u32,
}

pub(super) struct Piece {
    /// Its place in the skeleton's text and origins.
    pub range: Range<usize>,
    /// The next piece of the same hole.
    pub next: Option<u32>,
}

#[derive(Default)]
pub(super) struct Text {
    pub bytes: Vec<u8>,
    pub origins: Vec<Origin>,
}

#[derive(Default)]
pub(super) struct Skeleton {
    pub text: Text,
    /// The last is the file itself.
    pub pieces: Vec<Piece>,
}

/// The inside of a pair of braces.
#[derive(Default)]
struct Level {
    /// Where the statement or member that is being read starts in the open text.
    start: usize,
    parentheses: u32,
    /// Whether that can be parsed apart, unlike an enum's constants or a `case`.
    is_tied: bool,
    is_array: bool,
    declares_enum: bool,
    /// The piece just before it.
    previous: Option<u32>,
}

#[derive(Default)]
struct Scanner {
    skeleton: Skeleton,
    /// The text of the pieces that have not ended.
    open: Text,
    level: Level,
    outer: Vec<Level>,
}

impl Skeleton {
    /// `None` for text that is certainly broken or that needs the parser to be understood.
    pub fn of(source: &[u8]) -> Option<Self> {
        let mut scanner = Scanner::default();
        scanner.skeleton.text.origins.reserve(source.len() / 4);
        let (mut at, mut previous, mut after_gap) = (0, &b"{"[..], false);
        while at < source.len() {
            let rest = &source[at..];
            if let Some(length) = gap_length(rest) {
                if hides_code(&rest[..length]) {
                    return None;
                }
                (at, after_gap) = (at + length, true);
                continue;
            }
            let (length, stand_in) = token(rest, matches!(previous, b"import" | b"package"))?;
            let word = stand_in.unwrap_or(&rest[..length]);
            scanner.before(previous, word)?;
            // Elsewhere a space changes nothing, and would make two texts of one.
            let joins = |byte: u8| !matches!(byte, b'(' | b')' | b'{' | b'}' | b',' | b';');
            let (last, first) = (previous[previous.len() - 1], word[0]);
            if std::mem::take(&mut after_gap) && joins(last) && joins(first) {
                scanner.open.push(b" ", at..at);
            }
            scanner.open.push(word, at..at + length);
            scanner.after(previous, word)?;
            (at, previous) = (at + length, word);
        }
        if matches!(previous, b";" | b"}") {
            scanner.end_statement();
        }
        scanner.take_piece(0);
        scanner.outer.is_empty().then_some(scanner.skeleton)
    }
}

impl Text {
    fn push(&mut self, bytes: &[u8], origin: Range<usize>) {
        for byte in bytes {
            self.bytes.push(*byte);
            self.origins.push(Origin { start: origin.start as u32, end: origin.end as u32, piece: 0 });
        }
    }
}

impl Scanner {
    fn before(&mut self, previous: &[u8], word: &[u8]) -> Option<()> {
        let goes_on = || matches!(word, b"else" | b"catch" | b"finally" | b"while" | b"instanceof");
        let may_start = is_word(word[0]) || matches!(word, b"@" | b"}");
        if matches!(previous, b";" | b"}") && may_start && self.level.parentheses == 0 && !goes_on() {
            self.end_statement();
        }
        match word {
            b"}" => self.level = self.outer.pop()?,
            b"case" | b"default" => self.level.is_tied = true,
            _ => {}
        }
        Some(())
    }

    fn after(&mut self, previous: &[u8], word: &[u8]) -> Option<()> {
        match word {
            b"(" => self.level.parentheses += 1,
            b")" => self.level.parentheses = self.level.parentheses.checked_sub(1)?,
            b"enum" => self.level.declares_enum = true,
            b"{" => {
                let is_array =
                    matches!(previous, b"]" | b"=" | b"," | b"(") || (previous == b"{" && self.level.is_array);
                let is_tied = self.level.declares_enum;
                let inner = Level { start: self.open.bytes.len(), is_array, is_tied, ..Level::default() };
                self.outer.push(std::mem::replace(&mut self.level, inner));
            }
            _ => {}
        }
        Some(())
    }

    fn end_statement(&mut self) {
        let Level { start, is_tied, is_array, previous, .. } = self.level;
        let mut piece = None;
        if !is_tied && !is_array && start < self.open.origins.len() {
            let (first, last) = (self.open.origins[start], self.open.origins[self.open.origins.len() - 1]);
            let number = *piece.insert(self.take_piece(start));
            if let Some(previous) = previous {
                self.skeleton.pieces[previous as usize].next = piece;
                self.open.origins[start - 1].end = last.end;
            } else {
                self.open.bytes.push(HOLE);
                self.open.origins.push(Origin { start: first.start, end: last.end, piece: number });
            }
        }
        self.level = Level { start: self.open.bytes.len(), is_array, previous: piece, ..Level::default() };
    }

    fn take_piece(&mut self, start: usize) -> u32 {
        let Skeleton { text, pieces } = &mut self.skeleton;
        let first = text.bytes.len();
        text.bytes.extend_from_slice(&self.open.bytes[start..]);
        text.origins.extend_from_slice(&self.open.origins[start..]);
        self.open.bytes.truncate(start);
        self.open.origins.truncate(start);
        pieces.push(Piece { range: first..text.bytes.len(), next: None });
        pieces.len() as u32 - 1
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// The length of the whitespace or comment that `text` starts with.
pub(super) fn gap_length(text: &[u8]) -> Option<usize> {
    static COMMENT_END: LazyLock<memmem::Finder<'_>> = LazyLock::new(|| memmem::Finder::new(b"*/"));
    match text {
        [b'/', b'/', ..] => Some(memchr2(b'\n', b'\r', text).unwrap_or(text.len())),
        [b'/', b'*', inside @ ..] => COMMENT_END.find(inside).map(|end| end + 4),
        _ => Some(text.len() - text.trim_ascii_start().len()).filter(|length| *length > 0),
    }
}

/// The length of the token that `text` starts with, and what stands for it unless that is the token itself.
fn token(text: &[u8], takes_dots: bool) -> Option<(usize, Option<&'static [u8]>)> {
    static KEYWORD_SET: LazyLock<FxHashSet<&[u8]>> = LazyLock::new(|| KEYWORDS.split(' ').map(str::as_bytes).collect());
    let run = |dots: bool| &text[..text.iter().take_while(|&&byte| is_word(byte) || (dots && byte == b'.')).count()];
    Some(match text {
        [b'"', b'"', b'"', ..] => (string_length(text, b"\"\"\"")?, Some(b"\"\"")),
        [b'"', ..] => (string_length(text, b"\"")?, Some(b"\"\"")),
        [b'\'', ..] => (string_length(text, b"'")?, Some(b"'A'")),
        [b'1'..=b'9', ..] if run(true).iter().all(u8::is_ascii_digit) => (run(true).len(), Some(b"1")),
        [b'0'..=b'9', ..] => (run(true).len(), None),
        [first, ..] if is_word(*first) => {
            let name = run(takes_dots);
            let name = name.strip_suffix(b".").unwrap_or(name);
            (name.len(), (first.is_ascii_uppercase() || !KEYWORD_SET.contains(name)).then_some(b"A"))
        }
        [HOLE | b'\\', ..] => return None,
        _ => (1, None),
    })
}

/// `None` for a literal that is not closed, or is a template.
pub(super) fn string_length(text: &[u8], quote: &[u8]) -> Option<usize> {
    let mut at = quote.len();
    loop {
        match text.get(at..)? {
            [] | [b'\\', b'{', ..] => return None,
            [b'\n', ..] if quote.len() == 1 => return None,
            [b'\\', ..] => at += 2,
            rest if rest[0] == quote[0] && rest.starts_with(quote) => return Some(at + quote.len()),
            _ => at += 1,
        }
    }
}

/// The compiler ends a line comment at an escaped line break or a lone carriage return; the grammars need not.
pub(super) fn hides_code(comment: &[u8]) -> bool {
    let breaks_line = |escape: &[u8]| [b"\\u000a", b"\\u000d"].iter().any(|code| escape.eq_ignore_ascii_case(*code));
    comment.starts_with(b"//")
        && (comment.trim_ascii_end().contains(&b'\r')
            || (comment.contains(&b'\\') && comment.windows(6).any(breaks_line)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Language;

    fn pieces(source: &str) -> Option<Vec<String>> {
        let Skeleton { text, pieces } = Skeleton::of(source.as_bytes())?;
        let written = |piece: Piece| String::from_utf8_lossy(&text.bytes[piece.range]).replace('\0', "_");
        Some(pieces.into_iter().map(written).collect())
    }

    #[test]
    fn takes_statements_and_members_apart() {
        let source = "import a.B; class C { /* { */ int f() { g( \"}\" ); if (x) y = -1; else { return 20; } } }";
        let expected = ["import A;", "A(\"\");", "return 1;", "if(A)A = -1;else{_}", "int A(){_}", "class A{_}", "_"];
        assert_eq!(pieces(source).unwrap(), expected);
    }

    #[test]
    fn leaves_broken_text_to_the_parser() {
        for source in ["class C {", "class C { } }", "class C { String s = \"a\n; }", "class \\u0043 { }"] {
            assert_eq!(pieces(source), None, "{source}");
        }
    }

    #[test]
    fn knows_every_keyword_of_the_grammar() {
        let grammar = Language::Java.grammar();
        let ids = (0..grammar.node_kind_count() as u16).filter(|id| !grammar.node_kind_is_named(*id));
        let tokens = ids.filter(|id| grammar.node_kind_is_visible(*id)).filter_map(|id| grammar.node_kind_for_id(id));
        for word in
            tokens.flat_map(|token| token.split(['-', '@'])).filter(|word| word.starts_with(char::is_alphabetic))
        {
            assert!(KEYWORDS.split(' ').any(|keyword| keyword == word), "{word}");
        }
    }
}
