//! Gathers results, and compares what ran with what was asked for.

use std::collections::BTreeSet;
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use super::pass::{ANY_MODULE, Pass};
use super::sources::top_level;
use super::{Event, Reason, Request, Runner, Status, Task, TestResult, maven};
use crate::suite::TestId;

#[derive(Default)]
pub(super) struct Tally {
    pub results: Vec<TestResult>,
    pub tasks: Vec<Task>,
    pub platforms: BTreeSet<String>,
    pub fault: Option<String>,
    pub has_failures: bool,
    pub evidence: Evidence,
    /// The wanted suites that ran, whose results go by the names of their `members`.
    pub suites: FxHashSet<TestId>,
    pub members: FxHashSet<TestId>,
    /// By test and task.
    positions: FxHashMap<(TestId, String), usize>,
    /// Tests and whole classes whose work was cut short.
    unfinished: FxHashSet<TestId>,
}

/// What the latest pass showed about tests that have no result.
#[derive(Default)]
pub(super) struct Evidence {
    pub narrowed: FxHashSet<String>,
    pub offered: FxHashSet<TestId>,
    pub planned: FxHashSet<TestId>,
    /// The modules in which a test JVM died.
    pub cut_short: FxHashSet<String>,
}

/// What to do about a test that was asked for and has no result.
pub(super) enum Absence {
    Explained(Reason),
    /// Try again, asking for this. If that does not help, the test was dropped.
    Suspect(TestId),
}

impl TestResult {
    pub(super) fn failure(id: TestId, task: &str, message: &str) -> Self {
        let (task, message) = (task.to_owned(), message.to_owned());
        TestResult { id, task, status: Status::Failed, duration: Duration::ZERO, message, frame: None }
    }
}

impl Tally {
    pub fn has_results(&self) -> bool {
        !self.results.is_empty()
    }

