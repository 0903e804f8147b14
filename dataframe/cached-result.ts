import { relationsReadBy } from '../catalyst/analyzer/analyze.ts';
import type { Relation } from '../catalyst/syntax/relations.ts';
import type { Table } from '../core/connector/table.ts';
import type { Engine } from './engine.ts';

/** The rows of a cached DataFrame. The first query that needs them computes them, and so does the first after a write. */
export class CachedResult {
  readonly relation: Relation = {
    kind: 'source',
    open: ({ signal }) => this.open(signal),
    version: () => this.version(),
  };
  private inputs: readonly unknown[] = [];
  private changes = 0;
  private table: Promise<Table> | undefined;
  private isReleased = false;

  constructor(
    private readonly engine: Engine,
    private readonly definition: Relation,
    private readonly name = 'cached',
  ) {}

  /** DataFrames that still refer to this one compute its rows anew for each query. */
  release(): void {
    this.isReleased = true;
    this.table = undefined;
  }

  /** Forgets the rows if a table that they came from was written, or a view replaced. */
  private version(): number {
    const inputs = [...relationsReadBy(this.definition)].flatMap((read) => [
      read,
      read.kind === 'source' && read.version?.(),
    ]);
    if (inputs.length !== this.inputs.length || inputs.some((input, i) => input !== this.inputs[i])) {
      [this.inputs, this.table] = [inputs, undefined];
      this.changes++;
    }
    return this.changes;
  }

  private async open(signal: AbortSignal): Promise<Table> {
    this.version();
    // Another query's attempt may be aborted, which is no failure of this one.
    if (this.table) return this.table.catch(() => this.open(signal));
    const table = this.engine.materialize(this.name, this.definition, { signal }).catch((error: unknown) => {
      this.table = undefined;
      throw error;
    });
    if (!this.isReleased) this.table = table;
    return table;
  }
}
