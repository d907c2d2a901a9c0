//! `compare`.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use clap::{ArgGroup, Args, ValueEnum};

use super::arguments::MapArguments;
use super::strategy::{NamedStrategy, strategy_parser};
use super::{Exit, print};
use crate::jvm::Runner;
use crate::report::comparison::{ComparisonReport, saved_rows};
use crate::report::{self, printable};
use crate::select::strategy::{BUILT_IN, MapUse, Strategy};
use crate::select::{MapChoice, Project};
use crate::session::Shard;
use crate::study::compare::{self, CompareError, Plan, Row, Subjects, SuiteSettings, TruthSource};
use crate::study::mutants::MutantKind;

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum CompareFormat {
    #[default]
    Human,
    /// Totals; with --verbose also each change, which --merge needs
    Json,
    /// A line for each change, strategy and map
    Csv,
    /// One page with plots
    Html,
}

#[derive(Args)]
#[command(group = ArgGroup::new("subjects").required(true), next_help_heading = "The changes")]
pub struct CompareArguments {
    /// These commits or ranges, each against its parent
    #[arg(long, value_name = "RANGE", num_args = 1.., group = "subjects")]
    commits: Vec<String>,
    /// These commits or ranges, each with its production change undone
    #[arg(long, value_name = "RANGE", num_args = 1.., group = "subjects")]
    reversed: Vec<String>,
    /// This many mutants
    #[arg(long, value_name = "N", group = "subjects", value_parser = clap::value_parser!(u32).range(1..))]
    mutants: Option<u32>,
    /// Measure nothing, and join these reports from `--format json --verbose`
    #[arg(long, value_name = "FILE", num_args = 1.., group = "subjects")]
    pub merge: Vec<PathBuf>,
    /// The commit to mutate
    #[arg(long, value_name = "REV", default_value = "HEAD", conflicts_with_all = ["commits", "reversed"])]
    at: String,
    /// Decides the order of the mutants
    #[arg(long, default_value_t = 1, conflicts_with_all = ["commits", "reversed"])]
    seed: u64,
    /// Make only these kinds of mutant
    #[arg(long, value_enum, value_delimiter = ',', requires = "mutants")]
    kind: Vec<MutantKind>,
    /// Measure part I of N
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,

    /// [default: all of them]
    #[arg(long, value_parser = strategy_parser(), value_delimiter = ',', help_heading = "Strategies")]
    strategy: Vec<NamedStrategy>,
    /// Use a map recorded this many commits before each change [default: 0]
    #[arg(long, value_name = "N", value_delimiter = ',', help_heading = "Strategies")]
    map_age: Vec<u32>,
    #[command(flatten, next_help_heading = "With --truth none")]
    map: MapArguments,

    #[arg(long, value_enum, default_value_t, help_heading = "Ground truth")]
    truth: TruthSource,
    /// How often a failure must recur in order not to count as flaky
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Ground truth")]
    reruns: u32,
    /// For one run of the suite [default: three times the base's, and a minute]
    #[arg(long, value_name = "SECONDS", help_heading = "Ground truth")]
    time_limit: Option<u64>,
    /// Remove these files before each run, such as tests that need a database
    #[arg(long, value_name = "PATHSPEC", num_args = 1.., help_heading = "Ground truth")]
    without: Vec<String>,
    /// [default: each module's build tool, or junit where there is none]
    #[arg(long, value_enum, help_heading = "Ground truth")]
    runner: Option<Runner>,
    /// The junit runner's libraries [default: CLASSPATH]
    #[arg(long, value_name = "PATHS", help_heading = "Ground truth")]
    class_path: Vec<OsString>,
    /// Gradle's test task, or Maven's `test` or `integration-test` [default: test]
    #[arg(long, value_name = "TASK", value_delimiter = ',', help_heading = "Ground truth")]
    task: Vec<String>,
    /// Holds the scratch checkout and the cached results [default: .testreach/study]
    #[arg(long, value_name = "DIR", help_heading = "Ground truth")]
    work_dir: Option<PathBuf>,
    /// For Maven or Gradle; under the junit runner, for the test JVM
    #[arg(last = true, value_name = "BUILD ARGUMENTS", help_heading = "Ground truth")]
    build_arguments: Vec<String>,

    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    format: CompareFormat,
    /// Cut no list short, and add the tables by kind and project
    #[arg(long, short, help_heading = "Output")]
    verbose: bool,
}

