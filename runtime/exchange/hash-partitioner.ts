import { keyWord, mix } from '../../catalyst/codegen/compare.ts';
import type { Whole } from '../../catalyst/codegen/whole.ts';
import type { Attribute, Expression } from '../../catalyst/expressions/expression.ts';
import { bucketOf } from '../../catalyst/planner/buckets.ts';
import { rowsKernels } from '../../core/kernels/generated/rows.ts';
import { Region } from '../../core/memory/arena.ts';
import { I32 } from '../../core/wasm/binary.ts';
import { BUCKET_COUNT } from '../scheduler/stage.ts';
import { type Chunk, Selector } from '../vectors/chunk.ts';
import { ChunkKernel, type Frame, type Workspace } from '../vectors/chunk-kernel.ts';

/** Mixed twice, so that the rows of a bucket still spread over a hash table, which mixes once. */
function buildBuckets({ g, bind, forEachRow }: Frame<number>, keys: readonly Attribute[]): undefined {
  const buckets = bind(I32, (address) => address);
  forEachRow((row, index) => {
    const hash = mix(mix(keyWord(keys.map((key) => row.evaluate(key)))));
    g.store('u8', buckets.add(index), hash.shrU(64 - Math.log2(BUCKET_COUNT)).wrap());
  });
}

function buildTableBuckets({ g, bind, forEachRow }: Frame<number>, bucket: Expression): undefined {
  const buckets = bind(I32, (address) => address);
  forEachRow((row, index) => g.store('u8', buckets.add(index), (row.evaluate(bucket).payload as Whole).int));
}

/** Groups rows by the bucket of their keys: the engine's own, or that of a table with `tableBuckets` of them. */
export class HashPartitioner {
  private readonly kernel: ChunkKernel<number>;
  private readonly buckets: Region;
  private readonly order: Region;
  private readonly ends: number;
  private readonly selector: Selector;

  constructor(
    private readonly workspace: Workspace,
    keys: readonly Attribute[],
    tableBuckets?: number,
  ) {
    const { arena } = workspace;
    const bucket = tableBuckets === undefined ? undefined : bucketOf(keys, tableBuckets);
    this.kernel = new ChunkKernel(workspace, {
      name: bucket ? 'bucket' : 'partition',
      expressions: bucket ? [bucket] : keys,
      build: (frame) => (bucket ? buildTableBuckets(frame, bucket) : buildBuckets(frame, keys)),
    });
    [this.buckets, this.order] = [new Region(arena), new Region(arena)];
    this.ends = arena.allocate(4 * 256);
    this.selector = new Selector(arena);
  }

  group(chunk: Chunk): { rows: Chunk; bucketEnds: number[] } {
    const [buckets, order] = [this.buckets.reserve(chunk.count), this.order.reserve(4 * chunk.count)];
    this.kernel.run(chunk, buckets);
    rowsKernels().groupRowsByBucket(order, this.ends, buckets, chunk.count);
    const bucketEnds = [...new Uint32Array(this.workspace.arena.heap.buffer, this.ends, BUCKET_COUNT)];
    return { rows: this.selector.select(chunk, order, chunk.count), bucketEnds };
  }
}
