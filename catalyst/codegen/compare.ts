/** Equality, order and hashing of payloads. NaN equals itself and is the greatest number, and -0 equals 0. */

import { bytesKernels } from '../../core/kernels/generated/bytes.ts';
import { containsType, type DataType, isFloating, isNested } from '../../core/types.ts';
import { I32, I64, type NumberType } from '../../core/wasm/binary.ts';
import type { Flag, Staged } from '../../core/wasm/staged.ts';
import { forEachPosition, sequenceElement, sequenceLength } from './sequence.ts';
import { anyFlag, type Bytes, formOf, type Payload, type Real, type SqlValue } from './sql-value.ts';
import type { Whole } from './whole.ts';

export const GOLDEN_RATIO = 0x9e37_79b9_7f4a_7c15n;
const NULL_HASH = 0x2545_f491_4f6c_dd1dn;

export const isNan = (value: Real): Flag => value.ne(value);

/** One zero and one NaN, so that equal numbers have equal bits. */
export const normalizeReal = (value: Real): Real => isNan(value).choose(value.g.f64(Number.NaN), value.add(0));

/** A string's first and last eight bytes, which are all of it up to a length of 16. They are read without a branch. */
export function endWords({ start, length }: Bytes): [Staged<I64>, Staged<I64>] {
  const { g } = start;
  const isShort = length.ltU(8);
  const mask = isShort.choose(g.i64(1).shl(length.shl(3).extendU()).sub(1), -1);
  const last = isShort.choose(start, start.add(length).sub(8));
  return [g.load('i64', start).and(mask), g.load('i64', last).and(mask)];
}

/** Visits the offsets of the words between a string's first and last. */
function forEachMiddleWord(length: Staged<I32>, visit: (offset: Staged<I32>) => void): void {
  const offset = length.g.variable(length.g.i32(8));
  length.g.while(
    () => offset.add(8).ltU(length),
    () => {
      visit(offset);
      offset.increment(8);
    },
  );
}

/** It makes no call, since a call anywhere in a loop makes V8 keep that loop's values out of registers. */
export function equalBytes(a: Bytes, b: Bytes): Flag {
  const { g } = a.start;
  const [ours, theirs] = [endWords(a), endWords(b)];
  const difference = g.variable(ours[0].xor(theirs[0]).or(ours[1].xor(theirs[1])).or(a.length.xor(b.length).extendU()));
  forEachMiddleWord(difference.not().choose(a.length, 0), (offset) =>
    difference.set(difference.or(g.load('i64', a.start.add(offset)).xor(g.load('i64', b.start.add(offset))))),
  );
  return difference.not();
}

/** Two such values can be equal although their bytes differ. */
const holdsReals = (type: DataType): boolean => containsType(type, isFloating);

function equalParts(type: DataType, a: Bytes, b: Bytes): Flag {
  const { g } = a.start;
  const same = g.variable(g.i32(0));
  g.block((differs) => {
    differs.jumpIf(sequenceLength(a).ne(sequenceLength(b)));
    forEachPosition(a, type, (index, partType) =>
      differs.jumpIf(notDistinct(sequenceElement(a, index, partType), sequenceElement(b, index, partType)).not()),
    );
    same.set(1);
  });
  return same;
}

export function equal(type: DataType, a: Payload, b: Payload): Flag {
  switch (formOf(type)) {
    case 'flag':
      return (a as Flag).eq(b as Flag);
    case 'whole':
      return (a as Whole).eq(b as Whole);
    case 'real':
      return (a as Real).eq(b as Real).or(isNan(a as Real).and(isNan(b as Real)));
    case 'bytes':
      return holdsReals(type) ? equalParts(type, a as Bytes, b as Bytes) : equalBytes(a as Bytes, b as Bytes);
  }
}

