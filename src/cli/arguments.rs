//! The command line.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use super::{audit, compare, generate, import, inspect, record, run, select, views};
use crate::report::shell_word;
use crate::select::{MapChoice, Question};

/// Tells which tests a change to a Java or Groovy repository can affect, and runs them.
#[derive(Parser)]
#[command(name = "testreach", version, args_conflicts_with_subcommands = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub select: select::SelectArguments,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the tests that a change can affect (the default)
    Select(select::SelectArguments),
    /// Run the tests that a change can affect
    Run(run::RunArguments),
    /// Record per-test coverage into the map, for the tests whose record is stale or missing
    Record(record::RecordArguments),
    /// Turn another tool's per-test coverage into a map, or merge maps
    Import(import::ImportArguments),
    /// Tell why a test is selected, or why it is safe to skip
    Explain(select::ExplainArguments),
    /// Show which of the changed lines and branches the tests execute
    Coverage(views::CoverageArguments),
    /// List the HTTP endpoints, jobs, listeners and main methods that a change reaches
    Impact(views::ImpactArguments),
    /// Tell what someone writing tests for a class needs to know
    Brief(views::BriefArguments),
    /// Check another tool's selection for tests that it left out
    Audit(audit::AuditArguments),
    /// Measure selection strategies over commits, reversed commits or mutants
    Compare(compare::CompareArguments),
    /// Show the modules, files and tests that were found, and how stale the map is
    Status(inspect::StatusArguments),
    /// Export the dependency graph
    Graph(inspect::GraphArguments),
    #[command(flatten)]
    Standalone(Standalone),
}

#[derive(Subcommand)]
pub enum Standalone {
    /// Serve select, run, explain, coverage, impact and brief to coding agents, over stdio
    Mcp,
    /// Print a shell's completion script
    Completions(generate::CompletionsArguments),
    /// Print the man page
    Man(generate::ManArguments),
    /// Print the JSON Schema of a command's JSON
    Schema(generate::SchemaArguments),
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "The change")]
pub struct ChangeArguments {
    /// Compare with the merge base of this revision [default: the pull request's target, or the default branch]
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    /// Read this commit instead of the working tree
    #[arg(long, value_name = "REV")]
    pub head: Option<String>,
    /// Take these lines as changed
    #[arg(long, value_name = "PATH:FROM[-TO]", value_parser = parse_lines, num_args = 1.., conflicts_with = "all")]
    pub lines: Vec<(PathBuf, RangeInclusive<u32>)>,
    /// Take these files or folders as changed
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with = "all")]
    pub files: Vec<PathBuf>,
    /// Select every test
    #[arg(long)]
    pub all: bool,
    #[command(flatten)]
    pub map: MapArguments,
}

#[derive(Args, Clone, Default)]
pub struct MapArguments {
    /// Use this map, native or another tool's [default: .testreach/map]
    #[arg(long, value_name = "FILE")]
    pub map: Option<PathBuf>,
    /// Use no map
    #[arg(long, conflicts_with = "map")]
    pub no_map: bool,
}

impl MapArguments {
    pub fn choice(&self) -> MapChoice {
        match &self.map {
            Some(path) => MapChoice::File(path.clone()),
            None if self.no_map => MapChoice::None,
            None => MapChoice::Default,
        }
    }
}

impl ChangeArguments {
    pub fn question(&self) -> Question {
        let lines = self.lines.iter().map(|(path, lines)| (path.clone(), Some(lines.clone())));
        Question {
            base: self.base.clone(),
            head: self.head.clone(),
            what_if: lines.chain(self.files.iter().map(|path| (path.clone(), None))).collect(),
            all: self.all,
            map: self.map.choice(),
            ..Question::default()
        }
    }

    /// The command that runs the same selection. Tests run in the working tree, so `--head` is left out.
    pub fn run_command(&self) -> String {
        let mut words: Vec<String> = vec!["testreach".into(), "run".into()];
        let mut add = |flag: &str, value: String| words.extend([flag.into(), shell_word(&value).into_owned()]);
        self.base.iter().for_each(|base| add("--base", base.clone()));
        self.lines
            .iter()
            .for_each(|(path, lines)| add("--lines", format!("{}:{}-{}", path.display(), lines.start(), lines.end())));
        self.files.iter().for_each(|path| add("--files", path.display().to_string()));
        self.map.map.iter().for_each(|path| add("--map", path.display().to_string()));
        words.extend(
            [(self.all, "--all"), (self.map.no_map, "--no-map")]
                .into_iter()
                .filter(|(is_set, _)| *is_set)
                .map(|(_, flag)| flag.into()),
        );
        words.join(" ")
    }
}

fn parse_lines(text: &str) -> Result<(PathBuf, RangeInclusive<u32>), String> {
    let parsed = text.rsplit_once(':').and_then(|(path, range)| {
        let (from, to) = range.split_once('-').unwrap_or((range, range));
        Some((PathBuf::from(path), from.trim().parse().ok()?..=to.trim().parse().ok()?))
    });
    let is_valid = |(_, lines): &(PathBuf, RangeInclusive<u32>)| *lines.start() > 0 && !lines.is_empty();
    parsed.filter(is_valid).ok_or_else(|| "write a path and lines counted from 1, such as src/Cart.java:10-12".into())
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    #[default]
    Human,
    Json,
}

#[derive(Args, Clone, Copy, Default)]
#[command(next_help_heading = "Output")]
pub struct OutputArguments {
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Cut no list short
    #[arg(long, short)]
    pub verbose: bool,
}
