//! `select` and `explain`.

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::arguments::{ChangeArguments, Format, OutputArguments};
use super::strategy::StrategyArgument;
use super::{Exit, print, views};
use crate::report;
use crate::report::explanation::ExplanationReport;
use crate::report::selection::{self, SelectionReport};
use crate::select::Project;

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum SelectFormat {
    /// One screen
    #[default]
    Human,
    /// One test id a line, sorted
    List,
    /// Under 4 KB, unless --verbose
    Json,
    /// For a pull request's comment
    Markdown,
    /// One self-contained page, with the diff
    Html,
}

#[derive(Args)]
pub struct SelectArguments {
    #[command(flatten)]
    change: ChangeArguments,
    #[command(flatten)]
    strategy: StrategyArgument,
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    format: SelectFormat,
    /// Cut no list short, and give each test's reason
    #[arg(long, short, help_heading = "Output")]
    verbose: bool,
}

pub fn select(project: &Project, arguments: &SelectArguments) -> Result<Exit> {
    let comparison = project.compare_for(arguments.strategy.get(), &arguments.change.question())?;
    let selection = comparison.select_by(arguments.strategy.get())?;
    let run = || arguments.strategy.added_to(arguments.change.run_command());
    let named = selection.named_tests(&arguments.change.map.choice())?;
    let report = |with_tests| SelectionReport::new(&selection, run(), with_tests).with_named(&named);
    print(&match arguments.format {
        SelectFormat::Human => selection::human(&selection, &report(false), arguments.verbose),
        SelectFormat::Json => report::json(&report(arguments.verbose), arguments.verbose),
        SelectFormat::Markdown => views::markdown(&selection, &report(false), arguments.verbose),
        SelectFormat::Html => views::html(&selection, &arguments.change.question(), &report(false), arguments.verbose),
        SelectFormat::List => {
            // A list has no room to say why it is complete or empty.
            selection.warning().into_iter().for_each(|warning| project.note(warning));
            match &selection.run_all {
                Some(why) if !arguments.change.all => project.note(format!("all tests are selected: {why}")),
                None if comparison.is_empty() => {
                    project.note(format!("nothing to compare with {}", comparison.base_choice.origin))
                }
                _ => {}
            }
            selection::list(&selection, &named)
        }
    })
}

#[derive(Args)]
pub struct ExplainArguments {
    /// A test's id or class; the package may be left out
    test: String,
    #[command(flatten)]
    change: ChangeArguments,
    #[command(flatten)]
    output: OutputArguments,
}

pub fn explain(project: &Project, arguments: &ExplainArguments) -> Result<Exit> {
    let comparison = project.compare(&arguments.change.question())?;
    let selection = comparison.select();
    let mut tests = selection.find(&arguments.test)?;
    tests.sort_by_key(|test| !selection.tests.contains(*test));
    let shown = tests.iter().take(report::at_most(4, arguments.output.verbose));
    let report = ExplanationReport::new(tests.len(), shown.map(|test| selection.explain(*test)).collect());
    print(&match arguments.output.format {
        Format::Human => report.human(),
        Format::Json => report::json(&report, arguments.output.verbose),
    })
}
