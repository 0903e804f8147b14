/** The columns of Spark's tables as ours. */
import { Fidelity, type SqlColumn, sparkType } from '../../catalyst/index.ts';
import {
  arrayOf,
  DAY_TIME_UNITS,
  type DataType,
  dayTime,
  decimal,
  type Field,
  mapOf,
  structOf,
  Text,
  YEAR_MONTH_UNITS,
  yearMonth,
} from '../../core/connector/index.ts';
import type { FieldMessage, TypeMessage } from './messages.ts';

/** Spark pads what a CHAR is compared with, and says which strings those are only here. */
const CHAR_MARK = '__CHAR_VARCHAR_TYPE_STRING';

/** A type that we lack, such as VARIANT, becomes text. */
function typeOf(message: TypeMessage): DataType {
  const { array, map, struct, decimal: digits, yearMonth: months, dayTime: time } = message;
  if (array) return arrayOf(typeOf(array.element));
  if (map) return mapOf(typeOf(map.key), typeOf(map.value));
  if (struct) return structOf((struct.fields ?? []).map((field) => ({ ...fieldOf(field), nullable: true })));
  if (digits) return decimal(digits.precision, digits.scale ?? 0);
  if (months) return yearMonth(YEAR_MONTH_UNITS[months.start ?? 0], YEAR_MONTH_UNITS[months.end ?? 1]);
  if (time) return dayTime(DAY_TIME_UNITS[time.start ?? 0], DAY_TIME_UNITS[time.end ?? 3]);
  const [kind] = Object.keys(message);
  return kind ? ({ kind } as DataType) : Text;
}

const fieldOf = ({ name = '', type, nullable = false }: FieldMessage): Field => ({
  name,
  type: typeOf(type),
  nullable,
});

/** Whether Spark treats values of the type just as we treat those of `typeOf`. */
function isOurs(message: TypeMessage): boolean {
  const { array, map, struct, string } = message;
  if (string) return (string.collation ?? 'UTF8_BINARY') === 'UTF8_BINARY';
  const inner = [array?.element, map?.key, map?.value, ...(struct?.fields ?? []).map(({ type }) => type)];
  return Object.keys(message).length > 0 && inner.every((type) => !type || isOurs(type));
}

export function columnOf(message: FieldMessage): SqlColumn {
  const field = fieldOf(message);
  if (isOurs(message.type) && !message.metadata?.includes(CHAR_MARK)) return { ...field, fidelity: Fidelity.sorts };
  // A VARIANT that holds JSON's null is cast to NULL.
  return {
    ...field,
    nullable: true,
    fidelity: Fidelity.sorts,
    convert: (stored) => `CAST(${stored} AS ${sparkType(field.type)})`,
  };
}
