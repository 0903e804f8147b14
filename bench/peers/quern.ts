import { type DataFrame, Quern } from 'quern';
import { type DataType, isFloating, isNumeric } from '../../core/types.ts';
import { fromJsConverter } from '../../core/values/from-js.ts';
import { formatValue } from '../../core/values/text.ts';
import { TimeZone } from '../../core/values/time-zone.ts';
import { defineTables } from '../../test/support/parquet-tables.ts';
import type { Answer } from '../answers.ts';
import type { Peer, Workload } from '../peer.ts';

const UTC = TimeZone.of('UTC');

export async function answerOf(query: Pick<DataFrame, 'schema'>, rows: readonly unknown[][]): Promise<Answer> {
  const types = (await query.schema()).map(({ type }) => type);
  return answerOfTypes(types, rows);
}

export function answerOfTypes(types: readonly DataType[], rows: readonly unknown[][]): Answer {
  const converters = types.map((type) => fromJsConverter(type, UTC));
  return {
    columns: types.map((type) => (isFloating(type) ? 'floating' : isNumeric(type) ? 'exact' : 'text')),
    rows: rows.map((row) =>
      row.map((value, i) => (value === null ? null : formatValue(converters[i](value), types[i], UTC))),
    ),
  };
}

export async function openQuern({ tables, mode, threads, cluster }: Workload): Promise<Quern> {
  const quern = new Quern({ threads, cluster, sharedPaths: tables.map(({ path }) => path) });
  await defineTables(quern, tables, mode === 'cached');
  return quern;
}

export const quernPeer: Peer = {
  async open(workload) {
    const quern = await openQuern(workload);
    return async (sql) => {
      const query = quern.sql(sql);
      const rows = (await query.collect({ rowMode: 'array' })) as unknown[][];
      return () => answerOf(query, rows);
    };
  },
};
