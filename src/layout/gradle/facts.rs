//! What a script's statements say about projects, whichever script they are in.

use super::script::{Statement, Token, walk};
use crate::layout::paths;

/// Words with which a script configures projects other than its own.
const CROSS_PROJECT: [&str; 8] = [
    "allprojects",
    "subprojects",
    "childProjects",
    "configure",
    "beforeProject",
    "afterProject",
    "getAllprojects",
    "getSubprojects",
];
/// Words that start a variable or function, which any project below may use.
const DEFINITIONS: [&str; 7] = ["ext", "extra", "def", "fun", "val", "var", "void"];
const SOURCE_DIR_SETTERS: [&str; 4] = ["srcDir", "srcDirs", "setSrcDirs", "directories"];

/// The projects that a statement configures.
#[derive(Clone, Debug, PartialEq)]
pub enum Scope {
    /// Those that run the script.
    Own,
    /// Those, and the projects below them.
    Below,
    All,
    Named(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Fact {
    /// A project path such as `:a:b`. From a type-safe accessor, its end may name members instead.
    Uses {
        path: String,
        is_accessor: bool,
    },
    UsesComputedProject,
    SourceDir {
        path: String,
        is_test: bool,
        is_main: bool,
        is_resources: bool,
    },
    /// Any other string, or dotted chain of words: perhaps a path, a script, a property or a catalog entry.
    Text(String),
    Chain(String),
}

pub fn facts(script: &[Statement]) -> Vec<(Scope, Fact)> {
    let mut found = Vec::new();
    walk(script, &mut |around, statement| {
        let context: Vec<&Statement> = around.iter().copied().chain([statement]).collect();
        let scope = scope_of(&context);
        let mut add = |fact| found.push((scope.clone(), fact));
        project_references(&context, statement, &mut add);
        chains(&statement.tokens).for_each(|chain| add(Fact::Chain(chain.join("."))));
        let source_dirs = source_dirs(&context, statement);
        if source_dirs.is_empty() {
            statement.texts().for_each(|text| add(Fact::Text(text.to_owned())));
        }
        source_dirs.into_iter().for_each(add);
    });
    found
}

/// The innermost statement that names its projects decides.
fn scope_of(context: &[&Statement]) -> Scope {
    for statement in context.iter().rev() {
        let is_call = |word: &str| statement.first_word() == word && statement.tokens.get(1) == Some(&Token::Mark('('));
        let configures_own = statement.has_any(&["configure"]) && !is_call("configure");
        let is_in_dependencies = || {
            context
                .iter()
                .take_while(|outer| !std::ptr::eq(**outer, *statement))
                .any(|outer| outer.has_any(&["dependencies"]))
        };
        if is_in_dependencies() {
            continue;
        }
        if is_call("project") && (!statement.blocks.is_empty() || statement.has_any(&["dependencies"])) {
            return literal_argument(&statement.tokens[1..]).map_or(Scope::All, |path| Scope::Named(path.to_owned()));
        }
        if statement.has_any(&CROSS_PROJECT) && !configures_own {
            return Scope::All;
        }
    }
    let top = context[0];
    let is_loop = top.has_any(&["each", "forEach", "for"]);
    if is_loop || DEFINITIONS.contains(&top.first_word()) || top.has_any(&["ext"]) { Scope::Below } else { Scope::Own }
}

/// The path in `(':a')`, `(path: ':a', ...)` or `(path = ":a")`, if it is one plain string.
pub fn literal_argument(tokens: &[Token]) -> Option<&str> {
    let end = tokens.iter().position(|token| *token == Token::Mark(')')).unwrap_or(tokens.len());
    let arguments = tokens.get(1..end)?;
    let named = arguments.iter().position(|token| token.word_or_text() == Some("path")).map(|at| at + 2);
    match arguments.get(named.unwrap_or(0)..)? {
        [Token::Text(path)] | [Token::Text(path), Token::Mark(','), ..] if !path.contains('$') => Some(path),
        _ => None,
    }
}

fn project_references(context: &[&Statement], statement: &Statement, add: &mut dyn FnMut(Fact)) {
    let affects_class_path = context.iter().flat_map(|statement| statement.words()).any(|word| {
        let word = word.to_ascii_lowercase();
        ["dependenc", "classpath", "substitut", "usetarget", "implementation", "srcdir"]
            .iter()
            .any(|part| word.contains(part))
    });
    let is_dependency = context.iter().any(|statement| statement.has_any(&["dependencies"]));
    let tokens = &statement.tokens;
    for (at, token) in tokens.iter().enumerate() {
        let rest = &tokens[at + 1..];
        let is_member_access = matches!(rest, [Token::Mark('.'), member, ..] if member.word() != Some("sourceSets"));
        match token.word() {
            Some("project" | "findProject") if rest.first() == Some(&Token::Mark('(')) => {
                let is_header =
                    at == 0 && !is_dependency && (!statement.blocks.is_empty() || statement.has_any(&["dependencies"]));
                let takes_accessor = rest.get(1).and_then(Token::word) == Some("projects");
                match literal_argument(rest) {
                    _ if is_header || takes_accessor => {}
                    Some(path) => add(Fact::Uses { path: path.to_owned(), is_accessor: false }),
                    None if affects_class_path => add(Fact::UsesComputedProject),
                    None => {}
                }
            }
            Some("projects")
                if is_member_access && (at == 0 || tokens[at - 1] != Token::Mark('.') || affects_class_path) =>
            {
                let names = chains(&tokens[at..]).next().unwrap_or_default();
                add(Fact::Uses { path: format!(":{}", names[1..].join(":")), is_accessor: true });
            }
            Some("rootProject") if affects_class_path && !is_member_access => {
                add(Fact::Uses { path: ":".to_owned(), is_accessor: false });
            }
            Some("parent") if is_dependency && !is_member_access => {
                add(Fact::Uses { path: "..".to_owned(), is_accessor: false })
            }
            Some("subprojects" | "allprojects" | "childProjects")
                if affects_class_path && (at > 0 || context.len() > 1) =>
            {
                add(Fact::UsesComputedProject);
            }
            // `implementation it`, in a loop over projects.
            Some("it")
                if is_dependency
                    && !is_member_access
                    && context.iter().any(|outer| {
                        outer.words().any(|word| word.to_ascii_lowercase().ends_with("projects"))
                            && outer.has_any(&["each", "forEach"])
                    }) =>
            {
                add(Fact::UsesComputedProject);
            }
            _ => {}
        }
    }
}

/// Each run of words joined by dots.
fn chains(tokens: &[Token]) -> impl Iterator<Item = Vec<&str>> {
    let is_link = |a: &Token, b: &Token| {
        matches!((a, b), (Token::Word(_), Token::Mark('.')) | (Token::Mark('.'), Token::Word(_)))
    };
    tokens
        .chunk_by(is_link)
        .map(|run| run.iter().filter_map(Token::word).collect::<Vec<_>>())
        .filter(|words| !words.is_empty())
}

fn source_dirs(context: &[&Statement], statement: &Statement) -> Vec<Fact> {
    let Some(setter) =
        statement.tokens.iter().position(|token| token.word().is_some_and(|word| SOURCE_DIR_SETTERS.contains(&word)))
    else {
        return Vec::new();
    };
    let around = context[..context.len() - 1].iter().flat_map(|outer| &outer.tokens);
    let names: Vec<&str> = around.chain(&statement.tokens[..setter]).filter_map(Token::word_or_text).collect();
    // The last one named counts: `java { sourceSets { main { resources { ... } } } }`.
    let kinds = ["resources", "getResources", "java", "getJava", "groovy", "kotlin", "scala"];
    let Some(kind) = names.iter().rev().find(|name| kinds.contains(name)) else { return Vec::new() };
    let is_test = names.iter().any(|&name| name != "it" && paths::sounds_like_tests(name));
    let (is_main, is_resources) = (names.contains(&"main"), kind.ends_with("esources"));
    let dirs = statement.tokens[setter..].iter().filter_map(Token::text);
    dirs.map(|path| Fact::SourceDir { path: path.to_owned(), is_test, is_main, is_resources }).collect()
}
