import type { DataType } from '../../core/types.ts';
import { MICROS_PER_SECOND, splitMicros } from '../../core/values/calendar.ts';
import { twoDigits } from '../../core/values/datetime-text.ts';
import { absolute } from '../../core/values/decimal.ts';
import { formatValue } from '../../core/values/text.ts';
import type { TimeZone } from '../../core/values/time-zone.ts';
import type { MapEntries, Value } from '../../core/values/value.ts';

/** A value as Spark's golden files spell it, which for intervals and nested values is not as a cast does. */
export function render(value: Value, type: DataType, zone: TimeZone): string {
  if (value === null) return 'NULL';
  const inner = (item: Value, itemType: DataType): string => {
    if (item === null) return 'null';
    return itemType.kind === 'string' ? `"${item}"` : render(item, itemType, zone);
  };
  switch (type.kind) {
    case 'year_month': {
      const months = Math.abs(value as number);
      return `${(value as number) < 0 ? '-' : ''}${Math.floor(months / 12)}-${months % 12}`;
    }
    case 'day_time':
      return renderDayTime(value as bigint);
    case 'array':
      return `[${(value as Value[]).map((element) => inner(element, type.element))}]`;
    case 'map': {
      const entries = (value as MapEntries).map(([key, item]) => `${inner(key, type.key)}:${inner(item, type.value)}`);
      return `{${entries.sort()}}`;
    }
    case 'struct':
      return `{${type.fields.map((field, i) => `"${field.name}":${inner((value as Value[])[i], field.type)}`)}}`;
    default:
      return formatValue(value, type, zone);
  }
}

function renderDayTime(micros: bigint): string {
  const { days, timeOfDay } = splitMicros(absolute(micros));
  const seconds = timeOfDay / MICROS_PER_SECOND;
  const clock = [seconds / 3600n, (seconds / 60n) % 60n, seconds % 60n].map(twoDigits).join(':');
  return `${micros < 0n ? '-' : ''}${days} ${clock}.${String(timeOfDay % MICROS_PER_SECOND).padStart(6, '0')}000`;
}
