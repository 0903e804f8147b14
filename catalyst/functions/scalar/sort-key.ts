/** Sort keys: byte strings that order as their values do, and of which none is a prefix of another. */
import { STORAGE_BOUNDS, storageOf, WIDTH } from '../../../core/storage.ts';
import { Binary, Bool, type DataType, isNested } from '../../../core/types.ts';
import type { I32, I64 } from '../../../core/wasm/binary.ts';
import type { Flag, Staged, Variable } from '../../../core/wasm/staged.ts';
import type { CallSite } from '../../codegen/call-site.ts';
import { endWords, normalizeReal } from '../../codegen/compare.ts';
import { sequenceElement, sequenceLength } from '../../codegen/sequence.ts';
import { type Bytes, formOf, type Real, type SqlValue } from '../../codegen/sql-value.ts';
import type { Whole } from '../../codegen/whole.ts';
import { type Expression, FALSE, literal, TRUE } from '../../expressions/expression.ts';
import { typedCall } from '../call.ts';
import { defineScalar } from '../definition.ts';
import { Any, arg } from '../signature.ts';

export interface SortOrder<E extends Expression = Expression> {
  readonly expression: E;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

const SIGN_BIT = 1n << 63n;
const EACH_BYTE = 0x0101_0101_0101_0101n;

/** A nested value of `n` bytes has a key of at most this many times `n`. */
const NESTED_GROWTH = 2;

function swapBytes(word: Staged<I64>): Staged<I64> {
  const swap = (value: Staged<I64>, mask: bigint, bits: number): Staged<I64> =>
    value.shrU(bits).and(mask).or(value.and(mask).shl(bits));
  return swap(swap(word, 0x00ff_00ff_00ff_00ffn, 8), 0x0000_ffff_0000_ffffn, 16).rotl(32);
}

/** The bits of a number, changed so that they order as it does when taken as unsigned. */
function orderedBits(value: Real): Staged<I64> {
  const bits = normalizeReal(value).f64Bits();
  return bits.xor(bits.shr(63).or(SIGN_BIT));
}

/** An integer that is never less for a greater value, which must not be nested. Values that differ may share one. */
export function rankOf({ type, payload }: SqlValue): Staged<I64> {
  switch (formOf(type)) {
    case 'flag':
      return (payload as Flag).extendU();
    case 'whole': {
      const whole = payload as Whole;
      const saturated = (): Staged<I64> => whole.top.shr(63).xor(STORAGE_BOUNDS.i64.max);
      return whole.outside(STORAGE_BOUNDS.i64)?.choose(saturated(), whole.low) ?? whole.low;
    }
    case 'real':
      return orderedBits(payload as Real).xor(SIGN_BIT);
    case 'bytes':
      return swapBytes(endWords(payload as Bytes)[0]).xor(SIGN_BIT);
  }
}

/** Appends the key of one value at `cursor`. Descending order inverts every bit. */
class KeyWriter {
  constructor(
    private readonly cursor: Variable<I32>,
    private readonly descending: boolean,
  ) {}

  value({ type, isNull, payload }: SqlValue, nullsFirst: boolean): void {
    const { g } = this.cursor;
    this.byte(isNull ? isNull.choose(g.i32(nullsFirst === this.descending ? 2 : 0), 1) : g.i32(1));
    g.unless(isNull, () => {
      const form = formOf(type);
      if (form === 'flag') this.byte(payload as Flag);
      else if (form === 'whole') this.whole(payload as Whole, WIDTH[storageOf(type) as 'i64']);
      else if (form === 'real') this.word(orderedBits(payload as Real), 8);
      else if (isNested(type)) this.nested(type, payload as Bytes);
      else this.text(payload as Bytes);
    });
  }

  private byte(value: Staged<I32>): void {
    this.cursor.g.store('u8', this.cursor, this.descending ? value.xor(-1) : value);
    this.cursor.increment();
  }

