/** Calls in Spark's SQL. A documented function is Spark's own, and is called by name unless it has a form here. */
import { quoteName, sameName } from '../../../core/names.ts';
import { type ArrayType, isNested, Long, MAX_PRECISION, type StructType, sameType, Text } from '../../../core/types.ts';
import type { MapEntries, Value } from '../../../core/values/value.ts';
import { asDecimal } from '../../expressions/coercion.ts';
import type { Call, Expression } from '../../expressions/expression.ts';
import { isOperator } from '../../expressions/print.ts';
import { call } from '../../functions/call.ts';
import { findFunction } from '../../functions/registry.ts';
import { demand } from '../expression-writer.ts';
import { joinSql, type Sql, sql } from '../fragment.ts';
import { sparkLiteral, sparkType } from './spelling.ts';

type Form = (args: readonly Sql[], call: Call) => Sql;

export const applied = (name: string, args: readonly Sql[]): Sql => sql`${name}(${joinSql(args, ', ')})`;

const named =
  (name: string): Form =>
  (args) =>
    applied(name, args);

const infix =
  (operator: string): Form =>
  (args) =>
    sql`(${joinSql(args, ` ${operator} `)})`;

function constantOf(expression: Expression): Value {
  demand(expression.kind === 'literal');
  return expression.value;
}

/** A keyword that a function takes as text. */
function wordOf(expression: Expression): string {
  const word = constantOf(expression);
  demand(typeof word === 'string' && /^[a-z]+$/i.test(word));
  return word;
}

export function fieldOf(struct: Sql, { fields }: StructType, position: number): Sql {
  const { name } = fields[position];
  demand(fields.filter((field) => sameName(field.name, name)).length === 1);
  return sql`(${struct}).${quoteName(name)}`;
}

/** With this many digits to spare, rounding a mean twice gives what rounding once does for up to a billion rows. */
const SPARE_DIGITS = 9;

/** The digits after the point that Spark keeps when it divides a remainder by a count. */
const FRACTION_DIGITS = 18;

/** The division in an average has a type of its own, to which Spark's quotient is rounded. */
const divided: Form = ([total, count], { args: operands, type }) => {
  const usual = call('/', ...operands).type;
  const plain = sql`(${total} / ${count})`;
  if (type.kind !== 'decimal' || usual.kind !== 'decimal') return plain;
  if (usual.scale === type.scale || usual.scale >= type.scale + SPARE_DIGITS) return plain;
  // A wide total leaves Spark few digits after the point, so the fraction is worked out apart from the whole.
  demand(sameType(operands[1].type, asDecimal(Long)));
  demand(type.scale + SPARE_DIGITS <= FRACTION_DIGITS && type.precision < MAX_PRECISION);
  const rest = sql`(${total} % ${count})`;
  const parts = [sql`(${total} - ${rest})`, rest].map((part) => sql`CAST(${part} / ${count} AS ${sparkType(type)})`);
  return sql`(${joinSql(parts, ' + ')})`;
};

const subscripted: Form = ([collection, key]) => sql`(${collection})[${key}]`;

const withUnit =
  (name: string): Form =>
  ([, ...args], { args: [unit] }) =>
    applied(name, [[wordOf(unit)], ...args]);

const TAKE_OPTIONS = ['from_csv', 'from_json', 'to_csv', 'to_json', 'schema_of_csv', 'schema_of_json'];

/** Spark takes the options, which come last, only as a bare call of `map`. */
const withOptions: Form = (args, { name, args: given }) => {
  const texts = ((constantOf(given[given.length - 1]) ?? []) as MapEntries).flat();
  const options = texts.length > 0 ? [sql`map(${texts.map((text) => sparkLiteral(text, Text)).join(', ')})`] : [];
  return applied(name, [...args.slice(0, -1), ...options]);
};

