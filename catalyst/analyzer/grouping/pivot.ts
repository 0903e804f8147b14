import { uniqueBy } from '../../../core/collections.ts';
import { defineError } from '../../../core/errors.ts';
import { quoteName } from '../../../core/names.ts';
import { isNumeric, sqlTypeName, Text } from '../../../core/types.ts';
import { evaluateConstant } from '../../codegen/constant.ts';
import { castTo, widestType } from '../../expressions/coercion.ts';
import {
  type AggregateCall,
  type Attribute,
  columnsIn,
  type Definition,
  define,
  type Expression,
  idsOf,
  literal,
  longLiteral,
  newColumn,
  replaceParts,
  somePart,
  textLiteral,
} from '../../expressions/expression.ts';
import { allOf, anyOf } from '../../expressions/predicates.ts';
import { printExpression } from '../../expressions/print.ts';
import { call } from '../../functions/call.ts';
import { explicitCast } from '../../functions/scalar/cast.ts';
import { isConstant, isOrderable } from '../../functions/signature.ts';
import { filtered, Projection } from '../../plans/build.ts';
import { Aggregate, Expand } from '../../plans/nodes.ts';
import { outputName } from '../../syntax/naming.ts';
import type { PivotRelation, UnpivotRelation } from '../../syntax/relations.ts';
import { callTerm, type Term } from '../../syntax/terms.ts';
import { withAliasesApart } from '../aliases.ts';
import type { Context } from '../context.ts';
import { misplacedAggregate } from '../errors.ts';
import { resolveRelation } from '../relations.ts';
import { type NamedColumn, type Resolved, Scope, unqualified, visibleColumns } from '../scope.ts';
import { projectItems, resolveItems } from '../select-items.ts';
import { findName, forbidAggregates, resolveTerm } from '../terms/terms.ts';

const notAnAggregate = defineError(
  'AGGREGATE_EXPRESSION_REQUIRED_FOR_PIVOT',
  (p: { item: string }) => `PIVOT computes aggregates, but ${p.item} is not one.`,
);

const notComparable = defineError(
  'INCOMPARABLE_PIVOT_COLUMN',
  (p: { type: string }) => `PIVOT cannot compare values of ${p.type}.`,
);

const notConstant = defineError(
  'NON_LITERAL_PIVOT_VALUES',
  (p: { value: string }) => `The values of a PIVOT must be constants, but ${p.value} is not.`,
);

const valueTypeMismatch = defineError(
  'PIVOT_VALUE_DATA_TYPE_MISMATCH',
  (p: { value: string; type: string }) => `${p.value} cannot be a value of the PIVOT column, which is ${p.type}.`,
);

const unevenColumns = defineError(
  'UNPIVOT_VALUE_SIZE_MISMATCH',
  (p: { count: number }) => `Each item of this UNPIVOT must list ${p.count} column(s), one for each value column.`,
);

const nothingInCommon = defineError(
  'UNPIVOT_VALUE_DATA_TYPE_MISMATCH',
  (p: { name: string; types: string[] }) =>
    `UNPIVOT cannot put types with nothing in common into ${quoteName(p.name)}: ${p.types.join(', ')}.`,
);

function columnsApartFrom(input: Resolved, used: readonly Expression[]): NamedColumn[] {
  const ids = idsOf(columnsIn(used));
  return visibleColumns(input).filter(({ column }) => !ids.has(column.id));
}

function resolveAggregate(term: Term, scope: Scope, context: Context): Expression {
  const expression = resolveTerm(term, scope, context);
  const outside = replaceParts(expression, (part) =>
    part.kind === 'aggregate' ? literal(null, part.type) : undefined,
  );
  if (outside === expression || somePart(outside, ({ kind }) => kind === 'column' || kind === 'subquery'))
    throw notAnAggregate({ item: outputName(term) }, { at: term.origin });
  return expression;
}

/** The name of a value's columns, and the test for its rows. */
function resolveValue(term: Term, key: Expression, scope: Scope, context: Context): { name: string; test: Expression } {
  const value = resolveTerm(term, scope, context);
  const [printed, at] = [printExpression(value), term.origin];
  if (!isConstant(value)) throw notConstant({ value: printed }, { at });
  if (value.type.kind !== 'void' && (value.type.kind === 'struct') !== (key.type.kind === 'struct'))
    throw valueTypeMismatch({ value: printed, type: sqlTypeName(key.type) }, { at });
  const text = evaluateConstant(explicitCast(value, Text), context.query.timeZone) as string | null;
  const name = term.kind === 'alias' ? term.name : (text ?? 'null');
  return { name, test: call('<=>', key, explicitCast(value, key.type)) };
}

