//! Measures strategies side by side, against what the whole suite really does.

mod measure;
mod row;
mod scratch;
mod stored;
mod subjects;
mod truth;

use std::path::{Path, PathBuf};
use std::time::Duration;

use rustc_hash::FxHashMap;

pub use row::{MapAge, Measurement, Row, Verdict};
pub use subjects::Subjects;
pub use truth::SuiteSettings;

use crate::graph::{Roster, Tree};
use crate::jvm::JvmError;
use crate::map::{self, About};
use crate::repo::{CommitId, RepoError};
use crate::select::strategy::{MapUse, Strategy};
use crate::select::{MapChoice, Project, SelectError};
use crate::session::Shard;
use crate::suite::TestId;
use measure::Truth;
use scratch::Scratch;
use subjects::Subject;
use truth::Oracle;

/// For a run whose usual time is not known.
const FIRST_TIME_LIMIT: Duration = Duration::from_secs(3600);

pub struct Plan<'s> {
    pub subjects: Subjects,
    pub strategies: Vec<&'s dyn Strategy>,
    pub truth: TruthSource,
    /// How many commits before each base a map is recorded.
    pub map_ages: Vec<u32>,
    /// The map to use when there is no ground truth, and so nothing is recorded.
    pub map: Option<PathBuf>,
    pub suite: SuiteSettings,
    /// How often a failure must recur.
    pub reruns: u32,
    /// For one run of the suite. `None` allows three times what the base took, and a minute.
    pub time_limit: Option<Duration>,
    pub shard: Option<Shard>,
    /// Holds the scratch checkout and the cache. `None` is `.testreach/study`.
    pub work_dir: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum TruthSource {
    /// Run the whole suite wherever its results are not cached
    #[default]
    Run,
    /// Use only cached results, and start no JVM
    Cached,
    /// Compare sizes only, and start no JVM
    None,
}

