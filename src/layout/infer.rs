//! Finds the roots that no build file declares: by convention, and then from package declarations.

use rustc_hash::FxHashSet;

use super::draft::Draft;
use super::place::Content;
use super::rules::RULES;
use super::{BuildTool, ModuleId, Role, Root, paths};

const LANGUAGES: [&str; 5] = ["java", "groovy", "kotlin", "scala", "aspectj"];

pub(super) fn claim_remaining_roots(draft: &mut Draft<'_>) {
    for module in 0..draft.modules.len() as ModuleId {
        claim_standard_roots(draft, module);
    }
    set_fixtures_aside(draft);
    for entry in draft.snapshot.entries() {
        claim_by_convention(draft, &entry.path);
    }
    let mut explained = FxHashSet::default();
    for entry in draft.snapshot.entries().iter().filter(|entry| paths::has_source_extension(&entry.path)) {
        claim_by_package(draft, &entry.path, &mut explained);
    }
    for module in 0..draft.modules.len() as ModuleId {
        find_tests_beside_code(draft, module);
    }
}

fn claim_standard_roots(draft: &mut Draft<'_>, module: ModuleId) {
    for set in ["main", "test"] {
        for kind in ["java", "groovy", "kotlin", "scala", "resources"] {
            let owner = &draft.modules[module as usize];
            let dir = paths::child(&owner.dir, &format!("src/{set}/{kind}"));
            let is_resources = kind == "resources";
            // Under a declared root `src/test`, `groovy` is a package.
            let is_declared = owner.source_roots.iter().any(|root| {
                root.dir == dir || (!is_resources && !root.is_resources && root.dir == paths::parent(&dir))
            });
            if !is_declared {
                draft.claim(module, Root { dir, is_test: set == "test", is_resources }, false);
            }
        }
    }
}

/// Build files that are no module's, and under no root, belong to projects that tests build.
fn set_fixtures_aside(draft: &mut Draft<'_>) {
    for file in
        draft.files_named(&["pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"])
    {
        let around = draft.places.surroundings(file);
        let dir = paths::parent(file);
        let is_in_a_root = around.content.is_some() || conventional_root(&file[around.module_len..]).is_some();
        if !is_in_a_root && draft.places.module_at(dir).is_none() && draft.looks_like_fixture(dir) {
            draft.places.set_content(dir, Content::Fixture, around.module);
        }
    }
}

/// A root of the form `src/SET/LANGUAGE`, `src/SET/resources` or `src/SET-resources`.
struct Convention<'a> {
    /// Where `src` starts and the root ends.
    span: std::ops::Range<usize>,
    set: &'a str,
    is_resources: bool,
}

fn conventional_root(path: &str) -> Option<Convention<'_>> {
    let names_resources = |name: &str| paths::words(name).iter().any(|word| word == "resources");
    let names_language = |name: &str| {
        LANGUAGES
            .iter()
            .filter_map(|language| name.strip_prefix(language))
            .any(|rest| !rest.starts_with(char::is_alphabetic))
    };
    path.match_indices("src/").filter(|&(start, _)| start == 0 || path[..start].ends_with('/')).find_map(
        |(start, _)| {
            let (set, rest) = path[start + 4..].split_once('/')?;
            let set_end = start + 4 + set.len();
            if names_resources(set) {
                return Some(Convention { span: start..set_end, set, is_resources: true });
            }
            let (kind, _) = rest.split_once('/')?;
            let is_resources = names_resources(kind);
            (is_resources || names_language(kind)).then(|| Convention {
                span: start..set_end + 1 + kind.len(),
                set,
                is_resources,
            })
        },
    )
}

fn claim_by_convention(draft: &mut Draft<'_>, path: &str) {
    let around = draft.places.surroundings(path);
    if around.content.is_some_and(|(content, ..)| !matches!(content, Content::LooseSources { .. })) {
        return;
    }
    let Some(Convention { span, set, is_resources }) = conventional_root(&path[around.module_len..]) else { return };
    let dir = &path[..around.module_len + span.end];
    let project_dir = path[..around.module_len + span.start].strip_suffix('/').unwrap_or(".");
    let outer = &draft.modules[around.module as usize];
    let is_built = outer.tool != BuildTool::Plain;
    // Without a build, `src/acme/resources` may as well be a package.
    let has_java = || draft.snapshot.under(dir).iter().any(|file| file.path.ends_with(".java"));
    let is_standard = set == "main" || paths::sounds_like_tests(set);
    let is_documentation =
        is_resources && RULES.files.inert_folders.matches(&format!("{}/.", &dir[around.module_len..]));
    if draft.places.content_at(dir).is_some() || is_documentation || (!is_built && !is_standard && has_java()) {
        return;
    }
    let is_test =
        set != "main" && (paths::sounds_like_tests(&dir[around.module_len + span.start..]) || holds_tests(draft, dir));
    let belongs_to_outer = project_dir == outer.dir || (is_built && !outer.source_roots.is_empty());
    let module = if belongs_to_outer {
        around.module
    } else if draft.looks_like_fixture(project_dir) {
        return draft.places.set_content(project_dir, Content::Fixture, around.module);
    } else {
        draft.add_module(project_dir, BuildTool::Plain, project_dir, project_dir)
    };
    draft.claim(module, Root { dir: dir.to_owned(), is_test, is_resources }, false);
}