  /** The high `size` bytes of `word`, the most significant first. */
  private word(word: Staged<I64>, size: number): void {
    this.cursor.g.store('i64', this.cursor, swapBytes(this.descending ? word.xor(-1) : word));
    this.cursor.increment(size);
  }

  private whole(value: Whole, size: number): void {
    if (size > 8) this.word(value.top.xor(SIGN_BIT), 8);
    this.word(size > 8 ? value.low : value.low.shl(64 - 8 * size).xor(SIGN_BIT), Math.min(size, 8));
  }

  /** Ends with a 0; a 0 or 1 within is written as 1 and then itself plus one. */
  private text({ start, length }: Bytes): void {
    const { g } = this.cursor;
    const done = g.variable(g.i32(0));
    g.block((needsEscapes) =>
      g.while(
        () => done.ltU(length),
        () => {
          const size = length.sub(done).min(8);
          const word = g.load('i64', start.add(done));
          const lowBytes = word
            .sub(2n * EACH_BYTE)
            .and(word.xor(-1))
            .and(0x80n * EACH_BYTE);
          needsEscapes.jumpIf(lowBytes.countBits('ctz').wrap().ltU(size.shl(3)));
          g.store('i64', this.cursor, this.descending ? word.xor(-1) : word);
          this.cursor.increment(size);
          done.increment(size);
        },
      ),
    );
    g.repeat(length.sub(done), (i) => {
      const byte = g.variable(g.load('u8', start.add(done).add(i)));
      g.if(byte.ltU(2), () => {
        this.byte(g.i32(1));
        byte.increment();
      });
      this.byte(byte);
    });
    this.byte(g.i32(0));
  }

  /** NULL is the least element; an array's elements each follow a 1, and a 0 ends it. */
  private nested(type: DataType, sequence: Bytes): void {
    const { g } = this.cursor;
    const element = (index: Staged<I32>, elementType: DataType): void =>
      this.value(sequenceElement(sequence, index, elementType), !this.descending);
    if (type.kind === 'struct') {
      for (const [i, field] of type.fields.entries()) element(g.i32(i), field.type);
    } else if (type.kind === 'array') {
      g.repeat(sequenceLength(sequence), (index) => {
        this.byte(g.i32(1));
        element(index, type.element);
      });
      this.byte(g.i32(0));
    }
  }
}

function emitSortKey({ g, allocator, args, constants }: CallSite): Bytes {
  const values = args.filter((_, i) => i % 3 === 0);
  const room = values.reduce(
    (size, { type, payload }) =>
      formOf(type) === 'bytes' ? size.add((payload as Bytes).length.mul(NESTED_GROWTH)) : size,
    g.i32(17 * values.length),
  );
  const start = allocator.allocate(room);
  const cursor = g.variable(start);
  for (const [i, value] of values.entries()) {
    new KeyWriter(cursor, constants[3 * i + 1] === true).value(value, constants[3 * i + 2] === true);
  }
  return { start, length: cursor.sub(start) };
}

/** Takes a value, whether it descends and whether its NULLs come first, for each part of the key. */
export const sortKey = defineScalar({
  name: 'sort_key',
  signature: { args: [], rest: arg('parts', Any, { specialize: true }), returns: Binary },
  nulls: 'handle',
  safe: true,
  emit: emitSortKey,
});

export function sortKeyOf(orders: readonly SortOrder[]): Expression {
  const parts = orders.flatMap(({ expression, descending, nullsFirst }) => [
    expression,
    literal(descending, Bool),
    literal(nullsFirst, Bool),
  ]);
  return { ...typedCall('sort_key', Binary, ...parts), nullable: false };
}

/** The sort key of a value that is not NULL. */
export const orderedBytes = defineScalar({
  name: 'ordered_bytes',
  signature: { args: [], rest: arg('parts', Any, { specialize: true }), returns: Binary },
  emit: emitSortKey,
});

/** An expression that compares as `expression` does, by plain equality and order: a nested value's sort key. */
export const comparable = (expression: Expression): Expression =>
  isNested(expression.type) ? typedCall('ordered_bytes', Binary, expression, FALSE, TRUE) : expression;
