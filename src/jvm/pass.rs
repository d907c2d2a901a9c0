//! One start of one build, and what the agent is told about it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::rows::Rows;
use super::{JvmError, Request, Runner, Tests, maven, sources};
use crate::layout::Module;
use crate::suite::TestId;

/// The module of a wanted test that any module may run.
pub(super) const ANY_MODULE: &str = "";

#[derive(Clone, Debug)]
pub(super) struct Pass {
    pub runner: Runner,
    /// The folder in which the build starts.
    pub build_dir: String,
    pub tests: Tests,
    /// The modules to compile whether or not their tests run.
    pub compiled: BTreeSet<String>,
    /// Whether the build may be kept from loading the classes that have no wanted test.
    pub may_narrow: bool,
}

impl Pass {
    /// One pass for each build that has something to do. A repository can hold several.
    pub fn plan(request: &Request<'_>) -> Result<Vec<Pass>, JvmError> {
        let layout = request.layout;
        let module = |dir: &str| match layout.module_at(dir) {
            Some(id) => Ok(&layout.modules[id as usize]),
            None => Err(JvmError::UnknownModule(dir.to_owned())),
        };
        let mut passes = BTreeMap::new();
        match &request.tests {
            Tests::All => {
                let has_tests = |module: &&Module| module.source_roots.iter().any(|root| root.is_test);
                for module in layout.modules.iter().filter(has_tests) {
                    Pass::of(module, request, &mut passes).tests = Tests::All;
                }
            }
            Tests::Only(tests) => {
                for test in tests {
                    if let Tests::Only(wanted) = &mut Pass::of(module(&test.module)?, request, &mut passes).tests {
                        wanted.push(test.clone());
                    }
                }
            }
        }
        for dir in &request.compile_modules {
            let module = module(dir)?;
            // The top of a repository need not be a build.
            if !module.source_roots.is_empty() || request.runner_for(module.tool) != Runner::Junit {
                Pass::of(module, request, &mut passes).compiled.insert(dir.clone());
            }
        }
        Ok(passes.into_values().collect())
    }

    fn of<'a>(
        module: &Module,
        request: &Request<'_>,
        passes: &'a mut BTreeMap<(Runner, String), Pass>,
    ) -> &'a mut Pass {
        let runner = request.runner_for(module.tool);
        let build_dir = if runner == Runner::Junit { ".".to_owned() } else { module.build_dir.clone() };
        passes.entry((runner, build_dir.clone())).or_insert(Pass {
            runner,
            build_dir,
            tests: Tests::Only(Vec::new()),
            compiled: BTreeSet::new(),
            may_narrow: true,
        })
    }

    /// The tests that were named; none when all run.
    pub fn wanted(&self) -> &[TestId] {
        match &self.tests {
            Tests::All => &[],
            Tests::Only(tests) => tests,
        }
    }

    /// The modules whose tests run, or `None` for all.
    pub fn tested_modules(&self) -> Option<BTreeSet<&str>> {
        let modules: BTreeSet<&str> = self.wanted().iter().map(|test| test.module.as_str()).collect();
        (self.tests != Tests::All && !modules.contains(ANY_MODULE)).then_some(modules)
    }

    pub fn tasks<'a>(&self, request: &'a Request<'_>) -> Vec<&'a str> {
        let tasks = request.tasks_or_default();
        if self.runner == Runner::Maven { tasks.into_iter().map(maven::task_of).collect() } else { tasks }
    }

    /// Writes the file that `Settings.java` reads.
    pub fn write_settings(&self, request: &Request<'_>, agent_home: &Path, run_dir: &Path) -> Result<(), JvmError> {
        let mut rows = Rows::default();
        rows.push(["home", &agent_home.to_string_lossy()]);
        rows.push(["root", &request.root.to_string_lossy()]);
        let flags = [("record", request.record), ("everything", self.tests == Tests::All), ("narrow", self.may_narrow)];
        flags.into_iter().filter(|(_, is_set)| *is_set).for_each(|(flag, _)| rows.push([flag]));
        self.tasks(request).into_iter().for_each(|task| rows.push(["task", task]));
        request.service_port.iter().for_each(|port| rows.push(["service", &port.to_string()]));
        request.tags.iter().for_each(|tag| rows.push(["tag", tag]));
        for module in &request.layout.modules {
            rows.push(["module", &module.dir]);
            for root in module.source_roots.iter().filter(|root| !root.is_resources) {
                sources::files_under(&request.folder(&root.dir)).for_each(|(name, _)| rows.push(["source", &name]));
            }
        }
        self.wanted().iter().for_each(|test| rows.push(["test", &test.module, &test.class, &test.method]));
        rows.save(&run_dir.join("settings"))
    }
}
