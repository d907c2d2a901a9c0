//! Dumps the service around each test of an ordinary suite.
//!
//! The test JVMs stop at the start and end of each class and test, send a row (`open` or `close`, class, method) to a
//! port on loopback, and wait for a byte. All that is open when a dump is taken gets credit for it, so tests that
//! overlap cost precision but not safety.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, PoisonError};

use roaring::RoaringBitmap;
use rustc_hash::FxHashMap;

use super::agent::Connection;
use super::{Service, ServiceError, connect, lines};
use crate::graph::Tree;
use crate::map::recording::{Actor, Recording, Region, SourceCoverage};
use crate::select::Project;
use crate::session::SessionError;

/// The task of a record with a service's lines. Recording the test without the service then leaves it in place.
const TASK: &str = "service";

/// A class, and a method unless it is the class's own work.
type Scope = (String, String);

pub struct Watch {
    pub port: u16,
    service: Service,
    /// Taken when the run ends, which closes the connection.
    log: Arc<Mutex<Option<Log>>>,
}

struct Log {
    connection: Result<Connection, ServiceError>,
    open: Vec<Scope>,
    dumps: Vec<Vec<u8>>,
    /// For each dump. Empty for what ran outside all classes, as the service's start did.
    owners: Vec<Vec<Scope>>,
}

impl Log {
    fn apply(&mut self, row: &str) {
        let [event, class, method] = &crate::jvm::rows::fields(row)[..] else { return };
        match self.connection.as_mut().map(Connection::dump) {
            Ok(Ok(dump)) if !dump.classes.is_empty() => {
                let is_waiting = |(class, method): &Scope| {
                    method.is_empty()
                        && self.open.iter().any(|(inner, test)| !test.is_empty() && inner.starts_with(class))
                };
                self.owners.push(self.open.iter().filter(|scope| !is_waiting(scope)).cloned().collect());
                self.dumps.push(dump.classes);
            }
            Ok(Err(error)) => self.connection = Err(error),
            _ => {}
        }
        let scope = (class.to_string(), method.to_string());
        match self.open.iter().position(|open| *open == scope).filter(|_| event == "close") {
            Some(at) => _ = self.open.remove(at),
            None => self.open.push(scope),
        }
    }
}

fn serve(mut stream: &TcpStream, log: &Mutex<Option<Log>>) {
    for row in BufReader::new(stream).lines().map_while(Result::ok) {
        log.lock().unwrap_or_else(PoisonError::into_inner).iter_mut().for_each(|log| log.apply(&row));
        // A JVM that is gone ends the loop by itself.
        _ = stream.write_all(b"\n");
    }
}

impl Watch {
    pub fn start(project: &Project, service: &Service) -> Result<Self, SessionError> {
        let (connection, start) = connect(project, &service.address)?;
        let failed = |cause| ServiceError::Address("a free port on loopback".into(), cause);
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(failed)?;
        let port = listener.local_addr().map_err(failed)?.port();
        let log =
            Log { connection: Ok(connection), open: Vec::new(), dumps: vec![start.classes], owners: vec![Vec::new()] };
        let log = Arc::new(Mutex::new(Some(log)));
        let weak = Arc::downgrade(&log);
        std::thread::spawn(move || {
            for (stream, log) in listener.incoming().flatten().map_while(|stream| Some((stream, weak.upgrade()?))) {
                std::thread::spawn(move || serve(&stream, &log));
            }
        });
        Ok(Self { port, service: service.clone(), log })
    }

    /// Adds the service's lines to what the test JVMs recorded on `tree`.
    pub fn finish(self, project: &Project, tree: &Tree, recording: &mut Recording) -> Result<(), SessionError> {
        let log = self.log.lock().unwrap_or_else(PoisonError::into_inner).take();
        let Log { connection, dumps, owners, .. } = log.expect("taken only here");
        drop(connection?);
        let lines = lines(project, tree, &self.service, &dumps)?;
        let active = lines.values().flat_map(|file| file.values()).fold(RoaringBitmap::new(), |all, dumps| all | dumps);
        let mut actors: FxHashMap<&Scope, RoaringBitmap> = FxHashMap::default();
        for scope in active.iter().flat_map(|dump| &owners[dump as usize]) {
            actors.entry(scope).or_insert_with(|| claim(recording, scope));
        }
        let classes: BTreeSet<&String> = actors.keys().map(|(class, _)| class).collect();
        // What the service ran at its start or between classes counts for the classes that call it, as a fixture would.
        let fixtures: RoaringBitmap = classes.iter().map(|class| fixture(recording, class)).collect();
        let of_dump = |dump: u32| match &owners[dump as usize][..] {
            [] => fixtures.clone(),
            scopes => scopes.iter().fold(RoaringBitmap::new(), |all, scope| all | &actors[scope]),
        };
        for (file, lines) in lines {
            let region = |(line, dumps): (u32, RoaringBitmap)| {
                let actors = dumps.iter().map(of_dump).fold(RoaringBitmap::new(), |all, more| all | more);
                Region { first: line, last: line, is_method: false, actors }
            };
            let regions = lines.into_iter().map(region).collect();
            recording.sources.push(SourceCoverage { path: tree.path(file).into(), module: String::new(), regions });
        }
        Ok(())
    }
}

/// The actors of a test or a class, whose records become the service's.
fn claim(recording: &mut Recording, (class, method): &Scope) -> RoaringBitmap {
    let mut found = RoaringBitmap::new();
    for (actor, number) in recording.actors.iter_mut().zip(0..) {
        if let Actor::Test { id, task, .. } = actor
            && id.class == *class
            && (method.is_empty() || id.method == *method)
        {
            *task = TASK.into();
            found.insert(number);
        }
    }
    if method.is_empty() || found.is_empty() { RoaringBitmap::from([fixture(recording, class)]) } else { found }
}

fn fixture(recording: &mut Recording, class: &str) -> u32 {
    recording.actors.push(Actor::ClassFixture { class: class.into(), module: String::new() });
    recording.actors.len() as u32 - 1
}
