/** Casts to and from text. Generated code takes the plain spellings, and leaves the others to JavaScript. */
import { boundsOf } from '../../../core/storage.ts';
import { type DataType, isIntegral, isTimestamp } from '../../../core/types.ts';
import { MICROS_PER_DAY } from '../../../core/values/calendar.ts';
import { formatValue } from '../../../core/values/text.ts';
import type { Value } from '../../../core/values/value.ts';
import type { Label } from '../../../core/wasm/gen.ts';
import type { Flag } from '../../../core/wasm/staged.ts';
import { floorDivide } from '../../codegen/calendar.ts';
import type { CallSite } from '../../codegen/call-site.ts';
import { type Layout, plainLayout } from '../../codegen/datetime-layout.ts';
import { readLayout, type WrittenTime } from '../../codegen/datetime-reading.ts';
import { writeLayout } from '../../codegen/datetime-writing.ts';
import { LONGEST_STEP, readDecimal, stagedPowerOfTen, writeDecimal } from '../../codegen/decimals.ts';
import { type Bytes, type Payload, present, type Real, type SqlValue, SqlVariable } from '../../codegen/sql-value.ts';
import { Whole } from '../../codegen/whole.ts';
import { shiftByZone } from '../../codegen/zones.ts';
import { textParser } from './cast-text.ts';
import { scaleOf } from './decimal-types.ts';

type Plain<From, To> = (site: CallSite, value: From, unusual: Label) => To;

const DATE = 'yyyy-MM-dd';
const TIMESTAMP = `${DATE} HH:mm:ss`;

function withoutTrailingZeros({ start, length }: Bytes): Bytes {
  const { g } = start;
  const kept = g.variable(length);
  g.while(
    () => g.load('u8', start.add(kept).sub(1)).eq(0x30),
    () => kept.increment(-1),
  );
  return { start, length: kept };
}

const endsInPoint = ({ start, length }: Bytes): Flag => start.g.load('u8', start.add(length).sub(1)).eq(0x2e);

/** Up to 15 digits always identify a double, so if these give it back, they are its shortest. */
const writeDouble: Plain<Real, Bytes> = (site, value, unusual) => {
  const unscaled = value.mul(1e8).math('nearest');
  const magnitude = value.math('abs');
  unusual.jumpIf(unscaled.div(1e8).eq(value).and(magnitude.ge(1e-3)).and(magnitude.lt(1e7)).not());
  const text = withoutTrailingZeros(writeDecimal(site.allocator, unscaled.f64ToI64(), 8));
  return { ...text, length: text.length.add(endsInPoint(text)) };
};

const writeExact: Plain<Whole, Bytes> = (site, value, unusual) =>
  writeDecimal(site.allocator, value.narrow(unusual).low, scaleOf(site.argTypes[0]));

const writeDate: Plain<Whole, Bytes> = (site, _days, unusual) => writeLayout(site, plainLayout(DATE), unusual);

/** The fraction is written whole, and then loses its trailing zeros. */
const writeTimestamp: Plain<Whole, Bytes> = (site, _micros, unusual) => {
  const text = withoutTrailingZeros(writeLayout(site, plainLayout(`${TIMESTAMP}.SSSSSS`), unusual));
  return { ...text, length: text.length.sub(endsInPoint(text)) };
};

export function plainWriter(from: DataType): Plain<never, Bytes> | undefined {
  if (from.kind === 'double') return writeDouble;
  if (isIntegral(from) || from.kind === 'decimal') return writeExact;
  return from.kind === 'date' ? writeDate : isTimestamp(from) ? writeTimestamp : undefined;
}

export function castToText(site: CallSite, value: Payload): Payload {
  const [from] = site.argTypes;
  const format = (exact: Value): string => formatValue(exact, from, site.zone);
  const write = plainWriter(from);
  return write ? site.usually((unusual) => write(site, value as never, unusual), format) : site.host(format).payload;
}

const readExact: Plain<Bytes, Whole> = (site, text, unusual) => {
  const { unscaled, scale } = readDecimal(text, unusual);
  const missingDigits = site.g.i32(scaleOf(site.type)).sub(scale);
  unusual.jumpIf(missingDigits.gtU(LONGEST_STEP));
  const value = scaleOf(site.type) === 0 ? unscaled : unscaled.mul(Whole.of(stagedPowerOfTen(missingDigits)), unusual);
  return value.within(boundsOf(site.type), unusual);
};

/** The digits and the power of ten are both exact doubles, so their quotient is correctly rounded. */
const readDouble: Plain<Bytes, Real> = (site, text, unusual) => {
  const { unscaled, scale } = readDecimal(text, unusual);
  const magnitude = unscaled.low.i64ToF64().math('abs');
  unusual.jumpIf(magnitude.ge(2 ** 53));
  const value = magnitude.div(stagedPowerOfTen(scale).i64ToF64());
  return site.g.load('u8', text.start).eq(0x2d).choose(value.math('neg'), value);
};

/** A time of the years 0 to 9999 as the call's result, which is a date or timestamp. */
export function fromWritten(site: CallSite, { local, offset }: WrittenTime): Whole {
  const bounds = boundsOf(site.type);
  if (site.type.kind === 'date') return Whole.of(floorDivide(local, MICROS_PER_DAY), bounds);
  if (site.type.kind !== 'timestamp') return Whole.of(local);
  return offset ? Whole.of(local.sub(offset)) : shiftByZone(site, Whole.of(local), 'toInstant').assume(bounds);
}

/** Reads the call's result in the first of the layouts that fits. */
export function readDatetime(site: CallSite, layouts: readonly Layout[], text: Bytes, unusual: Label): Whole {
  const { g } = site;
  const result = new SqlVariable(g, site.type);
  g.block((done) => {
    for (const layout of layouts) {
      g.block((mismatch) => {
        const written = readLayout(layout, text, mismatch);
        // What an offset means for a type with no zone depends on the function.
        if (written.offset && site.type.kind !== 'timestamp') mismatch.jump();
        result.set(present(site.type, fromWritten(site, written)));
        done.jump();
      });
    }
    unusual.jump();
  });
  return result.get().payload as Whole;
}

const readDate: Plain<Bytes, Whole> = (site, text, unusual) => readDatetime(site, [plainLayout(DATE)], text, unusual);

const ISO = `${DATE}'T'HH:mm:ss`;
const TIMESTAMP_PATTERNS = [
  TIMESTAMP,
  DATE,
  `${TIMESTAMP}.SSS`,
  `${TIMESTAMP}.SSSSSS`,
  ISO,
  `${ISO}XXX`,
  `${ISO}.SSSXXX`,
];

const readTimestamp: Plain<Bytes, Whole> = (site, text, unusual) =>
  readDatetime(site, TIMESTAMP_PATTERNS.map(plainLayout), text, unusual);

export function plainReader(to: DataType): Plain<Bytes, Payload> | undefined {
  if (isIntegral(to) || to.kind === 'decimal') return readExact;
  if (to.kind === 'double') return readDouble;
  return to.kind === 'date' ? readDate : isTimestamp(to) ? readTimestamp : undefined;
}

/** The cast from text to `to`, if there is one. */
export function castFromText(to: DataType): ((site: CallSite, text: Bytes) => Payload | SqlValue) | undefined {
  const [parser, read] = [textParser(to), plainReader(to)];
  if (!parser) return undefined;
  return (site, text) => {
    const parse = (written: string): Value => parser(written, site.zone);
    if (read) return site.usually((unusual) => read(site, text, unusual), parse);
    return to.kind === 'interval' ? site.host(parse) : site.host(parse).payload;
  };
}
