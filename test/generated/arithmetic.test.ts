/** Generated code picks its width by the values that it meets, so each operation is tried at every size. */
import fc from 'fast-check';
import { Quern } from 'quern';
import { parseSchema } from '../../catalyst/parser/parse.ts';
import { propertyRuns } from '../support/properties.ts';

const quern = new Quern();
afterAll(() => quern.close());

interface ExactType {
  readonly sql: string;
  readonly scale: number;
  readonly min: bigint;
  readonly max: bigint;
}

const integer = (sql: string, bits: bigint): ExactType => ({
  sql,
  scale: 0,
  min: -(2n ** (bits - 1n)),
  max: 2n ** (bits - 1n) - 1n,
});

function decimal(precision: number, scale: number): ExactType {
  const max = 10n ** BigInt(precision) - 1n;
  return { sql: `DECIMAL(${precision},${scale})`, scale, min: -max, max };
}

const INTEGERS = [integer('TINYINT', 8n), integer('SMALLINT', 16n), integer('INT', 32n), integer('BIGINT', 64n)];

const decimals = fc
  .oneof(fc.constantFrom(9, 10, 18, 19, 20, 37, 38), fc.integer({ min: 1, max: 38 }))
  .chain((precision) => fc.nat(precision).map((scale) => decimal(precision, scale)));

/** Values of any length, and those next to a power of two or of ten. */
function valuesOf({ min, max }: ExactType): fc.Arbitrary<bigint> {
  const powers = fc.oneof(
    fc.constantFrom(0n, 7n, 15n, 31n, 32n, 63n, 64n, 126n).map((bits) => 2n ** bits),
    fc.tuple(fc.constantFrom(1n, 5n), fc.bigInt(0n, 38n)).map(([digit, zeros]) => digit * 10n ** zeros),
  );
  const edges = fc
    .tuple(powers, fc.constantFrom(1n, -1n), fc.bigInt(-1n, 1n))
    .map(([power, sign, step]) => sign * power + step);
  return fc
    .oneof(
      edges,
      powers.chain((most) => fc.bigInt(-most, most)),
      fc.bigInt(min, max),
    )
    .map((value) => (value < min ? min : value > max ? max : value));
}

/** A numerator and a denominator. */
type Ratio = readonly [bigint, bigint];

const abs = (value: bigint) => (value < 0n ? -value : value);

function roundHalfUp([top, bottom]: Ratio, scale: number): bigint {
  const size = (2n * abs(top) * 10n ** BigInt(scale) + abs(bottom)) / (2n * abs(bottom));
  return top < 0n === bottom < 0n ? size : -size;
}

const OPERATIONS: Record<string, (a: Ratio, b: Ratio) => Ratio> = {
  'a + b': ([p, q], [r, s]) => [p * s + r * q, q * s],
  'a - b': ([p, q], [r, s]) => [p * s - r * q, q * s],
  'a * b': ([p, q], [r, s]) => [p * r, q * s],
  'a / b': ([p, q], [r, s]) => [p * s, q * r],
  'a % b': ([p, q], [r, s]) => (r === 0n ? [0n, 0n] : [(p * s) % (r * q), q * s]),
  'a div b': ([p, q], [r, s]) => (r === 0n ? [0n, 0n] : [(p * s) / (r * q), 1n]),
  'CAST(a AS :b)': (a) => a,
};

async function check(operation: string, left: ExactType, right: ExactType, pairs: [bigint, bigint][]): Promise<void> {
  const rows = pairs.map(([a, b], id) => ({ id, a: `${a}e-${left.scale}`, b: `${b}e-${right.scale}` }));
  quern.createDataFrame(rows, parseSchema('id INT, a STRING, b STRING')).createOrReplaceTempView('cells');
  const read = (name: string, { sql, scale }: ExactType) =>
    `CAST(CAST(${name} AS DECIMAL(38,${scale})) AS ${sql}) ${name}`;
  await quern.execute('DROP VIEW IF EXISTS pairs');
  await quern.execute(`CACHE TABLE pairs AS SELECT id, ${read('a', left)}, ${read('b', right)} FROM cells`);
  const select = (where: string) =>
    quern.sql(`SELECT ${operation.replace(':b', right.sql)} FROM pairs WHERE ${where}`).collectValues();

  const [{ type }] = (await select('false')).schema;
  const result =
    type.kind === 'decimal'
      ? decimal(type.precision, type.scale)
      : INTEGERS.filter(({ sql }) => sql === type.kind.toUpperCase())[0];
  for (const [id, [a, b]] of pairs.entries()) {
    const exact = OPERATIONS[operation]([a, 10n ** BigInt(left.scale)], [b, 10n ** BigInt(right.scale)]);
    const rounded = exact[1] === 0n ? undefined : roundHalfUp(exact, result.scale);
    const outcome = await select(`id = ${id}`).then(
      ({ rows }) => BigInt(rows[0][0] as bigint),
      ({ code }) => code,
    );
    if (rounded === undefined) expect(outcome).toMatch(/_BY_ZERO$/);
    else if (rounded < result.min || rounded > result.max) expect(outcome).toMatch(/OVERFLOW|OUT_OF_RANGE/);
    else expect(outcome).toBe(rounded);
  }
}

function holdsFor(types: fc.Arbitrary<ExactType>, operation: string): Promise<void> {
  const cases = fc
    .tuple(types, types)
    .chain(([left, right]) =>
      fc.tuple(
        fc.constant(left),
        fc.constant(right),
        fc.array(fc.tuple(valuesOf(left), valuesOf(right)), { minLength: 1, maxLength: 5 }),
      ),
    );
  return fc.assert(
    fc.asyncProperty(cases, (operands) => check(operation, ...operands)),
    propertyRuns(25),
  );
}

test.each(Object.keys(OPERATIONS))('%s on decimals is exact or fails', (operation) => holdsFor(decimals, operation));

test.each(Object.keys(OPERATIONS).filter((operation) => operation !== 'a / b'))(
  '%s on integers is exact or fails',
  (operation) => holdsFor(fc.constantFrom(...INTEGERS), operation),
);
