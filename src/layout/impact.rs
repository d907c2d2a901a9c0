//! Decides which modules an edit to a build file affects.

use std::collections::BTreeMap;

use super::gradle::VERSION_PROPERTIES;
use super::rules::RULES;
use super::{Layout, ModuleId, gradle, maven, paths, pluggy};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildImpact {
    /// The head's modules that the file configures, sorted, without those downstream. Empty if the edit cannot matter.
    pub modules: Vec<ModuleId>,
    /// Those whose own version changes, which a manifest or generated code may tell.
    pub versioned: Vec<ModuleId>,
    pub reason: String,
}

/// An edit to a build file. A side is `None` where the file does not exist.
pub(super) struct Edit<'a> {
    pub path: &'a str,
    pub old: Option<&'a str>,
    pub new: Option<&'a str>,
    pub base: &'a Layout,
    pub head: &'a Layout,
}

/// What an edit to a file whose role is [`super::Role::BuildLogic`] affects. `old` or `new` is `None` where the file
/// does not exist.
pub fn build_impact(path: &str, old: Option<&[u8]>, new: Option<&[u8]>, base: &Layout, head: &Layout) -> BuildImpact {
    let (old_text, new_text) = (old.map(paths::text_of), new.map(paths::text_of));
    let edit = Edit { path, old: old_text.as_deref(), new: new_text.as_deref(), base, head };
    let name = paths::file_name(path);
    // Bytes that are not UTF-8 all read as one character, so an edit to them would go unseen.
    let foreign_bytes = |bytes: Option<&[u8]>| -> Vec<u8> {
        bytes.unwrap_or_default().utf8_chunks().flat_map(|chunk| chunk.invalid()).copied().collect()
    };
    if RULES.files.launchers.matches(name) {
        edit.harmless("it only starts the build")
    } else if foreign_bytes(old) != foreign_bytes(new) {
        edit.affects(edit.whole_build(), "")
    } else if name == "pom.xml" {
        maven::impact(&edit)
    } else if name.ends_with(".versions.toml") {
        gradle::catalog_impact(&edit)
    } else if gradle::is_script(name) || paths::has_source_extension(name) {
        gradle::script_impact(&edit)
    } else if name == "project.json" {
        match (edit.old.and_then(pluggy::parse), edit.new.and_then(pluggy::parse)) {
            (Some(old), Some(new)) if old == new => edit.harmless("only its description or layout changed"),
            _ => edit.affects(edit.whole_build(), ""),
        }
    } else if name.ends_with(".properties") || name == "lombok.config" {
        properties_impact(&edit)
    } else {
        edit.affects(edit.whole_build(), "")
    }
}

fn properties_impact(edit: &Edit<'_>) -> BuildImpact {
    let (old, new) = (settings(edit.old.unwrap_or_default()), settings(edit.new.unwrap_or_default()));
    let is_inert = |key: &str| RULES.build.is_inert_property(key) && !edit.head.gradle.uses_property(key);
    let is_version =
        |key: &str| paths::file_name(edit.path) == "gradle.properties" && VERSION_PROPERTIES.contains(&key);
    let keys: Vec<&String> = differing_keys(&old, &new).filter(|key| !is_inert(key)).collect();
    match keys.iter().find(|key| !is_version(key)) {
        Some(key) => edit.affects(edit.whole_build(), key),
        None if keys.is_empty() => edit.harmless("only comments or settings that no test sees changed"),
        None => edit.changes_version(edit.whole_build()),
    }
}

/// The lines of a properties file by key. A continued line stays with the line before it.
pub(super) fn settings(text: &str) -> BTreeMap<String, Vec<String>> {
    let mut settings = BTreeMap::<_, Vec<_>>::new();
    for line in text.replace("\\\n", "").lines().map(str::trim_start) {
        if !line.is_empty() && !line.starts_with(['#', '!']) {
            let (key, value) = line.split_once(['=', ':', ' ']).unwrap_or((line, ""));
            settings.entry(key.to_owned()).or_default().push(value.trim_start_matches([' ', '=']).to_owned());
        }
    }
    settings
}

pub(super) fn differing_keys<'a, V: PartialEq>(
    old: &'a BTreeMap<String, V>,
    new: &'a BTreeMap<String, V>,
) -> impl Iterator<Item = &'a String> {
    let added = new.keys().filter(|key| !old.contains_key(*key));
    old.keys().filter(|key| old.get(*key) != new.get(*key)).chain(added)
}

impl Edit<'_> {
    pub fn harmless(&self, why: &str) -> BuildImpact {
        BuildImpact { modules: Vec::new(), versioned: Vec::new(), reason: format!("{}: {why}", self.path) }
    }

    /// Only the modules' own version changed.
    pub fn changes_version(&self, versioned: Vec<ModuleId>) -> BuildImpact {
        let showing = versioned.iter().copied().filter(|module| self.head.modules[*module as usize].shows_version);
        BuildImpact { versioned: versioned.clone(), ..self.affects(showing.collect(), "version") }
    }

    /// `part` names what changed, if that is known.
    pub fn affects(&self, mut modules: Vec<ModuleId>, part: &str) -> BuildImpact {
        modules.sort_unstable();
        modules.dedup();
        let verb = match (self.old, self.new) {
            (None, _) => "was added",
            (_, None) => "was removed",
            _ => "changed",
        };
        let part = if part.is_empty() || verb != "changed" { String::new() } else { format!(" ({part})") };
        BuildImpact { modules, versioned: Vec::new(), reason: format!("build file {} {verb}{part}", self.path) }
    }

    /// The modules at and below the one that holds the file, and the others of a build that starts there.
    pub fn whole_build(&self) -> Vec<ModuleId> {
        if self.head.gradle.is_in_shared_logic(self.path) {
            return self.head.modules_within(".");
        }
        let dir = &self.head.modules[self.head.places.module_of(self.path) as usize].dir;
        let modules = (0..).zip(&self.head.modules);
        modules
            .filter(|(_, module)| paths::contains(dir, &module.dir) || module.build_dir == *dir)
            .map(|(id, _)| id)
            .collect()
    }

    /// The head's ids for modules of the base. For one that is gone, those that used it stand in, and the module that
    /// took over its sources.
    pub fn carried_over(&self, modules: &[ModuleId]) -> Vec<ModuleId> {
        let in_head = |id: ModuleId| self.head.module_at(&self.base.modules[id as usize].dir);
        let mut carried = Vec::new();
        for &id in modules {
            if let Some(same) = in_head(id) {
                carried.push(same);
                continue;
            }
            let users = (0..self.base.modules.len() as ModuleId).filter(|&user| self.base.sees(user, id));
            carried.extend(users.filter_map(in_head));
            let roots = self.base.modules[id as usize].source_roots.iter();
            carried.extend(roots.filter_map(|root| Some(self.head.places.content_at(&root.dir)?.1)));
        }
        carried
    }
}
