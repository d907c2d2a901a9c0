//! A throwaway git repository, and the built binary run inside it.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// All that a child inherits. Anything else, such as a CI service's variables, could change its choice of base.
const INHERITED: [&str; 10] =
    ["PATH", "PATHEXT", "HOME", "USERPROFILE", "LOCALAPPDATA", "SYSTEMROOT", "TMPDIR", "TEMP", "TMP", "JAVA_HOME"];

pub struct Sandbox {
    scratch: TempDir,
    pub root: PathBuf,
}

impl Sandbox {
    /// An empty folder that is no repository yet.
    pub fn folder(name: &str) -> Self {
        let scratch = TempDir::new().unwrap();
        let root = scratch.path().join(name);
        fs::create_dir(&root).unwrap();
        Self { scratch, root }
    }

    /// A repository on `main`, without commits.
    pub fn repository(name: &str) -> Self {
        let sandbox = Self::folder(name);
        sandbox.git(&["init", "-q", "-b", "main", "--template="]);
        sandbox
    }

    /// A path beside the repository.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert_eq!(text.matches(old).count(), 1, "`{old}` must occur once in {path}");
        self.write(path, text.replace(old, new));
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.root.join(path)).unwrap();
    }

    /// Commits everything, and gives the commit's id.
    pub fn commit(&self, message: &str) -> String {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
        self.git(&["rev-parse", "HEAD"])
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let settings = ["-c", "user.name=tests", "-c", "user.email=tests@example.org", "-c", "maintenance.auto=false"];
        Run::of(self.program("git").args(settings).args(arguments)).success().trim().into()
    }

    /// A program that starts in the repository, with a clean environment and without the user's git settings.
    pub fn program(&self, name: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(name);
        command.current_dir(&self.root).stdin(Stdio::null()).env_clear();
        command.envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.env("GIT_CONFIG_NOSYSTEM", "1").env("GIT_CONFIG_GLOBAL", self.outside("gitconfig"));
        command.env("GIT_CEILING_DIRECTORIES", self.scratch.path());
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_testreach"));
        command.args(arguments);
        command
    }

    pub fn testreach(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// The ids that `select` lists.
    #[track_caller]
    pub fn selected(&self, arguments: &[&str]) -> Vec<String> {
        self.testreach(&[&["select", "--format", "list"], arguments].concat()).lines()
    }

    /// The whole JSON report of `select`.
    #[track_caller]
    pub fn report(&self, arguments: &[&str]) -> Value {
        self.testreach(&[&["select", "--format", "json", "--verbose"], arguments].concat()).json()
    }
}

/// Each selected test's `field` in a whole JSON report, by id.
pub fn by_test(report: &Value, field: &str) -> BTreeMap<String, String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    report["tests"].as_array().unwrap().iter().map(|test| (text(&test["id"]), text(&test[field]))).collect()
}

pub fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures")
}

/// A finished process.
#[derive(Debug, PartialEq)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn of(command: &mut Command) -> Self {
        let Output { status, stdout, stderr } =
            command.output().unwrap_or_else(|error| panic!("cannot start {:?}: {error}", command.get_program()));
        let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
        Self { code: status.code(), stdout: text(stdout), stderr: text(stderr) }
    }

    /// The standard output of a run that must have succeeded.
    #[track_caller]
    pub fn success(&self) -> &str {
        assert_eq!(self.code, Some(0), "{}\n{}", self.stdout, self.stderr);
        &self.stdout
    }

    #[track_caller]
    pub fn lines(&self) -> Vec<String> {
        self.success().lines().map(String::from).collect()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(self.success()).unwrap_or_else(|error| panic!("{error} in {}", self.stdout))
    }

    /// Asserts exit code 2, no result, and a message with all of `parts`.
    #[track_caller]
    pub fn refused(&self, parts: &[&str]) {
        assert_eq!((self.code, self.stdout.as_str()), (Some(2), ""), "{}", self.stderr);
        assert_contains(&self.stderr, parts);
    }
}

#[track_caller]
pub fn assert_contains(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}
