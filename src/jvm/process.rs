//! Starts tools, follows their output, and ends them with all that they started.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use process_wrap::std::{ChildWrapper, CommandWrap};

use super::error::At;
use super::interrupt::Interrupt;
use super::{Ending, Event, JvmError};

const POLL_INTERVAL: Duration = Duration::from_millis(15);
const REMEMBERED_LINES: usize = 300;
const REPORTED_LINES: usize = 40;

pub(super) const NEEDS_JDK: &str = "Install a JDK, 8 or later, and put it on the PATH or in JAVA_HOME.";

/// A program of the JDK in `JAVA_HOME`, or else of the one on the `PATH`.
pub(super) fn jdk_tool(name: &str) -> Command {
    let home = env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
    Command::new(home.map_or(PathBuf::from(name), |home| Path::new(&home).join("bin").join(name)))
}

/// How a build tool is found.
pub(super) struct BuildProgram {
    pub variable: &'static str,
    /// On Unix and on Windows.
    pub wrapper: [&'static str; 2],
    pub installed: [&'static str; 2],
    pub advice: &'static str,
}

impl BuildProgram {
    pub fn command(&self, given: Option<&Path>, build_dir: &Path) -> Command {
        let system = usize::from(cfg!(windows));
        let wrapper = build_dir.join(self.wrapper[system]);
        let mut command = match given.map(Into::into).or_else(|| env::var_os(self.variable)) {
            Some(program) => Command::new(program),
            None if !wrapper.is_file() => Command::new(self.installed[system]),
            None if is_executable(&wrapper) => Command::new(wrapper),
            // A wrapper that was committed from Windows.
            None => {
                let mut shell = Command::new("sh");
                shell.arg(wrapper);
                shell
            }
        };
        command.current_dir(build_dir);
        command
    }
}

#[cfg(unix)]
fn is_executable(file: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    file.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    true
}

pub(super) fn words(command: &Command) -> Vec<String> {
    let all = std::iter::once(command.get_program()).chain(command.get_args());
    all.map(|word| word.to_string_lossy().into_owned()).collect()
}

/// Reads the lines of a file that another process is writing.
pub(super) struct Tail {
    reader: BufReader<File>,
    partial: Vec<u8>,
}

impl Tail {
    pub fn open(path: &Path) -> Result<Tail, JvmError> {
        Ok(Tail { reader: BufReader::with_capacity(1 << 16, File::open(path).at(path)?), partial: Vec::new() })
    }

    /// Visits the lines that have been completed since the last call.
    pub fn read(&mut self, mut visit: impl FnMut(&str)) -> io::Result<()> {
        while self.reader.read_until(b'\n', &mut self.partial)? > 0 && self.partial.ends_with(b"\n") {
            visit(String::from_utf8_lossy(&self.partial).trim_end_matches(['\n', '\r']));
            self.partial.clear();
        }
        Ok(())
    }
}

/// Why a run cannot go on.
pub(super) enum Halt {
    Ended(Ending),
    Error(JvmError),
}

impl From<JvmError> for Halt {
    fn from(error: JvmError) -> Self {
        Halt::Error(error)
    }
}

pub(super) struct Exit {
    pub succeeded: bool,
    pub last_lines: VecDeque<String>,
}

impl Exit {
    /// The last lines that say what went wrong, without the general advice that Maven and Gradle close with.
    pub fn excerpt(&self) -> String {
        let is_advice = |line: &str| line.starts_with("* Try:") || line.starts_with("[ERROR] To see the full stack");
        let is_filler = |line: &str| matches!(line.trim(), "" | "[ERROR]" | "[ERROR] -> [Help 1]");
        // Maven repeats the cause after this line.
        let start = self.last_lines.iter().rposition(|line| line == "[INFO] BUILD FAILURE").unwrap_or(0);
        let before_advice = self.last_lines.iter().skip(start).map(String::as_str).take_while(|line| !is_advice(line));
        let lines: Vec<&str> = before_advice.filter(|line| !is_filler(line) && !line.starts_with("[INFO]")).collect();
        lines[lines.len().saturating_sub(REPORTED_LINES)..].join("\n")
    }

    pub fn require_success(&self, step: &str) -> Result<(), JvmError> {
        if self.succeeded { Ok(()) } else { Err(JvmError::Build { step: step.to_owned(), output: self.excerpt() }) }
    }
}

/// Is asked, as long as a tool runs and once after, whether to go on.
pub(super) type Watch<'a> = dyn FnMut(&mut dyn FnMut(Event<'_>)) -> Result<(), Halt> + 'a;

pub(super) struct Supervisor<'a> {
    pub on_event: &'a mut dyn FnMut(Event<'_>),
    deadline: Option<Instant>,
    interrupt: Interrupt,
}

impl<'a> Supervisor<'a> {
    pub fn new(on_event: &'a mut dyn FnMut(Event<'_>), time_limit: Option<Duration>) -> Self {
        let deadline = time_limit.and_then(|limit| Instant::now().checked_add(limit));
        Supervisor { on_event, deadline, interrupt: Interrupt::catch() }
    }

    pub fn run(&mut self, command: Command, advice: &'static str) -> Result<Exit, Halt> {
        self.run_watched(command, advice, &mut |_| Ok(()))
    }

    pub fn run_watched(
        &mut self,
        mut command: Command,
        advice: &'static str,
        watch: &mut Watch<'_>,
    ) -> Result<Exit, Halt> {
        // A file, unlike a pipe, is not kept open by a daemon that outlives the build. It lies outside the
        // project, since some builds check the text of every file there.
        let log = tempfile::Builder::new().prefix("testreach-").append(true).tempfile().at(&std::env::temp_dir())?;
        let writer = || log.as_file().try_clone().at(log.path());
        command.stdin(Stdio::null()).stdout(writer()?).stderr(writer()?);
        let mut output = Tail::open(log.path())?;
        let mut tree = ProcessTree::start(command, advice)?;
        let mut last_lines = VecDeque::new();
        loop {
            let status = tree.child.try_wait().at(log.path())?;
            tree.has_ended = status.is_some();
            let remember = |line: &str| {
                (self.on_event)(Event::Output(line));
                last_lines.push_back(line.to_owned());
                last_lines.drain(..last_lines.len().saturating_sub(REMEMBERED_LINES));
            };
            output.read(remember).at(log.path())?;
            watch(self.on_event)?;
            if self.interrupt.has_come() {
                return Err(Halt::Ended(Ending::Interrupted));
            } else if let Some(status) = status {
                return Ok(Exit { succeeded: status.success(), last_lines });
            } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Err(Halt::Ended(Ending::TimedOut));
            }
            thread::sleep(POLL_INTERVAL);
        }
    }
}

/// A process and its descendants, which are killed if it is dropped before its end.
struct ProcessTree {
    child: Box<dyn ChildWrapper>,
    has_ended: bool,
}

impl ProcessTree {
    fn start(command: Command, advice: &'static str) -> Result<ProcessTree, JvmError> {
        let program = command.get_program().to_string_lossy().into_owned();
        let mut wrapped = CommandWrap::from(command);
        #[cfg(unix)]
        wrapped.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        wrapped.wrap(process_wrap::std::JobObject);
        let child = wrapped.spawn().map_err(|cause| JvmError::Start { program, cause, advice })?;
        Ok(ProcessTree { child, has_ended: false })
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        if !self.has_ended {
            // It fails only if the processes are gone already.
            _ = self.child.kill();
        }
    }
}
