/** Numbers as Java's `Formatter` and `DecimalFormat` spell them. */
import { remembering } from '../../../../core/collections.ts';
import { unsupported } from '../../../../core/errors.ts';
import { absolute, type Decimal, formatDecimal, parseDecimal, powerOfTen } from '../../../../core/values/decimal.ts';
import { type Rounding, roundedQuotient } from '../math/rounding-modes.ts';

/** The digits that a finite number prints as. */
export const digitsOf = (value: number | bigint, scale = 0): Decimal =>
  typeof value === 'bigint' ? { unscaled: value, scale } : (parseDecimal(String(value)) as Decimal);

/** The size of `value` in units of 10^-`places`. */
export function roundedSize({ unscaled, scale }: Decimal, places: number, mode: Rounding): bigint {
  const size = absolute(unscaled);
  return scale <= places ? size * powerOfTen(places - scale) : roundedQuotient(size, powerOfTen(scale - places), mode);
}

export function grouped(digits: string, size = 3): string {
  let text = digits.slice(0, digits.length % size || size);
  for (let at = text.length; at < digits.length; at += size) text += `,${digits.slice(at, at + size)}`;
  return text;
}

export interface DecimalFormat {
  readonly positive: readonly [prefix: string, suffix: string];
  readonly negative: readonly [prefix: string, suffix: string];
  /** The power of ten that a percent or per mille sign multiplies by. */
  readonly shift: number;
  /** Zero for no groups. */
  readonly groupSize: number;
  readonly leastDigits: number;
  readonly leastPlaces: number;
  readonly mostPlaces: number;
  /** The pattern ends its digits with a point. */
  readonly keepsPoint?: boolean;
}

export const withPlaces = (places: number): DecimalFormat => ({
  positive: ['', ''],
  negative: ['-', ''],
  shift: 0,
  groupSize: 3,
  leastDigits: 1,
  leastPlaces: places,
  mostPlaces: places,
});

const SUBPATTERN = /^((?:'[^']*'|[^#0,.'])*)([#,]*[0,]*)(?:\.(0*)(#*))?((?:'[^']*'|[^#0,.'])*)$/;
const LONGEST_PATTERN = 1000;

const unquote = (affix: string): string => affix.replace(/'([^']*)'/g, (_, inside: string) => inside || "'");

export const parseDecimalFormat = remembering((pattern): DecimalFormat => {
  if (pattern === '') return withPlaces(0);
  const [first, second] =
    pattern.length > LONGEST_PATTERN ? [] : pattern.split(';').map((part) => SUBPATTERN.exec(part));
  if (!first || second === null) throw unsupported({ feature: `The number pattern '${pattern}'` });
  const [, prefix, whole, zeros, optional = '', suffix] = first;
  const symbols = (prefix + suffix).replace(/'[^']*'/g, '');
  const leastDigits = whole.replace(/[#,]/g, '').length;
  const impliesDigit = zeros === '' && whole !== '' && leastDigits === 0;
  return {
    positive: [unquote(prefix), unquote(suffix)],
    negative: second ? [unquote(second[1]), unquote(second[5])] : [`-${unquote(prefix)}`, unquote(suffix)],
    shift: symbols.includes('%') ? 2 : symbols.includes('‰') ? 3 : 0,
    groupSize: whole.includes(',') ? whole.length - whole.lastIndexOf(',') - 1 : 0,
    leastDigits: impliesDigit ? 1 : leastDigits,
    leastPlaces: zeros?.length ?? 0,
    mostPlaces: (zeros?.length ?? 0) + optional.length,
    keepsPoint: zeros === '' && optional === '',
  };
});

function spellDigits(digits: Decimal, format: DecimalFormat): string {
  const { mostPlaces, leastPlaces, groupSize } = format;
  const size = roundedSize(digits, mostPlaces + format.shift, 'half-even');
  const [written, decimals = ''] = formatDecimal(size, mostPlaces).split('.');
  const whole = (written === '0' ? '' : written).padStart(format.leastDigits, '0');
  const fraction = decimals.slice(0, leastPlaces) + decimals.slice(leastPlaces).replace(/0+$/, '');
  return (groupSize ? grouped(whole, groupSize) : whole) + (fraction || format.keepsPoint ? `.${fraction}` : '') || '0';
}

export function applyDecimalFormat(value: number | bigint, scale: number, format: DecimalFormat): string {
  if (Number.isNaN(value)) return 'NaN';
  const [prefix, suffix] = value < 0 || Object.is(value, -0) ? format.negative : format.positive;
  if (value === Infinity || value === -Infinity) return `${prefix}∞${suffix}`;
  const printed = digitsOf(value, scale);
  // What prints as a tie is settled by the double's exact value.
  const mayTie = typeof value === 'number' && printed.scale === format.mostPlaces + format.shift + 1;
  return prefix + spellDigits(mayTie ? (parseDecimal(value.toPrecision(100)) as Decimal) : printed, format) + suffix;
}
