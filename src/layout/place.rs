//! Gives each path its module and its role.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::patterns::PathPatterns;
use super::rules::RULES;
use super::{Config, ModuleId, paths};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub module: ModuleId,
    pub role: Role,
    /// The length of the source or resource root's path with its slash; 0 if there is none or it is `.`.
    pub root_len: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Role {
    /// Java, Groovy, Kotlin or Scala under a source root.
    Source { is_test: bool },
    /// A file on the class path. It affects the tests that can read it.
    Resource,
    /// A file that steers the build; see [`super::build_impact`].
    BuildLogic,
    /// Documentation and the like. It affects only the tests that read it.
    Inert,
    /// The user's rule: it affects nothing.
    Ignored,
    /// The user's rule: it affects every test.
    Everything,
    /// Unexplained, or an input of the build. It affects its module and those downstream.
    Other,
}

/// What the files below a folder are.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Content {
    Sources {
        is_test: bool,
    },
    /// A root that was guessed, or is a module's own folder: only its source files belong to it.
    LooseSources {
        is_test: bool,
    },
    Resources,
    BuildLogic,
    /// Another project, kept as test data.
    Fixture,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Folder {
    module: Option<ModuleId>,
    content: Option<(Content, ModuleId)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Places {
    folders: FxHashMap<String, Folder>,
    /// The number of names in the longest key of `folders`.
    depth: usize,
    /// Files and folders that the build itself reads, or that a symbolic link leads to.
    pub build_inputs: BTreeSet<String>,
    run_all: PathPatterns,
    ignore: PathPatterns,
    tied: PathPatterns,
}

/// The innermost module and claimed folder around a path, each with the length of its prefix.
pub(super) struct Surroundings {
    pub module: ModuleId,
    pub module_len: usize,
    pub content: Option<(Content, ModuleId, usize)>,
}

impl Places {
    pub fn new(config: &Config) -> Self {
        let tied: Vec<String> = config.ties.iter().flat_map(|tie| tie.files.written()).cloned().collect();
        Self {
            folders: FxHashMap::default(),
            depth: 0,
            build_inputs: BTreeSet::new(),
            run_all: config.run_all.clone(),
            ignore: config.ignore.clone(),
            tied: tied.into(),
        }
    }

    fn folder(&mut self, dir: &str) -> &mut Folder {
        self.depth = self.depth.max(dir.split('/').count());
        self.folders.entry(dir.to_owned()).or_default()
    }

    pub fn set_module(&mut self, dir: &str, module: ModuleId) {
        self.folder(dir).module = Some(module);
    }

    pub fn set_content(&mut self, dir: &str, content: Content, owner: ModuleId) {
        self.folder(dir).content = Some((content, owner));
    }

    pub fn module_at(&self, dir: &str) -> Option<ModuleId> {
        self.folders.get(dir)?.module
    }

    pub fn content_at(&self, dir: &str) -> Option<(Content, ModuleId)> {
        self.folders.get(dir)?.content
    }

    /// The innermost module that is or holds this file or folder.
    pub fn module_of(&self, path: &str) -> ModuleId {
        self.module_at(path).unwrap_or_else(|| self.surroundings(path).module)
    }

    pub fn surroundings(&self, path: &str) -> Surroundings {
        let is_source = paths::has_source_extension(path);
        let mut found = Surroundings { module: 0, module_len: 0, content: None };
        let folders = memchr::memchr_iter(b'/', path.as_bytes()).take(self.depth).map(|end| (&path[..end], end + 1));
        for (dir, len) in std::iter::once((".", 0)).chain(folders) {
            let Some(folder) = self.folders.get(dir) else { continue };
            if let Some(module) = folder.module {
                found = Surroundings { module, module_len: len, content: None };
            }
            match folder.content {
                Some((Content::LooseSources { .. }, _)) if !is_source => {}
                Some((content, owner)) => found.content = Some((content, owner, len)),
                None => {}
            }
        }
        found
    }

    pub fn user_rule(&self, path: &str) -> Option<Role> {
        if self.run_all.matches(path) {
            Some(Role::Everything)
        } else {
            self.ignore.matches(path).then_some(Role::Ignored)
        }
    }

    pub fn place(&self, path: &str) -> Place {
        let mut place = self.place_by_default(path);
        place.role = match place.role {
            source @ Role::Source { .. } => source,
            // A tie explains the file: it selects the tied tests and those that read it.
            Role::Other if self.tied.matches(path) => self.user_rule(path).unwrap_or(Role::Inert),
            role => self.user_rule(path).unwrap_or(role),
        };
        place
    }

    pub fn place_by_default(&self, path: &str) -> Place {
        let Surroundings { module, module_len, content } = self.surroundings(path);
        let in_module = &path[module_len..];
        let rootless = |role| Place { module, role, root_len: 0 };
        let Some((content, owner, root_len)) = content else {
            return rootless(self.role_outside_roots(path, in_module));
        };
        let rooted = |role| Place { module: owner, role, root_len };
        let in_root = &path[root_len..];
        match content {
            Content::LooseSources { .. } if RULES.files.build.matches(in_module) => rootless(Role::BuildLogic),
            Content::Sources { is_test } | Content::LooseSources { is_test } if paths::has_source_extension(path) => {
                rooted(Role::Source { is_test })
            }
            Content::Sources { .. } if RULES.files.javadoc.matches(in_root) => rooted(Role::Inert),
            Content::Sources { .. } if paths::file_name(path) == "lombok.config" => rooted(Role::BuildLogic),
            Content::Sources { .. } if RULES.files.compiled.matches(paths::file_name(path)) => rooted(Role::Other),
            Content::Sources { .. } | Content::LooseSources { .. } | Content::Resources => {
                rooted(if self.is_build_input(path) { Role::Other } else { Role::Resource })
            }
            Content::BuildLogic
                if !in_root.contains("src/") && self.role_outside_roots(path, in_root) == Role::Inert =>
            {
                rootless(Role::Inert)
            }
            Content::BuildLogic => rootless(Role::BuildLogic),
            Content::Fixture => rootless(Role::Other),
        }
    }

    fn role_outside_roots(&self, path: &str, in_module: &str) -> Role {
        let rules = &RULES.files;
        let feeds_generator = || self.is_build_input(path) && rules.generator_inputs.matches(paths::file_name(path));
        if rules.build.matches(in_module) {
            Role::BuildLogic
        } else if (rules.inert_folders.matches(in_module) && !feeds_generator())
            || (rules.inert.matches(in_module) && !rules.not_inert.matches(in_module))
        {
            Role::Inert
        } else {
            Role::Other
        }
    }

    fn is_build_input(&self, path: &str) -> bool {
        !self.build_inputs.is_empty()
            && std::iter::once(path).chain(paths::ancestors(path)).any(|path| self.build_inputs.contains(path))
    }
}
