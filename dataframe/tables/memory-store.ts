import type { Relation } from '../../catalyst/syntax/relations.ts';
import { callTerm, literalTerm, STAR } from '../../catalyst/syntax/terms.ts';
import { range, sumOf } from '../../core/collections.ts';
import { type Layout, promisesOf } from '../../core/connector/layout.ts';
import type { Table } from '../../core/connector/table.ts';
import { Int } from '../../core/types.ts';
import { appendBlock } from '../../sources/cached/append-block.ts';
import { type CachedBlock, cachedTable } from '../../sources/cached/cached-table.ts';
import type { Segment, SegmentStore, Shape, WriteOptions } from './keeper.ts';
import { BUCKET, laidOut } from './layouts.ts';

export interface MemorySegment extends Segment {
  /** A table without buckets has one. */
  readonly buckets: readonly (readonly CachedBlock[])[];
  readonly isSorted: boolean;
}

/** Partitions would only change the order of the rows. */
const inMemory = (layout: Layout): Layout => ({ ...layout, partitionedBy: [] });

/** Keeps rows as blocks, as a cache does. A table has one segment at most, which takes in those that follow. */
export class MemoryStore implements SegmentStore<MemorySegment> {
  async write(rows: Relation, { name, layout }: Shape, options: WriteOptions): Promise<MemorySegment> {
    const sorted = laidOut(rows, inMemory(layout));
    const buckets: CachedBlock[][] = [];
    if (layout.buckets) {
      const all = await options.engine.materialize(name, sorted, options);
      for (const bucket of range(layout.buckets.count))
        buckets.push(await this.blocksOf(bucketIn(all, bucket), options));
    } else {
      buckets.push(await this.blocksOf(sorted, options));
    }
    return { buckets, isSorted: true, rowCount: sumOf(buckets.flat(), ({ rowCount }) => rowCount) };
  }

  /** The rows go with the last DataFrame that reads them. */
  async settle(): Promise<void> {}

  append([earlier]: readonly MemorySegment[], added: MemorySegment, { schema }: Shape): readonly MemorySegment[] {
    const buckets = added.buckets.map((own, bucket) => {
      const blocks = [...(earlier?.buckets[bucket] ?? [])];
      for (const block of own) appendBlock(blocks, block, schema);
      return blocks;
    });
    return [{ buckets, isSorted: !earlier && added.isSorted, rowCount: (earlier?.rowCount ?? 0) + added.rowCount }];
  }

  read([segment]: readonly MemorySegment[], { name, schema, layout }: Shape): Table {
    const { buckets = [], isSorted = true } = segment ?? {};
    const whole = cachedTable(name, schema, buckets.flat());
    const table = { ...whole, ...promisesOf(inMemory(layout), schema, isSorted), name } as Table;
    if (!layout.buckets) return table;
    const parts = buckets.map((blocks) => cachedTable(name, schema, blocks));
    return {
      ...table,
      async partitions(request) {
        const found = await Promise.all(parts.map(async (part) => (await part.partitions?.(request)) ?? []));
        return found.flatMap((own, bucket) => own.map((partition) => ({ ...partition, bucket })));
      },
    };
  }

  async files(): Promise<never[]> {
    return [];
  }

  private blocksOf(rows: Relation, options: WriteOptions): Promise<CachedBlock[]> {
    return options.engine.attempt(rows, options, async (query) => {
      const blocks: CachedBlock[] = [];
      for await (const block of options.engine.run(query, 'cache', options)) blocks.push(block);
      return blocks;
    });
  }
}

/** The rows are in the order of their buckets, so this reads few blocks besides its own. */
function bucketIn(all: Table, bucket: number): Relation {
  const condition = callTerm('=', BUCKET, literalTerm(bucket, Int));
  const input: Relation = { kind: 'filter', input: { kind: 'source', open: () => all }, condition };
  return { kind: 'select', input, items: [{ ...STAR, except: [BUCKET] }] };
}
