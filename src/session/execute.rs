//! Carries out a plan, and keeps what it showed.

use std::time::{Duration, Instant};

use roaring::RoaringBitmap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::history::{Green, History};
use super::plan::code_hash;
use super::service::Watch;
use super::store::{Store, map_path};
use super::{MapSummary, Plan, Planned, SessionError, state_dir};
use crate::graph::{Key, identity};
use crate::jvm::{self, Ending, Event, NotRun, Outcome, Reason, Status, Tests};
use crate::map::{About, Environment};
use crate::select::Comparison;
use crate::suite::TestId;

#[derive(Debug)]
pub struct RunResult {
    pub planned: Planned,
    /// Its recording has gone into the map.
    pub outcome: Outcome,
    pub elapsed: Duration,
    /// Tests that ran although the sources did not show them, so that no change selects them.
    pub undiscovered: Vec<TestId>,
    /// Whether code was edited while the tests ran.
    pub is_outdated: bool,
    /// Present when the map was written.
    pub map: Option<MapSummary>,
}

/// Finds the test of the roster that a result belongs to.
struct Lanes(FxHashMap<u64, u32>);

impl Lanes {
    fn new(Comparison { roster, head, .. }: &Comparison<'_>) -> Self {
        Self(roster.all.iter().map(|test| (roster.identity(head, test), test)).collect())
    }

    /// A class that is not parsed, or a suite, stands for all tests in it and in the classes nested in it.
    fn of(&self, id: &TestId) -> Option<u32> {
        let lane = |class, method| self.0.get(&identity(Key::test(class, method), &id.module)).copied();
        let mut classes = std::iter::successors(Some(&id.class[..]), |class| Some(class.rsplit_once('$')?.0));
        lane(&id.class, &id.method).or_else(|| classes.find_map(|class| lane(class, "")))
    }
}

