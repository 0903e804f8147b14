import { statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { ColumnKind } from '../answers.ts';
import type { Peer } from '../peer.ts';

/** The little that is used of nodejs-polars, which may not be installed. */
interface Frame {
  readonly dtypes: readonly { readonly variant: string }[];
  lazy(): LazyFrame;
  row(index: number): unknown[];
  rows(): (string | null)[][];
  select(columns: unknown): Frame;
}

interface LazyFrame {
  /** The binding leaves an error here in place of throwing it. */
  readonly _ldf: unknown;
  collect(): Promise<Frame>;
}

type Polars = Record<'scanCSV' | 'scanJson' | 'scanParquet' | 'scanIPC' | 'readAvro', (path: string) => LazyFrame> & {
  readonly String: unknown;
  col(name: string): { cast(type: unknown): unknown };
  SQLContext(tables: object): { execute(sql: string): LazyFrame };
};

export function loadPolars(threads: number): Polars {
  process.env.POLARS_MAX_THREADS = String(threads);
  return createRequire(import.meta.url)('nodejs-polars');
}

const kindOf = (variant: string): ColumnKind =>
  variant.startsWith('Float') ? 'floating' : /Int|Decimal/.test(variant) ? 'exact' : 'text';

/** Its rows are turned into JavaScript values untimed, since its binding cannot do that for every type. */
export const polarsPeer: Peer = {
  async open({ tables, mode, threads }) {
    const polars = loadPolars(threads);
    const frames: Record<string, LazyFrame> = {};
    for (const { name, path } of tables) {
      const scan = polars.scanParquet(statSync(path).isDirectory() ? join(path, '**', '*.parquet') : path);
      frames[name] = mode === 'cached' ? (await scan.collect()).lazy() : scan;
    }
    const context = polars.SQLContext(frames);
    return async (sql) => {
      const query = context.execute(sql);
      if (query._ldf instanceof Error) throw query._ldf;
      const result = await query.collect();
      return async () => ({
        columns: result.dtypes.map(({ variant }) => kindOf(variant)),
        rows: result.select(polars.col('*').cast(polars.String)).rows(),
      });
    };
  },
};
