/** The units of `timestampadd` and `timestampdiff`. */
import { defineError } from '../../../core/errors.ts';
import { yearMonth } from '../../../core/types.ts';
import { type IntervalPart, intervalUnit } from '../../../core/values/interval-parse.ts';

export const invalidUnit = defineError(
  'INVALID_PARAMETER_VALUE.DATETIME_UNIT',
  (p: { unit: string }) =>
    `${p.unit} is not a unit. Give one of YEAR, QUARTER, MONTH, WEEK, DAY, DAYOFYEAR, HOUR, MINUTE, SECOND, MILLISECOND and MICROSECOND, in SQL without quotes.`,
);

export function findUnit(name: string): IntervalPart | undefined {
  if (/^quarter$/i.test(name)) return { type: yearMonth(), size: 3n };
  return /s$/i.test(name) ? undefined : intervalUnit(name.replace(/^dayofyear$/i, 'day'));
}
