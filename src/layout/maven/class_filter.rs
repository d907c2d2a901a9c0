//! Which classes Surefire and Failsafe can pick, under any profile.

use serde::{Deserialize, Serialize};

use super::{Element, Project};
use crate::layout::patterns::glob_matches;
use crate::layout::rules::RULES;

const SUREFIRE_DEFAULTS: [&str; 4] = ["**/Test*", "**/*Test", "**/*Tests", "**/*TestCase"];
const FAILSAFE_DEFAULTS: [&str; 3] = ["**/IT*", "**/*IT", "**/*ITCase"];

/// Settings that pick classes in ways that are not followed here.
const OTHER_SELECTORS: [&str; 3] = ["test", "suiteXmlFiles", "includesFile"];

/// Globs for class names with `/` between packages and no extension.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassFilter {
    includes: Vec<String>,
    excludes: Vec<String>,
}

impl ClassFilter {
    /// A nested class also runs through the class around it.
    pub fn accepts(&self, binary_name: &str) -> bool {
        let path = binary_name.replace('.', "/");
        let matches = |globs: &[String], name: &str| globs.iter().any(|glob| glob_matches(glob, name));
        let mut names = path.match_indices('$').map(|(end, _)| &path[..end]).chain([path.as_str()]);
        names.any(|name| matches(&self.includes, name) && !matches(&self.excludes, name))
    }
}

/// `None` unless it is certain that no other class runs.
pub fn class_filters(project: &Project<'_>) -> Option<Vec<ClassFilter>> {
    let has_unknown_parent =
        project.outside_parent.is_some_and(|id| !RULES.build.plain_parents.iter().any(|known| known == id));
    let selects_by_property = |property: &&Element| {
        let name = property.name.as_str();
        ["test", "it.test"].contains(&name) || name.contains(".includes") || name.contains(".suiteXmlFiles")
    };
    let is_other_runner = |id: &&Element| {
        ["junit", "scalatest", "tycho", "tiles", "testng", "spock"].iter().any(|word| id.text.contains(word))
    };
    let selects_otherwise = project.lineage.iter().any(|pom| {
        pom.in_any_profile("properties/*").iter().any(selects_by_property)
            || pom.in_any_profile("build/plugins/plugin/artifactId").iter().any(is_other_runner)
    });
    if has_unknown_parent || selects_otherwise {
        return None;
    }
    let mut filters = vec![filter_of(project, "maven-surefire-plugin", &SUREFIRE_DEFAULTS)?];
    if project.outside_parent.is_some() || !declarations(project, "maven-failsafe-plugin").is_empty() {
        filters.push(filter_of(project, "maven-failsafe-plugin", &FAILSAFE_DEFAULTS)?);
    }
    Some(filters)
}

/// Each declaration of a plugin, and whether it is always in force.
fn declarations<'a>(project: &Project<'a>, artifact: &str) -> Vec<(&'a Element, bool)> {
    let mut found = Vec::new();
    for pom in &project.lineage {
        for path in ["build/plugins/plugin", "build/pluginManagement/plugins/plugin"] {
            found.extend(pom.all(path).into_iter().map(|plugin| (plugin, plugin.child("inherited").is_none())));
            found.extend(pom.all(&format!("profiles/profile/{path}")).into_iter().map(|plugin| (plugin, false)));
        }
    }
    found.retain(|(plugin, _)| plugin.text_of("artifactId") == Some(artifact));
    found
}

fn filter_of(project: &Project<'_>, artifact: &str, defaults: &[&str]) -> Option<ClassFilter> {
    let mut configurations = Vec::new();
    for (plugin, is_in_force) in declarations(project, artifact) {
        configurations.extend(plugin.child("configuration").map(|settings| (settings, is_in_force)));
        configurations
            .extend(plugin.all("executions/execution/configuration").into_iter().map(|settings| (settings, false)));
    }
    if configurations.iter().any(|(settings, _)| OTHER_SELECTORS.iter().any(|name| settings.child(name).is_some())) {
        return None;
    }
    // `combine.self="override"` can discard what another declaration says.
    let may_be_reset = configurations
        .iter()
        .any(|(settings, _)| settings.descendants().iter().any(|part| !part.attributes.is_empty()));
    let lists = |name: &str| -> Vec<(&Element, bool)> {
        configurations
            .iter()
            .filter_map(|&(settings, is_in_force)| Some((settings.child(name)?, is_in_force && !may_be_reset)))
            .collect()
    };

    let mut includes = Vec::new();
    for (list, _) in lists("includes") {
        includes.extend(entries(list).map(|entry| to_glob(entry.split('#').next()?)).collect::<Option<Vec<_>>>()?);
    }
    if !lists("includes").iter().any(|&(list, is_in_force)| is_in_force && entries(list).next().is_some()) {
        includes.extend(defaults.iter().map(|&glob| glob.to_owned()));
    }
    let excludes = match lists("excludes").as_slice() {
        [(only, true)] => entries(only).filter_map(to_glob).collect(),
        _ => Vec::new(),
    };
    Some(ClassFilter { includes, excludes })
}

fn entries(list: &Element) -> impl Iterator<Item = &str> {
    list.descendants()
        .into_iter()
        .flat_map(|entry| entry.text.split(','))
        .map(str::trim)
        .filter(|entry| !entry.is_empty())
}

/// `None` for a regular expression, a negation, a method or a property, which the command line can override.
fn to_glob(entry: &str) -> Option<String> {
    if entry.is_empty() || entry.contains(['%', '!', '#', '{', '[']) {
        return None;
    }
    let name = [".java", ".class", ".groovy", ".kt", ".*"].iter().find_map(|end| entry.strip_suffix(end));
    let glob = name.unwrap_or(entry).replace(['.', '\\'], "/");
    let is_package = glob.ends_with('/') || (entry.ends_with(".*") && !entry.contains('/'));
    let glob = glob.trim_matches('/');
    // `com.acme.*` is either a class with any extension or a package.
    (!is_package).then(|| format!("**/{}", glob.trim_start_matches("**/")))
}
