//! `record`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::run::BuildArguments;
use super::{Exit, print};
use crate::report::{count, printable};
use crate::select::{MapChoice, Project, Question};
use crate::session::{self, Options, Plan, Service};

#[derive(Args)]
pub struct RecordArguments {
    /// Record every test, not only those whose record is stale or missing
    #[arg(long)]
    all: bool,
    /// The map to update [default: .testreach/map]
    #[arg(long, value_name = "FILE")]
    map: Option<PathBuf>,
    /// Also record what the tests run in a service, from JaCoCo's agent at this address; implies --all
    #[arg(long, value_name = "HOST:PORT", help_heading = "A running service")]
    service: Option<String>,
    /// A folder or jar with the classes that the service runs [default: the build's output folders]
    #[arg(long, value_name = "PATH", requires = "service", help_heading = "A running service")]
    classes: Vec<PathBuf>,
    /// Run no suite, but begin a manual or non-JVM test of this name
    #[arg(long, value_name = "NAME", requires = "service", value_parser = clap::builder::NonEmptyStringValueParser::new(), help_heading = "A running service")]
    start: Option<String>,
    /// End the test that --start began, and keep its record
    #[arg(long, conflicts_with_all = ["start", "classes"], help_heading = "A running service")]
    stop: bool,
    #[command(flatten)]
    build: BuildArguments,
}

pub fn record(project: &Project, arguments: &RecordArguments) -> Result<Exit> {
    let map = arguments.map.clone().map_or(MapChoice::Default, MapChoice::File);
    let service = arguments.service.clone().map(|address| Service { address, classes: arguments.classes.clone() });
    if arguments.stop {
        let (name, members) = session::stop_named(project)?;
        return print(&format!("Recorded {}, which ran {}.\n", printable(&name), count(members, "member")));
    } else if let Some((name, service)) = arguments.start.as_ref().zip(service.as_ref()) {
        session::start_named(project, service, name, &map)?;
        return print(&format!("Recording {}; `testreach record --stop` ends it.\n", printable(name)));
    }
    // A valid record may have been taken without the service.
    let is_afresh = arguments.all || service.is_some();
    let options = Options {
        record: true,
        service,
        ..arguments.build.options(Question { all: true, map, ..Question::default() })
    };
    let carried_out = arguments
        .build
        .carry_out(project, &options, |comparison, options| Plan::for_recording(comparison, options, is_afresh));
    Ok(carried_out?.0)
}
