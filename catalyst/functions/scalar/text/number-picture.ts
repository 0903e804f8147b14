/** The formats of `to_number` and `to_char`, such as `S$999,990.00`. */
import { remembering } from '../../../../core/collections.ts';
import { defineError } from '../../../../core/errors.ts';
import { absolute, formatDecimal } from '../../../../core/values/decimal.ts';

export interface NumberPicture {
  /** `S`, `MI` or nothing, before and after the digits. */
  readonly signs: readonly [leading: string, trailing: string];
  readonly currency: string;
  /** Negative numbers stand in angle brackets. */
  readonly brackets: boolean;
  /** Of `0`, `9` and `,`. A run of digits that starts with 0 is all zeros. */
  readonly whole: string;
  readonly point: boolean;
  readonly precision: number;
  readonly scale: number;
}

const ORDER = /^(S|MI)?(\$)?([09,]*)(?:(\.)([09]*))?(S|MI)?(PR)?$/;

const badPicture = (subclass: string, format: string, reason: string): Error =>
  defineError(`INVALID_FORMAT.${subclass}`, () => `The number format '${format}' ${reason}.`)({});

function checkTokens(format: string, tokens: string): void {
  if (tokens === '') throw badPicture('EMPTY', format, 'is empty');
  for (const token of ['.', 'S', 'MI', '$', 'PR']) {
    if (tokens.split(token).length > 2) throw badPicture('WRONG_NUM_TOKEN', format, `has more than one ${token}`);
  }
  if (!/[09]/.test(tokens)) throw badPicture('WRONG_NUM_DIGIT', format, 'has no digit');
  if (/\..*\$/.test(tokens)) throw badPicture('CUR_MUST_BEFORE_DEC', format, 'has $ after the point');
  if (/[09].*\$/.test(tokens)) throw badPicture('CUR_MUST_BEFORE_DIGIT', format, 'has $ after a digit');
  if (/\..*,/.test(tokens)) throw badPicture('THOUSANDS_SEPS_MUST_BEFORE_DEC', format, 'groups digits after the point');
  if (/(?<![09]),|,(?![09])/.test(tokens))
    throw badPicture('CONT_THOUSANDS_SEPS', format, 'has a separator that is not between digits');
}

export const parsePicture = remembering((format): NumberPicture => {
  const tokens = format.toUpperCase().replaceAll('G', ',').replaceAll('D', '.');
  checkTokens(format, tokens);
  const match = ORDER.exec(tokens);
  if (!match) throw badPicture('UNEXPECTED_TOKEN', format, 'is not in the order [S|MI] [$] 999,990 [.99] [S|MI|PR]');
  const [, leading = '', currency = '', digits, point, fraction = '', trailing = '', brackets] = match;
  return {
    signs: [leading, trailing],
    currency,
    brackets: brackets !== undefined,
    whole: digits.replace(/[09]+/g, (run) => run[0].repeat(run.length)),
    point: point !== undefined,
    precision: digits.replaceAll(',', '').length + fraction.length,
    scale: fraction.length,
  };
});

function fitsGroups(digits: string, whole: string): boolean {
  const [actual, expected] = [digits.split(',').reverse(), whole.split(',').reverse()];
  const fits = (group: string, i: number): boolean =>
    group.startsWith('0') ? actual[i]?.length === group.length : (actual[i] ?? '').length <= group.length;
  return actual.length <= expected.length && expected.every(fits);
}

const SIGNS_ALLOWED: Readonly<Record<string, string>> = { S: '+-', MI: '-', '': '' };
const NUMBER = /^(<?)([+-]?)(\$?)([\d,]*)(?:(\.)(\d*))?([+-]?)(>?)$/;

/** The unscaled number, or `undefined` if `text` does not follow the picture. */
export function readNumber(text: string, picture: NumberPicture): bigint | undefined {
  const match = NUMBER.exec(text.replace(/\s/g, ''));
  if (!match) return undefined;
  const [, open, leading, currency, whole, point, fraction = '', trailing, close] = match;
  const digits = whole.replaceAll(',', '') + fraction.padEnd(picture.scale, '0');
  const follows =
    [leading, trailing].every((sign, i) => SIGNS_ALLOWED[picture.signs[i]].includes(sign)) &&
    open.length === close.length &&
    (picture.brackets || !open) &&
    currency === picture.currency &&
    (picture.point || !point) &&
    fraction.length <= picture.scale &&
    fitsGroups(whole, picture.whole);
  if (!follows || digits === '') return undefined;
  const isNegative = [leading, trailing, open].filter((mark) => mark === '-' || mark === '<').length % 2 === 1;
  return isNegative ? -BigInt(digits) : BigInt(digits);
}

/** The digits before and after the point, as wide as the picture. They are all `#` if the number does not fit. */
function digitsFor(unscaled: bigint, scale: number, picture: NumberPicture): [whole: string, fraction: string] {
  const [written, decimals = ''] = formatDecimal(absolute(unscaled), scale).split('.');
  const [whole, fraction] = [written.replace(/^0+/, ''), decimals.replace(/0+$/, '')];
  const width = picture.precision - picture.scale;
  if (whole.length > width || fraction.length > picture.scale) return ['#'.repeat(width), '#'.repeat(picture.scale)];
  return [whole.padStart(width), fraction.padEnd(picture.scale, '0')];
}

export function writeNumber(unscaled: bigint, scale: number, picture: NumberPicture): string {
  const [whole, fraction] = digitsFor(unscaled, scale, picture);
  const isNegative = unscaled < 0n;
  const [leading, trailing] = picture.signs.map((kind) => kind && (isNegative ? '-' : kind === 'S' ? '+' : ' '));
  let [text, next] = ['', 0];
  for (const token of picture.whole) {
    if (token === ',') text += /\d$/.test(text) ? ',' : ' ';
    else text += whole[next++].replace(' ', token === '0' ? '0' : ' ');
  }
  text = (picture.brackets && isNegative ? '<' : '') + leading + picture.currency + text;
  // A sign stands next to the first digit.
  text = text.replace(/([<+-]+)( +)/, '$2$1');
  if (picture.point) text = text.replace(/ $/, '0') + (fraction ? `.${fraction}` : ' ');
  const closing = trailing + (picture.brackets ? (isNegative ? '>' : '  ') : '');
  text = (text + closing).replace(/( +)([>+-]+)$/, (all, gap, marks) => (closing ? marks + gap : all));
  return /^[+-]?$/.test(text) ? '0' : text;
}
