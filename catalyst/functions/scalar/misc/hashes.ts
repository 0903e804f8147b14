import { defineError } from '../../../../core/errors.ts';
import { sparkHashesKernels } from '../../../../core/kernels/generated/spark-hashes.ts';
import { boundsOf } from '../../../../core/storage.ts';
import { Binary, containsType, type DataType, Int, Long, Text } from '../../../../core/types.ts';
import { CALENDAR_INTERVAL_PARTS, isBigintType } from '../../../../core/values/value.ts';
import type { I32, I64 } from '../../../../core/wasm/binary.ts';
import type { Flag, Staged } from '../../../../core/wasm/staged.ts';
import type { CallSite } from '../../../codegen/call-site.ts';
import { sequenceElement, sequenceLength } from '../../../codegen/sequence.ts';
import { type Bytes, formOf, present, type Real, type SqlValue } from '../../../codegen/sql-value.ts';
import { Whole } from '../../../codegen/whole.ts';
import { defineScalar, type ScalarFunction } from '../../definition.ts';
import { Any, arg } from '../../signature.ts';

const SEED = 42;
const WIDEST_COMPACT_DECIMAL = 18;

/** The shortest big-endian two's complement bytes, as Java's `BigInteger` gives. */
function bigIntegerBytes(value: bigint): Uint8Array {
  let size = 1;
  while (BigInt.asIntN(8 * size, value) !== value) size++;
  return Buffer.from(
    BigInt.asUintN(8 * size, value)
      .toString(16)
      .padStart(2 * size, '0'),
    'hex',
  );
}

/** Each value that is not NULL is hashed with the hash so far as its seed. */
function emitHash(site: CallSite, algorithm: 'murmur' | 'xx'): Whole {
  const { g } = site;
  const hash = g.variable(g.i64(SEED));
  const mix = (form: 'Int' | 'Long' | 'Bytes', ...operands: (Staged<I32> | Staged<I64>)[]): void =>
    hash.set(g.call(sparkHashesKernels.import(`${algorithm}${form}`), ...operands, hash));

  const addReal = (type: DataType, value: Real): void => {
    const normal = value.eq(value).choose(value.add(0), Number.NaN);
    if (type.kind === 'float') mix('Int', normal.f32Bits());
    else mix('Long', normal.f64Bits());
  };
  const addWhole = (type: DataType, value: Whole): void => {
    const isWide = type.kind === 'decimal' && type.precision > WIDEST_COMPACT_DECIMAL;
    if (isWide) addBytes(Binary, site.host(bigIntegerBytes, [present(type, value)], Binary).payload as Bytes);
    else if (isBigintType(type)) mix('Long', value.low);
    else mix('Int', value.int);
  };
  const addBytes = (type: DataType, bytes: Bytes): void => {
    if (type.kind === 'array') {
      g.repeat(sequenceLength(bytes), (i) => add(sequenceElement(bytes, i, type.element)));
    } else if (type.kind === 'struct') {
      for (const [i, field] of type.fields.entries()) add(sequenceElement(bytes, g.i32(i), field.type));
    } else if (type.kind === 'interval') {
      for (const i of [2, 1, 0]) add(sequenceElement(bytes, g.i32(i), CALENDAR_INTERVAL_PARTS.fields[i].type));
    } else {
      mix('Bytes', bytes.start, bytes.length);
    }
  };
  const add = ({ type, isNull, payload }: SqlValue): void =>
    g.unless(
      isNull,
      {
        flag: () => mix('Int', payload as Flag),
        real: () => addReal(type, payload as Real),
        whole: () => addWhole(type, payload as Whole),
        bytes: () => addBytes(type, payload as Bytes),
      }[formOf(type)],
    );

  site.args.forEach(add);
  return Whole.of(hash, boundsOf(site.type));
}

const mapNotHashable = defineError(
  'DATATYPE_MISMATCH.HASH_MAP_TYPE',
  (p: { name: string }) =>
    `\`${p.name}\` takes no maps, since equal maps may differ in order. Hash their sorted entries.`,
);

const hashOfValues = (algorithm: 'murmur' | 'xx', returns: DataType): Omit<ScalarFunction, 'kind' | 'name'> => ({
  signature: {
    args: [arg('value', Any)],
    rest: arg('values', Any),
    coerce(args, name) {
      if (args.some(({ type }) => containsType(type, ({ kind }) => kind === 'map'))) throw mapNotHashable({ name });
      return args;
    },
    returns,
  },
  nulls: 'handle',
  nullable: false,
  safe: true,
  emit: (site) => emitHash(site, algorithm),
});

export const hash = defineScalar({
  name: 'hash',
  ...hashOfValues('murmur', Int),
  doc: "The 32-bit Murmur3 hash of the arguments, equal to Spark's.",
  examples: [{ args: [1], gives: -559580957 }],
});

export const xxhash64 = defineScalar({
  name: 'xxhash64',
  ...hashOfValues('xx', Long),
  doc: "The 64-bit xxHash of the arguments, equal to Spark's.",
  examples: [{ args: [null], gives: 42 }],
});

const digest = (algorithm: string, bytes: Uint8Array): string =>
  process.getBuiltinModule('node:crypto').hash(algorithm, bytes);

const ofBytes = { args: [arg('bytes', Binary)], returns: Text };

export const md5 = defineScalar({
  name: 'md5',
  signature: ofBytes,
  safe: true,
  impl: (bytes: Uint8Array) => digest('md5', bytes),
  doc: 'The MD5 digest of `bytes`, in hexadecimal.',
  examples: [{ args: ['abc'], gives: '900150983cd24fb0d6963f7d28e17f72' }],
});

export const sha1 = defineScalar({
  name: 'sha1',
  aliases: ['sha'],
  signature: ofBytes,
  safe: true,
  impl: (bytes: Uint8Array) => digest('sha1', bytes),
  doc: 'The SHA-1 digest of `bytes`, in hexadecimal.',
  examples: [{ args: ['abc'], gives: 'a9993e364706816aba3e25717850c26c9cd0d89d' }],
});

export const sha2 = defineScalar({
  name: 'sha2',
  signature: { args: [arg('bytes', Binary), arg('bits', Int)], returns: Text },
  nullable: true,
  safe: true,
  impl: (bytes: Uint8Array, bits: number) =>
    [0, 224, 256, 384, 512].includes(bits) ? digest(`sha${bits || 256}`, bytes) : null,
  doc: 'The SHA-2 digest of `bytes`, in hexadecimal. `bits` is 224, 256 (or 0), 384 or 512; any other gives NULL.',
  examples: [{ args: ['abc', 224], gives: '23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7' }],
});

export const crc32 = defineScalar({
  name: 'crc32',
  signature: { ...ofBytes, returns: Long },
  safe: true,
  impl: (bytes: Uint8Array) => BigInt(process.getBuiltinModule('node:zlib').crc32(bytes)),
  doc: 'The CRC-32 checksum of `bytes`.',
  examples: [{ args: ['123456789'], gives: 3421780262 }],
});
