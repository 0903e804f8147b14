/** The pipe operators that compute columns. Each is a select list over the relation before it. */
import { defineError } from '../../core/errors.ts';
import { findFunction } from '../functions/registry.ts';
import { pipeAggregateUnsupported } from '../parser/pipes.ts';
import { outputName } from '../syntax/naming.ts';
import { PIPE_INPUT, type PipeRelation, type SelectRelation } from '../syntax/relations.ts';
import { callsIn } from '../syntax/search.ts';
import { type CallTerm, nameTerm, type Term } from '../syntax/terms.ts';
import type { Context } from './context.ts';
import { groupByPositionOutOfRange, misplacedStar } from './errors.ts';
import { atPosition } from './grouping/group-by.ts';
import { resolveRelation } from './relations.ts';
import { type NamedColumn, type Resolved, Scope, visibleColumns } from './scope.ts';
import { findName } from './terms/terms.ts';

const aggregateInPipe = defineError(
  'PIPE_OPERATOR_CONTAINS_AGGREGATE_FUNCTION',
  (p: { operator: string; aggregate: string }) => `|> ${p.operator} cannot compute ${p.aggregate}. Use |> AGGREGATE.`,
);

const noAggregate = defineError(
  'PIPE_OPERATOR_AGGREGATE_EXPRESSION_CONTAINS_NO_AGGREGATE_FUNCTION',
  (p: { item: string }) => `${p.item} in |> AGGREGATE has no aggregate. Put it in the GROUP BY, whose keys are kept.`,
);

const isAggregate = ({ name, over }: CallTerm): boolean => !over && findFunction(name)?.kind === 'aggregate';

/** The keys come first in the result, and a position among them counts the columns of the input. */
function aggregation(select: SelectRelation, input: Resolved): SelectRelation {
  for (const item of select.items) {
    const calls = callsIn([item]);
    if (calls.some(({ over }) => over)) throw pipeAggregateUnsupported({ what: 'window functions' });
    if (calls.some(({ name }) => name === 'grouping' || name === 'grouping_id'))
      throw pipeAggregateUnsupported({ what: 'grouping sets' });
    if (!calls.some(isAggregate)) throw noAggregate({ item: outputName(item) }, { at: item.origin });
  }
  const keys = (select.groupBy as readonly Term[] | undefined)?.map((term) => {
    const named = atPosition(term, visibleColumns(input), groupByPositionOutOfRange);
    return named ? nameTerm(...named.qualifier, named.name) : term;
  });
  return { ...select, items: [...(keys ?? []), ...select.items], groupBy: keys };
}

/** A column that has been replaced or dropped can still be named through its table. */
const retired = (columns: readonly NamedColumn[]): NamedColumn[] =>
  columns.map((named) => ({ ...named, hidden: true, needsQualifier: true }));

export function resolvePipe({ operator, select, ...pipe }: PipeRelation, context: Context): Resolved {
  const input = resolveRelation(pipe.input, context);
  const commonTables = new Map(context.commonTables).set(PIPE_INPUT.name[0], () => input);
  if (operator === 'AGGREGATE') return resolveRelation(aggregation(select, input), { ...context, commonTables });

  const aggregate = callsIn(select.items).find(isAggregate);
  if (aggregate) throw aggregateInPipe({ operator, aggregate: outputName(aggregate) }, { at: aggregate.origin });
  if (operator === 'EXTEND' && select.items.some(({ kind }) => kind === 'star')) throw misplacedStar({});
  const { plan, columns } = resolveRelation(select, { ...context, commonTables });
  if (operator === 'SELECT') return { plan, columns };
  if (operator === 'EXTEND') return { plan, columns: [...input.columns, ...columns] };

  const visible = new Scope(visibleColumns(input));
  const [item] = select.items;
  const names = item.kind === 'star' ? (item.except ?? []) : [{ ...nameTerm(columns[0].name), origin: item.origin }];
  const removed = names.map((name) => findName(name, visible).named);
  const replacement = operator === 'SET' ? columns : [];
  const kept = input.columns.flatMap((named) => (removed.includes(named) ? replacement : [named]));
  return { plan, columns: [...kept, ...retired(removed)] };
}
