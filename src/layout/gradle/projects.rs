//! Finds Gradle's builds and projects.
//!
//! Settings scripts often compute their projects, so they are not evaluated. Any folder that looks like a project
//! is one, and the names in the settings only help to tell which folder a project path means.

use std::collections::{BTreeMap, BTreeSet};

use super::facts::literal_argument;
use super::is_script;
use super::script::{self, Statement, Token};
use crate::layout::draft::Draft;
use crate::layout::place::Content;
use crate::layout::{BuildTool, ModuleId, paths};

const SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];
const BUILD_SCRIPTS: [&str; 2] = ["build.gradle", "build.gradle.kts"];
const PLUGIN_DEVELOPMENT: [&str; 3] = ["kotlin-dsl", "groovy-gradle-plugin", "java-gradle-plugin"];

#[derive(Default)]
struct Settings {
    /// Project paths, with their leading `:`.
    included: BTreeSet<String>,
    /// Those among them that have no folder where their path suggests.
    displaced: Vec<String>,
    /// The folders of the projects that say where theirs is.
    moved: BTreeMap<String, String>,
    /// Included builds, and whether they were included for their plugins.
    builds: Vec<(String, bool)>,
}

pub struct Project {
    pub module: ModuleId,
    pub dir: String,
    pub build_dir: String,
    /// Such as `:a:b`.
    pub path: String,
    simple_path: String,
    simple_folder: String,
}

#[derive(Default)]
pub struct Projects {
    pub all: Vec<Project>,
    /// `buildSrc`, and the included builds that hold plugins.
    pub logic_dirs: Vec<String>,
}

pub fn is_settings(path: &str) -> bool {
    SETTINGS.contains(&paths::file_name(path))
}

/// Type-safe accessors spell `my-lib` and `my_lib` as `myLib`.
fn simplified(name: &str) -> String {
    name.replace(['-', '_', '.'], "").to_ascii_lowercase()
}

fn last_name(project_path: &str) -> &str {
    project_path.rsplit([':', '/']).next().unwrap_or_default()
}

fn default_dir(build_dir: &str, project_path: &str) -> Option<String> {
    paths::join(build_dir, &project_path[1..].replace(':', "/"))
}

impl Settings {
    fn read(draft: &Draft<'_>, dir: &str, script: &[Statement]) -> Settings {
        let mut settings = Settings::default();
        let as_path = |text: &str| format!(":{}", text.trim_start_matches(':'));
        let (mut is_computed, mut texts) = (false, Vec::new());
        script::walk(script, &mut |around, statement| {
            let plain_texts = || statement.texts().filter(|text| !text.contains(['$', ' ']));
            texts.extend(plain_texts());
            if statement.has_any(&["includeBuild"]) {
                let is_for_plugins = around.iter().any(|outer| outer.first_word() == "pluginManagement");
                let dirs = statement.texts().filter_map(|text| super::follow(text, dir, dir));
                settings.builds.extend(dirs.map(|dir| (dir, is_for_plugins)));
            } else if statement.has_any(&["includeFlat"]) {
                settings.moved.extend(
                    plain_texts().filter_map(|name| Some((as_path(name), paths::join(dir, &format!("../{name}"))?))),
                );
            } else if statement.has_any(&["include"]) {
                settings.included.extend(plain_texts().map(as_path));
                is_computed |= plain_texts().next().is_none();
            } else if let [Token::Word(_), call @ ..] = statement.tokens.as_slice()
                && statement.has_any(&["projectDir"])
                && let Some((path, folder)) = literal_argument(call).zip(statement.texts().nth(1))
            {
                settings.moved.extend(super::follow(folder, dir, dir).map(|folder| (as_path(path), folder)));
            }
        });
        // The names are then in a list, or in calls of a helper.
        if is_computed {
            settings
                .included
                .extend(texts.into_iter().filter(|text| !text.is_empty() && !text.contains('/')).map(as_path));
        }
        let is_displaced = |path: &&String| {
            !settings.moved.contains_key(*path) && !default_dir(dir, path).is_some_and(|dir| draft.is_folder(&dir))
        };
        settings.displaced = settings.included.iter().filter(is_displaced).cloned().collect();
        settings
    }

