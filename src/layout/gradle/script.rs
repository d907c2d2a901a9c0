//! Splits Groovy, Kotlin or Java build code into statements of tokens, without comments and layout.

use crate::layout::rules::RULES;

/// Blocks nested deeper than this stay flat tokens.
const MAX_DEPTH: usize = 64;

/// Blocks whose statements configure a project as top-level ones do.
const CONTAINERS: [&str; 12] = [
    "plugins",
    "pluginManagement",
    "buildscript",
    "dependencies",
    "allprojects",
    "subprojects",
    "configure",
    "project",
    "afterEvaluate",
    "tasks",
    "if",
    "else",
];

/// Words that lead up to the task or extension that a statement is about.
const LEAD_INS: [&str; 15] = [
    "project",
    "tasks",
    "task",
    "named",
    "withType",
    "register",
    "create",
    "getByName",
    "findByName",
    "configure",
    "extensions",
    "id",
    "alias",
    "libs",
    "plugins",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Word(String),
    /// A string literal, as written between its quotes.
    Text(String),
    Mark(char),
}

/// Each block leaves a `{` among the tokens.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Statement {
    pub tokens: Vec<Token>,
    pub blocks: Vec<Vec<Statement>>,
}

impl Token {
    pub fn word(&self) -> Option<&str> {
        if let Token::Word(word) = self { Some(word) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        if let Token::Text(text) = self { Some(text) } else { None }
    }

    pub fn word_or_text(&self) -> Option<&str> {
        self.word().or(self.text())
    }
}

impl Statement {
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.tokens.iter().filter_map(Token::word)
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.tokens.iter().filter_map(Token::text)
    }

    pub fn first_word(&self) -> &str {
        self.words().next().unwrap_or_default()
    }

    pub fn has_any(&self, words: &[&str]) -> bool {
        self.words().any(|word| words.contains(&word))
    }

    /// Whether it only configures a tool that reports on, lints or publishes code.
    fn is_inert(&self) -> bool {
        let rules = &RULES.build;
        let names = || self.tokens.iter().filter_map(Token::word_or_text);
        match (self.first_word(), self.tokens.get(1)) {
            // Other statements may use a variable, whatever its name.
            (name, Some(Token::Mark('='))) => name == "description",
            // Without a version, a dotted id may be one of the build's own plugins, which can do anything.
            ("id" | "apply", _) => {
                let id = self.texts().next().unwrap_or_default();
                rules.is_inert_block(id)
                    && !self.has_any(&["from"])
                    && (self.has_any(&["version"]) || rules.is_published_plugin(id) || !id.contains(['.', '-']))
            }
            ("alias", _) => names().any(|name| rules.names_inert_tool(name)),
            _ => {
                names().find(|name| !LEAD_INS.contains(name)).is_some_and(|name| rules.is_inert_block(name))
                    && !self.reaches_the_code()
            }
        }
    }

    fn reaches_the_code(&self) -> bool {
        self.has_any(&["srcDir"]) || self.blocks.iter().flatten().any(Statement::reaches_the_code)
    }
}

/// Calls `visit` for each statement, with those around it, outermost first.
pub fn walk<'a>(script: &'a [Statement], visit: &mut dyn FnMut(&[&'a Statement], &'a Statement)) {
    fn descend<'a>(
        block: &'a [Statement],
        around: &mut Vec<&'a Statement>,
        visit: &mut dyn FnMut(&[&'a Statement], &'a Statement),
    ) {
        for statement in block {
            visit(around, statement);
            around.push(statement);
            statement.blocks.iter().for_each(|block| descend(block, around, visit));
            around.pop();
        }
    }
    descend(script, &mut Vec::new(), visit);
}

/// A script without the statements that cannot matter to a test.
pub fn essence(script: &[Statement]) -> Vec<Statement> {
    let prune = |statement: &Statement| {
        if statement.blocks.is_empty()
            || !CONTAINERS.contains(&statement.first_word())
            || statement.has_any(&["named", "register", "withType"])
        {
            return Some(statement.clone());
        }
        let blocks: Vec<_> = statement.blocks.iter().map(|block| essence(block)).collect();
        let is_needed = blocks.iter().any(|block| !block.is_empty()) || statement.has_any(&["if", "else"]);
        is_needed.then(|| Statement { tokens: statement.tokens.clone(), blocks })
    };
    script.iter().filter(|statement| !statement.is_inert()).filter_map(prune).collect()
}

