/**
 * A join whose build side is on disk. The probe side follows it there, and both come back by the same ranges of keys.
 * Where one key has several pieces, each meets all of that key's probe rows.
 */
import { unify } from '../../../catalyst/expressions/coercion.ts';
import { sortKeyOf } from '../../../catalyst/functions/scalar/sort-key.ts';
import { ascending } from '../../../catalyst/planner/ordering.ts';
import type { JoinOp } from '../../../catalyst/planner/physical-plan.ts';
import { sumOf } from '../../../core/collections.ts';
import { rowsInPiece, SortedRuns } from '../../exchange/sorted-runs.ts';
import type { TaskContext } from '../../executors/task-context.ts';
import type { StageNode } from '../../scheduler/stage.ts';
import type { Chunk } from '../../vectors/chunk.ts';
import type { Joiner } from './joiner.ts';
import type { MatchFlags } from './match-flags.ts';

/** A bit for each of the probe rows that pass by several times, always in the same order: whether it has matched. */
class MatchNotes {
  private readonly bits: Uint8Array;

  constructor(
    private readonly flags: MatchFlags,
    count: number,
  ) {
    this.bits = new Uint8Array(Math.ceil(count / 8));
  }

  /** Gives a function that notes the flags of one chunk after another. */
  newPass(): (chunk: Chunk) => void {
    let row = 0;
    return ({ count }) => {
      const flags = this.flags.view(count);
      for (let i = 0; i < count; i++, row++) this.bits[row >>> 3] |= flags[i] << (row & 7);
    };
  }

  /** The rows that the join gives on their own, by all the passes together. */
  async *kept(chunks: AsyncIterable<Chunk>): AsyncGenerator<Chunk> {
    let row = 0;
    for await (const chunk of chunks) {
      const flags = this.flags.view(chunk.count);
      for (let i = 0; i < chunk.count; i++, row++) flags[i] = (this.bits[row >>> 3] >> (row & 7)) & 1;
      const alone = this.flags.keptOf(chunk);
      if (alone.count > 0) yield alone;
    }
  }
}

/** For NOT IN, as without keys, any two rows may match. So all count as one key. */
export function runsFor(
  { op, children }: StageNode<JoinOp>,
  side: 'probe' | 'build',
  context: TaskContext,
): SortedRuns {
  const index = side === 'probe' ? 0 : 1;
  const orders = op.keys
    .filter(({ nullMatches }) => nullMatches !== 'everything')
    .map((key) => ({ ...ascending(key[side]), expression: unify('=', [key.probe, key.build])[index] }));
  return new SortedRuns(context, children[index].output, sortKeyOf(orders));
}

export async function* joinSpilled(
  node: StageNode<JoinOp>,
  joiner: Joiner,
  build: SortedRuns,
  probeChunks: AsyncIterable<Chunk>,
  context: TaskContext,
): AsyncGenerator<Chunk> {
  const probe = runsFor(node, 'probe', context);
  await probe.write(probeChunks);
  const { cuts } = build;
  const probeRanges = probe.ranges(cuts);
  const { probeFlags } = joiner;

  for (const [i, pieces] of build.ranges(cuts).entries()) {
    const probeRows = (): AsyncIterable<Chunk> => probe.read(...probeRanges[i]);
    const probeCount = sumOf(probeRanges[i], rowsInPiece);
    if (probeCount === 0 && !node.op.keepsBuild) continue;
    const notes = probeFlags && pieces.length > 1 ? new MatchNotes(probeFlags, probeCount) : undefined;
    for (const piece of pieces.length > 0 ? pieces : [[]]) {
      joiner.rows.clear();
      await joiner.rows.appendAll(build.read(piece));
      await joiner.index();
      yield* joiner.probe(probeRows(), notes?.newPass());
    }
    if (notes) yield* notes.kept(probeRows());
  }
  probe.dispose();
}