/// Reads one file for each top-level package that is still without a root. `explained` holds their folders.
fn claim_by_package(draft: &mut Draft<'_>, path: &str, explained: &mut FxHashSet<String>) {
    let around = draft.places.surroundings(path);
    let is_guess = |(_, _, len): (Content, ModuleId, usize)| explained.contains(&format!("{}*", &path[..len]));
    let dir = paths::parent(path);
    if around.content.is_some_and(|content| !is_guess(content))
        || explained.contains(&format!("{dir}/."))
        || paths::ancestors(path).any(|dir| explained.contains(dir))
        || matches!(draft.places.place_by_default(path).role, Role::BuildLogic | Role::Inert)
    {
        return;
    }
    let package = draft.text(path).and_then(|text| package_of(&text)).unwrap_or_default().replace('.', "/");
    let module = &draft.modules[around.module as usize];
    let in_module = paths::below(&module.dir, dir).unwrap_or(".");
    let above_package = match in_module.strip_suffix(&package) {
        _ if package.is_empty() => None,
        Some(above) if above.is_empty() || above.ends_with('/') => paths::join(&module.dir, above),
        _ => None,
    };
    explained.insert(match (&above_package, package.split('/').next()) {
        (Some(root), Some(top_package)) => paths::child(root, top_package),
        _ => format!("{dir}/."),
    });
    // In a build, a stray file is more likely a script or a template than something compiled; it stays `Other`.
    let is_built = module.tool != BuildTool::Plain;
    let is_in_code_folder =
        in_module.split('/').next().is_some_and(|top| top == "src" || paths::sounds_like_tests(top));
    if above_package.is_none() && is_built && !is_in_code_folder {
        return;
    }
    let is_loose = is_built || above_package.is_none();
    let root = above_package.unwrap_or_else(|| dir.to_owned());
    let name = paths::below(&module.dir, &root).unwrap_or_default();

    let is_test = paths::sounds_like_tests(name) || (is_built && holds_tests(draft, &root));
    explained.insert(if root == "." { "*".to_owned() } else { format!("{root}/*") });
    draft.claim(around.module, Root { dir: root, is_test, is_resources: false }, is_loose);
}

/// Without a build file and without a test root, tests are kept among the code.
fn find_tests_beside_code(draft: &mut Draft<'_>, module: ModuleId) {
    let owner = &draft.modules[module as usize];
    if owner.tool != BuildTool::Plain || owner.source_roots.iter().any(|root| root.is_test && !root.is_resources) {
        return;
    }
    for root in owner.source_roots.clone() {
        if !root.is_resources && holds_tests(draft, &root.dir) {
            let is_loose = matches!(draft.places.content_at(&root.dir), Some((Content::LooseSources { .. }, _)));

            draft.claim(module, Root { is_test: true, ..root }, is_loose);
        }
    }
}

/// Judged by the files' names. Classes under `src/main` are no tests, whatever they are called.
pub(super) fn holds_tests(draft: &Draft<'_>, dir: &str) -> bool {
    !format!("/{dir}/").contains("/src/main/")
        && draft.snapshot.under(dir).iter().filter(|file| paths::has_source_extension(&file.path)).any(|file| {
            let class = paths::file_name(&file.path).split('.').next().unwrap_or_default();
            class.starts_with("Test")
                || ["Test", "Tests", "TestCase", "Spec", "IT"].iter().any(|end| class.ends_with(end))
        })
}

fn package_of(source: &str) -> Option<String> {
    source.lines().find_map(|line| {
        let name = line.trim_start().strip_prefix("package ")?.trim_start();
        Some(name.split(|c: char| c == ';' || c.is_whitespace()).next()?.replace('`', ""))
    })
}