pub fn parse(text: &str) -> Vec<Statement> {
    block(&mut tokenize(text).into_iter().peekable(), 0)
}

fn block(tokens: &mut std::iter::Peekable<std::vec::IntoIter<Token>>, depth: usize) -> Vec<Statement> {
    let mut statements = Vec::new();
    let mut current = Statement::default();
    let mut open_brackets = 0_usize;
    while let Some(token) = tokens.next() {
        match token {
            Token::Mark('}') if depth > 0 => break,
            Token::Mark('{') if depth < MAX_DEPTH => {
                current.tokens.push(token);
                current.blocks.push(block(tokens, depth + 1));
            }
            Token::Mark(end @ ('\n' | ';')) => {
                let is_unfinished =
                    matches!(current.tokens.last(), Some(Token::Mark(',' | '=' | '+' | '.' | ':' | '&' | '|' | '?')));
                let is_continued = matches!(tokens.peek(), Some(Token::Mark('.' | '?' | ':' | '{' | '\n')));
                if open_brackets == 0 && (end == ';' || !(is_unfinished || is_continued)) && !current.tokens.is_empty()
                {
                    statements.push(std::mem::take(&mut current));
                }
            }
            _ => {
                match token {
                    Token::Mark('(' | '[') => open_brackets += 1,
                    Token::Mark(')' | ']') => open_brackets = open_brackets.saturating_sub(1),
                    _ => {}
                }
                current.tokens.push(token);
            }
        }
    }
    statements.extend((!current.tokens.is_empty()).then_some(current));
    statements
}

fn tokenize(text: &str) -> Vec<Token> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    let mut tokens = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let expects_value = matches!(tokens.last(), Some(Token::Mark('(' | ',' | '=' | '~' | ':' | '[')));
        let length = if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/").map_or(rest.len(), |end| end + 4)
        } else if matches!(first, '"' | '\'' | '`') || (first == '/' && expects_value) {
            let (content, length) = string_literal(rest);
            tokens.push(if first == '`' { Token::Word(content.to_owned()) } else { Token::Text(content.to_owned()) });
            // The quotes matter only where they decide whether `$` interpolates.
            tokens.extend((first == '\'' && content.contains('$')).then_some(Token::Mark('\'')));
            length
        } else if is_word(first) {
            let length = rest.find(|c| !is_word(c)).unwrap_or(rest.len());
            tokens.push(Token::Word(rest[..length].to_owned()));
            length
        } else {
            tokens.extend((first == '\n' || !first.is_whitespace()).then_some(Token::Mark(first)));
            first.len_utf8()
        };
        rest = &rest[length..];
    }
    tokens
}

/// The content and whole length of the literal that starts `text`. One left open ends with its line.
fn string_literal(text: &str) -> (&str, usize) {
    let is_triple = text.starts_with("\"\"\"") || text.starts_with("'''");
    let quote = &text.as_bytes()[..if is_triple { 3 } else { 1 }];
    let body = &text[quote.len()..];
    let (mut at, mut open_braces) = (0, 0);
    while let Some(rest) = body.as_bytes().get(at..).filter(|rest| !rest.is_empty()) {
        match rest {
            _ if open_braces == 0 && rest.starts_with(quote) => return (&body[..at], at + 2 * quote.len()),
            [b'\n', ..] if !is_triple && open_braces == 0 => return (&body[..at], at + 1),
            [b'\\', ..] if !is_triple => at += 1,
            [b'$', b'{', ..] if quote == b"\"" => (at, open_braces) = (at + 1, open_braces + 1),
            [b'{', ..] if open_braces > 0 => open_braces += 1,
            [b'}', ..] if open_braces > 0 => open_braces -= 1,
            _ => {}
        }
        at += 1;
    }
    (body, text.len())
}
