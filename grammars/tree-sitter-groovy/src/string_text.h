// Reads the inside of strings: text up to an interpolation, the closing quotes, and the path in "$a.b".

#ifndef GROOVY_STRING_TEXT_H
#define GROOVY_STRING_TEXT_H

#include "tokens.h"
#include "window.h"

static inline void advance(TSLexer *lexer) { lexer->advance(lexer, false); }

static inline bool consume(TSLexer *lexer, int32_t c) {
    if (lexer->lookahead != c) return false;
    advance(lexer);
    return true;
}

static inline bool starts_path(int32_t c) { return is_letter(c) && c != '$' && (c < 0x2000 || c > 0x303f); }

static inline bool starts_interpolation(int32_t c) { return c == '{' || starts_path(c); }

static Token scan_path_name(TSLexer *lexer) {
    if (!starts_path(lexer->lookahead)) return NO_TOKEN;
    while (starts_path(lexer->lookahead) || is_digit(lexer->lookahead)) advance(lexer);
    return PATH_NAME;
}

// What one step through a string met.
typedef enum { TEXT, CLOSE, STOP, SPARE_QUOTE } Step;

// Of four or five quotes, the last three close the string. The end of a token cannot be moved back,
// so each spare quote is a fragment of its own.
static Step step_triple_quotes(TSLexer *lexer, int32_t quote, bool has_text) {
    if (!has_text) lexer->mark_end(lexer);
    if (!consume(lexer, quote) || !consume(lexer, quote)) return TEXT;
    return lexer->lookahead == quote ? SPARE_QUOTE : CLOSE;
}

static Step step_quoted(TSLexer *lexer, int32_t quote, bool triple, bool has_text) {
    int32_t c = lexer->lookahead;
    if ((c == '$' && quote == '"') || (!triple && is_line_break(c))) return STOP;
    advance(lexer);
    if (c == quote) return triple ? step_triple_quotes(lexer, quote, has_text) : CLOSE;
    if (c != '\\') return TEXT;
    if (consume(lexer, '\r')) {
        consume(lexer, '\n');
    } else {
        advance(lexer);
    }
    return TEXT;
}

static Step step_slashy(TSLexer *lexer) {
    int32_t c = lexer->lookahead;
    advance(lexer);
    if (c == '\\') consume(lexer, '/');
    if (c == '$' && starts_interpolation(lexer->lookahead)) return STOP;
    return c == '/' ? CLOSE : TEXT;
}

static Step step_dollar_slashy(TSLexer *lexer) {
    int32_t c = lexer->lookahead;
    advance(lexer);
    if (c == '/') return consume(lexer, '$') ? CLOSE : TEXT;
    if (c != '$' || consume(lexer, '$')) return TEXT;
    if (consume(lexer, '/')) return TEXT;
    return starts_interpolation(lexer->lookahead) ? STOP : TEXT;
}

static Step step(TSLexer *lexer, Token form, bool has_text) {
    switch (form) {
    case SLASHY_TEXT:
        return step_slashy(lexer);
    case DOLLAR_SLASHY_TEXT:
        return step_dollar_slashy(lexer);
    default:
        return step_quoted(lexer, form <= TRIPLE_SINGLE_TEXT ? '\'' : '"',
                           form == TRIPLE_SINGLE_TEXT || form == TRIPLE_DOUBLE_TEXT, has_text);
    }
}

static Token scan_string_text(TSLexer *lexer, Token form, bool path_may_go_on) {
    bool has_text = false;
    if (path_may_go_on && consume(lexer, '.')) {
        lexer->mark_end(lexer);
        if (starts_path(lexer->lookahead)) return PATH_DOT;
        has_text = true;
    }
    while (!lexer->eof(lexer)) {
        Step met = step(lexer, form, has_text);
        if (met == SPARE_QUOTE) return form;
        if (met == STOP || (met == CLOSE && has_text)) break;
        lexer->mark_end(lexer);
        if (met == CLOSE) return STRING_CLOSE;
        has_text = true;
    }
    return has_text ? form : NO_TOKEN;
}

#endif
