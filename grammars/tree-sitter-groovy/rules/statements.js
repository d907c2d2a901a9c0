/** @file Statements. A simple one ends in a semicolon or a line break, and neither shows in the tree. */

import { commas, localHead, separated } from './common.js';

/** @typedef {import('./common.js').Symbols} Symbols */

/**
 * A semicolon that carries meaning, and so shows in the tree.
 * @param {Symbols} $
 */
const semicolon = $ => alias($._semicolon, ';');

/** @type {import('./common.js').Rules} */
export const statements = {
  _statement: $ => choice(
    $.expression_statement,
    $.local_variable_declaration,
    $.explicit_constructor_invocation,
    $.labeled_statement,
    $.if_statement,
    $.while_statement,
    $.do_statement,
    $.for_statement,
    $.enhanced_for_statement,
    $.try_statement,
    $.try_with_resources_statement,
    $.synchronized_statement,
    $.assert_statement,
    $.return_statement,
    $.yield_statement,
    $.throw_statement,
    $.break_statement,
    $.continue_statement,
    $._switch_statement,
    $._free_block,
  ),

  _end: $ => choice($._line_end, $._semicolon),

  _semicolon: _ => /;/,

  _statements: $ => repeat1(choice($._statement, $._semicolon)),

  block: $ => seq('{', optional($._statements), '}'),

  _free_block: $ => seq($._block_ahead, $.block),

  _body_block: $ => seq($._body_ahead, $.block),

  _body: $ => choice($._body_block, $._statement, semicolon($)),

  expression_statement: $ => seq(
    choice(
      $._statement_expression,
      alias($._spaced_command, $.method_invocation),
      alias($._defer, $.method_invocation),
    ),
    $._end,
  ),

  // `defer` is an ordinary method name before Groovy 6, so it reads as a call in every version.
  _defer: $ => seq(
    $._soft_keyword_ahead,
    field('name', alias('defer', $.identifier)),
    field('arguments', alias($._deferred, $.argument_list)),
  ),

  _deferred: $ => commas($._statement_expression),

  explicit_constructor_invocation: $ => prec(1, seq(
    field('constructor', choice($.this, $.super)),
    field('arguments', $.argument_list),
    $._end,
  )),

  labeled_statement: $ => seq($.identifier, ':', $._body),

  if_statement: $ => prec.right(seq(
    'if',
    field('condition', $.parenthesized_expression),
    field('consequence', $._body),
    optional(seq(optional(seq($._else_ahead, repeat1($._semicolon))), 'else', field('alternative', $._body))),
  )),

  while_statement: $ => seq(
    optional($._modifier_list),
    'while',
    field('condition', $.parenthesized_expression),
    field('body', $._body),
  ),

  do_statement: $ => seq(
    optional($._modifier_list),
    'do',
    field('body', $._body),
    'while',
    field('condition', $.parenthesized_expression),
  ),

  // The parts of a loop's header are rules of their own, which saves the parser thousands of states.
  for_statement: $ => seq(
    optional($._modifier_list),
    'for',
    '(',
    $._for_init,
    $._for_condition,
    $._for_update,
    field('body', $._body),
  ),

  _for_init: $ => seq(
    optional(choice(
      field('init', alias($._local_variables, $.local_variable_declaration)),
      commas(field('init', $._expression)),
    )),
    semicolon($),
  ),

  _for_condition: $ => seq(optional(field('condition', $._expression)), semicolon($)),

  _for_update: $ => seq(optional(commas(field('update', $._expression))), ')'),

  enhanced_for_statement: $ => seq(
    optional($._modifier_list),
    'for',
    optional('await'),
    '(',
    $._each_variables,
    $._each_source,
    field('body', $._body),
  ),

  _each_variables: $ => seq(
    $._each_ahead,
    optional(seq(field('index', $.formal_parameter), ',')),
    optional($.modifiers),
    optional(field('type', $._unannotated_type)),
    field('name', $.identifier),
  ),

  _each_source: $ => seq(choice(':', 'in'), field('value', $._expression), ')'),

  try_statement: $ => seq('try', field('body', $.block), repeat($.catch_clause), optional($.finally_clause)),

  try_with_resources_statement: $ => seq(
    'try',
    field('resources', $.resource_specification),
    field('body', $.block),
    repeat($.catch_clause),
    optional($.finally_clause),
  ),

  resource_specification: $ => seq('(', separated($._end, $.resource), optional($._end), ')'),

  resource: $ => choice(
    seq(localHead($), field('name', $.identifier), '=', field('value', $._statement_expression)),
    $._expression,
  ),

  catch_clause: $ => seq('catch', '(', $.catch_formal_parameter, ')', field('body', $.block)),

  catch_formal_parameter: $ => seq(optional($.modifiers), optional($.catch_type), field('name', $.identifier)),

  catch_type: $ => separated('|', $._unannotated_type),

  finally_clause: $ => seq('finally', $.block),

  synchronized_statement: $ => prec(1, seq('synchronized', $.parenthesized_expression, field('body', $.block))),

  assert_statement: $ => seq('assert', $._expression, optional(seq(choice(':', ','), $._expression)), $._end),

  return_statement: $ => seq('return', optional($._statement_expression), $._end),

  yield_statement: $ => seq($._soft_keyword_ahead, 'yield', optional('return'), $._statement_expression, $._end),

  throw_statement: $ => seq('throw', $._statement_expression, $._end),

  break_statement: $ => seq('break', optional($.identifier), $._end),

  continue_statement: $ => seq('continue', optional($.identifier), $._end),

  _switch_statement: $ => prec(1, seq($.switch_expression, $._end)),

  switch_expression: $ => seq(
    'switch',
    field('condition', $.parenthesized_expression),
    $._switch_open,
    field('body', $.switch_block),
    $._scope_close,
  ),

  switch_block: $ => seq('{', repeat(choice($.switch_block_statement_group, $.switch_rule)), '}'),

  switch_block_statement_group: $ => seq($.switch_label, ':', optional($._statements)),

  switch_rule: $ => seq($.switch_label, '->', choice($._body_block, $._statement), repeat($._semicolon)),

  switch_label: $ => choice(
    seq('case', commas(seq(optional($._in_case_label), choice($._expression, $.spread_expression)))),
    'default',
  ),
};
