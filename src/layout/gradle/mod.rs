//! Reads Gradle builds from the tokens of their scripts and build logic.

mod catalog;
mod facts;
mod impact;
mod projects;
mod script;
mod version;

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

pub(super) use impact::{catalog_impact, script_impact};
pub(super) use version::VERSION_PROPERTIES;

use super::draft::Draft;
use super::rules::RULES;
use super::{ModuleId, Root, infer, paths};
use facts::{Fact, Holder, Scope};
use projects::{Project, Projects};

/// Which modules depend on which parts of the build.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Usage {
    logic_dirs: Vec<String>,
    project_scripts: BTreeSet<String>,
    script_users: BTreeMap<String, Vec<ModuleId>>,
    /// By accessor. An entry is absent if nothing is known of its use.
    catalog_users: BTreeMap<String, Vec<ModuleId>>,
    /// The properties with a harmless name that the build uses for something else.
    used_properties: BTreeSet<String>,
}

impl Usage {
    pub fn uses_property(&self, name: &str) -> bool {
        self.used_properties.contains(name)
    }

    /// Any build of the repository may include a folder of plugins.
    pub fn is_in_shared_logic(&self, path: &str) -> bool {
        self.logic_dirs.iter().any(|dir| paths::contains(dir, path) && paths::file_name(dir) != "buildSrc")
    }
}

/// A script, or a source file of the build logic.
struct Script<'a> {
    path: &'a str,
    /// From the statements that can matter to a test.
    facts: Vec<(Scope, Fact)>,
    /// From all statements.
    all_facts: Vec<(Scope, Fact)>,
    /// Positions in `Projects::all` of the projects that run it.
    hosts: BTreeSet<usize>,
    /// Whether it is run only by what applies it by name.
    is_shared: bool,
    hands_on_version: bool,
}

pub(super) fn is_script(path: &str) -> bool {
    path.ends_with(".gradle") || path.ends_with(".gradle.kts")
}

pub(super) fn read(draft: &mut Draft<'_>) -> Usage {
    let projects = Projects::find(draft);
    if projects.all.is_empty() {
        return Usage::default();
    }
    let mut scripts = load_scripts(draft, &projects);
    let mut usage = Usage { logic_dirs: projects.logic_dirs.clone(), ..Usage::default() };
    let is_project_script = |script: &&Script<'_>| {
        script.hosts.len() == 1
            && !script.is_shared
            && is_script(script.path)
            && !projects.is_logic(script.path)
            && !projects::is_settings(script.path)
    };
    usage.project_scripts = scripts.iter().filter(is_project_script).map(|script| script.path.to_owned()).collect();
    find_hosts_of_shared_scripts(&mut scripts, &projects);

    find_uses_of_computed_projects(&mut scripts);
    let names_on_disk: FxHashSet<&str> =
        draft.snapshot.entries().iter().flat_map(|entry| entry.path.split('/')).collect();
    for script in &scripts {
        let mut users = BTreeSet::new();
        for run in script.facts.chunk_by(|a, b| a.0 == b.0) {
            let configured = in_scope(&projects, &script.hosts, &run[0].0);
            users.extend(configured.iter().map(|&at| projects.all[at].module));
            for (_, fact) in run {
                match fact {
                    Fact::Chain(..) | Fact::DefinesProjects(_) => {}
                    Fact::Text(text) if !names_on_disk.contains(paths::file_name(text.trim_end_matches('/'))) => {}
                    Fact::UsesComputedProject if configured.len() == projects.all.len() && configured.len() > 1 => {
                        draft.give_up(format!("{} computes which projects depend on which", script.path));
                    }
                    _ => {
                        configured.iter().for_each(|&at| apply(draft, &projects, &projects.all[at], script.path, fact))
                    }
                }
            }
        }
        users.extend(in_scope(&projects, &script.hosts, &Scope::Below).into_iter().map(|at| projects.all[at].module));
        for user in users.iter().filter(|_| script.hands_on_version) {
            draft.modules[*user as usize].shows_version = true;
        }
        usage.script_users.insert(script.path.to_owned(), users.into_iter().collect());
    }
    usage.catalog_users = catalog_users(draft, &projects, &scripts);
    usage.used_properties = used_properties(draft, &scripts);
    usage
}

