/** @file Packages, imports, types, members, variables and annotations. */

import { commas, localHead, looseCommas } from './common.js';

/** @typedef {import('./common.js').Symbols} Symbols */

/**
 * Everything that a type's body holds apart from fields and methods.
 * @param {Symbols} $
 */
const otherMember = $ => choice($._type_declaration, $._semicolon);

/** @param {Symbols} $ */
const typeParameters = $ => optional(field('type_parameters', $.type_parameters));

/** @type {import('./common.js').Rules} */
export const declarations = {
  _declaration: $ => choice($.package_declaration, $.import_declaration, $._type_declaration),

  _type_declaration: $ => choice(
    $.class_declaration,
    $.interface_declaration,
    $.trait_declaration,
    $.enum_declaration,
    $.record_declaration,
    $.annotation_type_declaration,
  ),

  package_declaration: $ => seq(optional($._modifier_list), 'package', $._name, $._end),

  import_declaration: $ => seq(
    optional($._modifier_list),
    'import',
    optional(choice('static', seq($._soft_keyword_ahead, 'module'))),
    $._name,
    optional(choice(seq('.', $.asterisk), seq('as', field('alias', $.identifier)))),
    $._end,
  ),

  asterisk: _ => '*',

  _name: $ => choice($.identifier, $.scoped_identifier),

  scoped_identifier: $ => seq(field('scope', $._name), '.', field('name', $.identifier)),

  class_declaration: $ => seq(
    optional($.modifiers),
    'class',
    $._class_open,
    $._class_definition,
    $._scope_close,
  ),

  trait_declaration: $ => seq(
    optional($.modifiers),
    $._soft_keyword_ahead,
    'trait',
    $._class_definition,
  ),

  _class_definition: $ => seq(
    field('name', $.identifier),
    typeParameters($),
    optional(field('superclass', $.superclass)),
    optional(field('interfaces', $.super_interfaces)),
    optional(field('permits', $.permits)),
    field('body', $.class_body),
  ),

  interface_declaration: $ => seq(
    optional($.modifiers),
    'interface',
    field('name', $.identifier),
    typeParameters($),
    optional($.extends_interfaces),
    optional(field('permits', $.permits)),
    field('body', $.interface_body),
  ),

  enum_declaration: $ => seq(
    optional($.modifiers),
    'enum',
    $._class_open,
    field('name', $.identifier),
    optional(field('interfaces', $.super_interfaces)),
    field('body', $.enum_body),
    $._scope_close,
  ),

  record_declaration: $ => seq(
    optional($.modifiers),
    $._soft_keyword_ahead,
    'record',
    $._class_open,
    field('name', $.identifier),
    typeParameters($),
    field('parameters', $.formal_parameters),
    optional(field('interfaces', $.super_interfaces)),
    field('body', $.class_body),
    $._scope_close,
  ),

  annotation_type_declaration: $ => seq(
    optional($.modifiers),
    alias(/@[ \t]*interface/, '@interface'),
    field('name', $.identifier),
    field('body', $.annotation_type_body),
  ),

  superclass: $ => seq('extends', commas($._type)),

  super_interfaces: $ => seq('implements', $.type_list),

  extends_interfaces: $ => seq('extends', $.type_list),

  permits: $ => seq('permits', $.type_list),

  class_body: $ => seq('{', repeat(choice($._class_member, $._semicolon)), '}'),

  _class_member: $ => choice(
    $.field_declaration,
    $.method_declaration,
    $.constructor_declaration,
    $.compact_constructor_declaration,
    $.static_initializer,
    $.block,
    $._type_declaration,
  ),

  interface_body: $ => seq(
    '{',
    repeat(choice(alias($.field_declaration, $.constant_declaration), $.method_declaration, otherMember($))),
    '}',
  ),

  annotation_type_body: $ => seq(
    '{',
    repeat(choice(
      alias($.field_declaration, $.constant_declaration),
      $.annotation_type_element_declaration,
      otherMember($),
    )),
    '}',
  ),

  annotation_type_element_declaration: $ => seq(
    optional($.modifiers),
    $._method_ahead,
    optional(field('type', $._unannotated_type)),
    field('name', $.identifier),
    '(',
    ')',
    choice(seq(optional(seq('default', field('value', $._element_value))), $._end), field('body', $.block)),
  ),

  enum_body: $ => seq('{', looseCommas($.enum_constant), repeat($._semicolon), optional($.enum_body_declarations), '}'),

  enum_body_declarations: $ => seq($._class_member, repeat(choice($._class_member, $._semicolon))),

  enum_constant: $ => prec.right(seq(
    $._enum_constant_ahead,
    optional($.modifiers),
    field('name', $.identifier),
    optional(field('arguments', alias($._parenthesized_arguments, $.argument_list))),
    optional(field('body', $.class_body)),
  )),

  static_initializer: $ => seq('static', $.block),

  field_declaration: $ => seq(
    choice(seq($.modifiers, optional(field('type', $._unannotated_type))), field('type', $._unannotated_type)),
    $._declarators,
    $._end,
  ),

  method_declaration: $ => seq(optional($.modifiers), $._method_header, choice(field('body', $.block), $._end)),

  _method_header: $ => seq(
    $._method_ahead,
    optional(seq(field('type_parameters', $.type_parameters), repeat($._annotation))),
    optional(field('type', $._unannotated_type)),
    field('name', choice($.identifier, $.string_literal)),
    field('parameters', $.formal_parameters),
    optional($.throws),
  ),

  constructor_declaration: $ => seq(
    optional($.modifiers),
    $._constructor_ahead,
    typeParameters($),
    field('name', $.identifier),
    field('parameters', $.formal_parameters),
    optional($.throws),
    field('body', alias($.block, $.constructor_body)),
  ),

  compact_constructor_declaration: $ => seq(
    optional($.modifiers),
    $._constructor_ahead,
    field('name', $.identifier),
    field('body', $.block),
  ),

  throws: $ => seq('throws', commas($._type)),

  formal_parameters: $ => seq('(', optional($._parameters), ')'),

  _parameters: $ => commas(choice($.formal_parameter, $.spread_parameter, $.receiver_parameter)),

  formal_parameter: $ => seq(
    optional($.modifiers),
    optional(field('type', $._unannotated_type)),
    field('name', $.identifier),
    optional(seq('=', field('value', $._expression))),
  ),

  spread_parameter: $ => seq(
    optional(field('modifiers', $.modifiers)),
    optional(field('type', $._unannotated_type)),
    '...',
    alias($._spread_declarator, $.variable_declarator),
  ),

  _spread_declarator: $ => seq(field('name', $.identifier), optional(seq('=', field('value', $._expression)))),

  receiver_parameter: $ => seq(optional($.modifiers), $._unannotated_type, $.this),

  local_variable_declaration: $ => seq($._local_variables, $._end),

  _local_variables: $ => choice(
    seq(localHead($), $._declarators),
    seq($.modifiers, field('declarator', $.destructuring_declarator)),
  ),

  _declarators: $ => commas(field('declarator', $.variable_declarator)),

  variable_declarator: $ => seq(
    field('name', $.identifier),
    optional(seq('=', field('value', $._statement_expression))),
  ),

  destructuring_declarator: $ => seq(
    '(',
    commas($.destructured_variable),
    ')',
    '=',
    field('value', $._statement_expression),
  ),

  destructured_variable: $ => seq(
    optional(seq(field('key', $.identifier), ':')),
    optional($.modifiers),
    optional(field('type', $._unannotated_type)),
    optional('*'),
    field('name', $.identifier),
  ),

  modifiers: $ => $._modifier_list,

  _modifier_list: $ => repeat1(choice($._annotation, $.visibility, $.modifier)),

  visibility: _ => choice('public', 'protected', 'private'),

  modifier: $ => choice(
    'abstract',
    'def',
    'final',
    'native',
    'static',
    'strictfp',
    'synchronized',
    'transient',
    'volatile',
    seq($._soft_modifier_ahead, choice('default', 'non-sealed', 'sealed', 'val', 'var')),
  ),

  _annotation: $ => choice($.marker_annotation, $.annotation),

  marker_annotation: $ => seq('@', field('name', $._name)),

  annotation: $ => prec(1, seq('@', field('name', $._name), field('arguments', $.annotation_argument_list))),

  annotation_argument_list: $ => seq('(', optional(choice($._element_value, commas($.element_value_pair))), ')'),

  element_value_pair: $ => prec(1, seq(field('key', $.identifier), '=', field('value', $._element_value))),

  _element_value: $ => choice($._expression, $._annotation, $.element_value_array_initializer),

  element_value_array_initializer: $ => seq($._array_ahead, '{', looseCommas($._element_value), '}'),
};
