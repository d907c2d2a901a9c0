//! Records what black-box tests run in a service, which has JaCoCo's agent and is never restarted.

mod agent;
mod named;
mod suite;
mod throws;

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use roaring::RoaringBitmap;

pub use named::{start_named, stop_named};
pub(super) use suite::Watch;

use super::{SessionError, state_dir, write_file};
use crate::graph::Tree;
use crate::jvm::{Request, Tests, jacoco};
use crate::map::foreign::Sessions;
use crate::select::Project;
use agent::{Connection, Dump, exec_file};

#[derive(Clone, Debug)]
pub struct Service {
    /// `HOST:PORT` of JaCoCo's agent.
    pub address: String,
    /// Folders and jars with the classes that the service runs. When empty, the builds' own.
    pub classes: Vec<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
pub enum ServiceError {
    #[error("cannot use the address {0}: {1}; write it as HOST:PORT, such as localhost:6300")]
    Address(String, io::Error),
    #[error(
        "cannot reach JaCoCo's agent at {0}: {1}. Start the service with -javaagent:jacocoagent.jar=output=tcpserver"
    )]
    Unreachable(String, io::Error),
    #[error(
        "what answers at {0} is not JaCoCo's agent; give the agent's port, which is 6300 by default, not the service's"
    )]
    NotAnAgent(String),
    #[error("lost the connection to JaCoCo's agent at {0}: {1}. Nothing was recorded, and the map is as it was")]
    Lost(String, io::Error),
    #[error("the service at {0} was restarted during the test, so nothing was recorded; start the test again")]
    Restarted(String),
    #[error(
        "the service runs other class files than those here, for {0}. Nothing was recorded, and the map is as it was. \
         Restart the service from this build, or name its classes with --classes"
    )]
    Mismatch(String),
    #[error(
        "the service ran no class that was found here, so nothing was recorded. Check that the test calls this \
         service, and compile the project or name its classes with --classes"
    )]
    NothingRan,
    #[error("code was edited during the test, so nothing was recorded; start the test again")]
    Edited,
    #[error("the test {0} is under way; end it with `testreach record --stop`")]
    UnderWay(String),
    #[error("no test is under way; begin one with `testreach record --service HOST:PORT --start NAME`")]
    NotStarted,
}

impl ServiceError {
    pub fn is_tool_failure(&self) -> bool {
        matches!(self, Self::Unreachable(..) | Self::Lost(..) | Self::Restarted(_))
    }
}

/// For each line with code of each file, the positions of the dumps that show it.
type Lines = BTreeMap<u32, BTreeMap<u32, RoaringBitmap>>;

/// Connects and clears the probes. The dump is what the service ran as it started.
///
/// Only the first dump that is ever taken from a JVM has that, so it is kept for later recordings.
fn connect(project: &Project, address: &str) -> Result<(Connection, Dump), SessionError> {
    let mut connection = Connection::open(address)?;
    let mut dump = connection.dump()?;
    let path = state_dir(project)?.join(format!("service-{:016x}", crate::syntax::hash_text(address)));
    match std::fs::read(&path).unwrap_or_default().strip_prefix(&dump.session[..]) {
        Some(first) => dump.classes = first.to_vec(),
        None => write_file(&path, &[&dump.session[..], &dump.classes[..]].concat())?,
    }
    Ok((connection, dump))
}

/// Ties dumps to the lines of `tree`. The first is that of the service's start.
fn lines(project: &Project, tree: &Tree, service: &Service, dumps: &[Vec<u8>]) -> Result<Lines, SessionError> {
    let folder = state_dir(project)?;
    let scratch = tempfile::tempdir_in(&folder).map_err(SessionError::writing(&folder))?;
    let (path, mut sessions) = (scratch.path().join("dump"), Sessions::default());
    for (number, classes) in dumps.iter().enumerate() {
        write_file(&path, &exec_file(number, classes))?;
        sessions.add(&path)?;
    }
    let (request, classes) =
        (Request::new(project.repo.root().into(), folder, tree.layout(), Tests::All), sessions.classes());
    let (coverage, mismatched) = sessions.into_lines(&classes, jacoco::lines(&request, &classes, &service.classes)?);
    if let Some(first) = mismatched.first() {
        let others = if mismatched.len() > 1 { format!(" and {} more", mismatched.len() - 1) } else { String::new() };
        return Err(ServiceError::Mismatch(format!("{first}{others}")).into());
    }
    let (mut lines, mut has_run) = (Lines::new(), false);
    let mut files: BTreeMap<&str, Vec<u32>> = BTreeMap::new();
    tree.files().for_each(|file| files.entry(&tree.path(file)[tree.place(file).root_len..]).or_default().push(file));
    for (source, coverable) in &coverage.coverable {
        for file in files.get(source.as_str()).into_iter().flatten() {
            lines.insert(*file, coverable.iter().map(|line| (line, RoaringBitmap::new())).collect());
        }
    }
    for dump in &coverage.tests {
        let Some(number) = dump.names.first().and_then(|name| name.parse::<u32>().ok()) else { continue };
        for (source, covered) in &dump.covered {
            for file in files.get(source.as_str()).into_iter().flatten() {
                let of_file = lines.entry(*file).or_default();
                covered.iter().for_each(|line| _ = of_file.entry(line).or_default().insert(number));
                has_run |= number > 0;
            }
        }
    }
    throws::restore(tree, &mut lines);
    if has_run { Ok(lines) } else { Err(ServiceError::NothingRan.into()) }
}
