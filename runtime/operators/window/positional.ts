/** Runs the functions that exist only over windows, which work with the positions of rows. */
import { CELL_WIDTH, cellStorageOf, storeCell } from '../../../catalyst/codegen/cells.ts';
import { present } from '../../../catalyst/codegen/sql-value.ts';
import type { Expression, FramedCall } from '../../../catalyst/expressions/expression.ts';
import { windowFunction } from '../../../catalyst/functions/registry.ts';
import type { Position, WindowView } from '../../../catalyst/functions/window/view.ts';
import { Region } from '../../../core/memory/arena.ts';
import { I32 } from '../../../core/wasm/binary.ts';
import { ChunkKernel, type Frame, type Workspace } from '../../vectors/chunk-kernel.ts';
import { flatVector } from '../../vectors/vector.ts';
import { elementAddress } from '../../vectors/vector-reader.ts';
import { FrameFinder } from './frame-finder.ts';
import { type Batch, forEachInBatch, positionAt, Runs, setPosition } from './runs.ts';
import type { SortedRows, WindowEvaluator } from './sorted-rows.ts';

interface Args {
  readonly sorted: SortedRows;
  readonly batch: Batch;
  readonly frames: FrameFinder;
  readonly data: Region;
  readonly valid: Region;
  /** For IGNORE NULLS: how many values come before each row, and the row of each value. */
  readonly counts: Region;
  readonly valueRows: Region;
}

function buildCounts(frame: Frame<Args>, value: Expression): undefined {
  const { g, bind, rowAt } = frame;
  const [counts, valueRows] = [bind(I32, (args) => args.counts.address), bind(I32, (args) => args.valueRows.address)];
  forEachInBatch(frame, (row) => {
    const before = row.not().choose(g.i32(0), positionAt(counts, row));
    setPosition(counts, row, before);
    setPosition(valueRows, before, row);
    setPosition(counts, row.add(1), before.add(rowAt(row).evaluate(value).isNull?.not() ?? 1));
  });
}

function buildFunction(frame: Frame<Args>, { name, args, type, ignoreNulls }: FramedCall): { facts: boolean } {
  const { g, bind, rowAt } = frame;
  const partitions = Runs.staged(frame, ({ sorted }) => sorted.partitions);
  const peers = Runs.staged(frame, ({ sorted }) => sorted.peers);
  const frameAt = FrameFinder.staged(frame, ({ frames }) => frames);
  const [data, valid, counts, valueRows] = (['data', 'valid', 'counts', 'valueRows'] as const).map((region) =>
    bind(I32, (given) => given[region].address),
  );
  const storage = cellStorageOf(type);
  let nullable = false;
  forEachInBatch(frame, (row, index) => {
    const view: WindowView = {
      g,
      row,
      partition: () => partitions.spanOf(row),
      peers: () => peers.spanOf(row),
      frame: () => frameAt(index),
      peerGroup: peers.numberOf,
      argument: (i, at) => rowAt(at).evaluate(args[i]),
      countedBefore: (at: Position) => (ignoreNulls ? positionAt(counts, at) : at),
      countedRow: (count: Position) => (ignoreNulls ? positionAt(valueRows, count) : count),
    };
    const result = windowFunction(name).emit(view, type);
    const { isNull, payload } = 'payload' in result ? result : present(type, result);
    storeCell(storage, elementAddress(data, index, CELL_WIDTH[storage]), payload);
    if (isNull) g.store('u8', valid.add(index), isNull.not());
    nullable = isNull !== undefined;
  });
  return { facts: nullable };
}

export function positionalEvaluator(workspace: Workspace, call: FramedCall, frames: FrameFinder): WindowEvaluator {
  const [data, valid, counts, valueRows] = [0, 1, 2, 3].map(() => new Region(workspace.arena));
  const buffers = { frames, data, valid, counts, valueRows };
  const storage = cellStorageOf(call.type);
  const kernel = new ChunkKernel<Args, boolean>(workspace, {
    name: `${call.name} over ${call.ignoreNulls}`,
    expressions: call.args,
    build: (frame) => buildFunction(frame, call),
  });
  const counter = new ChunkKernel<Args>(workspace, {
    name: 'count_values',
    expressions: call.args.slice(0, 1),
    build: (frame) => buildCounts(frame, call.args[0]),
  });

  function countValues(sorted: SortedRows, batch: Batch): void {
    for (const region of [counts, valueRows]) region.reserve(4 * (sorted.rows.count + 1));
    counter.run(sorted.rows, { sorted, batch, ...buffers });
  }

  return {
    prepare: call.ignoreNulls ? countValues : undefined,
    evaluate(sorted, batch) {
      if (windowFunction(call.name).usesFrame) frames.find(sorted, batch);
      const { facts: nullable, run } = kernel.prepare(sorted.rows);
      const vector = flatVector(
        storage,
        data.reserve(batch.count * CELL_WIDTH[storage]),
        nullable ? valid.reserve(batch.count) : 0,
      );
      run({ sorted, batch, ...buffers });
      return [vector];
    },
  };
}
