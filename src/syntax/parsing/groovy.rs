//! Cuts Groovy into pieces. A line break ends a statement only where both sides show that it must.
//!
//! A cut that is left out costs only time. One in the wrong place leaves a piece with an error, or is ruled out here:
//! these are the places where the grammar's scanner looks past a line's end.

use super::groovy_tokens::token;
use super::lexing::{gap_length, hides_code, is_word};
use super::skeleton::{Cutter, Dialect, Skeleton};

pub(super) const GROOVY: Dialect = Dialect {
    cut,
    hole: b"def \0\n",
    filler: b'a',
    places: &[
        (&["program"], "", ""),
        (&["block", "closure", "constructor_body", "switch_block_statement_group"], "{", "}"),
        (&["class_body"], "class W{", "}"),
        (&["interface_body"], "interface W{", "}"),
        (&["annotation_type_body"], "@interface W{", "}"),
        (&["argument_list"], "a(", ")"),
        (&["formal_parameters"], "def a(", "){}"),
        (&["annotation_argument_list"], "@W(", ")def a"),
    ],
};

/// The inside of a pair of braces.
#[derive(Default)]
struct Level<'s> {
    /// Whether it holds an array's elements or an enum's constants, which are never cut.
    is_list: bool,
    /// The name of the class whose body it is.
    class: Option<&'s [u8]>,
    statement: Statement<'s>,
}

#[derive(Default)]
struct Statement<'s> {
    /// Whether it cannot be parsed apart: a `case`, a constructor, or a closure's parameters.
    is_tied: bool,
    /// Whether it ends with an annotation or a condition, so that more must follow.
    is_header: bool,
    declares_enum: bool,
    declared_class: Option<&'s [u8]>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    None,
    Blank,
    Line,
}

struct Scanner<'s> {
    cutter: Cutter<Level<'s>>,
    /// The last two tokens, as they stand in the skeleton.
    earlier: &'s [u8],
    previous: &'s [u8],
}

fn cut(source: &[u8]) -> Option<Skeleton> {
    let mut scanner = Scanner { cutter: Cutter::new(&GROOVY, source), earlier: b"{", previous: b"{" };
    let (mut at, mut gap) = (0, Gap::None);
    while at < source.len() {
        let rest = &source[at..];
        if let Some(skipped) = gap_length(rest).map(|length| &rest[..length]) {
            if hides_code(skipped) {
                return None;
            }
            let breaks_line = skipped[0] != b'/' && skipped.iter().any(|byte| matches!(byte, b'\n' | b'\r'));
            (at, gap) = (at + skipped.len(), gap.max(if breaks_line { Gap::Line } else { Gap::Blank }));
        } else {
            at += scanner.read_token(rest, at, std::mem::replace(&mut gap, Gap::None))?;
        }
    }
    scanner.end_statement(at);
    scanner.cutter.finish()
}

impl<'s> Scanner<'s> {
    /// Gives the token's length.
    fn read_token(&mut self, text: &'s [u8], at: usize, gap: Gap) -> Option<usize> {
        let is_import = self.cutter.is_at_top() && matches!(self.cutter.statement_so_far(), b"import" | b"package");
        let (length, stand_in) = token(text, self.previous, is_import)?;
        let (written, rest) = text.split_at(length);
        let word = stand_in.unwrap_or(written);
        // What a slash means there depends on the whole rest of the file.
        if word == b"/" && gap == Gap::Line {
            return None;
        }
        let may_end = self.previous == b";" || (gap == Gap::Line && self.ends_line(rest));
        if !self.cutter.is_in_brackets() && (word == b"}" || (may_end && starts_statement(word))) {
            self.end_statement(at);
        } else if gap == Gap::Line {
            self.cutter.push_gap(b'\n', at);
        } else if gap == Gap::Blank && !matches!(self.previous, b"(" | b"[" | b",") && !matches!(word, b")" | b"]") {
            self.cutter.push_gap(b' ', at);
        }
        if word == b"}" {
            self.cutter.leave()?;
        }
        let names_class = is_word(word[0]) && !word[0].is_ascii_digit() && self.names_class(written, rest);
        self.cutter.push_token(written, if names_class { stand_in.map(class_name) } else { stand_in }, at);
        self.note(word, gap)?;
        (self.earlier, self.previous) = (self.previous, word);
        Some(length)
    }

