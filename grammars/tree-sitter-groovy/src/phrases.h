// Skips whole phrases in the window: strings, brackets, annotations, types and parameters.
// Each function takes the position of a phrase and returns the one just after it, or NO_MATCH.

#ifndef GROOVY_PHRASES_H
#define GROOVY_PHRASES_H

#include "window.h"

#include <stddef.h>

// Deeper phrases do not match, which bounds the recursion.
#define MAX_NESTING 32

static const char *const PRIMITIVES[] = {
    "boolean", "byte", "char", "double", "float", "int", "long", "short", "void", NULL,
};

static const char *const MODIFIERS[] = {
    "abstract", "def", "final", "native", "private", "protected", "public", "static", "strictfp", "synchronized",
    "transient", "volatile", NULL,
};

static const char *const KEYWORDS[] = {
    "assert", "break", "case", "catch", "class", "continue", "default", "do", "else", "enum", "extends", "false",
    "finally", "for", "if", "implements", "import", "instanceof", "interface", "new", "null", "package", "return",
    "super", "switch", "this", "throw", "throws", "true", "try", "while", NULL,
};

static const char *const WORD_OPERATORS[] = {"as", "in", "instanceof", NULL};

// A word that can name a variable, a method or a class.
static int skip_name(Window *w, int i) {
    if (any_word_at(w, i, KEYWORDS) || any_word_at(w, i, MODIFIERS)) return NO_MATCH;
    return skip_word(w, i);
}

static int skip_qualified_name(Window *w, int i) {
    i = skip_word(w, i);
    while (at(w, i) == '.' && is_letter(at(w, i + 1))) i = skip_word(w, i + 1);
    return i;
}

static int skip_brackets(Window *w, int i, int depth);

static int skip_string(Window *w, int i, int depth) {
    int32_t quote = at(w, i);
    bool triple = is_quote(quote) && at(w, i + 1) == quote && at(w, i + 2) == quote;
    for (i += triple ? 3 : 1; at(w, i);) {
        int32_t c = at(w, i);
        if (c == '\\' && (quote != '/' || at(w, i + 1) == '/')) {
            i += 2;
        } else if (c == '$' && quote != '\'' && at(w, i + 1) == '{') {
            i = skip_brackets(w, i + 1, depth + 1);
        } else if (c == quote && (!triple || (at(w, i + 1) == quote && at(w, i + 2) == quote))) {
            return i + (triple ? 3 : 1);
        } else {
            i++;
        }
    }
    return NO_MATCH;
}

static int skip_dollar_slashy_string(Window *w, int i) {
    for (i += 2; at(w, i); i += text_at(w, i, "$$") || text_at(w, i, "$/") ? 2 : 1) {
        if (text_at(w, i, "/$")) return i + 2;
    }
    return NO_MATCH;
}

// One word, number, string, bracketed group or other character. `after_operand` tells division from a slashy string.
static int skip_piece(Window *w, int i, bool *after_operand, int depth) {
    int32_t c = at(w, i);
    bool was_after_operand = *after_operand;
    *after_operand = true;
    if (c == 0 || is_one_of(c, ")]}")) return NO_MATCH;
    if (is_one_of(c, "([{")) return skip_brackets(w, i, depth + 1);
    if (is_quote(c) || (c == '/' && !was_after_operand)) return skip_string(w, i, depth);
    if (text_at(w, i, "$/")) return skip_dollar_slashy_string(w, i);
    if (!is_word_part(c)) {
        *after_operand = false;
        return i + 1;
    }
    while (is_word_part(at(w, i))) i++;
    return i;
}

static int skip_brackets(Window *w, int i, int depth) {
    if (depth > MAX_NESTING) return NO_MATCH;
    bool after_operand = false;
    for (i = skip_space(w, i + 1); i != NO_MATCH; i = skip_space(w, skip_piece(w, i, &after_operand, depth))) {
        if (is_one_of(at(w, i), ")]}")) return i + 1;
    }
    return NO_MATCH;
}

// Any number of annotations, with the space after each.
static int skip_annotations(Window *w, int i) {
    while (at(w, i) == '@') {
        i = skip_space(w, skip_qualified_name(w, i + 1));
        if (at(w, i) == '(') i = skip_space(w, skip_brackets(w, i, 0));
    }
    return i;
}

