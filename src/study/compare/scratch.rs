//! A checkout of its own, which borrows the user's objects and writes to none of their files.

use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::{At, CompareError};
use crate::layout::Config;
use crate::repo::{CommitId, Repo};
use crate::select::Project;

pub(super) struct Scratch {
    pub project: Project,
    top: PathBuf,
    _lock: File,
}

/// A file's new content, or `None` to remove it.
pub(super) type Edit = (String, Option<Vec<u8>>);

impl Scratch {
    /// Takes the first checkout in `work_dir` that no other process uses.
    pub fn open(user: &Repo, work_dir: &Path) -> Result<Self, CompareError> {
        let (top, lock) = claim(work_dir)?;
        if !top.join(".git").is_dir() {
            fs::create_dir_all(&top).at(&top)?;
            git(&top, &["init", "--quiet"], None)?;
        }
        let theirs = |name: &str| {
            Ok::<_, CompareError>(user.root().join(git(user.root(), &["rev-parse", "--git-path", name], None)?))
        };
        let alternates = top.join(".git/objects/info/alternates");
        fs::write(&alternates, theirs("objects")?.as_os_str().as_encoded_bytes()).at(&alternates)?;
        mirror(&theirs("shallow")?, &top.join(".git/shallow"))?;
        reset(&top, user.resolve("HEAD")?)?;
        let root = top.join(user.prefix());
        mirror(&user.root().join(Config::FILE_NAME), &root.join(Config::FILE_NAME))?;
        Ok(Self { project: Project::open(&root)?, top, _lock: lock })
    }

    /// Leaves exactly the commit's files, but for those that the pathspecs in `without` match.
    pub fn check_out(&self, commit: CommitId, without: &[String]) -> Result<(), CompareError> {
        reset(&self.top, commit)?;
        if !without.is_empty() {
            let remove = ["rm", "-r", "--quiet", "--force", "--ignore-unmatch", "--"];
            let arguments: Vec<&str> = remove.into_iter().chain(without.iter().map(String::as_str)).collect();
            git(self.project.repo.root(), &arguments, None)?;
        }
        Ok(())
    }

    /// A child of `parent`. The same edits always give the same id.
    pub fn commit(&self, parent: CommitId, edits: &[Edit]) -> Result<CommitId, CompareError> {
        let head = "commit refs/heads/subject\nmark :1\ncommitter testreach <> 0 +0000\ndata 0";
        let mut stream = format!("{head}\nfrom {parent}\n").into_bytes();
        for (path, content) in edits {
            let path = [self.project.repo.prefix(), path].join("/");
            let path = path.trim_start_matches('/').replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
            match content {
                Some(bytes) => {
                    stream.extend(format!("M 644 inline \"{path}\"\ndata {}\n", bytes.len()).bytes());
                    stream.extend(bytes.iter().chain(b"\n"));
                }
                None => stream.extend(format!("D \"{path}\"\n").bytes()),
            }
        }
        stream.extend(b"\nget-mark :1\n");
        let id = git(&self.top, &["fast-import", "--quiet", "--force"], Some(&stream))?;
        Ok(self.project.repo.resolve(&id)?)
    }
}

fn claim(work_dir: &Path) -> Result<(PathBuf, File), CompareError> {
    for number in 1.. {
        let path = work_dir.join(format!("checkout-{number}.lock"));
        let file = File::create(&path).at(&path)?;
        match file.try_lock() {
            Ok(()) => return Ok((path.with_extension(""), file)),
            Err(fs::TryLockError::WouldBlock) => {}
            Err(fs::TryLockError::Error(cause)) => return Err(cause).at(&path),
        }
    }
    unreachable!("some number is free")
}

fn mirror(from: &Path, to: &Path) -> Result<(), CompareError> {
    match () {
        () if from.is_file() => fs::copy(from, to).map(drop).at(from),
        () if to.is_file() => fs::remove_file(to).at(to),
        () => Ok(()),
    }
}

/// Build output goes too: a class left over from another commit would falsify the run.
fn reset(top: &Path, commit: CommitId) -> Result<(), CompareError> {
    // Named outright, so that a damaged checkout is an error instead of a way into the repository around it.
    let own = |arguments: &[&str]| git(top, &[&["--git-dir=.git", "--work-tree=."], arguments].concat(), None);
    own(&["reset", "--quiet", "--hard", &commit.to_string()])?;
    own(&["clean", "-dxff", "--quiet", "--exclude=.testreach"]).map(drop)
}

/// Runs git in a folder, and gives what it printed.
pub(super) fn git(folder: &Path, arguments: &[&str], input: Option<&[u8]>) -> Result<String, CompareError> {
    let failed = |cause: String| CompareError::Git { command: arguments.join(" "), cause };
    let mut command = Command::new("git");
    // Inside a hook these name the user's repository.
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"] {
        command.env_remove(variable);
    }
    let as_file = |bytes| {
        let mut file = tempfile::tempfile()?;
        file.write_all(bytes).and_then(|()| file.rewind()).map(|()| Stdio::from(file))
    };
    let stdin = input.map_or(Ok(Stdio::null()), as_file).at(&std::env::temp_dir())?;
    let output = command.current_dir(folder).args(arguments).stdin(stdin).output();
    let output = output.map_err(|cause| failed(format!("{cause}; `compare` needs git on the PATH")))?;
    let text = |bytes| String::from_utf8_lossy(bytes).trim().to_string();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(failed(text(&output.stderr))) }
}
