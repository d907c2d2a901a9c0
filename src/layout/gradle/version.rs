//! The project's own version in Gradle's scripts: where it is set, and whether it is handed on.

use super::script::{Statement, Token, walk};

/// The keys of `gradle.properties` from which Gradle and the usual publishing plugins take the version.
pub const VERSION_PROPERTIES: [&str; 2] = ["version", "VERSION_NAME"];

/// The script without the statements that give the project a literal version.
pub fn without_literal_version(script: &[Statement]) -> Vec<Statement> {
    let prune = |statement: &Statement| {
        let mut statement = statement.clone();
        if ["allprojects", "subprojects"].contains(&statement.first_word()) {
            statement.blocks = statement.blocks.iter().map(|block| without_literal_version(block)).collect();
        }
        statement
    };
    let is_literal = |statement: &Statement| {
        statement.words().eq(["version"]) && statement.texts().all(|text| !text.contains('$')) && sets(statement)
    };
    script.iter().filter(|statement| !is_literal(statement)).map(prune).collect()
}

/// Whether the code may pass the version to anything but a manifest. Variables of a `has_private_variables` script
/// that nothing uses pass on nothing.
pub fn hands_on_version(script: &[Statement], has_private_variables: bool) -> bool {
    let mut readers = Vec::new();
    let mut tokens = Vec::new();
    walk(script, &mut |around, statement| {
        tokens.extend(statement.tokens.iter().filter_map(Token::word_or_text));
        let is_own_setting = sets(statement) && around.iter().all(|outer| outer.first_word().ends_with("projects"));
        let is_for_manifest = around.iter().chain([&statement]).any(|part| part.has_any(&["manifest"]));
        if reads(statement) && !is_own_setting && !is_for_manifest {
            readers.push(statement);
        }
    });
    let is_unused_variable = |statement: &Statement| match &statement.tokens[..] {
        [Token::Word(keyword), Token::Word(name), Token::Mark('=' | ':'), ..] if has_private_variables => {
            ["def", "val", "var"].contains(&keyword.as_str())
                && tokens.iter().filter(|token| token.contains(name.as_str())).count() == 1
        }
        _ => false,
    };
    !readers.into_iter().all(is_unused_variable)
}

fn sets(statement: &Statement) -> bool {
    statement.first_word() == "version" && matches!(statement.tokens.get(1), Some(Token::Mark('=') | Token::Text(_)))
}

fn reads(statement: &Statement) -> bool {
    let is_name = |word: &str| VERSION_PROPERTIES.contains(&word) || word == "getVersion";
    let is_read = |(at, token): (usize, &Token)| match token {
        Token::Text(text) if text.contains('$') => text.split(|c: char| !c.is_alphanumeric() && c != '_').any(is_name),
        Token::Text(text) => is_name(text),
        // `id 'a' version '1'` and `version: '1'` are about other artifacts.
        Token::Word(word) if word == "version" => match (statement.tokens[..at].last(), statement.tokens.get(at + 1)) {
            (Some(Token::Mark('?')), _) => true,
            (_, next) => !matches!(next, Some(Token::Text(_) | Token::Mark(':' | '{'))),
        },
        Token::Word(word) => is_name(word) || word == "properties" || word == "getProperties",
        Token::Mark(_) => false,
    };
    statement.tokens.iter().enumerate().any(is_read)
}