fn load_scripts<'a>(draft: &mut Draft<'a>, projects: &Projects) -> Vec<Script<'a>> {
    let position_of: FxHashMap<&str, usize> =
        projects.all.iter().enumerate().map(|(at, project)| (project.dir.as_str(), at)).collect();
    let is_build_code = |path: &&str| {
        if !is_script(path) && !paths::has_source_extension(path) {
            false
        } else if projects.is_logic(path) {
            !path.contains("/src/test/")
        } else {
            is_script(path) && (position_of.contains_key(paths::parent(path)) || !draft.looks_like_fixture(path))
        }
    };
    let files: Vec<&str> =
        draft.snapshot.entries().iter().map(|entry| entry.path.as_str()).filter(is_build_code).collect();
    let parsed = draft.parse_all(&files, |text| {
        let statements = script::parse(text);
        let essence = script::essence(&statements);
        (facts::facts(&essence), facts::facts(&statements), essence)
    });
    let mut scripts = Vec::new();
    for (path, parsed) in files.into_iter().zip(parsed) {
        if parsed.is_none() {
            draft.give_up(format!("{path} cannot be read"));
        }
        let (mut facts, all_facts, essence) = parsed.unwrap_or_default();
        // Settings name projects in order to place them.
        if projects::is_settings(path)
            && !facts.iter().any(|(_, fact)| matches!(fact, Fact::Chain(_, Holder::Dependencies)))
        {
            facts.retain(|(_, fact)| !matches!(fact, Fact::Uses { .. }));
        }
        let (dir, name) = (paths::parent(path), paths::file_name(path));
        let has_standard_script = || {
            ["build.gradle", "build.gradle.kts"]
                .iter()
                .any(|name| draft.snapshot.get(&paths::child(dir, name)).is_some())
        };
        let own = position_of.get(dir).filter(|_| name.starts_with("build.gradle") || !has_standard_script());
        let (hosts, is_shared) = match own {
            _ if projects.is_logic(path) && !(is_script(path) && path.contains("/src/")) => {
                ((0..projects.all.len()).collect(), false)
            }
            _ if projects::is_settings(path) => {
                (in_scope(projects, &position_of.get(dir).copied().into_iter().collect(), &Scope::All), false)
            }
            Some(&own) => (BTreeSet::from([own]), false),
            None => (BTreeSet::new(), true),
        };
        let hands_on_version = version::hands_on_version(&essence, is_script(path));
        scripts.push(Script { path, facts, all_facts, hosts, is_shared, hands_on_version });
    }
    scripts
}

/// A shared script runs wherever its name is mentioned: `apply from: 'gradle/x.gradle'`, `id 'acme.x'`. One that is
/// never mentioned may run anywhere.
fn find_hosts_of_shared_scripts(scripts: &mut [Script<'_>], projects: &Projects) {
    fn stem(path: &str) -> &str {
        paths::file_name(path).trim_end_matches(".kts").trim_end_matches(".gradle")
    }
    let shared: Vec<usize> = (0..scripts.len()).filter(|&at| scripts[at].is_shared).collect();
    let by_stem = shared.iter().map(|&at| (stem(scripts[at].path), at)).into_group_map();
    let mut applications = Vec::new();
    for (user, script) in scripts.iter().enumerate() {
        for (scope, mention) in script.all_facts.iter().filter_map(|(scope, fact)| Some((scope, fact.mention()?))) {
            let name = stem(mention);
            let is_computed = is_script(mention) && name.contains('$') && !projects::is_settings(script.path);
            // A Kotlin plugin's id starts with its package.
            let tails = std::iter::successors(Some(name), |tail| Some(tail.split_once('.')?.1));
            let named = tails.filter_map(|tail| by_stem.get(tail)).chain(is_computed.then_some(&shared)).flatten();
            applications.extend(named.filter(|&&at| at != user).map(|&used| (user, scope.clone(), used)));
        }
    }
    for &at in shared.iter().filter(|&&at| applications.iter().all(|&(_, _, used)| used != at)) {
        scripts[at].hosts = (0..projects.all.len()).collect();
    }
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for (user, scope, used) in &applications {
            for host in in_scope(projects, &scripts[*user].hosts, scope) {
                has_grown |= scripts[*used].hosts.insert(host);
            }
        }
    }
}

