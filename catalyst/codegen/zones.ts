/** Time zones in generated code. It looks offsets up by the day, in a cache that JavaScript fills. */
import { getOrCreate } from '../../core/collections.ts';
import { perHeap, threadHeap } from '../../core/memory/heap.ts';
import { TimestampNtz } from '../../core/types.ts';
import { MICROS_PER_DAY } from '../../core/values/calendar.ts';
import type { TimeZone } from '../../core/values/time-zone.ts';
import type { CallSite } from './call-site.ts';
import { present } from './sql-value.ts';
import { Whole } from './whole.ts';

/** The cache divides time into spans of 2^36 microseconds, or about 19 hours. */
const SPAN_BITS = 36n;
const SLOTS = 1 << 15;
/** A key, which is a span and a zone's number, and then an offset. */
const SLOT_SIZE = 16;
const OFFSET_BOUNDS = { min: -MICROS_PER_DAY, max: MICROS_PER_DAY };

const offsetCache = perHeap(() => {
  const heap = threadHeap();
  const start = heap.allocate(SLOTS * SLOT_SIZE);
  heap.bytes.fill(0, start, start + SLOTS * SLOT_SIZE);
  return start;
});

const zoneNumbers = new Map<TimeZone, number>();

/** With no change of offset in the days around it, a time has one offset as an instant and on the wall clock. */
function isSteady(zone: TimeZone, micros: bigint, offset: bigint): boolean {
  return [-2n, -1n, 1n, 2n].every((days) => zone.offsetAt(micros + days * MICROS_PER_DAY) === offset);
}

/** Converts between an instant and its wall-clock time. */
export function shiftByZone(
  site: CallSite,
  micros: Whole,
  direction: 'toLocal' | 'toInstant',
  zone: TimeZone = site.zone,
): Whole {
  const { g } = site;
  const shift = (offset: Whole): Whole => (direction === 'toLocal' ? micros.add(offset) : micros.sub(offset));
  if (zone.fixedOffset === 0n) return micros;
  if (zone.fixedOffset !== undefined) return shift(Whole.constant(g, zone.fixedOffset));

  const zoneNumber = getOrCreate(zoneNumbers, zone, () => zoneNumbers.size + 1);
  const span = micros.low.shr(SPAN_BITS);
  const key = span.shl(32).or(zoneNumber);
  const slot = span
    .wrap()
    .add(4099 * zoneNumber)
    .and(SLOTS - 1)
    .mul(SLOT_SIZE)
    .add(g.i32(offsetCache()));
  const offset = g.variable(g.load('i64', slot, 8));
  g.if(g.load('i64', slot).ne(key), () => {
    // Offsets are whole seconds, which leaves the lowest bit to say whether one may be cached.
    const lookUp = (value: bigint): bigint => {
      const found = direction === 'toLocal' ? zone.offsetAt(value) : value - zone.toInstant(value);
      return found + BigInt(isSteady(zone, value, found));
    };
    const answer = (site.host(lookUp, [present(TimestampNtz, micros)], TimestampNtz).payload as Whole).low;
    offset.set(answer.and(-2));
    g.if(answer.wrap().and(1), () => {
      g.store('i64', slot, key);
      g.store('i64', slot, offset, 8);
    });
  });
  return shift(Whole.of(offset, OFFSET_BOUNDS));
}
