//! Finds which of Maven's properties can reach a test.

use std::collections::{BTreeMap, BTreeSet};

use super::properties::VERSION;
use super::{Element, Project};
use crate::layout::draft::Draft;
use crate::layout::paths;
use crate::layout::rules::RULES;

/// With more filtered files than this, every property is taken to be used in one.
const MAX_FILTERED_FILES: usize = 300;

impl Project<'_> {
    /// The files into which the build writes properties' values.
    fn filtered_files<'a>(&self, draft: &Draft<'a>) -> Vec<&'a str> {
        let mut dirs =
            ["src/main/java-templates", "src/test/java-templates"].map(|dir| paths::child(self.dir, dir)).to_vec();
        for element in self.lineage.iter().flat_map(|pom| pom.descendants()) {
            if element.text_of("filtering").is_some_and(|value| value != "false") {
                dirs.extend(self.expand_path(element.text_of("directory").unwrap_or("src/main/resources")));
            }
        }
        let under = |dir: &str| draft.snapshot.under(dir).iter().map(|file| file.path.as_str());
        // Spring Boot's parent filters these.
        let settings = under(&paths::child(self.dir, "src/main/resources"))
            .filter(|path| self.outside_parent.is_some() && paths::file_name(path).starts_with("application"));
        dirs.iter().flat_map(|dir| under(dir)).chain(settings).collect()
    }
}

/// The names in `${name}`, `@{name}` and `@name@`, and some that are none.
fn references(text: &str) -> Vec<String> {
    let braced = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    let names = braced.chain(text.split('@').skip(1)).filter(|name| !name.contains(char::is_whitespace));
    // `project.scm.url` is a use of `<scm>`.
    let element = |name: &str| {
        let field = name.strip_prefix("project.").or(name.strip_prefix("pom."))?;
        let field = field.strip_prefix("parent.").unwrap_or(field);
        Some(format!("project.{}", field.split(['.', '[']).next()?))
    };
    names.flat_map(|name| element(name).into_iter().chain([name.to_owned()])).collect()
}

/// The references in a POM, apart from those to the version that only label what is built.
fn references_in(pom: &Element) -> Vec<String> {
    // Modules that are released together name each other by this.
    let is_sibling = |part: &Element| {
        part.name == "version" && ["${project.version}", "${project.parent.version}"].contains(&part.text.as_str())
    };
    let is_version = |name: &str| name == VERSION || name == "project.parent.version";
    let is_packaging = |part: &Element| {
        part.name == "finalName"
            || part.text_of("artifactId").is_some_and(|id| RULES.build.packaging_plugins.matches(id))
    };
    let (mut found, mut pending) = (Vec::new(), vec![(pom, false)]);
    while let Some((part, is_in_packaging)) = pending.pop() {
        let is_label = is_in_packaging || is_packaging(part) || is_sibling(part);
        found.extend(part.values().flat_map(references).filter(|name| !is_label || !is_version(name)));
        pending.extend(part.children.iter().map(|child| (child, is_label)));
    }
    found
}

/// For each property that a POM defines, and each descriptive element in use, whether a test can observe it.
///
/// A property that nothing mentions is live unless its name says otherwise: plugins and outside parents read
/// properties by name.
pub fn liveness(draft: &mut Draft<'_>, projects: &[&Project<'_>]) -> BTreeMap<String, bool> {
    let poms = || projects.iter().map(|project| project.lineage[0]);
    let definitions: Vec<_> = poms().flat_map(|pom| pom.in_any_profile("properties/*")).collect();
    let mentioned: BTreeSet<String> = poms().flat_map(references_in).collect();
    let mut live: BTreeSet<String> = poms().flat_map(|pom| references_in(&pom.essence(&|_| false))).collect();
    live.extend(
        poms().flat_map(|pom| pom.all("profiles/profile/activation/property/name")).map(|name| name.text.clone()),
    );

    let filtered: BTreeSet<&str> = projects.iter().flat_map(|project| project.filtered_files(draft)).collect();
    let is_all_live = filtered.len() > MAX_FILTERED_FILES;
    if is_all_live {
        live.insert(VERSION.into());
    } else {
        live.extend(draft.parse_all(&Vec::from_iter(filtered), references).into_iter().flatten().flatten());
    }

    let has_outside_parent = projects.iter().any(|project| project.outside_parent.is_some());
    let is_read_by_name = |name: &str| {
        let is_explained = mentioned.contains(name) && !has_outside_parent;
        is_all_live || !(is_explained || RULES.build.is_inert_property(name))
    };
    let names = || definitions.iter().map(|property| property.name.clone());
    live.extend(names().filter(|name| RULES.build.live_properties.matches(name)));
    add_referenced(&mut live, &definitions);
    // Whatever reads a property by its name could as well read the version itself, so that tells nothing new.
    let shows_version = live.contains(VERSION);
    live.extend(names().filter(|name| is_read_by_name(name)));
    add_referenced(&mut live, &definitions);
    live.retain(|name| shows_version || name != VERSION);
    let defined = definitions.iter().map(|property| (property.name.clone(), live.contains(&property.name)));
    defined.chain(live.iter().filter(|name| name.starts_with("project.")).map(|name| (name.clone(), true))).collect()
}

/// Adds all that the definitions of those properties refer to.
fn add_referenced(names: &mut BTreeSet<String>, definitions: &[&Element]) {
    let mut pending = Vec::from_iter(names.clone());
    while let Some(name) = pending.pop() {
        let values = definitions.iter().filter(|property| property.name == name);
        pending
            .extend(values.flat_map(|property| references(&property.text)).filter(|used| names.insert(used.clone())));
    }
}
