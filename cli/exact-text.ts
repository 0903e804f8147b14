/** Values spelled for other programs to read, with nothing rounded or left ambiguous. */
import { type DataType, isFloating, isIntegral, isNested, type Schema } from '../core/types.ts';
import { shortestFloat } from '../core/values/text.ts';
import { distinctNames, toJsConverter } from '../core/values/to-js.ts';
import type { MapEntries, Value } from '../core/values/value.ts';
import { escapeControls } from '../dataframe/show.ts';

type Speller = (value: Value) => string;

/** The escapes are JSON's own, so the text is unchanged for a parser and harmless to a terminal. */
const jsonString = (text: string): string => escapeControls(JSON.stringify(text));

/** Spells a value that is not NULL. */
export function textSpeller(type: DataType): Speller {
  if (isNested(type)) return jsonSpeller(type);
  if (type.kind === 'binary') return (value) => Buffer.from(value as Uint8Array).toString('base64');
  const convert =
    type.kind === 'float'
      ? (value: Value): number => shortestFloat(value as number)
      : toJsConverter(type, { timestamps: 'string' });
  return (value) => (Object.is(value, -0) ? '-0.0' : String(convert(value)));
}

function jsonSpeller(type: DataType): Speller {
  const spell = presentJsonSpeller(type);
  return (value) => (value === null ? 'null' : spell(value));
}

function presentJsonSpeller(type: DataType): Speller {
  if (type.kind === 'struct') return objectSpeller(type.fields);
  if (type.kind === 'array') {
    const element = jsonSpeller(type.element);
    return (value) => `[${(value as Value[]).map(element)}]`;
  }
  if (type.kind === 'map') {
    const [key, item] = [textSpeller(type.key), jsonSpeller(type.value)];
    return (value) => `{${(value as MapEntries).map((entry) => `${jsonString(key(entry[0]))}:${item(entry[1])}`)}}`;
  }
  if (type.kind === 'boolean') return String;
  const text = textSpeller(type);
  // Most JSON readers hold numbers as doubles, so what a double would round goes as a string.
  const isNumber = isFloating(type) ? Number.isFinite : isIntegral(type) ? Number.isSafeInteger : undefined;
  return (value) => (isNumber?.(Number(value)) ? text(value) : jsonString(text(value)));
}

/** Spells a row or a struct as a JSON object. */
export function objectSpeller(fields: Schema): Speller {
  const keys = distinctNames(fields.map(({ name }) => name)).map(jsonString);
  const spellers = fields.map(({ type }) => jsonSpeller(type));
  return (row) => `{${(row as Value[]).map((value, i) => `${keys[i]}:${spellers[i](value)}`)}}`;
}
