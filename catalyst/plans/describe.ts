/** Pieces of text that logical and physical plans share. */
import type { SourceFilter } from '../../core/connector/table.ts';
import type { Schema } from '../../core/types.ts';
import type { Value } from '../../core/values/value.ts';
import { literal } from '../expressions/expression.ts';
import { type ColumnNamer, printExpression } from '../expressions/print.ts';
import type { Limit, ScanArgs, Sort } from './nodes.ts';

export const listOf = <T>(items: readonly T[], print: (item: T) => string): string =>
  `[${items.map((item) => print(item)).join(', ')}]`;

const LISTED_VALUES = 10;

export function describeSourceFilter(filter: SourceFilter, schema: Schema): string {
  if ('filters' in filter) {
    return `(${filter.filters.map((inner) => describeSourceFilter(inner, schema)).join(` ${filter.kind.toUpperCase()} `)})`;
  }
  const { name, type } = schema[filter.column];
  const print = (value: Value): string => printExpression(literal(value, type));
  switch (filter.kind) {
    case 'compare':
      return `${name} ${filter.op} ${print(filter.value)}`;
    case 'in':
      return `${name} IN (${filter.values.slice(0, LISTED_VALUES).map(print).join(', ')}${filter.values.length > LISTED_VALUES ? ', …' : ''})`;
    case 'startsWith':
      return `startswith(${name}, ${print(filter.prefix)})`;
    default:
      return `${name} IS ${filter.kind === 'isNull' ? '' : 'NOT '}NULL`;
  }
}

export function describeScan(scan: ScanArgs, nameOf: ColumnNamer): string {
  const { table, columns, positions, fields, limit, topN } = scan;
  const subject = `${table.name ?? 'table'} ${listOf(columns, nameOf)}`;
  const statement = table.statement?.({ columns: positions, filters: scan.filters, limit, topN });
  if (statement) return `${subject} runs: ${statement}`;
  const { filters, table: filtered } = scan.groups ?? scan;
  return [
    subject,
    fields && `fields=${listOf(fields, ({ column, path }) => [table.schema[column].name, ...path].join('.'))}`,
    filters.length > 0 && `pushed=${listOf(filters, (filter) => describeSourceFilter(filter, filtered.schema))}`,
    topN && `top=${topN.count}`,
    limit !== undefined && `limit=${limit}`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function describeOrders({ orders, limit }: Sort['args'], nameOf: ColumnNamer): string {
  const keys = listOf(orders, ({ expression, descending, nullsFirst }) => {
    const nulls = nullsFirst === descending ? ` NULLS ${nullsFirst ? 'FIRST' : 'LAST'}` : '';
    return `${nameOf(expression)}${descending ? ' DESC' : ''}${nulls}`;
  });
  return limit === undefined ? keys : `${keys} limit=${limit}`;
}

export const describeLimit = ({ count, offset }: Limit['args']): string =>
  [Number.isFinite(count) ? `count=${count}` : '', offset > 0 ? `offset=${offset}` : ''].join(' ').trim();
