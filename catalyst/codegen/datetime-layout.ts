/** Writes and reads the common datetime patterns in generated code. Whatever is out of the ordinary is left to JavaScript. */
import { lazy } from '../../core/collections.ts';
import { threadHeap } from '../../core/memory/heap.ts';
import { MICROS_PER_DAY, MICROS_PER_SECOND, MONTH_NAMES, WEEKDAY_NAMES } from '../../core/values/calendar.ts';
import { type PatternPiece, patternPieces } from '../../core/values/datetime-pattern.ts';
import type { I32, I64 } from '../../core/wasm/binary.ts';
import type { Label } from '../../core/wasm/gen.ts';
import type { Address, Staged } from '../../core/wasm/staged.ts';
import type { Allocator } from './allocator.ts';
import { civilFromDays, daysFromCivil, floorDivide, weekdayOf } from './calendar.ts';
import type { Bytes } from './sql-value.ts';

type Field = Extract<PatternPiece, { kind: 'field' }>;

/** A pattern that has no zones, eras or optional sections. */
export type Layout = readonly (Field | Extract<PatternPiece, { kind: 'text' }>)[];

const ZERO = 0x30;
const STAGED_FIELD = /^(?:y{1,4}|[MdHhmsEa]+|S{1,6})$/;

const isNamed = ({ letter, count }: Field): boolean => 'Ea'.includes(letter) || (letter === 'M' && count > 2);

/** Whether the text decides how many digits the piece has. */
const variesInWidth = (piece: Layout[number]): boolean =>
  piece.kind === 'field' && piece.count === 1 && 'yMdHhms'.includes(piece.letter);

/** Each field comes once, and a separator follows any whose width varies. */
function isReadable(layout: Layout): boolean {
  const letters = layout.flatMap((piece) => (piece.kind === 'field' ? piece.letter.replace('h', 'H') : []));
  const has = (letter: string): boolean => layout.some((piece) => piece.kind === 'field' && piece.letter === letter);
  const isSeparator = (piece: Layout[number] | undefined): boolean =>
    !piece || (piece.kind === 'text' && !/^\d/.test(piece.text));
  return (
    new Set(letters).size === letters.length &&
    has('h') === has('a') &&
    layout.every((piece, i) => !variesInWidth(piece) || isSeparator(layout[i + 1]))
  );
}

export function layoutOf(pattern: string, use: 'format' | 'parse'): Layout | undefined {
  const pieces = patternPieces(pattern, use);
  const isStaged = (piece: PatternPiece): piece is Layout[number] =>
    piece.kind === 'text' || (piece.kind === 'field' && STAGED_FIELD.test(piece.letter.repeat(piece.count)));
  return pieces.every(isStaged) && (use === 'format' || isReadable(pieces)) ? pieces : undefined;
}

const NAMES = [...MONTH_NAMES, ...WEEKDAY_NAMES, 'AM', 'PM'];
const FIRST_NAME: Record<string, number> = { M: -1, E: MONTH_NAMES.length, a: NAMES.indexOf('AM') };
const NAME_SIZE = 16;

/** Each name in 16 bytes, of which the last is its length. */
const nameTable = lazy(() => {
  const heap = threadHeap();
  const table = heap.allocate(NAME_SIZE * NAMES.length);
  for (const [i, name] of NAMES.entries()) {
    heap.bytes.set(Buffer.from(name), table + NAME_SIZE * i);
    heap.bytes[table + NAME_SIZE * (i + 1) - 1] = name.length;
  }
  return table;
});

function nameOf({ letter, count }: Field, value: Staged<I32>): Bytes {
  const { g } = value;
  const start = value.add(FIRST_NAME[letter]).mul(NAME_SIZE).add(g.i32(nameTable()));
  return { start, length: count === 4 || letter === 'a' ? g.load('u8', start, NAME_SIZE - 1) : g.i32(3) };
}

const digitsOf = ({ letter, count }: Field): number => (letter === 'S' ? count : letter === 'y' && count !== 2 ? 4 : 2);

