/** Types and values as Spark's SQL spells them. */
import { quoteName } from '../../../core/names.ts';
import { type DataType, Int, sqlTypeName } from '../../../core/types.ts';
import { formatDecimal } from '../../../core/values/decimal.ts';
import { formatValue } from '../../../core/values/text.ts';
import { TimeZone } from '../../../core/values/time-zone.ts';
import type { MapEntries, Value } from '../../../core/values/value.ts';

export function sparkType(type: DataType): string {
  switch (type.kind) {
    case 'array':
      return `ARRAY<${sparkType(type.element)}>`;
    case 'map':
      return `MAP<${sparkType(type.key)}, ${sparkType(type.value)}>`;
    case 'struct':
      return `STRUCT< ${type.fields.map((field) => `${quoteName(field.name)}: ${sparkType(field.type)}`).join(', ')} >`;
    default:
      return sqlTypeName(type);
  }
}

const INTEGER_SUFFIXES = { tinyint: 'Y', smallint: 'S', int: '', bigint: 'L' };
const MICROSECOND_DIGITS = 6;

/** Spark would replace `${name}` by a setting even inside quotes, and reads NUL as the end of the text. */
const quoted = (text: string): string =>
  `'${text.replace(/['\\]/g, '\\$&').replace(/\$(?=\{)|\p{Cc}/gu, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)}'`;

/** Text that has exactly this value and this type. */
export function sparkLiteral(value: Value, type: DataType): string {
  const typed = (text: string): string => `CAST(${text} AS ${sparkType(type)})`;
  const shown = (): string => formatValue(value, type, TimeZone.of('UTC'));
  const list = (values: readonly Value[], typeAt: (i: number) => DataType): string =>
    values.map((each, i) => sparkLiteral(each, typeAt(i))).join(', ');
  if (value === null) return typed('NULL');
  switch (type.kind) {
    case 'tinyint':
    case 'smallint':
    case 'int':
    case 'bigint':
      return `${value}${INTEGER_SUFFIXES[type.kind]}`;
    case 'float':
    case 'double':
      return typed(quoted(shown()));
    case 'decimal':
      return typed(`${shown()}BD`);
    case 'string':
      return quoted(value as string);
    case 'binary':
      return `X'${Buffer.from(value as Uint8Array).toString('hex')}'`;
    case 'date':
    case 'timestamp_ntz':
      return `${sparkType(type)} ${quoted(shown())}`;
    case 'timestamp':
      return `TIMESTAMP ${quoted(`${shown()}Z`)}`;
    case 'interval': {
      const [months, days, micros] = value as [number, number, bigint];
      return `make_interval(${list([0, months, 0, days, 0, 0], () => Int)}, ${formatDecimal(micros, MICROSECOND_DIGITS)}BD)`;
    }
    case 'array':
      return typed(`array(${list(value as Value[], () => type.element)})`);
    case 'map':
      return typed(`map(${list((value as MapEntries).flat(), (i) => (i % 2 ? type.value : type.key))})`);
    case 'struct':
      return typed(`struct(${list(value as Value[], (i) => type.fields[i].type)})`);
    default:
      // Booleans and the other intervals are shown as their literals.
      return shown();
  }
}
