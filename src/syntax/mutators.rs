//! What library methods are taken to do to their receivers and arguments, from `data/mutators.txt`.

use std::sync::LazyLock;

pub struct Mutators {
    receiver: Vec<&'static str>,
    memoizing: Vec<&'static str>,
    keeping: Vec<&'static str>,
    argument: Vec<&'static str>,
    exposing: Vec<&'static str>,
    harmless: Vec<&'static str>,
    immutable: Vec<&'static str>,
    wrapping: Vec<&'static str>,
}

pub static MUTATORS: LazyLock<Mutators> = LazyLock::new(|| {
    let list = |heading: &str| {
        let lines = include_str!("../../data/mutators.txt").lines().filter_map(|line| line.strip_prefix(heading));
        lines.flat_map(str::split_whitespace).collect()
    };
    Mutators {
        receiver: list("receiver:"),
        memoizing: list("memoizing:"),
        keeping: list("keeping:"),
        argument: list("argument:"),
        exposing: list("exposing:"),
        harmless: list("harmless:"),
        immutable: list("immutable:"),
        wrapping: list("wrapping:"),
    }
});

impl Mutators {
    pub fn changes_receiver(&self, method: &str) -> bool {
        let starts = |word: &&str| method.strip_prefix(word).is_some_and(|rest| !rest.starts_with(char::is_lowercase));
        self.receiver.iter().any(starts)
    }

    /// Whether a method that gives no result, or whose result is dropped, is taken to change its receiver.
    pub fn is_called_for_effect(&self, method: &str) -> bool {
        !self.harmless.contains(&method)
    }

    pub fn memoizes(&self, method: &str) -> bool {
        self.memoizing.contains(&method)
    }

    pub fn keeps_results(&self, method_or_class: &str) -> bool {
        let name = method_or_class.to_ascii_lowercase();
        self.keeping.iter().any(|part| name.contains(part))
    }

    /// The position of the argument that a static helper changes.
    pub fn changed_argument(&self, method: &str) -> Option<usize> {
        self.argument.iter().find_map(|entry| entry.strip_prefix(method)?.strip_prefix('@')?.parse().ok())
    }

    pub fn exposes_receiver(&self, method: &str) -> bool {
        self.exposing.contains(&method)
    }

    pub(super) fn wraps(&self, class: &str, method: &str) -> bool {
        self.wrapping.iter().any(|entry| entry.split_once('.') == Some((class, method)))
    }

    pub fn is_immutable(&self, simple_type_name: &str) -> bool {
        self.immutable.contains(&simple_type_name)
    }
}
