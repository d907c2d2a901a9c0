//! Compiles each module's main and test sources, in dependency order and only when they or their inputs have changed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, iter};

use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::join;
use crate::jvm::error::At;
use crate::jvm::process::{Halt, NEEDS_JDK, jdk_tool};
use crate::jvm::rows::Rows;
use crate::jvm::session::Session;
use crate::jvm::sources::files_under;
use crate::jvm::{Event, JvmError, Request};
use crate::layout::ModuleId;

pub(super) struct Build<'a> {
    request: &'a Request<'a>,
    libraries: Vec<PathBuf>,
    folder: PathBuf,
}

/// One module's main or test sources.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Unit {
    module: ModuleId,
    is_test: bool,
}

impl<'a> Build<'a> {
    pub fn new(request: &'a Request<'a>, libraries: Vec<PathBuf>) -> Self {
        Build { request, libraries, folder: request.state_dir.join("classes") }
    }

    /// Keeps other runs from compiling over the classes until the result is dropped.
    pub fn lock(&self) -> Result<File, JvmError> {
        let path = self.folder.join("lock");
        let file = fs::create_dir_all(&self.folder).and_then(|()| File::create(&path)).at(&path)?;
        file.lock().at(&path)?;
        Ok(file)
    }

    pub fn test_output(&self, module: ModuleId) -> PathBuf {
        self.output(Unit { module, is_test: true })
    }

    pub fn class_path(&self, module: ModuleId, is_test: bool) -> Vec<PathBuf> {
        let unit = Unit { module, is_test };
        self.path_of(iter::once(unit).chain(self.inputs(unit)))
    }

    pub fn compile(&self, modules: Vec<ModuleId>, session: &mut Session<'_>, run_dir: &Path) -> Result<(), Halt> {
        let mut order = Vec::new();
        let mut visited = BTreeSet::new();
        for module in modules {
            self.visit(Unit { module, is_test: true }, &mut visited, &mut order);
        }
        let mut calls = Rows::default();
        let mut fingerprints = BTreeMap::new();
        let mut stamps = Vec::new();
        for unit in order {
            let sources = self.sources(unit);
            let fingerprint = self.fingerprint(unit, &sources, &fingerprints)?;
            fingerprints.insert(unit, fingerprint);
            let output = self.output(unit);
            let stamp = output.join(format!(".compiled-{fingerprint:016x}"));
            if !stamp.is_file() {
                if output.exists() {
                    fs::remove_dir_all(&output).at(&output)?;
                }
                fs::create_dir_all(&output).at(&output)?;
                if !sources.is_empty() {
                    calls.push(self.compiler_call(unit, &sources)?.iter().map(String::as_str));
                }
                stamps.push(stamp);
            }
        }
        if !calls.is_empty() {
            (session.supervisor.on_event)(Event::Step("Compiling"));
            let calls_file = run_dir.join("compile");
            calls.save(&calls_file)?;
            let mut java = jdk_tool("java");
            java.current_dir(&self.request.root);
            java.env("CLASSPATH", join(self.libraries.iter().cloned().chain([session.agent.classes()]))?);
            java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xss4m", "testreach.launcher.Compile"]);
            java.arg(calls_file);
            session.supervisor.run(java, NEEDS_JDK)?.require_success("Compiling")?;
        }
        Ok(stamps.iter().try_for_each(|stamp| fs::write(stamp, "").at(stamp))?)
    }

    fn visit(&self, unit: Unit, visited: &mut BTreeSet<Unit>, order: &mut Vec<Unit>) {
        if visited.insert(unit) {
            self.inputs(unit).into_iter().for_each(|input| self.visit(input, visited, order));
            order.push(unit);
        }
    }

    /// What a unit can use, nearest first. Tests also get the tests of the modules that they use, which may hold fixtures.
    fn inputs(&self, unit: Unit) -> Vec<Unit> {
        let mut used = self.dependencies(unit.module);
        let main = |&module: &ModuleId| Unit { module, is_test: false };
        if !unit.is_test {
            // Modules can only use each other where one of them does so in its tests.
            used.retain(|&module| !self.uses_in_return(module, unit.module) || self.goes_first(module, unit.module));
            return used.iter().map(main).collect();
        }
        let upstream = used.iter().filter(|&&module| !self.uses_in_return(module, unit.module));
        let fixtures = upstream.map(|&module| Unit { module, is_test: true });
        iter::once(&unit.module).chain(&used).map(main).chain(fixtures).collect()
    }

    /// Direct ones first.
    fn dependencies(&self, module: ModuleId) -> Vec<ModuleId> {
        let mut reached = vec![module];
        let mut next = 0;
        while let Some(&user) = reached.get(next) {
            for &used in &self.request.layout.modules[user as usize].dependencies {
                if !reached.contains(&used) {
                    reached.push(used);
                }
            }
            next += 1;
        }
        reached.split_off(1)
    }

    fn uses_in_return(&self, used: ModuleId, user: ModuleId) -> bool {
        self.request.layout.sees(used, user) && self.dependencies(used).contains(&user)
    }