/// Turns each dependency on a variable or function that yields computed projects into a computed dependency.
fn find_uses_of_computed_projects(scripts: &mut [Script<'_>]) {
    // Each name, with the script that alone can use it.
    let mut computed: BTreeSet<(Option<usize>, String)> = BTreeSet::new();
    let yields_projects = |computed: &BTreeSet<(Option<usize>, String)>, script: usize, chain: &str| {
        let is_visible = |(home, name): &(Option<usize>, String)| {
            home.is_none_or(|home| home == script) && chain.split('.').any(|word| word == name)
        };
        // `projects.core` is an accessor even in a build that has a function of that name.
        !chain.starts_with("projects.") && computed.iter().any(is_visible)
    };
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for (at, script) in scripts.iter().enumerate() {
            for (_, fact) in &script.facts {
                let definition = match fact {
                    Fact::DefinesProjects(definition) => definition,
                    Fact::Chain(chain, Holder::Definition(definition)) if yields_projects(&computed, at, chain) => {
                        definition
                    }
                    _ => continue,
                };
                let home = (definition.is_local && is_script(script.path)).then_some(at);
                has_grown |= computed.insert((home, definition.name.clone()));
            }
        }
    }
    for (at, script) in scripts.iter_mut().enumerate() {
        let is_use = |(_, fact): &&(Scope, Fact)| matches!(fact, Fact::Chain(chain, Holder::Dependencies) if yields_projects(&computed, at, chain));
        let scopes: Vec<Scope> = script.facts.iter().filter(is_use).map(|(scope, _)| scope.clone()).collect();
        script.facts.extend(scopes.into_iter().map(|scope| (scope, Fact::UsesComputedProject)));
    }
}

/// The positions of the projects that a statement configures, given those that run its script.
fn in_scope(projects: &Projects, hosts: &BTreeSet<usize>, scope: &Scope) -> BTreeSet<usize> {
    let hosts_of = || hosts.iter().map(|&at| &projects.all[at]);
    let matching =
        |fits: &dyn Fn(&Project) -> bool| (0..projects.all.len()).filter(|&at| fits(&projects.all[at])).collect();
    match scope {
        Scope::Own => hosts.clone(),
        Scope::Below => matching(&|project| {
            hosts_of().any(|host| paths::contains(&host.dir, &project.dir) || host.dir == project.build_dir)
        }),
        Scope::All => matching(&|project| hosts_of().any(|host| host.build_dir == project.build_dir)),
        Scope::Named(path) => {
            match hosts_of().map(|host| projects.named(host, path, false)).collect::<Option<Vec<_>>>() {
                Some(modules) => matching(&|project| modules.iter().flatten().any(|&module| module == project.module)),
                None => in_scope(projects, hosts, &Scope::All),
            }
        }
    }
}

