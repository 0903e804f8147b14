import { Int } from '../../../core/types.ts';
import { type Expression, intLiteral, replaceParts, somePart, type WindowCall } from '../../expressions/expression.ts';
import { WHOLE_PARTITION, type WindowFrame } from '../../expressions/frames.ts';
import { predicate } from '../../expressions/predicates.ts';
import { isDeterministic } from '../../expressions/properties.ts';

const FIRST_ROW_ONLY: WindowFrame = { start: { kind: 'unbounded' }, end: { kind: 'once' } };

/**
 * An aggregate that keeps every value, such as a median, takes time by their number to finish. Where all rows see
 * the whole partition, only the first computes it, and a second window hands the result to the others.
 */
export function oncePerPartition(
  value: Expression,
  { start, end }: WindowFrame,
  { partitionBy, orders }: Pick<WindowCall, 'partitionBy' | 'orders'>,
): Expression {
  const applies =
    start.kind === 'unbounded' &&
    end.kind === 'unbounded' &&
    somePart(value, (part) => part.kind === 'window' && part.call.name === 'collect_list') &&
    isDeterministic(value);
  if (!applies) return value;
  const inFirstRow = replaceParts(value, (part) =>
    part.kind === 'window' ? { ...part, call: { ...part.call, frame: FIRST_ROW_ONLY } } : undefined,
  );
  const whole = { frame: WHOLE_PARTITION, ignoreNulls: false };
  const numbering = { ...whole, name: 'row_number', args: [], type: Int };
  const number: WindowCall = { kind: 'window', call: numbering, partitionBy, orders, type: Int, nullable: false };
  const { type, nullable } = value;
  const call = { ...whole, name: 'first', args: [inFirstRow], filter: predicate('=', number, intLiteral(1)), type };
  return { kind: 'window', call, partitionBy, orders: [], type, nullable };
}
