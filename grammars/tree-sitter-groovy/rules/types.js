/** @file Types. */

import { commas, separated } from './common.js';

/** @typedef {import('./common.js').Symbols} Symbols */

/** @param {Symbols} $ */
const typeName = $ => alias($.identifier, $.type_identifier);

/** @type {import('./common.js').Rules} */
export const types = {
  _type: $ => choice($._unannotated_type, $.annotated_type),

  _unannotated_type: $ => prec.right(choice($._simple_type, $.array_type)),

  _simple_type: $ => choice(
    $.void_type,
    $.boolean_type,
    $.integral_type,
    $.floating_point_type,
    typeName($),
    $.scoped_type_identifier,
    $.generic_type,
  ),

  annotated_type: $ => seq(repeat1($._annotation), $._unannotated_type),

  void_type: _ => 'void',

  boolean_type: _ => 'boolean',

  integral_type: _ => choice('byte', 'short', 'int', 'long', 'char'),

  floating_point_type: _ => choice('float', 'double'),

  scoped_type_identifier: $ => seq(choice(typeName($), $.scoped_type_identifier), '.', typeName($)),

  generic_type: $ => seq(choice(typeName($), $.scoped_type_identifier), $.type_arguments),

  array_type: $ => seq(field('element', $._simple_type), field('dimensions', $.dimensions)),

  dimensions: $ => prec.right(repeat1(seq(repeat($._annotation), '[', ']'))),

  type_arguments: $ => seq('<', optional(commas(choice($._type, $.wildcard))), '>'),

  wildcard: $ => seq(repeat($._annotation), '?', optional(seq(choice('extends', $.super), $._type))),

  type_parameters: $ => seq('<', commas($.type_parameter), '>'),

  type_parameter: $ => seq(repeat($._annotation), typeName($), optional($.type_bound)),

  type_bound: $ => seq('extends', separated('&', $._type)),

  type_list: $ => commas($._type),
};
