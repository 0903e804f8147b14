import { derived, type KnownColumn } from '../../catalyst/syntax/derived.ts';
import { jsLiteral } from '../../catalyst/syntax/js-literal.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import { callTerm, literalTerm, nameTerm, type Term } from '../../catalyst/syntax/terms.ts';
import { defineError } from '../../core/errors.ts';
import { quoteName } from '../../core/names.ts';
import { Double, isNumeric, Text } from '../../core/types.ts';
import { cast, findAll, named, select } from './syntax.ts';

const asNumber = ({ term, type }: KnownColumn): Term =>
  isNumeric(type) ? term : { kind: 'cast', term, type: Double, orNull: true };

const AGGREGATES = {
  count: ({ term }) => callTerm('count', term),
  count_distinct: ({ term }) => ({ ...callTerm('count', term), distinct: true }),
  approx_count_distinct: ({ term }) => callTerm('approx_count_distinct', term),
  mean: (column) => callTerm('avg', asNumber(column)),
  stddev: (column) => callTerm('stddev', asNumber(column)),
  min: ({ term }) => callTerm('min', term),
  max: ({ term }) => callTerm('max', term),
} satisfies Record<string, (column: KnownColumn) => Term>;

export type Statistic = keyof typeof AGGREGATES | `${number}%`;

export const DESCRIBED: readonly Statistic[] = ['count', 'mean', 'stddev', 'min', 'max'];

const SUMMARIZED: readonly Statistic[] = ['count', 'mean', 'stddev', 'min', '25%', '50%', '75%', 'max'];

const unknownStatistic = defineError(
  'UNRECOGNIZED_STATISTIC',
  (p: { name: string }) =>
    `${quoteName(p.name)} is neither a percentile, such as 75%, nor one of ${Object.keys(AGGREGATES).join(', ')}.`,
);

function aggregateFor(name: string): (column: KnownColumn) => Term {
  if (Object.hasOwn(AGGREGATES, name)) return AGGREGATES[name as keyof typeof AGGREGATES];
  const share = /^[\d.]+%$/.test(name) ? Number(name.slice(0, -1)) / 100 : Number.NaN;
  if (!(share <= 1)) throw unknownStatistic({ name });
  return (column) => {
    // As in Spark, the percentile of a decimal is a double.
    const value = column.type.kind === 'decimal' ? cast(column.term, Double) : asNumber(column);
    return callTerm('percentile_approx', value, literalTerm(share, Double));
  };
}

/** One pass computes every cell, and `stack` deals them out into a row for each statistic. */
export function summarized(input: Relation, asked: readonly Statistic[], names: readonly string[]): Relation {
  const statistics = asked.length > 0 ? asked : SUMMARIZED;
  const aggregates = statistics.map(aggregateFor);
  return derived([input], (known) => {
    const chosen = names.length > 0 ? findAll(known, names) : known.columns;
    const columns = chosen.filter(({ type }) => isNumeric(type) || type.kind === 'string');
    const cells = aggregates.flatMap((aggregate, row) => [
      jsLiteral(statistics[row]),
      ...columns.map((column) => cast(aggregate(column), Text)),
    ]);
    const items = cells.map((cell, i) => named(`${i}`, cell));
    const term = callTerm('stack', jsLiteral(statistics.length), ...cells.map((_, i) => nameTerm(`${i}`)));
    return select({ ...select(known.relation, items), groupBy: [] }, [
      { kind: 'alias', term, name: 'summary', names: ['summary', ...columns.map(({ name }) => name)] },
    ]);
  });
}
