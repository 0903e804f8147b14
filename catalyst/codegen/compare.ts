/** Equality, order and hashing of payloads. NaN equals itself and is the greatest number, and -0 equals 0. */
import { bytesKernels } from '../../core/kernels/generated/bytes.ts';
import type { DataType } from '../../core/types.ts';
import type { I32, I64 } from '../../core/wasm/binary.ts';
import type { Address, Flag, Staged } from '../../core/wasm/staged.ts';
import { type Bytes, formOf, type Payload, type Real, type SqlValue } from './sql-value.ts';
import type { Whole } from './whole.ts';

export const GOLDEN_RATIO = 0x9e37_79b9_7f4a_7c15n;
const NULL_HASH = 0x2545_f491_4f6c_dd1dn;

export const isNan = (value: Real): Flag => value.ne(value);

/** One zero and one NaN, so that equal numbers have equal bits. */
export const normalizeReal = (value: Real): Real => isNan(value).choose(value.g.f64(Number.NaN), value.add(0));

/** The first `length` bytes at `address`, where `length` is under 8. */
function shortWord(address: Address, length: Staged<I32>): Staged<I64> {
  const { g } = address;
  return g.load('i64', address).and(g.i64(1).shl(length.shl(3).extendU()).sub(1));
}

/** It makes no call, since a call anywhere in a loop makes V8 keep that loop's values out of registers. */
export function equalBytes(a: Bytes, b: Bytes): Flag {
  const { g } = a.start;
  const same = g.variable(g.i32(0));
  g.block((differs) => {
    differs.jumpIf(a.length.ne(b.length));
    const [at, tail] = [g.variable(g.i32(0)), a.length.and(-8)];
    g.while(
      () => at.ltU(tail),
      () => {
        differs.jumpIf(g.load('i64', a.start.add(at)).ne(g.load('i64', b.start.add(at))));
        at.increment(8);
      },
    );
    same.set(shortWord(a.start.add(tail), a.length.and(7)).eq(shortWord(b.start.add(tail), a.length.and(7))));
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
      return equalBytes(a as Bytes, b as Bytes);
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

/** Equal, or both NULL. */
export function notDistinct(a: SqlValue, b: SqlValue): Flag {
  const same = equal(a.type, a.payload, b.payload);
  if (a.isNull && b.isNull) return a.isNull.eq(b.isNull).and(a.isNull.or(same));
  const isNull = a.isNull ?? b.isNull;
  return isNull ? same.and(isNull.not()) : same;
}

/** Spreads every bit of `word` over the high bits of the result. */
export const mix = (word: Staged<I64>): Staged<I64> => word.xor(word.shrU(32)).mul(GOLDEN_RATIO);

function bytesWord({ start, length }: Bytes): Staged<I64> {
  const { g } = start;
  const hash = g.variable(length.extendU().mul(GOLDEN_RATIO));
  const at = g.variable(start);
  const tail = start.add(length.and(-8));
  g.while(
    () => at.ltU(tail),
    () => {
      hash.set(mix(hash.xor(g.load('i64', at))));
      at.increment(8);
    },
  );
  return mix(hash.xor(shortWord(tail, length.and(7))));
}

function payloadWord({ type, payload }: SqlValue): Staged<I64> {
  switch (formOf(type)) {
    case 'flag':
      return (payload as Flag).extendU();
    case 'whole': {
      const { low, high } = payload as Whole;
      return high ? low.xor(high.sub(low.shr(63)).mul(GOLDEN_RATIO)) : low;
    }
    case 'real':
      return normalizeReal(payload as Real).f64Bits();
    case 'bytes':
      return bytesWord(payload as Bytes);
  }
}

/**
 * A word that equal keys share however they are stored. For one integer key it is the integer itself, so `mix` it
 * before taking bits.
 */
export function keyWord(keys: readonly SqlValue[]): Staged<I64> {
  return keys
    .map((key) => {
      const word = payloadWord(key);
      return key.isNull ? key.isNull.choose(word.g.i64(NULL_HASH), word) : word;
    })
    .reduce((combined, word) => mix(combined).xor(word));
}
