/** The staged twin of core/values/calendar.ts, for generated code. */
import { DAYS_PER_ERA, EPOCH_SHIFT } from '../../core/values/calendar.ts';
import type { I32, I64 } from '../../core/wasm/binary.ts';
import type { Staged } from '../../core/wasm/staged.ts';

export interface StagedDate {
  readonly year: Staged<I32>;
  readonly month: Staged<I32>;
  readonly day: Staged<I32>;
}

/** Enough whole 400-year eras to make every 32-bit date positive, so that unsigned division rounds down. */
const ERAS_ADDED = 14_700;

export function floorDivide(dividend: Staged<I64>, divisor: number | bigint): Staged<I64> {
  const quotient = dividend.div(divisor);
  return quotient.add(dividend.sub(quotient.mul(divisor)).shr(63));
}

export function civilFromDays(days: Staged<I64>): StagedDate {
  const quarterDays = days
    .add(EPOCH_SHIFT + ERAS_ADDED * DAYS_PER_ERA)
    .shl(2)
    .add(3);
  const century = quarterDays.divU(DAYS_PER_ERA);
  const inCentury = quarterDays.sub(century.mul(DAYS_PER_ERA)).wrap().or(3);
  const yearOfCentury = inCentury.divU(1461);
  const dayOfYear = inCentury.sub(yearOfCentury.mul(1461)).shrU(2);
  const marchMonth = dayOfYear.mul(5).add(2).divU(153);
  const isEarly = marchMonth.geU(10);
  return {
    year: century
      .wrap()
      .mul(100)
      .add(yearOfCentury)
      .add(isEarly)
      .sub(400 * ERAS_ADDED),
    month: marchMonth.add(isEarly.choose(days.g.i32(-9), 3)),
    day: dayOfYear.sub(marchMonth.mul(153).add(2).divU(5)).add(1),
  };
}
