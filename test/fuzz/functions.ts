/** The functions' examples with awkward arguments. Damaged SQL seldom gets past the parser, and these always do. */
import { toSql } from '../../catalyst/functions/example-text.ts';
import { builtInFunctions } from '../../catalyst/functions/registry.ts';
import { Quern } from '../../dataframe/index.ts';
import type { Random } from '../generated/random.ts';
import { damageText, tokensOf } from './mutations.ts';
import { PATIENCE } from './sql.ts';
import { AS_ARRAYS, OPTIONS, type Target } from './target.ts';

const INTEGERS = [
  '0',
  '-1',
  '1',
  '64',
  '400',
  '-400',
  '2147483647',
  '-2147483648',
  '9223372036854775807',
  '-9223372036854775808',
];
const REALS = [
  "double('NaN')",
  "double('-Infinity')",
  '-0D',
  '1e308',
  '5e-324',
  '-0.5',
  `${'9'.repeat(38)}BD`,
  `0.${'9'.repeat(38)}`,
];
const TEXTS = ["''", "' '", "'😀'", "'%'", "'\\\\'", "'('", "string(X'ff80')", "string(X'f0')", "repeat('ab', 5000)"];
const OTHERS = [
  ...['NULL', 'true', "X''", 'array()', 'array(NULL)', 'array(array())', 'map()', 'struct(NULL)'],
  ...['date_from_unix_date(2147483647)', 'date_from_unix_date(-2147483648)', "DATE '0001-01-01'"],
  ...['timestamp_micros(9223372036854775807)', 'timestamp_micros(-9223372036854775808)'],
  ...["INTERVAL '178956970' YEAR", "INTERVAL '-106751991' DAY", "INTERVAL '0' SECOND"],
];

/** Mostly a value of the same sort as `argument`. */
function awkwardFor(random: Random, argument: string): string {
  if (random.chance(0.2)) return random.pick([...INTEGERS, ...REALS, ...TEXTS, ...OTHERS]);
  if (/^-?[\d.]/.test(argument)) return random.pick(random.chance(0.7) ? INTEGERS : REALS);
  if (/^'[^']+'$/.test(argument) && random.chance(0.6))
    return toSql(damageText(random, argument.slice(1, -1)).replace(/['\\]/g, ''));
  if (argument.startsWith("'")) return random.pick(TEXTS);
  if (random.chance(0.5)) return random.pick(OTHERS);
  const isChanged = (token: string): boolean => /^['\d]/.test(token) && random.chance(0.4);
  return tokensOf(argument)
    .map((token) => (isChanged(token) ? awkwardFor(random, token) : token))
    .join('');
}

export const functionsTarget: Target = async () => {
  const quern: Quern = new Quern(OPTIONS);
  const calls = builtInFunctions().flatMap(({ kind, name, examples = [] }) =>
    kind === 'window' ? [] : examples.flatMap(({ args }) => (args.length > 0 ? { kind, name, args } : [])),
  );
  return (random) => {
    const { kind, name, args } = random.pick(calls);
    const changed = new Set(random.several(1, 2, () => random.below(args.length)));
    const texts = args.map((arg, i) => {
      const text = changed.has(i) ? awkwardFor(random, toSql(arg)) : toSql(arg);
      // For an aggregate, an array stands for the rows of a column.
      return kind === 'aggregate' && text.startsWith('array(') ? `get(${text}, int(id))` : text;
    });
    const input = `SELECT \`${name}\`(${texts.join(', ')}) FROM range(${kind === 'aggregate' ? 4 : 1})`;
    return {
      origin: input.slice(0, 300),
      input,
      isVolatile: true,
      run: async () => quern.sql(input).collect({ ...AS_ARRAYS, signal: AbortSignal.timeout(PATIENCE) }),
    };
  };
};
