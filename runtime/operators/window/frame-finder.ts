import { less } from '../../../catalyst/codegen/compare.ts';
import { unify } from '../../../catalyst/expressions/coercion.ts';
import type { Expression } from '../../../catalyst/expressions/expression.ts';
import type { FrameBound, WindowFrame } from '../../../catalyst/expressions/frames.ts';
import { callIn } from '../../../catalyst/functions/call.ts';
import type { SortOrder } from '../../../catalyst/functions/scalar/sort-key.ts';
import type { Position, Span } from '../../../catalyst/functions/window/view.ts';
import { clamp } from '../../../core/collections.ts';
import { Region } from '../../../core/memory/arena.ts';
import { I32 } from '../../../core/wasm/binary.ts';
import type { Flag, Variable } from '../../../core/wasm/staged.ts';
import { ChunkKernel, type Frame, type Workspace } from '../../vectors/chunk-kernel.ts';
import { type Batch, forEachInBatch, positionAt, Runs, setPosition } from './runs.ts';
import type { SortedRows } from './sorted-rows.ts';

type Side = keyof Span;

interface Args {
  readonly sorted: SortedRows;
  readonly batch: Batch;
  readonly out: number;
  /** For ROWS, how far the end is from the current row. For RANGE, where it was for the row before the batch. */
  readonly given: number;
}

/** A RANGE offset, as the sort key and the value that the end of a row's frame has, in one type. */
interface Threshold extends SortOrder {
  readonly value: Expression;
}

/** Moves `cursor` past the rows that sort before the threshold of `row`, and for the frame's end those that equal it. */
function seek(
  frame: Frame<Args>,
  side: Side,
  threshold: Threshold,
  row: Position,
  cursor: Variable<I32>,
  end: Position,
): void {
  const { g, rowAt } = frame;
  const limit = rowAt(row).evaluate(threshold.value);
  const isPassed = (): Flag => {
    const key = rowAt(cursor).evaluate(threshold.expression);
    const [low, high] = threshold.descending ? [limit.payload, key.payload] : [key.payload, limit.payload];
    const passed = side === 'start' ? less(key.type, low, high) : less(key.type, high, low).not();
    return key.isNull ? key.isNull.choose(g.i32(Number(threshold.nullsFirst)), passed) : passed;
  };
  g.block((found) =>
    g.loop((again) => {
      found.jumpIf(cursor.ge(end));
      found.jumpIf(isPassed().not());
      cursor.increment();
      again.jump();
    }),
  );
}

function buildBound(frame: Frame<Args>, side: Side, kind: FrameBound['kind'], threshold?: Threshold): undefined {
  const { g, bind, rowAt } = frame;
  const partitions = Runs.staged(frame, ({ sorted }) => sorted.partitions);
  const peers = Runs.staged(frame, ({ sorted }) => sorted.peers);
  const [out, given] = [bind(I32, (args) => args.out), bind(I32, (args) => args.given)];
  const cursor = g.variable(given);
  forEachInBatch(frame, (row, index) => {
    const partition = partitions.spanOf(row);
    if (threshold) {
      cursor.set(cursor.max(partition.start));
      g.if(
        rowAt(row).evaluate(threshold.expression).isNull ?? g.i32(0),
        () => cursor.set(peers.spanOf(row)[side]),
        () => seek(frame, side, threshold, row, cursor, partition.end),
      );
    } else if (kind === 'once') {
      cursor.set(row.eq(partition.start).choose(partition.end, partition.start));
    } else if (kind === 'rows') {
      cursor.set(row.add(given).max(partition.start).min(partition.end));
    } else {
      cursor.set((kind === 'peers' ? peers.spanOf(row) : partition)[side]);
    }
    setPosition(out, index, cursor);
  });
}

/** Finds one end of the frames of a batch. Within a partition it only moves forward, so all of them take linear time. */
class BoundFinder {
  readonly positions: Region;
  private readonly kernel: ChunkKernel<Args>;
  private last = 0;

  constructor(
    workspace: Workspace,
    private readonly side: Side,
    private readonly bound: FrameBound,
    order: SortOrder,
  ) {
    this.positions = new Region(workspace.arena);
    let threshold: Threshold | undefined;
    if (bound.kind === 'range') {
      const query = { timeZone: workspace.timeZone, now: 0n };
      const shifted = callIn(query, order.descending ? '-' : '+', order.expression, bound.offset);
      const [expression, value] = unify('RANGE', [order.expression, shifted]);
      threshold = { ...order, expression, value };
    }
    this.kernel = new ChunkKernel(workspace, {
      name: `frame ${side} ${bound.kind} ${threshold?.descending} ${threshold?.nullsFirst}`,
      expressions: threshold ? [threshold.expression, threshold.value] : [],
      build: (frame) => buildBound(frame, side, bound.kind, threshold),
    });
  }

  find(sorted: SortedRows, batch: Batch): void {
    const { bound, positions } = this;
    const { count } = sorted.rows;
    const resumed = batch.first === 0 ? 0 : this.last;
    const given = bound.kind === 'rows' ? clamp(bound.offset + Number(this.side === 'end'), -count, count) : resumed;
    const out = positions.reserve(4 * batch.count);
    this.kernel.run(sorted.rows, { sorted, batch, out, given });
    this.last = positions.arena.heap.view.getInt32(out + 4 * (batch.count - 1), true);
  }
}

/** Finds the frame of each row of a batch. */
export class FrameFinder {
  private readonly start: BoundFinder;
  private readonly end: BoundFinder;

  constructor(workspace: Workspace, frame: WindowFrame, [order]: readonly SortOrder[]) {
    this.start = new BoundFinder(workspace, 'start', frame.start, order);
    this.end = new BoundFinder(workspace, 'end', frame.end, order);
  }

  /** Gives the frame of the row at an index of the batch. An empty one ends where it starts. */
  static staged<A>({ bind }: Frame<A>, finderOf: (args: A) => FrameFinder): (index: Position) => Span {
    const starts = bind(I32, (args) => finderOf(args).start.positions.address);
    const ends = bind(I32, (args) => finderOf(args).end.positions.address);
    return (index) => {
      const start = positionAt(starts, index);
      return { start, end: positionAt(ends, index).max(start) };
    };
  }

  find(sorted: SortedRows, batch: Batch): void {
    this.start.find(sorted, batch);
    this.end.find(sorted, batch);
  }
}
