import { sumOf } from '../../../core/collections.ts';
import { defineError } from '../../../core/errors.ts';
import { jsonKernels } from '../../../core/kernels/generated/json.ts';
import {
  arrayOf,
  Binary,
  containsType,
  type DataType,
  Int,
  innerTypes,
  isNested,
  sqlTypeName,
  Text,
} from '../../../core/types.ts';
import type { Value } from '../../../core/values/value.ts';
import type { I64 } from '../../../core/wasm/binary.ts';
import type { Staged } from '../../../core/wasm/staged.ts';
import type { CallSite } from '../../codegen/call-site.ts';
import { equalBytes } from '../../codegen/compare.ts';
import { JsonCursor } from '../../codegen/json-cursor.ts';
import { buildSequence } from '../../codegen/sequence.ts';
import { type Bytes, present, SqlVariable } from '../../codegen/sql-value.ts';
import { Whole } from '../../codegen/whole.ts';
import { literal } from '../../expressions/expression.ts';
import { call } from '../call.ts';
import { defineScalar } from '../definition.ts';
import { Any, arg, family } from '../signature.ts';
import { jsonType, schemaText } from './inference.ts';
import { encodePath, parsePath, type Step, textAtPath } from './json-path.ts';
import { StagedJsonReader } from './json-reading.ts';
import { asText, type Json, JsonObject, type Leniency, parseJson } from './json-text.ts';
import { jsonPrinter, jsonReader } from './json-values.ts';
import { writeJson } from './json-writing.ts';
import { checkOptions, checkSample, OPTIONS, Options, SAMPLE, SCHEMA, typeSpelledBy } from './options.ts';

const notNested = defineError(
  'DATATYPE_MISMATCH.INVALID_JSON_SCHEMA',
  (p: { type: string }) => `JSON converts to and from a struct, an array or a map, not ${p.type}.`,
);

const keyNotText = defineError(
  'DATATYPE_MISMATCH.INVALID_JSON_MAP_KEY_TYPE',
  (p: { type: string }) => `The keys of a map that is read from JSON must be STRING, unlike those in ${p.type}.`,
);

const malformedSample = defineError(
  'MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION',
  (p: { text: string }) => `No schema can be inferred from '${p.text}', which is not JSON.`,
);

const OnlyText = family('STRING', ({ kind }) => kind === 'string', Text);

/** For the functions that have no options. */
const LOOSELY: Leniency = { allowSingleQuotes: true, allowUnquotedControlChars: true };
const parseLoosely = (text: string): Json | undefined => parseJson(text, LOOSELY);

const leniencyOf = (options: Options): Leniency => ({
  allowSingleQuotes: options.flag('allowSingleQuotes', true),
  allowNonNumericNumbers: options.flag('allowNonNumericNumbers', true),
  allowComments: options.flag('allowComments'),
  allowUnquotedFieldNames: options.flag('allowUnquotedFieldNames'),
  allowNumericLeadingZeros: options.flag('allowNumericLeadingZeros'),
  allowBackslashEscapingAnyCharacter: options.flag('allowBackslashEscapingAnyCharacter'),
  allowUnquotedControlChars: options.flag('allowUnquotedControlChars'),
});

function extract(text: string, steps: readonly Step[] | undefined): string | null {
  const json = parseLoosely(text);
  return steps && json !== undefined ? textAtPath(json, steps) : null;
}

/** The text that an answer of `findJsonValue` stands for. */
function foundText({ g, allocator }: CallSite, found: Staged<I64>): Bytes {
  const [start, length] = [g.variable(found.wrap()), g.variable(found.shr(32).wrap())];
  g.if(length.lt(0), () => {
    const size = g.i32(0).sub(length);
    const copy = allocator.allocate(size);
    length.set(g.call(jsonKernels.import('compactJson'), start, size, copy));
    start.set(copy);
  });
  return { start, length };
}

