/** Damage of the kinds that find faults: to sizes and counts in bytes, and to words and numbers in text. */
import type { Random } from '../generated/random.ts';

const EDGE_BYTES = [0, 1, 2, 0x20, 0x3f, 0x40, 0x41, 0x7f, 0x80, 0xfe, 0xff];

/** Little-endian integers and varints that are very large or negative. */
const EDGE_NUMBERS = [
  'ffffffff',
  'ffffff7f',
  '00000080',
  '00000040',
  'ffff0000',
  'feffffff07',
  'ffffffff0f',
  '80808001',
]
  .concat('ffffffffffffffffff01')
  .map((hex) => Buffer.from(hex, 'hex'));

const spliced = (bytes: Buffer, at: number, dropped: number, added: Uint8Array = Buffer.alloc(0)): Buffer =>
  Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + dropped)]);

function changeBytes(random: Random, bytes: Buffer, at: number): Buffer {
  const overwrite = (added: ArrayLike<number>) =>
    spliced(bytes, at, added.length, Uint8Array.from(added)).subarray(0, bytes.length);
  const stretch = () => bytes.subarray(random.below(bytes.length)).subarray(0, 1 + random.below(16));
  // Most changes keep the length, as otherwise the first offset that is checked ends the read.
  if (random.chance(0.06)) {
    return random.either(
      () => bytes.subarray(0, at),
      () => spliced(bytes, at, 1 + random.below(8)),
      () => spliced(bytes, at, 0, stretch()),
    );
  }
  return random.either(
    () => overwrite([bytes[at] ^ (1 << random.below(8))]),
    () => overwrite([bytes[at] + random.pick([-2, -1, 1, 2, 8])]),
    () => overwrite([random.below(256)]),
    () => overwrite([random.pick(EDGE_BYTES)]),
    () => overwrite(random.pick(EDGE_NUMBERS)),
    () => overwrite(stretch()),
  );
}

/** A few changes from `start` up to `end`. */
export function damageBytes(random: Random, bytes: Buffer, start = 0, end = bytes.length): Buffer {
  const places = random.several(1, random.pick([1, 2, 5]), () => start + random.below(end - start));
  return places.reduce((damaged, at) => changeBytes(random, damaged, at), bytes);
}

const NUMBERS = '0 1 -1 2 38 39 128 65536 2147483647 -2147483648 4294967296 9223372036854775807 1e308 1e999 0.5 1e-400'
  .split(' ')
  .concat('9'.repeat(40));
const MARKS = [
  ...'"\'`\\,;:.()[]{}*%-\n\r\t\0😀\ufeff',
  '\\u',
  '\\ud800',
  '""',
  "''",
  '/*',
  'null',
  'true',
  '[]',
  '{}',
];

export const tokensOf = (text: string): string[] => text.match(/'[^'\n]*'|"[^"\n]*"|\d+|\w+|\s+|./gsu) ?? [];

const classOf = (token: string): string => token[0].replace(/[a-z_]/i, 'a').replace(/\d/, '0');

/** A few changes to tokens. New ones come from `vocabulary`, mostly of the class of those that they replace. */
export function damageText(random: Random, text: string, vocabulary: readonly string[] = tokensOf(text)): string {
  const tokens = tokensOf(text);
  const alike = (token: string): string => {
    if (classOf(token) === '0') return random.pick(NUMBERS);
    const candidates = random.several(30, 30, () => random.pick(vocabulary));
    return candidates.find((other) => classOf(other) === classOf(token)) ?? token;
  };
  const places = [...tokens.keys()].filter((at) => tokens[at] !== ' ');
  for (const at of new Set(random.several(1, 3, () => random.pick(places)))) {
    const token = tokens[at];
    const stretch = () => tokens.slice(random.below(tokens.length)).slice(0, 1 + random.below(8));
    tokens[at] = random.chance(0.55)
      ? alike(token)
      : random.either(
          () => '',
          () => random.pick(['null', ...NUMBERS]),
          () => token + random.pick(MARKS),
          () => token.slice(0, random.below(token.length)) + random.pick(MARKS) + token.slice(-1),
          () => `${token} ${stretch().join('')}`,
          () => token.repeat(random.pick([2, 3, 3000])),
        );
  }
  return tokens.join('');
}
