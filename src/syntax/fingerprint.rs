//! Hashes of syntax that ignore whatever compiles to the same behaviour. Maps store them, so they must not drift.

use xxhash_rust::xxh3::xxh3_64;

use super::constants::{Constant, needs_constant};
use super::literals::{canonical_number, joinable_text};
use super::outline::last_segment;
use super::tree::Node;
use super::vocabulary::{Role, Slot};

pub fn hash_text(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

/// Combines two hashes; the order matters.
pub fn mix(first: u64, second: u64) -> u64 {
    let product =
        u128::from(first ^ 0x9e37_79b9_7f4a_7c15) * u128::from(second.rotate_left(23) ^ 0xd6e8_feb8_6659_fd93);
    (product as u64) ^ ((product >> 64) as u64)
}

/// What lowering found out about a node that changes how it is hashed.
#[derive(Clone, Copy, Default)]
pub(super) enum Mark {
    #[default]
    None,
    /// Compared on its own, such as a nested block; only its place counts.
    Apart,
    /// Counts as its last part alone, such as `this.count` as `count`. Its bindings tell the rest.
    Abridged,
    /// Does not count at all.
    Omitted,
    /// Names a local variable: its number within the member, and a hash of its declared type.
    Local { number: u32, ty: u32, constant: Option<Constant> },
}

#[derive(Clone, Copy, Default)]
pub(super) struct Print {
    pub named: u64,
    /// With local variables numbered, so that renaming one changes nothing.
    pub numbered: u64,
}

impl Print {
    fn add(&mut self, hash: u64) {
        self.named = mix(self.named, hash);
        self.numbered = mix(self.numbered, hash);
    }

    pub fn of(node: Node<'_>, marks: &[Mark]) -> Self {
        let mut print = Self::default();
        print.content(node, marks);
        print
    }

    fn node(&mut self, node: Node<'_>, marks: &[Mark]) {
        match marks[node.index] {
            Mark::Omitted => {}
            Mark::Apart => self.add(1),
            _ => {
                // `for (a;;)` and `for (;;a)` differ only in the slot.
                if matches!(node.slot(), Slot::Init | Slot::Update) {
                    self.add(2 + u64::from(node.slot() == Slot::Init));
                }
                self.content(node, marks);
            }
        }
    }

    fn content(&mut self, node: Node<'_>, marks: &[Mark]) {
        if let Mark::Local { number, ty, .. } = marks[node.index] {
            self.named = mix(self.named, xxh3_64(node.bytes()) ^ u64::from(ty));
            self.numbered = mix(self.numbered, number.into());
            return;
        }
        if let (Mark::Abridged, Some(last)) = (marks[node.index], node.children().last()) {
            return self.content(last, marks);
        }
        if needs_constant(node, marks) {
            self.add(4);
        }
        match node.role() {
            Role::Integer | Role::Decimal if node.bytes().len() > 1 => self.add(hash_text(&canonical_number(node))),
            Role::Binary if node.operator() == b"+" => self.sum(node, marks),
            Role::String if joinable_text(node).is_some() => {
                self.add(xxh3_64(joinable_text(node).unwrap_or_default()) ^ 1)
            }
            // In Groovy, parentheses make a key or a member's name computed.
            Role::Transparent if !matches!(node.slot(), Slot::Key | Slot::Field | Slot::Name) => {
                node.parts().for_each(|part| self.node(part, marks))
            }
            Role::Modifiers => self.modifiers(node, marks),
            Role::Token => self.add(node.kind_hash()),
            // Line ends inside a text block are normalized by the compiler.
            Role::String if node.bytes().contains(&b'\r') => {
                self.add(xxh3_64(&node.bytes().iter().copied().filter(|&byte| byte != b'\r').collect::<Vec<_>>()));
            }
            Role::String => self.add(xxh3_64(node.bytes())),
            // An empty list has only lost its brackets, and what stood between them is layout.
            _ if node.is_leaf() && !matches!(node.bytes().first(), Some(b'(' | b'{' | b';')) => {
                self.add(xxh3_64(node.bytes()));
            }
            _ => {
                self.add(node.kind_hash());
                node.parts().for_each(|part| self.node(part, marks));
                self.add(0);
            }
        }
    }

    /// A chain of `+`, in which it does not matter where a long string is split.
    fn sum(&mut self, node: Node<'_>, marks: &[Mark]) {
        let is_sum = |node: &Node<'_>| node.role() == Role::Binary && node.operator() == b"+";
        let chain: Vec<_> = std::iter::successors(Some(node), |sum| sum.get(Slot::Left).filter(is_sum)).collect();
        let first = chain.last().and_then(|sum| sum.get(Slot::Left));
        let operands: Vec<_> =
            first.into_iter().chain(chain.iter().rev().filter_map(|sum| sum.get(Slot::Right))).collect();
        let runs: Vec<_> =
            operands.chunk_by(|left, right| joinable_text(*left).and(joinable_text(*right)).is_some()).collect();
        if runs.len() > 1 {
            self.add(mix(node.kind_hash(), runs.len() as u64));
        }
        for run in runs {
            match run {
                [only] => self.node(*only, marks),
                _ => self
                    .add(xxh3_64(&run.iter().filter_map(|text| joinable_text(*text)).collect::<Vec<_>>().concat()) ^ 1),
            }
        }
    }

    /// Keywords in any order. `final` counts where declarations add it themselves.
    fn modifiers(&mut self, node: Node<'_>, marks: &[Mark]) {
        let mut keywords = 0;
        for part in node.parts() {
            match part.role() {
                Role::Annotation if is_decoration(part) || is_for_compiler(part) => {}
                Role::Annotation => self.node(part, marks),
                _ if part.bytes() == b"final" || matches!(marks[part.index], Mark::Omitted) => {}
                _ => keywords ^= xxh3_64(part.bytes()),
            }
        }
        if keywords != 0 {
            self.add(keywords);
        }
    }
}

/// Whether an annotation changes nothing but what reflection reports.
pub(super) fn is_decoration(annotation: Node<'_>) -> bool {
    has_name(annotation, &["Deprecated", "FunctionalInterface", "SafeVarargs"])
}

pub(super) fn is_for_compiler(annotation: Node<'_>) -> bool {
    has_name(annotation, &["Override", "SuppressWarnings"])
}

fn has_name(annotation: Node<'_>, names: &[&str]) -> bool {
    names.contains(&last_segment(&annotation.name()))
}
