import { range } from '../../core/collections.ts';
import { defineError } from '../../core/errors.ts';
import { type DataType, Int, type Schema, sameType, sqlTypeName, Text, Void } from '../../core/types.ts';
import { castTo } from '../expressions/coercion.ts';
import { define, type Expression, type Literal, literal, newColumn } from '../expressions/expression.ts';
import { call } from '../functions/call.ts';
import { Any, arg, family } from '../functions/signature.ts';
import { projected, withColumns } from '../plans/build.ts';
import { Generate } from '../plans/generate.ts';
import { Expand } from '../plans/nodes.ts';
import type { Generator, GeneratorCall, Produced } from './definition.ts';

const Collection = family('an array or a map', ({ kind }) => kind === 'array' || kind === 'map');
const Structs = family('an array of structs', (type) => type.kind === 'array' && type.element.kind === 'struct');

function fieldsOf(collection: DataType, spreadsStructs: boolean): Schema {
  if (collection.kind === 'map') {
    return [
      { name: 'key', type: collection.key, nullable: false },
      { name: 'value', type: collection.value, nullable: true },
    ];
  }
  const { element } = collection as Extract<DataType, { kind: 'array' }>;
  if (!spreadsStructs || element.kind !== 'struct') return [{ name: 'col', type: element, nullable: true }];
  return element.fields.map((field) => ({ ...field, nullable: true }));
}

const unnest =
  ({ isNumbered = false, spreadsStructs = false }) =>
  ({ input, args, outer }: GeneratorCall): Produced => {
    const below = withColumns(input, args);
    const [collection] = below.columns;
    const position = isNumbered ? newColumn('pos', { type: Int, nullable: outer }) : undefined;
    const columns = fieldsOf(collection.type, spreadsStructs).map(({ name, type, nullable }) =>
      newColumn(name, { type, nullable: nullable || outer }),
    );
    return {
      plan: new Generate({ collection, position, columns, spreadsStructs, outer }, below.plan),
      columns: position ? [position, ...columns] : columns,
    };
  };

const explode: Generator = {
  kind: 'generator',
  name: 'explode',
  signature: { args: [arg('collection', Collection)] },
  doc: 'Gives a row for each element of an array (`col`), or each entry of a map (`key`, `value`).',
  produce: unnest({}),
};

const posexplode: Generator = {
  ...explode,
  name: 'posexplode',
  doc: 'Like `explode`, with the position from 0 (`pos`) in front.',
  produce: unnest({ isNumbered: true }),
};

const inline: Generator = {
  kind: 'generator',
  name: 'inline',
  signature: { args: [arg('input', Structs)] },
  doc: 'Gives a row for each struct of an array, with a column for each field.',
  produce: unnest({ spreadsStructs: true }),
};

const outerForm = (generator: Generator): Generator => ({
  ...generator,
  name: `${generator.name}_outer`,
  doc: `Like \`${generator.name}\`, but an empty or NULL argument gives one row of NULLs.`,
  produce: (generatorCall) => generator.produce({ ...generatorCall, outer: true }),
});

const MAX_STACKED_ROWS = 10_000;

const stackedRowsOutOfRange = defineError(
  'DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE',
  (p: { rows: number | null }) => `\`stack\` gives from 1 to ${MAX_STACKED_ROWS} rows, not ${p.rows}.`,
);

const stackedTypesDiffer = defineError(
  'DATATYPE_MISMATCH.STACK_COLUMN_DIFF_TYPES',
  (p: { position: number; first: string; other: string }) =>
    `Column ${p.position} of \`stack\` holds both ${p.first} and ${p.other}. Cast one of them.`,
);

function stackedType(cells: readonly Expression[], position: number): DataType {
  const [first = Void, ...others] = cells.map(({ type }) => type).filter(({ kind }) => kind !== 'void');
  const other = others.find((type) => !sameType(type, first));
  if (other) throw stackedTypesDiffer({ position, first: sqlTypeName(first), other: sqlTypeName(other) });
  return first;
}

const stack: Generator = {
  kind: 'generator',
  name: 'stack',
  signature: { args: [arg('rows', Int, { constant: true }), arg('value', Any)], rest: arg('values', Any) },
  doc: 'Deals the values into `rows` rows (`col0`, `col1`, …), and fills what is left with NULLs.',
  produce({ input, args: [count, ...values] }) {
    const rows = (count as Literal).value as number | null;
    if (rows === null || rows < 1 || rows > MAX_STACKED_ROWS) throw stackedRowsOutOfRange({ rows });
    const width = Math.ceil(values.length / rows);
    const cellAt = (row: number, column: number): Expression => values[row * width + column] ?? literal(null, Void);
    const columns = range(width).map((i) => {
      const cells = range(rows).map((row) => cellAt(row, i));
      return newColumn(`col${i}`, { type: stackedType(cells, i + 1), nullable: true });
    });
    const projections = range(rows).map((row) => columns.map(({ type }, i) => castTo(cellAt(row, i), type)));
    return { plan: new Expand({ columns, projections }, input), columns };
  },
};

const notText = defineError('DATATYPE_MISMATCH.NON_STRING_TYPE', () => 'All arguments of `json_tuple` must be STRING.');

const jsonTuple: Generator = {
  kind: 'generator',
  name: 'json_tuple',
  signature: { args: [arg('json', Any), arg('field', Any)], rest: arg('fields', Any) },
  doc: 'Gives one row with the named top-level fields of a JSON object, as text (`c0`, `c1`, …).',
  produce({ input, args }) {
    if (!args.every(({ type }) => sameType(type, Text))) throw notText({});
    const [json, ...fields] = args;
    const below = withColumns(input, [json]);
    const definitions = fields.map((field, i) => define(`c${i}`, call('json_field', below.columns[0], field)));
    return { plan: projected(below.plan, definitions), columns: definitions.map(({ column }) => column) };
  },
};

export const GENERATORS: readonly Generator[] = [
  ...[explode, posexplode, inline].flatMap((generator) => [generator, outerForm(generator)]),
  stack,
  jsonTuple,
];
