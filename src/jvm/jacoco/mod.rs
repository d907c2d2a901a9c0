//! Has JaCoCo's own library tell which lines its probes stand for.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use roaring::RoaringBitmap;

use super::error::At;
use super::process::{Halt, NEEDS_JDK, Supervisor, jdk_tool};
use super::sources::files_under;
use super::{JvmError, Request, Runner, gradle, junit, maven};
use crate::map::foreign::{ClassLines, ClassProbes};

const FILES: [(&str, &str); 3] = [
    ("ProbeLines.java", include_str!("ProbeLines.java")),
    ("fetch.xml", include_str!("fetch.xml")),
    ("fetch.gradle", include_str!("fetch.gradle")),
];

/// Each jar's group, its name, and the first release that reads the classes of Java 25.
const JARS: [(&str, &str, &[u32]); 4] = [
    ("org.jacoco", "org.jacoco.core", &[0, 8, 14]),
    ("org.ow2.asm", "asm", &[9, 9]),
    ("org.ow2.asm", "asm-commons", &[9, 9]),
    ("org.ow2.asm", "asm-tree", &[9, 9]),
];

/// Gives an entry for each of `classes`, `None` where no class file has its name. They are looked for in
/// `class_folders`, which may be jars, or else where the builds put them.
pub fn lines(
    request: &Request<'_>,
    classes: &[ClassProbes],
    class_folders: &[PathBuf],
) -> Result<Vec<Option<ClassLines>>, JvmError> {
    if let Some(missing) = class_folders.iter().find(|folder| !folder.exists()) {
        return Err(JvmError::MissingJar(missing.clone()));
    }
    let scratch = tempfile::Builder::new().prefix("import-").tempdir_in(&request.state_dir).at(&request.state_dir)?;
    let home = scratch.path();
    let folders = if class_folders.is_empty() { build_outputs(request) } else { class_folders.to_vec() };
    let folders: String = folders.iter().map(|folder| format!("{}\n", folder.display())).collect();
    let probes: String = classes.iter().map(row).collect();
    for (name, text) in FILES.into_iter().chain([("folders", &folders[..]), ("probes", &probes[..])]) {
        fs::write(home.join(name), text).at(home)?;
    }
    match analyze(request, home, &mut Supervisor::new(&mut |_| {}, None)) {
        Ok(()) => {}
        Err(Halt::Error(error)) => return Err(error),
        Err(Halt::Ended(_)) => return Err(JvmError::Build { step: "JaCoCo".into(), output: "interrupted".into() }),
    }
    Ok(fs::read_to_string(home.join("lines")).at(home)?.lines().map(parse).collect())
}

fn build_outputs(request: &Request<'_>) -> Vec<PathBuf> {
    let of_module = |dir: &str| {
        ["target/classes", "target/test-classes", "build/classes"]
            .map(|output| request.folder(&format!("{dir}/{output}")))
    };
    let all = request.layout.modules.iter().flat_map(|module| of_module(&module.dir));
    all.chain([request.state_dir.join("classes")]).filter(|folder| folder.is_dir()).collect()
}

fn row(ClassProbes { name, id, probe_count, groups }: &ClassProbes) -> String {
    let numbers = |probes: &[usize]| probes.iter().map(usize::to_string).collect::<Vec<_>>().join(" ");
    let groups: String = groups.iter().map(|(probes, _)| format!("\t{}", numbers(probes))).collect();
    format!("{}\t{id}\t{probe_count}{groups}\n", name.replace(char::is_control, "?"))
}

fn parse(row: &str) -> Option<ClassLines> {
    let mut fields = row.split('\t');
    let source = fields.next().filter(|source| !source.is_empty())?.into();
    let mut sets = fields.map(|lines| lines.split(' ').flat_map(str::parse::<u32>).collect::<RoaringBitmap>());
    Some(ClassLines { source, lines: sets.next().map(|coverable| (coverable, sets.collect())) })
}

fn analyze(request: &Request<'_>, home: &Path, supervisor: &mut Supervisor<'_>) -> Result<(), Halt> {
    let entries = find_jars(request, home, supervisor)?.into_iter().chain([home.to_owned()]);
    let class_path = env::join_paths(entries).map_err(std::io::Error::other).at(home)?;
    let mut javac = jdk_tool("javac");
    javac.args(["-J-XX:TieredStopAtLevel=1", "-proc:none", "-cp"]).arg(&class_path).arg(home.join(FILES[0].0));
    supervisor.run(javac, NEEDS_JDK)?.require_success("Compiling against JaCoCo")?;
    let mut java = jdk_tool("java");
    java.args(["-XX:+UseSerialGC", "-cp"]).arg(&class_path).arg("ProbeLines").arg(home);
    Ok(supervisor.run(java, NEEDS_JDK)?.require_success("Reading the class files with JaCoCo")?)
}

/// The jars come from the class path, the user's caches, or their own Maven or Gradle, so that mirrors apply.
fn find_jars(request: &Request<'_>, home: &Path, supervisor: &mut Supervisor<'_>) -> Result<Vec<PathBuf>, Halt> {
    let user = env::home_dir().unwrap_or_default();
    let gradle_home = env::var_os("GRADLE_USER_HOME").map_or(user.join(".gradle"), PathBuf::from);
    let find = |&(group, name, oldest): &(&str, &str, &[u32])| {
        let folders = [
            user.join(".m2/repository").join(group.replace('.', "/")).join(name),
            gradle_home.join("caches/modules-2/files-2.1").join(group).join(name),
            home.to_owned(),
        ];
        let stored = folders.iter().flat_map(|folder| files_under(folder)).map(|(_, path)| path);
        let version = |file: &Path| -> Option<Vec<u32>> {
            let version = file.file_name()?.to_str()?.strip_prefix(name)?.strip_prefix('-')?.strip_suffix(".jar")?;
            version.split('.').take(3).map(|number| number.parse().ok()).collect()
        };
        let files = junit::libraries(request).unwrap_or_default().into_iter().chain(stored);
        let newest = files.filter_map(|file| Some((version(&file)?, file))).max();
        newest.filter(|(version, _)| version[..] >= *oldest).map(|(_, file)| file)
    };
    let all = || JARS.iter().map(find).collect::<Option<Vec<PathBuf>>>();
    let build_of = |runner| request.layout.modules.iter().find(|module| request.runner_for(module.tool) == runner);
    let mut suppliers = [Runner::Maven, Runner::Gradle];
    suppliers.sort_by_key(|&runner| build_of(runner).is_none());
    let mut output = "Put org.jacoco.core 0.8.14 or later, asm, asm-commons and asm-tree in CLASSPATH.".to_owned();
    for supplier in suppliers.into_iter().take_while(|_| all().is_none()) {
        let folder = build_of(supplier).map_or(home.to_owned(), |module| request.folder(&module.build_dir));
        let program = if supplier == Runner::Maven { &maven::PROGRAM } else { &gradle::PROGRAM };
        let mut command = program.command(None, &folder);
        if supplier == Runner::Maven {
            command
                .args(["--batch-mode", "--quiet", "dependency:copy-dependencies", "--file"])
                .arg(home.join("fetch.xml"));
        } else {
            command.args(gradle::script_options(&home.join("fetch.gradle"), home)).args(["--quiet", "help"]);
        }
        output += &match supervisor.run(command, program.advice) {
            Ok(exit) => format!("\n{}", exit.excerpt()),
            Err(Halt::Error(error)) => format!("\n{error}"),
            Err(ended) => return Err(ended),
        };
    }
    Ok(all().ok_or(JvmError::Build { step: "Getting JaCoCo's library".into(), output })?)
}
