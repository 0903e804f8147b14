import { existsSync } from 'node:fs';
import { TimeZone } from '../../core/values/time-zone.ts';
import { Quern } from '../../dataframe/index.ts';
import { judgeResult } from '../conformance/compare.ts';
import { findRecordFiles, type ResultRecord, readRecords } from '../conformance/records.ts';
import { defineTables, findTables } from '../support/parquet-tables.ts';
import { operatorsIn, SPARK_URL } from './support.ts';

/** The suite is not part of the repository, and is run where it lies beside it. */
const [ANSWERS, TABLES] = ['../shared/conformance/tpch.jsonl', '../shared/data/tpch-sf0.1'];

if (existsSync(ANSWERS)) {
  const quern = new Quern({ cluster: SPARK_URL, sharedPaths: [TABLES] });
  beforeAll(() => defineTables(quern, findTables(TABLES), false));
  afterAll(() => quern.close());

  const records = findRecordFiles(ANSWERS).flatMap(readRecords) as ResultRecord[];
  test.each(records)('$name runs whole on Spark, and gives its answer', async (record) => {
    const query = quern.sql(record.sql);
    expect(operatorsIn(await query.explain())).toEqual(['spark']);
    const { schema, rows } = await query.collectValues();
    expect(judgeResult(record, schema, rows, TimeZone.of('UTC'))).toBeUndefined();
  });
} else {
  test.todo(`TPC-H, which needs ${ANSWERS}`);
}