    pub fn add(&mut self, result: TestResult, on_event: &mut dyn FnMut(Event<'_>)) {
        self.has_failures |= result.status == Status::Failed;
        let position = *self.positions.entry((result.id.clone(), result.task.clone())).or_insert(self.results.len());
        match self.results.get_mut(position) {
            None => self.results.push(result),
            Some(merged) if result.status > merged.status => {
                *merged = TestResult { duration: merged.duration + result.duration, ..result };
            }
            Some(merged) => return merged.duration += result.duration,
        }
        on_event(Event::Finished(&self.results[position]));
    }

    pub fn add_task(&mut self, task: Task) {
        match self.tasks.iter_mut().find(|known| known.module == task.module && known.name == task.name) {
            Some(known) if known.source_dirs.is_empty() => known.source_dirs = task.source_dirs,
            Some(_) => {}
            None => self.tasks.push(task),
        }
    }

    /// Notes that a JVM died. The class that it was in has not run its cleanup.
    pub fn cut_short(&mut self, module: &str, class: &str) {
        self.evidence.cut_short.insert(module.to_owned());
        self.unfinished.insert(whole_class(top_level(class), module));
    }

    pub fn distrust(&mut self, test: &TestId) {
        self.unfinished.insert(test.clone());
    }

    pub fn result_of(&self, test: &TestId, task: &str) -> Option<&TestResult> {
        self.positions.get(&(test.clone(), task.to_owned())).map(|&position| &self.results[position])
    }

    /// Whether a test passed and everything around it came to its end.
    pub fn has_valid_record(&self, test: &TestId, task: &str) -> bool {
        let status = |id: &TestId| self.result_of(id, task).map(|result| result.status);
        status(test) == Some(Status::Passed)
            && status(&whole_class(&test.class, &test.module)) != Some(Status::Failed)
            && !self.unfinished.contains(test)
            && !self.unfinished.contains(&whole_class(top_level(&test.class), &test.module))
    }

    /// The tests among `asked` that no result stands for.
    pub fn missing<'a>(&self, asked: &'a [TestId]) -> Vec<&'a TestId> {
        let ran = Ids::of(self.results.iter().map(|result| &result.id).chain(&self.suites));
        // The build may count a test to another module than the layout does, which then has no task of its own.
        let has_result = |test: &TestId| {
            let modules = self.tasks.iter().map(|task| task.module.as_str());
            ran.covers(test, &test.module)
                || (!self.has_task(&test.module) && modules.clone().any(|other| ran.covers(test, other)))
        };
        asked.iter().filter(|test| !has_result(test)).collect()
    }

    pub fn unasked(&self, asked: &[TestId]) -> Vec<TestId> {
        let asked = Ids::of(asked.iter().chain(&self.members));
        let is_asked = |id: &TestId| asked.covers(id, &id.module) || asked.holds(top_level(&id.class), "", &id.module);
        let unasked: BTreeSet<&TestId> =
            self.results.iter().map(|result| &result.id).filter(|id| !is_asked(id)).collect();
        unasked.into_iter().cloned().collect()
    }

    /// Judges each of the tests that are missing after a pass.
    pub fn explain(&self, missing: &[&TestId], pass: &Pass, request: &Request<'_>) -> Vec<Absence> {
        let evidence = &self.evidence;
        let (offered, planned) = (Ids::of(evidence.offered.iter()), Ids::of(evidence.planned.iter()));
        let explain = |test: &TestId| {
            let module = test.module.as_str();
            if evidence.cut_short.contains(module) {
                Absence::Suspect(test.clone())
            } else if offered.covers(test, module) && !planned.covers(test, module) {
                Absence::Explained(Reason::Excluded)
            } else if offered.has_class(&test.class, module) {
                Absence::Suspect(whole_class(&test.class, module))
            } else if let Some(task) = self.other_task(test, pass, request) {
                Absence::Explained(Reason::OtherTask(task))
            } else if pass.runner == Runner::Junit || evidence.narrowed.contains(module) {
                Absence::Suspect(test.clone())
            } else if !self.has_task(module) && pass.tested_modules().is_some() {
                Absence::Suspect(TestId { module: ANY_MODULE.to_owned(), ..test.clone() })
            } else {
                // Every class of the build's choice was loaded, and this one was not among them.
                Absence::Explained(Reason::Excluded)
            }
        };
        missing.iter().map(|test| explain(test)).collect()
    }

    fn has_task(&self, module: &str) -> bool {
        self.tasks.iter().any(|task| task.module == module)
    }

    fn other_task(&self, test: &TestId, pass: &Pass, request: &Request<'_>) -> Option<String> {
        if pass.runner == Runner::Maven {
            return maven::other_task(&test.class, request);
        }
        let asked = pass.tasks(request);
        let file = top_level(&test.class).replace('.', "/");
        let has_source = |dir: &String| {
            ["java", "groovy", "kt", "scala"]
                .iter()
                .any(|extension| request.folder(&format!("{dir}/{file}.{extension}")).is_file())
        };
        let mut others =
            self.tasks.iter().filter(|task| task.module == test.module && !asked.contains(&task.name.as_str()));
        others.find(|task| task.source_dirs.iter().any(has_source)).map(|task| task.name.clone())
    }
}

fn whole_class(class: &str, module: &str) -> TestId {
    TestId { class: class.to_owned(), method: String::new(), module: module.to_owned() }
}

/// A set of ids, some of which stand for whole classes.
#[derive(Default)]
struct Ids<'a> {
    tests: FxHashSet<(&'a str, &'a str, &'a str)>,
    classes: FxHashSet<(&'a str, &'a str)>,
    top_levels: FxHashSet<(&'a str, &'a str)>,
}

impl<'a> Ids<'a> {
    fn of(ids: impl Iterator<Item = &'a TestId>) -> Self {
        let mut set = Ids::default();
        for TestId { class, method, module } in ids {
            set.tests.insert((class, method, module));
            set.classes.insert((class, module));
            set.top_levels.insert((top_level(class), module));
        }
        set
    }

    fn holds(&self, class: &str, method: &str, module: &str) -> bool {
        self.tests.contains(&(class, method, module))
    }

    fn has_class(&self, class: &str, module: &str) -> bool {
        self.classes.contains(&(class, module)) || self.top_levels.contains(&(class, module))
    }

    /// Whether the set has the test, its whole class, or, for a whole class, any part of it.
    fn covers(&self, test: &TestId, module: &str) -> bool {
        match test.method.as_str() {
            "" => self.has_class(&test.class, module),
            method => self.holds(&test.class, method, module) || self.holds(&test.class, "", module),
        }
    }
}
