//! What tests need to run real JVMs. Each piece is fetched on first use and kept under `target/`.

// Each test crate uses its own share of this file.
#![allow(dead_code)]

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, io};

use xxhash_rust::xxh3::xxh3_64;

const MAVEN: &str = if cfg!(windows) { "mvn.cmd" } else { "mvn" };
const GRADLE: &str = if cfg!(windows) { "gradle.bat" } else { "gradle" };

pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(path)
}

/// The jars of `fixtures/libraries/pom.xml`, as a value for `CLASSPATH`.
pub fn class_path() -> &'static str {
    static CLASS_PATH: LazyLock<String> = LazyLock::new(|| {
        let pom = fixture("libraries/pom.xml");
        let name = format!("class-path-{:016x}", xxh3_64(&fs::read(&pom).unwrap()));
        let (listing, _lock) = cached(&name);
        let is_complete = |text: &String| env::split_paths(text).all(|jar| jar.is_file());
        fs::read_to_string(&listing).ok().filter(is_complete).unwrap_or_else(|| {
            let mut maven = Command::new(MAVEN);
            maven.args(["--batch-mode", "--quiet", "dependency:build-classpath", "--file"]).arg(&pom);
            succeed(maven.arg(format!("-Dmdep.outputFile={}", listing.display())));
            fs::read_to_string(&listing).unwrap()
        })
    });
    &CLASS_PATH
}

pub fn jars() -> Vec<PathBuf> {
    env::split_paths(class_path()).collect()
}

/// The Gradle in `TESTREACH_GRADLE` or on the `PATH`, or else one from conda-forge.
pub fn gradle() -> PathBuf {
    let path = env::var_os("PATH").unwrap_or_default();
    let on_path = env::split_paths(&path).map(|folder| folder.join(GRADLE)).find(|program| program.is_file());
    env::var_os("TESTREACH_GRADLE").map(PathBuf::from).or(on_path).unwrap_or_else(|| {
        let (prefix, _lock) = cached("gradle-9");
        let program = prefix.join("bin").join(GRADLE);
        if !program.is_file() {
            let mut micromamba = Command::new("micromamba");
            micromamba.args(["create", "--yes", "--quiet", "--no-deps", "--channel", "conda-forge", "gradle=9"]);
            succeed(micromamba.arg("--prefix").arg(&prefix));
        }
        program
    })
}

pub fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()))?;
        } else {
            fs::copy(entry.path(), to.join(entry.file_name()))?;
        }
    }
    Ok(())
}

/// A path under `target/`, and a lock that keeps other tests from filling it at the same time.
fn cached(name: &str) -> (PathBuf, File) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
    fs::create_dir_all(folder).unwrap();
    let lock = File::create(folder.join(format!("{name}.lock"))).unwrap();
    lock.lock().unwrap();
    (folder.join(name), lock)
}

fn succeed(command: &mut Command) {
    let output = command.output().unwrap_or_else(|cause| panic!("the tests need {command:?}: {cause}"));
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?} failed:\n{stdout}{stderr}");
}
