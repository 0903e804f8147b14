import type { AggregateOp } from '../../../catalyst/planner/physical-plan.ts';
import { getOrCreate } from '../../../core/collections.ts';
import type { Chunk } from '../../vectors/chunk.ts';
import type { ChunkKernel } from '../../vectors/chunk-kernel.ts';
import { byPartition, type Operator, type Pipeline } from '../pipeline.ts';
import { foldKernel, type LookUp } from './fold-kernel.ts';
import { GroupLayout } from './group-layout.ts';
import { GroupTable } from './group-table.ts';

/** A partial aggregate passes its groups on when they outgrow this, so that its table stays in the processor's cache. */
const MAX_PARTIAL_BYTES = 8 << 20;

/** If by then it has not had this many rows for each group, it stops looking groups up. */
const MIN_ROWS_PER_GROUP = 1.3;

export const hashAggregate: Operator<AggregateOp> = ({ op }, [input], context) => {
  const { keys, phase } = op;
  const layout = new GroupLayout(
    keys,
    op.aggregates.flatMap(({ state }) => state),
  );
  const table = new GroupTable(context.arena, layout);
  const kernels = new Map<LookUp, ChunkKernel<GroupTable>>();

  function fold(chunk: Chunk): void {
    let lookUp: LookUp = 'only';
    if (keys.length > 0) {
      table.reserve(chunk.count);
      lookUp = table.isAppending ? 'append' : table.indexByCodes(chunk, keys) ? 'codes' : 'hash';
    }
    table.end = getOrCreate(kernels, lookUp, () => foldKernel(context, op, layout, lookUp)).run(chunk, table);
  }

  async function* drain(): AsyncGenerator<Chunk> {
    for (const chunk of table.toChunk().slices(context.batchSize)) {
      yield chunk;
      if (context.shouldPause) await context.pause();
    }
  }

  const aggregate: Pipeline = async function* (partitions) {
    table.clear();
    if (keys.length === 0) table.addEmptyGroup();
    let rows = 0;
    for await (const chunk of input(partitions)) {
      fold(chunk);
      rows += chunk.count;
      if (phase !== 'partial' || !(table.isAppending || table.end > MAX_PARTIAL_BYTES)) continue;
      yield* drain();
      table.isAppending = rows < MIN_ROWS_PER_GROUP * table.count;
      table.clear();
      rows = 0;
    }
    yield* drain();
  };
  return phase === 'partial' ? aggregate : byPartition(aggregate);
};
