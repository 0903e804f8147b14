/** The small operators that pass chunks on as they come. */
import type { CoalesceOp, ExpandOp, LimitOp, ProjectOp, UnionOp } from '../../catalyst/planner/physical-plan.ts';
import { range } from '../../core/collections.ts';
import { rowsKernels } from '../../core/kernels/generated/rows.ts';
import { Region } from '../../core/memory/arena.ts';
import { partitionCount } from '../scheduler/task.ts';
import { Selector } from '../vectors/chunk.ts';
import { Projector } from '../vectors/projector.ts';
import type { Operator } from './pipeline.ts';

export const project: Operator<ProjectOp> = ({ op }, [input], context) => {
  const projector = new Projector(context, op.definitions);
  return async function* (partitions) {
    for await (const chunk of input(partitions)) yield projector.apply(chunk);
  };
};

export const expand: Operator<ExpandOp> = ({ op: { columns, projections } }, [input], context) => {
  const projectors = projections.map(
    (row) =>
      new Projector(
        context,
        columns.map((column, i) => ({ column, expression: row[i] })),
      ),
  );
  return async function* (partitions) {
    for await (const chunk of input(partitions)) for (const projector of projectors) yield projector.apply(chunk);
  };
};

export const limit: Operator<LimitOp> = ({ op: { count, offset } }, [input], { arena }) => {
  const [positions, selector] = [new Region(arena), new Selector(arena)];
  return async function* (partitions) {
    let seen = 0;
    for await (const chunk of input(partitions)) {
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
  };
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
  return async function* (partitions) {
    for (const position of partitions) {
      const { index, partition } = places[position];
      for await (const chunk of pipelines[index]([partition])) yield renamers[index].apply(chunk);
    }
  };
};

export const coalesce: Operator<CoalesceOp> = ({ op: { buckets = 1 }, children: [child] }, [input], { task }) =>
  async function* (partitions) {
    for (const partition of partitions)
      yield* input(range(partitionCount(child, task)).filter((part) => part % buckets === partition));
  };
