/** Spreadsheets run some text as a formula, unless it has an apostrophe in front. */
import { type BytesColumn, lengthOf, Text, valueReader } from '../../core/connector/index.ts';

const FORMULA = /^(?:[\t\r\n]|\s*[-=+@＝＋－＠])/;
const PLAIN_NUMBER = /^[-+]\d+(?:\.\d+)?$/;

const SPACE = 32;
/** By byte, whether text that starts with it, after any spaces, is surely no formula. */
const IS_HARMLESS = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(/[\w.,!?:;([{"']/.test(String.fromCharCode(byte))),
);

const isFormula = (text: string): boolean => FORMULA.test(text) && !PLAIN_NUMBER.test(text);

export const guardFormula = (text: string): string => (isFormula(text) ? `'${text}` : text);

/** A byte for each row, which is 1 for a formula. */
export function findFormulas(column: BytesColumn): Uint8Array {
  const { offsets, bytes } = column;
  const read = valueReader(column, Text);
  const found = new Uint8Array(lengthOf(column));
  for (let row = 0; row < found.length; row++) {
    let at = offsets[row];
    while (at < offsets[row + 1] && bytes[at] === SPACE) at++;
    if (at < offsets[row + 1] && !IS_HARMLESS[bytes[at]]) found[row] = Number(isFormula((read(row) ?? '') as string));
  }
  return found;
}
