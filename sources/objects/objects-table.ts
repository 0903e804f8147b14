import { flatMap, range, type Schema, type Table, type TableOpener, TimeZone } from '../../core/connector/index.ts';
import { objectsBatcher } from './objects-batch.ts';
import { checkSpelling } from './rows.ts';
import { surveySchema } from './survey.ts';

/** The objects of a batch stay in the processor's cache while one column after another is read from them. */
const MAX_BATCH_SIZE = 8192;

/** Only the columns that a query uses are converted. */
export const tableOfObjects = (rows: readonly object[], schema: Schema, timeZone: string): Table => ({
  name: 'objects',
  schema,
  statistics: { rowCount: rows.length },
  scan({ columns, batchSize }) {
    checkSpelling(rows, schema);
    const batchOf = objectsBatcher(
      columns.map((position) => schema[position]),
      TimeZone.of(timeZone),
    );
    const size = Math.min(batchSize, MAX_BATCH_SIZE);
    return flatMap(range(Math.ceil(rows.length / size)), (i) => [
      batchOf(rows, i * size, Math.min((i + 1) * size, rows.length)),
    ]);
  },
});

/** An array of objects, read afresh by each query. */
export const objectsTable =
  (array: readonly object[], declared?: Schema): TableOpener =>
  async ({ timeZone, signal }) => {
    const rows = array.slice();
    return tableOfObjects(rows, declared ?? (await surveySchema(rows, signal)), timeZone);
  };
