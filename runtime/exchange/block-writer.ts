import type { ColumnData } from '../../core/columns/batch.ts';
import type { TaskContext } from '../executors/task-context.ts';
import type { Destination, OutputBlock, StageNode } from '../scheduler/stage.ts';
import type { Chunk } from '../vectors/chunk.ts';
import { RowBuffer } from '../vectors/row-buffer.ts';
import { storeBlock } from './block-store.ts';
import { ColumnPacker } from './column-packer.ts';
import { columnSketcher } from './column-sketcher.ts';
import { HashPartitioner } from './hash-partitioner.ts';
import { RangePartitioner } from './range-partitioner.ts';

const BLOCK_ROWS = 131_072;
const BLOCK_BYTES = 16 << 20;
const BLOCK_SHARE_OF_LIMIT = 1 / 64;

/** Below this, narrowing a block costs more than it saves. */
const MIN_PACKED_ROWS = 2048;

const hasSort = ({ op, children }: StageNode): boolean => op.kind === 'Sort' || children.some(hasSort);

/** Gathers a task's chunks into blocks. */
export class BlockWriter {
  private readonly destination: Destination;
  private readonly buffer: RowBuffer;
  private readonly partitioner: HashPartitioner | RangePartitioner | undefined;
  private readonly keepsOrder: boolean;
  private readonly sketchers: ((rows: Chunk) => Uint8Array)[] | undefined;
  private packers: ColumnPacker[] | undefined;
  private readonly blockBytes: number;
  private partition = 0;

  constructor(
    private readonly context: TaskContext,
    /** Gives each chunk's rows at once. */
    private readonly isEager: boolean,
  ) {
    const { root, destination } = context.task.stage;
    this.destination = destination;
    this.blockBytes = Math.min(BLOCK_BYTES, BLOCK_SHARE_OF_LIMIT * context.task.settings.memoryLimit);
    const keys = 'keys' in destination ? destination.keys : [];
    this.buffer = new RowBuffer(context, [...root.output, ...keys]);
    if (destination.kind === 'hash') this.partitioner = new HashPartitioner(context, keys, destination.buckets);
    if (destination.kind === 'range') this.partitioner = new RangePartitioner(context.arena, keys[0]);
    if (destination.kind === 'cache') this.sketchers = root.output.map((column) => columnSketcher(context, column));
    this.keepsOrder = destination.kind !== 'hash' || hasSort(root);
  }

  /** A block holds the rows of one partition, so that blocks can be put in order, unless unsorted rows are being hashed. */
  *write(chunk: Chunk, partition: number): Generator<OutputBlock> {
    if (partition !== this.partition && this.keepsOrder) yield* this.flush();
    this.partition = partition;
    this.buffer.append(chunk);
    if (this.isEager || this.buffer.count >= BLOCK_ROWS || this.buffer.size >= this.blockBytes) yield* this.flush();
  }

  *flush(): Generator<OutputBlock> {
    if (this.buffer.count === 0) return;
    const block = this.toBlock();
    this.buffer.clear();
    yield block;
  }

  /** In a large result, text that repeats becomes a dictionary, so that its rows can share their JavaScript strings. */
  private plainColumns(): ColumnData[] {
    const { buffer, context } = this;
    const { output } = context.task.stage.root;
    if (buffer.count >= MIN_PACKED_ROWS)
      this.packers ??= output.map((column) => new ColumnPacker(context, column, true));
    return output.map((column, i) => {
      const tries = buffer.count >= MIN_PACKED_ROWS && column.type.kind === 'string';
      return (
        (tries ? this.packers?.[i].toDictionary(buffer.toChunk()) : undefined) ?? buffer.bufferOf(column).toColumn()
      );
    });
  }

  private toBlock(): OutputBlock {
    const { buffer, context, partition } = this;
    const { output } = context.task.stage.root;
    const isCache = this.destination.kind === 'cache';
    const isWorthPacking = this.destination.kind !== 'result' && buffer.count >= MIN_PACKED_ROWS;
    if (!isWorthPacking && !isCache && !this.partitioner)
      return { ...storeBlock(context, buffer.count, this.plainColumns()), partition };
    const rows = buffer.toChunk();
    const grouped = this.partitioner?.group(rows);
    this.packers ??= output.map((column) => new ColumnPacker(context, column, isCache));
    const packed = this.packers.map((packer) => packer.pack(rows, grouped?.rows ?? rows));
    const block = storeBlock(
      context,
      buffer.count,
      packed.map(({ column }) => column),
    );
    return {
      ...block,
      partition,
      bucketEnds: grouped?.bucketEnds,
      bounds: isCache ? packed.map(({ bounds }) => bounds) : undefined,
      sketches: this.sketchers?.map((sketch) => sketch(rows)),
    };
  }
}
