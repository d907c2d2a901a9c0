//! Splits one list of tests among machines.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::SessionError;
use crate::suite::TestId;
use crate::syntax::{hash_text, mix};

const SCHEMA: u32 = 1;

/// Part `index` of `count`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| text.trim().parse::<u16>().ok().map(usize::from);
        let shard = text.split_once('/').and_then(|(index, count)| Some((number(index)?, number(count)?)));
        let shard = shard.filter(|(index, count)| (1..=*count).contains(index));
        shard.map(|(index, count)| Self { index, count }).ok_or("write I/N with I from 1 to N, such as 2/4")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// A test with how long it took last, if that is known.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timed {
    #[serde(flatten)]
    pub id: TestId,
    pub millis: Option<u32>,
}

/// Tests of one top-level class stay together: they share fixtures, and may depend on each other.
pub(super) fn group(id: &TestId) -> (&str, &str) {
    (&id.module, id.class.split('$').next().unwrap_or(&id.class))
}

impl Shard {
    pub fn is_first(self) -> bool {
        self.index == 1
    }

    /// This shard's tests when all shards have the same list. The longest classes are dealt first, each to the
    /// shard with the least work.
    pub fn balanced(self, tests: &[Timed]) -> Vec<Timed> {
        let known: Vec<u64> = tests.iter().filter_map(|test| test.millis).map(u64::from).collect();
        let usual = known.iter().sum::<u64>() / known.len().max(1) as u64;
        let mut costs: BTreeMap<_, u64> = BTreeMap::new();
        for test in tests {
            *costs.entry(group(&test.id)).or_default() += test.millis.map_or(usual, u64::from) + 1;
        }
        let mut groups: Vec<_> = costs.into_iter().collect();
        groups.sort_by_key(|(_, cost)| std::cmp::Reverse(*cost));
        let (mut loads, mut owners) = (vec![0; self.count], BTreeMap::new());
        for (group, cost) in groups {
            let lightest = (0..self.count).min_by_key(|shard| loads[*shard]).unwrap_or(0);
            loads[lightest] += cost;
            owners.insert(group, lightest + 1);
        }
        tests.iter().filter(|test| owners[&group(&test.id)] == self.index).cloned().collect()
    }

    /// Decides by the test's name alone, so that no test falls between shards whose maps or selections differ.
    pub fn owns(self, test: &TestId) -> bool {
        let (module, class) = group(test);
        mix(hash_text(module), hash_text(class)) % self.count as u64 == self.index as u64 - 1
    }
}

/// The list that all shards share.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SavedSelection {
    schema: u32,
    /// A hash of the sources, resources and build files that it was made for.
    tree: String,
    test_count: usize,
    /// The modules to compile even where none of their tests run.
    pub changed_modules: Vec<String>,
    pub tests: Vec<Timed>,
}

impl SavedSelection {
    pub fn new(tree: u64, changed_modules: Vec<String>, tests: Vec<Timed>) -> Self {
        Self { schema: SCHEMA, tree: format!("{tree:016x}"), test_count: tests.len(), changed_modules, tests }
    }

    pub fn save(&self, path: &Path) -> Result<(), SessionError> {
        super::write_file(path, &serde_json::to_vec(self).expect("plain data"))
    }

    pub fn load(path: &Path, tree: u64) -> Result<Self, SessionError> {
        let unusable = |cause: String| SessionError::Selection { path: path.into(), cause };
        let bytes = std::fs::read(path).map_err(|error| unusable(error.to_string()))?;
        let saved: Self =
            serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|error| unusable(error.to_string()))?;
        match () {
            () if saved.schema != SCHEMA => Err(unusable("another release of testreach wrote it".into())),
            () if saved.tree != format!("{tree:016x}") => Err(unusable("it was made for other sources".into())),
            () if saved.test_count != saved.tests.len() => Err(unusable("its list of tests was edited".into())),
            () => Ok(saved),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn timed(class: &str, method: &str, millis: Option<u32>) -> Timed {
        Timed { id: TestId { class: class.into(), method: method.into(), module: ".".into() }, millis }
    }

    fn shards(count: usize) -> impl Iterator<Item = Shard> {
        (1..=count).map(move |index| Shard { index, count })
    }

    #[test]
    fn shards_get_equal_time_and_whole_classes() {
        let tests = [
            timed("Slow", "a", Some(500)),
            timed("Slow$Inner", "b", Some(400)),
            timed("A", "a", Some(300)),
            timed("B", "a", Some(300)),
            timed("New", "a", None),
        ];
        let classes = |shard: Shard| shard.balanced(&tests).into_iter().map(|test| test.id.class).collect::<Vec<_>>();
        assert_eq!(shards(2).map(classes).collect::<Vec<_>>(), [vec!["Slow", "Slow$Inner"], vec!["A", "B", "New"]]);
    }

    #[test]
    fn each_test_belongs_to_exactly_one_shard() {
        let tests: Vec<Timed> = (0..200).map(|n| timed(&format!("T{}", n % 37), &n.to_string(), Some(n))).collect();
        for count in [1, 2, 7, 50] {
            let dealt: Vec<Timed> = shards(count).flat_map(|shard| shard.balanced(&tests)).collect();
            assert_eq!(dealt.len(), tests.len());
            for test in &tests {
                assert!(dealt.contains(test));
                assert_eq!(shards(count).filter(|shard| shard.owns(&test.id)).count(), 1);
            }
        }
    }

    #[test]
    fn a_shard_is_counted_from_one() {
        assert_eq!("2/4".parse(), Ok(Shard { index: 2, count: 4 }));
        for text in ["0/4", "5/4", "1/0", "2", "a/b", "1/99999999999"] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }
}
