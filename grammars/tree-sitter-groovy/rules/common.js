/** @file Combinators that the rule files share. */

/** @typedef {GrammarSymbols<string>} Symbols */
/** @typedef {Record<string, ($: Symbols) => RuleOrLiteral>} Rules */

/**
 * @param {RuleOrLiteral} separator
 * @param {RuleOrLiteral} item
 */
export const separated = (separator, item) => seq(item, repeat(seq(separator, item)));

/** @param {RuleOrLiteral} item */
export const commas = item => separated(',', item);

/**
 * A list that may be empty and may end in a comma.
 * @param {RuleOrLiteral} item
 */
export const looseCommas = item => seq(optional(commas(item)), optional(','));

/**
 * What precedes the name of a local variable: modifiers, a type, or both.
 * @param {Symbols} $
 */
export const localHead = $ => choice(
  seq($.modifiers, optional(field('type', $._unannotated_type))),
  seq($._local_ahead, field('type', $._unannotated_type)),
);
