import { FORMATS, type Format } from './workload.ts';

/** Runs a query over the file, as the table `orders`, and gives its one row. */
export type Scan = (format: Format, path: string, sql: string) => Promise<readonly unknown[]>;

interface Reader {
  readonly formats: readonly Format[];
  open(threads: number): Promise<Scan>;
}

const POLARS_METHODS = {
  csv: 'scanCSV',
  jsonl: 'scanJson',
  parquet: 'scanParquet',
  arrow: 'scanIPC',
  avro: 'readAvro',
} as const;

/** Quern comes first. Each is loaded only in a process of its own. */
export const READERS = {
  Quern: {
    formats: FORMATS,
    async open(threads) {
      const quern = new (await import('quern')).Quern({ threads });
      return async (_, path, sql) => {
        quern.read.load(path).createOrReplaceTempView('orders');
        return (await quern.sql(sql).collect({ rowMode: 'array' }))[0] as unknown[];
      };
    },
  },
  DuckDB: {
    formats: ['csv', 'jsonl', 'parquet'],
    async open(threads) {
      const { DuckDBInstance, quotedString } = await import('@duckdb/node-api');
      const connection = await (await DuckDBInstance.create(':memory:', { threads: String(threads) })).connect();
      return async (_, path, sql) =>
        (await connection.runAndReadAll(sql.replace('FROM orders', `FROM ${quotedString(path)}`))).getRows()[0];
    },
  },
  Polars: {
    formats: FORMATS,
    async open(threads) {
      const polars = (await import('../peers/polars.ts')).loadPolars(threads);
      return async (format, path, sql) => {
        const orders = polars[POLARS_METHODS[format]](path);
        return (await polars.SQLContext({ orders }).execute(sql).collect()).row(0);
      };
    },
  },
} satisfies Record<string, Reader>;

export type ReaderName = keyof typeof READERS;
