import { SqlText } from './definition.ts';

/** An argument of an example, as SQL. */
export function toSql(value: unknown): string {
  if (value instanceof SqlText) return value.text;
  if (value === null) return 'NULL';
  if (typeof value === 'string') return `'${value.replace(/['\\]/g, '\\$&')}'`;
  if (typeof value === 'number' && !Number.isSafeInteger(value)) return `CAST('${value}' AS DOUBLE)`;
  if (value instanceof Uint8Array) return `X'${Buffer.from(value).toString('hex')}'`;
  if (value instanceof Date) return `TIMESTAMP '${value.toISOString()}'`;
  if (Array.isArray(value)) return `array(${value.map(toSql)})`;
  if (value instanceof Map) return `map(${[...value].flat().map(toSql)})`;
  return typeof value === 'object' ? `named_struct(${Object.entries(value).flat().map(toSql)})` : String(value);
}
