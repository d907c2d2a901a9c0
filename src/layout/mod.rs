//! Turns build files into modules, source roots and file rules, without running the build.
//!
//! Every path has a module and a role. What is not understood widens: an unknown dependency makes modules see each
//! other, an unknown edit to a build file affects all that the file configures, and an unknown file is `Other`.

mod config;
mod draft;
mod gradle;
mod impact;
mod infer;
mod maven;
mod paths;
mod patterns;
mod place;
mod pluggy;
mod rules;
#[cfg(test)]
mod tests;
mod visibility;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub use config::{Config, ConfigError};
pub use impact::{BuildImpact, build_impact};
pub use patterns::TestPatterns;
pub use place::{Place, Role};

use crate::repo::{Entry, Snapshot};
use draft::Draft;

/// A position in [`Layout::modules`]. Two layouts may number one module differently; its `dir` identifies it.
pub type ModuleId = u32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// The first is the project's own folder, `.`.
    pub modules: Vec<Module>,
    /// Why every module is taken to use every other, if so.
    pub not_understood: Option<String>,
    /// Whether some setting makes JUnit's per-class lifecycle the default.
    pub shares_test_instances: bool,
    visibility: visibility::Visibility,
    places: place::Places,
    /// The files whose content was read.
    inputs: BTreeSet<String>,
    /// For each Maven property, whether its value can reach a test.
    live_properties: BTreeMap<String, bool>,
    gradle: gradle::Usage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Module {
    /// `.` for the project's own folder.
    pub dir: String,
    /// Maven's artifact id, Gradle's project path (`:a:b`), pluggy's name, or else the folder.
    pub name: String,
    /// Maven, where a folder has both a POM and a Gradle script.
    pub tool: BuildTool,
    pub source_roots: Vec<Root>,
    /// The modules that it uses directly, in any scope.
    pub dependencies: Vec<ModuleId>,
    /// The folder in which the build that includes this module is started.
    pub build_dir: String,
    /// The module whose POM is this one's parent.
    parent: Option<ModuleId>,
    /// `None` when any class may run.
    class_filters: Option<Vec<maven::ClassFilter>>,
    /// Whether its build files or filtered files hand the project's version to its code or tests.
    shows_version: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BuildTool {
    Maven,
    Gradle,
    Pluggy,
    Plain,
}

/// A folder whose subfolders are packages, or whose files are on the class path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Root {
    /// Relative to the project.
    pub dir: String,
    pub is_test: bool,
    pub is_resources: bool,
}

impl Layout {
    /// `read` gives a file's content, or `None` if it cannot be had.
    pub fn read(snapshot: &Snapshot, read: &(dyn Fn(&Entry) -> Option<Vec<u8>> + Sync), config: &Config) -> Layout {
        let mut draft = Draft::new(snapshot, read, config);
        let live_properties = maven::read(&mut draft);
        let gradle = gradle::read(&mut draft);
        pluggy::read(&mut draft);
        draft.claim_declared_roots(config);
        infer::claim_remaining_roots(&mut draft);
        draft.finish(live_properties, gradle)
    }

    /// Whether an edit to this file can change the layout. Adding or removing any file can.
    pub fn depends_on(&self, path: &str) -> bool {
        path == Config::FILE_NAME || self.inputs.contains(path)
    }

    /// Whether code or tests of `user` can use `used`. Reflexive and transitive.
    pub fn sees(&self, user: ModuleId, used: ModuleId) -> bool {
        self.not_understood.is_some() || self.visibility.sees(user, used)
    }

    /// Whether both have the same modules under the same numbers, and those see the same others.
    pub fn has_same_modules(&self, other: &Layout) -> bool {
        self.modules.iter().map(|module| &module.dir).eq(other.modules.iter().map(|module| &module.dir))
            && (&self.not_understood, &self.visibility) == (&other.not_understood, &other.visibility)
    }

    /// The module in a folder.
    pub fn module_at(&self, dir: &str) -> Option<ModuleId> {
        self.places.module_at(dir)
    }

    /// The module and role of any path, whether or not it exists.
    ///
    /// A source file is always a [`Role::Source`], so that it stays in the graph: ask [`Layout::user_rule`] what a
    /// change to it selects.
    pub fn place(&self, path: &str) -> Place {
        self.places.place(path)
    }

    /// [`Role::Everything`] or [`Role::Ignored`], if `testreach.toml` says so of this path.
    pub fn user_rule(&self, path: &str) -> Option<Role> {
        self.places.user_rule(path)
    }

    /// False only when the build's patterns never pick this class. A suite that is picked may still run it.
    pub fn may_run_class(&self, module: ModuleId, binary_class_name: &str) -> bool {
        let filters = self.modules[module as usize].class_filters.as_ref();
        filters.is_none_or(|filters| filters.iter().any(|filter| filter.accepts(binary_class_name)))
    }

    /// Whether libraries load this resource although no code names it.
    pub fn is_read_by_convention(&self, path: &str) -> bool {
        rules::RULES.files.read_by_convention.matches(&path[self.place(path).root_len..])
    }

    /// The modules in a folder and below it.
    fn modules_within(&self, dir: &str) -> Vec<ModuleId> {
        modules_within(&self.modules, dir)
    }
}

fn modules_within(modules: &[Module], dir: &str) -> Vec<ModuleId> {
    (0..).zip(modules).filter(|(_, module)| paths::contains(dir, &module.dir)).map(|(id, _)| id).collect()
}
