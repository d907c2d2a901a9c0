//! Groovy's tokens, each with a stand-in that the grammar cannot tell from it.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::lexing::{self, Token, gap_length, is_word, string_length};
use super::skeleton::{HOLE, LIST_HOLE};

/// The words that the grammar or its scanner tells from other names.
const KEYWORDS: &str = "abstract as assert await boolean break byte case catch char class continue def default defer do \
    double else enum extends false final finally float for if implements import in instanceof int interface long \
    module native new non null package permits private protected public record return sealed short static strictfp \
    super switch synchronized this throw throws trait transient true try val var void volatile while yield";

const STRING: &[u8] = b"'a'";

/// The token that `text` starts with. `None` where only the parser can tell.
pub(super) fn token(text: &[u8], previous: &[u8], takes_dots: bool) -> Option<Token> {
    match text {
        [b'"' | b'\'', ..] => quoted(text, true),
        [b'/', ..] if matches!(previous, b"(" | b"[" | b"," | b"=" | b"~" | b":") => slashy(text),
        [b'0'..=b'9', ..] => Some(lexing::number(text)),
        [first, ..] if is_word(*first) => {
            let word = lexing::word(text, takes_dots);
            // `yield` depends on the switch around it, and `$/` starts a string.
            (word != b"yield" && !text[word.len() - 1..].starts_with(b"$/")).then(|| (word.len(), name(word)))
        }
        [HOLE | LIST_HOLE | b'\\' | b'#', ..] => None,
        _ => Some((1, None)),
    }
}

/// Capitals tell `Item x` from the call `item x`, and the cast `(Long) -1` from `(MAX) -1`.
fn name(word: &[u8]) -> Option<&'static [u8]> {
    static KEYWORD_SET: LazyLock<FxHashSet<&[u8]>> = LazyLock::new(|| KEYWORDS.split(' ').map(str::as_bytes).collect());
    match word[0] {
        b'A'..=b'Z' => Some(if word.iter().any(u8::is_ascii_lowercase) { b"Aa" } else { b"A" }),
        first => (first.is_ascii() && !KEYWORD_SET.contains(word)).then_some(b"a"),
    }
}

/// A string with code in it stands for itself.
fn quoted(text: &[u8], may_have_braces: bool) -> Option<Token> {
    let quote = &text[..if text.starts_with(&[text[0]; 3]) { 3 } else { 1 }];
    let (mut at, mut has_code) = (quote.len(), false);
    if quote[0] == b'\'' {
        at = string_length(text, quote)? - quote.len();
    }
    while !text.get(at..)?.starts_with(quote) {
        has_code |= text.get(at)? == &b'$';
        at += match &text[at..] {
            [b'\\', ..] => 2,
            [b'\n', ..] if quote.len() == 1 => return None,
            [b'$', b'{', code @ ..] => 2 + may_have_braces.then(|| code_length(code))??,
            _ => 1,
        };
    }
    let length = at + quote.len();
    // Of four quotes, the last three close the string.
    (text.get(length) != Some(&quote[0])).then_some((length, (!has_code).then_some(STRING)))
}

/// The length of the code in `${...}`, with its closing brace.
fn code_length(code: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (0, 1);
    while depth > 0 {
        match code.get(at)? {
            b'{' => depth += 1,
            b'}' => depth -= 1,
            b'"' | b'\'' => at += quoted(&code[at..], false)?.0 - 1,
            b'/' if gap_length(&code[at..]).is_some() => return None,
            _ => {}
        }
        at += 1;
    }
    Some(at)
}

fn slashy(text: &[u8]) -> Option<Token> {
    let mut at = 1;
    loop {
        match &text[at..] {
            [b'/', ..] => return Some((at + 1, Some(STRING))),
            [b'\\', b'/', ..] => at += 2,
            [b'$', next, ..] if is_word(*next) || *next == b'{' => return None,
            [] => return None,
            _ => at += 1,
        }
    }
}

#[test]
fn knows_every_keyword_of_the_grammar() {
    lexing::check_keywords(crate::syntax::Language::Groovy, KEYWORDS);
}
