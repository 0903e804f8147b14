/** What an object must be to stand for a row. */
import { isDate, isMap, isPromise, isSet } from 'node:util/types';
import { defineError, describeValue, quoteName, type Schema, sameName } from '../../core/connector/index.ts';

const notARow = defineError(
  'INVALID_ROW',
  (p: { index: number; value: string }) =>
    `Element ${p.index} of the array is ${p.value}, but each row must be an object with a property for each column.`,
);

const otherSpelling = defineError(
  'PROPERTY_CASE_MISMATCH',
  (p: { column: string; property: string }) =>
    `The schema has ${quoteName(p.column)}, but the objects have ${quoteName(p.property)}. Spell them alike.`,
);

/** These keep their contents elsewhere than in properties, so they would pass for rows of NULLs. */
const isOpaque = (row: object): boolean =>
  Array.isArray(row) || isPromise(row) || isMap(row) || isSet(row) || isDate(row) || ArrayBuffer.isView(row);

export const isRow = (row: unknown): row is object =>
  typeof row === 'object' && row !== null && (row.constructor === Object || !isOpaque(row));

export function checkRow(row: unknown, index: number): void {
  if (!isRow(row)) throw notARow({ index, value: describeValue(row) });
}

export function checkRows(rows: readonly unknown[], first: number, end: number): void {
  for (let index = first; index < end; index++) checkRow(rows[index], index);
}

/** SQL's names ignore case and properties do not, so such a column would be NULL throughout. */
export function checkSpelling(rows: readonly object[], schema: Schema): void {
  if (!isRow(rows[0])) return;
  for (const { name } of schema.filter((field) => !(field.name in rows[0]))) {
    const property = Object.keys(rows[0]).find((key) => sameName(key, name));
    if (property !== undefined && !rows.some((row) => name in Object(row)))
      throw otherSpelling({ column: name, property });
  }
}

/** Code that gives rows one by one may fill the same object each time. An instance of a class cannot be copied. */
export const snapshotOf = (row: object): object => (Object.getPrototypeOf(row) === Object.prototype ? { ...row } : row);
