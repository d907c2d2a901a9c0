// Answers what stands at the start of the window, where one token is not enough for the parser to tell.

#ifndef GROOVY_AHEAD_H
#define GROOVY_AHEAD_H

#include "phrases.h"
#include "tokens.h"

static bool negated_word_operator_at(Window *w, int i) {
    return at(w, i) == '!' && (word_at(w, i + 1, "in") || word_at(w, i + 1, "instanceof"));
}

// An operand that cannot be read as an operator, an index or a list of arguments.
static bool plain_operand_at(Window *w, int i) {
    int32_t c = at(w, i);
    if (is_letter(c)) return !any_word_at(w, i, WORD_OPERATORS);
    if (c == '!') return at(w, i + 1) != '=' && !negated_word_operator_at(w, i);
    return is_digit(c) || is_quote(c) || c == '~' || (c == '.' && is_digit(at(w, i + 1)));
}

static bool assignment_at(Window *w, int i) { return at(w, i) == '=' && !is_one_of(at(w, i + 1), "=~"); }

static bool statement_end_at(Window *w, int i) {
    return i != NO_MATCH && (at(w, i) == 0 || is_one_of(at(w, i), "\r\n;}"));
}

// A word and a colon: a named argument, whatever the word.
static bool key_at(Window *w, int i) {
    int colon = skip_blanks(w, skip_word(w, i));
    return at(w, colon) == ':' && at(w, colon + 1) != ':';
}

static Token lambda_ahead(Window *w) {
    Parameters parameters = read_parameters(w, 1);
    if (!text_at(w, skip_space(w, skip_text(w, parameters.next, ")")), "->")) return NO_TOKEN;
    return parameters.only_names ? INFERRED_LAMBDA_AHEAD : LAMBDA_AHEAD;
}

static bool closure_parameters_ahead(Window *w) { return text_at(w, read_parameters(w, 0).next, "->"); }

// A word that ends the statement before it even on the same line, as in `if (a) b else c`.
static bool closing_word_ahead(Window *w) {
    if (word_at(w, 0, "default")) return key_at(w, 0) || text_at(w, skip_blanks(w, skip_word(w, 0)), "->");
    return word_at(w, 0, "else") || word_at(w, 0, "while") || word_at(w, 0, "case");
}

static bool command_ahead(Window *w, bool after_blank) {
    int32_t c = at(w, 0);
    if (is_letter(c)) return key_at(w, 0) || (plain_operand_at(w, 0) && !closing_word_ahead(w));
    if (c == '(') return after_blank && lambda_ahead(w) != NO_TOKEN;
    if (c == '*') return at(w, skip_blanks(w, 1)) == ':';
    if (c == '+' || c == '-') return after_blank && at(w, 1) == c && is_letter(at(w, 2));
    return plain_operand_at(w, 0);
}

// No operator can follow a chain, so in `move x by (a) + 1` it is part of the arguments.
static bool chain_arguments_ahead(Window *w) {
    if (!is_one_of(at(w, 0), "([")) return is_one_of(at(w, 0), "+-") && !is_one_of(at(w, 1), "=>");
    int next = skip_blanks(w, skip_brackets(w, 0, 0));
    if (is_one_of(at(w, next), "?*") && is_one_of(at(w, next + 1), ".[?")) return false;
    return is_one_of(at(w, next), ",+-*/%<>&|^?") || text_at(w, next, "==") || text_at(w, next, "!=");
}

// `check [1], x` or `check -1, x`. Without the comma these would be an index and a subtraction.
static bool spaced_command_ahead(Window *w) {
    int end = skip_qualified_name(w, 0);
    int i = skip_blanks(w, end);
    if (i == end || !is_one_of(at(w, i), "([{*+-") || at(w, i + 1) == '=' || skip_name(w, 0) == NO_MATCH) return false;
    // Reading through every long closure would cost more than this rare form is worth.
    if (at(w, i) == '{' && is_line_break(at(w, skip_blanks(w, i + 1)))) return false;
    for (bool after_operand = false; i != NO_MATCH && !statement_end_at(w, i);) {
        if (at(w, i) == ',') return true;
        if (assignment_at(w, i) || text_at(w, i, "->") || (after_operand && plain_operand_at(w, i))) return false;
        i = skip_blanks(w, skip_piece(w, i, &after_operand, 0));
    }
    return false;
}

static bool type_arguments_ahead(Window *w) {
    int first = skip_blanks(w, 1);
    if (at(w, first) != '?' && !read_type(w, first).conventional) return false;
    int next = skip_blanks(w, skip_angles(w, 0));
    return statement_end_at(w, next) || is_one_of(at(w, next), "),.:]|{") || text_at(w, next, "[]");
}

