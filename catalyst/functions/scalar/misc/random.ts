/** Functions of the partition and of the row's place in it. With a seed, they draw the numbers that Spark draws. */
import { defineError } from '../../../../core/errors.ts';
import { sparkHashesKernels } from '../../../../core/kernels/generated/spark-hashes.ts';
import { Binary, type DataType, Double, Float, Int, Long, Text } from '../../../../core/types.ts';
import { F64, type I64 } from '../../../../core/wasm/binary.ts';
import type { Staged } from '../../../../core/wasm/staged.ts';
import type { CallSite } from '../../../codegen/call-site.ts';
import { newPartitionState, OWN_STATE, PARTITION_STATE_SIZE } from '../../../codegen/partition-state.ts';
import { type Bytes, type Payload, present, type Real } from '../../../codegen/sql-value.ts';
import { Whole } from '../../../codegen/whole.ts';
import { castTo, unify } from '../../../expressions/coercion.ts';
import { type Expression, longLiteral } from '../../../expressions/expression.ts';
import { call } from '../../call.ts';
import { defineScalar, type ScalarFunction } from '../../definition.ts';
import { arg, Integral, Numeric, type Parameter, type TypeFamily } from '../../signature.ts';
import { allocateChecked } from '../text/bytes.ts';

/** A kernel over chunks supplies the state itself. Elsewhere there is one row, of partition 0. */
export const partitionState = defineScalar({
  name: 'partition_state',
  signature: { args: [arg('id', Long)], returns: Binary },
  safe: true,
  volatile: true,
  emit({ g, allocator }) {
    const length = g.i32(PARTITION_STATE_SIZE);
    const start = allocator.allocate(length);
    for (let offset = 0; offset < PARTITION_STATE_SIZE; offset += 8) g.store('i64', start, 0, offset);
    return { start, length };
  },
});

const partitionOf = ({ start }: Bytes): Staged<I64> => start.g.load('i32as64', start);

export const sparkPartitionId = defineScalar({
  name: 'spark_partition_id',
  signature: { args: [], coerce: () => [newPartitionState()], returns: Int },
  volatile: true,
  emit: (_, state: Bytes) => Whole.ofInt(partitionOf(state).wrap()),
  doc: 'The number of the partition that the row is in.',
  examples: [{ args: [], gives: 0 }],
});

const ROW_BITS = 33;

export const monotonicallyIncreasingId = defineScalar({
  name: 'monotonically_increasing_id',
  signature: { ...sparkPartitionId.signature, returns: Long },
  volatile: true,
  emit({ g }, state: Bytes) {
    const row = g.load('i64', state.start, OWN_STATE);
    g.store('i64', state.start, row.add(1), OWN_STATE);
    return Whole.of(partitionOf(state).shl(ROW_BITS).add(row));
  },
  doc: "A number that no other row has: the partition's number times 2^33, plus the row's place in it.",
  examples: [{ args: [], gives: 0 }],
});

/** The stream of random numbers of one call, in generated code. */
class Generator {
  constructor(
    readonly state: Bytes,
    private readonly seed: Whole,
  ) {}

  nextWord(): Staged<I64> {
    const { start } = this.state;
    const seed = this.seed.low.add(partitionOf(this.state));
    return start.g.call(sparkHashesKernels.import('nextRandom'), start.add(OWN_STATE), seed);
  }

  nextDouble(): Real {
    const high = this.nextWord().and(2 ** 26 - 1);
    return high
      .shl(27)
      .add(this.nextWord().and(2 ** 27 - 1))
      .i64ToF64()
      .mul(2 ** -53);
  }
}

const Seed: TypeFamily = {
  ...Integral,
  convert: (type) => (type.kind === 'string' ? undefined : Integral.convert(type)),
};
const seedParameter = arg('seed', Seed, { constant: true, optional: true });

function seedFrom(given: Expression | undefined): Expression {
  if (!given) return longLiteral(Math.floor(Math.random() * 2 ** 53));
  return given.nullable ? longLiteral(0) : castTo(given, Long);
}

/** A function that takes `args` and then a seed, which is picked when the query is analyzed if it is left out. */
function seeded(
  args: readonly Parameter[],
  returns: DataType,
  draw: (site: CallSite, generator: Generator, ...args: never[]) => Payload,
): Pick<ScalarFunction, 'signature' | 'volatile' | 'emit'> {
  return {
    signature: {
      args: [...args, seedParameter],
      coerce: (given) => [...given.slice(0, args.length), seedFrom(given[args.length]), newPartitionState()],
      returns,
    },
    volatile: true,
    emit(site, ...given: never[]) {
      const [seed, state] = given.slice(args.length);
      return draw(site, new Generator(state, seed), ...given);
    },
  };
}

