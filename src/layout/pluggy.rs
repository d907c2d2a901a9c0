//! Reads pluggy's `project.json` files.

use serde_json::Value;

use super::draft::Draft;
use super::{BuildTool, ModuleId, Root, paths};

/// Other tools use the same file name, but none of these keys.
const OWN_KEYS: [&str; 3] = ["compatibility", "workspaces", "main"];

struct Project {
    module: ModuleId,
    dir: String,
    json: Value,
    /// The position of the project that lists this one as a workspace.
    outer: Option<usize>,
}

pub(super) fn read(draft: &mut Draft<'_>) {
    let mut files = draft.files_named(&["project.json"]);
    files.retain(|file| !draft.looks_like_fixture(paths::parent(file)));
    files.sort_by_key(|file| file.matches('/').count());
    let mut projects: Vec<Project> = Vec::new();
    for (file, json) in files.iter().zip(draft.parse_all(&files, parse)) {
        let dir = paths::parent(file);
        let lists_it = |outer: &Project| {
            let workspaces = outer.json["workspaces"].as_array().into_iter().flatten().filter_map(Value::as_str);
            workspaces.filter_map(|workspace| paths::join(&outer.dir, workspace)).any(|workspace| workspace == dir)
        };
        let outer = projects.iter().position(lists_it);
        let json = json.flatten().unwrap_or_default();
        if outer.is_none() && OWN_KEYS.iter().all(|key| json.get(key).is_none()) {
            continue;
        }
        if json.is_null() {
            draft.give_up(format!("{file} is not valid JSON"));
        }
        let build_dir = outer.map_or(dir, |outer| &projects[outer].dir);
        let module = draft.add_module(dir, BuildTool::Pluggy, json["name"].as_str().unwrap_or(dir), build_dir);
        projects.push(Project { module, dir: dir.to_owned(), json, outer });
    }

    for project in &projects {
        for (name, is_test) in [("src", false), ("test", true)] {
            draft.declare_root(
                project.module,
                Root { dir: paths::child(&project.dir, name), is_test, is_resources: false },
            );
        }
        let resources = project.json["resources"].as_object().into_iter().flat_map(|map| map.values());
        for path in resources.filter_map(|path| paths::join(&project.dir, path.as_str()?)) {
            draft.declare_root(project.module, Root { dir: path.clone(), is_test: false, is_resources: true });
            draft.name_path(project.module, path);
        }
        let declarers = std::iter::once(project).chain(project.outer.map(|outer| &projects[outer]));
        let lists = declarers.flat_map(|declarer| ["dependencies", "testDependencies"].map(|key| &declarer.json[key]));
        for dependency in lists.filter_map(Value::as_object).flat_map(|map| map.values()) {
            let source = dependency["source"].as_str().or(dependency.as_str()).unwrap_or_default();
            if let Some(path) = source.strip_prefix("file:").and_then(|path| paths::join(&project.dir, path)) {
                draft.name_path(project.module, path);
            }
            let Some(name) = source.strip_prefix("workspace:") else { continue };
            match projects.iter().find(|other| other.json["name"] == name) {
                Some(used) => draft.add_dependency(project.module, used.module),
                None => draft.depend_on_all(project.module),
            }
        }
    }
}

/// The file without what only describes the project.
pub(super) fn parse(text: &str) -> Option<Value> {
    let mut json: Value = serde_json::from_str(text).ok()?;
    json.as_object_mut()?.retain(|key, _| !["$schema", "description", "authors"].contains(&key.as_str()));
    Some(json)
}