pub fn compare(project: &Project, arguments: &CompareArguments) -> Result<Exit> {
    // A closed stderr must not end a long run.
    let progress = |line: &str| _ = writeln!(std::io::stderr(), "{}", printable(line));
    match compare::compare(project, &arguments.plan(project)?, &progress) {
        Ok(rows) => print_rows(rows, arguments),
        Err(error) => {
            eprintln!("testreach: {error}");
            Ok(match error {
                CompareError::Interrupted => Exit::Interrupted,
                CompareError::Jvm(error) if !error.is_bad_input() => Exit::ToolFailed,
                CompareError::Git { .. } | CompareError::NoBaseline { .. } => Exit::ToolFailed,
                _ => Exit::BadInput,
            })
        }
    }
}

/// Needs no checkout, as in the CI job that joins the shards.
pub fn merge(arguments: &CompareArguments) -> Result<Exit> {
    print_rows(arguments.merge.iter().map(read_rows).collect::<Result<Vec<_>>>()?.concat(), arguments)
}

fn print_rows(rows: Vec<Row>, arguments: &CompareArguments) -> Result<Exit> {
    let mut report = ComparisonReport::new(rows);
    print(&match arguments.format {
        CompareFormat::Human => report.human(arguments.verbose),
        CompareFormat::Csv => report.csv(),
        CompareFormat::Html => report.html(),
        CompareFormat::Json => {
            report.rows.retain(|_| arguments.verbose);
            report::json(&report, arguments.verbose)
        }
    })?;
    Ok(if report.has_broken_claim() { Exit::Failure } else { Exit::Success })
}

fn read_rows(path: &PathBuf) -> Result<Vec<Row>> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    saved_rows(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|cause| {
        anyhow!("cannot merge {}: {cause}; write it with `compare --format json --verbose`", path.display())
    })
}

impl CompareArguments {
    fn plan(&self, project: &Project) -> Result<Plan<'static>> {
        let is_sizes_only = self.truth == TruthSource::None;
        if is_sizes_only && !self.map_age.is_empty() {
            bail!("--map-age records maps, which --truth none rules out; name a map with --map");
        } else if !is_sizes_only && (self.map.map.is_some() || self.map.no_map) {
            bail!("maps are recorded along with the ground truth; choose them with --map-age, or add --truth none");
        }
        let map = match self.map.choice() {
            MapChoice::File(path) => Some(path),
            MapChoice::Default => Some(project.map_path()).filter(|path| is_sizes_only && path.exists()),
            MapChoice::None => None,
        };
        let is_chosen = |strategy: &&dyn Strategy| {
            self.strategy.is_empty() || self.strategy.iter().any(|chosen| chosen.0.name() == strategy.name())
        };
        let strategies: Vec<&dyn Strategy> = BUILT_IN.into_iter().filter(is_chosen).collect();
        if is_sizes_only && map.is_none() && strategies.iter().any(|strategy| strategy.map_use() == MapUse::Always) {
            project.note("there is no map, so the coverage strategies are left out".into());
        }
        let mut map_ages = if self.map_age.is_empty() { vec![0] } else { self.map_age.clone() };
        map_ages.sort_unstable();
        map_ages.dedup();
        Ok(Plan {
            subjects: match self.mutants {
                Some(count) => Subjects::Mutants {
                    revision: self.at.clone(),
                    count: count as usize,
                    seed: self.seed,
                    kinds: self.kind.clone(),
                },
                None if self.reversed.is_empty() => Subjects::Commits(self.commits.clone()),
                None => Subjects::Reversed(self.reversed.clone()),
            },
            strategies,
            truth: self.truth,
            map_ages,
            map,
            suite: SuiteSettings {
                runner: self.runner,
                class_path: self.class_path.iter().flat_map(std::env::split_paths).collect(),
                tasks: self.task.clone(),
                build_arguments: self.build_arguments.clone(),
                without: self.without.clone(),
            },
            reruns: self.reruns,
            time_limit: self.time_limit.map(Duration::from_secs),
            shard: self.shard,
            work_dir: self.work_dir.clone(),
        })
    }
}
