/** @file Numbers and the six forms of string. */

/** @typedef {import('./common.js').Symbols} Symbols */

const DIGITS = /[0-9]([0-9_]*[0-9])?/;
const HEX_DIGITS = /[0-9a-fA-F]([0-9a-fA-F_]*[0-9a-fA-F])?/;
const EXPONENT = seq(/[eE][+-]?/, DIGITS);
const INTEGER_SUFFIX = optional(/[lLiIgG]/);
const FLOAT_SUFFIX = optional(/[fFdDgG]/);

/**
 * @param {Symbols} $
 * @param {string} open
 * @param {string} close
 * @param {RuleOrLiteral} text the scanner's token for this form's text
 * @param {RuleOrLiteral[]} otherParts
 */
const string = ($, open, close, text, ...otherParts) => seq(
  open,
  repeat(choice(alias(text, $.string_fragment), ...otherParts)),
  alias($._string_close, close),
);

/** @type {import('./common.js').Rules} */
export const literals = {
  _literal: $ => choice($._plain_literal, $.string_literal),

  _plain_literal: $ => choice(
    $.decimal_integer_literal,
    $.hex_integer_literal,
    $.octal_integer_literal,
    $.binary_integer_literal,
    $.decimal_floating_point_literal,
    $.hex_floating_point_literal,
    $.true,
    $.false,
    $.null_literal,
  ),

  decimal_integer_literal: _ => token(seq(/0|[1-9]([0-9_]*[0-9])?/, INTEGER_SUFFIX)),

  hex_integer_literal: _ => token(seq(/0[xX]/, HEX_DIGITS, INTEGER_SUFFIX)),

  octal_integer_literal: _ => token(seq(/0[0-7_]*[0-7]/, INTEGER_SUFFIX)),

  binary_integer_literal: _ => token(seq(/0[bB][01]([01_]*[01])?/, INTEGER_SUFFIX)),

  decimal_floating_point_literal: _ => token(choice(
    seq(optional(DIGITS), '.', DIGITS, optional(EXPONENT), FLOAT_SUFFIX),
    seq(DIGITS, EXPONENT, FLOAT_SUFFIX),
    seq(DIGITS, /[fFdD]/),
  )),

  hex_floating_point_literal: _ => token(seq(
    /0[xX]/,
    choice(seq(HEX_DIGITS, optional('.')), seq(optional(HEX_DIGITS), '.', HEX_DIGITS)),
    /[pP][+-]?/,
    DIGITS,
    FLOAT_SUFFIX,
  )),

  true: _ => 'true',

  false: _ => 'false',

  null_literal: _ => 'null',

  string_literal: $ => choice(
    string($, "'", "'", $._single_text),
    string($, "'''", "'''", $._triple_single_text),
    string($, '"', '"', $._double_text, $.interpolation),
    string($, '"""', '"""', $._triple_double_text, $.interpolation),
    string($, '/', '/', $._slashy_text, $.interpolation),
    string($, '$/', '/$', $._dollar_slashy_text, $.interpolation),
  ),

  interpolation: $ => choice(
    seq('${', optional($._closure_head), optional($._statements), '}'),
    seq('$', $._path),
  ),

  _path: $ => choice(alias($._path_name, $.identifier), alias($._path_access, $.field_access)),

  _path_access: $ => seq(
    field('object', $._path),
    field('operator', alias($._path_dot, '.')),
    field('field', alias($._path_name, $.identifier)),
  ),
};
