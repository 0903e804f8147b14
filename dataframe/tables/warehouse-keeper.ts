import { isDeepStrictEqual } from 'node:util';
import type { Routine } from '../../catalyst/syntax/routines.ts';
import type { Described, Name } from '../../catalyst/syntax/statements.ts';
import type { Catalog, SegmentRecord } from '../../sources/warehouse/format.ts';
import { Warehouse } from '../../sources/warehouse/warehouse.ts';
import { writeQuery } from '../io/write-query.ts';
import { type DurableKeeper, keyOf, type SessionCatalog } from './catalog.ts';
import type { Entry, View } from './entries.ts';
import type { SegmentStore, TableState } from './keeper.ts';
import { laidOut } from './layouts.ts';
import { concurrentChange, StoredTable } from './stored-table.ts';
import {
  describedOf,
  routineOf,
  stateOf,
  toDescribedRecord,
  toRoutineRecord,
  toTableRecord,
  toViewRecord,
  viewOf,
} from './warehouse-records.ts';

type EntryRecord = Catalog['entries'][number];

const keyOfRecord = ({ database, name }: Pick<EntryRecord, 'database' | 'name'>): string => keyOf([database, name]);

const otherFunctions = ({ functions }: Catalog, path: Name): Catalog['functions'] =>
  functions.filter((record) => keyOfRecord(record) !== keyOf(path));

const idsOf = (segments: readonly SegmentRecord[]): string[] => segments.map(({ id }) => id);

const segmentStore = (warehouse: Warehouse): SegmentStore<SegmentRecord> => ({
  async write(rows, { name, schema, layout }, { engine, ...options }) {
    const sink = warehouse.beginWrite(name, schema, layout);
    const settings = { mode: 'append', partitionBy: [], options: {} } as const;
    try {
      const { rowCount } = await writeQuery(engine, laidOut(rows, layout), sink, settings, options);
      return { id: sink.id, rowCount };
    } catch (error) {
      await Promise.allSettled([warehouse.endWrite(sink.id)]);
      throw error;
    }
  },
  settle: ({ id }) => warehouse.endWrite(id),
  append: (segments, added) => [...segments, added],
  read: (segments, { name, schema, layout }) => warehouse.table(name, schema, layout, idsOf(segments)),
  files: (segments) => warehouse.files(idsOf(segments)),
});

/** Commits changes to a warehouse, and mirrors its latest manifest as the entries of a catalog. */
export class WarehouseKeeper implements DurableKeeper {
  readonly store: SegmentStore<SegmentRecord>;
  databases: ReadonlyMap<string, Described> = new Map();
  entries: ReadonlyMap<string, Entry> = new Map();
  routines: ReadonlyMap<string, Routine> = new Map();
  private mirrored: Catalog | undefined;

  private constructor(
    private readonly warehouse: Warehouse,
    private readonly catalog: SessionCatalog,
  ) {
    this.store = segmentStore(warehouse);
  }

  static async open(location: string, catalog: SessionCatalog): Promise<WarehouseKeeper> {
    return new WarehouseKeeper(await Warehouse.open(location), catalog);
  }

  async refresh(): Promise<void> {
    await this.warehouse.refresh();
    this.mirror();
  }

  vacuum(retainedHours: number | undefined): Promise<void> {
    return this.warehouse.vacuum(retainedHours);
  }

  putDatabase(name: string, details: Described, check: () => boolean): Promise<void> {
    return this.commit(check, ({ databases }) => ({
      databases: [...databases, { name, ...toDescribedRecord(details) }],
    }));
  }

  dropDatabase(name: string, check: () => boolean): Promise<void> {
    return this.commit(check, ({ databases, entries, functions }) => ({
      databases: databases.filter((database) => database.name !== name),
      entries: entries.filter(({ database }) => database !== name),
      functions: functions.filter(({ database }) => database !== name),
    }));
  }

  putTable(path: Name, state: TableState<SegmentRecord>, check: () => boolean): Promise<void> {
    return this.put(toTableRecord(path, state), check);
  }

  putView(view: View, check: () => boolean): Promise<void> {
    return this.put(toViewRecord(view), check);
  }

  putRoutine(routine: Routine, currentDatabase: string, check: () => boolean): Promise<void> {
    const record = toRoutineRecord(routine, currentDatabase);
    return this.commit(check, (latest) => ({ functions: [...otherFunctions(latest, routine.name), record] }));
  }

  dropRoutine(path: Name, check: () => boolean): Promise<void> {
    return this.commit(check, (latest) => ({ functions: otherFunctions(latest, path) }));
  }

  changeTable(
    table: StoredTable,
    change: (latest: TableState<SegmentRecord>) => TableState<SegmentRecord>,
  ): Promise<void> {
    return this.replace(table, (record) =>
      record.kind === 'table' ? toTableRecord(table.path, change(stateOf(record))) : record,
    );
  }

  changeProperties(view: View, change: (latest: Described) => Described['properties']): Promise<void> {
    return this.replace(view, (record) => ({ ...record, properties: [...(change(describedOf(record)) ?? [])] }));
  }

  rename(entry: Entry, [, name]: Name, check: () => boolean): Promise<void> {
    return this.replace(entry, (record) => ({ ...record, name }), check);
  }

  drop(entry: Entry): Promise<void> {
    return this.replace(entry, () => []);
  }

  private put(record: EntryRecord, check: () => boolean): Promise<void> {
    return this.commit(check, ({ entries }) => ({
      entries: [...entries.filter((other) => keyOfRecord(other) !== keyOfRecord(record)), record],
    }));
  }

  private replace(
    { path, kind }: Entry,
    change: (latest: EntryRecord) => EntryRecord | [],
    check = () => true,
  ): Promise<void> {
    return this.commit(check, ({ entries }) => {
      const record = entries.find((each) => keyOfRecord(each) === keyOf(path));
      if (record?.kind !== kind) throw concurrentChange({ path, change: 'dropped or renamed' });
      return { entries: entries.flatMap((each) => (each === record ? change(record) : each)) };
    });
  }

  private async commit(check: () => boolean, change: (latest: Catalog) => Partial<Catalog>): Promise<void> {
    await this.warehouse.commit((latest) => {
      this.mirror();
      return check() ? change(latest) : undefined;
    });
    this.mirror();
  }

  /** What has not changed keeps its entry, and so its cache. A table keeps its entry for the queries that are opening it. */
  private mirror(): void {
    const latest = this.warehouse.catalog;
    if (latest === this.mirrored) return;
    const earlier = new Map(this.mirrored?.entries.map((record) => [keyOfRecord(record), record]));
    const entryOf = (record: EntryRecord): Entry => {
      const entry = this.entries.get(keyOfRecord(record));
      if (entry && isDeepStrictEqual(record, earlier.get(keyOfRecord(record)))) return entry;
      if (record.kind === 'view') return viewOf(record, this.catalog);
      if (entry?.kind !== 'table') return new StoredTable([record.database, record.name], stateOf(record), this);
      entry.state = stateOf(record);
      return entry;
    };
    this.entries = new Map(latest.entries.map((record) => [keyOfRecord(record), entryOf(record)]));
    this.databases = new Map(latest.databases.map((record) => [record.name, describedOf(record)]));
    if (!isDeepStrictEqual(latest.functions, this.mirrored?.functions))
      this.routines = new Map(latest.functions.map((record) => [keyOfRecord(record), routineOf(record, this.catalog)]));
    this.mirrored = latest;
  }
}
