import { MICROS_PER_DAY, MICROS_PER_SECOND } from '../../core/values/calendar.ts';
import type { I32, I64 } from '../../core/wasm/binary.ts';
import type { Label } from '../../core/wasm/gen.ts';
import type { Address, Staged } from '../../core/wasm/staged.ts';
import { civilFromDays, daysFromCivil } from './calendar.ts';
import {
  digitsOf,
  type Field,
  isNamed,
  isOffset,
  type Layout,
  nameOf,
  offsetStyle,
  variesInWidth,
  ZERO,
} from './datetime-layout.ts';
import type { Bytes } from './sql-value.ts';
import { codeOf } from './text.ts';

/** Moves through a text, and jumps to `mismatch` where it is not what is expected. */
class LayoutReader {
  private at: Address;
  private readonly end: Address;

  constructor(
    { start, length }: Bytes,
    private readonly mismatch: Label,
  ) {
    this.at = start;
    this.end = start.add(length);
  }

  expect(text: string): void {
    for (const byte of Buffer.from(text)) this.mismatch.jumpIf(this.nextByte().ne(byte));
  }

  expectEnd(): void {
    this.mismatch.jumpIf(this.at.ne(this.end));
  }

  read(field: Field): Staged<I32> {
    if (isNamed(field)) return this.name(field);
    if (variesInWidth(field) && field.letter !== 'y') return this.oneOrTwoDigits();
    if (isOffset(field)) return this.offsetMinutes(field);
    const value = this.digits(digitsOf(field));
    if (field.letter === 'S')
      return field.count > 6 ? value.divU(10 ** (field.count - 6)) : value.mul(10 ** (6 - field.count));
    return field.letter === 'y' && field.count === 2 ? value.add(2000) : value;
  }

  private nextByte(): Staged<I32> {
    this.mismatch.jumpIf(this.at.geU(this.end));
    const byte = this.at.g.load('u8', this.at);
    this.at = this.at.add(1);
    return byte;
  }

  private digit(): Staged<I32> {
    const digit = this.nextByte().sub(ZERO);
    this.mismatch.jumpIf(digit.gtU(9));
    return digit;
  }

  private digits(count: number): Staged<I32> {
    let value = this.digit();
    for (let i = 1; i < count; i++) value = value.mul(10).add(this.digit());
    return value;
  }

  private offsetMinutes(field: Field): Staged<I32> {
    const { g } = this.at;
    const { hasColon, zeroIsZ } = offsetStyle(field);
    const sign = this.nextByte();
    const [offset, after] = [g.variable(g.i32(0)), g.variable(this.at)];
    g.unless(zeroIsZ ? sign.eq(codeOf('Z')) : undefined, () => {
      const isWest = sign.eq(codeOf('-'));
      this.mismatch.jumpIf(isWest.or(sign.eq(codeOf('+'))).not());
      const hours = this.digits(2);
      if (hasColon) this.expect(':');
      const minutes = this.digits(2);
      this.mismatch.jumpIf(hours.gtU(17).or(minutes.gtU(59)));
      offset.set(
        hours
          .mul(60)
          .add(minutes)
          .mul(isWest.choose(g.i32(-1), 1)),
      );
      after.set(this.at);
    });
    this.at = after;
    return offset;
  }

  private oneOrTwoDigits(): Staged<I32> {
    const first = this.digit();
    const second = first.g.load('u8', this.at).sub(ZERO);
    const hasSecond = second.leU(9).and(this.at.ltU(this.end));
    this.at = this.at.add(hasSecond);
    return hasSecond.choose(first.mul(10).add(second), first);
  }

  /** The first two or three letters tell the names apart, and the rest must then agree. */
  private name(field: Field): Staged<I32> {
    const { g } = this.at;
    const [least, most, mask] = field.letter === 'M' ? [1, 12, 0xff_ffff] : [0, 1, 0xffff];
    const prefix = g.load('i32', this.at).and(mask);
    const value = g.variable(g.i32(least));
    g.while(
      () => g.load('i32', nameOf(field, value).start).and(mask).ne(prefix),
      () => {
        this.mismatch.jumpIf(value.eq(most));
        value.increment();
      },
    );
    const { at } = this;
    const { start, length } = nameOf(field, value);
    this.at = at.add(length);
    this.mismatch.jumpIf(this.at.gtU(this.end));
    g.repeat(length, (i) => this.mismatch.jumpIf(g.load('u8', at.add(i)).ne(g.load('u8', start.add(i)))));
    return value;
  }
}

export interface WrittenTime {
  readonly local: Staged<I64>;
  /** In microseconds east of UTC, if the layout has an offset. */
  readonly offset?: Staged<I64> | undefined;
}

/** Jumps to `unusual` for text that is not a valid time in exactly this layout. */
export function readLayout(layout: Layout, text: Bytes, unusual: Label): WrittenTime {
  const { g } = text.start;
  const reader = new LayoutReader(text, unusual);
  const fields = new Map<string, Staged<I32>>();
  for (const piece of layout) {
    if (piece.kind === 'text') reader.expect(piece.text);
    else fields.set(isOffset(piece) ? 'X' : piece.letter, reader.read(piece));
  }
  reader.expectEnd();
  const field = (letter: string, absent = 0): Staged<I32> => fields.get(letter) ?? g.i32(absent);
  const year = field('y', 1970);
  let days = daysFromCivil({ year, month: field('M', 1), day: field('d', 1) }, unusual);
  if (fields.has('D')) {
    days = days.add(field('D').sub(1).extend());
    unusual.jumpIf(civilFromDays(days).year.ne(year));
  }
  if (fields.has('h')) unusual.jumpIf(field('h').sub(1).geU(12));
  const hour = fields.has('h') ? field('h').remU(12).add(field('a').mul(12)) : field('H');
  unusual.jumpIf(field('s').gtU(59));
  const micros = field('s').mul(MICROS_PER_SECOND).add(field('S')).extendU();
  return {
    local: wallClockOf(days, hour, field('m'), micros, unusual),
    offset: fields
      .get('X')
      ?.extend()
      .mul(60n * MICROS_PER_SECOND),
  };
}

/** Jumps to `invalid` for an hour or a minute that is out of range. */
export function wallClockOf(
  days: Staged<I64>,
  hour: Staged<I32>,
  minute: Staged<I32>,
  micros: Staged<I64>,
  invalid: Label,
): Staged<I64> {
  invalid.jumpIf(hour.gtU(23).or(minute.gtU(59)));
  return days
    .mul(MICROS_PER_DAY)
    .add(
      hour
        .mul(60)
        .add(minute)
        .extendU()
        .mul(60n * MICROS_PER_SECOND),
    )
    .add(micros);
}
