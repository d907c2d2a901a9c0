//! Finds a jar of ASM 9 among the user's own, or has their build tool supply one, so that their mirrors apply.

use std::env;
use std::path::{Path, PathBuf};

use super::process::{Halt, Supervisor};
use super::sources::files_under;
use super::{JvmError, Request, Runner, gradle, junit, maven};

const MAVEN_COPY: [&str; 5] = [
    "--batch-mode",
    "--quiet",
    "--non-recursive",
    "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy",
    "-Dartifact=org.ow2.asm:asm:9.11.1",
];

/// `home` holds the agent's sources, and receives the jar if a tool has to supply it.
pub(super) fn find(request: &Request<'_>, home: &Path, supervisor: &mut Supervisor<'_>) -> Result<PathBuf, Halt> {
    let on_class_path = junit::libraries(request).unwrap_or_default();
    if let Some(jar) = newest(on_class_path).or_else(|| newest(downloaded_jars())) {
        return Ok(jar);
    }
    let mut suppliers = [Runner::Maven, Runner::Gradle];
    let module_of = |runner| request.layout.modules.iter().find(|module| request.runner_for(module.tool) == runner);
    suppliers.sort_by_key(|&runner| module_of(runner).is_none());
    let mut complaints = Vec::new();
    for supplier in suppliers {
        let folder = module_of(supplier).map_or(home.to_owned(), |module| request.folder(&module.build_dir));
        let given = request.program.as_deref().filter(|_| module_of(supplier).is_some());
        let program = if supplier == Runner::Maven { &maven::PROGRAM } else { &gradle::PROGRAM };
        let mut command = program.command(given, &folder);
        if supplier == Runner::Maven {
            command.args(MAVEN_COPY).arg(format!("-DoutputDirectory={}", home.display()));
        } else {
            command.args(gradle::script_options(&home.join("asm.gradle"), home)).args(["--quiet", "help"]);
        }
        match supervisor.run(command, program.advice) {
            Ok(exit) => complaints.push(exit.excerpt()),
            Err(Halt::Error(error)) => complaints.push(error.to_string()),
            Err(ended) => return Err(ended),
        }
        if let Some(jar) = newest(files_under(home).map(|(_, path)| path).collect()) {
            return Ok(jar);
        }
    }
    Err(JvmError::NoAsm(complaints.join("\n")).into())
}

/// The ASM jars in Maven's local repository and in Gradle's cache.
fn downloaded_jars() -> Vec<PathBuf> {
    let home = env::home_dir().unwrap_or_default();
    let gradle_home = env::var_os("GRADLE_USER_HOME").map_or(home.join(".gradle"), PathBuf::from);
    let folders =
        [home.join(".m2/repository/org/ow2/asm/asm"), gradle_home.join("caches/modules-2/files-2.1/org.ow2.asm/asm")];
    folders.iter().flat_map(|folder| files_under(folder)).map(|(_, path)| path).collect()
}

fn newest(files: Vec<PathBuf>) -> Option<PathBuf> {
    let minor_version = |file: &Path| -> Option<Vec<u32>> {
        let version = file.file_name()?.to_str()?.strip_prefix("asm-9.")?.strip_suffix(".jar")?;
        version.split('.').map(|number| number.parse().ok()).collect()
    };
    files.into_iter().filter_map(|file| Some((minor_version(&file)?, file))).max().map(|(_, file)| file)
}

#[test]
fn only_the_core_jar_of_asm_9_counts() {
    let names = ["asm-9.9.jar", "asm-9.10.1.jar", "asm-9.11-sources.jar", "asm-tree-9.12.jar", "asm-5.2.jar"];
    assert_eq!(newest(names.map(PathBuf::from).to_vec()), Some("asm-9.10.1.jar".into()));
}
