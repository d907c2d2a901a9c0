// Random access to the text ahead. Tree-sitter's lexer cannot go back, so what it has passed is kept here,
// and several guesses can be tried from one place. Positions count characters from that place.

#ifndef GROOVY_WINDOW_H
#define GROOVY_WINDOW_H

#include "tree_sitter/parser.h"

// The text seems to end after this many characters, which keeps the cost of a token bounded.
#define WINDOW_SIZE 8192

// What a `skip_` function returns when the text does not match. Every function accepts it as a position.
#define NO_MATCH (-1)

typedef struct {
    TSLexer *lexer;
    int length;
    int32_t text[WINDOW_SIZE];
} Window;

static inline void open_window(Window *w, TSLexer *lexer) {
    w->lexer = lexer;
    w->text[0] = lexer->lookahead;
    w->length = 1;
}

// The character at a position, or 0 past the end.
static inline int32_t at(Window *w, int i) {
    if (i < 0 || i >= WINDOW_SIZE) return 0;
    while (w->length <= i) {
        w->lexer->advance(w->lexer, false);
        w->text[w->length++] = w->lexer->lookahead;
    }
    return w->text[i];
}

static inline bool is_digit(int32_t c) { return c >= '0' && c <= '9'; }

// Outside strings and comments, valid code has characters beyond ASCII only in names.
static inline bool is_letter(int32_t c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c > 0x7f;
}

static inline bool is_word_part(int32_t c) { return is_letter(c) || is_digit(c); }

// Latin-1, Greek and Cyrillic. `iswupper` would make the tree depend on the locale.
static inline bool is_upper(int32_t c) {
    return (c >= 'A' && c <= 'Z') || (c >= 0xc0 && c <= 0xde) || (c >= 0x391 && c <= 0x3a9) ||
           (c >= 0x400 && c <= 0x42f);
}

static inline bool is_blank(int32_t c) { return c == ' ' || c == '\t' || c == '\f'; }

static inline bool is_line_break(int32_t c) { return c == '\n' || c == '\r'; }

static inline bool is_quote(int32_t c) { return c == '\'' || c == '"'; }

static inline bool is_one_of(int32_t c, const char *set) {
    for (; *set; set++) {
        if (c == *set) return true;
    }
    return false;
}

static inline int skip_text(Window *w, int i, const char *text) {
    for (; *text; text++, i++) {
        if (at(w, i) != *text) return NO_MATCH;
    }
    return i;
}

static inline bool text_at(Window *w, int i, const char *text) { return skip_text(w, i, text) != NO_MATCH; }

static inline bool word_at(Window *w, int i, const char *word) {
    int end = skip_text(w, i, word);
    return end != NO_MATCH && !is_word_part(at(w, end));
}

// `words` ends in NULL.
static inline bool any_word_at(Window *w, int i, const char *const *words) {
    int32_t first = at(w, i);
    if (first < 'a' || first > 'z') return false;
    for (; *words; words++) {
        if (**words == first && word_at(w, i, *words)) return true;
    }
    return false;
}

static inline int skip_word(Window *w, int i) {
    if (!is_letter(at(w, i))) return NO_MATCH;
    while (is_word_part(at(w, i))) i++;
    return i;
}

// Skips what does not end a line: blanks, comments and escaped line breaks.
static int skip_blanks(Window *w, int i) {
    for (;;) {
        int32_t c = at(w, i);
        if (is_blank(c)) {
            i++;
        } else if (c == '\\' && is_line_break(at(w, i + 1))) {
            i += text_at(w, i + 1, "\r\n") ? 3 : 2;
        } else if (c == '/' && at(w, i + 1) == '/') {
            while (at(w, i) && !is_line_break(at(w, i))) i++;
        } else if (c == '/' && at(w, i + 1) == '*') {
            for (i += 2; !text_at(w, i, "*/"); i++) {
                if (!at(w, i)) return NO_MATCH;
            }
            i += 2;
        } else {
            return i;
        }
    }
}

// Skips line breaks as well.
static int skip_space(Window *w, int i) {
    for (i = skip_blanks(w, i); is_line_break(at(w, i));) i = skip_blanks(w, i + 1);
    return i;
}

#endif
