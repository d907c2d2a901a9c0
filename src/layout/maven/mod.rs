//! Reads Maven's POMs. Every profile counts as active, since any may be.

mod class_filter;
mod liveness;
mod pom;
mod properties;

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

pub(super) use class_filter::ClassFilter;
use liveness::liveness;
use pom::Element;
use properties::VERSION;

use super::draft::Draft;
use super::impact::{BuildImpact, Edit};
use super::{BuildTool, Layout, ModuleId, Root, paths};

/// A POM with what it inherits.
struct Project<'a> {
    module: ModuleId,
    dir: &'a str,
    build_dir: &'a str,
    parent_dir: Option<&'a str>,
    /// Its own POM, and then its ancestors in the repository.
    lineage: Vec<&'a Element>,
    /// The artifact id of the first ancestor that is not in the repository.
    outside_parent: Option<&'a str>,
}

/// Parsed POMs by their folder, each with the folder of the outermost POM that lists it.
type Poms = BTreeMap<String, (Element, String)>;

/// Adds the Maven modules, and returns which properties are live.
pub(super) fn read(draft: &mut Draft<'_>) -> BTreeMap<String, bool> {
    let poms = load(draft);
    let mut by_artifact: FxHashMap<String, Vec<&str>> = FxHashMap::default();
    for (dir, (pom, build_dir)) in &poms {
        let artifact = pom.text_of("artifactId").unwrap_or(dir);
        draft.add_module(dir, BuildTool::Maven, artifact, build_dir);
        by_artifact.entry(artifact.to_owned()).or_default().push(dir);
    }
    let projects: Vec<Project<'_>> = poms.keys().map(|dir| inherit(draft, &poms, &by_artifact, dir)).collect();

    let mut providers: FxHashMap<String, Vec<&Project<'_>>> = FxHashMap::default();
    for project in &projects {
        for artifact in project.expand("${project.artifactId}") {
            draft.modules[project.module as usize].name.clone_from(&artifact);
            providers.entry(artifact).or_default().push(project);
        }
    }
    for project in &projects {
        let module = &mut draft.modules[project.module as usize];
        module.parent = project.parent_dir.and_then(|dir| draft.places.module_at(dir));
        module.class_filters = class_filter::class_filters(project);
        for pom in &project.lineage {
            let essence = pom.essence(&|_| false);
            add_dependencies(draft, project, &essence, &providers);
            add_paths(draft, project, &essence);
        }
    }
    let live = liveness(draft, &Vec::from_iter(&projects));
    for project in projects.iter().filter(|_| live.contains_key(VERSION)) {
        let is_inherited =
            |other: &&Project<'_>| project.lineage.iter().any(|pom| std::ptr::eq(*pom, other.lineage[0]));
        let own = liveness(draft, &Vec::from_iter(projects.iter().filter(is_inherited)));
        draft.modules[project.module as usize].shows_version = own.contains_key(VERSION);
    }
    live
}

/// Every `pom.xml` that is not test data, and every POM that those list as a module.
fn load(draft: &mut Draft<'_>) -> Poms {
    let mut files = draft.files_named(&["pom.xml"]);
    files.retain(|file| !draft.looks_like_fixture(paths::parent(file)));
    let mut files: Vec<String> = files.into_iter().map(str::to_owned).collect();
    let mut poms = Poms::new();
    let mut listed_by = BTreeMap::new();
    while !files.is_empty() {
        let batch = std::mem::take(&mut files);
        let parsed = draft.parse_all(&batch.iter().map(String::as_str).collect::<Vec<_>>(), Element::parse);
        for (file, pom) in batch.iter().zip(parsed) {
            let dir = paths::parent(file);
            let pom = pom.flatten().unwrap_or_else(|| {
                draft.give_up(format!("{file} cannot be read as XML"));
                // Nothing is known of it, as of a POM under an unknown parent.
                Element {
                    children: vec![Element { name: "parent".to_owned(), ..Element::default() }],
                    ..Element::default()
                }
            });
            for listed in pom.listed_modules().into_iter().filter_map(|listed| paths::join(dir, listed)) {
                let file = if listed.ends_with(".xml") { listed } else { paths::child(&listed, "pom.xml") };
                if draft.snapshot.get(&file).is_some() {
                    listed_by.entry(paths::parent(&file).to_owned()).or_insert(dir.to_owned());
                    files.push(file);
                }
            }
            poms.entry(dir.to_owned()).or_insert((pom, String::new()));
        }
        files.retain(|file| !poms.contains_key(paths::parent(file)));
    }
    for (dir, (_, build_dir)) in &mut poms {
        let listers = std::iter::successors(Some(dir), |&dir| listed_by.get(dir));
        build_dir.clone_from(listers.take(listed_by.len() + 1).last().unwrap_or(dir));
    }
    poms
}

