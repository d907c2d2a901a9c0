// The tokens of Groovy that depend on context: line ends, string text, and the empty tokens that tell the
// parser what lies ahead.

#include "ahead.h"
#include "string_text.h"
#include "tokens.h"
#include "tree_sitter/alloc.h"

#include <string.h>

#define MAX_SCOPES 200
#define SWITCH_SCOPE 0

// The enclosing classes, as hashes of their names, and switches. They tell a constructor from a method,
// and a `yield` statement from a call.
typedef struct {
    uint32_t depth;
    uint32_t entries[MAX_SCOPES];
} Scopes;

_Static_assert(sizeof(Scopes) <= TREE_SITTER_SERIALIZATION_BUFFER_SIZE, "the scopes must fit tree-sitter's buffer");

typedef struct {
    Scopes scopes;
    Window window;
} Scanner;

static void enter(Scopes *scopes, uint32_t scope) {
    if (scopes->depth < MAX_SCOPES) scopes->entries[scopes->depth] = scope;
    scopes->depth++;
}

static bool is_innermost(const Scopes *scopes, uint32_t scope) {
    return scopes->depth > 0 && scopes->depth <= MAX_SCOPES && scopes->entries[scopes->depth - 1] == scope;
}

// FNV-1a, kept apart from SWITCH_SCOPE.
static uint32_t class_scope(Window *w, int name) {
    uint32_t hash = 2166136261u;
    for (int i = name; is_word_part(at(w, i)); i++) hash = (hash ^ (uint32_t)at(w, i)) * 16777619u;
    return hash | 1;
}

static bool constructor_ahead(Window *w, const Scopes *scopes) {
    int name = skip_type_parameters(w, 0);
    return is_innermost(scopes, class_scope(w, name)) && is_one_of(at(w, skip_space(w, skip_word(w, name))), "({");
}

// Skips blanks, and tells whether a line ended. A backslash that escapes no line break is an error.
static bool skip_whitespace(TSLexer *lexer, bool *line_ended) {
    for (;;) {
        if (lexer->lookahead == '\\') {
            lexer->advance(lexer, true);
            if (lexer->lookahead == '\r') lexer->advance(lexer, true);
            if (lexer->lookahead != '\n') return false;
        } else if (is_line_break(lexer->lookahead)) {
            *line_ended = true;
        } else if (!is_blank(lexer->lookahead)) {
            return true;
        }
        lexer->advance(lexer, true);
    }
}

static void pass_block_comment(TSLexer *lexer) {
    while (!lexer->eof(lexer)) {
        if (!consume(lexer, '*')) {
            advance(lexer);
        } else if (consume(lexer, '/')) {
            return;
        }
    }
}

// Comments can outgrow the window, so those after a statement are passed without it.
static bool line_ends_here(Window *w, TSLexer *lexer, bool line_ended, const bool *valid) {
    while (consume(lexer, '/')) {
        if (consume(lexer, '/')) {
            while (!lexer->eof(lexer) && !is_line_break(lexer->lookahead)) advance(lexer);
        } else if (consume(lexer, '*')) {
            pass_block_comment(lexer);
        } else {
            // At the start of a line a slash opens a string, if another can close it.
            while (line_ended && !lexer->eof(lexer) && lexer->lookahead != '/') advance(lexer);
            return line_ended && !lexer->eof(lexer);
        }
        if (!skip_whitespace(lexer, &line_ended)) return false;
    }
    if (lexer->eof(lexer) || lexer->lookahead == '}') return true;
    open_window(w, lexer);
    return line_ended && !continuation_ahead(w, valid[OPEN_BRACE]);
}

static Token scan_after_operand(Window *w, bool after_blank, const bool *valid) {
    if (valid[TYPE_ARGUMENTS_AHEAD] && at(w, 0) == '<' && type_arguments_ahead(w)) return TYPE_ARGUMENTS_AHEAD;
    if (valid[COMMAND_AHEAD] && command_ahead(w, after_blank)) return COMMAND_AHEAD;
    if (valid[CHAIN_ARGUMENTS_AHEAD] && chain_arguments_ahead(w)) return CHAIN_ARGUMENTS_AHEAD;
    if (valid[LINE_END] && closing_word_ahead(w)) return LINE_END;
    return NO_TOKEN;
}

static Token scan_parenthesis(Window *w, const bool *valid) {
    Token lambda = valid[LAMBDA_AHEAD] && !valid[IN_CASE_LABEL] ? lambda_ahead(w) : NO_TOKEN;
    if (lambda != NO_TOKEN) return lambda;
    return valid[CAST_AHEAD] && cast_ahead(w) ? CAST_AHEAD : NO_TOKEN;
}

static Token scan_brace(Window *w, const bool *valid) {
    if (valid[BODY_AHEAD]) return body_ahead(w) ? BODY_AHEAD : NO_TOKEN;
    if (valid[BLOCK_AHEAD]) return block_ahead(w) ? BLOCK_AHEAD : NO_TOKEN;
    return valid[ARRAY_AHEAD] && array_ahead(w) ? ARRAY_AHEAD : NO_TOKEN;
}

