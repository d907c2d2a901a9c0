//! `run`, and what it shares with `record`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::arguments::{ChangeArguments, Format, OutputArguments};
use super::progress::Progress;
use super::strategy::StrategyArgument;
use super::{Exit, print, print_notes};
use crate::jvm::{Ending, JvmError, Outcome, Runner};
use crate::report;
use crate::report::plan::{PlanReport, announcement, idle};
use crate::report::run::{RunReport, Verdict};
use crate::report::run_xml::junit_xml;
use crate::select::{Comparison, Project, Question};
use crate::session::{self, Options, Plan, RunResult, SessionError, Shard};

#[derive(Args)]
pub struct RunArguments {
    #[command(flatten)]
    change: ChangeArguments,
    #[command(flatten)]
    strategy: StrategyArgument,
    /// Run every test, and report what the selection would have missed and saved
    #[arg(long, help_heading = "Running", conflicts_with_all = ["all", "fail_fast", "selection", "save_selection"])]
    shadow: bool,
    /// Compare with the last tree on which a run passed
    #[arg(long, help_heading = "The change", conflicts_with_all = ["all", "lines", "files", "selection"])]
    since_green: bool,
    /// Run again after each save; implies --since-green
    #[arg(long, help_heading = "Running", conflicts_with_all = ["dry_run", "save_selection", "selection"])]
    watch: bool,
    /// Also run the tests without a valid record, and update the map
    #[arg(long, help_heading = "Running", conflicts_with = "strategy")]
    record: bool,
    #[command(flatten)]
    build: BuildArguments,
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct BuildArguments {
    /// Only these of the tests: Class, Class#method, a glob, or @tag:name
    #[arg(long, value_name = "PATTERN")]
    filter: Vec<String>,
    /// Only the tests of this module, by folder or name
    #[arg(long, value_name = "MODULE", value_delimiter = ',')]
    module: Vec<String>,
    /// Gradle's test task, or Maven's `test` or `integration-test` [default: test]
    #[arg(long, value_name = "TASK", value_delimiter = ',')]
    task: Vec<String>,
    /// [default: each module's build tool, or junit where there is none]
    #[arg(long, value_enum)]
    runner: Option<Runner>,
    /// The junit runner's libraries [default: CLASSPATH]
    #[arg(long, value_name = "PATHS")]
    class_path: Vec<std::ffi::OsString>,
    /// Stop at the first failure
    #[arg(long)]
    fail_fast: bool,
    /// Show the tests and the commands, and run nothing
    #[arg(long)]
    dry_run: bool,
    /// Run part I of N
    #[arg(long, value_name = "I/N", help_heading = "Shards")]
    shard: Option<Shard>,
    /// Write the tests to this file for shards to share, and run nothing
    #[arg(long, value_name = "FILE", help_heading = "Shards", conflicts_with_all = ["shard", "selection"])]
    save_selection: Option<PathBuf>,
    /// Take the tests from this file instead of selecting them
    #[arg(long, value_name = "FILE", help_heading = "Shards")]
    selection: Option<PathBuf>,
    #[command(flatten)]
    output: OutputArguments,
    /// Also write the result as JUnit XML
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    junit_xml: Option<PathBuf>,
    /// For Maven or Gradle; under the junit runner, for the test JVM
    #[arg(last = true, value_name = "BUILD ARGUMENTS", help_heading = "Running")]
    build_arguments: Vec<String>,
}

pub fn run(project: &Project, arguments: &RunArguments) -> Result<Exit> {
    let options = Options {
        since_green: arguments.since_green || arguments.watch,
        record: arguments.record,
        ..arguments.build.options(arguments.strategy.get().map_use().applied_to(arguments.change.question()))
    };
    let once = |project: &Project| {
        arguments.build.carry_out(project, &options, |comparison, options| {
            let selection = comparison.select_by(arguments.strategy.get())?;
            selection.warning().into_iter().for_each(|warning| project.note(warning));
            if arguments.shadow { Plan::shadowing(selection, options) } else { Plan::for_selection(selection, options) }
        })
    };
    if !arguments.watch {
        return Ok(once(project)?.0);
    }
    loop {
        let before = project.repo.working_tree()?;
        // The settings may have been edited too.
        let round = Project::open(project.repo.root()).map_err(Into::into).and_then(|project| once(&project));
        // Files that the tests write must not start the next round, but an edit during the run must.
        let seen = match round {
            Ok((Exit::Interrupted, _)) => return Ok(Exit::Interrupted),
            Ok((_, false)) => project.repo.working_tree().unwrap_or(before),
            Ok((_, true)) => before,
            Err(error) => {
                eprintln!("testreach: {error:#}");
                before
            }
        };
        eprintln!("\nWatching for changes; Ctrl-C ends it.");
        session::wait_for_change(&project.repo, &seen);
    }
}

impl BuildArguments {
    pub fn options(&self, question: Question) -> Options {
        Options {
            // A saved selection needs no base, which a shard's shallow clone may not have.
            question: Question { all: question.all || self.selection.is_some(), ..question },
            filters: self.filter.clone(),
            modules: self.module.clone(),
            shard: self.shard,
            fail_fast: self.fail_fast,
            runner: self.runner,
            class_path: self.class_path.iter().flat_map(std::env::split_paths).collect(),
            tasks: self.task.clone(),
            build_arguments: self.build_arguments.clone(),
            ..Options::default()
        }
    }

