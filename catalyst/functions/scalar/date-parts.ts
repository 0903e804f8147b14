import { defineError } from '../../../core/errors.ts';
import { CalendarDate, Int, Text } from '../../../core/types.ts';
import type { I32 } from '../../../core/wasm/binary.ts';
import type { Staged } from '../../../core/wasm/staged.ts';
import { civilFromDays, type StagedDate } from '../../codegen/calendar.ts';
import { Whole } from '../../codegen/whole.ts';
import type { Literal } from '../../expressions/expression.ts';
import { call } from '../call.ts';
import { defineScalar, type ScalarFunction } from '../definition.ts';
import { Any, arg } from '../signature.ts';

function defineDatePart(
  [name, ...aliases]: string[],
  doc: string,
  part: (date: StagedDate) => Staged<I32>,
  ofLeapDay: number,
): ScalarFunction {
  return defineScalar({
    name,
    aliases,
    signature: { args: [arg('date', CalendarDate)], returns: Int },
    safe: true,
    emit: (_, date: Whole) => Whole.ofInt(part(civilFromDays(date.low))),
    doc,
    examples: [{ args: ['2024-02-29'], gives: ofLeapDay }],
  });
}

export const year = defineDatePart(['year'], 'The year of `date`.', (date) => date.year, 2024);
export const quarter = defineDatePart(
  ['quarter'],
  'The quarter of `date`, from 1 to 4.',
  (date) => date.month.add(2).divU(3),
  1,
);
export const month = defineDatePart(['month'], 'The month of `date`, from 1 to 12.', (date) => date.month, 2);
export const day = defineDatePart(['day', 'dayofmonth'], 'The day of the month of `date`.', (date) => date.day, 29);

const invalidField = defineError(
  'INVALID_EXTRACT_FIELD',
  (p: { field: string }) => `There is no field '${p.field}' to extract.`,
);

/** The function for each field, and the field's spellings. */
const FIELDS: Record<string, string[]> = {
  year: ['year', 'years', 'y', 'yr', 'yrs'],
  quarter: ['quarter', 'qtr'],
  month: ['month', 'months', 'mon', 'mons'],
  day: ['day', 'days', 'd'],
};

export const extract = defineScalar({
  name: 'extract',
  aliases: ['date_part', 'datepart'],
  signature: { args: [arg('field', Text, { constant: true }), arg('source', Any)] },
  rewrite([name, source]) {
    const field = String((name as Literal).value);
    const part = Object.keys(FIELDS).find((candidate) => FIELDS[candidate].includes(field.toLowerCase()));
    if (!part) throw invalidField({ field });
    return call(part, source);
  },
  doc: 'One field of a date or timestamp, also written `extract(field FROM source)`.',
  examples: [{ args: ['year', '2024-02-29'], gives: 2024 }],
});
