//! Reads the journals in a run folder as they grow. Each JVM with the agent writes one, and so does the Gradle script.
//!
//! | Row | Fields | Meaning |
//! |---|---|---|
//! | `jvm` | role, module, task, platform | Comes first. |
//! | `task` | module, name, source folders... | The build has this test task. |
//! | `narrowed` | module | Classes with no wanted test were held back. |
//! | `offered` | class, method | The framework found this test, before any filter. |
//! | `planned` | class, method | It passed all filters. |
//! | `member` | suite, class | A wanted suite runs this class. |
//! | `start` | class, method | |
//! | `result` | class, method, status, microseconds, message, frame | Of one or more invocations. |
//! | `fault` | text | The agent failed. |
//! | `end` | | The JVM ended with no test or class under way. |
//! | `actor` | kind, class, method | Actors are numbered in the order of these rows. |
//! | `shares` | heir and source | The source's hits count for the heir too. |
//! | `needs` | actor and initializer | The initializer ran in the time of the actor. |
//! | `lines` | source, pairs of line and probe | |
//! | `unknown` | source, lines | These run without probes. |
//! | `access` | probe, kind, path | A probe that stands for a file, folder or resource. |
//! | `classpath` | path | An entry of the class path, inside the project. |
//! | `hits` | actors, probes | |

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::coverage::{Coverage, JvmCoverage};
use super::error::At;
use super::process::Tail;
use super::tally::Tally;
use super::{Ending, Event, JvmError, Status, Task, TestResult, rows};
use crate::suite::TestId;

/// The journals of one pass.
pub(super) struct Journals {
    folder: PathBuf,
    open: BTreeMap<PathBuf, (Tail, Journal)>,
}

#[derive(Default)]
struct Journal {
    runs_tests: bool,
    module: String,
    task: String,
    has_ended: bool,
    running: Vec<TestId>,
    last_class: String,
    coverage: JvmCoverage,
}

impl Journals {
    pub fn new(folder: &Path) -> Self {
        Journals { folder: folder.to_owned(), open: BTreeMap::new() }
    }

    pub fn read(&mut self, tally: &mut Tally, on_event: &mut dyn FnMut(Event<'_>)) -> Result<(), JvmError> {
        for entry in fs::read_dir(&self.folder).at(&self.folder)? {
            let path = entry.at(&self.folder)?.path();
            if path.extension().is_some_and(|extension| extension == "journal") && !self.open.contains_key(&path) {
                self.open.insert(path.clone(), (Tail::open(&path)?, Journal::default()));
            }
        }
        for (path, (tail, journal)) in self.open.iter_mut().filter(|(_, (_, journal))| !journal.has_ended) {
            tail.read(|row| journal.apply(row, tally, on_event)).at(path)?;
        }
        Ok(())
    }

    pub fn has_running_tests(&self) -> bool {
        self.open.values().any(|(_, journal)| !journal.running.is_empty())
    }

    /// Settles what the JVMs left unfinished, and hands over their coverage.
    pub fn close(
        self,
        ending: &Ending,
        tally: &mut Tally,
        coverage: &mut Coverage,
        on_event: &mut dyn FnMut(Event<'_>),
    ) {
        for (_, journal) in self.open.into_values() {
            if journal.runs_tests && !journal.has_ended {
                tally.cut_short(&journal.module, &journal.last_class);
            }
            let message = match ending {
                Ending::TimedOut => "The time limit was reached while this test ran.",
                Ending::Completed | Ending::BuildFailed(_) => "The JVM ended while this test ran.",
                Ending::FailedFast | Ending::Interrupted => "",
            };
            for id in journal.running {
                tally.distrust(&id);
                if !message.is_empty() {
                    tally.add(TestResult::failure(id, &journal.task, message), on_event);
                }
            }
            coverage.add(journal.coverage, &journal.module, &journal.task);
        }
    }
}

impl Journal {
    fn apply(&mut self, row: &str, tally: &mut Tally, on_event: &mut dyn FnMut(Event<'_>)) {
        let fields = rows::fields(row);
        let fields: Vec<&str> = fields.iter().map(AsRef::as_ref).collect();
        match fields[..] {
            ["jvm", role, module, task, platform] => {
                (self.runs_tests, self.module, self.task) = (role == "tests", module.to_owned(), task.to_owned());
                if self.runs_tests {
                    tally.add_task(Task { module: module.to_owned(), name: task.to_owned(), source_dirs: Vec::new() });
                    tally.platforms.insert(platform.to_owned());
                }
            }
            ["task", module, name, ref dirs @ ..] => {
                let source_dirs = dirs.iter().map(|&dir| dir.to_owned()).collect();
                tally.add_task(Task { module: module.to_owned(), name: name.to_owned(), source_dirs });
            }
            ["narrowed", module] => _ = tally.evidence.narrowed.insert(module.to_owned()),
            ["offered", class, method] => _ = tally.evidence.offered.insert(self.id(class, method)),
            ["planned", class, method] => _ = tally.evidence.planned.insert(self.id(class, method)),
            ["member", suite, class] => {
                tally.suites.insert(self.id(suite, ""));
                tally.members.insert(self.id(class, ""));
            }
            ["start", class, method] => {
                let id = self.id(class, method);
                on_event(Event::Started(&id));
                self.last_class = class.to_owned();
                self.running.push(id);
            }
            ["result", class, method, status, micros, message, frame] => {
                let id = self.id(class, method);
                if let Some(position) = self.running.iter().position(|running| *running == id) {
                    self.running.swap_remove(position);
                }
                let result = TestResult {
                    id,
                    task: self.task.clone(),
                    status: match status {
                        "passed" => Status::Passed,
                        "skipped" => Status::Skipped,
                        _ => Status::Failed,
                    },
                    duration: Duration::from_micros(micros.parse().unwrap_or_default()),
                    message: message.to_owned(),
                    frame: (!frame.is_empty()).then(|| frame.to_owned()),
                };
                tally.add(result, on_event);
            }
            ["fault", text] => _ = tally.fault.get_or_insert_with(|| text.to_owned()),
            ["end"] => self.has_ended = true,
            _ => {
                if !self.coverage.apply(&fields) {
                    tally.fault.get_or_insert_with(|| format!("to write a readable journal: {row:.100}"));
                }
            }
        }
    }

    fn id(&self, class: &str, method: &str) -> TestId {
        TestId { class: class.to_owned(), method: method.to_owned(), module: self.module.clone() }
    }
}
