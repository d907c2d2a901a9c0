//! JaCoCo with a session for each test, from `fixtures/jacoco`. It is set up on first use and kept under `target/`.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use xxhash_rust::xxh3::xxh3_64;

pub const MAVEN: &str = if cfg!(windows) { "mvn.cmd" } else { "mvn" };

const MANIFEST: &str = "Premain-Class: PerTest\nClass-Path: asm.jar\n";

/// The JVM options that write each test's probes to `exec`.
pub fn agent_options(exec: &Path) -> [String; 2] {
    let agent = jar("org.jacoco.agent-runtime");
    // Libraries are left out, as anyone would who minds the cost.
    let excludes = "org.junit.*:junit.*:org.apache.maven.*:PerTest*";
    [
        format!("-javaagent:{}=destfile={},dumponexit=false,excludes={excludes}", agent.display(), exec.display()),
        format!("-javaagent:{}", jar("per-test").display()),
    ]
}

/// A jar of `fixtures/jacoco/pom.xml`, named without its version.
pub fn jar(name: &str) -> PathBuf {
    static HOME: LazyLock<PathBuf> = LazyLock::new(set_up);
    HOME.join(format!("{name}.jar"))
}

fn set_up() -> PathBuf {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/jacoco");
    let (pom, source) = (fixture.join("pom.xml"), fixture.join("PerTest.java"));
    let hash = xxh3_64(&[fs::read(&pom).unwrap(), fs::read(&source).unwrap()].concat());
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("jacoco-{hash:016x}"));
    let services = home.join("classes/META-INF/services");
    fs::create_dir_all(&services).unwrap();
    let lock = File::create(home.join("lock")).unwrap();
    lock.lock().unwrap();
    if !home.join("per-test.jar").is_file() {
        let run = |command: &mut Command| {
            let output = command.current_dir(&home).output().unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
            assert!(output.status.success(), "{command:?} failed: {output:?}");
        };
        let copy = ["--batch-mode", "--quiet", "dependency:copy-dependencies", "-Dmdep.stripVersion", "--file"];
        run(Command::new(MAVEN).args(copy).arg(pom).arg(format!("-DoutputDirectory={}", home.display())));
        let jars = fs::read_dir(&home).unwrap().map(|entry| entry.unwrap().path());
        let class_path = std::env::join_paths(jars.filter(|path| path.extension().is_some_and(|end| end == "jar")));
        run(Command::new("javac")
            .args(["-Xlint:all", "-Werror", "-d", "classes", "-cp"])
            .arg(class_path.unwrap())
            .arg(source));
        fs::write(services.join("org.junit.platform.launcher.TestExecutionListener"), "PerTest$Listener").unwrap();
        fs::write(home.join("manifest"), MANIFEST).unwrap();
        run(Command::new("jar").args(["cfm", "per-test.jar", "manifest", "-C", "classes", "."]));
    }
    home
}
