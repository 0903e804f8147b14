import { defineError } from '../../../core/errors.ts';
import {
  type DataType,
  isFloating,
  isIntegral,
  isNested,
  type StructType,
  sqlTypeName,
  structOf,
  Text,
} from '../../../core/types.ts';
import type { Value } from '../../../core/values/value.ts';
import { defineScalar } from '../definition.ts';
import { arg, family } from '../signature.ts';
import { recordJoiner, recordSplitter } from './csv-text.ts';
import { csvType, schemaText } from './inference.ts';
import { checkOptions, checkSample, OPTIONS, Options, SAMPLE, SCHEMA, typeSpelledBy } from './options.ts';
import { type ScalarReader, scalarReader, scalarWriter } from './scalar-text.ts';

const notStruct = defineError(
  'INVALID_SCHEMA.NON_STRUCT_TYPE',
  (p: { type: string }) => `The schema of a CSV record is a list of columns, not ${p.type}.`,
);

const nestedField = defineError(
  'UNSUPPORTED_DATATYPE',
  (p: { type: string }) => `A CSV field cannot be read as ${p.type}.`,
);

function recordType(type: DataType): DataType {
  if (type.kind !== 'struct') throw notStruct({ type: sqlTypeName(type) });
  const nested = type.fields.find((field) => isNested(field.type));
  if (nested) throw nestedField({ type: sqlTypeName(nested.type) });
  return type;
}

function fieldReader(type: DataType, options: Options): ScalarReader {
  if (type.kind === 'string') return (text) => text;
  if (type.kind === 'binary') return (text) => Buffer.from(text);
  const read = scalarReader(type, options);
  if (type.kind === 'boolean') return (text) => (/^(true|false)$/i.test(text) ? read(text) : undefined);
  if (isIntegral(type)) return (text) => (text === text.trim() ? read(text) : undefined);
  if (!isFloating(type)) return read;
  const named = new Map([
    [options.text('nanValue'), Number.NaN],
    [options.text('positiveInf'), Number.POSITIVE_INFINITY],
    [options.text('negativeInf'), Number.NEGATIVE_INFINITY],
  ]);
  return (text) => named.get(text) ?? read(text);
}

export const fromCsv = defineScalar({
  name: 'from_csv',
  signature: {
    args: [arg('csv', Text), SCHEMA, OPTIONS],
    coerce: checkOptions,
    returns: ([, schema]) => recordType(typeSpelledBy(schema)),
  },
  prepare(shape) {
    const options = Options.of(shape);
    const { fields } = shape.type as StructType;
    const inText = fields.filter(({ name }) => name !== options.corruptColumn);
    const sources = fields.map((field) => ({
      position: inText.indexOf(field),
      read: fieldReader(field.type, options),
    }));
    const split = recordSplitter(options);
    return (line: string) => {
      const texts = split(line);
      const values = sources.map(({ position, read }) => {
        const text = texts[position] ?? null;
        return text === null ? null : read(text);
      });
      const record = values.map((value) => value ?? null);
      const isWhole = texts.length === inText.length && !values.includes(undefined);
      return isWhole ? record : options.salvage(shape.type, line, record);
    };
  },
  doc: 'Reads one CSV record as the struct that `schema` spells. What does not fit is NULL, unless the option `mode` is FAILFAST.',
  examples: [
    { args: ['7,"tea, green",x', 'id INT, name STRING, n INT'], gives: { id: 7, name: 'tea, green', n: null } },
    { args: ['1;2', 'a INT, b INT', new Map([['sep', ';']])], gives: { a: 1, b: 2 } },
  ],
});

export const toCsv = defineScalar({
  name: 'to_csv',
  signature: {
    args: [
      arg(
        'record',
        family('a struct', ({ kind }) => kind === 'struct'),
      ),
      OPTIONS,
    ],
    coerce: checkOptions,
    returns: Text,
  },
  prepare(shape) {
    const options = Options.of(shape);
    const writers = (shape.argTypes[0] as StructType).fields.map(({ type }) => scalarWriter(type, options));
    const join = recordJoiner(options);
    return (values: Value[]) => join(values.map((value, i) => (value === null ? null : writers[i](value))));
  },
  doc: 'A struct as one CSV record.',
  examples: [{ args: [{ id: 7, name: 'tea, green', note: null, tag: '' }], gives: '7,"tea, green",,""' }],
});

export const schemaOfCsv = defineScalar({
  name: 'schema_of_csv',
  signature: { args: [SAMPLE, OPTIONS], coerce: checkSample, returns: Text },
  prepare: (shape) => (line: string) => {
    const options = Options.of(shape);
    const types = recordSplitter(options)(line).map((field) => csvType(field, options));
    return schemaText(structOf(types.map((type, i) => ({ name: `_c${i}`, type, nullable: true }))));
  },
  doc: 'A schema with which `from_csv` reads `sample`.',
  examples: [{ args: ['7,2.5,2024-02-29,tea'], gives: 'STRUCT<_c0: INT, _c1: DOUBLE, _c2: DATE, _c3: STRING>' }],
});
