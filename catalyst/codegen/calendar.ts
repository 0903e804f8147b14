/** The staged twin of core/values/calendar.ts, for generated code. */
import { DAYS_PER_ERA, EPOCH_SHIFT } from '../../core/values/calendar.ts';
import type { I32, I64 } from '../../core/wasm/binary.ts';
import type { Label } from '../../core/wasm/gen.ts';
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

export function floorModulo(dividend: Staged<I64>, divisor: number | bigint): Staged<I64> {
  return dividend.sub(floorDivide(dividend, divisor).mul(divisor));
}

/** Enough eras to make every year positive that 32 bits of months can reach. */
const FAR_ERAS = 500_000;

/** The first day of a month, which is counted from January of year 0. */
export function firstOfMonth(months: Staged<I64>): Staged<I64> {
  const fromMarch = months.add(4800 * FAR_ERAS - 2);
  const year = fromMarch.divU(12).wrap();
  const marchMonth = fromMarch.wrap().sub(year.mul(12));
  const century = year.divU(100);
  const leapDays = year.shrU(2).sub(century).add(century.shrU(2));
  return year
    .extendU()
    .mul(365)
    .add(leapDays.add(marchMonth.mul(153).add(2).divU(5)).extendU())
    .sub(EPOCH_SHIFT + FAR_ERAS * DAYS_PER_ERA);
}

export const monthsOf = ({ year, month }: StagedDate): Staged<I64> => year.mul(12).add(month).sub(1).extend();

/** Jumps to `invalid` unless this is a date of the years 0 to 9999. */
export function daysFromCivil(date: StagedDate, invalid: Label): Staged<I64> {
  invalid.jumpIf(date.year.gtU(9999).or(date.month.sub(1).geU(12)).or(date.day.lt(1)));
  const months = monthsOf(date);
  const days = firstOfMonth(months).add(date.day.sub(1).extend());
  days.g.if(date.day.gt(28), () => invalid.jumpIf(days.ge(firstOfMonth(months.add(1)))));
  return days;
}

export function addMonths(days: Staged<I64>, amount: Staged<I64>): Staged<I64> {
  const date = civilFromDays(days);
  const months = monthsOf(date).add(amount);
  const lastDay = firstOfMonth(months.add(1)).sub(1);
  return firstOfMonth(months).add(date.day.sub(1).extend()).min(lastDay);
}

/** 0 for Monday, up to 6 for Sunday. */
export const weekdayOf = (days: Staged<I64>): Staged<I64> => floorModulo(days.add(3), 7);

export const startOfYear = (days: Staged<I64>): Staged<I64> => firstOfMonth(civilFromDays(days).year.mul(12).extend());