    /// The project path of a folder, if the settings give it one.
    fn path_of(&self, build_dir: &str, dir: &str) -> Option<String> {
        let by_position = format!(":{}", paths::below(build_dir, dir).unwrap_or_default().replace('/', ":"));
        let moved = self.moved.iter().find(|(_, folder)| *folder == dir).map(|(path, _)| path);
        let by_name = || self.displaced.iter().find(|path| last_name(path) == paths::file_name(dir));
        moved.or(self.included.get(&by_position)).or_else(by_name).cloned()
    }
}

impl Projects {
    pub fn find(draft: &mut Draft<'_>) -> Projects {
        let files = draft.snapshot.entries().iter().map(|entry| entry.path.as_str());
        let scripts: Vec<&str> = files.filter(|path| is_script(path)).collect();
        let settings_files: Vec<&str> = scripts
            .iter()
            .copied()
            .filter(|path| is_settings(path) && !draft.looks_like_fixture(paths::parent(path)))
            .collect();
        let mut builds = BTreeMap::new();
        for (file, script) in settings_files.iter().zip(draft.parse_all(&settings_files, script::parse)) {
            builds.insert(paths::parent(file), Settings::read(draft, paths::parent(file), &script.unwrap_or_default()));
        }
        let mut projects = Projects { logic_dirs: logic_dirs(draft, &builds), ..Projects::default() };
        builds.retain(|dir, _| !projects.is_logic(dir));

        let is_project_script = |path: &&&str| {
            let dir = paths::parent(path);
            BUILD_SCRIPTS.contains(&paths::file_name(path))
                || draft.is_folder(&paths::child(dir, "src"))
                || paths::file_name(path)
                    .strip_prefix(paths::file_name(dir))
                    .is_some_and(|rest| rest.starts_with(".gradle"))
        };
        let mut dirs: BTreeSet<String> =
            scripts.iter().filter(is_project_script).map(|path| paths::parent(path).to_owned()).collect();
        for (&build_dir, settings) in &builds {
            let included = settings.included.iter().filter_map(|path| default_dir(build_dir, path));
            let is_in_use = |dir: &String| {
                draft.is_folder(&paths::child(dir, "src")) || scripts.iter().any(|script| paths::parent(script) == dir)
            };
            dirs.extend(
                included.filter(is_in_use).chain(settings.moved.values().cloned()).chain([build_dir.to_owned()]),
            );
            // A project that is configured from outside needs no script, and its folder may be computed.
            let with_sources =
                draft.snapshot.under(build_dir).iter().filter_map(|file| Some(file.path.split_once("/src/")?.0));
            dirs.extend(
                BTreeSet::from_iter(with_sources)
                    .into_iter()
                    .filter(|dir| settings.path_of(build_dir, dir).is_some())
                    .map(str::to_owned),
            );
        }

        for dir in dirs.iter().filter(|dir| draft.is_folder(dir)).cloned().collect::<Vec<_>>() {
            let mover = builds.iter().find(|(_, settings)| settings.moved.values().any(|folder| *folder == dir));
            let around =
                std::iter::once(dir.as_str()).chain(paths::ancestors(&dir)).find_map(|dir| builds.get_key_value(dir));
            let (build_dir, settings) =
                mover.or(around).map_or((dir.as_str(), None), |(dir, settings)| (dir, Some(settings)));
            let listed =
                if dir == build_dir { None } else { settings.and_then(|settings| settings.path_of(build_dir, &dir)) };
            let is_data = draft.looks_like_fixture(&dir)
                && (listed.is_none() || (dir.contains("src/") && dir.contains("/resources/")));
            if is_data || projects.is_logic(&dir) {
                continue;
            }
            let relative = paths::below(build_dir, &dir).filter(|_| dir != build_dir).unwrap_or_default();
            let path = listed.unwrap_or_else(|| format!(":{}", relative.replace('/', ":")));
            let module = draft.add_module(&dir, BuildTool::Gradle, &path, build_dir);
            let (simple_path, simple_folder) = (simplified(&path), simplified(paths::file_name(&dir)));
            projects.all.push(Project {
                module,
                build_dir: build_dir.to_owned(),
                dir,
                path,
                simple_path,
                simple_folder,
            });
        }

        for dir in &projects.logic_dirs {
            draft.places.set_content(dir, Content::BuildLogic, draft.places.module_of(dir));
        }
        // An included build's projects replace published dependencies, without any script saying which.
        for (build_dir, settings) in &builds {
            for used in settings.builds.iter().flat_map(|(dir, _)| projects.of_build(dir)) {
                projects.of_build(build_dir).for_each(|user| draft.add_dependency(user.module, used.module));
            }
        }
        projects
    }