fn inherit<'a>(
    draft: &Draft<'_>,
    poms: &'a Poms,
    by_artifact: &FxHashMap<String, Vec<&'a str>>,
    dir: &'a str,
) -> Project<'a> {
    let mut dirs = vec![dir];
    let mut outside_parent = None;
    while let Some((child_dir, parent)) = dirs.last().and_then(|&dir| Some((dir, poms[dir].0.child("parent")?))) {
        let relative = parent.text_of("relativePath").unwrap_or("..").trim_end_matches("pom.xml");
        let expected =
            paths::join(child_dir, relative).and_then(|dir| poms.get_key_value(&dir)).map(|(dir, _)| dir.as_str());
        let artifact = parent.text_of("artifactId");
        let named = artifact.and_then(|artifact| by_artifact.get(artifact)).map_or(&[][..], Vec::as_slice);
        // Maven 4 lets a POM name its parent by path alone.
        let by_path = expected.filter(|dir| artifact.is_none() || named.contains(dir));
        match by_path.into_iter().chain(named.iter().copied()).find(|dir| !dirs.contains(dir)) {
            Some(parent_dir) => dirs.push(parent_dir),
            None => {
                outside_parent = Some(artifact.unwrap_or_default());
                break;
            }
        }
    }
    Project {
        module: draft.places.module_of(dir),
        dir,
        build_dir: &poms[dir].1,
        parent_dir: dirs.get(1).copied(),
        lineage: dirs.iter().map(|&dir| &poms[dir].0).collect(),
        outside_parent,
    }
}

/// Dependencies in any scope, imported BOMs, and whatever plugins name: processors, unpacked jars, themselves.
fn add_dependencies(
    draft: &mut Draft<'_>,
    project: &Project<'_>,
    pom: &Element,
    providers: &FxHashMap<String, Vec<&Project<'_>>>,
) {
    let in_build: Vec<&Element> = pom.in_any_profile("build").into_iter().flat_map(Element::descendants).collect();
    let mut boms = pom.in_any_profile("dependencyManagement/dependencies/dependency");
    boms.retain(|dependency| dependency.text_of("scope") == Some("import"));
    // With this setting the dependency's tests run here, against this module's code.
    let runs_their_tests = in_build.iter().any(|element| element.name == "dependenciesToScan");

    for reference in pom.in_any_profile("dependencies/dependency").into_iter().chain(boms).chain(in_build) {
        // Some plugins take `group:artifact:version`.
        let mut coordinates = reference.text.split(':');
        let (group, artifact) = match reference.text_of("artifactId") {
            Some(artifact) => (reference.text_of("groupId"), artifact),
            None => (coordinates.next(), coordinates.next().unwrap_or_default()),
        };
        for artifact in project.expand(artifact) {
            if artifact.contains("${") && reference.name == "dependency" && reference.text.is_empty() {
                draft.depend_on_all(project.module);
            }
            for provider in providers.get(&artifact).into_iter().flatten() {
                let theirs = provider.expand("${project.groupId}");
                let may_be_theirs =
                    |ours: &String| ours.contains("${") || theirs.iter().any(|id| id == ours || id.contains("${"));
                if group.is_none_or(|group| project.expand(group).iter().any(may_be_theirs)) {
                    draft.add_dependency(project.module, provider.module);
                    if runs_their_tests {
                        draft.add_dependency(provider.module, project.module);
                    }
                }
            }
        }
    }
}

