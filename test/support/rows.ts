import type { DataFrame } from 'quern';
import type { DataType } from '../../core/types.ts';
import { toJsConverter } from '../../core/values/to-js.ts';

function printValue(value: unknown): string {
  if (value === null) return 'NULL';
  if (value instanceof Uint8Array) return `X'${Buffer.from(value).toString('hex').toUpperCase()}'`;
  if (Array.isArray(value)) return `[${value.map(printValue).join(', ')}]`;
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value !== 'object') return Object.is(value, -0) ? '-0' : String(value);
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return `{${entries.map(([key, item]) => `${printValue(key)}: ${printValue(item)}`).join(', ')}}`;
}

/** Text is quoted, so that spaces at its ends show. Decimals, dates and times are not. */
const printCell = (value: unknown, type: DataType): string =>
  typeof value === 'string' && type.kind !== 'string' ? value : printValue(value);

/** A line for each row of the result. */
export async function printRows(frame: DataFrame): Promise<string[]> {
  const { schema, rows } = await frame.collectValues();
  const converters = schema.map(({ type }) => toJsConverter(type, { timestamps: 'string', timeZone: 'UTC' }));
  return rows.map((row) => row.map((value, i) => printCell(converters[i](value), schema[i].type)).join(' | '));
}