#[derive(Debug, thiserror::Error)]
pub enum CompareError {
    #[error(transparent)]
    Select(#[from] SelectError),
    #[error(transparent)]
    Repo(#[from] RepoError),
    #[error(transparent)]
    Jvm(#[from] JvmError),
    #[error("`git {command}` failed: {cause}")]
    Git { command: String, cause: String },
    #[error("cannot use {path}: {cause}")]
    Io { path: PathBuf, cause: std::io::Error },
    #[error("mutants need a recorded run of the suite at {commit:.10}: {cause}")]
    NoBaseline { commit: CommitId, cause: String },
    #[error("there is nothing to measure: {0}")]
    NoSubjects(&'static str),
    #[error("interrupted; the same command goes on from here")]
    Interrupted,
}

trait At<T> {
    fn at(self, path: &Path) -> Result<T, CompareError>;
}

impl<T> At<T> for std::io::Result<T> {
    fn at(self, path: &Path) -> Result<T, CompareError> {
        self.map_err(|cause| CompareError::Io { path: path.into(), cause })
    }
}

/// Is told of each step, in a line for people to read.
pub type Progress<'a> = &'a dyn Fn(&str);

/// Gives one row for each subject. Nothing in the project's working tree or repository is changed.
pub fn compare(project: &Project, plan: &Plan<'_>, progress: Progress<'_>) -> Result<Vec<Row>, CompareError> {
    let work_dir = match &plan.work_dir {
        Some(folder) => std::path::absolute(folder).at(folder)?,
        None => project.repo.state_dir().at(project.repo.root())?.join("study"),
    };
    std::fs::create_dir_all(&work_dir).at(&work_dir)?;
    let scratch = Scratch::open(&project.repo, &work_dir)?;
    let oracle = Oracle::new(&scratch, &plan.suite, &work_dir, plan.truth == TruthSource::Run, progress);
    let mut study = Study { user: project, plan, scratch: &scratch, oracle, maps: FxHashMap::default() };
    let subjects = study.subjects()?;
    let (total, mut rows, mut has_any) = (subjects.len(), Vec::new(), false);
    for (subject, number) in subjects.zip(1..) {
        let Some(subject) = subject? else { continue };
        has_any = true;
        if plan.shard.is_none_or(|shard| shard.owns(&TestId { class: subject.head.to_string(), ..TestId::default() })) {
            progress(&format!("[{number}/{total}] {} {}", subject.kind, subject.label));
            let row = study.row(&subject)?;
            progress(&format!("  {}; failures: {}", row.verdict, row.failures));
            rows.push(row);
        }
    }
    has_any.then_some(rows).ok_or(CompareError::NoSubjects(match plan.subjects {
        Subjects::Commits(_) => "the range has no commit with a parent",
        Subjects::Reversed(_) => "none of the commits changes both production files and tests",
        Subjects::Mutants { .. } => "no production source has code to mutate",
    }))
}

type SubjectList<'a> = Box<dyn ExactSizeIterator<Item = Result<Option<Subject>, CompareError>> + 'a>;

struct Study<'a> {
    user: &'a Project,
    plan: &'a Plan<'a>,
    scratch: &'a Scratch,
    oracle: Oracle<'a>,
    /// By base and age.
    maps: FxHashMap<(CommitId, u32), Option<PathBuf>>,
}

impl<'a> Study<'a> {
    fn subjects(&self) -> Result<SubjectList<'a>, CompareError> {
        let (scratch, repo) = (self.scratch, &self.user.repo);
        Ok(match &self.plan.subjects {
            Subjects::Commits(revisions) => {
                let commits = subjects::commits(repo, revisions)?.into_iter();
                Box::new(commits.map(|(commit, label)| Ok(subjects::as_committed(scratch, commit, label))))
            }
            Subjects::Reversed(revisions) => {
                let commits = subjects::commits(repo, revisions)?.into_iter();
                Box::new(commits.map(|(commit, label)| subjects::reversed(scratch, commit, label)))
            }
            Subjects::Mutants { revision, count, seed, kinds } => {
                let (commit, mut recording) = (repo.resolve(revision)?, None);
                if self.plan.truth != TruthSource::None {
                    let recorded = self.oracle.recording(commit, self.time_limit(commit)?)?;
                    recording = Some(recorded.map_err(|cause| CompareError::NoBaseline { commit, cause })?);
                }
                Box::new(subjects::mutated(scratch, commit, recording.as_ref(), *seed, kinds)?.take(*count))
            }
        })
    }

    fn time_limit(&self, base: CommitId) -> Result<Duration, CompareError> {
        let usual = self.oracle.cached(base)?.filter(|run| run.build_error.is_none());
        let derived = usual.map(|run| Duration::from_millis(3 * run.millis + 60_000));
        Ok(self.plan.time_limit.or(derived).unwrap_or(FIRST_TIME_LIMIT))
    }

    fn row(&mut self, subject: &Subject) -> Result<Row, CompareError> {
        let mut row = Row {
            project: self.user.repo.root().file_name().unwrap_or_default().to_string_lossy().into(),
            kind: subject.kind.clone(),
            label: subject.label.clone(),
            base: subject.base.to_string(),
            head: subject.head.to_string(),
            ..Row::default()
        };
        let mut truth = None;
        let mut maps = Vec::from_iter(self.plan.map.clone().map(|path| (MapAge::Given, MapChoice::File(path))));
        if self.plan.truth != TruthSource::None {
            (row.verdict, truth) = self.truth(subject)?;
            let Some(Truth { base, head }) = &truth else { return Ok(row) };
            (row.failures, row.flaky) = (head.broken_since(base).len() as u64, head.flaky.len() as u64);
            maps = self.maps(subject.base)?;
        }
        measure::measure(&self.scratch.project, subject, truth.as_ref(), &self.plan.strategies, &maps, &mut row)?;
        Ok(row)
    }

    fn needs_maps(&self) -> bool {
        self.plan.strategies.iter().any(|strategy| strategy.map_use() != MapUse::Never)
    }

    /// Runs no more than the verdict needs. A made-up change that breaks nothing is not worth measuring.
    fn truth(&self, subject: &Subject) -> Result<(Verdict, Option<Truth>), CompareError> {
        let is_real = matches!(self.plan.subjects, Subjects::Commits(_));
        let limit = self.time_limit(subject.base)?;
        let usable = |run: Option<truth::SuiteRun>| match run {
            None => Err(Verdict::NotRun),
            Some(run) if run.build_error.is_some() => Err(Verdict::DoesNotBuild),
            Some(run) if run.is_cut_short && run.failed.is_empty() => Err(Verdict::TimedOut),
            Some(run) => Ok(run),
        };
        // In a range, each head is the next base.
        let mut head = match usable(self.oracle.run(subject.head, is_real && self.needs_maps(), limit)?) {
            Ok(head) if head.failed.is_empty() && !is_real => return Ok((Verdict::BreaksNothing, None)),
            Ok(head) => head,
            Err(verdict) => return Ok((verdict, None)),
        };
        let base = match usable(self.oracle.run(subject.base, self.needs_maps(), limit)?) {
            Ok(base) if base.is_cut_short => return Ok((Verdict::TimedOut, None)),
            Ok(base) => base,
            Err(verdict) => return Ok((verdict, None)),
        };
        if !head.broken_since(&base).is_empty() {
            self.oracle.confirm(subject.head, &mut head, self.plan.reruns, limit)?;
        }
        Ok(match head.broken_since(&base).is_empty() {
            true => (Verdict::BreaksNothing, is_real.then_some(Truth { base, head })),
            false => (Verdict::BreaksTests, Some(Truth { base, head })),
        })
    }

    fn maps(&mut self, base: CommitId) -> Result<Vec<(MapAge, MapChoice)>, CompareError> {
        let mut maps = Vec::new();
        let ages = if self.needs_maps() { &self.plan.map_ages[..] } else { &[] };
        for &age in ages {
            if !self.maps.contains_key(&(base, age)) {
                let commit = subjects::ancestor(&self.scratch.project.repo, base, age);
                let map = commit.map(|commit| self.bake(commit, age, self.time_limit(base)?)).transpose()?.flatten();
                if map.is_none() {
                    let why = "that commit is absent, does not build, or was not run";
                    self.user.note(format!("no map of age {age} for {base:.10}: {why}"));
                }
                // Each base overwrites the files of the one before it.
                self.maps.retain(|(other, _), _| *other == base);
                self.maps.insert((base, age), map);
            }
            let path = self.maps[&(base, age)].as_ref();
            maps.extend(path.map(|path| (MapAge::Commits(age), MapChoice::File(path.clone()))));
        }
        Ok(maps)
    }

    /// The file stays, so that `explain` can be asked about a row.
    fn bake(&self, commit: CommitId, age: u32, limit: Duration) -> Result<Option<PathBuf>, CompareError> {
        let Ok(recording) = self.oracle.recording(commit, limit)? else { return Ok(None) };
        let project = &self.scratch.project;
        let tree = Tree::stored(project.index_of_commit(commit)?);
        let about = About { commit: Some(commit.to_string()), ..About::default() };
        let map = map::bake(&tree, &Roster::of(&tree), &recording, project.repo.prefix(), about, true);
        let path = project.repo.state_dir().at(project.repo.root())?.join(format!("map-{age}"));
        map.save(&path).at(&path)?;
        Ok(Some(path))
    }
}
