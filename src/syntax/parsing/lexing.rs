//! The tokens that Java and Groovy write alike.

use std::sync::LazyLock;

use memchr::{memchr2, memmem};

/// The length of a token, and what stands for it unless that is the token itself.
pub(super) type Token = (usize, Option<&'static [u8]>);

pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// The word that `text` starts with, or with `takes_dots` the qualified name.
pub(super) fn word(text: &[u8], takes_dots: bool) -> &[u8] {
    let run = &text[..text.iter().take_while(|&&byte| is_word(byte) || (takes_dots && byte == b'.')).count()];
    if run[0].is_ascii_digit() { run } else { run.strip_suffix(b".").unwrap_or(run) }
}

pub(super) fn number(text: &[u8]) -> Token {
    let run = word(text, true);
    (run.len(), (run[0] != b'0' && run.iter().all(u8::is_ascii_digit)).then_some(b"1"))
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

/// Asserts that `keywords` has every word that the grammar tells from other names.
#[cfg(test)]
pub(super) fn check_keywords(language: crate::syntax::Language, keywords: &str) {
    let grammar = language.grammar();
    let ids = (0..grammar.node_kind_count() as u16).filter(|id| !grammar.node_kind_is_named(*id));
    let tokens = ids.filter(|id| grammar.node_kind_is_visible(*id)).filter_map(|id| grammar.node_kind_for_id(id));
    let words = tokens.flat_map(|token| token.split(['-', '@', '!']));
    for word in words.filter(|word| word.starts_with(char::is_alphabetic)) {
        assert!(keywords.split(' ').any(|keyword| keyword == word), "{word}");
    }
}