/** `get_json_object` for a constant path to one value, which the third argument encodes for the kernel. */
export const jsonValue = defineScalar({
  name: 'json_value_at',
  signature: { args: [arg('json', Text), arg('path', Text, { constant: true }), arg('steps', Binary)], returns: Text },
  nullable: true,
  costly: true,
  emit(site, json: Bytes, _path: Bytes, encoded: Bytes) {
    const { g } = site;
    const steps = parsePath(site.constants[1] as string);
    const found = g.call(jsonKernels.import('findJsonValue'), json.start, json.length, encoded.start);
    const result = new SqlVariable(g, Text);
    g.if(
      found.eq(-1),
      () => result.set(site.host((text: string) => extract(text, steps), site.args.slice(0, 1))),
      () =>
        result.set({
          type: Text,
          isNull: found.not(),
          payload: foundText(site, found),
        }),
    );
    return result.get();
  },
});

export const getJsonObject = defineScalar({
  name: 'get_json_object',
  signature: { args: [arg('json', OnlyText), arg('path', Text)], returns: Text },
  rewrite([json, path]) {
    const steps = path.kind === 'literal' && typeof path.value === 'string' ? parsePath(path.value) : undefined;
    const encoded = steps && encodePath(steps);
    return encoded && call('json_value_at', json, path, literal(encoded, Binary));
  },
  nullable: true,
  safe: true,
  impl: (json: string, path: string) => extract(json, parsePath(path)),
  doc: "The value at `path` as text, or NULL if there is none or `json` is malformed. A path is `$` and then steps: `.key`, `['key']`, `[0]`, `[*]`.",
  examples: [
    { args: ['{"tags": [{"id": 9007199254740993}]}', '$.tags[0].id'], gives: '9007199254740993' },
    { args: ['[{"a": "x"}, {"a": "y"}]', '$[*].a'], gives: '["x","y"]' },
    { args: ['{"a": 1, ', '$.a'], gives: null },
  ],
});

function lastField(text: string, wanted: string): string | null {
  const json = parseLoosely(text);
  const entry = json instanceof JsonObject && json.entries.findLast(([key, value]) => key === wanted && value !== null);
  return entry ? asText(entry[1]) : null;
}

/** One column of `json_tuple`. */
export const jsonField = defineScalar({
  name: 'json_field',
  signature: { args: [arg('json', Text), arg('key', Text)], returns: Text },
  nullable: true,
  safe: true,
  costly: true,
  emit: (site, json: Bytes, wanted: Bytes) =>
    site.usuallyOrNull((unusual) => {
      const [cursor, found] = [new JsonCursor(json, unusual), new SqlVariable(site.g, Text)];
      const reader = new StagedJsonReader(site, cursor, new Options([], site.zone), LOOSELY);
      cursor.forEachMember((key) =>
        site.g.if(
          equalBytes(key, wanted).and(cursor.isAt('n').not()),
          () => found.set(reader.read(Text)),
          () => cursor.value(),
        ),
      );
      return found.get();
    }, lastField),
});

export const jsonArrayLength = defineScalar({
  name: 'json_array_length',
  signature: { args: [arg('json', OnlyText)], returns: Int },
  nullable: true,
  safe: true,
  costly: true,
  emit: (site, json: Bytes) =>
    site.usuallyOrNull(
      (unusual) => present(Int, Whole.ofInt(new JsonCursor(json, unusual).count('['))),
      (text: string) => {
        const parsed = parseLoosely(text);
        return Array.isArray(parsed) ? parsed.length : null;
      },
    ),
  doc: 'The number of elements in a JSON array, or NULL for any other text.',
  examples: [
    { args: ['[1, [2, 3]]'], gives: 2 },
    { args: ['{}'], gives: null },
  ],
});

export const jsonObjectKeys = defineScalar({
  name: 'json_object_keys',
  signature: { args: [arg('json', OnlyText)], returns: arrayOf(Text) },
  nullable: true,
  safe: true,
  costly: true,
  emit: (site, json: Bytes) =>
    site.usuallyOrNull(
      (unusual) => {
        const cursor = new JsonCursor(json, unusual);
        const keys = buildSequence(site.allocator, cursor.count('{'), (add) =>
          cursor.forEachMember((key) => {
            add(present(Text, key));
            cursor.value();
          }),
        );
        return present(site.type, keys);
      },
      (text: string) => {
        const parsed = parseLoosely(text);
        return parsed instanceof JsonObject ? parsed.entries.map(([key]) => key) : null;
      },
    ),
  doc: 'The keys of a JSON object in their order, or NULL for any other text.',
  examples: [{ args: ['{"b": {"c": 1}, "2": null}'], gives: ['b', '2'] }],
});

