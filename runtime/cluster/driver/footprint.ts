import { scannedSpan } from '../../scheduler/buckets.ts';
import { rowsIn, type StageNode } from '../../scheduler/stage.ts';
import { partitionCount, type Task } from '../../scheduler/task.ts';

/** From the first up to the second. */
export type Span = readonly [number, number];

/** What some of a stage's partitions read. */
export interface Footprint {
  /** The partitions, by position in the task's sources and inputs. */
  readonly sources: ReadonlyMap<number, Span>;
  readonly shares: ReadonlyMap<number, Span>;
  /** The inputs of which they read every row. */
  readonly wholes: ReadonlySet<number>;
}

/** Follows partitions down through the operators of a stage, as its pipelines will. */
export function footprintOf(task: Task, partitions: Span): Footprint {
  const [sources, shares, wholes] = [new Map<number, Span>(), new Map<number, Span>(), new Set<number>()];
  const allOf = (node: StageNode): Span => [0, partitionCount(node, task)];

  function visit({ op, children }: StageNode, [first, end]: Span): void {
    if (op.kind === 'Source') sources.set(op.source, scannedSpan(task.sources[op.source], first, end));
    if (op.kind === 'Read') {
      const [otherFirst, otherEnd] = shares.get(op.input) ?? [first, end];
      if (op.isPartitioned) shares.set(op.input, [Math.min(first, otherFirst), Math.max(end, otherEnd)]);
      else wholes.add(op.input);
    }
    for (const { source, maxKeys } of op.kind === 'Filter' ? op.runtimeFilters : []) {
      if (rowsIn(task.inputs[source]) <= maxKeys) wholes.add(source);
    }
    let before = 0;
    for (const [i, child] of children.entries()) {
      if (op.kind === 'Union') {
        const count = partitionCount(child, task);
        if (first < before + count && end > before)
          visit(child, [Math.max(first - before, 0), Math.min(end - before, count)]);
        before += count;
      } else {
        const readsAll = op.kind === 'Coalesce' || (op.kind === 'Join' && i === 1 && !op.isPartitioned);
        visit(child, readsAll ? allOf(child) : [first, end]);
      }
    }
  }

  visit(task.stage.root, partitions);
  return { sources, shares, wholes };
}
