/** Calls with OVER, and the WINDOW clause. */

import { defineError } from '../../../core/errors.ts';
import { foldName, quoteName } from '../../../core/names.ts';
import { sqlTypeName } from '../../../core/types.ts';
import {
  childrenOf,
  type Expression,
  forEachPart,
  replaceParts,
  type WindowCall,
} from '../../expressions/expression.ts';
import { printExpression } from '../../expressions/print.ts';
import type { SqlFunction } from '../../functions/definition.ts';
import { notOrderable } from '../../functions/errors.ts';
import { findFunction, windowFunction } from '../../functions/registry.ts';
import { isOrderable } from '../../functions/signature.ts';
import type { CallTerm, Term } from '../../syntax/terms.ts';
import type { FrameSpec, NamedWindow, WindowReference, WindowSpec } from '../../syntax/windows.ts';
import type { Context } from '../context.ts';
import type { Scope } from '../scope.ts';
import { resolveFrame } from './frames.ts';
import { oncePerPartition } from './once-per-partition.ts';
import { resolveTerm } from './terms.ts';

type Named = { name: string };

const missingWindow = defineError(
  'MISSING_WINDOW_SPECIFICATION',
  (p: Named) => `The WINDOW clause defines no window ${quoteName(p.name)}.`,
);

const repeatedWindow = defineError(
  'INVALID_SQL_SYNTAX.REPETITIVE_WINDOW_DEFINITION',
  (p: Named) => `The WINDOW clause defines ${quoteName(p.name)} more than once.`,
);

const withoutOver = defineError(
  'WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE',
  (p: Named) => `\`${p.name}\` is a window function, so it needs an OVER clause.`,
);

const notForWindows = defineError(
  'UNSUPPORTED_EXPR_FOR_WINDOW',
  (p: Named) => `\`${p.name}\` is neither an aggregate nor a window function, so it takes no OVER clause.`,
);

const distinctInWindow = defineError(
  'DISTINCT_WINDOW_FUNCTION_UNSUPPORTED',
  (p: Named) => `\`${p.name}\` cannot have both DISTINCT and OVER.`,
);

const notOrdered = defineError(
  'WINDOW_FUNCTION_FRAME_NOT_ORDERED',
  (p: Named) => `\`${p.name}\` needs an ORDER BY in its window.`,
);

const unwantedFrame = defineError(
  'WINDOW_FUNCTION_AND_FRAME_MISMATCH',
  (p: Named) => `\`${p.name}\` takes no ROWS or RANGE frame of its own.`,
);

const unwantedSyntax = defineError(
  'INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX',
  (p: Named & { syntax: string }) => `\`${p.name}\` does not take ${p.syntax}.`,
);

const partialWindow = defineError(
  'INVALID_WINDOW_SPEC_FOR_AGGREGATION_FUNC',
  (p: Named) => `The window of \`${p.name}\` takes neither ORDER BY nor a frame.`,
);

export const misplacedWindow = defineError(
  'UNSUPPORTED_EXPR_FOR_OPERATOR',
  (p: { call: string }) =>
    `${p.call} cannot be used here: a window function belongs in the select list or ORDER BY, outside aggregates and other windows. Compute it in a subquery.`,
);

export function forbidWindows(expression: Expression): void {
  forEachPart(expression, (part) => {
    if (part.kind === 'window') throw misplacedWindow({ call: printExpression(part) });
  });
}

/** `context` with the windows of a WINDOW clause, each of which may be another name for one of the others. */
export function withNamedWindows(definitions: readonly NamedWindow[] | undefined, context: Context): Context {
  if (!definitions) return context;
  const declared = new Map<string, WindowReference>();
  for (const { name, window, origin } of definitions) {
    if (declared.has(foldName(name))) throw repeatedWindow({ name }, { at: origin });
    declared.set(foldName(name), window);
  }
  const windows = new Map(context.windows);
  for (const { name, window, origin } of definitions) {
    const spec = typeof window === 'string' ? declared.get(foldName(window)) : window;
    if (typeof spec !== 'object') throw missingWindow({ name: String(window) }, { at: origin });
    windows.set(foldName(name), spec);
  }
  return { ...context, windows };
}

