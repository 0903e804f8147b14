/** Values spelled for other programs to read, with nothing rounded or left ambiguous. */
import { type DataType, isFloating, isIntegral, isNested, type Schema } from '../types.ts';
import { shortestFloat } from './text.ts';
import { distinctNames, toJsConverter } from './to-js.ts';
import type { MapEntries, Value } from './value.ts';

type Speller = (value: Value) => string;

/** A file is read by engines, which keep all of a number's digits and take its type from its spelling. */
type Audience = 'any' | 'file';

const SHORT_ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Text that cannot move a terminal's cursor, change its colours or reorder its line. */
export const escapeControls = (text: string): string =>
  text.replace(
    /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu,
    (control) => SHORT_ESCAPES[control] ?? `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

/** The escapes are JSON's own, so the text is unchanged for a parser and harmless to a terminal. */
const jsonString = (text: string): string => escapeControls(JSON.stringify(text));

/** Spells a value that is not NULL. */
export function textSpeller(type: DataType, audience: Audience = 'any'): Speller {
  if (isNested(type)) return jsonSpeller(type, audience);
  if (type.kind === 'binary') return (value) => Buffer.from(value as Uint8Array).toString('base64');
  const convert =
    type.kind === 'float'
      ? (value: Value): number => shortestFloat(value as number)
      : toJsConverter(type, { timestamps: 'string' });
  if (audience === 'file' && isFloating(type)) {
    const plain = textSpeller(type);
    return (value) => plain(value).replace(/^-?\d+$/, '$&.0');
  }
  return (value) => (Object.is(value, -0) ? '-0.0' : String(convert(value)));
}

export function jsonSpeller(type: DataType, audience: Audience = 'any'): Speller {
  const spell = presentJsonSpeller(type, audience);
  return (value) => (value === null ? 'null' : spell(value));
}

function presentJsonSpeller(type: DataType, audience: Audience): Speller {
  if (type.kind === 'struct') return objectSpeller(type.fields, audience);
  if (type.kind === 'array') {
    const element = jsonSpeller(type.element, audience);
    return (value) => `[${(value as Value[]).map(element)}]`;
  }
  if (type.kind === 'map') {
    const [key, item] = [textSpeller(type.key, audience), jsonSpeller(type.value, audience)];
    return (value) => `{${(value as MapEntries).map((entry) => `${jsonString(key(entry[0]))}:${item(entry[1])}`)}}`;
  }
  if (type.kind === 'boolean') return String;
  const text = textSpeller(type, audience);
  if (audience === 'file' && (isIntegral(type) || type.kind === 'decimal')) return text;
  // Most JSON readers hold numbers as doubles, so what a double would round goes as a string.
  const isNumber = isFloating(type) ? Number.isFinite : isIntegral(type) ? Number.isSafeInteger : undefined;
  return (value) => (isNumber?.(Number(value)) ? text(value) : jsonString(text(value)));
}

/** Spells a row or a struct as a JSON object. */
export function objectSpeller(fields: Schema, audience: Audience = 'any'): Speller {
  const keys = distinctNames(fields.map(({ name }) => name)).map(jsonString);
  const spellers = fields.map(({ type }) => jsonSpeller(type, audience));
  return (row) => `{${(row as Value[]).map((value, i) => `${keys[i]}:${spellers[i](value)}`)}}`;
}
