//! A project in a temporary folder, and readable views of what a run says about it.

use std::fs;
use std::path::PathBuf;

use roaring::RoaringBitmap;
use tempfile::TempDir;
use testreach::jvm::{self, Event, Outcome, Request, Runner, Tests};
use testreach::layout::{Config, Layout};
use testreach::map::recording::{Actor, Recording};
use testreach::repo::{BlobId, Entry, Snapshot};
use testreach::suite::TestId;
use walkdir::WalkDir;

use crate::support;

pub struct Project {
    pub root: PathBuf,
    layout: Layout,
    _folder: TempDir,
}

impl Project {
    /// A copy of `fixtures/builds/shop`, which builds with Maven and with Gradle.
    pub fn shop() -> Project {
        Project::new(Some("builds/shop"), "")
    }

    /// In `files`, a line `--- PATH` starts a file.
    pub fn of(files: &str) -> Project {
        Project::new(None, files)
    }

    fn new(fixture: Option<&str>, files: &str) -> Project {
        let folder = TempDir::new().unwrap();
        let root = folder.path().join("my project");
        if let Some(fixture) = fixture {
            support::copy_folder(&support::fixture(fixture), &root).unwrap();
        }
        for (path, text) in
            files.split("--- ").filter_map(|file| file.split_once('\n')).filter(|(path, _)| !path.is_empty())
        {
            fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
            fs::write(root.join(path), text).unwrap();
        }
        let files = WalkDir::new(&root).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file());
        let entries = files.map(|file| Entry {
            path: file.path().strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/"),
            blob: BlobId::of(&fs::read(file.path()).unwrap()),
        });
        let read = |entry: &Entry| fs::read(root.join(&entry.path)).ok();
        let layout = Layout::read(&Snapshot::new(entries.collect()), &read, &Config::default());
        Project { root, layout, _folder: folder }
    }

    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.root.join(path)).unwrap();
        assert!(text.contains(old), "{path} has no {old}");
        fs::write(self.root.join(path), text.replace(old, new)).unwrap();
    }

    pub fn request(&self, runner: Runner, tests: Tests) -> Request<'_> {
        let mut request = Request::new(self.root.clone(), self.root.join(".testreach"), &self.layout, tests);
        request.runner = Some(runner);
        match runner {
            Runner::Junit => {
                request.class_path = support::jars();
                request.build_arguments = vec!["-Dshop.flag=set".to_owned(), "-XX:TieredStopAtLevel=1".to_owned()];
            }
            Runner::Gradle => {
                request.program = Some(support::gradle());
                request.build_arguments = vec!["-Dorg.gradle.daemon.idletimeout=20000".to_owned()];
            }
            Runner::Maven => {}
        }
        request
    }

    /// Names tests by their short ids. A test is in the module that has its package's name, or else at the top.
    pub fn only<S: AsRef<str>>(&self, ids: impl IntoIterator<Item = S>) -> Tests {
        let id = |text: &str| {
            let (class, method) = text.split_once('#').unwrap_or((text, ""));
            let module = class.split('.').next().filter(|package| self.layout.module_at(package).is_some());
            TestId { class: class.to_owned(), method: method.to_owned(), module: module.unwrap_or(".").to_owned() }
        };
        Tests::Only(ids.into_iter().map(|text| id(text.as_ref())).collect())
    }

    /// The actors that ran the line of `file` that holds `text`, when the tests of `module` ran.
    #[track_caller]
    pub fn who_ran(&self, recording: &Recording, module: &str, file: &str, text: &str) -> Vec<String> {
        let source = fs::read_to_string(self.root.join(file)).unwrap();
        let line = source.lines().position(|line| line.contains(text)).expect("the text is in the file") as u32 + 1;
        let sources = recording.sources.iter().filter(|source| source.module == module && file.ends_with(&source.path));
        let region = sources.flat_map(|source| &source.regions).find(|region| region.first == line);
        names(recording, &region.unwrap_or_else(|| panic!("{file}:{line} has no probe")).actors)
    }
}

/// Passes the build's output on, so that it shows when a test fails.
pub fn run(request: &Request<'_>) -> Outcome {
    let mut print = |event: Event<'_>| {
        if let Event::Step(line) | Event::Output(line) = event {
            println!("{line}");
        }
    };
    jvm::run(request, &mut print).unwrap_or_else(|error| panic!("{error}"))
}

/// One sorted line for each test, run or not.
pub fn summary(outcome: &Outcome) -> Vec<String> {
    let results = outcome.results.iter().map(|result| format!("{} {:?}", result.id, result.status));
    let mut lines: Vec<String> =
        results.chain(outcome.not_run.iter().map(|test| format!("{} {:?}", test.id, test.reason))).collect();
    lines.sort();
    lines
}

/// Those who read, probed for or listed a path.
pub fn who_read(recording: &Recording, path: &str, is_listing: bool) -> Vec<String> {
    let accesses = recording.accesses.iter().filter(|access| access.path == path && access.is_listing == is_listing);
    names(recording, &accesses.flat_map(|access| &access.actors).collect())
}

fn names(recording: &Recording, actors: &RoaringBitmap) -> Vec<String> {
    let name = |actor: u32| match &recording.actors[actor as usize] {
        Actor::Test { id, .. } => id.to_string(),
        Actor::Initializer { class } => format!("initializer {class}"),
        Actor::ClassFixture { class, .. } => format!("fixture {class}"),
        Actor::Context { class } => format!("context {class}"),
        Actor::Ambient { .. } => "ambient".to_owned(),
    };
    let mut names: Vec<String> = actors.iter().map(name).collect();
    names.sort();
    names
}
