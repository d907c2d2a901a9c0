//! Why tests could not be run.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum JvmError {
    #[error("cannot start `{program}`: {cause}. {advice}")]
    Start { program: String, cause: io::Error, advice: &'static str },
    /// The build failed before any test ran. `output` is the compiler's or the build's last lines.
    #[error("{step} failed:\n{output}")]
    Build { step: String, output: String },
    #[error("the junit runner needs the test libraries: name their jars in CLASSPATH or with --class-path")]
    NoClassPath,
    #[error("the class path names {}, which does not exist", .0.display())]
    MissingJar(PathBuf),
    #[error("the build has no test task `{name}`; it has: {}", known.join(", "))]
    UnknownTask { name: String, known: Vec<String> },
    #[error("no module is in the folder `{0}`")]
    UnknownModule(String),
    #[error(
        "the agent needs ASM 9, and neither Maven nor Gradle could supply it: put the jar of org.ow2.asm:asm in \
         CLASSPATH or --class-path\n{0}"
    )]
    NoAsm(String),
    #[error(
        "the build ran tests that the agent did not see. It needs a forked test JVM, and JUnit 4.11 or later or \
         TestNG 6.14 or later"
    )]
    AgentBypassed,
    #[error("the agent failed {0}")]
    Agent(String),
    #[error("nothing was recorded: {0}")]
    NothingRecorded(&'static str),
    #[error("cannot use {}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
}

impl JvmError {
    /// Whether the request was at fault, rather than the build or a tool.
    pub fn is_bad_input(&self) -> bool {
        matches!(self, Self::NoClassPath | Self::MissingJar(_) | Self::UnknownTask { .. } | Self::UnknownModule(_))
    }
}

pub(super) trait At<T> {
    /// Names the file that an operation failed on.
    fn at(self, path: &Path) -> Result<T, JvmError>;
}

impl<T> At<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T, JvmError> {
        self.map_err(|cause| JvmError::Io { path: path.to_owned(), cause })
    }
}