// A name that is being declared, judging by what follows it.
static bool declarator_at(Window *w, int i, bool needs_value) {
    int next = skip_blanks(w, skip_name(w, i));
    if (assignment_at(w, next)) return true;
    if (at(w, next) != ',') return !needs_value && statement_end_at(w, next);
    next = skip_space(w, next + 1);
    return !needs_value && skip_name(w, next) != NO_MATCH && !key_at(w, next);
}

static bool typed_variable_at(Window *w, int i) {
    Type type = read_type(w, i);
    int name = skip_blanks(w, type.end);
    // `item x` is a call, and `Item in` at the end of a line tests membership.
    return declarator_at(w, name, !type.conventional || (!type.certain && any_word_at(w, name, WORD_OPERATORS)));
}

static int skip_type_parameters(Window *w, int i) {
    return at(w, i) == '<' ? skip_annotations(w, skip_space(w, skip_angles(w, i))) : i;
}

// The position of the parenthesis after a method's name.
static int skip_method_name(Window *w, int i) {
    int open = skip_blanks(w, is_quote(at(w, i)) ? skip_string(w, i, 0) : skip_name(w, i));
    return at(w, open) == '(' ? open : NO_MATCH;
}

// Where a statement could stand instead, only a return type and a body mark a method.
static bool method_ahead(Window *w, bool could_be_statement) {
    int start = skip_type_parameters(w, 0);
    if (skip_method_name(w, start) != NO_MATCH) return !could_be_statement || start > 0;
    Type type = read_type(w, start);
    if (!type.conventional) return !could_be_statement && skip_method_name(w, skip_blanks(w, type.end)) != NO_MATCH;
    int open = skip_method_name(w, skip_space(w, type.end));
    if (open == NO_MATCH || !could_be_statement) return open != NO_MATCH;
    int next = skip_space(w, skip_text(w, read_parameters(w, open + 1).next, ")"));
    return at(w, next) == '{' || word_at(w, next, "throws");
}

static bool enum_constant_ahead(Window *w) {
    int next = skip_blanks(w, skip_name(w, skip_annotations(w, 0)));
    return statement_end_at(w, next) || is_one_of(at(w, next), ",({");
}

typedef struct {
    bool in_switch;
    bool type_may_start;
    bool statement_may_start;
} Place;

static bool var_or_val_ahead(Window *w, Place place) {
    int next = skip_blanks(w, skip_word(w, 0));
    if (at(w, next) == '(') return assignment_at(w, skip_space(w, skip_brackets(w, next, 0)));
    if (at(w, next) == '*') return at(w, skip_word(w, next + 1)) == ')';
    if (any_word_at(w, next, WORD_OPERATORS)) return declarator_at(w, next, true);
    if (any_word_at(w, next, MODIFIERS)) return true;
    if (!place.statement_may_start) return skip_name(w, next) != NO_MATCH;
    // Before Groovy 6, `val x` is a call.
    return declarator_at(w, next, word_at(w, 0, "val")) || typed_variable_at(w, next);
}

static bool soft_modifier_ahead(Window *w, Place place) {
    if (word_at(w, 0, "val") || word_at(w, 0, "var")) return var_or_val_ahead(w, place);
    if (word_at(w, 0, "default")) {
        int32_t next = at(w, skip_space(w, skip_word(w, 0)));
        return is_letter(next) || next == '<' || next == '@';
    }
    if (word_at(w, 0, "sealed")) {
        int next = skip_annotations(w, skip_space(w, skip_word(w, 0)));
        return any_word_at(w, next, MODIFIERS) || word_at(w, next, "class") || word_at(w, next, "interface") ||
               word_at(w, next, "trait");
    }
    return word_at(w, 0, "non-sealed");
}

static bool soft_keyword_ahead(Window *w, Place place) {
    static const char *const SOFT_KEYWORDS[] = {"defer", "module", "record", "trait", "yield", NULL};
    static const char *const CLAUSES[] = {"extends", "implements", "permits", NULL};
    if (!any_word_at(w, 0, SOFT_KEYWORDS)) return false;
    int end = skip_word(w, 0);
    int next = skip_blanks(w, end);
    int after_name = skip_space(w, skip_name(w, next));
    switch (at(w, 0)) {
    case 'd':
        return place.statement_may_start && after_name != NO_MATCH && plain_operand_at(w, next);
    case 'm':
        return !place.type_may_start && !place.statement_may_start && after_name != NO_MATCH;
    case 'r':
        if (at(w, after_name) == '<') after_name = skip_space(w, skip_angles(w, after_name));
        if (!place.type_may_start || at(w, after_name) != '(') return false;
        after_name = skip_space(w, skip_brackets(w, after_name, 0));
        return at(w, after_name) == '{' || any_word_at(w, after_name, CLAUSES);
    case 't':
        return place.type_may_start && (is_one_of(at(w, after_name), "{<") || any_word_at(w, after_name, CLAUSES));
    default:
        if (!place.statement_may_start) return false;
        if (word_at(w, next, "return")) return true;
        if (!place.in_switch) return false;
        return plain_operand_at(w, next) || (is_one_of(at(w, next), "([{/+-") && at(w, next + 1) != '=');
    }
}

