import {
  type ColumnData,
  columnOf,
  defineError,
  describeValue,
  type Field,
  fromJsConverter,
  inferSchema,
  propertyOf,
  QuernError,
  quoteName,
  type Schema,
  type TableOpener,
  TimeZone,
} from '../../core/connector/index.ts';

const notAnObject = defineError(
  'INVALID_ROW',
  (p: { index: number; value: string }) =>
    `Element ${p.index} of the array is ${p.value}, but each row must be an object.`,
);

const badValue = defineError(
  'VALUE_TYPE_MISMATCH',
  (p: { index: number; column: string; reason: string }) =>
    `In element ${p.index} of the array, ${quoteName(p.column)}: ${p.reason}`,
);

function convertColumn(
  rows: readonly object[],
  first: number,
  { name, type, nullable }: Field,
  zone: TimeZone,
): ColumnData {
  const convert = fromJsConverter(type, zone);
  const values = rows.map((row, i) => {
    const fault = (reason: string): QuernError => badValue({ index: first + i, column: name, reason });
    const value = propertyOf(row, name);
    if (!nullable && (value === null || value === undefined))
      throw fault('there is no value, but the schema requires one.');
    try {
      return convert(value);
    } catch (error) {
      throw error instanceof QuernError ? fault(error.reason) : error;
    }
  });
  return columnOf(type, values);
}

/** An array of objects, read afresh by each query. Only the columns that the query uses are converted. */
export const objectsTable =
  (array: readonly object[], declared?: Schema): TableOpener =>
  ({ timeZone }) => {
    const rows = Array.from(array);
    const index = rows.findIndex((row) => typeof row !== 'object' || row === null || Array.isArray(row));
    if (index >= 0) throw notAnObject({ index, value: describeValue(rows[index]) });
    const schema = declared ?? inferSchema(rows);
    return {
      name: 'objects',
      schema,
      statistics: { rowCount: rows.length },
      *scan({ columns, batchSize }) {
        for (let first = 0; first < rows.length; first += batchSize) {
          const slice = rows.slice(first, first + batchSize);
          yield {
            rowCount: slice.length,
            column: (i) => convertColumn(slice, first, schema[columns[i]], TimeZone.of(timeZone)),
          };
        }
      },
    };
  };
