import { Quern, QuernError } from 'quern';
import { type Example, type SqlFunction, SqlText } from '../../catalyst/functions/definition.ts';
import { toSql } from '../../catalyst/functions/example-text.ts';
import { builtInFunctions } from '../../catalyst/functions/registry.ts';

const quern = new Quern({ optionalRules: 'checked' });
afterAll(() => quern.close());

/** Rows of arguments as a cached table, so that nothing about them is known while the query is planned. */
async function cacheArguments(rows: readonly (readonly unknown[])[]): Promise<void> {
  const values = rows.map((row) => `(${['0', ...row.map(toSql)]})`);
  await quern.execute('DROP VIEW IF EXISTS example');
  // VALUES takes no random value, which an example of one row may have.
  const items = (rows[0] ?? []).map((arg, position) => `${toSql(arg)} AS ${columnFor(position)}`);
  await quern.execute(`CACHE TABLE example AS ${rows.length !== 1 ? `VALUES ${values}` : `SELECT ${['0', ...items]}`}`);
}

const columnFor = (position: number): string => `col${position + 2}`;

function outcomeOf(name: string, args: readonly string[], clause = ''): Promise<object> {
  return quern
    .sql(`SELECT \`${name}\`(${args}) ${clause} FROM example`)
    .collect({ rowMode: 'array' })
    .then(
      ([[gives]]) => ({ gives: gives instanceof Map ? new Map(gives) : gives }),
      (error) => (error instanceof QuernError ? { fails: error.code } : Promise.reject(error)),
    );
}

const NEEDS_CONSTANT = /FOLDABLE/;

const isLambda = (arg: unknown): boolean => arg instanceof SqlText && arg.text.includes('->');

async function checkScalar(name: string, { args, ...expected }: Example): Promise<void> {
  await cacheArguments([args.map((arg) => (isLambda(arg) ? null : arg))]);
  const spelled = args.map(toSql);
  expect(await outcomeOf(name, spelled)).toEqual(expected);
  // One argument after another becomes a column, apart from those that the function demands as constants.
  for (const position of args.keys()) {
    if (isLambda(args[position])) continue;
    const outcome = await outcomeOf(name, spelled.with(position, columnFor(position)));
    if ('fails' in outcome && NEEDS_CONSTANT.test(String(outcome.fails))) continue;
    spelled[position] = columnFor(position);
    expect({ spelled, ...outcome }).toEqual({ spelled, ...expected });
  }
}

/** An argument that is not an array is a constant. */
async function checkAggregate(name: string, { args, withinGroup, ...expected }: Example): Promise<void> {
  const inputs = withinGroup ? [...args, withinGroup] : args;
  const column: unknown[] = inputs.find(Array.isArray) ?? [null];
  await cacheArguments(column.map((_, row) => inputs.map((arg) => (Array.isArray(arg) ? arg[row] : null))));
  const spelled = args.map((arg, position) => (Array.isArray(arg) ? columnFor(position) : toSql(arg)));
  const clause = withinGroup && `WITHIN GROUP (ORDER BY ${columnFor(args.length)})`;
  expect(await outcomeOf(name, spelled, clause)).toEqual(expected);
}

async function checkWindow(name: string, { args, orderBy = [], ...expected }: Example): Promise<void> {
  await cacheArguments(orderBy.map((key, row) => [...args.map((arg) => (Array.isArray(arg) ? arg[row] : null)), key]));
  const spelled = args.map((arg, position) => (Array.isArray(arg) ? columnFor(position) : toSql(arg)));
  const key = columnFor(args.length);
  const outcome = await quern
    .sql(`SELECT \`${name}\`(${spelled}) OVER (ORDER BY ${key}) FROM example ORDER BY ${key}`)
    .collect({ rowMode: 'array' })
    .then(
      (rows) => ({ gives: rows.flat() }),
      (error) => ({ fails: error.code }),
    );
  expect(outcome).toEqual(expected);
}

const CHECKS = { scalar: checkScalar, aggregate: checkAggregate, window: checkWindow };

const documented = builtInFunctions().filter(({ doc }) => doc);

test('every documented function has an example', () => {
  expect(documented.filter(({ examples = [] }) => examples.length === 0).map(({ name }) => name)).toEqual([]);
});

describe.each(documented)('$name', ({ kind, name, aliases = [], examples = [] }: SqlFunction) => {
  for (const example of examples) {
    test(`(${example.args.map(toSql).join(', ')})`, async () => {
      for (const spelling of [name, ...aliases]) {
        await CHECKS[kind](spelling, example);
      }
    });
  }
});
