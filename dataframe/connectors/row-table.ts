/** Translates between the engine's positions and exact values, and a `RowTable`'s names and JavaScript values. */
import type { RowFilter, RowRequest, RowTable } from '../../core/connector/rows.ts';
import type { ScanRequest, SourceFilter, SourceOrder, Table } from '../../core/connector/table.ts';
import { invalidArgument } from '../../core/errors.ts';
import { quoteName } from '../../core/names.ts';
import { Long, type Schema } from '../../core/types.ts';
import { TimeZone } from '../../core/values/time-zone.ts';
import { bigintForm, toJsConverter } from '../../core/values/to-js.ts';
import { toSchema } from '../types/zod-schema.ts';
import { rowBatches } from './row-batches.ts';

function rowFilter(filter: SourceFilter, schema: Schema): RowFilter {
  if ('filters' in filter) return { ...filter, filters: filter.filters.map((inner) => rowFilter(inner, schema)) };
  const { name: column, type } = schema[filter.column];
  // A query may compare a column of safe integers with a larger number.
  const toJs = toJsConverter(bigintForm(type, {}) === 'number' ? Long : type, { timestamps: 'string' });
  if (filter.kind === 'compare') return { ...filter, column, value: toJs(filter.value) };
  return filter.kind === 'in' ? { ...filter, column, values: filter.values.map(toJs) } : { ...filter, column };
}

export function tableOfRows(source: RowTable, timeZone: string): Table {
  const { name = 'rows', statistics, readsOnce, transferCost } = source;
  const schema = toSchema(source.schema);
  const nameAt = (position: number): string => schema[position].name;
  const filtersOf = (filters: readonly SourceFilter[]): RowFilter[] => filters.map((each) => rowFilter(each, schema));
  const ordersOf = (orders: readonly SourceOrder[]): SourceOrder<string>[] =>
    orders.map((order) => ({ ...order, column: nameAt(order.column) }));

  function positionOf(column: string): number {
    const position = schema.findIndex((field) => field.name === column);
    if (position < 0) throw invalidArgument({ detail: `The schema of ${name} has no column ${quoteName(column)}` });
    return position;
  }

  const requestOf = ({ columns, fields, filters, limit, topN }: ScanRequest): RowRequest => ({
    columns: columns.map(nameAt),
    fields: fields?.map(({ column, path }) => ({ column: nameAt(column), path })),
    filters: filtersOf(filters),
    limit,
    topN: topN && { ...topN, orders: ordersOf(topN.orders) },
  });

  const aggregate: Table['aggregate'] = (request) => {
    const answer = source.aggregate?.({
      schema: request.schema,
      filters: filtersOf(request.filters),
      groupBy: request.groupBy.map(nameAt),
      aggregates: request.aggregates.map((each) => ({
        ...each,
        column: each.column === undefined ? undefined : nameAt(each.column),
      })),
    });
    return answer && tableOfRows({ name, schema: request.schema, rows: (context) => answer.rows(context) }, timeZone);
  };

  return {
    name,
    schema,
    statistics,
    readsOnce,
    transferCost,
    requires: source.requires?.map(positionOf),
    lookups: source.lookups?.map((lookup) => ({ ...lookup, column: positionOf(lookup.column) })),
    pushdown: (filter) => source.pushdown?.(rowFilter(filter, schema)) ?? 'unsupported',
    sortsBy: (orders) => source.sortsBy?.(ordersOf(orders)) ?? false,
    partitions: (request) => source.partitions?.(requestOf(request)) ?? [undefined],
    hostsOf: source.hostsOf?.bind(source),
    close: source.close?.bind(source),
    aggregate: source.aggregate && aggregate,
    scan(context) {
      const { partition, cursor, signal } = context;
      const request = { ...requestOf(context), schema, partition, cursor, signal, hints: filtersOf(context.hints) };
      const fields = context.columns.map((position) => schema[position]);
      return rowBatches((checkpoint) => source.rows({ ...request, checkpoint }), {
        ...context,
        name,
        wanted: fields,
        zone: TimeZone.of(timeZone),
      });
    },
  };
}
