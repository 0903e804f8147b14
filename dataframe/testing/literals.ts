import { boundsOf } from '../../core/storage.ts';
import { type DataType, isAnsiInterval, isFloating, isNested, sqlTypeName } from '../../core/types.ts';
import { formatValue } from '../../core/values/text.ts';
import { TimeZone } from '../../core/values/time-zone.ts';
import { type Value, valueKey } from '../../core/values/value.ts';

const quoted = (text: string): string => `'${text.replace(/[\\']/g, '\\$&')}'`;

/** SQL for a value. A nested one is only fit to be shown and compared. */
export function sqlLiteral(value: Value, type: DataType): string {
  if (value === null) return 'NULL';
  if (isNested(type)) return valueKey(value);
  if (type.kind === 'string') return quoted(value as string);
  if (type.kind === 'binary') return `X'${Buffer.from(value as Uint8Array).toString('hex')}'`;
  const text = formatValue(value, type, TimeZone.of('UTC'));
  if (type.kind === 'int' || type.kind === 'boolean' || isAnsiInterval(type)) return text;
  return `CAST('${text}${type.kind === 'timestamp' ? 'Z' : ''}' AS ${sqlTypeName(type)})`;
}

/** Values that a careless source takes for `value`, or orders wrongly against it. */
export function valuesNear(value: Value, type: DataType): Value[] {
  if (typeof value === 'string') {
    const start = [...value].slice(0, -1).join('');
    return [value.toUpperCase(), value.toLowerCase(), `${value} `, start, `${start}_`, '', '%', '\uff5e', '😀'];
  }
  if (isFloating(type)) return [Number.NaN, -0, Number.POSITIVE_INFINITY, Math.fround(value as number)];
  if (typeof value !== 'number' && typeof value !== 'bigint') return [value];
  const { min, max } = boundsOf(type);
  const near = [BigInt(value) - 1n, BigInt(value) + 1n].filter((each) => each >= min && each <= max);
  return typeof value === 'number' ? near.map(Number) : near;
}
