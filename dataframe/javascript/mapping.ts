/** `map`, `flatMap` and `mapPartitions`. */

import { isPromise } from 'node:util/types';
import { attempt, failureOf } from '../../catalyst/functions/user-calls.ts';
import type { Relation, TransformRelation } from '../../catalyst/syntax/relations.ts';
import type { Batch } from '../../core/columns/batch.ts';
import { QuernError } from '../../core/errors.ts';
import type { Schema } from '../../core/types.ts';
import { describeValue } from '../../core/values/from-js.ts';
import { TimeZone } from '../../core/values/time-zone.ts';
import type { ValueOptions } from '../../core/values/to-js.ts';
import { objectsBatch } from '../../sources/objects/objects-batch.ts';
import { isRow, snapshotOf } from '../../sources/objects/rows.ts';
import { rowAppender } from '../results/rows.ts';
import { type SchemaLike, toSchema } from '../types/zod-schema.ts';

export type Rows<Row> = Iterable<Row> | AsyncIterable<Row>;

/** From arrays of rows to arrays of rows. */
type Mapper = (pages: AsyncIterable<never[]>, pageSize: number) => AsyncIterable<object[]>;

export interface Mapping {
  readonly name: string;
  readonly isRowWise: boolean;
  readonly mapper: Mapper;
}

async function* pagesOf(batches: AsyncIterable<Batch>, schema: Schema, options: ValueOptions): AsyncGenerator<never[]> {
  const append = rowAppender(schema, 'object', options);
  for await (const batch of batches) {
    const rows: never[] = [];
    append(batch, rows);
    yield rows;
  }
}

function refuseAsRow(given: unknown): never {
  if (!isPromise(given))
    throw new TypeError(`it gave ${describeValue(given)}, where a row is an object and several are an iterable.`);
  given.catch(() => undefined);
  throw new TypeError('it gave a promise. Use `mapPartitions` or `udf.async`.');
}

const checkedRow = (row: unknown): object => (isRow(row) ? snapshotOf(row) : refuseAsRow(row));

const checkedRows = (rows: Iterable<object>): object[] =>
  rows?.[Symbol.iterator] ? Array.from(rows, checkedRow) : refuseAsRow(rows);

export const eachRow = (name: string, change: (row: never) => Iterable<object>): Mapping => ({
  name,
  isRowWise: true,
  async *mapper(pages) {
    for await (const rows of pages) yield rows.flatMap((row) => attempt(name, [row], () => checkedRows(change(row))));
  },
});

export const allRows = (change: (rows: AsyncIterable<never>) => Rows<object> | Promise<Rows<object>>): Mapping => ({
  name: 'mapPartitions',
  isRowWise: false,
  async *mapper(pages, pageSize) {
    const latest: unknown[] = [];
    async function* rows(): AsyncGenerator<never> {
      for await (const page of pages) {
        for (const row of page) {
          latest[0] = row;
          yield row;
        }
      }
    }
    const results: object[] = [];
    try {
      for await (const row of await change(rows()))
        if (results.push(checkedRow(row)) === pageSize) yield results.splice(0);
    } catch (cause) {
      throw cause instanceof QuernError ? cause : failureOf('mapPartitions', latest, cause);
    }
    yield results;
  },
});

export function mapped(
  input: Relation,
  { name, isRowWise, mapper }: Mapping,
  declared: SchemaLike,
  options: ValueOptions,
): TransformRelation {
  const schema = toSchema(declared);
  const transformFor: TransformRelation['transformFor'] = (inputSchema) =>
    async function* (batches, { batchSize, timeZone }) {
      for await (const rows of mapper(pagesOf(batches, inputSchema, options), batchSize))
        yield objectsBatch(rows, schema, TimeZone.of(timeZone));
    };
  return { kind: 'transform', input, name, schema, isRowWise, transformFor };
}
