//! `status` and `graph`.

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::arguments::{Format, MapArguments, OutputArguments};
use super::{Exit, print};
use crate::graph::{Roster, Tree};
use crate::report::graph::GraphReport;
use crate::report::status::StatusReport;
use crate::report::{self};
use crate::select::{MapChoice, Project, Question};

#[derive(Args)]
pub struct StatusArguments {
    /// Read this commit instead of the working tree
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    #[command(flatten)]
    map: MapArguments,
    #[command(flatten)]
    output: OutputArguments,
}

pub fn status(project: &Project, arguments: &StatusArguments) -> Result<Exit> {
    let question =
        Question { all: true, head: arguments.head.clone(), map: arguments.map.choice(), ..Question::default() };
    let report = StatusReport::new(&project.compare(&question)?);
    print(&match arguments.output.format {
        Format::Human => report.human(arguments.output.verbose),
        Format::Json => report::json(&report, arguments.output.verbose),
    })
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum GraphFormat {
    #[default]
    Dot,
    Json,
}

#[derive(Args)]
pub struct GraphArguments {
    /// Read this commit instead of the working tree
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    #[arg(long, value_enum, default_value_t)]
    format: GraphFormat,
}

pub fn graph(project: &Project, arguments: &GraphArguments) -> Result<Exit> {
    let comparison = project.compare(&Question {
        all: true,
        head: arguments.head.clone(),
        map: MapChoice::None,
        ..Question::default()
    })?;
    let tree = Tree::stored(project.fully_indexed(comparison.base.index().clone(), &comparison.head_snapshot)?);
    let report = GraphReport::new(&tree, &Roster::of(&tree));
    print(&match arguments.format {
        GraphFormat::Dot => report.dot(),
        GraphFormat::Json => report.json(),
    })
}
