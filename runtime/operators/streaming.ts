/** The small operators that pass chunks on as they come. */
import type { CoalesceOp, ExpandOp, LimitOp, ProjectOp, UnionOp } from '../../catalyst/planner/physical-plan.ts';
import { flatMap, range } from '../../core/collections.ts';
import { rowsKernels } from '../../core/kernels/generated/rows.ts';
import { Region } from '../../core/memory/arena.ts';
import { partitionCount } from '../scheduler/task.ts';
import { type Chunk, Selector } from '../vectors/chunk.ts';
import { Projector } from '../vectors/projector.ts';
import { byPartition, changed, multiplied, type Operator } from './pipeline.ts';

export const project: Operator<ProjectOp> = ({ op }, [input], context) => {
  const projector = new Projector(context, op.definitions);
  return (partitions) => changed(input(partitions), (chunk) => projector.apply(chunk));
};

export const expand: Operator<ExpandOp> = ({ op: { columns, projections } }, [input], context) => {
  const projectors = projections.map(
    (row) =>
      new Projector(
        context,
        columns.map((column, i) => ({ column, expression: row[i] })),
      ),
  );
  const copiesOf = (chunk: Chunk): Iterable<Chunk> => flatMap(projectors, (projector) => [projector.apply(chunk)]);
  return (partitions) => multiplied(input(partitions), copiesOf, context);
};

async function* limited(
  chunks: AsyncIterable<Chunk>,
  { count, offset }: LimitOp,
  positions: Region,
  selector: Selector,
): AsyncGenerator<Chunk> {
  let seen = 0;
  for await (const chunk of chunks) {
    const first = Math.max(offset - seen, 0);
    const kept = Math.min(offset + count - seen, chunk.count) - first;
    if (kept === chunk.count) {
      yield chunk;
    } else if (kept > 0) {
      rowsKernels().countRows(positions.reserve(4 * kept), first, 1, kept);
      yield selector.select(chunk, positions.address, kept);
    }
    seen += chunk.count;
    if (seen >= offset + count) return;
  }
}

export const limit: Operator<LimitOp> = ({ op }, [input], { arena }) => {
  const [positions, selector] = [new Region(arena), new Selector(arena)];
  return (partitions) => limited(input(partitions), op, positions, selector);
};

/** Its partitions are those of its first child, then those of the next. */
export const union: Operator<UnionOp> = ({ op: { columns, inputs }, children }, pipelines, context) => {
  const places = children.flatMap((child, index) =>
    range(partitionCount(child, context.task)).map((partition) => ({ index, partition })),
  );
  const renamers = inputs.map(
    (input) =>
      new Projector(
        context,
        columns.map((column, i) => ({ column, expression: input[i] })),
      ),
  );
  return byPartition(([position]) => {
    const { index, partition } = places[position];
    return changed(pipelines[index]([partition]), (chunk) => renamers[index].apply(chunk));
  });
};

export const coalesce: Operator<CoalesceOp> = (node, [input], { task }) => {
  const {
    op,
    children: [child],
  } = node;
  const [count, buckets] = [partitionCount(child, task), partitionCount(node, task)];
  const bucketOf = (part: number): number =>
    op.joinsNeighbours ? Math.floor((part * buckets) / count) : part % buckets;
  return byPartition(([partition]) => input(range(count).filter((part) => bucketOf(part) === partition)));
};
