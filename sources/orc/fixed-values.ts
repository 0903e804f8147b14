import {
  boundsOf,
  type DecimalType,
  daysFromCivil,
  type FixedStorage,
  MICROS_PER_DAY,
  MICROS_PER_SECOND,
  Region,
  rescale,
  storageOf,
  TimeZone,
  WIDTH,
} from '../../core/connector/index.ts';
import { orcKernels } from '../../core/kernels/generated/orc.ts';
import { ByteReader } from '../binary/byte-reader.ts';
import { check } from '../files/errors.ts';
import { rebaseDays, rebaseMicros } from '../parquet/legacy-calendar.ts';
import type { ColumnStreams } from './column-streams.ts';
import type { OrcColumn } from './schema.ts';

/** Gives the address of the next values that are not NULL, at the full width of their type. */
export type FixedReader = (count: number) => number;

const OUT_OF_RANGE = 'a value is outside the range of its type';
const EPOCH = BigInt(daysFromCivil(2015, 1, 1)) * MICROS_PER_DAY;
const MAX_STORED_SCALE = 76n;
const LONGEST_DECIMAL = 19;
const SIGNED = { isSigned: true };

function decimalReader(type: DecimalType, streams: ColumnStreams): FixedReader {
  const { min, max } = boundsOf(type);
  const [digits, scales] = [streams.varints(), streams.integers('secondary', SIGNED)];
  const { raiseScales, narrow } = orcKernels();
  const out = new Region(streams.arena);
  return (count) => {
    const [values, address] = [digits.read(count), out.reserve(8 * count)];
    check(raiseScales(values, scales.read(count), count, BigInt(type.scale)), OUT_OF_RANGE);
    check(narrow(address, values, count, 8, min, max), OUT_OF_RANGE);
    return address;
  };
}

function wideDecimalReader(type: DecimalType, streams: ColumnStreams): FixedReader {
  const { min, max } = boundsOf(type);
  const [digits, scales] = [streams.bytes('data'), streams.integers('secondary', SIGNED)];
  const { heap } = streams.arena;
  const out = new Region(streams.arena);
  const varint = new ByteReader(new Uint8Array(LONGEST_DECIMAL));
  return (count) => {
    const [scalesAt, address] = [scales.read(count), out.reserve(16 * count)];
    for (let row = 0; row < count; row++) {
      for (let i = 0; i === 0 || varint.bytes[i - 1] > 127; i++) varint.bytes[i] = digits.byte();
      varint.at = 0;
      const scale = heap.view.getBigInt64(scalesAt + 8 * row, true);
      check(scale >= -MAX_STORED_SCALE && scale <= MAX_STORED_SCALE, OUT_OF_RANGE);
      const value = rescale(varint.bigZigzag(), Number(scale), type.scale);
      check(value >= min && value <= max, OUT_OF_RANGE);
      heap.view.setBigInt64(address + 16 * row, value, true);
      heap.view.setBigInt64(address + 16 * row + 8, value >> 64n, true);
    }
    return address;
  };
}

/** Seconds count from the start of 2015 on the writer's clock. */
function timestampReader({ kind }: OrcColumn, streams: ColumnStreams): FixedReader {
  const [seconds, fractions] = [streams.integers('data', SIGNED), streams.integers('secondary', { isSigned: false })];
  const zone = TimeZone.of(kind === 'instant' ? 'UTC' : streams.stripe.writerZone);
  const epoch = zone.toInstant(EPOCH) / MICROS_PER_SECOND;
  return (count) => {
    const address = seconds.read(count);
    orcKernels().joinTimestamps(address, fractions.read(count), count, epoch);
    if (!streams.stripe.stripe.orc.isJulian) return address;
    const values = new BigInt64Array(streams.arena.heap.buffer, address, count);
    for (let i = 0; i < count; i++) if (values[i] < 0n) values[i] = rebaseMicros(values[i], zone);
    return address;
  };
}

function integerReader({ kind, type }: OrcColumn, streams: ColumnStreams): FixedReader {
  const [integers, width] = [streams.integers('data', SIGNED), WIDTH[storageOf(type) as FixedStorage]];
  if (width === 8) return (count) => integers.read(count);
  const { min, max } = boundsOf(type);
  const out = new Region(streams.arena);
  return (count) => {
    const [values, address] = [integers.read(count), out.reserve(width * count)];
    check(orcKernels().narrow(address, values, count, width, min, max), OUT_OF_RANGE);
    if (kind !== 'date' || !streams.stripe.stripe.orc.isJulian) return address;
    const days = new Int32Array(streams.arena.heap.buffer, address, count);
    for (let i = 0; i < count; i++) days[i] = rebaseDays(days[i]);
    return address;
  };
}

function floatReader(width: number, streams: ColumnStreams): FixedReader {
  const [data, aligned] = [streams.bytes('data'), new Region(streams.arena)];
  return (count) => {
    const [values, address] = [data.take(width * count), aligned.reserve(width * count)];
    streams.arena.heap.move(address, values, width * count);
    return address;
  };
}

export function fixedReader(column: OrcColumn, streams: ColumnStreams): FixedReader {
  const { kind, type } = column;
  if (type.kind === 'decimal') return (storageOf(type) === 'i64' ? decimalReader : wideDecimalReader)(type, streams);
  if (kind === 'timestamp' || kind === 'instant') return timestampReader(column, streams);
  if (kind === 'float' || kind === 'double') return floatReader(kind === 'float' ? 4 : 8, streams);
  if (kind !== 'boolean' && kind !== 'byte') return integerReader(column, streams);
  const runs = streams.runs({ isBits: kind === 'boolean' });
  return (count) => runs.read(count);
}
