import fc from 'fast-check';
import { propertyRuns } from '../../test/support/properties.ts';
import * as types from '../types.ts';
import { decoderFor, ValueWriter } from './encoding.ts';
import type { Value } from './value.ts';

interface Typed {
  readonly type: types.DataType;
  readonly values: fc.Arbitrary<Value>;
}

const bigints = (most: bigint) => fc.bigInt({ min: -most, max: most });

const SCALARS: Typed[] = [
  { type: types.Bool, values: fc.boolean() },
  { type: types.TinyInt, values: fc.integer({ min: -128, max: 127 }) },
  { type: types.Int, values: fc.integer() },
  { type: types.Long, values: bigints(2n ** 63n - 1n) },
  { type: types.Float, values: fc.float() },
  { type: types.Double, values: fc.double() },
  { type: types.decimal(9, 2), values: bigints(10n ** 9n - 1n) },
  { type: types.decimal(38, 0), values: bigints(10n ** 38n - 1n) },
  { type: types.Text, values: fc.string({ unit: 'binary', maxLength: 200, size: 'max' }) },
  { type: types.Binary, values: fc.uint8Array() },
];

const orNull = ({ values }: Typed) => fc.option(values);

function typed(depth: number): fc.Arbitrary<Typed> {
  const scalar = fc.constantFrom(...SCALARS);
  if (depth === 0) return scalar;
  const inner = typed(depth - 1);
  return fc.oneof(
    scalar,
    inner.map((element) => ({ type: types.arrayOf(element.type), values: fc.array(orNull(element)) })),
    fc.tuple(scalar, inner).map(([key, item]) => ({
      type: types.mapOf(key.type, item.type),
      values: fc.array(fc.tuple(key.values, orNull(item))),
    })),
    fc.tuple(inner, inner).map(([a, b]) => ({
      type: types.structOf(types.schemaOf({ a: a.type, b: b.type })),
      values: fc.tuple(orNull(a), orNull(b)),
    })),
  );
}

test('a value of any type comes back from its bytes, wherever they start', () => {
  const cases = typed(3).chain(({ type, values }) => fc.tuple(fc.constant(type), values));
  const property = fc.property(cases, fc.nat(300), ([type, value], start) => {
    const writer = new ValueWriter();
    writer.advance(start);
    writer.write(type, value);
    expect(decoderFor(type)(writer, start, writer.length)).toEqual(value);
  });
  fc.assert(property, propertyRuns(300));
});
