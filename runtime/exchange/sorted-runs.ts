/**
 * How an operator spills. Rows that do not fit in memory go to disk in sorted runs, and come back one range of their
 * keys at a time, each small enough for the operator's usual code. The runs are never merged.
 */
import { type Attribute, columnsIn, define, type Expression } from '../../catalyst/expressions/expression.ts';
import { sumOf } from '../../core/collections.ts';
import type { BytesColumn, FlatColumn } from '../../core/columns/batch.ts';
import { type Block, readBlock } from '../../core/columns/block.ts';
import type { Arena } from '../../core/memory/arena.ts';
import { mustSpill, pieceSizeOf, workingSizeOf } from '../executors/memory-account.ts';
import type { TaskContext } from '../executors/task-context.ts';
import { BatchLoader } from '../vectors/batch-loader.ts';
import { type Chunk, Selector } from '../vectors/chunk.ts';
import { KeySorter } from '../vectors/key-sorter.ts';
import { Projector } from '../vectors/projector.ts';
import { RowBuffer } from '../vectors/row-buffer.ts';
import { type Cut, cutsOf, rowsBefore, SAMPLES_PER_PIECE, sampleByBytes } from './key-cuts.ts';
import { SpillFile } from './spill-file.ts';

interface Run {
  readonly block: Block;
  /** What it takes to work on a row, on average. */
  readonly rowSize: number;
}

interface Span extends Run {
  readonly start: number;
  readonly end: number;
}

/** Rows that fit in memory together. Those with equal keys are in the order in which they came. */
export type Piece = readonly Span[];

/** All the rows of some keys. Only the range of one frequent key has several pieces. */
export type KeyRange = readonly Piece[];

export const rowsInPiece = (piece: Piece): number => sumOf(piece, ({ start, end }) => end - start);

export class SortedRuns {
  private readonly arena: Arena;
  private readonly columns: readonly Attribute[];
  private readonly key: Attribute;
  private readonly addKey: Projector;
  private readonly file: SpillFile;
  private readonly loader: BatchLoader;
  private readonly pieceSize: number;
  private readonly runs: Run[] = [];
  private readonly samples: Uint8Array[] = [];

  /** `sortKey` gives bytes that order as the rows should. */
  constructor(
    private readonly context: TaskContext,
    columns: readonly Attribute[],
    sortKey: Expression,
  ) {
    const { settings } = context.task;
    this.arena = context.arena.child();
    const computed = sortKey.kind === 'column' ? [] : [define('sort_key', sortKey)];
    this.key = sortKey.kind === 'column' ? sortKey : computed[0].column;
    this.columns = columnsIn([this.key, ...columns]);
    this.addKey = new Projector({ arena: this.arena, timeZone: context.timeZone }, computed);
    this.file = new SpillFile(settings.spill);
    this.arena.onDispose(() => this.file.remove());
    this.loader = new BatchLoader(this.arena, this.columns, context.batchSize);
    this.pieceSize = pieceSizeOf(settings);
  }

  async write(chunks: Iterable<Chunk> | AsyncIterable<Chunk>): Promise<void> {
    const arena = this.arena.child();
    const workspace = { arena, timeZone: this.context.timeZone };
    const [rows, sorter, selector] = [
      new RowBuffer(workspace, this.columns),
      new KeySorter(arena),
      new Selector(arena),
    ];
    const sorted = new RowBuffer(workspace, this.columns);
    const flush = (): void => {
      const order = sorter.sort(rows.bufferOf(this.key).vector, rows.count);
      sorted.append(selector.select(rows.toChunk(), order, rows.count));
      this.addRun(sorted);
      rows.clear();
      sorted.clear();
    };
    for await (const chunk of chunks) {
      rows.append(this.addKey.apply(chunk));
      if (workingSizeOf(rows) >= this.pieceSize) flush();
      if (this.context.shouldPause) await this.context.pause();
    }
    if (rows.count > 0) flush();
    arena.dispose();
  }

  /** The keys at which these rows divide into ranges that fit. */
  get cuts(): Cut[] {
    return cutsOf(this.samples);
  }

  /** The rows before the first cut, those before the next, and so on. A range may have no pieces. */
  ranges(cuts: readonly Cut[] = this.cuts): KeyRange[] {
    const edges = this.runs.map(({ block }) => {
      const keys = readBlock(block).column(0) as BytesColumn;
      return Int32Array.from([0, ...cuts.map((cut) => rowsBefore(cut, keys)), block.rowCount]);
    });
    return [...cuts, undefined].map((cut, i) => {
      const spans = this.runs
        .map((run, r): Span => ({ ...run, start: edges[r][i], end: edges[r][i + 1] }))
        .filter(({ start, end }) => start < end);
      if (spans.length === 0) return [];
      return cut?.endsOneKey ? this.inPieces(spans) : [spans];
    });
  }

  async *read(...pieces: readonly Piece[]): AsyncGenerator<Chunk> {
    for (const { block, start, end } of pieces.flat()) {
      for (const chunk of this.loader.chunks(readBlock(block, start, end))) {
        yield chunk;
        if (this.context.shouldPause) await this.context.pause();
      }
    }
  }

  dispose(): void {
    this.arena.dispose();
  }

  private addRun(sorted: RowBuffer): void {
    const columns: FlatColumn[] = this.columns.map((column) => sorted.bufferOf(column).toColumn());
    const size = workingSizeOf(sorted);
    this.samples.push(...sampleByBytes(columns, size, this.pieceSize / SAMPLES_PER_PIECE, this.runs.length));
    this.runs.push({ block: this.file.write(this.context, sorted.count, columns), rowSize: size / sorted.count });
  }

  private inPieces(spans: readonly Span[]): Piece[] {
    const pieces: Span[][] = [];
    let room = 0;
    for (const span of spans) {
      for (let { start } = span; start < span.end; ) {
        if (room <= 0) {
          pieces.push([]);
          room = this.pieceSize;
        }
        const end = Math.min(span.end, start + Math.ceil(room / span.rowSize));
        pieces[pieces.length - 1].push({ ...span, start, end });
        room -= (end - start) * span.rowSize;
        start = end;
      }
    }
    return pieces;
  }
}

/** Fills `rows`, unless they outgrow memory: then all of them go to the runs that it gives. */
export async function fillOrSpill(
  { task, batchSize }: TaskContext,
  rows: RowBuffer,
  chunks: AsyncIterable<Chunk>,
  newRuns: () => SortedRuns,
  spill = (runs: SortedRuns): Promise<void> => runs.write(rows.toChunk().slices(batchSize)),
): Promise<SortedRuns | undefined> {
  let runs: SortedRuns | undefined;
  for await (const chunk of chunks) {
    rows.append(chunk);
    if (!mustSpill(task.settings, workingSizeOf(rows), runs !== undefined)) continue;
    runs ??= newRuns();
    await spill(runs);
    rows.release();
  }
  if (runs) {
    await spill(runs);
    rows.release();
  }
  return runs;
}
