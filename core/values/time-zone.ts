import { clamp, getOrCreate } from '../collections.ts';
import { defineError } from '../errors.ts';
import { floorDivide, MICROS_PER_DAY, MICROS_PER_SECOND } from './calendar.ts';

export const invalidTimeZone = defineError(
  'INVALID_TIMEZONE',
  (p: { zone: string }) =>
    `'${p.zone}' is not a time zone. Give a region, as 'Europe/Oslo', or an offset, as '+01:00'.`,
);

const SECONDS_PER_DAY = 86_400;
const LAST_INTL_SECOND = 8.64e12;
const FIXED_OFFSET = /^(?:UTC|GMT|UT)?([+-])(\d{1,2})(?::?(\d{1,2})(?::?(\d{2}))?)?$/;

/** Converts between instants and wall-clock times, both in microseconds since 1970. */
export class TimeZone {
  private static readonly known = new Map<string, TimeZone>();
  private readonly offsetsAtMidnight = new Map<number, number>();
  private readonly nameFormats = new Map<string, Intl.DateTimeFormat>();

  private constructor(
    readonly name: string,
    /** Seconds east of UTC, or how to look them up for a region. */
    private readonly rule: number | Intl.DateTimeFormat,
  ) {}

  static find(name: string): TimeZone | undefined {
    const known = TimeZone.known.get(name);
    if (known) return known;
    const rule = parseOffset(name) ?? regionFormat(name);
    return rule === undefined ? undefined : getOrCreate(TimeZone.known, name, () => new TimeZone(name, rule));
  }

  static of(name: string): TimeZone {
    const zone = TimeZone.find(name);
    if (!zone) throw invalidTimeZone({ zone: name });
    return zone;
  }

  /** Microseconds east of UTC, if that never changes. */
  get fixedOffset(): bigint | undefined {
    return typeof this.rule === 'number' ? BigInt(this.rule) * MICROS_PER_SECOND : undefined;
  }

  offsetAt(instant: bigint): bigint {
    return (
      this.fixedOffset ??
      BigInt(this.offsetSeconds(Number(floorDivide(instant, MICROS_PER_SECOND)))) * MICROS_PER_SECOND
    );
  }

  toLocal(instant: bigint): bigint {
    return instant + this.offsetAt(instant);
  }

  /** A time that occurs twice keeps `preferredOffset` or is the earlier instant; one that is skipped moves forward by the gap. */
  toInstant(local: bigint, preferredOffset?: bigint): bigint {
    if (preferredOffset !== undefined && this.offsetAt(local - preferredOffset) === preferredOffset)
      return local - preferredOffset;
    const before = this.offsetAt(local - MICROS_PER_DAY);
    if (this.offsetAt(local - before) === before) return local - before;
    const after = this.offsetAt(local + MICROS_PER_DAY);
    return this.offsetAt(local - after) === after ? local - after : local - before;
  }

  /** The English name, such as `PST`, that the zone has at an instant. */
  nameAt(instant: bigint, timeZoneName: 'short' | 'long'): string {
    if (typeof this.rule === 'number' && this.name !== 'UTC') return this.name;
    const format = getOrCreate(
      this.nameFormats,
      timeZoneName,
      () => new Intl.DateTimeFormat('en-US', { timeZone: this.name, timeZoneName }),
    );
    const second = Math.min(Number(floorDivide(this.namedLike(instant), MICROS_PER_SECOND)), LAST_INTL_SECOND);
    return format.formatToParts(1000 * second).find(({ type }) => type === 'timeZoneName')?.value ?? this.name;
  }

  /** Names are known from 1970 on, so an earlier time takes that of the season with its offset, or of standard time. */
  private namedLike(instant: bigint): bigint {
    if (instant >= 0n) return instant;
    const [standard, summer] = [14n, 196n]
      .map((day) => day * MICROS_PER_DAY)
      .sort((a, b) => Number(this.offsetAt(a) - this.offsetAt(b)));
    return this.offsetAt(summer) === this.offsetAt(instant) ? summer : standard;
  }

  /** A look-up costs microseconds, so only the days on which the offset changes make one for each value. */
  private offsetSeconds(second: number): number {
    const day = Math.floor(second / SECONDS_PER_DAY);
    const atMidnight = (day: number): number =>
      getOrCreate(this.offsetsAtMidnight, day, () => this.lookUp(day * SECONDS_PER_DAY));
    const offset = atMidnight(day);
    return offset === atMidnight(day + 1) ? offset : this.lookUp(second);
  }

  private lookUp(second: number): number {
    const text = (this.rule as Intl.DateTimeFormat).format(1000 * clamp(second, -LAST_INTL_SECOND, LAST_INTL_SECOND));
    return parseOffset(text.slice(text.indexOf('GMT'))) ?? 0;
  }
}

function parseOffset(name: string): number | undefined {
  if (name === 'UTC' || name === 'Z' || name === 'GMT' || name === 'UT') return 0;
  const match = FIXED_OFFSET.exec(name);
  if (!match) return undefined;
  const [hours, minutes, seconds] = match.slice(2).map((part) => Number(part ?? 0));
  const offset = 3600 * hours + 60 * minutes + seconds;
  if (minutes > 59 || seconds > 59 || offset > 18 * 3600) return undefined;
  return match[1] === '-' ? -offset : offset;
}

function regionFormat(timeZone: string): Intl.DateTimeFormat | undefined {
  try {
    return new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  } catch {
    return undefined;
  }
}