/** Nested values do not order by their bytes; compare their sort keys. */
export function less(type: DataType, a: Payload, b: Payload): Flag {
  switch (formOf(type)) {
    case 'flag':
      return (a as Flag).ltU(b as Flag);
    case 'whole':
      return (a as Whole).lt(b as Whole);
    case 'real':
      return (a as Real)
        .ge(b as Real)
        .or(isNan(a as Real))
        .not();
    case 'bytes': {
      const [left, right] = [a as Bytes, b as Bytes];
      return left.start.g
        .call(bytesKernels.import('compareBytes'), left.start, left.length, right.start, right.length)
        .lt(0);
    }
  }
}

/** The payload of a NULL must not be read as a sequence, so it gives 0. */
function unlessNull<T extends NumberType>(values: readonly SqlValue[], type: T, read: () => Staged<T>): Staged<T> {
  const isNull = anyFlag(values.map((value) => value.isNull));
  return isNull ? isNull.g.branch(type, isNull, () => 0, read) : read();
}

/** Equal, or both NULL. */
export function notDistinct(a: SqlValue, b: SqlValue): Flag {
  const same = isNested(a.type)
    ? unlessNull([a, b], I32, () => equal(a.type, a.payload, b.payload))
    : equal(a.type, a.payload, b.payload);
  if (a.isNull && b.isNull) return a.isNull.eq(b.isNull).and(a.isNull.or(same));
  const isNull = a.isNull ?? b.isNull;
  return isNull ? same.and(isNull.not()) : same;
}

/** Spreads every bit of `word` over the high bits of the result. */
export const mix = (word: Staged<I64>): Staged<I64> => word.xor(word.shrU(32)).mul(GOLDEN_RATIO);

/** A secret odd number. Nobody can choose keys whose hashes collide without knowing it. */
export type Salt = Staged<I64> | undefined;

/** One `mix` passes some differences between words on unchanged, whatever the salt. */
export const stir = (word: Staged<I64>, salt: Salt): Staged<I64> =>
  salt ? mix(mix(mix(word.xor(salt)).add(salt))) : mix(word);

function bytesWord(bytes: Bytes, salt: Salt): Staged<I64> {
  const { g } = bytes.start;
  const [first, last] = endWords(bytes);
  const hash = g.variable(stir(first, salt).add(bytes.length.extendU()));
  forEachMiddleWord(bytes.length, (offset) => hash.set(stir(hash.xor(g.load('i64', bytes.start.add(offset))), salt)));
  return stir(hash, salt).xor(last);
}

function partsWord(type: DataType, sequence: Bytes, salt: Salt): Staged<I64> {
  const hash = sequence.start.g.variable(sequenceLength(sequence).extendU());
  forEachPosition(sequence, type, (index, partType) =>
    hash.set(stir(hash.xor(keyWord([sequenceElement(sequence, index, partType)], salt)), salt)),
  );
  return hash;
}

function payloadWord(value: SqlValue, salt: Salt): Staged<I64> {
  const { type, payload } = value;
  switch (formOf(type)) {
    case 'flag':
      return (payload as Flag).extendU();
    case 'whole': {
      const { low, high } = payload as Whole;
      return high ? low.xor(high.sub(low.shr(63)).mul(salt ?? GOLDEN_RATIO)) : low;
    }
    case 'real':
      return normalizeReal(payload as Real).f64Bits();
    case 'bytes':
      return holdsReals(type)
        ? unlessNull([value], I64, () => partsWord(type, payload as Bytes, salt))
        : bytesWord(payload as Bytes, salt);
  }
}

/**
 * A word that equal keys share however they are stored. For one integer key it is the integer itself, so `mix` it
 * before taking bits.
 */
export function keyWord(keys: readonly SqlValue[], salt?: Salt): Staged<I64> {
  return keys
    .map((key) => {
      const word = payloadWord(key, salt);
      return key.isNull ? key.isNull.choose(salt ?? word.g.i64(NULL_HASH), word) : word;
    })
    .reduce((combined, word) => stir(combined, salt).xor(word));
}
