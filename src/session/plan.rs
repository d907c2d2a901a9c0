//! Decides which tests a run or a recording takes, and in what order.

use std::collections::BTreeSet;
use std::path::Path;

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::history::{History, Unrecordable};
use super::shard::SavedSelection;
use super::{Options, SessionError, Timed};
use crate::change::{Change, ChangeKind};
use crate::graph::identity;
use crate::jvm::{Request, Tests};
use crate::layout::{Layout, Role, TestPatterns};
use crate::repo::{Entry, Snapshot};
use crate::select::{Cause, Comparison, Project, Selection};
use crate::syntax::mix;

pub struct Plan<'c> {
    pub(super) comparison: &'c Comparison<'c>,
    pub(super) options: &'c Options,
    pub planned: Planned,
    /// Whether the build runs all that it has, which may be more than the sources showed.
    is_everything: bool,
    /// Whether it is a whole selection, so that the tree is sound if it passes.
    pub(super) proves_tree: bool,
    pub(super) unrecordable: Stamps,
}

/// What a plan holds for its reader.
#[derive(Clone, Debug, Default)]
pub struct Planned {
    /// The likeliest to fail first.
    pub tests: Vec<Timed>,
    /// The folders of the modules that are compiled even if none of their tests runs.
    pub changed_modules: Vec<String>,
    pub total_tests: u64,
    /// The commit compared with, if any, and how it was chosen. `None` when no change is looked at.
    pub base: Option<(Option<String>, String)>,
    pub nothing_to_compare: bool,
    pub run_all: Option<String>,
    /// How many are here only because they failed last time.
    pub failed_last_time: u64,
    /// How long the tests that were not selected took last, if that is known of any.
    pub saved_millis: Option<u64>,
    /// Changed code that no test reaches.
    pub uncovered: Vec<String>,
    /// Under `--shadow`, what would have run.
    pub shadow: Option<super::Shadow>,
}

impl<'c> Plan<'c> {
    /// The selected tests, those that failed last time, and with `options.record` those without a valid record.
    pub fn for_selection(mut selection: Selection<'c>, options: &'c Options) -> Result<Self, SessionError> {
        let comparison = selection.comparison;
        let Comparison { roster, head, base_choice, .. } = comparison;
        let (history, affected) = (History::load(comparison.project), selection.tests.len());
        let mut failed = RoaringBitmap::new();
        if options.shard.is_none() && !history.failed.is_empty() {
            failed.extend(roster.all.iter().filter(|test| history.failed.contains(&roster.identity(head, *test))));
            selection.add(&failed, Cause::FailedLastTime);
        }
        let mut plan = Self::empty(comparison, options);
        let mut tests = selection.tests.clone();
        if options.record {
            tests |= plan.unrecorded(&history, true);
        }
        let rank = |test: u32| match selection.cause(test) {
            _ if failed.contains(test) => 0,
            Some(Cause::NewTest) => 1,
            Some(Cause::Ran(_)) => 2,
            Some(Cause::Reaches(_)) => 3,
            Some(_) => 4,
            None => 5,
        };
        plan.planned = Planned {
            changed_modules: changed_modules(&selection),
            base: (!options.question.all && !comparison.is_what_if)
                .then(|| (base_choice.commit.map(|commit| commit.to_string()), base_choice.origin.clone())),
            nothing_to_compare: comparison.is_empty(),
            run_all: selection.run_all.clone(),
            failed_last_time: selection.tests.len() - affected,
            uncovered: selection.uncovered().map(Change::location).collect(),
            ..plan.planned
        };
        plan.is_everything = selection.run_all.is_some() || (options.record && tests == roster.all);
        plan.proves_tree = !options.is_narrowed() && !comparison.is_what_if && !comparison.is_empty();
        plan.proves_tree &= selection.misses.is_none() || plan.is_everything;
        plan.fill(tests, &history, rank)
    }

    /// The tests without a valid record, or with `is_afresh` all. `options.record` must be set.
    pub fn for_recording(
        comparison: &'c Comparison<'c>,
        options: &'c Options,
        is_afresh: bool,
    ) -> Result<Self, SessionError> {
        let (mut plan, history) = (Self::empty(comparison, options), History::load(comparison.project));
        let tests = if is_afresh { comparison.roster.all.clone() } else { plan.unrecorded(&history, false) };
        plan.is_everything = tests == comparison.roster.all;
        plan.proves_tree = plan.is_everything && !options.is_narrowed();
        let mut plan = plan.fill(tests, &history, |_| 0)?;
        plan.planned.saved_millis = None;
        Ok(plan)
    }

    /// The tests that [`Plan::save`] wrote, or a shard's part of them, balanced by their durations.
    pub fn saved(comparison: &'c Comparison<'c>, options: &'c Options, path: &Path) -> Result<Self, SessionError> {
        let mut plan = Self::empty(comparison, options);
        let saved = SavedSelection::load(path, code_hash(comparison.head.layout(), &comparison.head_snapshot))?;
        plan.planned.tests = options.shard.map_or_else(|| saved.tests.clone(), |shard| shard.balanced(&saved.tests));
        plan.planned.changed_modules = saved.changed_modules;
        plan.narrow()
    }