// Type arguments or type parameters, from `<` to the matching `>`.
static int skip_angles(Window *w, int i) {
    bool after_name = false;
    for (int depth = 0;; i = skip_annotations(w, skip_space(w, i))) {
        int32_t c = at(w, i);
        bool is_name = is_letter(c) && !word_at(w, i, "extends") && !word_at(w, i, "super");
        // `a < b` on one line and `c > d` on the next are comparisons.
        if (is_name && after_name) return NO_MATCH;
        after_name = is_name;
        if (is_letter(c)) {
            i = skip_qualified_name(w, i);
        } else if (c == '[') {
            i = skip_text(w, skip_space(w, i + 1), "]");
        } else if (is_one_of(c, "<>,?&") && !text_at(w, i, "&&") && !text_at(w, i, "<<")) {
            i++;
            if (c == '<' && ++depth > MAX_NESTING) return NO_MATCH;
            if (c == '>' && --depth == 0) return i;
        } else {
            return NO_MATCH;
        }
    }
}

typedef struct {
    int end;
    // Where the last part of its qualified name starts.
    int simple_name;
    // Primitive, generic or an array.
    bool certain;
    // Certain or capitalized, which is how Groovy tells `Item x` from the call `item x`.
    bool conventional;
} Type;

static Type read_type(Window *w, int i) {
    Type type = {skip_name(w, i), i, false, false};
    if (type.end == NO_MATCH) return type;
    while (at(w, type.end) == '.' && is_letter(at(w, type.end + 1))) {
        type.simple_name = type.end + 1;
        type.end = skip_word(w, type.simple_name);
    }
    type.certain = any_word_at(w, i, PRIMITIVES);
    int next = skip_blanks(w, type.end);
    if (at(w, next) == '<') {
        type.end = skip_angles(w, next);
        type.certain = true;
    }
    for (;;) {
        int open = skip_annotations(w, skip_blanks(w, type.end));
        int end = skip_text(w, skip_blanks(w, skip_text(w, open, "[")), "]");
        if (end == NO_MATCH) break;
        type.end = end;
        type.certain = true;
    }
    type.conventional = type.certain || is_upper(at(w, type.simple_name));
    return type;
}

// Modifiers, a type and a name, of which only the name must be there.
static int skip_variable(Window *w, int i) {
    for (i = skip_annotations(w, i); any_word_at(w, i, MODIFIERS);) {
        i = skip_annotations(w, skip_space(w, skip_word(w, i)));
    }
    int type_end = text_at(w, i, "...") ? i : read_type(w, i).end;
    int name = skip_blanks(w, type_end);
    if (text_at(w, name, "...")) return skip_name(w, skip_blanks(w, name + 3));
    if (!is_letter(at(w, name))) return type_end == skip_word(w, i) ? type_end : NO_MATCH;
    // In `x in xs` the word is an operator; in `Reader in` it is a name.
    if (word_at(w, name, "in") && !is_one_of(at(w, skip_space(w, name + 2)), ",):=") &&
        !text_at(w, skip_space(w, name + 2), "->")) {
        return type_end;
    }
    return skip_name(w, name);
}

static int skip_default_value(Window *w, int i) {
    bool after_operand = false;
    while (i != NO_MATCH && !is_one_of(at(w, i), ",);") && !text_at(w, i, "->")) {
        if (is_line_break(at(w, i))) {
            if (after_operand) break;
            i++;
        } else {
            i = skip_piece(w, i, &after_operand, 0);
        }
        i = skip_blanks(w, i);
    }
    return i;
}

static bool lambda_value_at(Window *w, int i) {
    int first = skip_space(w, skip_text(w, i, "("));
    if (at(w, first) != ')' && !is_one_of(at(w, skip_space(w, skip_variable(w, first))), ",)")) return false;
    return text_at(w, skip_space(w, skip_brackets(w, i, 0)), "->");
}

typedef struct {
    // The position of whatever follows the parameters.
    int next;
    bool only_names;
    bool has_default;
} Parameters;

static Parameters read_parameters(Window *w, int i) {
    Parameters found = {skip_space(w, i), false, false};
    if (at(w, found.next) == ')' || text_at(w, found.next, "->")) return found;
    for (found.only_names = true;; found.next = skip_space(w, found.next + 1)) {
        int end = skip_variable(w, found.next);
        found.only_names &= end == skip_word(w, found.next);
        found.next = skip_space(w, end);
        if (at(w, found.next) == '=' && !is_one_of(at(w, found.next + 1), "=~")) {
            int value = skip_space(w, found.next + 1);
            // In `{ f = (a, b) -> a }` the arrow belongs to the value.
            found.next = lambda_value_at(w, value) ? NO_MATCH : skip_space(w, skip_default_value(w, value));
            found.only_names = false;
            found.has_default = true;
        }
        if (at(w, found.next) != ',') return found;
    }
}

#endif
