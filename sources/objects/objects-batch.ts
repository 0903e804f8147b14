import {
  type Batch,
  type ColumnData,
  columnOf,
  defineError,
  type Field,
  fromJsConverter,
  propertyOf,
  QuernError,
  quoteName,
  type Schema,
  type TimeZone,
} from '../../core/connector/index.ts';
import { quickReader } from './quick-columns.ts';
import { checkRows, checkSpelling } from './rows.ts';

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

/** Makes batches of the objects from `first` up to `end`. A column is converted only if it is asked for. */
export function objectsBatcher(
  fields: Schema,
  zone: TimeZone,
): (rows: readonly object[], first: number, end: number) => Batch {
  const readers = fields.map(quickReader);
  return (rows, first, end) => {
    // Reading a column shows up anything that is no row, which saves a pass over them.
    if (fields.length === 0) checkRows(rows, first, end);
    return {
      rowCount: end - first,
      column(i) {
        const quick = readers[i]?.(rows, first, end - first);
        if (quick) return quick;
        checkRows(rows, first, end);
        return convertColumn(rows.slice(first, end), first, fields[i], zone);
      },
    };
  };
}

export function objectsBatch(rows: readonly object[], fields: Schema, zone: TimeZone): Batch {
  checkSpelling(rows, fields);
  return objectsBatcher(fields, zone)(rows, 0, rows.length);
}
