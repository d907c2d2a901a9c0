//! The layout while the readers of each build tool fill it in.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::place::{Content, Places};
use super::rules::RULES;
use super::visibility::Visibility;
use super::{BuildTool, Config, Layout, Module, ModuleId, Role, Root, gradle, modules_within, paths};
use crate::repo::{Entry, Snapshot};

type Reader<'a> = &'a (dyn Fn(&Entry) -> Option<Vec<u8>> + Sync);

pub(super) struct Draft<'a> {
    pub snapshot: &'a Snapshot,
    pub modules: Vec<Module>,
    pub places: Places,
    read: Reader<'a>,
    inputs: BTreeSet<String>,
    shares_test_instances: AtomicBool,
    not_understood: Option<String>,
    /// Claimed once all modules are known.
    declared_roots: Vec<(ModuleId, Root)>,
    named_paths: BTreeSet<(ModuleId, String)>,
    uses_any: BTreeSet<ModuleId>,
}

impl<'a> Draft<'a> {
    pub fn new(snapshot: &'a Snapshot, read: Reader<'a>, config: &Config) -> Self {
        let mut draft = Draft {
            snapshot,
            modules: Vec::new(),
            places: Places::new(config),
            read,
            inputs: BTreeSet::new(),
            shares_test_instances: AtomicBool::new(false),
            not_understood: None,
            declared_roots: Vec::new(),
            named_paths: BTreeSet::new(),
            uses_any: BTreeSet::new(),
        };
        draft.add_module(".", BuildTool::Plain, ".", ".");
        draft
    }

