//! Records a test between two commands, whoever or whatever carries it out.

use std::path::PathBuf;

use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

use super::agent::Connection;
use super::{Service, ServiceError, connect, lines};
use crate::graph::Tree;
use crate::select::{MapChoice, NamedRecord, Project, RunMember};
use crate::session::plan::code_hash;
use crate::session::{SessionError, lock, state_dir, write_file};
use crate::syntax::Declaration;

#[derive(Serialize, Deserialize)]
struct Started {
    name: String,
    address: String,
    classes: Vec<PathBuf>,
    target: PathBuf,
    code: u64,
    session: Vec<u8>,
    /// What the service ran as it started.
    start: Vec<u8>,
}

fn load(project: &Project) -> Result<(PathBuf, Option<Started>), SessionError> {
    let path = state_dir(project)?.join("started");
    let started = std::fs::read(&path).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok());
    Ok((path, started))
}

fn working_tree(project: &Project) -> Result<(Tree, u64), SessionError> {
    let snapshot = project.repo.working_tree()?;
    let tree = Tree::stored(project.index_of_snapshot(&snapshot)?);
    let code = code_hash(tree.layout(), &snapshot);
    Ok((tree, code))
}

/// Clears the service's probes. Starting the test that is under way starts it afresh.
pub fn start_named(project: &Project, service: &Service, name: &str, map: &MapChoice) -> Result<(), SessionError> {
    let _lock = lock(project)?;
    let (path, other) = load(project)?;
    if let Some(other) = other.filter(|other| other.name != name) {
        return Err(ServiceError::UnderWay(other.name).into());
    }
    let absolute = |path: &PathBuf| std::path::absolute(path).map_err(SessionError::writing(path));
    let target = absolute(&NamedRecord::path(project, map).unwrap_or_default())?;
    // What would keep the record from being saved shows now, before someone has done the test.
    NamedRecord::load(&target)?;
    let (classes, code) = (service.classes.iter().map(absolute).collect::<Result<_, _>>()?, working_tree(project)?.1);
    let (_, start) = connect(project, &service.address)?;
    let (name, address) = (name.into(), service.address.clone());
    let started = Started { name, address, classes, target, code, session: start.session, start: start.classes };
    write_file(&path, &postcard::to_vec(&started).map_err(std::io::Error::other).map_err(SessionError::writing(&path))?)
}

/// Ends the test that is under way, even if that fails. Gives its name and how many members it ran.
pub fn stop_named(project: &Project) -> Result<(String, usize), SessionError> {
    let _lock = lock(project)?;
    let (path, started) = load(project)?;
    let Started { name, address, classes, target, code, session, start } = started.ok_or(ServiceError::NotStarted)?;
    std::fs::remove_file(&path).map_err(SessionError::writing(&path))?;
    let dump = Connection::open(&address)?.dump()?;
    let (tree, code_now) = working_tree(project)?;
    if dump.session != session {
        return Err(ServiceError::Restarted(address).into());
    } else if code_now != code {
        return Err(ServiceError::Edited.into());
    }
    let mut members = Vec::new();
    for (file, lines) in lines(project, &tree, &Service { address, classes }, &[start, dump.classes])? {
        for declaration in tree.unit(file).shape().declarations {
            let [ran_at_start, ran] = [0, 1].map(|dump| {
                statements(&declaration, |first, last| {
                    lines.range(first..=last).map(|(_, dumps)| dumps.contains(dump)).reduce(|any, one| any || one)
                })
            });
            let member = RunMember { path: tree.path(file).into(), declaration, ran, ran_at_start };
            members.extend(Some(member).filter(|member| !(member.ran.is_empty() && member.ran_at_start.is_empty())));
        }
    }
    let count = members.iter().filter(|member| !member.ran.is_empty()).count();
    let mut records = NamedRecord::load(&target)?;
    records.retain(|record| record.name != name);
    records.push(NamedRecord { name: name.clone(), members });
    write_file(&target, &NamedRecord::encode(&records))?;
    Ok((name, count))
}

/// `has_run` tells whether one of some lines ran, unless none has code. Such a statement runs with the one around it.
fn statements(declaration: &Declaration, has_run: impl Fn(u32, u32) -> Option<bool>) -> RoaringBitmap {
    let mut ran = RoaringBitmap::new();
    if !declaration.statements.is_empty() && has_run(declaration.first_line, declaration.last_line) == Some(true) {
        ran.insert(0);
    }
    for parent in 0..declaration.statements.len() {
        for child in declaration.children(parent) {
            let statement = &declaration.statements[child];
            if ran.contains(parent as u32) && has_run(statement.first_line, statement.last_line) != Some(false) {
                ran.insert(child as u32);
            }
        }
    }
    ran
}
