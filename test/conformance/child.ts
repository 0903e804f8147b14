/** The process in which statements run, so that one that hangs or crashes can be killed. */
import { TimeZone } from '../../core/values/time-zone.ts';
import { Quern, type QuernOptions } from '../../dataframe/index.ts';
import { defineTables, type ParquetTable } from '../support/parquet-tables.ts';
import { serve } from '../support/subprocess.ts';
import { type Failure, judgeError, judgeResult } from './compare.ts';
import type { TestRecord } from './records.ts';

export interface SessionOptions
  extends Pick<QuernOptions, 'joinMethod' | 'costBased' | 'cluster' | 'sharedPaths' | 'pool'> {
  readonly timeZone: string;
  readonly threads: number | undefined;
  readonly tables: readonly ParquetTable[];
  readonly cached: boolean;
}

let quern = new Quern();
let zone = TimeZone.of('UTC');

const methods = {
  async open({ tables, cached, ...options }: SessionOptions): Promise<void> {
    await quern.close();
    quern = new Quern(options);
    zone = TimeZone.of(options.timeZone);
    await defineTables(quern, tables, cached);
  },

  async check(record: TestRecord): Promise<Failure | undefined> {
    try {
      const { schema, rows } = await (await quern.execute(record.sql)).collectValues();
      return judgeResult(record, schema, rows, zone);
    } catch (error) {
      return judgeError(record, error);
    }
  },
};

export type ChildMethods = typeof methods;

serve(methods);
