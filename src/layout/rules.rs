//! The default rules, which `data/default-rules.toml` explains.

use std::sync::LazyLock;

use serde::Deserialize;

use super::paths::words;
use super::patterns::PathPatterns;

pub static RULES: LazyLock<Rules> = LazyLock::new(|| {
    toml::from_str(include_str!("../../data/default-rules.toml")).expect("the default rules are well-formed")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rules {
    pub files: FileRules,
    pub build: BuildRules,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct FileRules {
    pub build: PathPatterns,
    pub launchers: PathPatterns,
    pub inert: PathPatterns,
    pub inert_folders: PathPatterns,
    pub generator_inputs: PathPatterns,
    pub not_inert: PathPatterns,
    pub javadoc: PathPatterns,
    pub compiled: PathPatterns,
    pub fixtures: PathPatterns,
    pub read_by_convention: PathPatterns,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct BuildRules {
    inert_tools: Vec<String>,
    inert_plugins: PathPatterns,
    inert_blocks: Vec<String>,
    published_plugins: PathPatterns,
    inert_goals: Vec<String>,
    inert_properties: PathPatterns,
    pub packaging_plugins: PathPatterns,
    pub live_properties: PathPatterns,
    pub plain_parents: Vec<String>,
}

impl BuildRules {
    /// A name such as `javadocTests` belongs to the tests, whatever tool it also names.
    pub fn names_inert_tool(&self, name: &str) -> bool {
        let words = words(name);
        words.iter().any(|word| self.inert_tools.contains(word)) && !words.iter().any(|word| word.starts_with("test"))
    }

    pub fn is_inert_plugin(&self, artifact: &str) -> bool {
        self.names_inert_tool(artifact) || self.inert_plugins.matches(artifact)
    }

    pub fn is_inert_goal(&self, artifact: &str, goal: &str) -> bool {
        self.inert_goals.iter().any(|listed| listed.split_once(':') == Some((artifact, goal)))
    }

    pub fn is_published_plugin(&self, id: &str) -> bool {
        self.published_plugins.matches(id)
    }

    pub fn is_inert_block(&self, name: &str) -> bool {
        self.names_inert_tool(name) || self.inert_blocks.iter().any(|block| block == name)
    }

    pub fn is_inert_property(&self, name: &str) -> bool {
        (self.names_inert_tool(name) || self.inert_properties.matches(name)) && !self.live_properties.matches(name)
    }
}
