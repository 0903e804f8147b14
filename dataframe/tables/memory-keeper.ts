import type { Routine } from '../../catalyst/syntax/routines.ts';
import type { Described, Name } from '../../catalyst/syntax/statements.ts';
import type { SessionCatalog } from './catalog.ts';
import type { Entry, View } from './entries.ts';
import type { Keeper, SegmentStore, TableState } from './keeper.ts';
import { StoredTable } from './stored-table.ts';

/** Keeps things in the catalog itself, for as long as its Quern lives. */
export class MemoryKeeper implements Keeper {
  constructor(
    private readonly catalog: SessionCatalog,
    readonly store: SegmentStore,
  ) {}

  async putDatabase(name: string, details: Described, check: () => boolean): Promise<void> {
    if (check()) this.catalog.memoryDatabases.set(name, details);
  }

  async dropDatabase(name: string, check: () => boolean): Promise<void> {
    if (!check()) return;
    this.catalog.memoryDatabases.delete(name);
    for (const routine of this.catalog.routinesIn(name)) this.catalog.setRoutine(routine.name, undefined);
    await Promise.all(this.catalog.entriesIn(name).map((entry) => this.drop(entry)));
  }

  async putTable(path: Name, state: TableState, check: () => boolean): Promise<void> {
    if (check()) this.catalog.put(new StoredTable(path, state, this));
  }

  async putView(view: View, check: () => boolean): Promise<void> {
    if (!check()) return;
    const replaced = this.catalog.at(view.path);
    if (replaced?.kind === 'view') replaced.uncache();
    this.catalog.put(view);
  }

  async putRoutine(routine: Routine, _currentDatabase: string, check: () => boolean): Promise<void> {
    if (check()) this.catalog.setRoutine(routine.name, routine);
  }

  async dropRoutine(path: Name, check: () => boolean): Promise<void> {
    if (check()) this.catalog.setRoutine(path, undefined);
  }

  async changeTable(table: StoredTable, change: (latest: TableState) => TableState): Promise<void> {
    table.state = change(table.state);
  }

  async changeProperties(view: View, change: (latest: Described) => Described['properties']): Promise<void> {
    view.details = { ...view.details, properties: change(view.details) };
  }

  async rename(entry: Entry, path: Name, check: () => boolean): Promise<void> {
    if (!check()) return;
    this.catalog.remove(entry);
    entry.path = path;
    this.catalog.put(entry);
  }

  async drop(entry: Entry): Promise<void> {
    this.catalog.remove(entry);
    entry.uncache();
  }
}
