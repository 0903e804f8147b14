/** The rows of a text file that are set aside on request, as a table. */
import { type Batch, batchOfColumns, columnOf, Long, schemaOf, Text, type Value } from '../../core/connector/index.ts';
import type { Place } from './errors.ts';

export interface BadRow extends Place {
  readonly fault: string;
  readonly text: string;
}

export type Reject = (row: BadRow) => unknown;

/** Unless they are errors, whether a scan gives none of the bad rows or only them. */
export type BadRows = 'none' | 'only' | undefined;

export const badRowsFor = (options: { mode?: string | undefined; rejects?: boolean | undefined }): BadRows =>
  options.rejects ? 'only' : options.mode === 'DROPMALFORMED' ? 'none' : undefined;

export const REJECTS_SCHEMA = schemaOf({ path: Text, line: Long, column: Text, reason: Text, text: Text });

export function rejectsBatch(rejects: readonly BadRow[], columns: readonly number[]): Batch {
  const rows = rejects.map(({ path, line, column, fault, text }): Value[] => [
    path,
    BigInt(line),
    String(column),
    fault,
    text,
  ]);
  const valuesOf = (column: number): Value[] => rows.map((row) => row[column]);
  return batchOfColumns(
    rows.length,
    columns.map((column) => columnOf(REJECTS_SCHEMA[column].type, valuesOf(column))),
  );
}