static bool await_ahead(Window *w) {
    if (!word_at(w, 0, "await")) return false;
    int next = skip_blanks(w, skip_word(w, 0));
    return plain_operand_at(w, next) && !word_at(w, next, "else");
}

static bool has_lower_case(Window *w, int i) {
    for (; is_word_part(at(w, i)); i++) {
        if (at(w, i) >= 'a' && at(w, i) <= 'z') return true;
    }
    return false;
}

static bool cast_ahead(Window *w) {
    Type type = read_type(w, skip_annotations(w, skip_space(w, 1)));
    int close = skip_space(w, type.end);
    while (at(w, close) == '&' && type.conventional) {
        type = read_type(w, skip_space(w, close + 1));
        close = skip_space(w, type.end);
    }
    if (at(w, close) != ')') return false;
    // `(MAX) - 1` subtracts from a constant, `(Long) -1` casts.
    bool looks_like_class = type.certain || (type.conventional && has_lower_case(w, type.simple_name));
    int next = skip_blanks(w, close + 1);
    if (is_line_break(at(w, next)) && type.certain) next = skip_space(w, next);
    if (plain_operand_at(w, next)) return !word_at(w, next, "else");
    if (is_one_of(at(w, next), "([{")) return type.conventional;
    return looks_like_class && is_one_of(at(w, next), "+-") && !is_one_of(at(w, next + 1), "=>");
}

static bool each_ahead(Window *w) {
    int next = skip_space(w, skip_variable(w, 0));
    if (at(w, next) == ',') next = skip_space(w, skip_variable(w, skip_space(w, next + 1)));
    return at(w, next) == ':' || word_at(w, next, "in");
}

// A brace that could open a block or a closure opens a block unless parameters follow.
static bool body_ahead(Window *w) {
    Parameters parameters = read_parameters(w, 1);
    return parameters.has_default || !text_at(w, parameters.next, "->");
}

// A free-standing one is also a closure when it is used as an operand: `{ 1 }()`.
static bool block_ahead(Window *w) {
    if (text_at(w, read_parameters(w, 1).next, "->")) return false;
    int next = skip_blanks(w, skip_brackets(w, 0, 0));
    return !is_one_of(at(w, next), ".([?|&<>=*+") && !any_word_at(w, next, WORD_OPERATORS);
}

// Java's `{a, b}`: a single value and a comma, which no closure starts with.
static bool array_ahead(Window *w) {
    if (text_at(w, read_parameters(w, 1).next, "->")) return false;
    int i = skip_space(w, 1);
    if (at(w, i) == '@') return at(w, skip_annotations(w, i)) == ',';
    for (bool after_operand = false; i != NO_MATCH && at(w, i) != ',';) {
        int end = skip_piece(w, i, &after_operand, 0);
        i = skip_space(w, end);
        if (after_operand && i > end && plain_operand_at(w, i)) return false;
    }
    return i != NO_MATCH;
}

static bool else_ahead(Window *w) {
    int i = 0;
    while (at(w, i) == ';') i = skip_space(w, i + 1);
    return word_at(w, i, "else");
}

// Whether the line that starts here goes on with the statement before it.
static bool continuation_ahead(Window *w, bool brace_may_follow) {
    int32_t c = at(w, 0);
    switch (c) {
    case '{':
        return brace_may_follow;
    case '.':
        return !is_digit(at(w, 1));
    case '!':
        return at(w, 1) == '=' || negated_word_operator_at(w, 0);
    case '+':
        return at(w, 1) == '=';
    case '-':
        return at(w, 1) == '=' || at(w, 1) == '>';
    case '<':
        return !method_ahead(w, false);
    default:
        if (!is_letter(c)) return is_one_of(c, "?*%>=&|^:,;");
        if (!any_word_at(w, 0, WORD_OPERATORS)) return word_at(w, 0, "throws");
        // `in` and `as` are names too.
        return !is_one_of(at(w, skip_blanks(w, skip_word(w, 0))), ".=:");
    }
}

#endif
