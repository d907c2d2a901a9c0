//! `coverage`, `impact` and `brief`, and the forms of `select` that draw on them.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::arguments::{ChangeArguments, Format, MapArguments, OutputArguments};
use super::{Exit, print};
use crate::report::brief::BriefReport;
use crate::report::coverage::{CoverageReport, Source};
use crate::report::impact::ImpactReport;
use crate::report::page::{self, Parts};
use crate::report::selection::SelectionReport;
use crate::report::{self, review};
use crate::select::{Project, Question, Selection};
use crate::study::coverage::Reports;
use crate::study::diff::is_production;
use crate::study::evidence::Evidence;
use crate::study::impact::Detail;

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum CoverageFormat {
    #[default]
    Human,
    Json,
    /// For a pull request's comment
    Markdown,
    /// Annotations for GitHub Actions
    Github,
}

#[derive(Args)]
pub struct CoverageArguments {
    /// Read JaCoCo's XML report instead of the map [default: without a map, the build's own fresh reports]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    jacoco: Vec<PathBuf>,
    /// Exit with 1 unless this share of the changed lines is known to be covered
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    fail_under: Option<f64>,
    #[command(flatten)]
    change: ChangeArguments,
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    format: CoverageFormat,
    /// Cut no list short
    #[arg(long, short, help_heading = "Output")]
    verbose: bool,
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim().trim_end_matches('%').parse().ok();
    percent.filter(|percent| (0.0..=100.0).contains(percent)).ok_or("give a number from 0 to 100")
}

pub fn coverage(project: &Project, arguments: &CoverageArguments) -> Result<Exit> {
    let question = arguments.change.question();
    let (comparison, named) = rayon::join(|| project.compare(&question), || Reports::read(&arguments.jacoco));
    let (comparison, named) = (comparison?, named?);
    let is_wanted = |file: u32| is_production(&comparison.head, file);
    let diffs = match comparison.everything {
        Some(_) => comparison.head.files().filter(|file| is_wanted(*file)).map(|file| comparison.whole(file)).collect(),
        None => comparison.diffs(&question, is_wanted),
    };
    let (source, reports) = match &comparison.map {
        _ if !arguments.jacoco.is_empty() => (Source::Jacoco, Some(named)),
        Some(_) => (Source::Map, None),
        None if question.head.is_some() => (Source::Graph, None),
        None => {
            let found = Reports::find(&comparison, &diffs.iter().map(|diff| diff.file).collect::<Vec<_>>());
            found.iter().for_each(|report| project.note(format!("using {}", report.display())));
            if found.is_empty() { (Source::Graph, None) } else { (Source::Jacoco, Some(Reports::read(&found)?)) }
        }
    };
    let selection = comparison.select();
    let files = Evidence::new(&selection).coverage(&diffs.iter().collect::<Vec<_>>(), reports.as_ref());
    let report = CoverageReport::new(&comparison, source, files, arguments.fail_under);
    print(&match arguments.format {
        CoverageFormat::Human => report.human(arguments.verbose),
        CoverageFormat::Json => report::json(&report, arguments.verbose),
        CoverageFormat::Markdown => report.markdown(arguments.verbose),
        CoverageFormat::Github => report.github(project.repo.prefix()),
    })?;
    Ok(if report.passed { Exit::Success } else { Exit::Failure })
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum ImpactFormat {
    #[default]
    Human,
    Json,
    /// For a pull request's comment
    Markdown,
}

#[derive(Args)]
pub struct ImpactArguments {
    #[command(flatten)]
    change: ChangeArguments,
    #[arg(long, value_enum, default_value_t, help_heading = "Output")]
    format: ImpactFormat,
    /// Give every entry point's path and tests
    #[arg(long, short, help_heading = "Output")]
    verbose: bool,
}

/// Unless `is_verbose`, only the first `entry_points` get their paths and a few tests.
fn impact_report(evidence: &Evidence<'_>, entry_points: usize, is_verbose: bool) -> ImpactReport {
    let limit = |few| report::at_most(few, is_verbose);
    ImpactReport::new(
        evidence.comparison,
        evidence.impact(Detail { entry_points: limit(entry_points), tests: limit(2), nodes: limit(1000) }),
    )
}

pub fn impact(project: &Project, arguments: &ImpactArguments) -> Result<Exit> {
    let comparison = project.compare(&arguments.change.question())?;
    let (selection, is_verbose) = (comparison.select(), arguments.verbose);
    let report = |entry_points| impact_report(&Evidence::new(&selection), entry_points, is_verbose);
    print(&match arguments.format {
        ImpactFormat::Human => report(ImpactReport::IN_FULL).human(is_verbose),
        // A list of the entry points serves better than the paths of a few.
        ImpactFormat::Json => report::json(&report(1), is_verbose),
        ImpactFormat::Markdown => report(40).markdown(is_verbose),
    })
}

#[derive(Args)]
pub struct BriefArguments {
    /// A class's name, with or without its package, or its file
    #[arg(value_name = "CLASS", required = true)]
    classes: Vec<String>,
    #[command(flatten)]
    map: MapArguments,
    #[command(flatten)]
    output: OutputArguments,
}

pub fn brief(project: &Project, arguments: &BriefArguments) -> Result<Exit> {
    let question = Question { base: Some("HEAD".into()), map: arguments.map.choice(), ..Question::default() };
    let comparison = project.compare(&question)?;
    let (selection, OutputArguments { format, verbose }) = (comparison.select(), arguments.output);
    let evidence = Evidence::new(&selection);
    let report =
        BriefReport::new(arguments.classes.iter().map(|name| evidence.brief(name, verbose)).collect::<Result<_, _>>()?);
    if report.classes.iter().any(|brief| brief.lines.unknown > 0) {
        project.note("`testreach record` finds out what is not known".into());
    }
    print(&match format {
        Format::Human => report.human(verbose),
        Format::Json => report::json(&report, verbose),
    })
}

pub fn markdown(selection: &Selection<'_>, report: &SelectionReport, is_verbose: bool) -> String {
    review::markdown(selection, report, &impact_report(&Evidence::new(selection), 25, is_verbose), is_verbose)
}

pub fn html(selection: &Selection<'_>, question: &Question, report: &SelectionReport, is_verbose: bool) -> String {
    let diffs = selection.comparison.diffs(question, |_| true);
    let sources: Vec<_> = diffs.iter().filter(|diff| is_production(&selection.comparison.head, diff.file)).collect();
    let views = || {
        let evidence = Evidence::new(selection);
        (evidence.coverage(&sources, None), impact_report(&evidence, 100, is_verbose))
    };
    let ((coverage, impact), tests) = rayon::join(views, || page::Tests::new(selection, is_verbose));
    page::html(selection, Parts { report, impact: &impact, diffs: &diffs, coverage: &coverage, tests }, is_verbose)
}