/// Declared roots, and the files that plugins are told to read.
fn add_paths(draft: &mut Draft<'_>, project: &Project<'_>, pom: &Element) {
    let mut declare = |dirs: Vec<&Element>, is_test, is_resources| {
        for dir in dirs.iter().flat_map(|dir| project.expand_path(&dir.text)) {
            draft.declare_root(project.module, Root { dir, is_test, is_resources });
        }
    };
    declare(pom.in_any_profile("build/sourceDirectory"), false, false);
    declare(pom.in_any_profile("build/testSourceDirectory"), true, false);
    declare(pom.in_any_profile("build/resources/resource/directory"), false, true);
    declare(pom.in_any_profile("build/testResources/testResource/directory"), true, true);
    let plugins =
        [pom.in_any_profile("build/plugins/plugin"), pom.in_any_profile("build/pluginManagement/plugins/plugin")]
            .concat();
    for plugin in plugins.iter().filter(|plugin| plugin.text_of("artifactId") == Some("build-helper-maven-plugin")) {
        for execution in plugin.all("executions/execution") {
            let is_test = execution.all("goals/goal").iter().any(|goal| goal.text.starts_with("add-test"));
            for holder in [execution, plugin] {
                declare(holder.all("configuration/sources/*"), is_test, false);
                declare(holder.all("configuration/resources/*/directory"), is_test, true);
            }
        }
    }

    let settings = plugins
        .iter()
        .flat_map(|plugin| plugin.descendants())
        .filter(|part| !["id", "goal", "phase", "artifactId"].contains(&part.name.as_str()));
    let others = ["build/filters/filter", "dependencies/dependency/systemPath"].map(|path| pom.in_any_profile(path));
    for value in settings.chain(others.into_iter().flatten()).flat_map(Element::values) {
        for word in value.split([' ', '\n', '\t', '=', ',']).filter(|word| word.contains(['/', '.', '$'])) {
            project.expand_path(word).into_iter().for_each(|path| draft.name_path(project.module, path));
        }
    }
}

pub(super) fn impact(edit: &Edit<'_>) -> BuildImpact {
    let dir = paths::parent(edit.path);
    let mut modules = heirs(edit.head, dir);
    modules.extend(edit.carried_over(&heirs(edit.base, dir)));
    if edit.head.module_at(dir).or(edit.base.module_at(dir)).is_none() {
        modules = edit.whole_build();
    }
    let (Some(old), Some(new)) = (edit.old.and_then(Element::parse), edit.new.and_then(Element::parse)) else {
        return edit.affects(modules, "");
    };

    let is_live =
        |name: &str| [edit.base, edit.head].iter().any(|layout| layout.live_properties.get(name) == Some(&true));
    let versioned = [&old, &new].map(|pom| pom.essence(&is_live));
    let [old_essence, new_essence] = [(&versioned[0], edit.base), (&versioned[1], edit.head)].map(|(pom, layout)| {
        let mut essence = pom.clone();
        essence.forget_version(layout.module_at(dir).is_some_and(|id| layout.modules[id as usize].parent.is_some()));
        essence
    });
    let [old_listed, new_listed] = [&old, &new].map(|pom| BTreeSet::from_iter(pom.listed_modules()));
    let mut impact = match () {
        () if old_essence != new_essence => edit.affects(modules, &old_essence.first_difference(&new_essence)),
        () if versioned[0] != versioned[1] => edit.changes_version(modules),
        () => edit.harmless("only comments, descriptions, or settings for reports and releases changed"),
    };
    // A module that joins the build starts to run; the users of one that leaves it get another version of it.
    for listed in old_listed.symmetric_difference(&new_listed).filter_map(|listed| paths::join(dir, listed)) {
        let dir = if listed.ends_with(".xml") { paths::parent(&listed) } else { &listed };
        let moved = [edit.head.modules_within(dir), edit.carried_over(&edit.base.modules_within(dir))].concat();
        if !moved.is_empty() {
            impact = BuildImpact {
                versioned: impact.versioned,
                ..edit.affects([impact.modules, moved].concat(), "modules")
            };
        }
    }
    impact
}

/// The module in a folder, and those that inherit from its POM.
fn heirs(layout: &Layout, dir: &str) -> Vec<ModuleId> {
    let Some(ancestor) = layout.module_at(dir) else { return Vec::new() };
    let lineage = |module| {
        std::iter::successors(Some(module), |&id| layout.modules[id as usize].parent).take(layout.modules.len())
    };
    (0..layout.modules.len() as ModuleId).filter(|&module| lineage(module).any(|id| id == ancestor)).collect()
}
