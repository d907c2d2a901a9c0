//! Facts about files that are not parsed: other languages, oversized sources and data.

use xxhash_rust::xxh3::xxh3_64;

use super::code::Body;
use super::members::blank;
use super::outline::{Annotation, Flags, TypeDecl, TypeKind};
use super::shape::{Declaration, DeclarationKind};
use super::{Facts, Name, words};
use crate::repo::listed_service;

/// Files whose bare words can be names of types, because they have imports or a default package.
const SCRIPT_EXTENSIONS: [&str; 12] =
    ["groovy", "gvy", "gsp", "gtpl", "tpl", "java", "kt", "kts", "scala", "drl", "jsp", "bsh"];

/// A source file as its types, which reach whatever it names. Any edit changes them all.
pub(super) fn source(file_stem: &str, text: &[u8]) -> Facts {
    let mut facts = Facts::default();
    let is_code = |line: &&[u8]| ![&b"*"[..], b"/*", b"//"].iter().any(|start| line.starts_with(start));
    let mut declared: Vec<(Name, bool)> = Vec::new();
    for line in text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(is_code) {
        if let Some(package) = line.strip_prefix(b"package ").filter(|_| facts.outline.package.is_empty()) {
            facts.outline.package = words::identifiers(package).collect::<Vec<_>>().join(".").into();
        }
        let line_words: Vec<_> = words::identifiers(line).collect();
        for (at, pair) in line_words.windows(2).enumerate() {
            match pair[0] {
                "class" | "object" | "interface" | "trait" | "enum" | "record"
                    if pair[1].starts_with(char::is_uppercase) =>
                {
                    let is_abstract =
                        matches!(pair[0], "interface" | "trait") || line_words[..at].contains(&"abstract");
                    declared.push((pair[1].into(), is_abstract));
                }
                // An extension's name follows its receiver, so every word of the line may be the declared one.
                "fun" | "typealias" => {
                    let head = line.split(|&byte| byte == b'(' || byte == b'=').next().unwrap_or(line);
                    facts.code.declared_words.extend(words::identifiers(head).last().map(Name::new));
                }
                "val" | "var" | "def" if text_has_unindented(text, line) => {
                    facts.code.declared_words.push(pair[1].into())
                }
                _ => {}
            }
        }
    }
    let is_test = |word: &str| word.starts_with("Test") || word.ends_with("Test") || word.ends_with("TestCase");
    let is_spec = |word: &str| word == "Specification" || word.ends_with("Spec") || word.ends_with("Suite");
    let may_hold_tests = words::identifiers(text).any(|word| is_test(word) || is_spec(word));
    let is_main = |name: &str| name == file_stem || is_test(name) || is_spec(name) || name.ends_with("Tests");
    let has_main = declared.iter().any(|(name, _)| is_main(name));
    let generated = [file_stem.into(), smol_str::format_smolstr!("{file_stem}Kt")].map(|name: Name| (name, true));
    let template = Declaration {
        header: xxh3_64(&text.iter().copied().filter(|&byte| byte != b'\r').collect::<Vec<_>>()),
        last_line: memchr::memchr_iter(b'\n', text).count() as u32 + 1,
        ..blank(DeclarationKind::Type, Name::default(), 1)
    };
    for (name, is_abstract) in declared.into_iter().chain(generated) {
        if facts.outline.types.iter().any(|other| other.name == name) {
            continue;
        }
        let package = &facts.outline.package;
        let binary = if package.is_empty() { name.clone() } else { smol_str::format_smolstr!("{package}.{name}") };
        let is_candidate = may_hold_tests && !is_abstract && (is_main(&name) || !has_main);
        let decl = TypeDecl {
            annotations: Vec::from_iter(is_candidate.then(|| Annotation { name: "Test".into(), values: Vec::new() })),
            flags: if is_abstract { Flags::ABSTRACT } else { Flags::NONE },
            kind: TypeKind::Opaque,
            name,
            binary,
            ..TypeDecl::default()
        };
        let owner = facts.shape.declarations.len() as u32;
        facts.shape.declarations.push(Declaration {
            id: decl.id(),
            owner,
            label: decl.binary.clone(),
            ..template.clone()
        });
        facts.code.bodies.push(Body::default());
        facts.outline.types.push(decl);
    }
    facts.code.words = all_words(text);
    facts
}

/// Whether `line`, a trimmed slice of `text`, starts at the margin.
fn text_has_unindented(text: &[u8], line: &[u8]) -> bool {
    let offset = line.as_ptr().addr() - text.as_ptr().addr();
    offset == 0 || text[offset - 1] == b'\n'
}

pub(super) fn all_words(text: &[u8]) -> Vec<Name> {
    let mut all: Vec<Name> = words::identifiers(text).map(Name::new).collect();
    all.extend(words::qualified_names(text).into_iter().chain(words::file_names(text)));
    words::distinct(all)
}

/// A resource or data file, as the types and files that it names.
pub fn data(path: &str, content: &[u8]) -> Facts {
    let is_script = path.rsplit_once('.').is_some_and(|(_, extension)| SCRIPT_EXTENSIONS.contains(&extension));
    let mut facts = Facts::default();
    facts.code.words = if content.starts_with(&[0xAC, 0xED]) {
        words::serialized_names(content)
    } else if content[..content.len().min(8000)].contains(&0) {
        Vec::new()
    } else if is_script || listed_service(path).is_some() {
        all_words(content)
    } else {
        words::distinct([words::qualified_names(content), words::file_names(content)].concat())
    };
    facts
}
