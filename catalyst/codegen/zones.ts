import { TimestampNtz } from '../../core/types.ts';
import type { TimeZone } from '../../core/values/time-zone.ts';
import type { CallSite } from './call-site.ts';
import { present } from './sql-value.ts';
import { Whole } from './whole.ts';

/** Converts between an instant and its wall-clock time. Only a zone whose offset changes calls JavaScript. */
export function shiftByZone(
  site: CallSite,
  micros: Whole,
  direction: 'toLocal' | 'toInstant',
  zone: TimeZone = site.zone,
): Whole {
  if (zone.fixedOffset === 0n) return micros;
  const offsetOf = (value: bigint): bigint => zone[direction](value) - value;
  if (zone.fixedOffset !== undefined) return micros.add(Whole.constant(site.g, offsetOf(0n)));
  return micros.add(site.host(offsetOf, [present(TimestampNtz, micros)], TimestampNtz).payload as Whole);
}
