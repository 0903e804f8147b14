import type { Relation } from '../catalyst/syntax/relations.ts';
import type { Table } from '../core/connector/table.ts';
import type { Engine } from './engine.ts';

/** The rows of a cached DataFrame. The first query that needs them computes them. */
export class CachedResult {
  readonly relation: Relation = { kind: 'source', open: ({ signal }) => this.open(signal) };
  private table: Promise<Table> | undefined;
  private isReleased = false;

  constructor(
    private readonly engine: Engine,
    private readonly definition: Relation,
  ) {}

  /** DataFrames that still refer to this one compute its rows anew for each query. */
  release(): void {
    this.isReleased = true;
    this.table = undefined;
  }

  private async open(signal: AbortSignal): Promise<Table> {
    // Another query's attempt may be aborted, which is no failure of this one.
    if (this.table) return this.table.catch(() => this.open(signal));
    const table = this.engine.materialize('cached', this.definition, { signal }).catch((error: unknown) => {
      this.table = undefined;
      throw error;
    });
    if (!this.isReleased) this.table = table;
    return table;
  }
}
