//! Ground truth: what the whole suite does on a tree. It is cached by tree and runner, apart from any selection.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::scratch::Scratch;
use super::stored::StoredRecording;
use super::{At, CompareError, Progress};
use crate::jvm::{self, Ending, JvmError, Outcome, Request, Runner, Status, Tests};
use crate::layout::Layout;
use crate::map::Environment;
use crate::map::recording::Recording;
use crate::repo::{CommitId, replace_file};
use crate::suite::TestId;

/// How the suite is run. Runs with other settings are cached apart.
#[derive(Clone, Debug, Default)]
pub struct SuiteSettings {
    pub runner: Option<Runner>,
    pub class_path: Vec<PathBuf>,
    pub tasks: Vec<String>,
    pub build_arguments: Vec<String>,
    /// Pathspecs of files to remove before each run, such as tests that need a database.
    pub without: Vec<String>,
}

/// One tree's results.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SuiteRun {
    /// The build's last lines, if it failed before any test ran.
    pub build_error: Option<String>,
    /// Whether the time limit or a dying JVM ended it, in which case the tests that were running have failed.
    pub is_cut_short: bool,
    pub millis: u64,
    /// The tests that passed or failed, with their milliseconds.
    pub ran: Vec<(TestId, u32)>,
    pub failed: BTreeSet<TestId>,
    /// Those of them that passed in another run of the whole suite.
    pub flaky: BTreeSet<TestId>,
    pub reruns: u32,
}

impl SuiteRun {
    /// The tests that fail every time here, and do not fail on `base`.
    pub fn broken_since(&self, base: &Self) -> BTreeSet<TestId> {
        self.failed.iter().filter(|test| !self.flaky.contains(test) && !base.failed.contains(test)).cloned().collect()
    }
}

pub(super) struct Oracle<'a> {
    scratch: &'a Scratch,
    settings: &'a SuiteSettings,
    folder: PathBuf,
    /// If not, whatever is not cached is unknown.
    may_run: bool,
    progress: Progress<'a>,
}

impl<'a> Oracle<'a> {
    pub fn new(
        scratch: &'a Scratch,
        settings: &'a SuiteSettings,
        work_dir: &Path,
        may_run: bool,
        progress: Progress<'a>,
    ) -> Self {
        let SuiteSettings { runner, class_path, tasks, build_arguments, without } = settings;
        let inherited = std::env::var_os("CLASSPATH").filter(|_| class_path.is_empty());
        let runner = runner.map_or("build".into(), |runner| format!("{runner:?}").to_lowercase());
        let key = format!("{class_path:?} {inherited:?} {tasks:?} {build_arguments:?} {without:?}");
        let name = format!(
            "{runner}-jdk{}-{:016x}",
            Environment::current(&[]).jdk,
            xxhash_rust::xxh3::xxh3_64(key.as_bytes())
        );
        let folder = work_dir.join("truth").join(name);
        Self { scratch, settings, folder, may_run, progress }
    }

    fn path(&self, commit: CommitId, extension: &str) -> Result<PathBuf, CompareError> {
        Ok(self.folder.join(format!("{}.{extension}", self.scratch.project.repo.tree_id(commit)?)))
    }

    /// A file that cannot be decoded counts as absent. So does a failed build that can be tried again, since the
    /// machine may have been at fault.
    pub fn cached(&self, commit: CommitId) -> Result<Option<SuiteRun>, CompareError> {
        let run = std::fs::read(self.path(commit, "json")?).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Ok(run.filter(|run: &SuiteRun| !self.may_run || run.build_error.is_none()))
    }

    fn save(&self, commit: CommitId, extension: &str, bytes: &[u8]) -> Result<(), CompareError> {
        let path = self.path(commit, extension)?;
        replace_file(&path, bytes).at(&path)
    }

    fn save_run(&self, commit: CommitId, run: &SuiteRun) -> Result<(), CompareError> {
        self.save(commit, "json", &serde_json::to_vec(run).expect("plain data"))
    }

    /// `None` when it is not cached and may not run. With `record`, a run that is needed also records coverage.
    pub fn run(&self, commit: CommitId, record: bool, limit: Duration) -> Result<Option<SuiteRun>, CompareError> {
        if let cached @ Some(_) = self.cached(commit)? {
            return Ok(cached);
        }
        self.may_run.then(|| self.run_and_save(commit, record, limit)).transpose()
    }