/** Gives the position after the field. */
function writeField(at: Address, field: Field, value: Staged<I32>): Address {
  const { g } = at;
  if (isNamed(field)) {
    const name = nameOf(field, value);
    g.copyLoosely(at, name.start, name.length);
    return at.add(name.length);
  }
  if (variesInWidth(field) && field.letter !== 'y') {
    const tens = value.divU(10);
    g.store('u8', at, tens.add(ZERO));
    const last = at.add(tens.ne(0));
    g.store('u8', last, value.sub(tens.mul(10)).add(ZERO));
    return last.add(1);
  }
  let rest = field.letter === 'S' ? value.divU(10 ** (6 - field.count)) : value;
  for (let i = digitsOf(field) - 1; i >= 0; i--) {
    const tens = rest.divU(10);
    g.store('u8', at, rest.sub(tens.mul(10)).add(ZERO), i);
    rest = tens;
  }
  return at.add(digitsOf(field));
}

const LONGEST_NAME = 'September'.length;

const mostBytes = (piece: Layout[number]): number =>
  piece.kind === 'text' ? Buffer.byteLength(piece.text) : isNamed(piece) ? LONGEST_NAME : digitsOf(piece);

/** Jumps to `unusual` for a year that does not have four digits. */
export function writeLayout(allocator: Allocator, layout: Layout, local: Staged<I64>, unusual: Label): Bytes {
  const { g } = local;
  const days = floorDivide(local, MICROS_PER_DAY);
  const { year, month, day } = civilFromDays(days);
  unusual.jumpIf(year.sub(1000).geU(9000));
  const timeOfDay = local.sub(days.mul(MICROS_PER_DAY));
  const seconds = timeOfDay.divU(MICROS_PER_SECOND).wrap();
  const hour = seconds.divU(3600);
  const values: Record<string, () => Staged<I32>> = {
    y: () => year,
    M: () => month,
    d: () => day,
    E: () => weekdayOf(days).wrap(),
    a: () => hour.geU(12),
    H: () => hour,
    h: () => hour.add(11).remU(12).add(1),
    m: () => seconds.divU(60).remU(60),
    s: () => seconds.remU(60),
    S: () => timeOfDay.wrap().sub(seconds.mul(MICROS_PER_SECOND)),
  };
  const start = allocator.allocate(g.i32(layout.reduce((sum, piece) => sum + mostBytes(piece), 0)));
  let at = start;
  for (const piece of layout) {
    if (piece.kind === 'field') at = writeField(at, piece, values[piece.letter]());
    else {
      for (const [i, byte] of Buffer.from(piece.text).entries()) g.store('u8', at, byte, i);
      at = at.add(mostBytes(piece));
    }
  }
  return { start, length: at.sub(start) };
}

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
    let value = this.digit();
    for (let i = 1; i < digitsOf(field); i++) value = value.mul(10).add(this.digit());
    if (field.letter === 'S') return value.mul(10 ** (6 - field.count));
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

/** Gives the wall-clock time, and jumps to `unusual` for text that is not a valid time in exactly this layout. */
export function readLayout(layout: Layout, text: Bytes, unusual: Label): Staged<I64> {
  const { g } = text.start;
  const reader = new LayoutReader(text, unusual);
  const fields = new Map<string, Staged<I32>>();
  for (const piece of layout) {
    if (piece.kind === 'text') reader.expect(piece.text);
    else fields.set(piece.letter, reader.read(piece));
  }
  reader.expectEnd();
  const field = (letter: string, absent = 0): Staged<I32> => fields.get(letter) ?? g.i32(absent);
  const days = daysFromCivil({ year: field('y', 1970), month: field('M', 1), day: field('d', 1) }, unusual);
  if (fields.has('h')) unusual.jumpIf(field('h').sub(1).geU(12));
  const hour = fields.has('h') ? field('h').remU(12).add(field('a').mul(12)) : field('H');
  unusual.jumpIf(field('s').gtU(59));
  return wallClockOf(days, hour, field('m'), field('s').mul(MICROS_PER_SECOND).add(field('S')).extendU(), unusual);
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
