//! What a script's statements say about projects, whichever script they are in.

use super::script::{Statement, Token, walk};
use crate::layout::paths;

/// Words with which a script configures projects other than its own.
const CROSS_PROJECT: [&str; 5] = ["allprojects", "subprojects", "childProjects", "beforeProject", "afterProject"];
const LOOPS: [&str; 3] = ["each", "forEach", "for"];
const DEPENDENCY_WORDS: [&str; 5] =
    ["dependencies", "getDependencies", "dependencySubstitution", "substitute", "useTarget"];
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
    /// It yields projects that are computed.
    DefinesProjects(Definition),
    /// Any other string: perhaps a path, a script, a property or a catalog entry.
    Text(String),
    /// Words joined by dots.
    Chain(String, Holder),
}

impl Fact {
    /// The string or the words, if it is one of those.
    pub fn mention(&self) -> Option<&str> {
        if let Self::Text(mention) | Self::Chain(mention, _) = self { Some(mention) } else { None }
    }
}

/// What a name is used in.
#[derive(Clone, Debug, PartialEq)]
pub enum Holder {
    Dependencies,
    Definition(Definition),
    Other,
}

/// A variable or function.
#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub name: String,
    /// Whether other scripts cannot use it.
    pub is_local: bool,
}

pub fn facts(script: &[Statement]) -> Vec<(Scope, Fact)> {
    let mut found = Vec::new();
    walk(script, &mut |around, statement| {
        let context: Vec<&Statement> = around.iter().copied().chain([statement]).collect();
        let scope = scope_of(&context);
        let mut add = |fact| found.push((scope.clone(), fact));
        let holder = holder_of(&context);
        // A constraint bounds a version, and puts nothing on a class path.
        let is_constraint = context.iter().any(|outer| outer.first_word() == "constraints");
        if !is_constraint {
            project_references(&context, statement, &holder, &mut add);
        }
        let holder = if is_constraint { Holder::Other } else { holder };
        chains(&statement.tokens).for_each(|chain| add(Fact::Chain(chain.join("."), holder.clone())));
        let source_dirs = source_dirs(&context, statement);
        if source_dirs.is_empty() {
            statement.texts().for_each(|text| add(Fact::Text(text.to_owned())));
        }
        source_dirs.into_iter().for_each(add);
    });
    found
}

fn holder_of(context: &[&Statement]) -> Holder {
    let sets_class_path =
        |word: &str| word.to_ascii_lowercase().ends_with("classpath") || SOURCE_DIR_SETTERS.contains(&word);
    let starts_with_class_path = |statement: &Statement| {
        chains(&statement.tokens).next().is_some_and(|words| words.into_iter().any(sets_class_path))
    };
    if context.iter().any(|statement| statement.has_any(&DEPENDENCY_WORDS) || starts_with_class_path(statement)) {
        return Holder::Dependencies;
    }
    // What a task computes stays in the task.
    let mut outside_tasks = context.iter().take_while(|statement| !statement.has_any(&["task", "tasks"]));
    let definition = outside_tasks.find_map(|statement| {
        let is_declared = DEFINITIONS.contains(&statement.first_word());
        let ends_name = |token: &Token| {
            *token == Token::Mark('=') || token.word() == Some("by") || (is_declared && *token == Token::Mark('('))
        };
        let before = &statement.tokens[..statement.tokens.iter().position(ends_name)?];
        let name =
            before.split(|token| *token == Token::Mark(':')).next()?.iter().rev().find_map(Token::word_or_text)?;
        let is_local = is_declared && !statement.has_any(&["ext", "extra"]) && statement.blocks.is_empty();
        Some(Definition { name: name.to_owned(), is_local })
    });
    definition.map_or(Holder::Other, Holder::Definition)
}

