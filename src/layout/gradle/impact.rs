//! Which modules an edit to a Gradle script or version catalog affects.

use std::collections::BTreeSet;

use super::projects::is_settings;
use super::script::{self, Statement, Token};
use super::version::without_literal_version;
use super::{catalog, is_script};
use crate::layout::impact::{BuildImpact, Edit, differing_keys};
use crate::layout::rules::RULES;
use crate::layout::{Layout, ModuleId, paths};

pub fn script_impact(edit: &Edit<'_>) -> BuildImpact {
    let logic_dir = edit.head.gradle.logic_dirs.iter().find(|dir| paths::contains(dir, edit.path));
    if logic_dir.is_some_and(|dir| edit.path[dir.len()..].contains("/src/test/")) {
        return edit.harmless("it only tests the build's own logic");
    }
    let [old, new] = [edit.old, edit.new].map(|text| {
        let statements = script::parse(text.unwrap_or_default());
        if is_script(edit.path) { script::essence(&statements) } else { statements }
    });
    if old == new && edit.old.is_some() == edit.new.is_some() {
        return edit.harmless("only comments, layout, or settings for reports and releases changed");
    }
    if is_script(edit.path)
        && edit.old.and(edit.new).is_some()
        && without_literal_version(&old) == without_literal_version(&new)
    {
        return edit.changes_version(edit.whole_build());
    }
    let differing: Vec<&Statement> = [(&old, &new), (&new, &old)]
        .into_iter()
        .flat_map(|(ours, theirs)| ours.iter().filter(|statement| !theirs.contains(statement)))
        .collect();
    let part = differing.first().filter(|_| is_script(edit.path)).map_or("", |statement| statement.first_word());
    if RULES.build.names_inert_tool(paths::file_name(edit.path))
        && !edit.head.gradle.project_scripts.contains(edit.path)
        && !touches_code(&old, &new)
    {
        return edit.harmless("it only configures reports or releases");
    }
    let differs_only_in = |word: &str| {
        let others = |script: &[Statement]| -> Vec<Statement> {
            script.iter().filter(|statement| statement.first_word() != word).cloned().collect()
        };
        others(&old) == others(&new) && edit.old.is_some() && edit.new.is_some()
    };

    let dir = paths::parent(edit.path);
    if is_settings(edit.path)
        && logic_dir.is_none()
        && differs_only_in("include")
        && differing.iter().all(|statement| statement.words().count() == 1)
    {
        let [before, after] = [&old, &new].map(|script| -> BTreeSet<&str> {
            script.iter().filter(|statement| statement.first_word() == "include").flat_map(Statement::texts).collect()
        });
        let projects: Option<Vec<_>> = before.symmetric_difference(&after).map(|name| included(edit, name)).collect();
        return edit.affects(projects.map_or_else(|| edit.whole_build(), |modules| modules.concat()), part);
    }
    // Projects below inherit a script's variables and plugins, but not its dependencies.
    if edit.head.gradle.project_scripts.contains(edit.path) && differs_only_in("dependencies") {
        return edit.affects(edit.head.module_at(dir).into_iter().collect(), part);
    }
    let users = in_both(edit, |layout| layout.gradle.script_users.get(edit.path));
    edit.affects(users.unwrap_or_else(|| edit.whole_build()), part)
}

/// Whether a statement that differs, or one around it, speaks of compiling, packaging or testing.
fn touches_code(old: &[Statement], new: &[Statement]) -> bool {
    const WORDS: [&str; 14] = [
        "test",
        "tests",
        "compile",
        "compiler",
        "source",
        "src",
        "resources",
        "implementation",
        "api",
        "runtime",
        "classpath",
        "jar",
        "toolchain",
        "ext",
    ];
    let [old, new] = [old, new].map(|statements| {
        let mut found: Vec<Vec<&[Token]>> = Vec::new();
        script::walk(statements, &mut |around, statement| {
            found.push(around.iter().chain([&statement]).map(|statement| statement.tokens.as_slice()).collect());
        });
        found
    });
    let differing =
        old.iter().filter(|context| !new.contains(context)).chain(new.iter().filter(|context| !old.contains(context)));
    let names = differing.flatten().flat_map(|tokens| tokens.iter().filter_map(Token::word));
    names.flat_map(paths::words).any(|word| WORDS.contains(&word.as_str()))
}

/// The modules of a project that was added to or removed from the settings.
fn included(edit: &Edit<'_>, project_path: &str) -> Option<Vec<ModuleId>> {
    let name = format!(":{}", project_path.trim_start_matches(':'));
    let [before, after] = [edit.base, edit.head].map(|layout| -> Vec<ModuleId> {
        (0..).zip(&layout.modules).filter(|(_, module)| module.name == name).map(|(id, _)| id).collect()
    });
    (!before.is_empty() || !after.is_empty()).then(|| [edit.carried_over(&before), after].concat())
}

pub fn catalog_impact(edit: &Edit<'_>) -> BuildImpact {
    let [Some(old), Some(new)] = [edit.old, edit.new].map(|text| catalog::entries(text.unwrap_or_default())) else {
        return edit.affects(edit.whole_build(), "");
    };
    let (mut modules, mut names) = (Vec::new(), Vec::new());
    let is_inert_plugin = |key: &str| RULES.build.names_inert_tool(key) && key.to_ascii_lowercase().contains("plugin");
    // A version that was moved out of an entry counts through that entry. Any other new one may be looked up by name.
    let is_moved_out = |key: &String| {
        !old.contains_key(key)
            && key.starts_with("versions.")
            && new.values().any(|entry| entry.refers_to.contains(key))
    };
    for key in differing_keys(&old, &new).filter(|key| !is_inert_plugin(key) && !is_moved_out(key)) {
        let users = in_both(edit, |layout| layout.gradle.catalog_users.get(key));
        // A library or plugin that no script names may be looked up by a computed name or by an outside plugin.
        let users = users.unwrap_or_else(|| edit.whole_build());
        if !users.is_empty() {
            names.push(key.as_str());
        }
        modules.extend(users);
    }
    if modules.is_empty() {
        return edit.harmless("only comments, or entries for reports and releases changed");
    }
    names.truncate(3);
    edit.affects(modules, &names.join(", "))
}

/// The head's ids of the modules that either layout lists; `None` if neither has a list.
fn in_both<'a>(edit: &Edit<'a>, list: impl Fn(&'a Layout) -> Option<&'a Vec<ModuleId>>) -> Option<Vec<ModuleId>> {
    let (before, after) = (list(edit.base), list(edit.head));
    before.or(after)?;
    Some(before.map(|modules| edit.carried_over(modules)).into_iter().chain(after.cloned()).flatten().collect())
}
