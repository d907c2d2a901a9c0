//! Cuts Java into pieces. A statement ends with a semicolon or a brace, unless the next word goes on with it.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::lexing::{self, Token, gap_length, hides_code, is_word, string_length};
use super::skeleton::{Cutter, Dialect, HOLE, LIST_HOLE, Skeleton};

pub(super) const JAVA: Dialect = Dialect {
    cut,
    hole: &[HOLE],
    filler: b';',
    places: &[
        (&["program"], "", ""),
        (&["block", "switch_block_statement_group"], "{", "}"),
        (&["class_body", "enum_body_declarations"], "class A{", "}"),
        (&["interface_body"], "interface A{", "}"),
        (&["annotation_type_body"], "@interface A{", "}"),
        (&["constructor_body"], "class A{A(){", "}}"),
        (&["argument_list"], "A(", ");"),
        (&["formal_parameters"], "void A(", "){}"),
        (&["annotation_argument_list"], "@A(", ")class A{}"),
        (&["record_pattern_body"], "A=A instanceof A(", ");"),
    ],
};

/// The words that the grammar tells from other names.
const KEYWORDS: &str = "_ abstract assert boolean break byte case catch char class continue default do double else enum \
    exports extends false final finally float for if implements import instanceof int interface long module native new \
    non null open opens package permits private protected provides public record requires return sealed short static \
    strictfp super switch synchronized this throw throws to transient transitive true try uses var void volatile when \
    while with yield";

#[derive(Default)]
struct Level {
    /// Whether the statement cannot be parsed apart, like an enum's constants or a `case`.
    is_tied: bool,
    is_array: bool,
    declares_enum: bool,
}

fn cut(source: &[u8]) -> Option<Skeleton> {
    let mut cutter = Cutter::<Level>::new(&JAVA, source);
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
        before(&mut cutter, previous, word)?;
        // Elsewhere a space changes nothing, and would make two texts of one.
        let joins = |byte: u8| !matches!(byte, b'(' | b')' | b'{' | b'}' | b',' | b';');
        if std::mem::take(&mut after_gap) && joins(previous[previous.len() - 1]) && joins(word[0]) {
            cutter.push_gap(b' ', at);
        }
        cutter.push_token(&rest[..length], stand_in, at);
        after(&mut cutter, previous, word)?;
        (at, previous) = (at + length, word);
    }
    if matches!(previous, b";" | b"}") {
        end_statement(&mut cutter);
    }
    cutter.finish()
}

fn before(cutter: &mut Cutter<Level>, previous: &[u8], word: &[u8]) -> Option<()> {
    let goes_on = || matches!(word, b"else" | b"catch" | b"finally" | b"while" | b"instanceof");
    let may_start = is_word(word[0]) || matches!(word, b"@" | b"}");
    if matches!(previous, b";" | b"}") && may_start && !cutter.is_in_brackets() && !goes_on() {
        end_statement(cutter);
    }
    match word {
        b"}" => cutter.leave()?,
        b"case" | b"default" => cutter.level.is_tied = true,
        _ => {}
    }
    Some(())
}

fn after(cutter: &mut Cutter<Level>, previous: &[u8], word: &[u8]) -> Option<()> {
    let level = &mut cutter.level;
    match word {
        // After `case`, only the inside tells a call from a pattern.
        b"(" => {
            let starts_list = previous == b"A" && !level.is_tied;
            cutter.open_bracket(starts_list);
        }
        b")" => cutter.close_bracket()?,
        b"enum" => level.declares_enum = true,
        b"{" => {
            let is_array = matches!(previous, b"]" | b"=" | b"," | b"(") || (previous == b"{" && level.is_array);
            let inner = Level { is_array, is_tied: level.declares_enum, ..Level::default() };
            cutter.enter(inner);
        }
        _ => {}
    }
    Some(())
}

fn end_statement(cutter: &mut Cutter<Level>) {
    let Level { is_tied, is_array, .. } = cutter.level;
    cutter.end_statement(is_tied || is_array);
    cutter.level = Level { is_array, ..Level::default() };
}

fn token(text: &[u8], takes_dots: bool) -> Option<Token> {
    static KEYWORD_SET: LazyLock<FxHashSet<&[u8]>> = LazyLock::new(|| KEYWORDS.split(' ').map(str::as_bytes).collect());
    Some(match text {
        [b'"', b'"', b'"', ..] => (string_length(text, b"\"\"\"")?, Some(b"\"\"")),
        [b'"', ..] => (string_length(text, b"\"")?, Some(b"\"\"")),
        [b'\'', ..] => (string_length(text, b"'")?, Some(b"'A'")),
        [b'0'..=b'9', ..] => lexing::number(text),
        [first, ..] if is_word(*first) => {
            let name = lexing::word(text, takes_dots);
            (name.len(), (first.is_ascii_uppercase() || !KEYWORD_SET.contains(name)).then_some(b"A"))
        }
        [HOLE | LIST_HOLE | b'\\', ..] => return None,
        _ => (1, None),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_statements_and_members_apart() {
        let source = "import a.B; class C { /* { */ int f() { g( \"}\" ); if (x) y = -1; else { return 20; } } }";
        let expected =
            ["import A;", "\"\"", "A(_);", "return 1;", "if(A)A = -1;else{_}", "int A(){_}", "class A{_}", "_"];
        assert_eq!(JAVA.pieces(source).unwrap(), expected);
    }

    #[test]
    fn leaves_broken_text_to_the_parser() {
        for source in ["class C {", "class C { } }", "class C { String s = \"a\n; }", "class \\u0043 { }"] {
            assert_eq!(JAVA.pieces(source), None, "{source}");
        }
    }

    #[test]
    fn knows_every_keyword_of_the_grammar() {
        lexing::check_keywords(crate::syntax::Language::Java, KEYWORDS);
    }
}
