//! A source cut down to what decides its structure, so that each structure has to be parsed only once.
//!
//! Comments and layout go, and each name or string becomes a letter. Statements and members are then taken out as
//! pieces, each run of them leaving a hole, and so are lists of arguments. What remains of most is one of a few thousand texts, such as `A.A(A);`.

use std::ops::Range;

/// Marks where a piece's text has pieces inside it.
pub(super) const HOLE: u8 = 0;
/// Stands for the closing parenthesis of arguments or parameters that are a piece.
pub(super) const LIST_HOLE: u8 = 1;
/// A shorter list has too few forms to be worth looking up.
const SHORTEST_LIST: usize = 2;

/// How one language is cut, and how its pieces are parsed.
pub(super) struct Dialect {
    /// `None` for text that is certainly broken or that needs the parser to be understood.
    pub cut: fn(&[u8]) -> Option<Skeleton>,
    /// With `filler` for its [`HOLE`], this may stand wherever a statement or a member does.
    pub hole: &'static [u8],
    pub filler: u8,
    /// The kinds of node that can have a hole, and the text before and after a piece that puts it into such a node.
    /// The file comes first.
    pub places: &'static [(&'static [&'static str], &'static str, &'static str)],
}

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

/// The statement or member that is being read.
#[derive(Clone, Copy, Default)]
struct Statement {
    /// Where it starts in the open text.
    start: usize,
    /// The piece just before it.
    previous: Option<u32>,
    /// How many brackets are open around it.
    outer_brackets: usize,
}

/// Builds a skeleton token by token. `L` is what a language notes about the inside of a pair of braces.
pub(super) struct Cutter<L> {
    pub level: L,
    hole: &'static [u8],
    skeleton: Skeleton,
    /// The text of the pieces that have not ended.
    open: Text,
    statement: Statement,
    outer: Vec<(L, Statement)>,
    /// For each open bracket, where its inside starts if that may be a piece.
    brackets: Vec<Option<usize>>,
}

impl<L: Default> Cutter<L> {
    pub fn new(dialect: &Dialect, source: &[u8]) -> Self {
        let mut skeleton = Skeleton::default();
        skeleton.text.origins.reserve(source.len() / 4);
        let (level, open, statement, outer, brackets) = Default::default();
        Self { level, hole: dialect.hole, skeleton, open, statement, outer, brackets }
    }

    pub fn is_at_top(&self) -> bool {
        self.outer.is_empty()
    }

    pub fn is_in_brackets(&self) -> bool {
        self.brackets.len() > self.statement.outer_brackets
    }

    pub fn statement_so_far(&self) -> &[u8] {
        &self.open.bytes[self.statement.start..]
    }

    /// Adds the token that is `written` at that place, or what stands in for it.
    #[inline]
    pub fn push_token(&mut self, written: &[u8], stand_in: Option<&[u8]>, at: usize) {
        let origin = |start: u32, length: usize| Origin { start, end: start + length as u32, piece: 0 };
        match stand_in {
            Some(stand_in) => self.push(stand_in, |_| origin(at as u32, written.len())),
            None => self.push(written, |offset| origin(at as u32 + offset, 1)),
        }
    }

    /// Adds a blank or a line break. No piece starts with one.
    pub fn push_gap(&mut self, gap: u8, at: usize) {
        if self.statement.start == self.open.bytes.len() {
            if self.statement.previous.is_some() || self.open.bytes.is_empty() {
                return;
            }
            self.statement.start += 1;
        }
        self.push_token(b"", Some(&[gap]), at);
    }

    #[inline]
    fn push(&mut self, text: &[u8], origin: impl Fn(u32) -> Origin) {
        for (byte, offset) in text.iter().zip(0..) {
            self.open.bytes.push(*byte);
            self.open.origins.push(origin(offset));
        }
    }

    /// After an opening bracket. One that `starts_list` follows the name of a method or an annotation.
    pub fn open_bracket(&mut self, starts_list: bool) {
        self.brackets.push(starts_list.then_some(self.open.bytes.len()));
    }

    /// After a closing bracket.
    pub fn close_bracket(&mut self) -> Option<()> {
        let start = self.is_in_brackets().then(|| self.brackets.pop())??;
        if let Some(start) = start
            && matches!(&self.open.bytes[start..], [inside @ .., b')'] if inside.len() >= SHORTEST_LIST)
        {
            let closing = self.open.bytes.pop().and(self.open.origins.pop())?;
            let piece = self.take_piece(start);
            self.push(&[LIST_HOLE], |_| Origin { piece, ..closing });
        }
        Some(())
    }

    /// After an opening brace.
    pub fn enter(&mut self, inner: L) {
        let first = Statement { start: self.open.bytes.len(), previous: None, outer_brackets: self.brackets.len() };
        self.outer.push((std::mem::replace(&mut self.level, inner), std::mem::replace(&mut self.statement, first)));
    }

    /// Before a closing brace.
    pub fn leave(&mut self) -> Option<()> {
        (self.level, self.statement) = self.outer.pop().filter(|_| !self.is_in_brackets())?;
        Some(())
    }

    /// Ends a statement. One that `is_tied` cannot be parsed apart, and stays in the text around it.
    pub fn end_statement(&mut self, is_tied: bool) {
        let Statement { start, previous, .. } = self.statement;
        let mut number = None;
        if !is_tied && start < self.open.origins.len() {
            let (first, last) = (self.open.origins[start], self.open.origins[self.open.origins.len() - 1]);
            let piece = *number.insert(self.take_piece(start));
            if let Some(previous) = previous {
                self.skeleton.pieces[previous as usize].next = number;
                self.open.origins[start - self.hole.len()..].iter_mut().for_each(|hole| hole.end = last.end);
            } else {
                self.push(self.hole, |_| Origin { start: first.start, end: last.end, piece });
            }
        }
        self.statement = Statement { start: self.open.bytes.len(), previous: number, ..self.statement };
    }

    /// `None` unless the whole file has become one hole.
    pub fn finish(mut self) -> Option<Skeleton> {
        let is_cut = self.is_at_top() && self.open.bytes == self.hole;
        self.take_piece(0);
        is_cut.then_some(self.skeleton)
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

#[cfg(test)]
impl Dialect {
    /// The texts of a source's pieces, with `_` for a hole.
    pub fn pieces(&self, source: &str) -> Option<Vec<String>> {
        let Skeleton { text, pieces } = (self.cut)(source.as_bytes())?;
        let hole = String::from_utf8_lossy(self.hole);
        let written = |piece: Piece| {
            String::from_utf8_lossy(&text.bytes[piece.range]).replace(&*hole, "_").replace(char::from(LIST_HOLE), "_)")
        };
        Some(pieces.into_iter().map(written).collect())
    }
}
