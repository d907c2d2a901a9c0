//! Seeded faults in source text, including the kinds that coverage cannot see.

mod operators;
mod overrides;

use std::ops::Range;

use rayon::prelude::*;
use roaring::RoaringBitmap;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use crate::syntax::{self, Language};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display, clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum MutantKind {
    /// An `if` or `?:` takes the other branch.
    Condition,
    /// A comparison or logical operator becomes its opposite.
    Operator,
    DeletedCall,
    /// A `static final` literal has another value.
    Constant,
    /// A literal or call in a field's initializer, an enum constant or a static block is changed.
    Initializer,
    /// A branch that throws is added.
    InsertedBranch,
    RemovedOverride,
}

/// A production source.
pub struct Source {
    pub path: String,
    pub text: String,
    /// The lines that some test runs. `None` when that is not known, and any line may be mutated.
    pub covered: Option<RoaringBitmap>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mutant {
    pub kind: MutantKind,
    /// A position among the sources.
    pub source: usize,
    pub line: u32,
    replaced: Range<usize>,
    replacement: String,
}

impl Mutant {
    pub fn apply(&self, text: &str) -> String {
        [&text[..self.replaced.start], &self.replacement, &text[self.replaced.end..]].concat()
    }

    /// `old → new`, each cut to a few words.
    pub fn describe(&self, text: &str) -> String {
        let brief = |code: &str| {
            let code = code.split_whitespace().collect::<Vec<_>>().join(" ");
            match code.char_indices().nth(48) {
                Some((end, _)) => format!("{}…", &code[..end]),
                None if code.is_empty() => "nothing".into(),
                None => code,
            }
        };
        format!("{} → {}", brief(&text[self.replaced.clone()]), brief(&self.replacement))
    }
}

/// A source with its parse tree.
struct Parsed<'s> {
    number: usize,
    source: &'s Source,
    tree: tree_sitter::Tree,
}

impl Parsed<'_> {
    fn text(&self, node: Node<'_>) -> &str {
        &self.source.text[node.byte_range()]
    }

    fn field(&self, node: Node<'_>, name: &str) -> &str {
        node.child_by_field_name(name).map_or("", |child| self.text(child))
    }

    fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        let mut pending = vec![self.tree.root_node()];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(node.named_children(&mut node.walk()));
            Some(node)
        })
    }

    fn has_modifier(&self, declaration: Node<'_>, word: &str) -> bool {
        let modifiers = declaration.named_child(0).filter(|child| child.kind() == "modifiers");
        modifiers.is_some_and(|modifiers| self.text(modifiers).split_whitespace().any(|written| written == word))
    }

    fn is_covered(&self, node: Node<'_>) -> bool {
        self.source.covered.as_ref().is_none_or(|covered| covered.range(lines(node)).next().is_some())
    }

    fn mutant(&self, kind: MutantKind, replaced: Range<usize>, replacement: impl Into<String>) -> Mutant {
        let line = memchr::memchr_iter(b'\n', &self.source.text.as_bytes()[..replaced.start]).count() as u32 + 1;
        Mutant { kind, source: self.number, line, replaced, replacement: replacement.into() }
    }
}

fn lines(node: Node<'_>) -> std::ops::RangeInclusive<u32> {
    node.start_position().row as u32 + 1..=node.end_position().row as u32 + 1
}

fn ancestors(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.parent(), Node::parent)
}

/// All mutants, the kinds taking turns and each in the order that `seed` gives. Taking more of them keeps the first.
pub fn generate(sources: &[Source], seed: u64) -> Vec<Mutant> {
    let parse = |number: usize| {
        let source = &sources[number];
        let tree = syntax::parse(Language::of(&source.path)?, source.text.as_bytes())?;
        (!tree.root_node().has_error()).then_some(Parsed { number, source, tree })
    };
    let files: Vec<Parsed<'_>> = (0..sources.len()).into_par_iter().filter_map(parse).collect();
    let used_names: FxHashSet<&str> = files.iter().flat_map(operators::names_in_covered_code).collect();
    let mut mutants: Vec<Mutant> =
        files.par_iter().flat_map_iter(|file| operators::mutate(file, &used_names)).collect();
    mutants.extend(overrides::remove(&files));
    mutants.sort_by_cached_key(|mutant| {
        let site = format!("{}:{}:{}", sources[mutant.source].path, mutant.replaced.start, mutant.replacement);
        (mutant.kind, xxhash_rust::xxh3::xxh3_64_with_seed(site.as_bytes(), seed))
    });
    let kinds = mutants.chunk_by(|first, second| first.kind == second.kind);
    let mut turns: Vec<(usize, &Mutant)> = kinds.flat_map(|same| same.iter().enumerate()).collect();
    turns.sort_by_key(|(turn, _)| *turn);
    turns.into_iter().map(|(_, mutant)| mutant.clone()).collect()
}

#[cfg(test)]
mod tests;