    /// The paths of the files with one of these names.
    pub fn files_named(&self, names: &[&str]) -> Vec<&'a str> {
        let paths = self.snapshot.entries().iter().map(|entry| entry.path.as_str());
        paths.filter(|path| names.iter().any(|name| path.ends_with(name) && paths::file_name(path) == *name)).collect()
    }

    pub fn is_folder(&self, dir: &str) -> bool {
        !self.snapshot.under(dir).is_empty()
    }

    /// Whether a folder with a build file lies where another project keeps its test data.
    pub fn looks_like_fixture(&self, dir: &str) -> bool {
        RULES.files.fixtures.matches(dir)
    }

    pub fn text(&mut self, path: &str) -> Option<String> {
        self.parse_all(&[path], str::to_owned).pop().flatten()
    }

    /// Reads and parses files in parallel; `None` for one that is absent or cannot be read.
    pub fn parse_all<T: Send>(&mut self, files: &[&str], parse: impl Fn(&str) -> T + Sync) -> Vec<Option<T>> {
        self.inputs.extend(files.iter().map(|&path| path.to_owned()));
        let (snapshot, read) = (self.snapshot, self.read);
        let parse = |path: &&str| {
            let text = paths::text_of(&read(snapshot.get(path)?)?);
            // A build can pass the setting on in many ways, so any mention counts.
            if text.contains("lifecycle.default") && text.to_ascii_lowercase().contains("per_class") {
                self.shares_test_instances.store(true, Ordering::Relaxed);
            }
            Some(parse(&text))
        };
        files.par_iter().map(parse).collect()
    }

    /// The module in a folder. Where two tools build one folder, the first names it and either may run its tests.
    pub fn add_module(&mut self, dir: &str, tool: BuildTool, name: &str, build_dir: &str) -> ModuleId {
        let module = Module {
            dir: dir.to_owned(),
            name: name.to_owned(),
            tool,
            source_roots: Vec::new(),
            dependencies: Vec::new(),
            build_dir: build_dir.to_owned(),
            parent: None,
            class_filters: None,
            shows_version: false,
        };
        let Some(id) = self.places.module_at(dir) else {
            let id = self.modules.len() as ModuleId;
            self.places.set_module(dir, id);
            self.modules.push(module);
            return id;
        };
        match &mut self.modules[id as usize] {
            known if known.tool == BuildTool::Plain => *known = module,
            known => known.class_filters = None,
        }
        id
    }

    pub fn add_dependency(&mut self, user: ModuleId, used: ModuleId) {
        if user != used {
            self.modules[user as usize].dependencies.push(used);
        }
    }

    /// For a module whose dependencies are computed.
    pub fn depend_on_all(&mut self, user: ModuleId) {
        self.uses_any.insert(user);
    }

    pub fn give_up(&mut self, reason: String) {
        self.not_understood.get_or_insert(reason);
    }

    pub fn declare_root(&mut self, module: ModuleId, root: Root) {
        self.declared_roots.push((module, root));
    }

    /// Notes a path that a module's build mentions, if it exists.
    pub fn name_path(&mut self, module: ModuleId, path: String) {
        if self.snapshot.get(&path).is_some() || self.is_folder(&path) {
            self.named_paths.insert((module, path));
        }
    }

    pub fn claim_declared_roots(&mut self, config: &Config) {
        // The user's come last, and so overrule the build's.
        for (module, root) in std::mem::take(&mut self.declared_roots) {
            self.claim(module, root, false);
        }
        for root in &config.roots {
            let module = self.places.module_of(&root.dir);
            self.modules[module as usize].source_roots.retain(|known| known.dir != root.dir);
            self.places.set_content(&root.dir, Content::Fixture, module);
            self.claim(module, root.clone(), false);
        }
    }

    /// Gives a root to a module. Modules that compile the same sources see each other.
    pub fn claim(&mut self, module: ModuleId, root: Root, is_loose: bool) {
        let own_dir = &self.modules[module as usize].dir;
        let holds_module = paths::contains(&root.dir, own_dir);
        // Builds name such a folder to pick a licence or two out of it.
        let is_too_wide = root.is_resources && (holds_module || root.dir == paths::child(own_dir, "src"));
        if is_too_wide || !self.is_folder(&root.dir) {
            return;
        }
        let earlier = self.places.content_at(&root.dir).filter(|(content, _)| *content != Content::Fixture);
        let around = self.places.module_of(&root.dir);
        let is_foreign = !paths::contains(&self.modules[around as usize].dir, &self.modules[module as usize].dir);
        for other in earlier.map(|(_, owner)| owner).into_iter().chain(is_foreign.then_some(around)) {
            self.add_dependency(module, other);
            if !root.is_resources {
                self.add_dependency(other, module);
            }
        }

        let content = match root {
            Root { is_resources: true, .. } => Content::Resources,
            Root { is_test, .. } if is_loose || holds_module => Content::LooseSources { is_test },
            Root { is_test, .. } => Content::Sources { is_test },
        };
        let owner = match earlier {
            Some((_, owner)) if module != around => owner,
            _ => module,
        };
        // Sources outrank resources, and tests outrank other sources, so that neither vanishes.
        let rank = |content| match content {
            Content::Sources { is_test } | Content::LooseSources { is_test } => 1 + u8::from(is_test),
            _ => 0,
        };
        let kept = earlier.map(|(content, _)| content).filter(|&earlier| rank(earlier) >= rank(content));
        self.places.set_content(&root.dir, kept.unwrap_or(content), owner);
        let roots = &mut self.modules[module as usize].source_roots;
        match roots.iter_mut().find(|known| known.dir == root.dir && known.is_resources == root.is_resources) {
            Some(known) => known.is_test |= root.is_test && !root.is_resources,
            None => roots.push(root),
        }
    }

    pub fn finish(mut self, live_properties: BTreeMap<String, bool>, gradle: gradle::Usage) -> Layout {
        self.parse_all(&self.files_named(&["junit-platform.properties"]), |_| ());
        self.follow_links();
        self.follow_named_paths();
        self.depend_on_codeless_tops();
        let is_unbuilt = |module: &Module| module.tool == BuildTool::Plain && !module.source_roots.is_empty();
        if self.modules.iter().filter(|module| is_unbuilt(module)).count() > 1
            && self.modules.iter().all(|module| module.tool == BuildTool::Plain)
        {
            self.give_up("no build file says which modules use which".to_owned());
        }
        let count = self.modules.len() as ModuleId;
        for (id, module) in (0..).zip(&mut self.modules) {
            if is_unbuilt(module) || self.uses_any.contains(&id) {
                module.dependencies = (0..count).filter(|&other| other != id).collect();
            }
            module.dependencies.sort_unstable();
            module.dependencies.dedup();
            module.source_roots.sort_by(|a, b| a.dir.cmp(&b.dir));
        }
        Layout {
            shares_test_instances: self.shares_test_instances.into_inner(),
            visibility: Visibility::of(&self.modules, &self.places),
            modules: self.modules,
            not_understood: self.not_understood,
            places: self.places,
            inputs: self.inputs,
            live_properties,
            gradle,
        }
    }

    /// A link's module uses what the link leads to; with linked sources, each module may use the other's.
    fn follow_links(&mut self) {
        for link in self.snapshot.links() {
            let Some(target) = self.text(link).and_then(|target| paths::join(paths::parent(link), &target)) else {
                continue;
            };
            let (user, used) = (self.places.module_of(link), self.places.module_of(&target));
            let files = self.snapshot.get(&target).into_iter().chain(self.snapshot.under(&target));
            if link.contains("src/") && files.into_iter().any(|file| paths::has_source_extension(&file.path)) {
                self.add_dependency(user, used);
                self.add_dependency(used, user);
            }
            if self.places.place_by_default(link).role != Role::Inert {
                self.name_path(user, target);
            }
        }
    }

    /// What the build reads is an input of the module that names it, wherever it lies.
    fn follow_named_paths(&mut self) {
        let named = std::mem::take(&mut self.named_paths);
        let roots = self.modules.iter().flat_map(|module| &module.source_roots).map(|root| root.dir.as_str());
        let dirs = self.modules.iter().map(|module| module.dir.as_str()).chain(roots);
        let holders: FxHashSet<&str> = dirs.flat_map(|dir| paths::ancestors(dir).chain([dir])).collect();
        // A folder that holds a module or a root is named for what is known about it already.
        self.places.build_inputs =
            named.iter().map(|(_, path)| path).filter(|path| !holders.contains(path.as_str())).cloned().collect();

        for (module, path) in named {
            let owner = self.places.module_of(&path);
            let Module { dir, source_roots, .. } = &self.modules[owner as usize];
            let is_seen_anyway = paths::contains(dir, &self.modules[module as usize].dir)
                && (owner == module || source_roots.is_empty() || *dir == path);
            let mut files = self.snapshot.get(&path).into_iter().chain(self.snapshot.under(&path));
            if !is_seen_anyway && files.any(|file| self.places.place_by_default(&file.path).role != Role::Inert) {
                self.add_dependency(module, owner);
            }
        }
    }

    /// A few resources or stray sources do not stop a folder from being the top of the modules in it, whose
    /// unexplained files may affect them all.
    fn depend_on_codeless_tops(&mut self) {
        let has_code = |root: &Root| matches!(self.places.content_at(&root.dir), Some((Content::Sources { .. }, _)));
        let is_codeless =
            |module: &Module| !module.source_roots.is_empty() && !module.source_roots.iter().any(has_code);
        let tops: Vec<ModuleId> =
            (0..).zip(&self.modules).filter(|(_, module)| is_codeless(module)).map(|(id, _)| id).collect();
        for top in tops {
            for inner in modules_within(&self.modules, &self.modules[top as usize].dir) {
                self.add_dependency(inner, top);
            }
        }
    }
}
