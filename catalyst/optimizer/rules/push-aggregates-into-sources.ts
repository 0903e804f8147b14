import type { SourceAggregate } from '../../../core/connector/aggregates.ts';
import { amended } from '../../../core/connector/amend.ts';
import type { Table } from '../../../core/connector/table.ts';
import { castTo } from '../../expressions/coercion.ts';
import { type AggregateCall, type Attribute, define, longLiteral, newColumn } from '../../expressions/expression.ts';
import { call } from '../../functions/call.ts';
import { lacksFilter } from '../../planner/required-filters.ts';
import { projected } from '../../plans/build.ts';
import { Aggregate, Scan } from '../../plans/nodes.ts';
import { defineRule } from '../rule.ts';

/** Each aggregate that a source is offered, and the one that merges its results. */
const MERGED_BY = { count: 'sum', sum: 'sum', min: 'min', max: 'max' } as const;

const positionIn = ({ args: { columns, positions } }: Scan, { id }: Attribute): number =>
  positions[columns.findIndex((column) => column.id === id)];

function translate({ name, args, distinct, filter }: AggregateCall, scan: Scan): SourceAggregate | undefined {
  if (!Object.hasOwn(MERGED_BY, name) || distinct || filter || args.length > 1) return undefined;
  const known = name as SourceAggregate['name'];
  const [input] = args;
  if (input?.kind === 'column') return { name: known, column: positionIn(scan, input), as: `${name}(${input.name})` };
  const countsRows = name === 'count' && (!input || (input.kind === 'literal' && input.value !== null));
  return countsRows ? { name: known, column: undefined, as: 'count(*)' } : undefined;
}

/**
 * With nothing between an aggregate and its scan, the source applies every filter exactly, and may group too. An
 * aggregate stays to merge its results, which also gives the one row that is due when there are no keys and no rows.
 */
export const pushAggregatesIntoSources = defineRule('PushAggregatesIntoSources', 'bottom-up', (plan) => {
  if (!(plan instanceof Aggregate && plan.child instanceof Scan)) return plan;
  const [scan, { keys }] = [plan.child, plan.args];
  const { table, filters, limit, topN } = scan.args;
  if (!table.aggregate || limit !== undefined || topN || lacksFilter(scan.args).length > 0) return plan;
  const aggregates = plan.args.aggregates.map(({ expression }) => translate(expression, scan));
  if (!aggregates.every((each) => each !== undefined) || keys.length + aggregates.length === 0) return plan;

  const partials = aggregates.map(({ as }, i) => newColumn(as, { ...plan.args.aggregates[i].column, nullable: true }));
  const columns = [...keys, ...partials];
  const schema = [
    ...keys.map((key) => table.schema[positionIn(scan, key)]),
    ...partials.map(({ name, type, nullable }) => ({ name, type, nullable })),
  ];
  const answer = table.aggregate({ filters, groupBy: keys.map((key) => positionIn(scan, key)), aggregates, schema });
  if (!answer) return plan;

  const grouped = amended(answer as Table, { name: `${table.name ?? 'table'} grouped`, schema });
  const input = new Scan({
    table: grouped,
    columns,
    positions: columns.map((_, i) => i),
    filters: [],
    groups: scan.args,
  });
  const merged = aggregates.map(({ name, as }, i) => define(as, call(MERGED_BY[name], partials[i]) as AggregateCall));
  const results = plan.args.aggregates.map(({ column }, i) => {
    const total = castTo(merged[i].column, column.type);
    return { column, expression: aggregates[i].name === 'count' ? call('coalesce', total, longLiteral(0)) : total };
  });
  return projected(new Aggregate({ keys, aggregates: merged }, input), results);
});
