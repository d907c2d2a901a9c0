//! `record`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Exit;
use super::run::BuildArguments;
use crate::select::{MapChoice, Project, Question};
use crate::session::{Options, Plan};

#[derive(Args)]
pub struct RecordArguments {
    /// Record every test, not only those whose record is stale or missing
    #[arg(long)]
    all: bool,
    /// The map to update [default: .testreach/map]
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    #[command(flatten)]
    build: BuildArguments,
}

pub fn record(project: &Project, arguments: &RecordArguments) -> Result<Exit> {
    let map = arguments.map.clone().map_or(MapChoice::Default, MapChoice::File);
    let options =
        Options { record: true, ..arguments.build.options(Question { all: true, map, ..Question::default() }) };
    let carried_out = arguments
        .build
        .carry_out(project, &options, |comparison, options| Plan::for_recording(comparison, options, arguments.all));
    Ok(carried_out?.0)
}