    fn run_and_save(&self, commit: CommitId, record: bool, limit: Duration) -> Result<SuiteRun, CompareError> {
        (self.progress)(&format!("  {} the suite at {commit:.10}", if record { "recording" } else { "running" }));
        let (run, recording) = self.execute(commit, Tests::All, record, limit)?;
        let errors = run.build_error.iter().flat_map(|output| output.lines()).filter(|line| !line.starts_with("Note:"));
        errors.take(4).for_each(|line| (self.progress)(&format!("    {line}")));
        if let Some(recording) = recording.filter(|_| !run.is_cut_short) {
            let bytes = postcard::to_vec(&StoredRecording::from(recording)).expect("plain data");
            self.save(commit, "recording", &bytes)?;
        }
        // A time limit that ends a run before any test fails says nothing about the tree.
        if !(run.is_cut_short && run.failed.is_empty()) && self.cached(commit)?.is_none() {
            self.save_run(commit, &run)?;
        }
        Ok(run)
    }

    /// The inner error tells why there is none.
    pub fn recording(&self, commit: CommitId, limit: Duration) -> Result<Result<Recording, String>, CompareError> {
        let path = self.path(commit, "recording")?;
        let load = || postcard::from_bytes::<StoredRecording>(&std::fs::read(&path).ok()?).ok().map(Recording::from);
        Ok(match load() {
            Some(recording) => Ok(recording),
            None if !self.may_run => Err("no recording with these settings is cached".into()),
            None => {
                let run = self.run_and_save(commit, true, limit)?;
                load().ok_or_else(|| run.build_error.unwrap_or("the run was cut short".into()))
            }
        })
    }

    /// Reruns the failures until there have been `reruns`, and notes the flaky ones.
    pub fn confirm(
        &self,
        commit: CommitId,
        run: &mut SuiteRun,
        reruns: u32,
        limit: Duration,
    ) -> Result<(), CompareError> {
        while self.may_run && run.reruns < reruns && run.failed.len() > run.flaky.len() {
            let mut suspects: BTreeSet<TestId> = &run.failed - &run.flaky;
            (self.progress)(&format!("  running {} failed again", suspects.len()));
            // A test that passes alone may need the others in order to fail, so only the whole suite clears it.
            for tests in [Tests::Only(suspects.iter().cloned().collect()), Tests::All] {
                if !suspects.is_empty() {
                    let (again, _) = self.execute(commit, tests, false, limit)?;
                    let passed =
                        again.ran.into_iter().map(|(test, _)| test).filter(|test| !again.failed.contains(test));
                    suspects = passed.filter(|test| suspects.contains(test)).collect();
                }
            }
            run.flaky.extend(suspects);
            run.reruns += 1;
            self.save_run(commit, run)?;
        }
        Ok(())
    }

    fn execute(
        &self,
        commit: CommitId,
        tests: Tests,
        record: bool,
        limit: Duration,
    ) -> Result<(SuiteRun, Option<Recording>), CompareError> {
        let (project, settings) = (&self.scratch.project, self.settings.clone());
        self.scratch.check_out(commit, &settings.without)?;
        let layout = Layout::read(&project.repo.snapshot(commit)?, &|entry| project.read(entry), &project.config);
        let state_dir = project.repo.state_dir().at(project.repo.root())?;
        let request = Request {
            runner: settings.runner,
            class_path: settings.class_path,
            tasks: settings.tasks,
            build_arguments: settings.build_arguments,
            record,
            time_limit: Some(limit),
            ..Request::new(project.repo.root().into(), state_dir, &layout, tests)
        };
        let start = Instant::now();
        let Outcome { results, ending, recording, .. } = match jvm::run(&request, &mut |_| {}) {
            Ok(outcome) if outcome.ending == Ending::Interrupted => return Err(CompareError::Interrupted),
            Ok(outcome) => outcome,
            Err(JvmError::Build { output, .. }) => {
                return Ok((SuiteRun { build_error: Some(output), ..SuiteRun::default() }, None));
            }
            Err(error) => return Err(error.into()),
        };
        let with = |least: Status| results.iter().filter(move |result| result.status >= least);
        let run = SuiteRun {
            is_cut_short: ending != Ending::Completed,
            millis: start.elapsed().as_millis() as u64,
            ran: with(Status::Passed).map(|result| (result.id.clone(), result.duration.as_millis() as u32)).collect(),
            failed: with(Status::Failed).map(|result| result.id.clone()).collect(),
            ..SuiteRun::default()
        };
        Ok((run, recording))
    }
}