/// The outermost `dependencies` block ends the search, and the innermost statement that names its projects decides.
fn scope_of(context: &[&Statement]) -> Scope {
    let end =
        context.iter().position(|statement| statement.has_any(&DEPENDENCY_WORDS)).map_or(context.len(), |at| at + 1);
    for statement in context[..end].iter().rev() {
        if let Some(call) = configured_project(statement) {
            return literal_argument(&statement.tokens[call + 1..])
                .map_or(Scope::All, |path| Scope::Named(path.to_owned()));
        }
        let subject = chains(&statement.tokens).next().unwrap_or_default();
        let is_loop_over_projects = subject == ["for"] && statement.has_any(&CROSS_PROJECT);
        let is_cross = subject.iter().any(|word| CROSS_PROJECT.contains(word)) && !statement.blocks.is_empty();
        let configures_others = subject == ["configure"] && statement.tokens.get(1) == Some(&Token::Mark('('));
        if is_loop_over_projects || is_cross || configures_others {
            return Scope::All;
        }
    }
    let top = context[0];
    if top.has_any(&LOOPS) || DEFINITIONS.contains(&top.first_word()) || top.has_any(&["ext", "buildscript"]) {
        Scope::Below
    } else {
        Scope::Own
    }
}

/// Where `project` stands in `project(':a') { ... }` or `project(':a').dependencies.add(...)`.
fn configured_project(statement: &Statement) -> Option<usize> {
    let subject = chains(&statement.tokens).next().filter(|words| words.last() == Some(&"project"))?;
    let call = 2 * (subject.len() - 1);
    let is_call = statement.tokens.get(call + 1) == Some(&Token::Mark('(')) && !subject.contains(&"dependencies");
    let opens_block = statement.tokens.last() == Some(&Token::Mark('{'));
    (is_call && (opens_block || statement.has_any(&DEPENDENCY_WORDS))).then_some(call)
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

fn project_references(context: &[&Statement], statement: &Statement, holder: &Holder, add: &mut dyn FnMut(Fact)) {
    let is_dependency = *holder == Holder::Dependencies;
    let uses = |path: &str| Some(Fact::Uses { path: path.to_owned(), is_accessor: false });
    let computed = || match holder {
        Holder::Dependencies => Some(Fact::UsesComputedProject),
        Holder::Definition(definition) => Some(Fact::DefinesProjects(definition.clone())),
        Holder::Other => None,
    };
    let is_nested = context[..context.len() - 1].iter().any(|outer| outer.has_any(&DEPENDENCY_WORDS));
    let header = configured_project(statement).filter(|_| !is_nested);
    let tokens = &statement.tokens;
    for (at, word) in tokens.iter().enumerate().filter_map(|(at, token)| Some((at, token.word()?))) {
        let rest = &tokens[at + 1..];
        let is_whole = !matches!(rest, [Token::Mark('.'), member, ..] if member.word() != Some("sourceSets"));
        let is_argument =
            is_dependency && is_whole && at > 0 && !matches!(rest.first(), Some(Token::Mark('=' | '!' | '-')));
        let fact = match word {
            "project" | "findProject" if rest.first() == Some(&Token::Mark('(')) => {
                let takes_accessor = rest.get(1).and_then(Token::word) == Some("projects");
                if header == Some(at) || takes_accessor {
                    None
                } else {
                    literal_argument(rest).map_or_else(computed, uses)
                }
            }
            "projects" if !is_whole => {
                let names = chains(&tokens[at..]).next().unwrap_or_default();
                Some(Fact::Uses { path: format!(":{}", names[1..].join(":")), is_accessor: true })
            }
            "rootProject" if is_argument => uses(":"),
            "parent" if is_argument => uses(".."),
            // The project that runs the script is added to the dependencies of another.
            "project" if is_argument && header.is_some() => computed(),
            "subprojects" | "allprojects" | "childProjects" if is_nested || at > 0 => computed(),
            _ if is_argument && context.iter().any(|outer| loop_variable(outer) == Some(word)) => computed(),
            _ => None,
        };
        fact.into_iter().for_each(&mut *add);
    }
}

/// The variable of a loop over projects: `p` in `javaProjects.each { p -> ... }` or in `for (p in subprojects)`.
fn loop_variable(statement: &Statement) -> Option<&str> {
    if !statement.has_any(&LOOPS) || !statement.words().any(|word| word.to_ascii_lowercase().ends_with("projects")) {
        return None;
    }
    let declared = match statement.first_word() {
        "for" => statement.tokens.windows(2).find(|pair| pair[1].word() == Some("in") || pair[1] == Token::Mark(':')),
        _ => statement
            .blocks
            .last()?
            .first()?
            .tokens
            .windows(3)
            .find(|arrow| arrow[1..] == [Token::Mark('-'), Token::Mark('>')]),
    };
    declared.map_or(Some("it"), |tokens| tokens[0].word())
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
