/** `quern/testing`: checks that what a connector takes over from Quern changes no answer. */
import { columnOf } from '../../core/columns/values.ts';
import type { Table } from '../../core/connector/table.ts';
import { defineError, invalidArgument, messageOf } from '../../core/errors.ts';
import type { Schema } from '../../core/types.ts';
import type { Value } from '../../core/values/value.ts';
import type { DataFrame } from '../frames/data-frame.ts';
import type { QuernOptions } from '../options.ts';
import { Quern } from '../quern.ts';
import { differenceOf, linesOf } from './answers.ts';
import { QueryGenerator } from './queries.ts';

export interface CheckOptions {
  /** How many queries to generate. By default 200. */
  readonly queries?: number;
  /** One seed always gives the same queries over the same rows. */
  readonly seed?: number;
  /** For the Quern that reads the source, as in `{ formats, batchSize: 7 }`. */
  readonly settings?: QuernOptions;
}

type View = Pick<DataFrame, 'createOrReplaceTempView' | 'collectValues'>;

const changedAnswer = defineError(
  'CONNECTOR_CHECK_FAILED',
  (p: { query: string; difference: string; plan: string }) =>
    `The source gives another answer than its own rows do.\n${p.query}\n${p.difference}\n${p.plan}`,
);

/** It takes over nothing, and promises nothing about NULLs. */
const plainTable = (schema: Schema, rows: readonly Value[][]): Table => ({
  schema: schema.map((field) => ({ ...field, nullable: true })),
  *scan({ columns }) {
    const valuesAt = (position: number): Value[] => rows.map((row) => row[position]);
    yield { rowCount: rows.length, column: (i) => columnOf(schema[columns[i]].type, valuesAt(columns[i])) };
  },
});

/**
 * Reads all the rows of the DataFrame that `open` gives, and then compares generated queries over it with the same
 * queries over those rows. It throws at the first that differs. `open` is called anew for each query.
 */
export async function checkConnector(
  open: (quern: Quern) => View | Promise<View>,
  { queries = 200, seed = 0, settings }: CheckOptions = {},
): Promise<void> {
  const subject = new Quern(settings) as Quern;
  const reference = new Quern({ threads: 1, timeZone: settings?.timeZone ?? 'UTC' });
  try {
    const { schema, rows } = await (await open(subject)).collectValues();
    if (rows.length === 0) throw invalidArgument({ detail: 'The source has no rows, so no query could tell anything' });
    reference.from(plainTable(schema, rows)).createOrReplaceTempView('t');
    const generator = new QueryGenerator(schema, rows, seed);
    for (let count = 0; count < queries; count++) {
      const { text, anyRows } = generator.next();
      const expected = linesOf(await reference.sql(text).collectValues());
      const query = anyRows === undefined ? text : `${text} LIMIT ${anyRows}`;
      (await open(subject)).createOrReplaceTempView('t');
      const frame = subject.sql(query);
      const difference = await frame.collectValues().then(
        (actual) => differenceOf(expected, linesOf(actual), anyRows),
        (error: unknown) => `It fails: ${messageOf(error)}`,
      );
      if (difference) throw changedAnswer({ query, difference, plan: await frame.explain().catch(messageOf) });
    }
  } finally {
    await Promise.all([subject.close(), reference.close()]);
  }
}
