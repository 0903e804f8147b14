/** The clauses that are made of constants: VALUES, LIMIT and OFFSET. */
import { defineError, type ErrorFactory } from '../../../core/errors.ts';
import { isIntegral, sqlTypeName } from '../../../core/types.ts';
import { evaluateConstant } from '../../codegen/constant.ts';
import { castTo, widestType } from '../../expressions/coercion.ts';
import { type Expression, newColumn, somePart } from '../../expressions/expression.ts';
import { printExpression } from '../../expressions/print.ts';
import { isDeterministic } from '../../expressions/properties.ts';
import { isConstant } from '../../functions/signature.ts';
import { Limit, Values } from '../../plans/nodes.ts';
import type { LimitRelation, ValuesRelation } from '../../syntax/relations.ts';
import type { Term } from '../../syntax/terms.ts';
import type { Context } from '../context.ts';
import { resolveRelation } from '../relations.ts';
import { type Resolved, Scope, unqualified } from '../scope.ts';
import { resolveTerm } from './terms.ts';

export const unevenRows = defineError(
  'INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH',
  (p: { row: number; expected: number; actual: number }) =>
    `Row ${p.row} of VALUES has ${p.actual} value(s), but must have ${p.expected}.`,
);

const nothingInCommon = defineError(
  'INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE',
  (p: { position: number; types: string[] }) =>
    `Column ${p.position} of VALUES has types with nothing in common: ${p.types.join(', ')}.`,
);

const notConstant = defineError(
  'INVALID_INLINE_TABLE.CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE',
  (p: { value: string }) => `${p.value} is not a constant, so it cannot be a value in VALUES. Use SELECT.`,
);

function resolveCell(term: Term, scope: Scope, context: Context): Expression {
  const cell = resolveTerm(term, scope, context);
  if (somePart(cell, ({ kind }) => kind === 'aggregate' || kind === 'window') || !isDeterministic(cell))
    throw notConstant({ value: printExpression(cell) }, { at: term.origin });
  return cell;
}

export function resolveValues({ rows: terms }: ValuesRelation, context: Context): Resolved {
  const scope = new Scope([], context.outer);
  const expected = terms[0].length;
  const cells = terms.map((row, i) => {
    if (row.length !== expected) throw unevenRows({ row: i + 1, expected, actual: row.length });
    return row.map((term) => resolveCell(term, scope, context));
  });
  const columns = terms[0].map((term, i) => {
    const types = cells.map((row) => row[i].type);
    const type = widestType(types);
    if (!type) throw nothingInCommon({ position: i + 1, types: [...new Set(types.map(sqlTypeName))] });
    const name = term.kind === 'alias' ? term.name : `col${i + 1}`;
    return newColumn(name, { type, nullable: cells.some((row) => row[i].nullable) });
  });
  const rows = cells.map((row) => row.map((cell, i) => castTo(cell, columns[i].type)));
  return { plan: new Values({ columns, rows }), columns: columns.map((column) => unqualified(column)) };
}

const invalidAmount = (fault: string): ErrorFactory<{ clause: string; given: string }> =>
  defineError(
    `INVALID_LIMIT_LIKE_EXPRESSION.${fault}`,
    (p: { clause: string; given: string }) =>
      `${p.clause} must be a constant integer that is not negative, not ${p.given}.`,
  );

function resolveAmount(term: Term, clause: string, scope: Scope, context: Context): number {
  const amount = resolveTerm(term, scope, context);
  const refuse = (fault: string): Error =>
    invalidAmount(fault)({ clause, given: printExpression(amount) }, { at: term.origin });
  if (!isConstant(amount) || !isDeterministic(amount)) throw refuse('IS_UNFOLDABLE');
  if (!isIntegral(amount.type)) throw refuse('DATA_TYPE');
  const value = evaluateConstant(amount, context.query.timeZone);
  if (value === null) throw refuse('IS_NULL');
  if (Number(value) < 0) throw refuse('IS_NEGATIVE');
  return Number(value);
}

export function resolveLimit({ input, count, offset }: LimitRelation, context: Context): Resolved {
  const { plan, columns } = resolveRelation(input, context);
  // The columns are in scope only so that using one is reported as what it is.
  const scope = new Scope(columns, context.outer);
  const args = {
    count: count ? resolveAmount(count, 'LIMIT', scope, context) : Number.POSITIVE_INFINITY,
    offset: offset ? resolveAmount(offset, 'OFFSET', scope, context) : 0,
  };
  return { plan: new Limit(args, plan), columns };
}
