/** JSON as a tree that keeps the digits of numbers and the order and repeats of keys, all of which `JSON.parse` loses. */
import { parseDecimal, rescale } from '../../../core/values/decimal.ts';
import { formatDouble } from '../../../core/values/text.ts';

export class JsonNumber {
  constructor(readonly text: string) {}

  get isInteger(): boolean {
    return /^-?\d+$/.test(this.text);
  }
}

export class JsonObject {
  constructor(readonly entries: readonly (readonly [string, Json])[]) {}
}

export type Json = null | boolean | string | JsonNumber | JsonObject | Json[];

/** What is taken beyond the standard. The names are those of Spark's options. */
export interface Leniency {
  readonly allowSingleQuotes?: boolean;
  readonly allowComments?: boolean;
  readonly allowUnquotedFieldNames?: boolean;
  readonly allowNumericLeadingZeros?: boolean;
  readonly allowNonNumericNumbers?: boolean;
  readonly allowBackslashEscapingAnyCharacter?: boolean;
  readonly allowUnquotedControlChars?: boolean;
}

const DEEPEST = 1000;
const MALFORMED = Symbol('malformed');

const COMMENT = /\/\/[^\n]*|\/\*.*?\*\//sy;
const NUMBER = /-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const NON_NUMBER = /NaN|[+-]?Infinity|[+-]INF/y;
const WORD = /[\p{L}\p{N}_$]+/uy;
const HEX = /[\da-f]{4}/iy;
const WORDS = new Map([
  ['true', true],
  ['false', false],
  ['null', null],
]);
const ESCAPES = new Map(
  Object.entries({ b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', '"': '"', '\\': '\\', '/': '/' }),
);

class Reader {
  private at = 0;

  constructor(
    private readonly text: string,
    private readonly leniency: Leniency,
  ) {}

  value(depth: number): Json {
    if (depth > DEEPEST) throw MALFORMED;
    if (this.accept('[')) return this.list(']', () => this.value(depth + 1));
    if (this.accept('{')) return new JsonObject(this.list('}', () => [this.key(), this.value(depth + 1)] as const));
    if (this.atQuote()) return this.string();
    const number = this.match(NUMBER) ?? (this.leniency.allowNonNumericNumbers ? this.match(NON_NUMBER) : undefined);
    if (number === undefined) return this.required(WORDS.get(this.match(WORD) ?? ''));
    if (/^-?0\d/.test(number) && !this.leniency.allowNumericLeadingZeros) throw MALFORMED;
    if (depth === 0 && /\S/.test(this.text.charAt(this.at))) throw MALFORMED;
    return new JsonNumber(number.replace('INF', 'Infinity'));
  }

  private list<T>(closing: string, item: () => T): T[] {
    const items: T[] = [];
    if (this.accept(closing)) return items;
    do items.push(item());
    while (this.accept(','));
    if (!this.accept(closing)) throw MALFORMED;
    return items;
  }

  private key(): string {
    this.skipBlanks();
    const isBare = !this.atQuote();
    const key = isBare ? this.required(this.match(WORD)) : this.string();
    if ((isBare && !this.leniency.allowUnquotedFieldNames) || !this.accept(':')) throw MALFORMED;
    return key;
  }

  private atQuote(): boolean {
    const next = this.text[this.at];
    return next === '"' || (next === "'" && this.leniency.allowSingleQuotes === true);
  }

  private string(): string {
    const { text } = this;
    const quote = text[this.at++];
    let [result, from] = ['', this.at];
    for (let next = text[this.at++]; next !== quote; next = text[this.at++]) {
      if (next === undefined || (next < ' ' && !this.leniency.allowUnquotedControlChars)) throw MALFORMED;
      if (next !== '\\') continue;
      result += text.slice(from, this.at - 1) + this.escaped();
      from = this.at;
    }
    return result + text.slice(from, this.at - 1);
  }

  private escaped(): string {
    const letter = this.text[this.at++];
    if (letter === 'u') return String.fromCharCode(Number.parseInt(this.required(this.match(HEX)), 16));
    const { allowBackslashEscapingAnyCharacter, allowSingleQuotes } = this.leniency;
    const standsForItself = allowBackslashEscapingAnyCharacter || (letter === "'" && allowSingleQuotes);
    return this.required(ESCAPES.get(letter) ?? (standsForItself ? letter : undefined));
  }

  private accept(symbol: string): boolean {
    this.skipBlanks();
    const isThere = this.text[this.at] === symbol;
    if (isThere) this.at++;
    return isThere;
  }

  private skipBlanks(): void {
    do while (this.text[this.at] <= ' ' && ' \t\r\n'.includes(this.text[this.at])) this.at++;
    while (this.leniency.allowComments && this.match(COMMENT));
  }

  private match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text)?.[0];
    this.at += found?.length ?? 0;
    return found;
  }

  private required<T>(value: T | undefined): T {
    if (value === undefined) throw MALFORMED;
    return value;
  }
}

/** The first value in `text`, or `undefined` if it is malformed. As in Spark, what follows it is not looked at. */
export function parseJson(text: string, leniency: Leniency): Json | undefined {
  try {
    return new Reader(text, leniency).value(0);
  } catch (error) {
    if (error === MALFORMED) return undefined;
    throw error;
  }
}

/** Spark's spelling, which is that of a double, unless that would change the number. */
export function respell({ text, isInteger }: JsonNumber): string {
  if (isInteger) return text.replace(/^(-?)0+(?=\d)/, '$1').replace(/^-0$/, '0');
  const spelled = formatDouble(Number(text));
  const [exact, rounded] = [parseDecimal(text), parseDecimal(spelled)];
  const scale = Math.max(exact?.scale ?? 0, rounded?.scale ?? 0);
  const isSame =
    exact && rounded && rescale(exact.unscaled, exact.scale, scale) === rescale(rounded.unscaled, rounded.scale, scale);
  return isSame ? spelled : text;
}

export const quote = (text: string): string =>
  /^[\w ]*$/.test(text)
    ? `"${text}"`
    : JSON.stringify(text).replace(/\\(?:u(\w{4})|.)/g, (whole, hex?: string) =>
        hex ? `\\u${hex.toUpperCase()}` : whole,
      );

export interface JsonStyle {
  readonly spell: (number: JsonNumber) => string;
  /** The line break and indentation of the current level, when an object's members are to get a line each. */
  readonly newLine?: string | undefined;
}

export function printJson(json: Json, style: JsonStyle = { spell: respell }): string {
  if (typeof json === 'string') return quote(json);
  if (json instanceof JsonNumber) return style.spell(json);
  const { newLine } = style;
  if (Array.isArray(json)) {
    const elements = json.map((element) => printJson(element, style));
    return newLine ? `[${elements.map((element) => ` ${element}`).join(',')} ]` : `[${elements.join(',')}]`;
  }
  if (!(json instanceof JsonObject)) return String(json);
  const inner = newLine ? { ...style, newLine: `${newLine}  ` } : style;
  const members = json.entries.map(
    ([key, value]) => `${inner.newLine ?? ''}${quote(key)}${newLine ? ' : ' : ':'}${printJson(value, inner)}`,
  );
  return `{${members.join(',')}${newLine && members.length === 0 ? ' ' : (newLine ?? '')}}`;
}

/** A string as itself, and any other value as JSON. */
export const asText = (json: Json): string => (typeof json === 'string' ? json : printJson(json));
