/** @file Expressions, including calls without parentheses and chains of them. */

import { commas, looseCommas, separated } from './common.js';

/** @typedef {import('./common.js').Symbols} Symbols */

const PREC = {
  ASSIGNMENT: 1,
  CONDITIONAL: 2,
  IMPLICATION: 3,
  OR: 4,
  AND: 5,
  BIT_OR: 6,
  BIT_XOR: 7,
  BIT_AND: 8,
  REGEX: 9,
  EQUALITY: 10,
  RELATIONAL: 11,
  SHIFT: 12,
  ADDITIVE: 13,
  MULTIPLICATIVE: 14,
  SIGN: 15,
  POWER: 16,
  NOT: 17,
  POSTFIX: 18,
  ACCESS: 19,
  CALL: 20,
};

/** @type {[typeof prec.left | typeof prec.right, number, string[]][]} */
const BINARY_OPERATORS = [
  [prec.right, PREC.CONDITIONAL, ['?:']],
  [prec.right, PREC.IMPLICATION, ['==>']],
  [prec.left, PREC.OR, ['||']],
  [prec.left, PREC.AND, ['&&']],
  [prec.left, PREC.BIT_OR, ['|']],
  [prec.left, PREC.BIT_XOR, ['^']],
  [prec.left, PREC.BIT_AND, ['&']],
  [prec.left, PREC.REGEX, ['=~', '==~']],
  [prec.left, PREC.EQUALITY, ['==', '!=', '===', '!==', '<=>']],
  [prec.left, PREC.RELATIONAL, ['<', '<=', '>', '>=', 'in', '!in']],
  [prec.left, PREC.SHIFT, ['<<', '>>', '>>>', '..', '<..', '..<', '<..<']],
  [prec.left, PREC.ADDITIVE, ['+', '-']],
  [prec.left, PREC.MULTIPLICATIVE, ['*', '/', '%']],
  [prec.left, PREC.POWER, ['**']],
];

const ASSIGNMENT_OPERATORS = ['=', '+=', '-=', '*=', '/=', '%=', '**=', '&=', '|=', '^=', '<<=', '>>=', '>>>=', '?='];

const dot = field('operator', choice('.', '?.', '??.', '*.'));

/**
 * @param {Symbols} $
 * @param {RuleOrLiteral} object
 */
const fieldOf = ($, object) => prec(PREC.ACCESS, seq(
  field('object', object),
  dot,
  optional('@'),
  field('field', choice($._member_name, $.this, $.super, alias('new', $.identifier))),
));

/**
 * @param {Symbols} $
 * @param {RuleOrLiteral} object
 */
const methodOf = ($, object) => seq(
  field('object', object),
  dot,
  optional(field('type_arguments', $.type_arguments)),
  field('name', $._member_name),
);

/**
 * @param {Symbols} $
 * @param {RuleOrLiteral} array
 */
const elementOf = ($, array) => prec(PREC.ACCESS, seq(
  field('array', array),
  choice('[', '?['),
  optional(choice(commas(field('index', $._argument)), ':')),
  ']',
));

/** @param {Symbols} $ */
const ownMethod = $ => field('name', choice($.identifier, $.string_literal));

/**
 * A value that takes arguments without parentheses, as in Spock's `42 equalTo(x)`.
 * @param {Symbols} $
 */
const callableValue = $ => field('object', choice(
  $._plain_literal,
  $.list_literal,
  $.map_literal,
  $.array_access,
  $.parenthesized_expression,
  $.object_creation_expression,
  $.method_reference,
  $.this,
  $.super,
));

/**
 * The next word of a command chain, such as `by` in `move left by 2`.
 * @param {Symbols} $
 * @param {string} role
 */
const chainWord = ($, role) => seq(
  field('object', $._chain_head),
  $._command_ahead,
  field(role, choice($.identifier, $._literal)),
);

/** @param {Symbols} $ */
const commandArguments = $ => field('arguments', alias($._command_arguments, $.argument_list));

/** @param {Symbols} $ */
const lambdaBody = $ => seq('->', field('body', choice($._body_block, $._statement_expression)));