    /// Plans, runs and reports. Also tells whether code was edited meanwhile.
    pub fn carry_out(
        &self,
        project: &Project,
        options: &Options,
        plan: impl for<'c> FnOnce(&'c Comparison<'c>, &'c Options) -> Result<Plan<'c>, SessionError>,
    ) -> Result<(Exit, bool)> {
        let comparison = session::compare(project, options)?;
        let plan = match &self.selection {
            Some(path) => Plan::saved(&comparison, options, path)?,
            None => plan(&comparison, options)?,
        };
        print_notes(project);
        let OutputArguments { format, verbose } = self.output;
        if self.dry_run || self.save_selection.is_some() {
            self.save_selection.iter().try_for_each(|path| plan.save(path))?;
            let report = PlanReport::new(&plan.planned, &plan.command_line()?);
            let text = if format == Format::Json {
                report::json(&report, verbose)
            } else {
                report.human(&plan.planned, verbose)
            };
            return Ok((print(&text)?, false));
        }
        let planned = plan.planned.clone();
        if !planned.tests.is_empty() {
            eprintln!("{} {}", if options.record { "Recording" } else { "Running" }, announcement(&planned));
        }
        let mut progress = Progress::new(planned.tests.len(), verbose);
        let result = plan.execute(&mut |event| progress.show(event));
        progress.clear();
        let result = match result {
            // A compile error is a result, which readers of JSON and XML need too.
            Err(SessionError::Jvm(JvmError::Build { output, .. })) => RunResult {
                planned,
                outcome: Outcome { ending: Ending::BuildFailed(output), ..Outcome::default() },
                elapsed: progress.start.elapsed(),
                undiscovered: Vec::new(),
                is_outdated: project.repo.working_tree().is_ok_and(|now| now != comparison.head_snapshot),
                map: None,
            },
            result => result?,
        };
        print_notes(project);
        let report = RunReport::new(&result, verbose);
        print(&match format {
            Format::Human => report.human(&idle(&result.planned, options.record), verbose),
            Format::Json => report::json(&report, verbose),
        })?;
        self.junit_xml.iter().try_for_each(|path| session::write_file(path, &junit_xml(&result.outcome)))?;
        let exit = match report.result {
            Verdict::Passed => Exit::Success,
            Verdict::Failed | Verdict::TimedOut => Exit::Failure,
            Verdict::BuildFailed => Exit::ToolFailed,
            Verdict::Interrupted => Exit::Interrupted,
        };
        Ok((exit, result.is_outdated))
    }
}
