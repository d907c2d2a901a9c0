//! Compiles the embedded sources of `agent/` on first use, and keeps the result for all projects.

use std::fs;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3;

use super::error::At;
use super::process::{Halt, NEEDS_JDK, Supervisor, jdk_tool};
use super::{Event, Request, asm};

macro_rules! embed {
    ($($path:literal,)*) => { &[$(($path, include_str!(concat!("../../agent/", $path)))),*] };
}

const FILES: &[(&str, &str)] = embed![
    "MANIFEST.MF",
    "asm.gradle",
    "testreach/agent/Agent.java",
    "testreach/agent/FileReads.java",
    "testreach/agent/HitScanner.java",
    "testreach/agent/Hook.java",
    "testreach/agent/Hooks.java",
    "testreach/agent/IndirectWork.java",
    "testreach/agent/JUnit4.java",
    "testreach/agent/Journal.java",
    "testreach/agent/Platform.java",
    "testreach/agent/Probes.java",
    "testreach/agent/Recorder.java",
    "testreach/agent/Reflect.java",
    "testreach/agent/Rows.java",
    "testreach/agent/Scope.java",
    "testreach/agent/Selection.java",
    "testreach/agent/Service.java",
    "testreach/agent/Settings.java",
    "testreach/agent/Surefire.java",
    "testreach/agent/TestName.java",
    "testreach/agent/TestNg.java",
    "testreach/agent/Verdict.java",
    "testreach/launcher/Compile.java",
    "testreach/launcher/Launch.java",
    "testreach/weaver/CaseLabels.java",
    "testreach/weaver/ClassFile.java",
    "testreach/weaver/ClassProbes.java",
    "testreach/weaver/Finally.java",
    "testreach/weaver/HookCalls.java",
    "testreach/weaver/Instructions.java",
    "testreach/weaver/LineProbes.java",
    "testreach/weaver/Weaver.java",
    "tests.gradle",
];

/// HotSpot's optimizing compiler would spend a second on the weaver, which is done before that pays off. It gives up
/// at once under this limit, and leaves those methods to the quick compiler.
const FOR_RECORDING: [&str; 3] = [
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=option,org.objectweb.asm.*::*,intx,MaxNodeLimit,100",
    "-XX:CompileCommand=option,testreach.*::*,intx,MaxNodeLimit,100",
];

/// The options of a test JVM, beside the one that attaches the agent.
pub(super) fn compiler_options(request: &Request<'_>) -> &'static [&'static str] {
    if request.record { &FOR_RECORDING } else { &[] }
}

/// The compiled agent's folder.
#[derive(Default)]
pub(super) struct Agent {
    pub home: PathBuf,
}

impl Agent {
    pub fn install(request: &Request<'_>, supervisor: &mut Supervisor<'_>) -> Result<Agent, Halt> {
        let mut hash = Xxh3::new();
        FILES.iter().for_each(|(_, text)| hash.update(text.as_bytes()));
        let name = format!("agent-{:016x}", hash.digest());
        let user_cache = dirs::cache_dir().map(|cache| cache.join("testreach"));
        let cache = user_cache.filter(|cache| is_usable(cache, &name)).unwrap_or_else(|| request.state_dir.clone());
        let agent = Agent { home: cache.join(name) };
        if !agent.jar().is_file() {
            (supervisor.on_event)(Event::Step("Compiling the agent"));
            let draft = tempfile::tempdir_in(&cache).at(&cache)?;
            compile(draft.path(), request, supervisor)?;
            // Another run may have got there first, with the same result.
            let renamed = fs::rename(draft.path(), &agent.home);
            if !agent.jar().is_file() {
                renamed.at(&agent.home)?;
            }
        }
        Ok(agent)
    }

    pub fn jar(&self) -> PathBuf {
        self.home.join("agent.jar")
    }

    /// The folder with the launcher's classes.
    pub fn classes(&self) -> PathBuf {
        self.home.join("classes")
    }

    /// The JVM option that attaches the agent; `Settings.java` explains the roles.
    pub fn option(&self, role: &str, name: &str, run_dir: &Path) -> String {
        format!("-javaagent:{}={role},{name},{}", self.jar().display(), run_dir.display())
    }
}

fn is_usable(cache: &Path, agent_name: &str) -> bool {
    cache.join(agent_name).is_dir() || (fs::create_dir_all(cache).is_ok() && tempfile::tempfile_in(cache).is_ok())
}

fn compile(home: &Path, request: &Request<'_>, supervisor: &mut Supervisor<'_>) -> Result<(), Halt> {
    for (name, text) in FILES {
        let path = home.join(name);
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, text)).at(&path)?;
    }
    let asm = asm::find(request, home, supervisor)?;
    fs::copy(&asm, home.join("asm.jar")).at(&asm)?;
    fs::create_dir(home.join("classes")).at(home)?;

    // For Java 8, so that one build of it serves every JDK that a project's toolchains may pick.
    let mut javac = jdk_tool("javac");
    javac.current_dir(home).args([
        "-J-XX:TieredStopAtLevel=1",
        "-source",
        "8",
        "-target",
        "8",
        "-nowarn",
        "-proc:none",
    ]);
    javac.args(["-cp", "asm.jar", "-d", "classes"]);
    javac.args(FILES.iter().map(|(name, _)| name).filter(|name| name.ends_with(".java")));
    supervisor.run(javac, NEEDS_JDK)?.require_success("Compiling the agent")?;

    let mut jar = jdk_tool("jar");
    jar.current_dir(home).args(["cfm0", "agent.jar", "MANIFEST.MF", "-C", "classes", "testreach/agent"]);
    Ok(supervisor.run(jar, NEEDS_JDK)?.require_success("Packing the agent")?)
}

#[test]
fn every_file_of_the_agent_is_embedded() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("agent");
    let mut on_disk: Vec<String> = super::sources::files_under(&folder).map(|(name, _)| name).collect();
    let mut embedded: Vec<&str> = FILES.iter().map(|(name, _)| *name).collect();
    on_disk.sort();
    embedded.sort_unstable();
    assert_eq!(on_disk, embedded);
}
