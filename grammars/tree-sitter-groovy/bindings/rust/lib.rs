//! A tree-sitter grammar for Groovy 2.5 to 6, Spock specifications and Gradle scripts.
//!
//! ```
//! let mut parser = tree_sitter::Parser::new();
//! parser.set_language(&tree_sitter_groovy::LANGUAGE.into()).unwrap();
//! let tree = parser.parse("orders.each { println it }", None).unwrap();
//! assert!(!tree.root_node().has_error());
//! ```

use tree_sitter_language::LanguageFn;

unsafe extern "C" {
    fn tree_sitter_groovy() -> *const ();
}

/// The grammar, for `Parser::set_language`.
// SAFETY: the function is the one that the tree-sitter CLI generated.
pub const LANGUAGE: LanguageFn = unsafe { LanguageFn::from_raw(tree_sitter_groovy) };
