/** Spark 2, and later versions in their legacy mode, count the days before 15 October 1582 in the Julian calendar. */
import {
  type Arena,
  daysFromCivil,
  type FlatColumn,
  MICROS_PER_DAY,
  splitMicros,
  TimeZone,
} from '../../core/connector/index.ts';
import { fixedColumn } from './heap-columns.ts';
import type { LeafType } from './leaf-types.ts';

const FIRST_GREGORIAN_DAY = daysFromCivil(1582, 10, 15);
/** Before 1900, Java's old time zones use today's standard offset in place of the local time of the period. */
const FIRST_MODERN_INSTANT = BigInt(daysFromCivil(1900, 1, 1)) * MICROS_PER_DAY;
/** From 1 March of the Julian year 0 to 1970. */
const JULIAN_EPOCH_SHIFT = 719_470;
const WINTER_AND_SUMMER = [1, 7].map((month) => BigInt(daysFromCivil(2025, month, 1)) * MICROS_PER_DAY);

/** The Gregorian day with the same year, month and day. A 29 February that it lacks becomes 1 March. */
export function rebaseDays(days: number): number {
  if (days >= FIRST_GREGORIAN_DAY) return days;
  const shifted = days + JULIAN_EPOCH_SHIFT;
  const year = Math.floor((4 * shifted + 3) / 1461);
  return daysFromCivil(year, 3, 1) + shifted - Math.floor((1461 * year) / 4);
}

export function rebaseMicros(micros: bigint, zone: TimeZone): bigint {
  if (micros >= FIRST_MODERN_INSTANT) return micros;
  const [january, july] = WINTER_AND_SUMMER.map((instant) => zone.offsetAt(instant));
  const { days, timeOfDay } = splitMicros(micros + (january < july ? january : july));
  return zone.toInstant(BigInt(rebaseDays(days)) * MICROS_PER_DAY + timeOfDay);
}

/** Whether a stored value may stand for another one. */
export const needsRebase = ({ type, legacyZone }: LeafType, value: number | bigint): boolean =>
  legacyZone !== undefined && value < (type.kind === 'date' ? FIRST_GREGORIAN_DAY : FIRST_MODERN_INSTANT);

export function rebased(arena: Arena, leaf: LeafType, column: FlatColumn): FlatColumn {
  if (leaf.legacyZone === undefined || column.storage === 'bytes') return column;
  const { values } = column;
  if (!values.some((value: number | bigint) => needsRebase(leaf, value))) return column;
  const [isDate, zone] = [leaf.type.kind === 'date', TimeZone.of(leaf.legacyZone)];
  const out = fixedColumn(arena, isDate ? 'i32' : 'i64', arena.allocate(8 * values.length), values.length);
  for (let i = 0; i < values.length; i++) {
    out.values[i] = isDate ? rebaseDays(Number(values[i])) : rebaseMicros(BigInt(values[i]), zone);
  }
  return out;
}