/** @type {import('./common.js').Rules} */
export const expressions = {
  _expression: $ => choice(
    $._primary,
    $.assignment_expression,
    $.binary_expression,
    $.instanceof_expression,
    $.ternary_expression,
    $.unary_expression,
    $.update_expression,
    $.cast_expression,
    $.lambda_expression,
    $.switch_expression,
    alias($._await, $.method_invocation),
  ),

  _primary: $ => choice(
    $._literal,
    $.identifier,
    $.this,
    $.super,
    $.parenthesized_expression,
    $.field_access,
    $.array_access,
    $.method_invocation,
    $.method_reference,
    $.object_creation_expression,
    $.array_creation_expression,
    $.closure,
    $.list_literal,
    $.map_literal,
    alias($._generic_name, $.generic_type),
    seq($._name_ahead, $.identifier),
  ),

  // The places where a call needs no parentheses.
  _statement_expression: $ => choice($._expression, alias($._bare_lambda, $.lambda_expression), $._command_expression),

  _command_expression: $ => choice(alias($._command, $.method_invocation), $._chain_link),

  this: _ => 'this',

  super: _ => 'super',

  parenthesized_expression: $ => seq('(', $._statement_expression, ')'),

  _generic_name: $ => seq(alias($.identifier, $.type_identifier), $._type_arguments_ahead, $.type_arguments),

  assignment_expression: $ => prec.right(PREC.ASSIGNMENT, seq(
    field('left', choice($._expression, $.variable_tuple)),
    field('operator', choice(...ASSIGNMENT_OPERATORS)),
    field('right', $._statement_expression),
  )),

  variable_tuple: $ => seq('(', $.identifier, ',', commas($.identifier), ')'),

  binary_expression: $ => choice(...BINARY_OPERATORS.map(([associate, level, operators]) => associate(level, seq(
    field('left', $._expression),
    field('operator', operators.length > 1 ? choice(...operators) : operators[0]),
    field('right', $._expression),
  )))),

  instanceof_expression: $ => prec.right(PREC.RELATIONAL, seq(
    field('left', $._expression),
    field('operator', choice('instanceof', '!instanceof')),
    choice(seq(field('right', $._type), optional(field('name', $.identifier))), $._parenthesized_types),
  )),

  ternary_expression: $ => prec.right(PREC.CONDITIONAL, seq(
    field('condition', $._expression),
    '?',
    field('consequence', $._expression),
    ':',
    field('alternative', $._expression),
  )),

  unary_expression: $ => choice(
    prec(PREC.SIGN, seq(field('operator', choice('+', '-')), field('operand', $._expression))),
    prec(PREC.NOT, seq(field('operator', choice('!', '~')), field('operand', $._expression))),
  ),

  update_expression: $ => choice(
    prec(PREC.POSTFIX, seq($._primary, choice('++', '--'))),
    prec(PREC.SIGN, seq(choice('++', '--'), $._expression)),
  ),

  cast_expression: $ => choice(
    prec(PREC.NOT, seq($._cast_ahead, $._parenthesized_types, field('value', $._expression))),
    prec(PREC.RELATIONAL, seq(
      field('value', $._expression),
      field('operator', 'as'),
      choice(field('type', $._type), $._parenthesized_types),
    )),
  ),

  _parenthesized_types: $ => seq('(', separated('&', field('type', $._type)), ')'),

  lambda_expression: $ => seq(
    choice(
      seq($._lambda_ahead, field('parameters', $.formal_parameters)),
      seq($._inferred_lambda_ahead, field('parameters', $.inferred_parameters)),
    ),
    lambdaBody($),
  ),

  inferred_parameters: $ => seq('(', commas($.identifier), ')'),

  // Not an operand, or `case x -> y` would hold a lambda.
  _bare_lambda: $ => prec(PREC.ASSIGNMENT, seq(field('parameters', $.identifier), lambdaBody($))),

  closure: $ => seq('{', optional($._closure_head), optional($._statements), '}'),

  _closure_head: $ => seq(
    $._closure_parameters_ahead,
    field('parameters', alias($._closure_parameters, $.formal_parameters)),
  ),

  _closure_parameters: $ => seq(optional($._parameters), '->'),

  _member_name: $ => choice($.identifier, $.string_literal, $.parenthesized_expression),

  field_access: $ => fieldOf($, $._primary),

  array_access: $ => elementOf($, $._primary),

  method_reference: $ => prec(PREC.ACCESS, seq(
    field('object', $._primary),
    field('operator', choice('::', '.&')),
    optional($.type_arguments),
    choice(field('name', $._member_name), 'new'),
  )),

  method_invocation: $ => prec(PREC.CALL, seq(
    choice(
      ownMethod($),
      methodOf($, $._primary),
      seq(field('object', $._primary), dot, field('name', alias('new', $.identifier))),
      field('object', $._primary),
    ),
    field('arguments', $.argument_list),
  )),

  argument_list: $ => prec.right(choice(
    // `over(orderby n)` is a command whose argument is another in parentheses.
    seq('(', choice(looseCommas($._argument), $._command_expression), ')', repeat($.closure)),
    repeat1($.closure),
  )),

  _parenthesized_arguments: $ => seq('(', looseCommas($._argument), ')'),

  _argument: $ => choice($._expression, alias($._bare_lambda, $.lambda_expression), $.spread_expression, $.map_entry),

  spread_expression: $ => seq('*', $._expression),

  // `await` is an ordinary method name before Groovy 6, so it reads as a call in every version.
  _await: $ => seq($._await_ahead, field('name', $.identifier), commandArguments($)),

  _command: $ => prec(PREC.CALL, seq(
    choice(
      seq(choice(ownMethod($), methodOf($, $._primary), callableValue($)), $._command_ahead),
      seq(chainWord($, 'name'), choice($._command_ahead, $._chain_arguments_ahead)),
    ),
    commandArguments($),
  )),

  _spaced_command: $ => seq(
    $._spaced_command_ahead,
    optional(seq(field('object', $._dotted_name), field('operator', '.'))),
    field('name', $.identifier),
    commandArguments($),
  ),

  _dotted_name: $ => choice($.identifier, alias($._dotted_field, $.field_access)),

  _dotted_field: $ => seq(field('object', $._dotted_name), field('operator', '.'), field('field', $.identifier)),

  _command_arguments: $ => prec.right(commas($._argument)),

  _chain_head: $ => prec(PREC.ASSIGNMENT, choice(
    alias($._command, $.method_invocation),
    $.method_invocation,
    $._chain_path,
  )),

  _chain_link: $ => choice(alias($._chain_word, $.field_access), $._chain_path),

  _chain_word: $ => chainWord($, 'field'),

  _chain_path: $ => choice(
    alias($._chain_call, $.method_invocation),
    alias($._chain_field, $.field_access),
    alias($._chain_element, $.array_access),
  ),

  _chain_call: $ => prec(PREC.CALL, seq(
    choice(chainWord($, 'name'), methodOf($, $._chain_link), field('object', $._chain_path)),
    field('arguments', $.argument_list),
  )),

  _chain_field: $ => fieldOf($, $._chain_link),

  _chain_element: $ => elementOf($, $._chain_link),

  object_creation_expression: $ => prec.right(PREC.CALL, seq(
    choice('new', seq($._primary, '.', 'new', $._command_ahead)),
    $._created_type,
    field('arguments', alias($._parenthesized_arguments, $.argument_list)),
    optional($.class_body),
  )),

  array_creation_expression: $ => prec.right(seq(
    'new',
    $._created_type,
    choice(
      seq(repeat1(field('dimensions', $.dimensions_expr)), optional(field('dimensions', $.dimensions))),
      seq(field('dimensions', $.dimensions), field('value', $.array_initializer)),
    ),
  )),

  _created_type: $ => seq(repeat($._annotation), field('type', $._simple_type)),

  dimensions_expr: $ => seq(repeat($._annotation), '[', $._expression, ']'),

  array_initializer: $ => seq(
    '{',
    looseCommas(choice(
      $._expression,
      alias($._bare_lambda, $.lambda_expression),
      seq($._body_ahead, $.array_initializer),
    )),
    '}',
  ),

  list_literal: $ => seq('[', looseCommas(choice($._expression, $.spread_expression, $._annotation)), ']'),

  map_literal: $ => seq('[', choice(':', seq(commas($.map_entry), optional(','))), ']'),

  map_entry: $ => prec(PREC.ASSIGNMENT, seq(
    choice(field('key', choice($._primary, alias(choice('new', 'switch'), $.identifier))), '*'),
    ':',
    field('value', $._entry_value),
  )),

  _entry_value: $ => choice($._expression, alias($._bare_lambda, $.lambda_expression)),
};