    pub fn save(&self, path: &Path) -> Result<(), SessionError> {
        let tree = code_hash(self.comparison.head.layout(), &self.comparison.head_snapshot);
        SavedSelection::new(tree, self.planned.changed_modules.clone(), self.planned.tests.clone()).save(path)
    }

    /// The commands that would be started.
    pub fn command_line(&self) -> Result<String, SessionError> {
        Ok(self.request().command_line()?)
    }

    fn empty(comparison: &'c Comparison<'c>, options: &'c Options) -> Self {
        if let Some(why) = comparison.records().and_then(|records| records.foreign_environment) {
            comparison.project.note(format!("the map spares no test here: {why}"));
        }
        Self {
            comparison,
            options,
            planned: Planned { total_tests: comparison.roster.all.len(), ..Planned::default() },
            is_everything: false,
            proves_tree: false,
            unrecordable: Stamps::new(comparison, options),
        }
    }

    /// Leaves out those that are known to get no record, unless `is_testing` and their outcome may have changed.
    fn unrecorded(&self, history: &History, is_testing: bool) -> RoaringBitmap {
        let Comparison { roster, head, .. } = self.comparison;
        let Some(records) = self.comparison.records() else { return roster.all.clone() };
        let mut valid = self.comparison.validity(&records).for_head;
        if !self.options.tasks.is_empty() {
            let all = records.coverage.map.records().into_iter().zip(0..);
            let of_tasks = all.filter(|(record, _)| self.options.tasks.contains(&record.task));
            valid &= records.tests_of(&of_tasks.map(|(_, number)| number).collect());
        }
        let is_hopeless = |test: &u32| {
            let now = self.unrecordable.of(self.comparison, *test, true);
            history.unrecordable.get(&roster.identity(head, *test)).is_some_and(|then| {
                then.stamp == now.stamp && !(is_testing && then.ran_on.is_some() && then.ran_on != now.ran_on)
            })
        };
        (&roster.all - valid).into_iter().filter(|test| !is_hopeless(test)).collect()
    }

    fn fill(
        mut self,
        mut tests: RoaringBitmap,
        history: &History,
        rank: impl Fn(u32) -> u8,
    ) -> Result<Self, SessionError> {
        let Comparison { roster, head, project, .. } = self.comparison;
        let mut pending: Vec<u32> = (&tests & &roster.dependents).iter().collect();
        while let Some(test) = pending.pop() {
            pending.extend(roster.prerequisites(head, test).iter().filter(|needed| tests.insert(*needed)));
        }
        let recorded = recorded_millis(self.comparison);
        let millis = |test: u32| {
            let identity = roster.identity(head, test);
            recorded.get(&identity).or_else(|| history.millis.get(&identity)).copied()
        };
        self.planned.saved_millis =
            (&roster.all - &tests).iter().filter_map(millis).map(u64::from).reduce(|a, b| a + b);
        let mut ordered: Vec<u32> = tests.into_iter().collect();
        ordered.sort_by_cached_key(|test| rank(*test));
        self.planned.tests =
            ordered.into_iter().map(|test| Timed { id: roster.id(head, test), millis: millis(test) }).collect();
        if let Some(shard) = self.options.shard {
            self.planned.tests.retain(|test| shard.owns(&test.id));
            project.note("shards are split by class name; with --selection they are balanced by duration".into());
        }
        self.narrow()
    }

    /// Applies the filters and the modules.
    fn narrow(mut self) -> Result<Self, SessionError> {
        let (Comparison { roster, head, project, .. }, options) = (self.comparison, self.options);
        let (before, patterns) = (self.planned.tests.len(), options.patterns());
        if !patterns.is_empty() {
            let ids: Vec<String> = roster.all.iter().map(|test| roster.id(head, test).to_string()).collect();
            for pattern in &patterns {
                let alone = TestPatterns::new(std::slice::from_ref(pattern));
                ids.iter()
                    .find(|id| alone.matches(id))
                    .ok_or_else(|| SessionError::UnmatchedFilter(pattern.clone()))?;
            }
            let patterns = TestPatterns::new(&patterns);
            self.planned.tests.retain(|test| patterns.matches(&test.id.to_string()));
        }
        if !options.modules.is_empty() {
            let modules = options.modules.iter().map(|name| module_named(project, head.layout(), name));
            let modules: Vec<String> = modules.collect::<Result<_, _>>()?;
            self.planned.tests.retain(|test| modules.contains(&test.id.module));
            self.planned.changed_modules.retain(|module| modules.contains(module));
        }
        if self.planned.tests.len() < before {
            project.note(format!("--filter and --module leave {} of {before} tests", self.planned.tests.len()));
        } else if before == 0 && !options.filters.is_empty() {
            project.note("--filter narrows the selection, which is empty; add --all to run all that match".into());
        }
        if options.shard.is_some_and(|shard| !shard.is_first()) {
            self.planned.changed_modules.clear();
        }
        self.is_everything &= !options.is_narrowed();
        Ok(self)
    }

