import { Bool } from '../../core/types.ts';
import { type Attribute, type Call, type Expression, FALSE, isCall, isLiteral, TRUE } from './expression.ts';

/** A test whose arguments already have the types that it needs. */
export function predicate(name: string, ...args: Expression[]): Call {
  const neverNull = name === 'isnull' || name === 'isnotnull' || name === '<=>';
  return { kind: 'call', name, args, type: Bool, nullable: !neverNull && args.some((arg) => arg.nullable) };
}

export const conjunctsOf = (condition: Expression): Expression[] =>
  isCall(condition, 'and') ? condition.args.flatMap(conjunctsOf) : isLiteral(condition, true) ? [] : [condition];

export const disjunctsOf = (condition: Expression): Expression[] =>
  isCall(condition, 'or') ? condition.args.flatMap(disjunctsOf) : isLiteral(condition, false) ? [] : [condition];

export function allOf(conditions: readonly Expression[]): Expression {
  const parts = conditions.flatMap(conjunctsOf);
  return parts.length > 1 ? predicate('and', ...parts) : (parts[0] ?? TRUE);
}

export function anyOf(conditions: readonly Expression[]): Expression {
  const parts = conditions.flatMap(disjunctsOf);
  return parts.length > 1 ? predicate('or', ...parts) : (parts[0] ?? FALSE);
}

/** Each comparison, and the one that means the same with its operands swapped. */
export const MIRRORED: ReadonlyMap<string, string> = new Map([
  ['=', '='],
  ['<>', '<>'],
  ['<=>', '<=>'],
  ['<', '>'],
  ['<=', '>='],
  ['>', '<'],
  ['>=', '<='],
]);

/** The two columns of `a = b`, and with `orNullSafe` also those of `a <=> b`. */
export function equatedColumns(condition: Expression, orNullSafe = false): [Attribute, Attribute] | undefined {
  if (!isCall(condition, '=') && !(orNullSafe && isCall(condition, '<=>'))) return undefined;
  const [left, right] = condition.args;
  return left.kind === 'column' && right.kind === 'column' ? [left, right] : undefined;
}

/** True unless `condition` is false: what `NOT IN` asks of each pair of rows. */
export const isNotFalse = (condition: Expression): Expression =>
  condition.nullable ? { ...predicate('coalesce', condition, TRUE), nullable: false } : condition;

/** The `condition` of `isNotFalse(condition)`. */
export const unlessFalse = (test: Expression): Expression | undefined =>
  isCall(test, 'coalesce') && test.args.length === 2 && isLiteral(test.args[1], true) ? test.args[0] : undefined;