/** Refuses an OVER or IGNORE NULLS that the function does not take, and the lack of an OVER that it needs. */
export function checkWindowSyntax(
  { name, over, distinct, filter, ignoreNulls }: CallTerm,
  definition: SqlFunction,
): void {
  if (definition.kind === 'scalar' && over) throw notForWindows({ name });
  if (definition.kind === 'window' && !over) throw withoutOver({ name });
  if (definition.kind === 'window' && (distinct || filter))
    throw unwantedSyntax({ name, syntax: 'DISTINCT or FILTER' });
  if (over && distinct) throw distinctInWindow({ name });
  const canIgnoreNulls =
    definition.kind === 'window' ? definition.picksValue : definition.signature.args[1]?.name === 'ignoreNulls';
  if (ignoreNulls && !canIgnoreNulls) throw unwantedSyntax({ name, syntax: 'IGNORE NULLS' });
}

function findWindow(reference: WindowReference, context: Context): WindowSpec {
  if (typeof reference !== 'string') return reference;
  const spec = context.windows?.get(foldName(reference));
  if (!spec) throw missingWindow({ name: reference });
  return spec;
}

/** The frame that ranking functions have anyway, and so may be given. */
const isRunning = ({ start, end }: FrameSpec): boolean =>
  start.side === 'preceding' && !start.distance && end.side === 'current';

const isWholePartition = ({ orders, frame }: WindowSpec): boolean =>
  orders.length === 0 &&
  (!frame || [frame.start, frame.end].every(({ side, distance }) => side !== 'current' && !distance));

/** Puts `applied`, which is a window function or an expression over aggregates, over the window of `term`. */
export function overWindow(applied: Expression, term: CallTerm, scope: Scope, context: Context): Expression {
  if (term.over === undefined) return applied;
  const spec = findWindow(term.over, context);
  const definition = findFunction(term.name);
  if (definition?.kind === 'aggregate' && definition.needsWholePartition && !isWholePartition(spec))
    throw partialWindow({ name: term.name });
  const resolveKey = (key: Term): Expression => {
    const expression = resolveTerm(key, scope, context);
    if (!isOrderable(expression.type)) throw notOrderable({ type: sqlTypeName(expression.type) }, { at: key.origin });
    return expression;
  };
  const partitionBy = spec.partitionBy.map(resolveKey);
  const orders = spec.orders.map(({ term: key, descending, nullsFirst = !descending }) => ({
    expression: resolveKey(key),
    descending,
    nullsFirst,
  }));
  const keys = orders.map(({ expression }) => expression);
  const frame = resolveFrame(spec.frame, keys, scope, context);

  const value = replaceParts(applied, (part) => {
    if (part.kind !== 'aggregate' && part.kind !== 'window') return undefined;
    const { name, args, filter, type } = part.kind === 'window' ? part.call : part;
    if (part.kind === 'aggregate' && part.distinct) throw distinctInWindow({ name: term.name });
    if (part.kind === 'aggregate' && name.startsWith('grouping')) throw notForWindows({ name });
    if (part.kind === 'window') {
      const { usesFrame, picksValue } = windowFunction(name);
      if (orders.length === 0) throw notOrdered({ name });
      if (spec.frame && !usesFrame && (picksValue || !isRunning(spec.frame))) throw unwantedFrame({ name });
    }
    const call = { name, args, filter, type, frame, ignoreNulls: part.kind === 'window' && term.ignoreNulls === true };
    const result: WindowCall = { kind: 'window', call, partitionBy, orders, type, nullable: part.nullable };
    childrenOf(result).forEach(forbidWindows);
    return result;
  });
  return oncePerPartition(value, frame, { partitionBy, orders });
}
