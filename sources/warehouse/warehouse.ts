import pLimit from 'p-limit';
import { getOrCreate, type Layout, type Schema, type Table } from '../../core/connector/index.ts';
import { readWhole, type Store, storeOf } from '../stores/index.ts';
import { damaged, explained, writeAbandoned } from './errors.ts';
import { type Catalog, type Manifest, parseSegmentIndex, segmentsIn } from './format.ts';
import { ManifestLog } from './manifest-log.ts';
import { indexPath, segmentFolder } from './paths.ts';
import { SegmentWrite } from './segment-write.ts';
import { HOUR, sweep } from './sweep.ts';
import { type OpenSegment, rowsInFile, warehouseTable } from './table.ts';

/** How long a query has to finish with rows that were replaced or dropped after it began. */
const DEFAULT_RETAINED_HOURS = 24;
const SWEEP_INTERVAL = HOUR;
const PARALLEL_READS = 16;

/** Tables of Parquet files, and views, under one folder or S3 prefix that any number of processes may share. */
export class Warehouse {
  private readonly log: ManifestLog;
  private readonly writes = new Map<string, SegmentWrite>();
  /** Segments never change. */
  private readonly segments = new Map<string, Promise<OpenSegment>>();
  private readonly limit = pLimit(PARALLEL_READS);

  private constructor(
    private readonly root: string,
    private readonly store: Store,
  ) {
    this.log = new ManifestLog(root, store);
  }

  /** Nothing is created until the first commit. */
  static async open(location: string): Promise<Warehouse> {
    return new Warehouse(location.replace(/\/+$/, ''), await storeOf(location));
  }

  /** The same object until a `refresh` or a `commit` finds a change. */
  get catalog(): Catalog {
    return this.log.latest;
  }

  async refresh(): Promise<void> {
    const before = this.log.latest;
    await this.log.refresh();
    if (this.log.latest === before) return;
    const live = segmentsIn(this.log.latest);
    for (const id of this.segments.keys()) if (!live.has(id)) this.segments.delete(id);
  }

  /** Makes `change` to the latest catalog, unless it gives nothing. It is called again if another writer comes first. */
  async commit(change: (latest: Catalog) => Partial<Catalog> | undefined): Promise<void> {
    let offered: SegmentWrite[] = [];
    await this.log.commit(async (latest) => {
      // Only an attempt that was certainly lost is followed by another.
      for (const write of offered) write.mayBeCommitted = false;
      const changed = change(latest);
      if (!changed) return undefined;
      const next = { ...latest, ...changed };
      const [before, after] = [segmentsIn(latest), segmentsIn(next)];
      offered = await Promise.all(
        [...after].filter((id) => !before.has(id)).map((id) => this.finishedWrite(id, latest)),
      );
      for (const write of offered) write.mayBeCommitted = true;
      const since = Date.now();
      const dropped = [...before].filter((id) => !after.has(id)).map((id) => ({ id, since }));
      return { ...next, retired: [...latest.retired, ...dropped], sweptAt: latest.sweptAt || since };
    });
    // The commit stands whether or not this works, and VACUUM reports why it does not.
    if (this.log.latest.sweptAt > 0 && this.log.latest.sweptAt < Date.now() - SWEEP_INTERVAL)
      await this.vacuum().catch(() => {});
  }

  vacuum(retainedHours = DEFAULT_RETAINED_HOURS): Promise<void> {
    return explained(this.root, sweep(this.root, this.store, this.log, retainedHours * HOUR));
  }

  /** A sink for a new segment, which a `commit` can then give to a table. Either way, `endWrite` must follow. */
  beginWrite(name: string, schema: Schema, layout: Layout): SegmentWrite {
    const write = new SegmentWrite(this.root, this.store, name, schema, layout);
    this.writes.set(write.id, write);
    return write;
  }

  async endWrite(id: string): Promise<void> {
    const write = this.writes.get(id);
    this.writes.delete(id);
    await write?.end();
  }

  async table(name: string, schema: Schema, layout: Layout, ids: readonly string[]): Promise<Table> {
    return warehouseTable(this.root, name, schema, layout, await this.openSegments(ids)) as Table;
  }

  async files(ids: readonly string[]): Promise<{ path: string; rowCount: number; size: number }[]> {
    return (await this.openSegments(ids)).flatMap(({ folder, files }) =>
      files.map((file) => ({ path: `${folder}/${file.name}`, rowCount: rowsInFile(file), size: file.size })),
    );
  }

  /** A sweep retires a segment before it deletes any of it, and forgets it only once it has all gone. */
  private async finishedWrite(id: string, { retired }: Manifest): Promise<SegmentWrite> {
    const write = this.writes.get(id);
    if (!write || retired.some((segment) => segment.id === id) || !(await write.isWhole())) throw writeAbandoned({});
    return write;
  }

  private openSegments(ids: readonly string[]): Promise<OpenSegment[]> {
    const open = (id: string): Promise<OpenSegment> =>
      this.limit(() => this.readSegment(id)).catch((error: unknown) => {
        this.segments.delete(id);
        throw error;
      });
    return Promise.all(ids.map((id) => getOrCreate(this.segments, id, () => open(id))));
  }

  private async readSegment(id: string): Promise<OpenSegment> {
    const folder = segmentFolder(this.root, id);
    const path = indexPath(folder);
    const file = await this.store.stat(path);
    if (!file) throw damaged({ path, reason: 'it is missing.' });
    return { ...parseSegmentIndex(await readWhole(file), path), folder };
  }
}
