/** Java's `Formatter`, without its date, hash code and hexadecimal float conversions. */
import { remembering } from '../../../../core/collections.ts';
import { defineError, unsupported } from '../../../../core/errors.ts';
import { type FixedStorage, storageOf, WIDTH } from '../../../../core/storage.ts';
import { type DataType, isFloating, isIntegral, sqlTypeName } from '../../../../core/types.ts';
import { absolute, type Decimal, digitCount, formatDecimal } from '../../../../core/values/decimal.ts';
import { formatValue } from '../../../../core/values/text.ts';
import type { TimeZone } from '../../../../core/values/time-zone.ts';
import type { Value } from '../../../../core/values/value.ts';
import { scaleOf } from '../decimal-types.ts';
import { digitsOf, grouped, roundedSize } from './java-numbers.ts';

const badSpecifier = defineError(
  'INVALID_PARAMETER_VALUE.FORMAT_SPECIFIER',
  (p: { specifier: string; reason: string }) => `The format specifier '${p.specifier}' ${p.reason}.`,
);

const zeroIndex = defineError('INVALID_PARAMETER_VALUE.ZERO_INDEX', () => 'Arguments are numbered from %1$, not %0$.');

interface Specifier {
  readonly written: string;
  readonly argument: number;
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly conversion: string;
}

const SPECIFIER = /(%(?:\d+\$)?[-#+ 0,(<]{0,8}\d*(?:\.\d+)?.?)/s;
const PARTS = /^%(?:(\d+)\$)?([-#+ 0,(<]*)(\d{0,6})(?:\.(\d{1,4}))?([a-zA-Z%])$/;

const parseFormat = remembering((format): (string | Specifier)[] => {
  let [next, argument] = [0, -1];
  return format.split(SPECIFIER).map((written, i) => {
    if (i % 2 === 0) return written;
    const [, index, flags, width, precision, conversion] = PARTS.exec(written) ?? [];
    if (!conversion) throw badSpecifier({ specifier: written, reason: 'is not complete, or is too wide' });
    if (conversion === '%' || conversion === 'n') return conversion === 'n' ? '\n' : '%';
    if (Number(index) === 0) throw zeroIndex({});
    if (!flags.includes('<')) argument = index ? Number(index) - 1 : next++;
    return {
      written,
      argument,
      flags,
      width: Number(width),
      precision: precision ? Number(precision) : undefined,
      conversion,
    };
  });
});

function signed(digits: string, isNegative: boolean, { flags, width }: Specifier, radixMark = ''): string {
  const positive = flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '';
  const [before, after] = isNegative ? (flags.includes('(') ? '()' : ['-', '']) : [positive + radixMark, ''];
  const text = flags.includes(',') ? digits.replace(/^\d+/, (whole) => grouped(whole)) : digits;
  const isFilled = flags.includes('0') && text !== 'Infinity';
  return before + text.padStart(isFilled ? width - before.length - after.length : 0, '0') + after;
}

/** `value` to `places` digits after the first, and the power of ten of the first. */
function scientific(value: Decimal, places: number): { size: bigint; exponent: number } {
  const exponent = value.unscaled === 0n ? 0 : digitCount(value.unscaled) - 1 - value.scale;
  const size = roundedSize(value, places - exponent, 'half-up');
  return digitCount(size) > places + 1 ? { size: size / 10n, exponent: exponent + 1 } : { size, exponent };
}

function realDigits(value: Decimal, conversion: string, precision: number): string {
  if (conversion === 'f') return formatDecimal(roundedSize(value, precision, 'half-up'), precision);
  const places = conversion === 'g' ? Math.max(precision - 1, 0) : precision;
  const { size, exponent } = scientific(value, places);
  if (conversion === 'g' && exponent >= -4 && exponent <= places) return formatDecimal(size, places - exponent);
  return `${formatDecimal(size, places)}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

function formatReal(value: number | bigint, type: DataType, conversion: string, specifier: Specifier): string {
  if (Number.isNaN(value)) return 'NaN';
  const isInfinite = value === Infinity || value === -Infinity;
  const digits = isInfinite
    ? 'Infinity'
    : realDigits(digitsOf(value, scaleOf(type)), conversion, specifier.precision ?? 6);
  return signed(digits, value < 0 || Object.is(value, -0), specifier);
}

function formatInteger(value: bigint, type: DataType, conversion: string, specifier: Specifier): string {
  if (conversion === 'c') return value >= 0n && value <= 0x10ffffn ? String.fromCodePoint(Number(value)) : '\ufffd';
  if (conversion === 'd') return signed(String(absolute(value)), value < 0n, specifier);
  const bits = BigInt.asUintN(8 * WIDTH[storageOf(type) as FixedStorage], value);
  const [radix, mark] = conversion === 'x' ? [16, '0x'] : [8, '0'];
  return signed(bits.toString(radix), false, specifier, specifier.flags.includes('#') ? mark : '');
}

function convert(value: Value, type: DataType, specifier: Specifier, zone: TimeZone): string {
  const { written, precision } = specifier;
  const conversion = specifier.conversion.toLowerCase();
  if (!'bscdxoefg'.includes(conversion)) throw unsupported({ feature: `The format specifier '${written}'` });
  if (conversion === 'b') return String(value !== null && value !== false).slice(0, precision);
  if (conversion === 's' || value === null) return formatValue(value, type, zone).slice(0, precision);
  const wantsReal = 'efg'.includes(conversion);
  if (wantsReal && (isFloating(type) || type.kind === 'decimal'))
    return formatReal(value as number | bigint, type, conversion, specifier);
  if (!wantsReal && isIntegral(type)) return formatInteger(BigInt(value as number), type, conversion, specifier);
  throw badSpecifier({ specifier: written, reason: `does not take ${sqlTypeName(type)}` });
}

export function printf(format: string, values: readonly Value[], types: readonly DataType[], zone: TimeZone): string {
  let result = '';
  for (const piece of parseFormat(format)) {
    if (typeof piece === 'string') {
      result += piece;
      continue;
    }
    const { argument, conversion, flags, width } = piece;
    if (!types[argument]) throw badSpecifier({ specifier: piece.written, reason: 'has no argument' });
    const converted = convert(values[argument], types[argument], piece, zone);
    const text = conversion < 'a' ? converted.toUpperCase() : converted;
    result += flags.includes('-') ? text.padEnd(width) : text.padStart(width);
  }
  return result;
}
