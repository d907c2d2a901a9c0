//! `completions`, `man` and `schema`, which are made from the types and need no repository.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, CommandFactory, ValueEnum};
use schemars::generate::SchemaSettings;

use super::arguments::Arguments;
use super::{Exit, print};
use crate::report::{audit, brief, comparison, coverage, explanation, graph, impact, plan, run, selection, status};

#[derive(Args)]
pub struct CompletionsArguments {
    shell: clap_complete::Shell,
}

pub fn completions(arguments: &CompletionsArguments) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut Arguments::command(), "testreach", &mut script);
    print(&String::from_utf8(script)?)
}

#[derive(Args)]
pub struct ManArguments {
    /// Write a page for each command into this folder, instead of printing the main page
    folder: Option<PathBuf>,
}

pub fn man(arguments: &ManArguments) -> Result<Exit> {
    if let Some(folder) = &arguments.folder {
        let written =
            std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(Arguments::command(), folder));
        return written.map(|()| Exit::Success).with_context(|| format!("cannot write to {}", folder.display()));
    }
    let mut page = Vec::new();
    clap_mangen::Man::new(Arguments::command()).render(&mut page)?;
    print(&String::from_utf8(page)?)
}

#[derive(Clone, Copy, ValueEnum)]
enum Output {
    Select,
    #[value(alias = "record")]
    Run,
    /// `run --dry-run`
    Plan,
    Explain,
    Coverage,
    Impact,
    Brief,
    Audit,
    Compare,
    Status,
    Graph,
}

#[derive(Args)]
pub struct SchemaArguments {
    /// The command whose `--format json` it describes
    output: Output,
}

pub fn schema(arguments: &SchemaArguments) -> Result<Exit> {
    let generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let schema = match arguments.output {
        Output::Select => generator.into_root_schema_for::<selection::SelectionReport>(),
        Output::Run => generator.into_root_schema_for::<run::RunReport>(),
        Output::Plan => generator.into_root_schema_for::<plan::PlanReport>(),
        Output::Explain => generator.into_root_schema_for::<explanation::ExplanationReport>(),
        Output::Coverage => generator.into_root_schema_for::<coverage::CoverageReport>(),
        Output::Impact => generator.into_root_schema_for::<impact::ImpactReport>(),
        Output::Brief => generator.into_root_schema_for::<brief::BriefReport>(),
        Output::Audit => generator.into_root_schema_for::<audit::AuditReport>(),
        Output::Compare => generator.into_root_schema_for::<comparison::ComparisonReport>(),
        Output::Status => generator.into_root_schema_for::<status::StatusReport>(),
        Output::Graph => generator.into_root_schema_for::<graph::Document<'_>>(),
    };
    print(&(serde_json::to_string_pretty(&schema)? + "\n"))
}
