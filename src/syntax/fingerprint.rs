//! Hashes of syntax that ignore whatever compiles to the same behaviour. Maps store them, so they must not drift.

use xxhash_rust::xxh3::xxh3_64;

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
    /// Does not count at all.
    Omitted,
    /// Names a local variable: its number within the member, and a hash of its declared type.
    Local { number: u32, ty: u32 },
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
        if let Mark::Local { number, ty } = marks[node.index] {
            self.named = mix(self.named, xxh3_64(node.bytes()) ^ u64::from(ty));
            self.numbered = mix(self.numbered, number.into());
            return;
        }
        match node.role() {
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

    /// Keywords in any order. `final` counts where declarations add it themselves.
    fn modifiers(&mut self, node: Node<'_>, marks: &[Mark]) {
        let mut keywords = 0;
        for part in node.parts() {
            match part.role() {
                Role::Annotation if is_decoration(part) || has_name(part, &["Override", "SuppressWarnings"]) => {}
                Role::Annotation => self.node(part, marks),
                _ if part.bytes() == b"final" => {}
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

fn has_name(annotation: Node<'_>, names: &[&str]) -> bool {
    names.contains(&last_segment(&annotation.name()))
}
