import { absolute } from '../../../../core/values/decimal.ts';

export type Rounding = 'half-up' | 'half-even' | 'floor' | 'ceiling';

/** Divides by a positive `divisor`. */
export function roundedQuotient(dividend: bigint, divisor: bigint, mode: Rounding): bigint {
  const [quotient, remainder] = [dividend / divisor, dividend % divisor];
  const twice = 2n * absolute(remainder);
  const movesAway = {
    'half-up': twice >= divisor,
    'half-even': twice + (quotient & 1n) > divisor,
    floor: remainder < 0n,
    ceiling: remainder > 0n,
  }[mode];
  return movesAway ? quotient + (remainder < 0n ? -1n : 1n) : quotient;
}