    /// Whether the tokens so far end a statement at a line break. `rest` follows the next token.
    fn ends_line(&self, rest: &[u8]) -> bool {
        let is_keyword = |word: &[u8]| word.len() > 1 && word[0].is_ascii_lowercase();
        let is_complete = match self.previous {
            b"}" | b"true" | b"false" | b"null" | b"this" | b"return" | b"break" | b"continue" => true,
            // A cast's operand may follow.
            b")" => !matches!(self.earlier, b"]" | b">") && !is_primitive(self.earlier),
            // A method's name may follow its type.
            b"]" | [b'A'..=b'Z' | 0x80.., ..] => next_byte(rest) != Some(b'('),
            word if word == b"*" || is_keyword(word) => self.earlier == b"." && next_byte(rest) != Some(b'('),
            word => is_word(word[0]) || matches!(word[0], b'"' | b'\''),
        };
        is_complete && !self.cutter.level.statement.is_header
    }

    /// Whether a word declares a class or may be its constructor, which the grammar finds by comparing the two.
    fn names_class(&mut self, word: &'s [u8], rest: &[u8]) -> bool {
        let Level { class, statement, .. } = &mut self.cutter.level;
        let is_constructor = *class == Some(word) && matches!(next_byte(rest), Some(b'(' | b'{'));
        statement.is_tied |= is_constructor;
        let is_declared = matches!(self.previous, b"class" | b"enum" | b"record");
        if is_declared {
            statement.declared_class = Some(word);
        }
        is_constructor || is_declared
    }

    fn note(&mut self, word: &[u8], gap: Gap) -> Option<()> {
        let (previous, is_at_top, is_in_brackets) =
            (self.previous, self.cutter.is_at_top(), self.cutter.is_in_brackets());
        let Level { is_list, statement, .. } = &mut self.cutter.level;
        if !is_in_brackets {
            statement.is_tied |= !is_at_top && matches!((previous, word), (_, b"case" | b"default") | (b"-", b">"));
            statement.is_header = match (previous, word) {
                (b".", b"@") => false,
                (_, b"@" | b"if" | b"for" | b"while") => true,
                (_, b"(" | b".") | (b"@" | b".", _) => statement.is_header,
                _ => false,
            };
        }
        match word {
            b"(" => self.cutter.open_bracket(gap == Gap::None && matches!(previous, b"a" | b"A" | b"Aa")),
            b"[" => self.cutter.open_bracket(false),
            b")" | b"]" => self.cutter.close_bracket()?,
            b"enum" => statement.declares_enum = true,
            b"{" => {
                let is_array = previous == b"]" || (*is_list && matches!(previous, b"{" | b","));
                let (is_list, class) = (is_array || statement.declares_enum, statement.declared_class);
                if !is_in_brackets {
                    (statement.declares_enum, statement.declared_class) = (false, None);
                }
                self.cutter.enter(Level { is_list, class, ..Level::default() });
            }
            _ => {}
        }
        Some(())
    }

    fn end_statement(&mut self, at: usize) {
        let is_tied = std::mem::take(&mut self.cutter.level.statement).is_tied || self.cutter.level.is_list;
        if is_tied {
            self.cutter.push_gap(b'\n', at);
        }
        self.cutter.end_statement(is_tied);
    }
}

fn starts_statement(word: &[u8]) -> bool {
    match word {
        b"else" | b"catch" | b"finally" | b"while" | b"as" | b"in" | b"instanceof" => false,
        b"extends" | b"implements" | b"permits" | b"throws" => false,
        _ => is_word(word[0]) || matches!(word[0], b'@' | b'"' | b'\''),
    }
}

fn is_primitive(word: &[u8]) -> bool {
    matches!(word, b"boolean" | b"byte" | b"char" | b"double" | b"float" | b"int" | b"long" | b"short" | b"void")
}

/// A name of the same case that no other word has.
fn class_name(stand_in: &[u8]) -> &'static [u8] {
    match stand_in {
        b"Aa" => b"Cc",
        b"A" => b"C",
        _ => b"c",
    }
}

fn next_byte(mut text: &[u8]) -> Option<u8> {
    while let Some(length) = gap_length(text) {
        text = &text[length..];
    }
    text.first().copied()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_statements_and_members_apart() {
        let source =
            "import a.B\nclass Cart {\n Cart() { }\n @Test\n void f() {\n  g /* { */ '}', h(20, i)\n  if (x)\n y }\n}";
        let pieces = GROOVY.pieces(source).unwrap();
        let expected =
            ["import a", "1,a", "a 'a',a(_)", "if (a)\na", "@Aa\nvoid a() {\n_}", "class Cc {\nCc() {}\n_}", "_"];
        assert_eq!(pieces, expected);
    }
}