const FORMS: Readonly<Record<string, Form>> = {
  '/': divided,
  '~': ([value]) => sql`(~ ${value})`,
  div: infix('DIV'),
  not: ([condition]) => sql`(NOT ${condition})`,
  isnull: ([value]) => sql`(${value} IS NULL)`,
  isnotnull: ([value]) => sql`(${value} IS NOT NULL)`,
  in: ([value, ...candidates]) => sql`(${value} IN (${joinSql(candidates, ', ')}))`,
  in_sorted([value], { args: [, list] }) {
    const { element } = list.type as ArrayType;
    const candidates = (constantOf(list) as Value[]).map((each) => sparkLiteral(each, element));
    return sql`(${value} IN (${candidates.join(', ')}))`;
  },
  like: ([text, pattern, escapeCharacter]) => sql`(${text} LIKE ${pattern} ESCAPE ${escapeCharacter})`,
  when(args) {
    const keywordAt = (i: number): string => (i % 2 ? 'THEN' : i === args.length - 1 ? 'ELSE' : 'WHEN');
    return sql`CASE${args.flatMap((arg, i) => sql` ${keywordAt(i)} ${arg}`)} END`;
  },
  cast: ([value], { type }) => sql`CAST(${value} AS ${sparkType(type)})`,
  struct_field: ([struct], { args }) => fieldOf(struct, args[0].type as StructType, constantOf(args[1]) as number),
  make_struct: named('struct'),
  array_element: subscripted,
  map_value: subscripted,
  zip_arrays: named('arrays_zip'),
  only_row: ([value, hasSeveral]) =>
    sql`CASE WHEN ${hasSeveral} THEN raise_error('[SCALAR_SUBQUERY_TOO_MANY_ROWS] A subquery that is used as a value gave more than one row.') ELSE ${value} END`,
  timestamp_add: withUnit('timestampadd'),
  timestamp_diff: withUnit('timestampdiff'),
  timestamp_add_interval: infix('+'),
  timestamp_add_micros: infix('+'),
  timestamp_add_months: ([timestamp, months]) => sql`(${timestamp} + make_ym_interval(0, ${months}))`,
  timestamp_difference: infix('-'),
  date_add_interval: infix('+'),
  add_intervals: infix('+'),
  multiply_interval: infix('*'),
  divide_interval: infix('/'),
  negate_interval: named('negative'),
  interval_field: ([, interval], { args: [field] }) => sql`extract(${wordOf(field)} FROM ${interval})`,
  second_with_fraction: ([timestamp]) => sql`extract(SECOND FROM ${timestamp})`,
  year_of_week: ([date]) => sql`extract(YEAROFWEEK FROM ${date})`,
  truncate_date: named('trunc'),
  truncate_time: ([timestamp, unit]) => applied('date_trunc', [unit, timestamp]),
  parse_datetime: (args, { type }) => applied(`to_${type.kind}`, args),
  json_value_at: ([json, path]) => applied('get_json_object', [json, path]),
  decode_bytes: named('decode'),
  decimal_to_char: named('to_char'),
  timestamp_from_fields: (args, { type }) => applied(`make_${type.kind}`, args),
  ...Object.fromEntries(TAKE_OPTIONS.map((name) => [name, withOptions])),
};

/** For calls that give NULL where they would fail, unless `try_` and the function's name says that. */
const LENIENT_FORMS: Readonly<Record<string, Form>> = {
  cast: ([value], { type }) => sql`TRY_CAST(${value} AS ${sparkType(type)})`,
  '+': named('try_add'),
  '-': named('try_subtract'),
  '*': named('try_multiply'),
  '%': named('try_mod'),
  '/'(args, written) {
    demand(sameType(call('/', ...written.args).type, written.type));
    return applied('try_divide', args);
  },
  timestamp_from_fields: (args, { type }) => applied(`try_make_${type.kind}`, args),
  parse_datetime(args, { type }) {
    demand(type.kind === 'timestamp');
    return applied('try_to_timestamp', args);
  },
};

/** The analyzer has given these other arguments than Spark's functions of the same names take. */
const RESHAPED = new Set(['window', 'window_time']);

function formOf({ name, orNull }: Call): Form {
  const form = (orNull ? LENIENT_FORMS : FORMS)[name];
  if (form) return form;
  const spelled = orNull ? `try_${name}` : name;
  const definition = findFunction(spelled);
  demand(definition?.kind === 'scalar' && definition.doc && !definition.volatile && !RESHAPED.has(name));
  return isOperator(name) ? infix(name.toUpperCase()) : named(spelled);
}

/** Spark works out the precision of decimals and the names of fields anew, so those are cast to what the plan expects. */
export function sparkCall(written: Call, args: readonly Sql[]): Sql {
  const { name, type } = written;
  const text = formOf(written)(args, written);
  const mayDiffer = name !== 'cast' && (type.kind === 'decimal' || isNested(type));
  return mayDiffer ? sql`CAST(${text} AS ${sparkType(type)})` : text;
}
