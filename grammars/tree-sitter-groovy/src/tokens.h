// The scanner's tokens, in the order of `externals` in grammar.js. Those before SINGLE_TEXT are empty.

#ifndef GROOVY_TOKENS_H
#define GROOVY_TOKENS_H

typedef enum {
    LINE_END,                 // a statement ends without a semicolon
    COMMAND_AHEAD,            // an operand follows an operand: `println x`
    CHAIN_ARGUMENTS_AHEAD,    // a sign or a bracket starts the arguments of a chain's word: `move x by -1`
    TYPE_ARGUMENTS_AHEAD,     // `<` opens type arguments inside an expression: `Mock(List<String>)`
    LOCAL_AHEAD,              // a type and a name declare a variable: `String x`
    METHOD_AHEAD,             // a method's header, after its modifiers
    CONSTRUCTOR_AHEAD,        // a constructor's header, after its modifiers
    ENUM_CONSTANT_AHEAD,      // a constant, not another member of the enum
    SOFT_MODIFIER_AHEAD,      // the next word is a modifier here, not a name: `var`, `sealed`
    SOFT_KEYWORD_AHEAD,       // the next word is a keyword here, not a name: `record`, `yield`
    NAME_AHEAD,               // the next word is a name here, not a keyword: `static.total = 0`
    AWAIT_AHEAD,              // `await` with an operand
    SPACED_COMMAND_AHEAD,     // only a comma shows that a call has no parentheses: `check [1], x`
    CAST_AHEAD,               // `(Type) operand`
    LAMBDA_AHEAD,             // `(int a) ->`
    INFERRED_LAMBDA_AHEAD,    // `(a, b) ->`
    CLOSURE_PARAMETERS_AHEAD, // `a, b ->` after a closure's brace
    EACH_AHEAD,               // `x in` or `x :` after `for (`
    BLOCK_AHEAD,              // a brace at the start of a statement opens a block, not a closure
    BODY_AHEAD,               // the same for the body of a branch, loop or lambda
    ARRAY_AHEAD,              // a brace in an annotation opens an array, not a closure
    ELSE_AHEAD,               // semicolons stand between a branch and its `else`
    CLASS_OPEN,               // before a class's name; enters its scope
    SWITCH_OPEN,              // before a switch's body; enters its scope
    SCOPE_CLOSE,              // leaves either

    SINGLE_TEXT,
    TRIPLE_SINGLE_TEXT,
    DOUBLE_TEXT,
    TRIPLE_DOUBLE_TEXT,
    SLASHY_TEXT,
    DOLLAR_SLASHY_TEXT,
    STRING_CLOSE,
    PATH_NAME, // `a` and `b` in "$a.b"
    PATH_DOT,

    // Never emitted. Being valid, they tell the scanner where the parser is.
    OPEN_BRACE,
    IN_CASE_LABEL,
    IN_ERROR_RECOVERY,

    NO_TOKEN,
} Token;

#endif
