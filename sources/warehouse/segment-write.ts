import { rm } from 'node:fs/promises';
import { basename } from 'node:path';
import {
  BUCKET_HASH,
  distinctCountOf,
  type Layout,
  mergeSketch,
  positionsOf,
  type Schema,
  type Sink,
  SKETCH_SIZE,
  sumOf,
} from '../../core/connector/index.ts';
import { encoderFor } from '../parquet/writing/encoder.ts';
import { isRemote, type Store } from '../stores/index.ts';
import { FORMAT, type SegmentIndex } from './format.ts';
import { indexPath, leasePath, newSegmentId, segmentFolder } from './paths.ts';
import { rowsInFile } from './table.ts';
import { type Receipt, type SegmentJob, WRITE_MODULE, write } from './write.ts';

const ROW_GROUP_ROWS = 120_000;
const LEASE_RENEWAL = 60_000;

export async function removeFolder(folder: string, store: Store): Promise<void> {
  if (!isRemote(folder)) return rm(folder, { recursive: true, force: true });
  for (const { path } of await store.list(folder)) await store.delete(path);
}

/** One new segment. No reader finds it until a manifest names it, and its lease keeps it from being swept until then. */
export class SegmentWrite implements Sink<SegmentJob, Receipt> {
  readonly id = newSegmentId();
  readonly module = WRITE_MODULE;
  readonly batchRows: number;
  readonly write = write;
  readonly localPaths: readonly string[];
  /** Set while a manifest that names the segment has been sent, or may have been. */
  mayBeCommitted = false;
  private readonly folder: string;
  private names = new Set<string>();
  private renewing: NodeJS.Timeout | undefined;
  private lastRenewal: Promise<unknown> = Promise.resolve();

  constructor(
    root: string,
    private readonly store: Store,
    readonly name: string,
    private readonly schema: Schema,
    private readonly layout: Layout,
  ) {
    this.folder = segmentFolder(root, this.id);
    // A sorted table is read by ranges of its keys, which smaller row groups fit more closely. One that is sorted by
    // the key of its buckets is for joining, and is mostly read whole.
    const [first] = layout.sortedBy;
    this.batchRows = first && !layout.buckets?.columns.includes(first.column) ? ROW_GROUP_ROWS / 2 : ROW_GROUP_ROWS;
    this.localPaths = isRemote(root) ? [] : [root];
  }

  async begin(): Promise<SegmentJob> {
    const { folder, schema, layout } = this;
    await encoderFor({ schema, options: {} });
    const renew = (): Promise<void> => this.store.put(leasePath(folder), Buffer.from(String(Date.now())));
    await renew();
    // A lease that cannot be renewed runs out, and the commit then says so.
    this.renewing = setInterval(() => {
      this.lastRenewal = renew().catch(() => {});
    }, LEASE_RENEWAL).unref();
    const keys = [...(layout.buckets ? [schema.length] : []), ...positionsOf(layout.partitionedBy, schema)];
    return { folder, schema, keys, hasBuckets: layout.buckets !== undefined };
  }

  async commit({ folder, schema, hasBuckets }: SegmentJob, receipts: readonly Receipt[]): Promise<void> {
    const files = receipts.flatMap((receipt) => receipt.files);
    if (files.length === 0) return;
    const distinctCounts = schema.map((_, column) => {
      const sketches = receipts.map((receipt) => receipt.sketches[column]);
      return distinctCountOf(sketches.reduce(mergeSketch, new Uint8Array(SKETCH_SIZE)), sumOf(files, rowsInFile));
    });
    const columnSizes = schema.map((_, column) => sumOf(receipts, (receipt) => receipt.columnSizes[column]));
    const index: SegmentIndex = {
      format: FORMAT,
      hash: hasBuckets ? BUCKET_HASH : undefined,
      distinctCounts,
      columnSizes,
      files,
    };
    await this.store.put(indexPath(folder), Buffer.from(JSON.stringify(index)));
    this.names = new Set([basename(indexPath(folder)), ...files.map(({ name }) => name)]);
  }

  abort(): Promise<void> {
    return this.end();
  }

  async isWhole(): Promise<boolean> {
    const found = await this.store.list(this.folder);
    return found.filter(({ path }) => this.names.has(basename(path))).length === this.names.size;
  }

  /** Removes the lease and the files of lost attempts, or everything if no table can have the segment. */
  async end(): Promise<void> {
    clearInterval(this.renewing);
    await this.lastRenewal;
    if (!this.mayBeCommitted) return removeFolder(this.folder, this.store);
    for (const { path } of await this.store.list(this.folder))
      if (!this.names.has(basename(path))) await this.store.delete(path);
  }
}
