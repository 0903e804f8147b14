import { invariant } from '../../core/errors.ts';
import type { DataType } from '../../core/types.ts';
import { evaluateConstant } from '../codegen/constant.ts';
import { type Call, type Expression, literal } from '../expressions/expression.ts';
import { WHOLE_PARTITION } from '../expressions/frames.ts';
import type { QueryContext, SqlFunction } from './definition.ts';
import { findFunction } from './registry.ts';
import { matchParameters } from './signature.ts';

/** Checks and casts the arguments of a call, and gives the typed expression that computes it. */
export function applyDefinition(
  definition: SqlFunction,
  given: readonly Expression[],
  context: QueryContext,
): Expression {
  const { name, signature } = definition;
  const fold = (constant: Expression): Expression =>
    literal(evaluateConstant(constant, context.timeZone), constant.type);
  const matched = matchParameters(name, signature, given, fold);
  const rewritten = definition.rewrite?.(matched, context);
  if (rewritten) return rewritten;

  invariant(signature.returns, `The function ${name} has no result type`);
  const args = signature.coerce?.(matched, name) ?? matched;
  const type = typeof signature.returns === 'function' ? signature.returns(args) : signature.returns;
  if (definition.kind === 'aggregate') {
    return { kind: 'aggregate', name, args, type, distinct: false, nullable: definition.empty === undefined };
  }
  if (definition.kind === 'window') {
    const framed = { name, args, type, frame: WHOLE_PARTITION, ignoreNulls: false };
    return {
      kind: 'window',
      call: framed,
      partitionBy: [],
      orders: [],
      type,
      nullable: definition.picksValue === true,
    };
  }
  const { nullable = args.some((arg) => arg.nullable) } = definition;
  return { kind: 'call', name, args, type, nullable: typeof nullable === 'function' ? nullable(args) : nullable };
}

/** Calls a built-in function whose meaning depends on the time zone or the clock. */
export function callIn(context: QueryContext, name: string, ...args: Expression[]): Expression {
  const definition = findFunction(name);
  invariant(definition, `There is no function ${name}`);
  return applyDefinition(definition, args, context);
}

const NO_CONTEXT: QueryContext = { timeZone: 'UTC', now: 0n };

/** Calls a built-in function, as a rewrite or a rule does. */
export const call = (name: string, ...args: Expression[]): Expression => callIn(NO_CONTEXT, name, ...args);

/** A call whose arguments are already right, with a result type of the caller's choosing. */
export function typedCall(name: string, type: DataType, ...args: Expression[]): Call {
  return { kind: 'call', name, args, type, nullable: args.some((arg) => arg.nullable) };
}

/** The `try_` form of a call: NULL where its function fails. A failure in an argument still ends the query. */
export const orNull = (expression: Expression): Expression =>
  expression.kind === 'call' ? { ...expression, orNull: true, nullable: true } : expression;
