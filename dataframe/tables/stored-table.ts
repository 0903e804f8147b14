import { isDeepStrictEqual } from 'node:util';
import type { Relation, StoredColumn } from '../../catalyst/syntax/relations.ts';
import type { Name } from '../../catalyst/syntax/statements.ts';
import { callTerm, literalTerm, type Term } from '../../catalyst/syntax/terms.ts';
import type { Table } from '../../core/connector/table.ts';
import { defineError } from '../../core/errors.ts';
import { quoteParts } from '../../core/names.ts';
import { Int } from '../../core/types.ts';
import { CachedResult } from '../engine/cached-result.ts';
import type { Engine } from '../engine/engine.ts';
import type { Keeper, ProjectionDefinition, Segment, TableDetails, TableState, WriteOptions } from './keeper.ts';
import { type Addition, Draft, openState, rowsOf, tableShape } from './table-state.ts';

export const concurrentChange = defineError(
  'CONCURRENT_TABLE_CHANGE',
  (p: { path: Name; change: string }) =>
    `Another writer ${p.change} ${quoteParts(p.path)} while this statement ran, so it changed nothing. Run it again.`,
);

const copiesOf = (state: TableState): (readonly Segment[])[] =>
  [state, ...state.projections].map((copy) => copy.segments);

/** What the segments of a write must fit. */
const formOf = ({ id, details, projections }: TableState): unknown => [
  id,
  tableShape('', details).schema,
  projections.map(({ definition }) => definition),
];

/** Which of a copy's latest segments a write keeps, given those that it began with. `undefined` is a conflict. */
type Keeping = (latest: readonly Segment[], before: readonly Segment[]) => readonly Segment[] | undefined;

const KEEPING = {
  append: (latest) => latest,
  replace: (latest, before) => (isDeepStrictEqual(latest, before) ? [] : undefined),
  /** The rows are those of `before`, so whatever was appended since can stay. */
  rewrite: (latest, before) =>
    isDeepStrictEqual(latest.slice(0, before.length), before) ? latest.slice(before.length) : undefined,
} satisfies Record<string, Keeping>;

/** A table that statements write to. Every write keeps its projections in step, in the same commit. */
export class StoredTable {
  readonly kind = 'table';
  readonly relation: Relation = {
    kind: 'source',
    open: ({ signal }) => this.cached()?.open(signal) ?? this.open(),
    declared: () => this.details.columns,
    version: () => this.version,
  };
  private version = 0;
  private lastChange: Promise<unknown> = Promise.resolve();
  /** Made by the first query after a write, so that a run of writes does not gather statistics for each. */
  private opened: Promise<Table> | undefined;
  /** Set while the table is cached. The rows are those of its current state. */
  private caching: { readonly engine: Engine; rows?: CachedResult } | undefined;

  constructor(
    public path: Name,
    private current: TableState,
    readonly keeper: Keeper,
  ) {}

  get state(): TableState {
    return this.current;
  }

  set state(state: TableState) {
    [this.current, this.opened] = [state, undefined];
    this.version++;
    if (this.caching) this.cache(this.caching.engine);
  }

  /** From the next query on, the rows are read from memory, in the table's buckets and order. */
  cache(engine: Engine): void {
    this.uncache();
    this.caching = { engine };
  }

  uncache(): void {
    this.caching?.rows?.release();
    this.caching = undefined;
  }

  get isCached(): boolean {
    return this.caching !== undefined;
  }

  get details(): TableDetails {
    return this.state.details;
  }

  /** Waits for earlier changes, so that one which reads the table loses nothing of theirs. */
  inTurn<T>(change: (table: StoredTable) => Promise<T>): Promise<T> {
    const run = (): Promise<T> => change(this);
    const result = this.lastChange.then(run, run);
    this.lastChange = result;
    return result;
  }

  /** `rows` has the table's columns, or with `'replace'` its new `columns`, and may read the table. It gives their number. */
  write(
    rows: Relation,
    mode: keyof typeof KEEPING,
    options: WriteOptions,
    columns?: readonly StoredColumn[],
  ): Promise<number> {
    return this.commitRows(this.state, rows, KEEPING[mode], options, columns);
  }

