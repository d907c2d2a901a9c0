//! The project's own version in Gradle's scripts: where it is set, and whether it is handed on.

use super::script::{Statement, Token, walk};

/// The keys of `gradle.properties` from which Gradle and the usual publishing plugins take the version.
pub const VERSION_PROPERTIES: [&str; 6] =
    ["version", "VERSION_NAME", "VERSION_CODE", "VERSION_MAJOR", "VERSION_MINOR", "VERSION_PATCH"];

/// What puts a value into an archive's name, or into the manifest of a jar or an Android package.
const LABELS: [&str; 7] =
    ["manifest", "archivesName", "archivesBaseName", "archiveVersion", "archiveFileName", "versionName", "versionCode"];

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

/// Whether the code may pass the version to more than a label. With `has_private_variables`, a variable that the
/// code itself does not use passes on nothing.
pub fn hands_on_version(script: &[Statement], has_private_variables: bool) -> bool {
    let mut readers = Vec::new();
    let mut tokens = Vec::new();
    walk(script, &mut |around, statement| {
        tokens.extend(statement.tokens.iter().filter_map(Token::word_or_text));
        let is_own_setting = sets(statement) && around.iter().all(|outer| outer.first_word().ends_with("projects"));
        let is_label = around
            .iter()
            .chain([&statement])
            .any(|part| part.words().find(|word| *word != "project").is_some_and(|word| LABELS.contains(&word)));
        if reads(statement) && !is_own_setting && (!is_label || around.iter().any(|outer| outer.first_word() == "ext"))
        {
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
        Token::Word(word) if word == "version" => is_own_version(&statement.tokens[..at], statement.tokens.get(at + 1)),
        Token::Word(word) => is_name(word) || ["properties", "getProperties", "buildInfo"].contains(&word.as_str()),
        Token::Mark(_) => false,
    };
    statement.tokens.iter().enumerate().any(is_read)
}

/// Not so in `id 'a' version '1'`, `version: '1'` and `libs.versions.sdk.version`.
fn is_own_version(before: &[Token], next: Option<&Token>) -> bool {
    let mut owners = before.rchunks_exact(2).map_while(|link| link[0].word().filter(|_| link[1] == Token::Mark('.')));
    let is_setting = matches!(next, Some(Token::Text(_) | Token::Mark(':' | '{')));
    (!is_setting || before.contains(&Token::Mark('?'))) && !owners.any(|owner| owner == "libs")
}
