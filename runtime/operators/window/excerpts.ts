/**
 * A window over one partition that does not fit in memory. It is cut into segments, each of which has either whole
 * groups of peers or a part of one. A segment is evaluated with the neighbours that offsets reach into; for the rest
 * of the partition, ranks need only its number of rows and aggregates only the state of each segment.
 */
import type { FramedCall } from '../../../catalyst/expressions/expression.ts';
import { findFunction } from '../../../catalyst/functions/registry.ts';
import type { WindowOp } from '../../../catalyst/planner/physical-plan.ts';
import { limitExceeded } from '../../../core/errors.ts';
import { rowsInPiece, type SortedRuns } from '../../exchange/sorted-runs.ts';
import type { Chunk } from '../../vectors/chunk.ts';
import type { Excerpt, Overhang } from './sorted-rows.ts';
import type { Windower } from './windower.ts';

/** Positions are 32-bit integers, to which an offset within the partition is added. */
const MAX_PARTITION_ROWS = 2 ** 30;

/** How many rows away from the current one a call may have to read. */
function reachOf({ name, args, frame, ignoreNulls }: FramedCall): number {
  const definition = findFunction(name);
  if (definition?.kind === 'window') {
    if (!definition.picksValue) return 0;
    const offset = definition.usesFrame || ignoreNulls ? undefined : args[1];
    return offset?.kind === 'literal' ? Math.abs(Number(offset.value)) : Number.POSITIVE_INFINITY;
  }
  const reaches = [frame.start, frame.end].map((bound) => {
    if (bound.kind === 'rows') return Math.abs(bound.offset);
    return bound.kind === 'unbounded' || bound.kind === 'peers' ? 0 : Number.POSITIVE_INFINITY;
  });
  return Math.max(...reaches);
}

export async function* inExcerpts(op: WindowOp, windower: Windower, runs: SortedRuns): AsyncGenerator<Chunk> {
  const ranges = runs.ranges();
  const segments = ranges.flat();
  /** For each segment, the first of its range and the one after the last. */
  const siblings: [number, number][] = [];
  for (const { length } of ranges) siblings.push(...Array(length).fill([siblings.length, siblings.length + length]));
  const starts = [0];
  for (const segment of segments) starts.push(starts[starts.length - 1] + rowsInPiece(segment));
  if (starts[segments.length] > MAX_PARTITION_ROWS)
    throw limitExceeded({ what: 'The number of rows in one partition of a window', limit: MAX_PARTITION_ROWS });

  const reach = Math.max(...op.functions.map(({ call }) => reachOf(call)));
  for (const [i, segment] of windower.needsSummaries ? segments.entries() : []) {
    await windower.load(runs.read(segment));
    windower.summarize(i);
  }

  /** For each segment, how many groups of peers have ended before it. */
  const groupsBefore = [0];
  for (let own = 0; own < segments.length; ) {
    let [first, end] = [own, own + 1];
    while (first > 0 && starts[own] - starts[first] < reach) first--;
    while (end < segments.length && starts[end] - starts[own + 1] < reach) end++;
    const ownEnd = end === segments.length ? end : own + 1;
    const overhang = (from: number, to: number): Overhang => ({
      rowsBefore: starts[first] - starts[from],
      rowsAfter: starts[to] - starts[end],
      before: [from, first],
      after: [end, to],
    });
    const excerpt: Excerpt = {
      first: starts[own] - starts[first],
      partition: overhang(0, segments.length),
      peers: overhang(siblings[first][0], siblings[end - 1][1]),
      peerGroupsBefore: groupsBefore[first],
    };
    await windower.load(runs.read(...segments.slice(first, end)));
    yield* windower.evaluate(excerpt, starts[ownEnd] - starts[own]);
    own = ownEnd;
    groupsBefore[own] = windower.peers.numberOf(starts[own] - starts[first] - 1) + Number(siblings[own]?.[0] === own);
  }
  windower.rows.release();
  runs.dispose();
}
