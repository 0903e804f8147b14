import { BUCKET_HASH, type Bucketing } from '../../core/connector/layout.ts';
import type { SourceFilter, Table } from '../../core/connector/table.ts';
import type { Value } from '../../core/values/value.ts';
import { evaluateConstant } from '../codegen/constant.ts';
import { type Expression, intLiteral, literal } from '../expressions/expression.ts';
import { call } from '../functions/call.ts';
import type { ScanArgs } from '../plans/nodes.ts';

/** An exchange can send rows to at most this many of a table's buckets. */
export const MAX_EXCHANGE_BUCKETS = 256;

/** More keys than this are likely to be in every bucket. */
const MAX_LOOKED_UP_KEYS = 64;

/** The bucket of a row, by `BUCKET_HASH`. */
export const bucketOf = (keys: readonly Expression[], count: number): Expression =>
  call('pmod', call('hash', ...keys), intLiteral(count));

/** The buckets of a table, if they were made with the hash that the engine knows. */
export const bucketingOf = ({ partitioning }: Table): Bucketing | undefined =>
  partitioning?.hash === BUCKET_HASH ? partitioning : undefined;

/** The greatest divisor of `count` that an exchange can make. */
export function exchangeableCount(count: number): number {
  let divisor = Math.min(count, MAX_EXCHANGE_BUCKETS);
  while (count % divisor !== 0) divisor--;
  return divisor;
}

/** The only values of `column` that pass `filter`, if it lists them. */
function valuesPassing(filter: SourceFilter, column: number): readonly Value[] | undefined {
  if ('filters' in filter) {
    const lists = filter.filters.map((inner) => valuesPassing(inner, column));
    if (filter.kind === 'and') return lists.find((list) => list !== undefined);
    return lists.every((list) => list !== undefined) ? lists.flat() : undefined;
  }
  if (filter.column !== column) return undefined;
  if (filter.kind === 'compare') return filter.op === '=' ? [filter.value] : undefined;
  return filter.kind === 'in' ? filter.values : filter.kind === 'isNull' ? [null] : undefined;
}

/** The only buckets that can hold rows which pass a scan's filters, if those fix its key. */
export function bucketsPassing({ table, filters }: ScanArgs): number[] | undefined {
  const bucketing = bucketingOf(table);
  if (!bucketing) return undefined;
  let keys: Expression[][] = [[]];
  for (const column of bucketing.columns) {
    const values = valuesPassing({ kind: 'and', filters }, column);
    if (!values || keys.length * values.length > MAX_LOOKED_UP_KEYS) return undefined;
    keys = keys.flatMap((key) => values.map((value) => [...key, literal(value, table.schema[column].type)]));
  }
  const buckets = keys.map((key) => evaluateConstant(bucketOf(key, bucketing.count), 'UTC') as number);
  return [...new Set(buckets)].sort((a, b) => a - b);
}