fn apply(draft: &mut Draft<'_>, projects: &Projects, project: &Project, script: &str, fact: &Fact) {
    match fact {
        Fact::Uses { path, is_accessor } => match projects.named(project, path, *is_accessor) {
            Some(modules) => modules.into_iter().for_each(|used| draft.add_dependency(project.module, used)),
            // An accessor that fits no project is the root's, or no accessor at all.
            None if *is_accessor => draft.depend_on_all(project.module),
            // Build logic is taken to run in every build, and has projects of its own.
            None if projects.is_logic(script)
                && (!script.contains("/src/") || projects.all.iter().any(|other| other.path == *path)) => {}
            None => draft.give_up(format!("{script} uses the project `{path}`, whose folder was not found")),
        },
        Fact::UsesComputedProject => draft.depend_on_all(project.module),
        &Fact::SourceDir { ref path, is_test, is_main, is_resources } => {
            if let Some(dir) = follow(path, &project.dir, &project.build_dir) {
                let is_test = is_test || (!is_main && infer::holds_tests(draft, &dir));
                draft.declare_root(project.module, Root { dir, is_test, is_resources });
            }
        }
        Fact::Text(text) if text.contains(['/', '.']) && !is_script(text) && !projects::is_settings(script) => {
            // `rootProject.file('x')` and `file('x')` look alike here.
            for dir in [&project.dir, &project.build_dir] {
                follow(text, dir, &project.build_dir)
                    .into_iter()
                    .for_each(|path| draft.name_path(project.module, path));
            }
        }
        Fact::Text(_) | Fact::Chain(..) | Fact::DefinesProjects(_) => {}
    }
}

/// The path in the project that a string means; `None` if it is computed from more than the project's or root's folder.
fn follow(text: &str, project_dir: &str, build_dir: &str) -> Option<String> {
    let (dir, relative) = match text.strip_prefix('$').and_then(|rest| rest.split_once('/')) {
        Some((variable, rest)) if variable.contains("root") || variable.contains("settingsDir") => (build_dir, rest),
        Some((variable, rest)) if variable.contains("projectDir") => (project_dir, rest),
        _ => (project_dir, text),
    };
    paths::join(dir, relative).filter(|path| !path.contains('$'))
}

fn catalog_users(
    draft: &mut Draft<'_>,
    projects: &Projects,
    scripts: &[Script<'_>],
) -> BTreeMap<String, Vec<ModuleId>> {
    let files: Vec<&str> = draft
        .snapshot
        .entries()
        .iter()
        .map(|entry| entry.path.as_str())
        .filter(|path| path.ends_with(".versions.toml"))
        .collect();
    let entries: BTreeMap<String, catalog::Entry> =
        draft.parse_all(&files, catalog::entries).into_iter().flatten().flatten().flatten().collect();
    let mut users: BTreeMap<String, BTreeSet<ModuleId>> = BTreeMap::new();
    let named = |fact: &Fact| {
        let mut keys = match fact {
            Fact::Text(text) => catalog::candidates(text, true),
            Fact::Chain(chain, _) => catalog::candidates(chain, false),
            _ => Vec::new(),
        };
        keys.retain(|key| entries.contains_key(key));
        keys
    };
    for script in scripts.iter().filter(|_| !entries.is_empty()) {
        for key in script.all_facts.iter().flat_map(|(_, fact)| named(fact)) {
            users.entry(key).or_default();
        }
        for (scope, fact) in &script.facts {
            for key in named(fact) {
                // A plugin on a project's class path is on that of the projects below it.
                let scope = if *scope == Scope::Own && key.starts_with("plugins.") { &Scope::Below } else { scope };
                let modules = in_scope(projects, &script.hosts, scope).into_iter().map(|at| projects.all[at].module);
                users.entry(key).or_default().extend(modules);
            }
        }
    }
    // These act through the entries that refer to them.
    for key in entries.values().flat_map(|entry| &entry.refers_to) {
        users.entry(key.clone()).or_default();
    }
    users.into_iter().map(|(key, modules)| (key, modules.into_iter().collect())).collect()
}

fn used_properties(draft: &mut Draft<'_>, scripts: &[Script<'_>]) -> BTreeSet<String> {
    let files = draft.files_named(&["gradle.properties"]);
    let names = draft.parse_all(&files, super::impact::settings).into_iter().flatten().flat_map(BTreeMap::into_keys);
    let mentions = scripts.iter().flat_map(|script| &script.facts).filter_map(|(_, fact)| fact.mention());
    let is_used = |name: &String| mentions.clone().any(|mention| mention.contains(name));
    names.filter(|name| RULES.build.is_inert_property(name)).filter(is_used).collect()
}
