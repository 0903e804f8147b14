/** Compiled, and never run, by ../types.test.ts. */
import { Quern, redisHashes } from 'quern';
import { defineFormat } from 'quern/connector';
import { checkConnector } from 'quern/testing';
import { z } from 'zod';

const quern = new Quern();
const schema = z.object({ id: z.int(), name: z.string() });

const pages = quern.from({
  schema,
  partitions: () => [{ first: 0 }],
  async *rows({ partition, columns }) {
    yield { id: partition.first, name: columns.join() };
  },
});
export const rows: { id: number; name: string }[] = await pages.collect();
// @ts-expect-error: there is no such column
pages.select('nmae');

const users = quern.from(redisHashes('redis://localhost', { prefix: 'user:', key: 'id', schema }));
// @ts-expect-error: there is no such column
users.select('nmae');

await checkConnector((each) => each.from(async () => ({ schema, rows: () => [] })).select('id'));

defineFormat({
  options: z.object({ size: z.int() }),
  // @ts-expect-error: there is no such option
  read: ({ options }) => ({ schema: 'n INT', rows: () => [{ n: options.sise }] }),
});

// A filter has its type without an annotation: columns are names beside `rows`, and positions beside `scan`.
quern.from({
  schema: 'n INT',
  rows: () => [],
  pushdown: (filter) => (filter.kind === 'in' && filter.column === 'n' ? 'inexact' : 'unsupported'),
});
quern.from({
  schema: [],
  scan: () => [],
  pushdown: (filter) => (filter.kind === 'in' && filter.column === 0 ? 'inexact' : 'unsupported'),
});