export const rand = defineScalar({
  name: 'rand',
  aliases: ['random'],
  ...seeded([], Double, (_, generator) => generator.nextDouble()),
  doc: 'A random number from 0 up to, but not including, 1.',
  examples: [{ args: [0], gives: 0.7604953758285915 }],
});

const [SPARE, HAS_SPARE] = [OWN_STATE + 8, OWN_STATE + 16];

/** Marsaglia's polar method, which gives two numbers at a time. */
function nextGaussian({ g }: CallSite, generator: Generator): Real {
  const { start } = generator.state;
  const hasSpare = g.load('u8', start, HAS_SPARE);
  const result = g.variable(g.load('f64', start, SPARE));
  g.store('u8', start, hasSpare.not(), HAS_SPARE);
  g.if(hasSpare.not(), () =>
    g.loop((again) => {
      const [x, y] = [generator.nextDouble().mul(2).sub(1), generator.nextDouble().mul(2).sub(1)];
      const square = x.mul(x).add(y.mul(y));
      again.jumpIf(square.ge(1).or(square.eq(0)));
      const log = g.call({ params: [F64], result: F64, implementation: Math.log }, square);
      const factor = log.mul(-2).div(square).math('sqrt');
      result.set(x.mul(factor));
      g.store('f64', start, y.mul(factor), SPARE);
    }),
  );
  return result;
}

export const randn = defineScalar({
  name: 'randn',
  ...seeded([], Double, nextGaussian),
  doc: 'A random number from the standard normal distribution.',
  examples: [{ args: [0], gives: 1.6034991609278433 }],
});

export const uniform = defineScalar({
  name: 'uniform',
  signature: {
    args: [arg('min', Numeric, { constant: true }), arg('max', Numeric, { constant: true }), seedParameter],
  },
  rewrite([min, max, ...seed]) {
    const [low, high] = [castTo(min, Double), castTo(max, Double)];
    const drawn = call('+', low, call('*', call('-', high, low), call('rand', ...seed)));
    const kinds = [min.type.kind, max.type.kind];
    const isFloat = kinds.includes('float') && !kinds.includes('double');
    return castTo(drawn, isFloat ? Float : unify('uniform', [min, max])[0].type);
  },
  doc: 'A random number from `min` up to `max`, of their type.',
  examples: [{ args: [10, 20, 0], gives: 17 }],
});

const negativeLength = defineError('INVALID_PARAMETER_VALUE.LENGTH', () => 'The length of `randstr` is negative.');

const LETTERS_AND_DIGITS = 62;

export const randstr = defineScalar({
  name: 'randstr',
  ...seeded([arg('length', Int, { constant: true })], Text, (site, generator, length: Whole) => {
    const { g } = site;
    site.failIf(length.isNegative(), () => negativeLength({}));
    const text = allocateChecked(site, length.low);
    g.repeat(text.length, (i) => {
      const signed = generator.nextWord().wrap().rem(LETTERS_AND_DIGITS);
      const pick = signed.max(signed.mul(-1));
      // The digits, then the small letters, then the capitals.
      const offset = pick.lt(10).choose(g.i32(48), pick.lt(36).choose(g.i32(97 - 10), 65 - 36));
      g.store('u8', text.start.add(i), pick.add(offset));
    });
    return text;
  }),
  doc: 'Random text of `length` letters and digits.',
  examples: [{ args: [3, 0], gives: 'ceV' }],
});

/** Version 4, variant 1. */
function formatUuid(high: bigint, low: bigint): string {
  const bits = (BigInt.asUintN(64, high) << 64n) | BigInt.asUintN(64, low);
  const marked = (bits & ~((0xfn << 76n) | (3n << 62n))) | (4n << 76n) | (2n << 62n);
  return marked
    .toString(16)
    .padStart(32, '0')
    .replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

export const uuid = defineScalar({
  name: 'uuid',
  ...seeded([], Text, (site, generator) => {
    const halves = [generator.nextWord(), generator.nextWord()].map((word) => present(Long, Whole.of(word)));
    return site.host(formatUuid, halves).payload;
  }),
  doc: 'A random UUID. It is unique, but not secret: one value gives away the next.',
  examples: [{ args: [0], gives: '059db754-1f0a-4f4c-9efb-363d5dfe2d4c' }],
});