static Token scan_declaration(Window *w, const Scopes *scopes, const bool *valid) {
    Place place = {is_innermost(scopes, SWITCH_SCOPE), valid[METHOD_AHEAD], valid[LOCAL_AHEAD]};
    if (valid[EACH_AHEAD] && each_ahead(w)) return EACH_AHEAD;
    if (valid[SOFT_MODIFIER_AHEAD] && soft_modifier_ahead(w, place)) return SOFT_MODIFIER_AHEAD;
    if (valid[SOFT_KEYWORD_AHEAD] && soft_keyword_ahead(w, place)) return SOFT_KEYWORD_AHEAD;
    if (valid[CONSTRUCTOR_AHEAD] && constructor_ahead(w, scopes)) return CONSTRUCTOR_AHEAD;
    if (valid[ENUM_CONSTANT_AHEAD] && enum_constant_ahead(w)) return ENUM_CONSTANT_AHEAD;
    if (valid[METHOD_AHEAD] && method_ahead(w, valid[LOCAL_AHEAD])) return METHOD_AHEAD;
    if (valid[AWAIT_AHEAD] && await_ahead(w)) return AWAIT_AHEAD;
    if (valid[NAME_AHEAD] && text_at(w, 0, "static.")) return NAME_AHEAD;
    if (valid[LOCAL_AHEAD] && typed_variable_at(w, 0)) return LOCAL_AHEAD;
    return valid[SPACED_COMMAND_AHEAD] && spaced_command_ahead(w) ? SPACED_COMMAND_AHEAD : NO_TOKEN;
}

static Token scan_ahead(Window *w, Scopes *scopes, bool after_blank, const bool *valid) {
    int32_t c = at(w, 0);
    // The comment comes first, or it would end up inside the node that the token starts.
    if (c == '/' && is_one_of(at(w, 1), "/*")) return NO_TOKEN;
    if (valid[CLASS_OPEN] || valid[SWITCH_OPEN]) {
        enter(scopes, valid[CLASS_OPEN] ? class_scope(w, 0) : SWITCH_SCOPE);
        return valid[CLASS_OPEN] ? CLASS_OPEN : SWITCH_OPEN;
    }
    Token token = scan_after_operand(w, after_blank, valid);
    if (token != NO_TOKEN) return token;
    if (valid[CLOSURE_PARAMETERS_AHEAD] && closure_parameters_ahead(w)) return CLOSURE_PARAMETERS_AHEAD;
    if (c == '(') return scan_parenthesis(w, valid);
    if (c == '{') return scan_brace(w, valid);
    if (c == ';') return valid[ELSE_AHEAD] && else_ahead(w) ? ELSE_AHEAD : NO_TOKEN;
    return is_letter(c) || is_quote(c) || c == '<' || c == '@' ? scan_declaration(w, scopes, valid) : NO_TOKEN;
}

static Token scan(Scanner *scanner, TSLexer *lexer, const bool *valid) {
    if (valid[IN_ERROR_RECOVERY]) return NO_TOKEN;
    if (valid[PATH_NAME]) return scan_path_name(lexer);
    if (valid[STRING_CLOSE]) {
        Token form = SINGLE_TEXT;
        while (form < DOLLAR_SLASHY_TEXT && !valid[form]) form++;
        return scan_string_text(lexer, form, valid[PATH_DOT]);
    }

    // A token that ends a node stays at the end of the previous one.
    lexer->mark_end(lexer);
    if (valid[SCOPE_CLOSE]) {
        if (scanner->scopes.depth > 0) scanner->scopes.depth--;
        return SCOPE_CLOSE;
    }
    bool after_blank = is_blank(lexer->lookahead);
    bool line_ended = false;
    if (!skip_whitespace(lexer, &line_ended)) return NO_TOKEN;
    if (valid[LINE_END] && (line_ended || is_one_of(lexer->lookahead, "/}") || lexer->eof(lexer))) {
        return line_ends_here(&scanner->window, lexer, line_ended, valid) ? LINE_END : NO_TOKEN;
    }

    // One that starts a node moves up to the next.
    if (!valid[COMMAND_AHEAD]) lexer->mark_end(lexer);
    open_window(&scanner->window, lexer);
    return scan_ahead(&scanner->window, &scanner->scopes, after_blank, valid);
}

void *tree_sitter_groovy_external_scanner_create(void) {
    Scanner *scanner = ts_malloc(sizeof(Scanner));
    if (scanner) scanner->scopes.depth = 0;
    return scanner;
}

void tree_sitter_groovy_external_scanner_destroy(void *payload) { ts_free(payload); }

unsigned tree_sitter_groovy_external_scanner_serialize(void *payload, char *buffer) {
    const Scopes *scopes = &((Scanner *)payload)->scopes;
    size_t length = sizeof(uint32_t) * (1 + (scopes->depth < MAX_SCOPES ? scopes->depth : MAX_SCOPES));
    memcpy(buffer, scopes, length);
    return (unsigned)length;
}

void tree_sitter_groovy_external_scanner_deserialize(void *payload, const char *buffer, unsigned length) {
    Scopes *scopes = &((Scanner *)payload)->scopes;
    scopes->depth = 0;
    if (length > 0) memcpy(scopes, buffer, length);
}

bool tree_sitter_groovy_external_scanner_scan(void *payload, TSLexer *lexer, const bool *valid) {
    Token token = scan(payload, lexer, valid);
    lexer->result_symbol = (TSSymbol)token;
    return token != NO_TOKEN;
}
