import { readdirSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { quoteName } from '../../core/names.ts';
import type { Quern } from '../../dataframe/index.ts';

export interface ParquetTable {
  readonly name: string;
  readonly path: string;
}

/** A table for each `.parquet` file and each subfolder of `folder`. */
export function findTables(folder: string): ParquetTable[] {
  const tables = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => !entry.name.startsWith('.') && (entry.isDirectory() || entry.name.endsWith('.parquet')))
    .map(({ name }) => ({ name: basename(name, '.parquet'), path: resolve(folder, name) }));
  if (tables.length === 0) throw new Error(`${folder} holds no Parquet tables.`);
  return tables;
}

export async function defineTables(quern: Quern, tables: readonly ParquetTable[], cached: boolean): Promise<void> {
  for (const { name, path } of tables) {
    quern.read.parquet(path).createOrReplaceTempView(name);
    if (cached) await quern.execute(`CACHE TABLE ${quoteName(name)}`);
  }
}
