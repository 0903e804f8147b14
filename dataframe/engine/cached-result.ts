import { relationsReadBy } from '../../catalyst/analyzer/analyze.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import type { Layout } from '../../core/connector/layout.ts';
import type { Table } from '../../core/connector/table.ts';
import { checkLayout } from '../tables/layouts.ts';
import { MemoryStore } from '../tables/memory-store.ts';
import type { Engine } from './engine.ts';

const whenCollected = new FinalizationRegistry<AbortController>((lease) => lease.abort());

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
  /** Keeps the table's blocks on a pool's workers. */
  private lease = new AbortController();
  private isReleased = false;

  constructor(
    private readonly engine: Engine,
    private readonly definition: Relation,
    private readonly name = 'cached',
    readonly layout?: Layout,
  ) {}

  /** DataFrames that still refer to this one compute its rows anew for each query. */
  release(): void {
    this.isReleased = true;
    this.forget();
  }

  private forget(): void {
    this.table = undefined;
    this.lease.abort();
  }

  /** Forgets the rows if a table that they came from was written, or a view replaced. */
  private version(): number {
    const inputs = [...relationsReadBy(this.definition)].flatMap((read) => [
      read,
      read.kind === 'source' && read.version?.(),
    ]);
    if (inputs.length !== this.inputs.length || inputs.some((input, i) => input !== this.inputs[i])) {
      this.inputs = inputs;
      this.forget();
      this.changes++;
    }
    return this.changes;
  }

  private async compute(signal: AbortSignal): Promise<Table> {
    const lease = this.isReleased ? undefined : this.renewLease();
    const { engine, definition, name, layout } = this;
    if (!layout) return engine.materialize(name, definition, { signal, lease });
    const shape = { name: `cached ${name}`, schema: await engine.schemaOf(definition, { signal }), layout };
    checkLayout(layout, shape.schema);
    // A source may revise its types while it is read, so the rows are fitted to those that the table declares.
    const rows: Relation = { kind: 'store', input: definition, columns: shape.schema };
    const store = new MemoryStore();
    return store.read([await store.write(rows, shape, { signal, engine, lease })], shape);
  }

  async open(signal: AbortSignal): Promise<Table> {
    this.version();
    if (this.lease.signal.aborted) this.table = undefined;
    // Another query's attempt may be aborted, which is no failure of this one.
    if (this.table) return this.table.catch(() => this.open(signal));
    const table = this.compute(signal).catch((error: unknown) => {
      this.table = undefined;
      throw error;
    });
    if (!this.isReleased) this.table = table;
    return table;
  }

  private renewLease(): AbortController {
    this.lease.abort();
    whenCollected.unregister(this.lease);
    this.lease = new AbortController();
    whenCollected.register(this, this.lease, this.lease);
    return this.lease;
  }
}
