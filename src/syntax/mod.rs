//! Turns one file's text into its facts: declarations, statements, references and fingerprints.

mod code;
mod constants;
mod effects;
mod expressions;
mod extractor;
mod fingerprint;
mod groovy;
mod initializers;
mod literals;
mod members;
mod mutators;
mod opaque;
mod outline;
mod parsing;
mod shape;
mod signatures;
mod statements;
mod tree;
mod types;
mod vocabulary;
mod words;

pub use code::{Body, Call, Code, Expr, Local, New, Operator, Primitive};
pub use effects::may_memoize;
pub use extractor::member_id;
pub use fingerprint::{hash_text, mix};
pub use members::{CONSTRUCTOR, accessor_name};
pub use mutators::MUTATORS;
pub use opaque::data as scan_data;
pub use outline::{
    Annotation, AnnotationValue, Flags, Import, MemberDecl, MemberKind, Outline, TypeDecl, TypeKind, TypeParam,
    TypeRef, last_segment, looks_like_class,
};
pub use parsing::{MAX_NESTING, parse, parse_with_mimalloc};
pub use shape::{Declaration, DeclarationKind, Shape, Statement, StatementKind};
pub use vocabulary::Language;
pub(crate) use vocabulary::by_name;
pub use words::qualified_names;

pub type Name = smol_str::SmolStr;

/// A larger source is treated as not parsed.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;

/// Stack that a thread needs to walk a tree nested [`MAX_NESTING`] deep. Only the part in use takes memory.
pub const STACK_BYTES: usize = 512 << 20;

#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub outline: Outline,
    pub code: Code,
    pub shape: Shape,
    /// Whether a parser failed on some or all of the text.
    pub has_errors: bool,
}

/// Reads a source file of any JVM language. Broken source is ordinary input.
pub fn read_source(path: &str, text: &[u8]) -> Facts {
    let text = text.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(text);
    let file_stem = crate::repo::file_stem(path);
    let Some(language) = Language::of(path) else { return opaque::source(file_stem, text) };
    let tree = (text.len() <= MAX_SOURCE_BYTES).then(|| tree::Tree::parse(language, text)).flatten();
    let mut facts = tree.as_ref().map(|tree| extractor::extract(language, tree, file_stem)).unwrap_or_default();
    if tree.is_none() || (facts.has_errors && facts.outline.types.iter().all(|ty| ty.flags.has(Flags::IMPLICIT))) {
        return Facts { has_errors: true, ..opaque::source(file_stem, text) };
    }
    if facts.has_errors {
        // Whatever the parser dropped may belong to any declaration.
        let whole = xxhash_rust::xxh3::xxh3_64(text);
        facts.shape.declarations.iter_mut().for_each(|declaration| declaration.header = whole);
        facts.code.words = opaque::all_words(text);
    }
    facts
}
