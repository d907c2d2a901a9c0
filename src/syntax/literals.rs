//! The values of literals, so that two spellings of one value compare equal.

use super::Name;
use super::tree::Node;
use super::vocabulary::Role;

const QUOTES: [(&str, &str); 6] =
    [("\"\"\"", "\"\"\""), ("'''", "'''"), ("\"", "\""), ("'", "'"), ("$/", "/$"), ("/", "/")];

/// A string literal without its quotes and escapes. Rare escapes become spaces, so this serves names, not fingerprints.
pub(super) fn string_content(node: Node<'_>) -> Name {
    let text = String::from_utf8_lossy(node.bytes());
    let content = QUOTES.iter().find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close)).unwrap_or(&text);
    if !content.contains('\\') || text.ends_with(['/', '$']) {
        return content.into();
    }
    let mut chars = content.chars();
    let unescaped = std::iter::from_fn(|| match chars.next()? {
        '\\' => Some(match chars.next()? {
            'n' => '\n',
            't' => '\t',
            'r' => '\r',
            'u' => u32::from_str_radix(&chars.by_ref().take(4).collect::<String>(), 16)
                .ok()
                .and_then(char::from_u32)
                .unwrap_or(' '),
            escaped if escaped.is_alphanumeric() => ' ',
            escaped => escaped,
        }),
        plain => Some(plain),
    });
    unescaped.collect()
}

/// What stands between the quotes of a one-line string, if joining it to another is the same as concatenating them.
pub(super) fn joinable_text(node: Node<'_>) -> Option<&[u8]> {
    let inside = node.bytes().strip_prefix(b"\"")?.strip_suffix(b"\"").filter(|inside| !inside.starts_with(b"\""))?;
    // An octal escape would take digits from the next string.
    let has_octal = inside.windows(2).any(|pair| pair[0] == b'\\' && pair[1].is_ascii_digit());
    (node.role() == Role::String && !has_octal && !inside.contains(&b'$')).then_some(inside)
}

/// A number without underscores and letter case, and in decimal where its type cannot depend on that.
pub(super) fn canonical_number(node: Node<'_>) -> String {
    let text = node.text().replace('_', "").to_ascii_lowercase();
    let (digits, suffix) = text.strip_suffix('l').map_or((text.as_str(), ""), |digits| (digits, "l"));
    let value = digits
        .strip_prefix("0x")
        .filter(|_| node.role() == Role::Integer)
        .and_then(|hex| i32::from_str_radix(hex, 16).ok());
    value.map_or_else(|| text.clone(), |value| format!("{value}{suffix}"))
}
