/** What a name in the catalog stands for. */
import type { Relation, StoredColumn } from '../../catalyst/syntax/relations.ts';
import type { CreateView, Described, Name } from '../../catalyst/syntax/statements.ts';
import type { CachedResult } from '../cached-result.ts';
import type { ActionOptions } from '../engine.ts';
import type { TableStorage } from './storage.ts';

/** A named query. Caching it also serves the DataFrames that were made from it earlier. */
export class View {
  readonly kind = 'view';
  cached: CachedResult | undefined;

  constructor(
    /** `[name]` for a temporary view, and otherwise `[database, name]`. */
    public path: Name,
    readonly definition: Relation,
    public details: Described & Pick<CreateView, 'columns' | 'text'> = {},
  ) {}

  get relation(): Relation {
    return this.cached?.relation ?? this.definition;
  }

  uncache(): void {
    this.cached?.release();
    this.cached = undefined;
  }
}

export interface TableDetails extends Described {
  /** The partition columns come last. */
  readonly columns: readonly StoredColumn[];
  readonly partitionedBy: readonly string[];
  readonly format: string;
}

export class StoredTable {
  readonly kind = 'table';
  readonly relation: Relation;
  private version = 0;
  private lastChange: Promise<unknown> = Promise.resolve();

  constructor(
    public path: Name,
    public details: TableDetails,
    readonly storage: TableStorage,
  ) {
    this.relation = { kind: 'source', open: storage.open, version: () => this.version };
  }

  /** Waits for earlier changes, so that one which reads the table loses nothing of theirs. */
  inTurn<T>(change: (table: StoredTable) => Promise<T>): Promise<T> {
    const run = (): Promise<T> => change(this);
    const result = this.lastChange.then(run, run);
    this.lastChange = result;
    return result;
  }

  async write(rows: Relation, mode: 'append' | 'replace', options: ActionOptions): Promise<void> {
    await this.storage.write(rows, mode, options);
    this.version++;
  }
}

export type Entry = View | StoredTable;
