export type DecimalPoint = '.' | ',';

const grouped = (mark: string, point: string): RegExp =>
  new RegExp(
    `^[+-]?[1-9]\\d{0,2}(?:(?:[${mark} '’\u00a0\u202f]\\d{3})+|(?:${mark}\\d\\d)+${mark}\\d{3})(?:${point}\\d+)?$`,
  );

const GROUPED = { '.': grouped(',', '\\.'), ',': grouped('\\.', ',') };
const PLAIN = {
  '.': /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i,
  ',': /^[+-]?(?:\d+(?:,\d*)?|,\d+)(?:e[+-]?\d+)?$/i,
};

/** A number as JavaScript spells it: `1.234,5` with a decimal comma gives `1234.5`. */
export function plainNumber(written: string, point: DecimalPoint): string | undefined {
  const text = written.replace('−', '-');
  if (PLAIN[point].test(text)) return text.replace(',', '.');
  if (!GROUPED[point].test(text)) return undefined;
  return text.replace(point === '.' ? /[^\d.-]/g : /[^\d,-]/g, '').replace(',', '.');
}

/** Postcodes such as `01067` and telephone numbers such as `+4722334455` would lose something as numbers. */
export const isCode = (plain: string): boolean => /^[+-]?0\d|^\+\d{8,}$/.test(plain);

/** Whether a double keeps all the digits before the point. */
export function fitsDouble(plain: string): boolean {
  const whole = /^[+-]?(\d{16,})(?:\.\d*)?$/.exec(plain)?.[1];
  return whole === undefined ? Number.isFinite(Number(plain)) : String(Number(whole)) === whole;
}

export function nonFiniteNumber(text: string): number | undefined {
  if (/^nan$/i.test(text)) return Number.NaN;
  if (!/^[+-]?inf(?:inity)?$/i.test(text)) return undefined;
  return text.startsWith('-') ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
}
