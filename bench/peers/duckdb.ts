import { statSync } from 'node:fs';
import { join } from 'node:path';
import {
  DuckDBInstance,
  DuckDBTimestampTZValue,
  type DuckDBType,
  DuckDBTypeId,
  type DuckDBValue,
  quotedIdentifier,
  quotedString,
} from '@duckdb/node-api';
import { formatLocalTimestamp } from '../../core/values/datetime-text.ts';
import type { ColumnKind } from '../answers.ts';
import type { Peer } from '../peer.ts';

function kindOf({ typeId }: DuckDBType): ColumnKind {
  if (typeId === DuckDBTypeId.FLOAT || typeId === DuckDBTypeId.DOUBLE) return 'floating';
  return /(INT|INTEGER|DECIMAL)$/.test(DuckDBTypeId[typeId]) ? 'exact' : 'text';
}

function textOf(value: DuckDBValue): string | null {
  if (value instanceof DuckDBTimestampTZValue) return formatLocalTimestamp(value.micros);
  return value === null ? null : String(value);
}

export const duckdbPeer: Peer = {
  async open({ tables, mode, threads }) {
    const instance = await DuckDBInstance.create(':memory:', {
      threads: String(threads),
      // Spark's order, so that ORDER BY … LIMIT picks the same rows.
      default_null_order: 'nulls_first_on_asc_last_on_desc',
    });
    const connection = await instance.connect();
    await connection.run("SET TimeZone = 'UTC'");
    for (const { name, path } of tables) {
      const files = quotedString(statSync(path).isDirectory() ? join(path, '**', '*.parquet') : path);
      const kind = mode === 'cached' ? 'TABLE' : 'VIEW';
      await connection.run(`CREATE ${kind} ${quotedIdentifier(name)} AS FROM read_parquet(${files})`);
    }
    return async (sql) => {
      const result = await connection.runAndReadAll(sql);
      const rows = result.getRows();
      return async () => ({ columns: result.columnTypes().map(kindOf), rows: rows.map((row) => row.map(textOf)) });
    };
  },
};