  /** Removes the rows that pass `condition`, and adds any `rows`. Segments that have no such row stay as they are. */
  async replaceWhere(condition: Term, rows: Relation | undefined, options: WriteOptions): Promise<void> {
    const before = this.state;
    const where = (segments: readonly Segment[], test: Term): Relation => ({
      kind: 'filter',
      input: rowsOf(this.keeper.store, segments, tableShape(this.path[1], before.details)),
      condition: test,
    });
    const { engine } = options;
    const kept: Segment[] = [];
    // The segments of a projection do not line up with its table's.
    for (const segment of before.projections.length > 0 ? [] : before.segments) {
      const first: Relation = { kind: 'limit', input: where([segment], condition), count: literalTerm(1, Int) };
      if ((await engine.attempt(first, options, (query) => engine.drain(query, options))) === 0) kept.push(segment);
    }
    const others = where(
      before.segments.filter((segment) => !kept.includes(segment)),
      callTerm('not', condition),
    );
    const written: Relation = rows ? { kind: 'set', operator: 'union', all: true, inputs: [others, rows] } : others;
    await this.commitRows(before, written, (latest, began) => KEEPING.replace(latest, began) && kept, options);
  }

  /** Writes the rows again as one segment, whose files are large and whose buckets are sorted. */
  async optimize(options: WriteOptions): Promise<void> {
    const { segments, details } = this.state;
    await this.write(rowsOf(this.keeper.store, segments, tableShape(this.path[1], details)), 'rewrite', options);
  }

  addProjection(definition: ProjectionDefinition, options: WriteOptions): Promise<void> {
    const before = this.state;
    return Draft.run(this.keeper.store, options, async (draft) => {
      const added = await draft.project(before.segments, tableShape(this.path[1], before.details), definition);
      await this.change(before, (latest) => {
        const segments = added.to(KEEPING.replace(latest.segments, before.segments) ?? this.conflict('wrote to'));
        return { ...latest, projections: [...latest.projections, { definition, segments }] };
      });
    });
  }

  /** For a change that leaves the rows as they are. */
  describe(change: (latest: TableDetails) => Partial<TableDetails>, before = this.state): Promise<void> {
    return this.change(before, (latest) => ({ ...latest, details: { ...latest.details, ...change(latest.details) } }));
  }

  /** Commits `change`, unless the table's columns or projections are no longer those of `before`. */
  change(before: TableState, change: (latest: TableState) => TableState): Promise<void> {
    return this.keeper.changeTable(this, (latest) =>
      isDeepStrictEqual(formOf(latest), formOf(before)) ? change(latest) : this.conflict('altered or replaced'),
    );
  }

  private commitRows(
    before: TableState,
    rows: Relation,
    keeping: Keeping,
    options: WriteOptions,
    columns?: readonly StoredColumn[],
  ): Promise<number> {
    const shape = tableShape(this.path[1], { ...before.details, ...(columns && { columns }) });
    return Draft.run(this.keeper.store, options, async (draft) => {
      const additions: Addition[] = [await draft.write(rows, shape)];
      for (const { definition } of before.projections)
        additions.push(await draft.project(additions[0].to([]), shape, definition));
      await this.change(before, (latest) => {
        const [segments, ...projected] = copiesOf(latest).map((copy, i) =>
          additions[i].to(keeping(copy, copiesOf(before)[i]) ?? this.conflict('wrote to')),
        );
        return {
          ...latest,
          details: { ...latest.details, ...(columns && { columns }) },
          segments,
          projections: latest.projections.map((projection, i) => ({ ...projection, segments: projected[i] })),
        };
      });
      return additions[0].segment.rowCount;
    });
  }

  private cached(): CachedResult | undefined {
    if (!this.caching) return undefined;
    const { segments, details } = this.state;
    const name = this.path[1];
    const layout = details.buckets || details.sortedBy.length > 0 ? details : undefined;
    const rows = rowsOf(this.keeper.store, segments, tableShape(name, details));
    this.caching.rows ??= new CachedResult(this.caching.engine, rows, name, layout);
    return this.caching.rows;
  }

  private conflict(change: string): never {
    throw concurrentChange({ path: this.path, change });
  }

  open(): Promise<Table> {
    this.opened ??= openState(this.path[1], this.state, this.keeper.store).catch((error: unknown) => {
      this.opened = undefined;
      throw error;
    });
    return this.opened;
  }
}
