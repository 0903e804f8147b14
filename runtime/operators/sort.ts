import { define, type Expression, literal } from '../../catalyst/expressions/expression.ts';
import { anyOf, predicate } from '../../catalyst/expressions/predicates.ts';
import { type SortOrder, sortKeyOf } from '../../catalyst/functions/scalar/sort-key.ts';
import type { SortOp } from '../../catalyst/planner/physical-plan.ts';
import { valueReader } from '../../core/columns/values.ts';
import { isNested } from '../../core/types.ts';
import type { Value } from '../../core/values/value.ts';
import { Selector } from '../vectors/chunk.ts';
import { KeySorter } from '../vectors/key-sorter.ts';
import { Projector } from '../vectors/projector.ts';
import { RowBuffer } from '../vectors/row-buffer.ts';
import { RowFilter } from './filter/row-filter.ts';
import { byPartition, type Operator, type Pipeline } from './pipeline.ts';

/** A top-N sorts and trims its rows each time that it holds this many more than it needs. */
const MIN_SURPLUS = 1024;

/** Passes the rows that could still sort before or with one whose first key is `last`. */
function notAfter({ expression, descending, nullsFirst }: SortOrder, last: Value): Expression[] {
  const isNull = predicate('isnull', expression);
  if (last === null) return nullsFirst ? [isNull] : [];
  if (isNested(expression.type)) return [];
  const within = predicate(descending ? '>=' : '<=', expression, literal(last, expression.type));
  return [nullsFirst && expression.nullable ? anyOf([within, isNull]) : within];
}

/** A stable sort by keys encoded as bytes. With a limit it is a top-N, which never holds many more rows than it gives. */
export const sort: Operator<SortOp> = (
  { op: { orders, rangeKey, limit = Number.POSITIVE_INFINITY }, output },
  [input],
  context,
) => {
  const { arena, batchSize } = context;
  const computedKey = define('sort_key', sortKeyOf(orders));
  const key = rangeKey ?? computedKey.column;
  const addKey = new Projector(context, rangeKey ? [] : [computedKey]);
  const leading = orders[0].expression;
  const columns = [...output, key, ...(Number.isFinite(limit) ? [leading] : [])];
  let [rows, spare] = [new RowBuffer(context, columns), new RowBuffer(context, columns)];
  const [sorter, selector] = [new KeySorter(arena), new Selector(arena)];
  const sortRows = (): number => sorter.sort(rows.bufferOf(key).vector, rows.count);

  function keepTop(): Expression[] {
    spare.clear();
    spare.append(selector.select(rows.toChunk(), sortRows(), limit));
    [rows, spare] = [spare, rows];
    return notAfter(orders[0], valueReader(rows.bufferOf(leading).toColumn(), leading.type)(limit - 1));
  }

  const pipeline: Pipeline = async function* (partitions) {
    rows.clear();
    let contenders: RowFilter | undefined;
    let filterArena = arena.child();
    for await (const chunk of input(partitions)) {
      const kept = contenders ? contenders.apply(chunk) : chunk;
      if (kept.count > 0) rows.append(addKey.apply(kept));
      if (rows.count < limit + Math.max(limit, MIN_SURPLUS) || limit === 0) continue;
      filterArena.dispose();
      filterArena = arena.child();
      contenders = new RowFilter({ arena: filterArena, timeZone: context.timeZone }, keepTop());
    }
    const [all, order] = [rows.toChunk(), sortRows()];
    const count = Math.min(all.count, limit);
    for (let start = 0; start < count; start += batchSize) {
      yield selector.select(all, order + 4 * start, Math.min(batchSize, count - start));
      if (context.shouldPause) await context.pause();
    }
  };
  return rangeKey ? byPartition(pipeline) : pipeline;
};
