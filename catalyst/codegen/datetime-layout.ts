/** Writes and reads, in generated code, dates and times whose fields are digits of a fixed width. */
import { MICROS_PER_DAY, MICROS_PER_SECOND } from '../../core/values/calendar.ts';
import type { I32, I64 } from '../../core/wasm/binary.ts';
import type { Label } from '../../core/wasm/gen.ts';
import type { Address, Staged } from '../../core/wasm/staged.ts';
import type { Allocator } from './allocator.ts';
import { civilFromDays, daysFromCivil, floorDivide } from './calendar.ts';
import type { Bytes } from './sql-value.ts';

/** The letters of a pattern, one for each byte of the text. */
export type Layout = readonly string[];

const FIELDS = new Set(['yyyy', 'MM', 'dd', 'HH', 'mm', 'ss', 'SSS', 'SSSSSS']);
const ZERO = 0x30;

export const DATE_LAYOUT: Layout = ['yyyy', '-', 'MM', '-', 'dd'];
export const TIMESTAMP_LAYOUT: Layout = [...DATE_LAYOUT, ' ', 'HH', ':', 'mm', ':', 'ss'];

/** The layout of a pattern that has only such fields, each once, and punctuation. */
export function layoutOf(pattern: string): Layout | undefined {
  const layout = [...pattern.matchAll(/'(T)'|([a-zA-Z])\2*|./gs)].map((match) => match[1] ?? match[0]);
  const letters = layout.filter((piece) => FIELDS.has(piece)).map((piece) => piece[0]);
  const isPlain = layout.every((piece) => FIELDS.has(piece) || /^[-/:.,_ T]$/.test(piece));
  const hasBareLetter = pattern.replaceAll("'T'", '').includes('T');
  return isPlain && !hasBareLetter && new Set(letters).size === letters.length ? layout : undefined;
}

const widthOf = (layout: Layout): number => layout.join('').length;

function writeDigits(start: Address, offset: number, width: number, value: Staged<I32>): void {
  let rest = value;
  for (let i = width - 1; i >= 0; i--) {
    const tens = rest.divU(10);
    start.g.store('u8', start, rest.sub(tens.mul(10)).add(ZERO), offset + i);
    rest = tens;
  }
}

/** Jumps to `unusual` for a year outside 1 to 9999. */
export function writeLayout(allocator: Allocator, layout: Layout, local: Staged<I64>, unusual: Label): Bytes {
  const { g } = local;
  const days = floorDivide(local, MICROS_PER_DAY);
  const { year, month, day } = civilFromDays(days);
  unusual.jumpIf(year.sub(1).geU(9999));
  const timeOfDay = local.sub(days.mul(MICROS_PER_DAY));
  const seconds = timeOfDay.divU(MICROS_PER_SECOND).wrap();
  const micros = timeOfDay.wrap().sub(seconds.mul(MICROS_PER_SECOND));
  const fields: Record<string, () => Staged<I32>> = {
    yyyy: () => year,
    MM: () => month,
    dd: () => day,
    HH: () => seconds.divU(3600),
    mm: () => seconds.divU(60).remU(60),
    ss: () => seconds.remU(60),
    SSS: () => micros.divU(1000),
    SSSSSS: () => micros,
  };
  const length = g.i32(widthOf(layout));
  const start = allocator.allocate(length);
  let offset = 0;
  for (const piece of layout) {
    if (FIELDS.has(piece)) writeDigits(start, offset, piece.length, fields[piece]());
    else g.store('u8', start, piece.charCodeAt(0), offset);
    offset += piece.length;
  }
  return { start, length };
}

/** Gives the wall-clock time, and jumps to `unusual` for text that is not a valid time in exactly this layout. */
export function readLayout(layout: Layout, { start, length }: Bytes, unusual: Label): Staged<I64> {
  const { g } = start;
  unusual.jumpIf(length.ne(widthOf(layout)));
  const fields = new Map<string, Staged<I32>>();
  let offset = 0;
  for (const piece of layout) {
    let value = g.i32(0);
    for (const character of piece) {
      const byte = g.load('u8', start, offset++);
      unusual.jumpIf(FIELDS.has(piece) ? byte.sub(ZERO).gtU(9) : byte.ne(character.charCodeAt(0)));
      value = value.mul(10).add(byte.sub(ZERO));
    }
    fields.set(piece, value);
  }
  const field = (name: string, absent = 0): Staged<I32> => fields.get(name) ?? g.i32(absent);
  const days = daysFromCivil({ year: field('yyyy', 1970), month: field('MM', 1), day: field('dd', 1) }, unusual);
  const [hour, minute, second] = [field('HH'), field('mm'), field('ss')];
  unusual.jumpIf(hour.gtU(23).or(minute.gtU(59)).or(second.gtU(59)));
  const seconds = hour.mul(60).add(minute).mul(60).add(second).extendU();
  const micros = field('SSS').mul(1000).add(field('SSSSSS')).extendU();
  return days.mul(MICROS_PER_DAY).add(seconds.mul(MICROS_PER_SECOND)).add(micros);
}
