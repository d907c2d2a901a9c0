/**
 * @file Groovy 2.5 to 6, with the node kinds of tree-sitter-java-orchard wherever Java has the construct.
 *
 * The grammar is LR(1). Where Groovy needs more look-ahead, src/scanner.c reads on and emits an empty
 * `_..._ahead` token that tells the parser which rule follows.
 * @license Apache-2.0
 */

import { declarations } from './rules/declarations.js';
import { expressions } from './rules/expressions.js';
import { literals } from './rules/literals.js';
import { statements } from './rules/statements.js';
import { types } from './rules/types.js';

export default grammar({
  name: 'groovy',

  word: $ => $.identifier,

  extras: $ => [/[ \t\f\r\n]/, /\\\r?\n/, $.line_comment, $.block_comment],

  // In the order of src/tokens.h, which describes each.
  externals: $ => [
    $._line_end,
    $._command_ahead,
    $._chain_arguments_ahead,
    $._type_arguments_ahead,
    $._local_ahead,
    $._method_ahead,
    $._constructor_ahead,
    $._enum_constant_ahead,
    $._soft_modifier_ahead,
    $._soft_keyword_ahead,
    $._name_ahead,
    $._await_ahead,
    $._spaced_command_ahead,
    $._cast_ahead,
    $._lambda_ahead,
    $._inferred_lambda_ahead,
    $._closure_parameters_ahead,
    $._each_ahead,
    $._block_ahead,
    $._body_ahead,
    $._array_ahead,
    $._else_ahead,
    $._class_open,
    $._switch_open,
    $._scope_close,
    $._single_text,
    $._triple_single_text,
    $._double_text,
    $._triple_double_text,
    $._slashy_text,
    $._dollar_slashy_text,
    $._string_close,
    $._path_name,
    $._path_dot,
    '{',
    $._in_case_label,
    $._in_error_recovery,
  ],

  inline: $ => [$._end, $._name, $._annotation, $._literal, $._simple_type, $._member_name],

  rules: {
    program: $ => seq(
      optional($.shebang),
      repeat(choice($._declaration, $.method_declaration, $._statement, $._semicolon)),
    ),

    ...declarations,
    ...statements,
    ...expressions,
    ...types,
    ...literals,

    identifier: _ => /[\p{XID_Start}\p{Sc}_][\p{XID_Continue}\p{Sc}]*/u,

    shebang: _ => /#![^\r\n]*(\r?\n#![^\r\n]*)*/,

    line_comment: _ => /\/\/[^\r\n]*/,

    block_comment: _ => /\/\*[^*]*\*+([^/*][^*]*\*+)*\//,
  },
});