/** Each part of a type takes code of its own, and a function has room for only so much. */
const MOST_STAGED_PARTS = 128;
const partCount = (type: DataType): number => 1 + sumOf(innerTypes(type), partCount);
const isStaged = (type: DataType): boolean => partCount(type) <= MOST_STAGED_PARTS;

function readableType(type: DataType): DataType {
  if (!isNested(type)) throw notNested({ type: sqlTypeName(type) });
  if (containsType(type, (part) => part.kind === 'map' && part.key.kind !== 'string'))
    throw keyNotText({ type: sqlTypeName(type) });
  return type;
}

export const fromJson = defineScalar({
  name: 'from_json',
  signature: {
    args: [arg('json', Text), SCHEMA, OPTIONS],
    coerce: checkOptions,
    returns: ([, schema]) => readableType(typeSpelledBy(schema)),
  },
  nullable: true,
  costly: true,
  emit(site, written: Bytes) {
    const { type } = site;
    const options = Options.of(site);
    const [leniency, read] = [leniencyOf(options), jsonReader(type, options)];
    const takesOneAsMany = type.kind === 'array' && type.element.kind === 'struct';
    const readAnyText = (text: string): Value => {
      if (text.trim() === '') return null;
      const json = parseJson(text, leniency) ?? null;
      let isWhole = true;
      const value = read(takesOneAsMany && json instanceof JsonObject ? [json] : json, () => {
        isWhole = false;
      });
      return value && isWhole ? value : options.salvage(type, text, value ?? null);
    };
    if (!isStaged(type)) return site.host(readAnyText);
    return site.usuallyOrNull(
      (unusual) => new StagedJsonReader(site, new JsonCursor(written, unusual), options, leniency).readPresent(type),
      readAnyText,
    );
  },
  doc: 'Reads `json` as the struct, array or map that `schema` spells. What does not fit is NULL, unless the option `mode` is FAILFAST.',
  examples: [
    { args: ['{"id": 7, "price": 0.10}', 'id INT, price DECIMAL(4,2)'], gives: { id: 7, price: '0.10' } },
    { args: ['{"id": "x", "n": 1}', 'id INT, n INT'], gives: { id: null, n: 1 } },
    {
      args: ['[1, "x"]', 'ARRAY<INT>', new Map([['mode', 'FAILFAST']])],
      fails: 'MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION',
    },
  ],
});

export const toJson = defineScalar({
  name: 'to_json',
  signature: {
    args: [arg('value', Any), OPTIONS],
    coerce(args) {
      if (!isNested(args[0].type)) throw notNested({ type: sqlTypeName(args[0].type) });
      return checkOptions(args);
    },
    returns: Text,
  },
  costly: true,
  emit(site) {
    const [options, [value]] = [Options.of(site), site.args];
    const newLine = options.flag('pretty') ? '\n' : undefined;
    if (!newLine && isStaged(value.type)) return writeJson(site, value, options);
    return site.host(jsonPrinter(value.type, options, newLine)).payload;
  },
  doc: 'A struct, an array or a map as JSON. Fields that are NULL are left out, unless the option `ignoreNullFields` is false.',
  examples: [{ args: [{ id: 7, note: null, tags: ['a"b', null] }], gives: '{"id":7,"tags":["a\\"b",null]}' }],
});

export const schemaOfJson = defineScalar({
  name: 'schema_of_json',
  signature: { args: [SAMPLE, OPTIONS], coerce: checkSample, returns: Text },
  prepare: (shape) => (text: string) => {
    const options = Options.of(shape);
    const json = text.trim() === '' ? null : parseJson(text, leniencyOf(options));
    if (json === undefined) throw malformedSample({ text });
    return schemaText(jsonType(json, options));
  },
  doc: 'A schema with which `from_json` reads `sample`.',
  examples: [{ args: ['[{"n": 1}, {"n": 1.5, "Id": null}]'], gives: 'ARRAY<STRUCT<Id: STRING, n: DOUBLE>>' }],
});
