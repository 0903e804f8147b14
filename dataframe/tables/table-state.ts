/** Reads and writes the copies of a table's rows: its own, and then one for each projection. */
import type { Relation } from '../../catalyst/syntax/relations.ts';
import { nameTerm } from '../../catalyst/syntax/terms.ts';
import { positionsOf } from '../../core/connector/layout.ts';
import type { Table } from '../../core/connector/table.ts';
import type {
  ProjectionDefinition,
  Segment,
  SegmentStore,
  Shape,
  TableDetails,
  TableState,
  WriteOptions,
} from './keeper.ts';

export const tableShape = (name: string, details: TableDetails): Shape => ({
  name,
  schema: details.columns.map(({ name, type, nullable }) => ({ name, type, nullable })),
  layout: details,
});

export const projectionShape = (table: Shape, definition: ProjectionDefinition): Shape => ({
  name: `${table.name} projection ${definition.name}`,
  schema: positionsOf(definition.columns, table.schema).map((position) => table.schema[position]),
  layout: definition,
});

export const rowsOf = (store: SegmentStore, segments: readonly Segment[], shape: Shape): Relation => ({
  kind: 'source',
  open: () => store.read(segments, shape),
});

export async function openState(name: string, state: TableState, store: SegmentStore): Promise<Table> {
  const shape = tableShape(name, state.details);
  const projections = state.projections.map(async ({ definition, segments }) => ({
    table: await store.read(segments, projectionShape(shape, definition)),
    columns: positionsOf(definition.columns, shape.schema),
  }));
  const [table, ...others] = await Promise.all([store.read(state.segments, shape), ...projections]);
  return others.length === 0 ? table : { ...table, projections: others };
}

/** The segments that one statement writes before it commits. */
export class Draft {
  private readonly written: Segment[] = [];

  private constructor(
    private readonly store: SegmentStore,
    private readonly options: WriteOptions,
  ) {}

  static async run<T>(store: SegmentStore, options: WriteOptions, work: (draft: Draft) => Promise<T>): Promise<T> {
    const draft = new Draft(store, options);
    try {
      return await work(draft);
    } finally {
      // What cannot be tidied up now is swept up later.
      await Promise.allSettled(draft.written.map((segment) => store.settle(segment)));
    }
  }

  async write(rows: Relation, shape: Shape): Promise<Addition> {
    const segment = await this.store.write(rows, shape, this.options);
    this.written.push(segment);
    this.options.signal?.throwIfAborted();
    return {
      segment,
      to: (segments) => (segment.rowCount === 0 ? segments : this.store.append(segments, segment, shape)),
    };
  }

  /** A projection is made from the rows as they were stored, since a query need not give the same ones twice. */
  project(segments: readonly Segment[], table: Shape, definition: ProjectionDefinition): Promise<Addition> {
    const items = definition.columns.map((column) => nameTerm(column));
    const rows: Relation = { kind: 'select', input: rowsOf(this.store, segments, table), items };
    return this.write(rows, projectionShape(table, definition));
  }
}

export interface Addition {
  readonly segment: Segment;
  to(segments: readonly Segment[]): readonly Segment[];
}
