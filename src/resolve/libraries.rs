//! What is known about libraries, from `data/libraries.txt`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::ty::Foreign;

/// One word of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[rustfmt::skip]
pub enum Effect {
    Inert, Exposes, Instantiates, Methods, Fields, Constructors, Headers, Nested, ByName, Loads, Services, Serializes,
    Proxies, Reads, Lists, Scans, Package, Mocks, Real, Suites, Generates, Builds, Closed, Callback,
    Evaluates, Extends, Once, Inspects, Names, GetsClass, Compares, Finds, OnRequest, Types, Spells, Statics,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    effects: u64,
    /// JVM-wide state that is read and written, as bits of positions in [`Table::states`].
    gets: u16,
    sets: u16,
}

impl Effects {
    pub const MANAGES: Self = Self { effects: 1 << Effect::Exposes as u32, gets: 0, sets: 0 };
    pub const EXPOSES: Self = Self { effects: Self::MANAGES.effects | 1 << Effect::Statics as u32, ..Self::MANAGES };

    pub fn has(self, effect: Effect) -> bool {
        self.effects & (1 << effect as u32) != 0
    }

    pub fn is_inert(self) -> bool {
        self.effects & !(1 << Effect::Inert as u32 | 1 << Effect::Inspects as u32) == 0 && self.gets | self.sets == 0
    }

    pub fn gets(self) -> impl Iterator<Item = &'static str> {
        state_names(self.gets)
    }

    pub fn sets(self) -> impl Iterator<Item = &'static str> {
        state_names(self.sets)
    }

    /// The effects of calling `method` of the class with that qualified name. Without a method, the class's own.
    pub fn of(class: &str, method: &str) -> Self {
        Self::listed(class, method).unwrap_or(Self::EXPOSES)
    }

    pub fn listed(class: &str, method: &str) -> Option<Self> {
        let dots = class.bytes().enumerate().rev().filter(|(_, byte)| *byte == b'.');
        std::iter::once(class)
            .chain(dots.map(|(end, _)| &class[..end]))
            .filter_map(|prefix| TABLE.entries.get(prefix))
            .find_map(|entry| entry.methods.matching(method).next().or(entry.whole))
    }

    /// Whether the table has that very class, which then exists.
    pub fn has_entry(class: &str) -> bool {
        TABLE.entries.contains_key(class)
    }

    /// For a class that has one of several names, the effects of them all.
    pub fn of_foreign(foreign: &Foreign, method: &str) -> Self {
        let start = if foreign.is_missing { Self::EXPOSES } else { Self::default() };
        foreign.names.iter().map(|name| Self::of(name, method)).fold(start, |all, one| all | one)
    }

    /// What Groovy's own method of that name does, on whatever receiver.
    pub fn of_gdk(method: &str) -> Self {
        Self::listed("gdk", method).unwrap_or_default()
    }

    /// Whether the JDK calls an override of that name only when it is asked to.
    pub fn is_on_request(method: &str) -> bool {
        Self::listed("jdk-callback", method).is_some()
    }

    /// For a receiver of unknown type, what any method of that name is listed as doing.
    pub fn of_any(method: &str) -> Self {
        TABLE.reflective.matching(method).fold(Self::default(), |all, one| all | one)
    }
}

impl std::ops::BitOr for Effects {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { effects: self.effects | other.effects, gets: self.gets | other.gets, sets: self.sets | other.sets }
    }
}

fn state_names(bits: u16) -> impl Iterator<Item = &'static str> {
    (0..16 - bits.leading_zeros() as usize).filter(move |at| bits & (1 << at) != 0).map(|at| TABLE.states[at])
}

#[derive(Default)]
struct Entry {
    whole: Option<Effects>,
    methods: Methods,
}

#[derive(Default)]
struct Methods {
    by_name: FxHashMap<&'static str, Effects>,
    /// For the names that are written with a `*`.
    by_start: Vec<(&'static str, Effects)>,
}

impl Methods {
    fn add(&mut self, patterns: &'static str, effects: Effects) {
        for pattern in patterns.split_terminator(',') {
            match pattern.strip_suffix('*') {
                Some(start) => self.by_start.push((start, effects)),
                None => _ = self.by_name.entry(pattern).and_modify(|all| *all = *all | effects).or_insert(effects),
            }
        }
    }

    /// The line for that very name comes first.
    fn matching(&self, method: &str) -> impl Iterator<Item = Effects> {
        // Few patterns share a first letter with the name, and comparing that needs no call.
        let fits = move |start: &str| start.bytes().next() == method.bytes().next() && method.starts_with(start);
        let by_start = self.by_start.iter().filter(move |(start, _)| fits(start)).map(|(_, effects)| effects);
        self.by_name.get(method).into_iter().chain(by_start).copied()
    }
}

#[derive(Default)]
struct Table {
    entries: FxHashMap<&'static str, Entry>,
    /// The reflective methods of `java.lang`.
    reflective: Methods,
    states: Vec<&'static str>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    for line in include_str!("../../data/libraries.txt").lines().filter(|line| !line.starts_with('#')) {
        let Some((subject, words)) = line.split_once(' ') else { continue };
        let effects = words.split(' ').fold(Effects::default(), |all, word| all | table.effect(word));
        let (name, methods) = subject.split_once('#').unwrap_or((subject, ""));
        if name.starts_with("java.lang.Class") || name.starts_with("java.lang.reflect") {
            table.reflective.add(methods, effects);
        }
        let entry = table.entries.entry(name).or_default();
        entry.methods.add(methods, effects);
        entry.whole = entry.whole.or((name == subject).then_some(effects));
    }
    table
});

impl Table {
    fn effect(&mut self, word: &'static str) -> Effects {
        let (access, state) = match word.split_once(':') {
            Some(pair) => pair,
            None if word == "exposes" => return Effects::EXPOSES,
            None if word == "manages" => return Effects::MANAGES,
            None => {
                let effect: Effect = crate::syntax::by_name(word).expect("the library table uses known effects");
                return Effects { effects: 1 << effect as u32, ..Effects::default() };
            }
        };
        if !self.states.contains(&state) {
            self.states.push(state);
        }
        let bit = 1 << self.states.iter().position(|known| *known == state).unwrap_or_default();
        if access == "gets" {
            Effects { gets: bit, ..Effects::default() }
        } else {
            Effects { sets: bit, ..Effects::default() }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_name_wins_and_the_unlisted_expose() {
        assert!(Effects::of("java.lang.Class", "isArray").is_inert());
        assert!(Effects::of("java.lang.Class", "getDeclaredConstructors").has(Effect::Constructors));
        assert!(Effects::of("org.hamcrest.Matchers", "hasProperty").has(Effect::Exposes));
        assert!(Effects::of("org.example.Mapper", "write").has(Effect::Exposes));
        assert_eq!(Effects::of("java.util.TimeZone", "setDefault").sets().collect::<Vec<_>>(), ["zone"]);
    }
}
