/**
 * Each use of a common table or view is optimized apart, so that filters reach its scans. Aggregates that still come
 * out alike each end a stage here, and equal stages run once.
 */

import { getOrCreate, sumOf } from '../../core/collections.ts';
import { type LogicalPlan, UnaryPlan } from '../plans/logical-plan.ts';
import { Aggregate } from '../plans/nodes.ts';
import { ANY } from './distribution.ts';
import type { Group } from './memo.ts';
import type { ExchangeOp } from './physical-plan.ts';
import type { Strategy } from './search.ts';

/** Keeps all the rows and columns of its child, whatever this use of them needs. */
export class Shared extends UnaryPlan {
  readonly kind = 'Shared';

  describe(): string {
    return '';
  }
}

function repeated<T>(items: readonly T[], keyOf: (item: T) => string): T[][] {
  const byKey = new Map<string, T[]>();
  for (const item of items) getOrCreate(byKey, keyOf(item), () => []).push(item);
  return [...byKey.values()].filter((alike) => alike.length > 1);
}

const aggregatesIn = (plan: LogicalPlan): Aggregate[] => [
  ...(plan instanceof Aggregate && plan.args.keys.length > 0 ? [plan] : []),
  ...plan.children.flatMap(aggregatesIn),
];

/** The aggregates that print as another does. Whether two are truly equal is settled when stages are cut. */
export function findRepeatedAggregates(root: LogicalPlan): Set<LogicalPlan> {
  const similar = repeated(aggregatesIn(root), ({ output }) => output.map(({ name }) => name).join());
  return new Set(similar.flatMap((aggregates) => repeated(aggregates, String)).flat());
}

const MIN_SHARED_WORK = 20_000;

/** Sharing costs an exchange, and keeps each use's runtime filters out, so it must save this many rows for each kept. */
const MIN_WORK_PER_ROW = 2;

const rowsRead = ({ rows, alternatives: [{ inputs }] }: Group): number =>
  inputs.length === 0 ? rows : sumOf(inputs, rowsRead);

export const isWorthSharing = (group: Group): boolean =>
  rowsRead(group) > Math.max(MIN_WORK_PER_ROW * group.rows, MIN_SHARED_WORK);

export const planShared: Strategy = (node, [input], _, search) => {
  if (!(node instanceof Shared)) return [];
  const exchange = search.exchange(search.best(input, ANY), { kind: 'spread' });
  return [{ ...exchange, op: { ...(exchange.op as ExchangeOp), isShared: true } }];
};