    pub fn is_logic(&self, path: &str) -> bool {
        self.logic_dirs.iter().any(|dir| paths::contains(dir, path))
    }

    pub fn of_build<'a>(&'a self, build_dir: &'a str) -> impl Iterator<Item = &'a Project> {
        self.all.iter().filter(move |project| project.build_dir == build_dir)
    }

    /// The projects that a path can mean, seen from a project; `None` if it means none that is known.
    pub fn named(&self, from: &Project, path: &str, is_accessor: bool) -> Option<Vec<ModuleId>> {
        if path == ".." {
            let outer = paths::ancestors(&from.dir).find_map(|dir| self.all.iter().find(|project| project.dir == dir));
            return Some(outer.map(|project| project.module).into_iter().collect());
        }
        let matching = |fits: &dyn Fn(&Project) -> bool| {
            let modules: Vec<ModuleId> =
                self.of_build(&from.build_dir).filter(|project| fits(project)).map(|project| project.module).collect();
            (!modules.is_empty()).then_some(modules)
        };
        if !is_accessor && let Some(exact) = matching(&|project| project.path == path) {
            return Some(exact);
        }
        // The end of an accessor may be a member: `projects.core.dependencyProject`.
        let shorter =
            path.rmatch_indices(':').map(|(end, _)| &path[..end]).filter(|path| is_accessor && !path.is_empty());
        std::iter::once(path).chain(shorter).map(simplified).find_map(|path| {
            let name = last_name(&path);
            matching(&|project| project.simple_path == path)
                .or_else(|| {
                    matching(&|project| project.simple_folder == name || last_name(&project.simple_path) == name)
                })
                // Settings often add a prefix to the folder's name.
                .or_else(|| matching(&|project| project.dir != "." && name.ends_with(&project.simple_folder)))
                // `include ':a:b'` also makes a project `:a`, which needs no files.
                .or_else(|| {
                    matching(&|project| project.simple_path.starts_with(&format!("{path}:"))).map(|_| Vec::new())
                })
        })
    }
}

fn logic_dirs(draft: &mut Draft<'_>, builds: &BTreeMap<&str, Settings>) -> Vec<String> {
    let mut dirs = BTreeSet::new();
    let scripts = draft.files_named(&BUILD_SCRIPTS);
    for build_dir in builds.keys().copied().chain(scripts.iter().map(|script| paths::parent(script))) {
        dirs.extend(["buildSrc", "build-logic"].map(|name| paths::child(build_dir, name)));
    }
    for (dir, is_for_plugins) in
        builds.iter().flat_map(|(own, settings)| settings.builds.iter().filter(|(dir, _)| !paths::contains(dir, own)))
    {
        let mut texts = BUILD_SCRIPTS.iter().filter_map(|name| draft.text(&paths::child(dir, name)));
        if *is_for_plugins || texts.any(|text| PLUGIN_DEVELOPMENT.iter().any(|plugin| text.contains(plugin))) {
            dirs.insert(dir.clone());
        }
    }
    dirs.into_iter().filter(|dir| draft.is_folder(dir) && !draft.looks_like_fixture(dir)).collect()
}