function resolveGroups(terms: readonly Term[], input: Resolved, context: Context): Resolved {
  const items = resolveItems(terms, input, context);
  const values = items.map(({ expression }) => expression);
  for (const value of values)
    forbidAggregates(value, (aggregate) => misplacedAggregate({ aggregate, clause: 'groupBy' }));
  return projectItems(input.plan, items, values);
}

/** One aggregation, in which each aggregate is repeated with a filter for each value. */
export function resolvePivot(pivot: PivotRelation, context: Context): Resolved {
  const input = withAliasesApart(resolveRelation(pivot.input, context), context);
  const scope = new Scope(input.columns, context.outer);
  const key = resolveTerm(pivot.keys.length === 1 ? pivot.keys[0] : callTerm('struct', ...pivot.keys), scope, context);
  if (!isOrderable(key.type)) throw notComparable({ type: sqlTypeName(key.type) });
  const items = pivot.aggregates.map((term) => resolveAggregate(term, scope, context));
  // As in Spark, a cell without rows is NULL even for `count`, unless some aggregate gives more than a number.
  const blanksEmptyCells = items.every(({ type }) => isNumeric(type) || type.kind === 'boolean');

  const aggregates: Definition<AggregateCall>[] = [];
  const over = (test: Expression, expression: Expression): Expression =>
    replaceParts(expression, (part) => {
      if (part.kind !== 'aggregate') return undefined;
      const definition = define(part.name, { ...part, filter: allOf(part.filter ? [test, part.filter] : [test]) });
      aggregates.push(definition);
      return definition.column;
    });
  const cells = pivot.values.flatMap((term) => {
    const { name, test } = resolveValue(term, key, scope, context);
    return items.map((item, i) => {
      const isBlankAnyway = item.kind === 'aggregate' && item.nullable;
      const cell =
        blanksEmptyCells && !isBlankAnyway ? call('when', call('>', call('count'), longLiteral(0)), item) : item;
      return {
        name: items.length === 1 ? name : `${name}_${outputName(pivot.aggregates[i])}`,
        value: over(test, cell),
      };
    });
  });

  const { plan, columns: groups } = pivot.groupBy
    ? resolveGroups(pivot.groupBy, input, context)
    : { plan: input.plan, columns: columnsApartFrom(input, [key, ...items]) };
  const keys = uniqueBy(
    groups.map(({ column }) => column),
    ({ id }) => id,
  );
  const projection = new Projection(new Aggregate({ keys, aggregates }, plan));
  const added = cells.map(({ name, value }) => unqualified(projection.columnFor(value, name), name));
  return { plan: projection.plan, columns: [...groups, ...added] };
}

function valueColumn(name: string, sources: readonly Attribute[]): Attribute {
  const types = sources.map(({ type }) => type);
  const type = widestType(types);
  const mixesText = types.some(({ kind }) => kind === 'string') && type?.kind !== 'string';
  if (!type || mixesText) throw nothingInCommon({ name, types: [...new Set(types.map(sqlTypeName))] });
  return newColumn(name, { type, nullable: sources.some(({ nullable }) => nullable) });
}

export function resolveUnpivot(unpivot: UnpivotRelation, context: Context): Resolved {
  const input = withAliasesApart(resolveRelation(unpivot.input, context), context);
  const scope = new Scope(input.columns);
  const items = unpivot.items.map(({ columns, label }) => {
    if (columns.length !== unpivot.valueNames.length) throw unevenColumns({ count: unpivot.valueNames.length });
    const found = columns.map((term) => findName(term, scope).named);
    return { label: label ?? found.map(({ name }) => name).join('_'), sources: found.map(({ column }) => column) };
  });
  const values = unpivot.valueNames.map((name, i) =>
    valueColumn(
      name,
      items.map(({ sources }) => sources[i]),
    ),
  );
  const columns = [newColumn(unpivot.labelName, { type: Text, nullable: false }), ...values];
  const projections = items.map(({ label, sources }) => [
    textLiteral(label),
    ...sources.map((source, i) => castTo(source, values[i].type)),
  ]);
  const conditions = unpivot.includesNulls ? [] : [anyOf(values.map((value) => call('isnotnull', value)))];
  const kept = columnsApartFrom(
    input,
    items.flatMap(({ sources }) => sources),
  );
  return {
    plan: filtered(new Expand({ columns, projections }, input.plan), conditions),
    columns: [...kept, ...columns.map((column) => unqualified(column))],
  };
}
