/** Casts to and from text. Generated code takes the plain spellings, and leaves the others to JavaScript. */
import { boundsOf } from '../../../core/storage.ts';
import { type DataType, isIntegral, isTimestamp } from '../../../core/types.ts';
import { MICROS_PER_DAY, MICROS_PER_SECOND } from '../../../core/values/calendar.ts';
import { formatValue } from '../../../core/values/text.ts';
import type { Value } from '../../../core/values/value.ts';
import type { I64 } from '../../../core/wasm/binary.ts';
import type { Label } from '../../../core/wasm/gen.ts';
import type { Staged } from '../../../core/wasm/staged.ts';
import { floorDivide } from '../../codegen/calendar.ts';
import type { CallSite } from '../../codegen/call-site.ts';
import { DATE_LAYOUT, readLayout, TIMESTAMP_LAYOUT, writeLayout } from '../../codegen/datetime-layout.ts';
import { LONGEST_STEP, readDecimal, stagedPowerOfTen, writeDecimal } from '../../codegen/decimals.ts';
import type { Bytes, Payload, Real, SqlValue } from '../../codegen/sql-value.ts';
import { Whole } from '../../codegen/whole.ts';
import { shiftByZone } from '../../codegen/zones.ts';
import { textParser } from './cast-text.ts';
import { scaleOf } from './decimal-types.ts';

type Plain<From, To> = (site: CallSite, value: From, unusual: Label) => To;

const writeExact: Plain<Whole, Bytes> = (site, value, unusual) =>
  writeDecimal(site.allocator, value.narrow(unusual).low, scaleOf(site.argTypes[0]));

const writeDate: Plain<Whole, Bytes> = (site, days, unusual) =>
  writeLayout(
    site.allocator,
    DATE_LAYOUT,
    days.mul(Whole.constant(site.g, MICROS_PER_DAY), unusual).narrow(unusual).low,
    unusual,
  );

/** The fraction is written whole, and then loses its trailing zeros. */
const writeTimestamp: Plain<Whole, Bytes> = (site, micros, unusual) => {
  const { g } = site;
  const local = (site.argTypes[0].kind === 'timestamp' ? shiftByZone(site, micros, 'toLocal') : micros).narrow(unusual);
  const text = writeLayout(site.allocator, [...TIMESTAMP_LAYOUT, '.', 'SSSSSS'], local.low, unusual);
  const length = g.variable(text.length);
  g.if(
    local.low.rem(MICROS_PER_SECOND).not(),
    () => length.increment(-'.SSSSSS'.length),
    () =>
      g.while(
        () => g.load('u8', text.start.add(length).sub(1)).eq(0x30),
        () => length.increment(-1),
      ),
  );
  return { start: text.start, length };
};

function plainWriter(from: DataType): Plain<Whole, Bytes> | undefined {
  if (isIntegral(from) || from.kind === 'decimal') return writeExact;
  return from.kind === 'date' ? writeDate : isTimestamp(from) ? writeTimestamp : undefined;
}

export function castToText(site: CallSite, value: Payload): Payload {
  const [from] = site.argTypes;
  const format = (exact: Value): string => formatValue(exact, from, site.zone);
  const write = plainWriter(from);
  return write ? site.usually((unusual) => write(site, value as Whole, unusual), format) : site.host(format).payload;
}

const readExact: Plain<Bytes, Whole> = (site, text, unusual) => {
  const { unscaled, scale } = readDecimal(text, unusual);
  const missingDigits = site.g.i32(scaleOf(site.type)).sub(scale);
  unusual.jumpIf(missingDigits.gtU(LONGEST_STEP));
  const value = scaleOf(site.type) === 0 ? unscaled : unscaled.mul(Whole.of(stagedPowerOfTen(missingDigits)), unusual);
  const outside = value.outside(boundsOf(site.type));
  if (outside) unusual.jumpIf(outside);
  return value.assume(boundsOf(site.type));
};

/** The digits and the power of ten are both exact doubles, so their quotient is correctly rounded. */
const readDouble: Plain<Bytes, Real> = (site, text, unusual) => {
  const { unscaled, scale } = readDecimal(text, unusual);
  const magnitude = unscaled.low.i64ToF64().math('abs');
  unusual.jumpIf(magnitude.ge(2 ** 53));
  const value = magnitude.div(stagedPowerOfTen(scale).i64ToF64());
  return site.g.load('u8', text.start).eq(0x2d).choose(value.math('neg'), value);
};

/** A wall-clock time of the years 0 to 9999 as the call's result, which is a date or timestamp. */
export function fromWallClock(site: CallSite, local: Staged<I64>): Whole {
  const bounds = boundsOf(site.type);
  if (site.type.kind === 'date') return Whole.of(floorDivide(local, MICROS_PER_DAY), bounds);
  return site.type.kind === 'timestamp'
    ? shiftByZone(site, Whole.of(local), 'toInstant').assume(bounds)
    : Whole.of(local);
}

const readDate: Plain<Bytes, Whole> = (site, text, unusual) =>
  fromWallClock(site, readLayout(DATE_LAYOUT, text, unusual));

const TIMESTAMP_LAYOUTS = [
  TIMESTAMP_LAYOUT,
  DATE_LAYOUT,
  [...TIMESTAMP_LAYOUT, '.', 'SSS'],
  [...TIMESTAMP_LAYOUT, '.', 'SSSSSS'],
];

const readTimestamp: Plain<Bytes, Whole> = (site, text, unusual) => {
  const { g } = site;
  const local = g.variable(g.i64(0));
  g.block((done) => {
    for (const layout of TIMESTAMP_LAYOUTS) {
      g.block((mismatch) => {
        local.set(readLayout(layout, text, mismatch));
        done.jump();
      });
    }
    unusual.jump();
  });
  return fromWallClock(site, local);
};

function plainReader(to: DataType): Plain<Bytes, Payload> | undefined {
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
