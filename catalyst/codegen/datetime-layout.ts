/** Datetime patterns as generated code writes and reads them. Whatever is out of the ordinary is left to JavaScript. */
import { perHeap, threadHeap } from '../../core/memory/heap.ts';
import { MONTH_NAMES, WEEKDAY_NAMES } from '../../core/values/calendar.ts';
import { type PatternPiece, patternPieces } from '../../core/values/datetime-pattern.ts';
import type { I32 } from '../../core/wasm/binary.ts';
import type { Staged } from '../../core/wasm/staged.ts';
import type { Bytes } from './sql-value.ts';

export type Field = Extract<PatternPiece, { kind: 'field' }>;

/** A pattern that has no optional sections. */
export type Layout = readonly (Field | Extract<PatternPiece, { kind: 'text' }>)[];

export const ZERO = 0x30;

const withoutSections = (pieces: readonly PatternPiece[]): Layout =>
  pieces.flatMap((piece): Layout => {
    if (piece.kind === 'field') return [{ ...piece, letter: piece.letter.replace('L', 'M').replace('q', 'Q') }];
    return piece.kind === 'text' ? [piece] : [];
  });

export const plainLayout = (pattern: string): Layout => withoutSections(patternPieces(pattern, 'format'));

export const isNamed = ({ letter, count }: Field): boolean => 'Ea'.includes(letter) || (letter === 'M' && count > 2);

/** Whether it is an offset in digits, such as `+01:00`. */
export const isOffset = ({ letter, count }: Field): boolean => 'Xx'.includes(letter) || (letter === 'Z' && count !== 4);

export function offsetStyle({ letter, count }: Field): { hasColon: boolean; zeroIsZ: boolean } {
  const hasColon = count === 5 || (letter !== 'Z' && count === 3);
  return { hasColon, zeroIsZ: letter === 'X' || (letter === 'Z' && count === 5) };
}

/** Whether the value decides how many digits the piece has. */
export const variesInWidth = (piece: Layout[number]): boolean =>
  piece.kind === 'field' && piece.count === 1 && 'yMdHhKkms'.includes(piece.letter);

const READABLE_FIELD = /^(?:y{1,4}|DDD|[MdHhmsaS]+|[Xx]{2,}|Z{1,3}|Z{5})$/;

/** Each field comes once, and a separator follows any whose width varies. */
function isReadable(layout: Layout): boolean {
  const fields = layout.filter((piece) => piece.kind === 'field');
  const meanings = fields.flatMap((field) =>
    field.letter === 'D' ? ['M', 'd'] : isOffset(field) ? 'X' : field.letter.replace('h', 'H'),
  );
  const has = (letter: string): boolean => fields.some((field) => field.letter === letter);
  const isSeparator = (piece: Layout[number] | undefined): boolean =>
    !piece || (piece.kind === 'text' && !/^\d/.test(piece.text));
  const endsClearly = (piece: Layout[number], i: number): boolean =>
    piece.kind === 'field' && isOffset(piece) && piece.count > 3
      ? i === layout.length - 1
      : !variesInWidth(piece) || isSeparator(layout[i + 1]);
  return (
    fields.every(({ letter, count }) => READABLE_FIELD.test(letter.repeat(count))) &&
    new Set(meanings).size === meanings.length &&
    has('h') === has('a') &&
    layout.every(endsClearly)
  );
}

const MOST_LAYOUTS = 4;

/** The layouts that text in `pattern` is tried in: with every optional section, and then without those at its end. */
export function readableLayouts(pattern: string): Layout[] {
  const pieces = patternPieces(pattern, 'parse');
  const layouts = [withoutSections(pieces)];
  let [depth, shallowest] = [0, Number.POSITIVE_INFINITY];
  for (let i = pieces.length - 1; i >= 0; i--) {
    const { kind } = pieces[i];
    if (kind === 'close') depth++;
    else if (kind !== 'open') shallowest = Math.min(shallowest, depth);
    else if (--depth < shallowest) layouts.push(withoutSections(pieces.slice(0, i)));
    else break;
  }
  return isReadable(layouts[0]) ? layouts.filter(isReadable).slice(0, MOST_LAYOUTS) : [];
}

const NAMES = [...MONTH_NAMES, ...WEEKDAY_NAMES, 'AM', 'PM'];
const FIRST_NAME: Record<string, number> = { M: -1, E: MONTH_NAMES.length, a: NAMES.indexOf('AM') };
const NAME_SIZE = 16;

/** Each name in 16 bytes, of which the last is its length. */
const nameTable = perHeap(() => {
  const heap = threadHeap();
  const table = heap.allocate(NAME_SIZE * NAMES.length);
  for (const [i, name] of NAMES.entries()) {
    heap.bytes.set(Buffer.from(name), table + NAME_SIZE * i);
    heap.bytes[table + NAME_SIZE * (i + 1) - 1] = name.length;
  }
  return table;
});

export function nameOf({ letter, count }: Field, value: Staged<I32>): Bytes {
  const { g } = value;
  const start = value.add(FIRST_NAME[letter]).mul(NAME_SIZE).add(g.i32(nameTable()));
  return { start, length: count === 4 || letter === 'a' ? g.load('u8', start, NAME_SIZE - 1) : g.i32(3) };
}

export function digitsOf({ letter, count }: Field): number {
  if (letter === 'y') return count === 2 ? 2 : Math.max(count, 4);
  return 'SDFQ'.includes(letter) ? count : 2;
}
