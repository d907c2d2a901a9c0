//! Tests on real repositories, with git itself as the reference.

mod base;
mod files;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::*;

struct Checkout {
    dir: PathBuf,
    _scratch: tempfile::TempDir,
}

impl Checkout {
    fn empty() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        Self { dir: project::canonical(scratch.path()).unwrap(), _scratch: scratch }
    }

    /// A repository on `main` with one commit of these files, each holding its own path.
    fn with(files: &[&str]) -> Self {
        let checkout = Self::empty();
        checkout.git("init -q -b main");
        checkout.git("config core.autocrlf false");
        files.iter().for_each(|path| checkout.write(path, &format!("{path}\n")));
        checkout.commit();
        checkout
    }

    fn cloned(&self, options: &str) -> Self {
        let clone = Self::empty();
        let mut arguments: Vec<&str> =
            ["clone", "-q", "--no-local"].into_iter().chain(options.split_whitespace()).collect();
        arguments.extend([self.dir.to_str().unwrap(), "."]);
        assert!(clone.run(&arguments).status.success());
        clone
    }

    fn run(&self, arguments: &[&str]) -> std::process::Output {
        let settings = ["user.name=test", "user.email=test@example.org", "commit.gpgSign=false"];
        let mut git = Command::new("git");
        git.args(settings.iter().flat_map(|setting| ["-c", setting])).args(arguments);
        git.current_dir(&self.dir).env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").output().unwrap()
    }

    #[track_caller]
    fn git(&self, line: &str) -> String {
        let output = self.run(&line.split(' ').collect::<Vec<_>>());
        assert!(output.status.success(), "git {line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    fn write(&self, path: &str, text: &str) {
        let file = self.dir.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
    }

    fn commit(&self) -> String {
        self.git("add -A");
        self.git("commit -q --allow-empty -m change");
        self.git("rev-parse HEAD")
    }

    fn commit_file(&self, path: &str) -> String {
        self.write(path, path);
        self.commit()
    }

    fn repo(&self) -> Repo {
        Repo::open(&self.dir).unwrap()
    }

    fn changed(&self) -> Vec<String> {
        changed_in(&self.dir)
    }
}

fn changed_in(dir: &Path) -> Vec<String> {
    let repo = Repo::open(dir).unwrap();
    repo.snapshot(repo.resolve("HEAD").unwrap()).unwrap().changed_paths(&repo.working_tree().unwrap())
}

const NOTHING: [&str; 0] = [];
