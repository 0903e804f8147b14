/** `mode` and `listagg`, which may take WITHIN GROUP. */
import { defineError } from '../../../core/errors.ts';
import { arrayOf, Binary, Bool, Text } from '../../../core/types.ts';
import { compareValues, type Value, valueKey } from '../../../core/values/value.ts';
import { castTo } from '../../expressions/coercion.ts';
import { type Expression, expressionKey, isCall, isLiteral, literal } from '../../expressions/expression.ts';
import { typedCall } from '../call.ts';
import { defineAggregate, defineScalar } from '../definition.ts';
import { Any, acceptArgument, arg, family, Orderable, oneOf } from '../signature.ts';
import { collected, collectedRows } from './collecting.ts';
import { constantOf, distinctUnsupported, orderingMissing, wrongOrderingCount } from './errors.ts';

export const commonestOf = defineScalar({
  name: 'commonest_of',
  signature: { args: [arg('values', Any), arg('descending', Bool)] },
  impl(values: readonly Value[], descending: boolean) {
    const counts = new Map<Value, number>();
    let [best, most]: [Value, number] = [null, 0];
    for (const value of values) {
      const key = typeof value === 'object' ? valueKey(value) : value;
      const count = (counts.get(key) ?? 0) + 1;
      counts.set(key, count);
      const winsTie = count === most && compareValues(value, best) < 0 !== descending;
      if (count > most || winsTie) [best, most] = [value, count];
    }
    return best;
  },
});

const Flag = family('BOOLEAN', ({ kind }) => kind === 'boolean' || kind === 'void');

export const mode = defineAggregate({
  name: 'mode',
  signature: {
    args: [arg('value', Any, { optional: true }), arg('deterministic', Flag, { optional: true, constant: true })],
  },
  withinGroup([given, deterministic], orders, distinct) {
    const name = 'mode';
    if (distinct) throw distinctUnsupported({ name });
    if (!given && orders.length === 0) throw orderingMissing({ name });
    if (orders.length > (given ? 0 : 1)) throw wrongOrderingCount({ name });
    if (deterministic) constantOf(deterministic, 'deterministic');
    const value = given ?? acceptArgument(name, 0, orders[0].expression, Orderable);
    const descending = literal(orders[0]?.descending ?? false, Bool);
    return { ...typedCall('commonest_of', value.type, collected(value), descending), nullable: true };
  },
  doc: 'The commonest value. Of several, it is the least, or the first by `WITHIN GROUP (ORDER BY value)`.',
  examples: [
    { args: [[3, 2, null, null, null, 3, 2, 1]], gives: 2 },
    { args: [], withinGroup: ['b', 'a', 'b', 'c', 'c'], gives: 'b' },
  ],
});

const distinctMismatch = defineError(
  'INVALID_WITHIN_GROUP_EXPRESSION.MISMATCH_WITH_DISTINCT_INPUT',
  () => 'With DISTINCT, `listagg` can be ordered only by the value that it lists.',
);

type Row = readonly Value[];

/** Compares rows by their fields after the first. */
const byKeys =
  (descending: readonly boolean[], nullsFirst: readonly boolean[]) =>
  (first: Row, second: Row): number => {
    for (const [i, isDescending] of descending.entries()) {
      const [a, b] = [first[i + 1], second[i + 1]];
      const isReversed = a === null || b === null ? !nullsFirst[i] : isDescending;
      const order = compareValues(a, b);
      if (order !== 0) return isReversed ? -order : order;
    }
    return 0;
  };

export const joinRows = defineScalar({
  name: 'join_rows',
  signature: { args: [arg('rows', Any), arg('delimiter', Any), arg('descending', Any), arg('nullsFirst', Any)] },
  impl(rows: readonly Row[], delimiter: string | Uint8Array, descending: boolean[], nullsFirst: boolean[]) {
    const sorted = rows.filter(([value]) => value !== null).sort(byKeys(descending, nullsFirst));
    const values = sorted.map(([value]) => value);
    if (values.length === 0) return null;
    if (typeof delimiter === 'string') return values.join(delimiter);
    return Buffer.concat((values as Uint8Array[]).flatMap((value) => [delimiter, value]).slice(1));
  },
});

const TextOrBinary = oneOf(Text, Binary);

export const listagg = defineAggregate({
  name: 'listagg',
  aliases: ['string_agg'],
  signature: { args: [arg('value', TextOrBinary), arg('delimiter', TextOrBinary, { optional: true, constant: true })] },
  withinGroup([value, delimiter], orders, distinct) {
    const keys = orders.map(({ expression }, i) => acceptArgument('listagg', i + 2, expression, Orderable));
    const spellings = [value, ...(isCall(value, 'cast') ? value.args : [])].map(expressionKey);
    if (distinct && !keys.every((key) => spellings.includes(expressionKey(key)))) throw distinctMismatch({});
    const nothing = castTo(literal('', Text), value.type);
    const separator = delimiter && !isLiteral(delimiter, null) ? castTo(delimiter, value.type) : nothing;
    const flags = (which: 'descending' | 'nullsFirst'): Expression =>
      literal(
        orders.map((order) => order[which]),
        arrayOf(Bool),
      );
    const rows = collectedRows([value, ...keys]);
    return {
      ...typedCall('join_rows', value.type, rows, separator, flags('descending'), flags('nullsFirst')),
      nullable: true,
    };
  },
  doc: 'The values joined by `delimiter`, in the order of their rows or of `WITHIN GROUP (ORDER BY …)`.',
  examples: [
    { args: [['a', null, 'b']], gives: 'ab' },
    { args: [['a', 'b', 'c'], '-'], withinGroup: [3, 1, 2], gives: 'b-c-a' },
  ],
});