    /// Of two modules that use each other, the one whose packages the other's main sources name.
    fn goes_first(&self, used: ModuleId, user: ModuleId) -> bool {
        let sources = |module| self.sources(Unit { module, is_test: false });
        let types: Vec<String> =
            sources(used).keys().filter_map(|name| Some(name.rsplit_once('.')?.0.replace('/', "."))).collect();
        let mut texts = sources(user).into_values().filter_map(|path| fs::read(path).ok());
        texts.any(|text| types.iter().any(|name| memchr::memmem::find(&text, name.as_bytes()).is_some()))
    }

    fn output(&self, unit: Unit) -> PathBuf {
        let dir = &self.request.layout.modules[unit.module as usize].dir;
        let name = format!("{:08x}", xxh3_64(dir.as_bytes()) as u32);
        self.folder.join(name).join(if unit.is_test { "test" } else { "main" })
    }

    fn roots(&self, unit: Unit, is_resources: bool) -> impl Iterator<Item = PathBuf> {
        let roots = self.request.layout.modules[unit.module as usize].source_roots.iter();
        let own = roots.filter(move |root| root.is_test == unit.is_test && root.is_resources == is_resources);
        own.map(|root| self.request.folder(&root.dir))
    }

    fn path_of(&self, units: impl IntoIterator<Item = Unit>) -> Vec<PathBuf> {
        let folders = units.into_iter().flat_map(|unit| iter::once(self.output(unit)).chain(self.roots(unit, true)));
        folders.filter(|folder| folder.is_dir()).chain(self.libraries.iter().cloned()).collect()
    }

    /// By their names in their roots. Where roots repeat a name, as in a multi-release layout, the first counts.
    fn sources(&self, unit: Unit) -> BTreeMap<String, PathBuf> {
        let layout = self.request.layout;
        let all_roots: Vec<PathBuf> = layout
            .modules
            .iter()
            .flat_map(|module| &module.source_roots)
            .map(|root| self.request.folder(&root.dir))
            .collect();
        let mut sources = BTreeMap::new();
        for root in self.roots(unit, false) {
            let inner: Vec<&PathBuf> =
                all_roots.iter().filter(|other| **other != root && other.starts_with(&root)).collect();
            for (name, path) in files_under(&root) {
                let is_source =
                    (name.ends_with(".java") || name.ends_with(".groovy")) && !name.ends_with("module-info.java");
                if is_source && !inner.iter().any(|other| path.starts_with(other)) {
                    sources.entry(name).or_insert(path);
                }
            }
        }
        sources
    }

    /// Covers the resources too: they name processors, transforms and extension modules.
    fn fingerprint(
        &self,
        unit: Unit,
        sources: &BTreeMap<String, PathBuf>,
        known: &BTreeMap<Unit, u64>,
    ) -> Result<u64, JvmError> {
        let mut hash = Xxh3::new();
        let jdk = ["JAVA_HOME", "PATH"].map(env::var_os);
        let inputs: Vec<_> = self.inputs(unit).iter().map(|input| known.get(input)).collect();
        let modified = |path: &PathBuf| path.metadata().and_then(|metadata| metadata.modified()).ok();
        let libraries: Vec<_> = self.libraries.iter().map(|path| (path, modified(path))).collect();
        hash.update(format!("{jdk:?} {inputs:?} {libraries:?}").as_bytes());
        let resources: Vec<PathBuf> = self.roots(unit, true).map(|root| root.join("META-INF")).collect();
        let descriptors = resources.iter().flat_map(|folder| files_under(folder)).map(|(_, path)| path);
        for path in sources.values().cloned().chain(descriptors) {
            hash.update(path.as_os_str().as_encoded_bytes());
            hash.update(&xxh3_64(&fs::read(&path).at(&path)?).to_le_bytes());
        }
        Ok(hash.digest())
    }

    fn compiler_call(&self, unit: Unit, sources: &BTreeMap<String, PathBuf>) -> Result<Vec<String>, JvmError> {
        // Without the unit's own resources, which may announce a processor or transform that is still to be compiled.
        let class_path = join(self.path_of(self.inputs(unit)))?;
        let output = self.output(unit).display().to_string();
        let has = |extension| sources.keys().any(|name| name.ends_with(extension));
        let joint_processors = format!("-Jprocessorpath={class_path}");
        let mut call = match (has(".groovy"), has(".java")) {
            (false, _) => {
                vec!["javac", "-g", "-parameters", "-nowarn", "-implicit:none", "-processorpath", &class_path]
            }
            (true, false) => vec!["groovyc"],
            (true, true) => {
                vec!["groovyc", "-j", "-Fg", "-Fparameters", "-Fnowarn", "-Jencoding=UTF-8", &joint_processors]
            }
        };
        call.push(if has(".groovy") { "--encoding" } else { "-encoding" });
        call.extend(["UTF-8", "-cp", &class_path, "-d", &output]);
        let files = sources.values().map(|path| path.display().to_string());
        Ok(call.into_iter().map(String::from).chain(files).collect())
    }
}