    pub(super) fn request(&self) -> Request<'c> {
        let (Comparison { project, head, .. }, options) = (self.comparison, self.options);
        let tests = match self.is_everything {
            true => Tests::All,
            false => Tests::Only(self.planned.tests.iter().map(|test| test.id.clone()).collect()),
        };
        Request {
            runner: options.runner,
            class_path: options.class_path.clone(),
            tasks: options.tasks.clone(),
            build_arguments: options.build_arguments.clone(),
            compile_modules: self.planned.changed_modules.clone(),
            tags: options.tags(),
            fail_fast: options.fail_fast,
            record: options.record,
            time_limit: options.time_limit,
            ..Request::new(project.repo.root().into(), project.repo.state_path(), head.layout(), tests)
        }
    }
}

/// The hashes that all [`Unrecordable`] tests of one tree share.
pub(super) struct Stamps {
    build: u64,
    tree: u64,
}

impl Stamps {
    fn new(comparison: &Comparison<'_>, options: &Options) -> Self {
        let is_build_file = |entry: &&Entry| comparison.head.layout().place(&entry.path).role == Role::BuildLogic;
        let build_files = comparison.head_snapshot.entries().iter().filter(is_build_file);
        Self {
            build: mix(Project::hash_entries(build_files), options.setup()),
            tree: Project::hash_entries(comparison.head_snapshot.entries()),
        }
    }

    pub fn of(&self, comparison: &Comparison<'_>, test: u32, has_run: bool) -> Unrecordable {
        let file = Project::hash_entries([comparison.head.entry(comparison.roster.lane(test).file)]);
        Unrecordable { stamp: mix(self.build, file), ran_on: has_run.then_some(self.tree) }
    }
}

/// A hash of what is compiled or steers the build. Logs and reports that a job leaves lying around are not.
pub(super) fn code_hash(layout: &Layout, snapshot: &Snapshot) -> u64 {
    let is_code = |entry: &&Entry| !matches!(layout.place(&entry.path).role, Role::Other | Role::Inert | Role::Ignored);
    Project::hash_entries(snapshot.entries().iter().filter(is_code))
}

/// By test, over all its tasks.
fn recorded_millis(comparison: &Comparison<'_>) -> FxHashMap<u64, u32> {
    let mut millis = FxHashMap::<u64, u32>::default();
    for (record, (key, module)) in comparison.map.iter().flat_map(|map| map.records().into_iter().zip(map.tests())) {
        if let Some(own) = record.millis {
            let total = millis.entry(identity(key, module)).or_default();
            *total = total.saturating_add(own);
        }
    }
    millis
}

fn module_named(project: &Project, layout: &Layout, name: &str) -> Result<String, SessionError> {
    let by_name = || layout.modules.iter().find(|module| module.name.trim_matches(':') == name.trim_matches(':'));
    let folder = project.repo.relative_path(Path::new(name));
    let by_folder = folder.and_then(|folder| layout.module_at(if folder.is_empty() { "." } else { &folder }));
    let module = by_folder.map(|module| &layout.modules[module as usize]).or_else(by_name);
    module.map(|module| module.dir.clone()).ok_or_else(|| SessionError::UnknownModule {
        name: name.into(),
        known: layout.modules.iter().map(|module| module.dir.clone()).collect(),
    })
}

/// An edit that changes no behaviour, such as a wrong import or `@Override`, can still fail to compile.
fn changed_modules(selection: &Selection<'_>) -> Vec<String> {
    let Comparison { project, head, changes, .. } = selection.comparison;
    let code = |change: &Change, side: usize| {
        let bytes = project.read(&Entry { path: change.path.clone(), blob: change.blobs[side]? })?;
        let is_comment = |line: &&str| line.is_empty() || ["//", "/*", "*"].iter().any(|mark| line.starts_with(mark));
        let text = String::from_utf8_lossy(&bytes);
        Some(text.lines().map(str::trim).filter(|line| !is_comment(line)).collect::<String>())
    };
    let is_code = |(change, effect): &(&Change, &crate::select::Effect)| match change.kind {
        _ if head.layout().user_rule(&change.path) == Some(Role::Ignored) => false,
        ChangeKind::SourceText => code(change, 0) != code(change, 1),
        ChangeKind::BuildFile => effect.widening.is_some(),
        ChangeKind::Resource | ChangeKind::OtherFile => false,
        _ => true,
    };
    let module = |change: &Change| &head.layout().modules[head.layout().place(&change.path).module as usize].dir;
    let changed = changes.iter().zip(&selection.effects).filter(is_code).map(|(change, _)| module(change));
    changed.collect::<BTreeSet<_>>().into_iter().cloned().collect()
}
