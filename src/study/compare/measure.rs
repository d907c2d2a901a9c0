//! Holds each strategy's selection against the ground truth of one subject.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::subjects::Subject;
use super::truth::SuiteRun;
use super::{CompareError, MapAge, Measurement, Row};
use crate::select::strategy::{MapUse, Strategy};
use crate::select::{Comparison, MapChoice, Project, Question, Selection};
use crate::study::audit;
use crate::suite::TestId;

/// The runs of a subject's base and head.
pub(super) struct Truth {
    pub base: SuiteRun,
    pub head: SuiteRun,
}

/// The truth in terms of a roster, which all comparisons of one base and head share.
#[derive(Default)]
struct Yardstick {
    /// The tests that count: those that the suite runs, if that is known.
    counted: RoaringBitmap,
    millis: Vec<u64>,
    /// Each broken test, with the tests of which any one would run it.
    broken: Vec<(TestId, RoaringBitmap)>,
}

impl Yardstick {
    fn new(comparison: &Comparison<'_>, truth: Option<&Truth>) -> Self {
        let Comparison { roster, head, .. } = comparison;
        let Some(truth) = truth else { return Self { counted: roster.all.clone(), ..Self::default() } };
        let mut classes: FxHashMap<String, Vec<(TestId, u32)>> = FxHashMap::default();
        for (id, test) in roster.all.iter().map(|test| (roster.id(head, test), test)) {
            classes.entry(id.class.clone()).or_default().push((id, test));
        }
        let tests_of = |ran: &TestId| -> RoaringBitmap {
            let is_it = |id: &TestId| id.method == ran.method || id.method.is_empty() || ran.method.is_empty();
            let named: Vec<_> = classes.get(&ran.class).into_iter().flatten().filter(|(id, _)| is_it(id)).collect();
            let knows_module = named.iter().any(|(id, _)| id.module == ran.module);
            named
                .into_iter()
                .filter(|(id, _)| !knows_module || id.module == ran.module)
                .map(|(_, test)| *test)
                .collect()
        };
        let mut yardstick = Self { millis: vec![0; roster.lane_count()], ..Self::default() };
        // A test that fails ends early, so the base's times come first.
        for run in [&truth.base, &truth.head] {
            let timed = yardstick.counted.clone();
            for (id, millis) in &run.ran {
                for test in tests_of(id) - &timed {
                    yardstick.counted.insert(test);
                    yardstick.millis[test as usize] += u64::from(*millis);
                }
            }
        }
        let broken: BTreeSet<TestId> = truth.head.broken_since(&truth.base);
        Self { broken: broken.into_iter().map(|id| (id.clone(), tests_of(&id))).collect(), ..yardstick }
    }

    fn time_of(&self, tests: &RoaringBitmap) -> u64 {
        tests.iter().filter_map(|test| self.millis.get(test as usize)).sum()
    }

    /// `needed` is what `audit` holds the selection against, and `graph` what the graph alone selects.
    fn measure(&self, selection: &Selection<'_>, needed: &Selection<'_>, graph: &RoaringBitmap) -> Measurement {
        let tests = &selection.tests & &self.counted;
        let is_missed = |(_, running): &&(TestId, RoaringBitmap)| {
            selection.run_all.is_none() && running.is_disjoint(&selection.tests)
        };
        let missed: Vec<_> = self.broken.iter().filter(is_missed).collect();
        let gaps = if missed.is_empty() { Vec::new() } else { audit::gaps(needed, &selection.tests) };
        let mut flagged = BTreeMap::new();
        for gap in missed.iter().filter_map(|(_, running)| gaps.iter().find(|gap| !gap.tests.is_disjoint(running))) {
            *flagged.entry(gap.blind_spot).or_default() += 1;
        }
        Measurement {
            strategy: selection.strategy.clone(),
            is_safe: selection.misses.is_none(),
            selected: tests.len(),
            selected_millis: self.time_of(&tests),
            beyond_graph: tests.difference_len(graph),
            missed: missed.iter().map(|(id, _)| id.to_string()).collect(),
            flagged,
            ..Measurement::default()
        }
    }
}

/// Adds a measurement to `row` for each strategy with each of the maps that it can use.
pub(super) fn measure(
    project: &Project,
    subject: &Subject,
    truth: Option<&Truth>,
    strategies: &[&dyn Strategy],
    maps: &[(MapAge, MapChoice)],
    row: &mut Row,
) -> Result<(), CompareError> {
    // The base's index is built once and then serves every change to it, so it is not a part of the analysis time.
    project.index_of_commit(subject.base)?;
    let mut shared = None;
    for (age, map) in [(MapAge::None, MapChoice::None)].iter().chain(maps) {
        let (base, head) = (Some(subject.base.to_string()), Some(subject.head.to_string()));
        let start = Instant::now();
        let comparison = project.compare(&Question { base, head, map: map.clone(), ..Question::default() })?;
        let comparing = start.elapsed();
        let needed = comparison.select();
        let (yardstick, graph) =
            shared.get_or_insert_with(|| (Yardstick::new(&comparison, truth), needed.tests.clone()));
        (row.tests, row.test_millis) = (yardstick.counted.len(), yardstick.time_of(&yardstick.counted));
        let takes_part = |strategy: &&&dyn Strategy| match (strategy.map_use(), age) {
            (MapUse::IfPresent, MapAge::None) => truth.is_none() && maps.is_empty(),
            (MapUse::Never, age) => *age == MapAge::None,
            (_, age) => *age != MapAge::None,
        };
        for strategy in strategies.iter().filter(takes_part) {
            let start = Instant::now();
            let selection = comparison.select_by(*strategy)?;
            let analysis_micros = (comparing + start.elapsed()).as_micros() as u64;
            row.measurements.push(Measurement {
                map: *age,
                analysis_micros,
                ..yardstick.measure(&selection, &needed, graph)
            });
        }
    }
    Ok(())
}