impl Plan<'_> {
    /// Runs the tests. That they fail is no error.
    pub fn execute(self, on_event: &mut dyn FnMut(Event<'_>)) -> Result<RunResult, SessionError> {
        let (Comparison { project, head, head_snapshot, base, .. }, options) = (self.comparison, self.options);
        let (start, request, lanes) = (Instant::now(), self.request(), Lanes::new(self.comparison));
        state_dir(project)?;
        // The tree is indexed now, while its uncommitted files are still as they were compared.
        let index = || project.fully_indexed(base.index().clone(), head_snapshot);
        let mut store = None;
        if options.record {
            store = Some(Store::new(project, index()?, &map_path(project, &options.question.map)?)?);
        }
        let service = options.service.as_ref().filter(|_| options.record);
        let watch = service.map(|service| Watch::start(project, service)).transpose()?;
        let request = jvm::Request { service_port: watch.as_ref().map(|watch| watch.port), ..request };
        let mut outcome = jvm::run(&request, on_event)?;
        if let (Some(watch), Some(store), Some(recording)) = (watch, &store, &mut outcome.recording) {
            on_event(Event::Step("Reading the service's classes"));
            watch.finish(project, store.tree().0, recording)?;
        }
        let is_outdated =
            code_hash(head.layout(), &project.repo.working_tree()?) != code_hash(head.layout(), head_snapshot);
        if is_outdated {
            let records = if options.record { ", and the new records are stale" } else { "" };
            project.note(format!("files changed during the run, so the result is that of an earlier tree{records}"));
        }
        let ran: RoaringBitmap = outcome.results.iter().filter_map(|result| lanes.of(&result.id)).collect();
        if request.tests == Tests::All {
            let is_completed = outcome.ending == Ending::Completed;
            let reason = |id| if is_completed { request.why_left_out(id) } else { Reason::Stopped };
            let missing =
                self.planned.tests.iter().filter(|test| !lanes.of(&test.id).is_some_and(|at| ran.contains(at)));
            outcome.not_run.extend(missing.map(|test| NotRun { id: test.id.clone(), reason: reason(&test.id) }));
        }
        let (mut map, mut valid) = (None, RoaringBitmap::new());
        if let Some((store, recording)) = store.as_mut().zip(outcome.recording.take()) {
            on_event(Event::Step("Updating the map"));
            let about = About {
                commit: Some(self.comparison.base_choice.head.to_string()),
                environment: Some(Environment::current(&options.build_arguments)),
                ..About::default()
            };
            let (summary, tests) = store.add_recording(recording, about, !is_outdated)?;
            let (tree, roster) = store.tree();
            valid.extend(tests.iter().filter_map(|test| lanes.0.get(&roster.identity(tree, test))));
            map = Some(summary);
        }
        let is_green = self.proves_tree && outcome.is_green() && !is_outdated;
        if is_green {
            index()?;
        }
        History::update(project, |history| {
            self.remember(history, &outcome, &lanes);
            if options.record && outcome.ending == Ending::Completed && !is_outdated && options.tags().is_empty() {
                self.remember_unrecordable(history, &outcome, &lanes, &valid);
            }
            if is_green {
                history.green = Some(Green { snapshot: head_snapshot.clone(), setup: options.setup() });
            }
        })?;
        let is_unknown = |id: &&TestId| !id.method.is_empty() && lanes.of(id).is_none();
        let mut undiscovered: Vec<TestId> =
            outcome.results.iter().map(|result| &result.id).filter(is_unknown).cloned().collect();
        undiscovered.sort_unstable();
        undiscovered.dedup();
        if let Some(first) = undiscovered.first() {
            project.note(format!(
                "{} of the tests that ran, such as {first}, were not found in the sources, so they run only when \
                 every test does",
                undiscovered.len()
            ));
        }
        Ok(RunResult { planned: self.planned, outcome, elapsed: start.elapsed(), undiscovered, is_outdated, map })
    }

    fn remember(&self, history: &mut History, outcome: &Outcome, lanes: &Lanes) {
        let Comparison { roster, head, .. } = self.comparison;
        let mut tests: FxHashMap<u64, (bool, u32)> = FxHashMap::default();
        for result in &outcome.results {
            let of_class = || {
                let planned = self.planned.tests.iter().filter(|test| test.id.class == result.id.class);
                planned.filter_map(|test| lanes.of(&test.id)).collect()
            };
            // What fails outside any method, such as a class's cleanup, comes back only with the class's tests.
            for test in lanes.of(&result.id).map_or_else(of_class, |test| vec![test]) {
                let (has_failed, millis) = tests.entry(roster.identity(head, test)).or_default();
                *has_failed |= result.status == Status::Failed;
                *millis = millis.saturating_add(result.duration.as_millis() as u32);
            }
        }
        for (test, (has_failed, millis)) in tests {
            history.millis.insert(test, millis);
            _ = if has_failed { history.failed.insert(test) } else { history.failed.remove(&test) };
        }
        history.millis.retain(|test, _| lanes.0.contains_key(test));
    }

    fn remember_unrecordable(&self, history: &mut History, outcome: &Outcome, lanes: &Lanes, valid: &RoaringBitmap) {
        let Comparison { roster, head, .. } = self.comparison;
        let failing: FxHashSet<_> = outcome.failures().map(|result| super::shard::group(&result.id)).collect();
        let ran: RoaringBitmap = outcome.results.iter().filter_map(|result| lanes.of(&result.id)).collect();
        for planned in &self.planned.tests {
            let Some(test) = lanes.of(&planned.id) else { continue };
            let identity = roster.identity(head, test);
            if (valid.contains(test) && ran.contains(test)) || failing.contains(&super::shard::group(&planned.id)) {
                history.unrecordable.remove(&identity);
            } else {
                history.unrecordable.insert(identity, self.unrecordable.of(self.comparison, test, ran.contains(test)));
            }
        }
    }
}
