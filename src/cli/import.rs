//! `import`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::arguments::Format;
use super::{Exit, print};
use crate::report::run::MapUpdate;
use crate::report::{self, SCHEMA};
use crate::select::{MapChoice, Project};
use crate::session::{self, Import};

#[derive(Args)]
pub struct ImportArguments {
    /// Maps, OpenClover's test-map.json, JaCoCo's per-test XML or exec, Teamscale's JSON, or folders of them
    #[arg(value_name = "FILE", required = true)]
    inputs: Vec<PathBuf>,
    /// The commit on which another tool's coverage was taken; without one it spares no test
    #[arg(long, value_name = "REV")]
    commit: Option<String>,
    /// A folder or jar with the classes that exec files belong to [default: the build's output folders]
    #[arg(long, value_name = "PATH")]
    classes: Vec<PathBuf>,
    /// The map to update [default: .testreach/map]
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn import(project: &Project, arguments: ImportArguments) -> Result<Exit> {
    let ImportArguments { inputs, commit, classes, map, format } = arguments;
    let import = Import { inputs, commit, classes, map: map.map_or(MapChoice::Default, MapChoice::File) };
    let update = MapUpdate::from(&session::import(project, &import)?);
    print(&match format {
        Format::Human => update.human(),
        Format::Json => report::json(&json!({ "schema": SCHEMA, "map": update }), false),
    })
}
