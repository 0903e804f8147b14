import type { Relation } from '../../catalyst/syntax/relations.ts';
import type { Layout } from '../../core/connector/layout.ts';
import type { SaveMode, Sink } from '../../core/connector/sink.ts';
import { invalidArgument } from '../../core/errors.ts';
import { foldName, quoteName } from '../../core/names.ts';
import type { ActionOptions } from '../engine/engine.ts';
import type { Session } from '../query.ts';
import { saveAsTable } from '../statements/save-as-table.ts';
import { type WriteResult, type WriteSettings, writeQuery } from './write-query.ts';

type Options = WriteSettings['options'];

interface WriterState extends WriteSettings, Pick<Layout, 'buckets' | 'sortedBy'> {
  readonly format?: string;
}

const SAVE_MODES = new Map<string, SaveMode>([
  ['error', 'error'],
  ['errorifexists', 'error'],
  ['append', 'append'],
  ['overwrite', 'overwrite'],
  ['ignore', 'ignore'],
]);

/** `df.write`. Each setting gives a new writer, so one can be kept and shared. */
export class DataFrameWriter {
  constructor(
    private readonly session: Session,
    private readonly relation: Relation,
    private readonly state: WriterState = { mode: 'error', partitionBy: [], options: {}, sortedBy: [] },
  ) {}

  /** What to do if the target exists. By default `'error'`. */
  mode(name: SaveMode | 'errorifexists'): DataFrameWriter {
    const mode = SAVE_MODES.get(foldName(name));
    if (mode) return this.with({ mode });
    throw invalidArgument({ detail: `${quoteName(name)} is none of the modes ${[...SAVE_MODES.keys()].join(', ')}` });
  }

  option(name: string, value: unknown): DataFrameWriter {
    return this.options({ [name]: value });
  }

  options(options: Options): DataFrameWriter {
    return this.with({ options: { ...this.state.options, ...options } });
  }

  /** Gives each value of these columns a folder of its own, as in `year=2025/`. */
  partitionBy(...columns: string[]): DataFrameWriter {
    return this.with({ partitionBy: columns });
  }

  /** For `saveAsTable`: hashes the rows into `count` buckets, so that grouping and joining on these columns move none. */
  bucketBy(count: number, column: string, ...others: string[]): DataFrameWriter {
    return this.with({ buckets: { columns: [column, ...others], count } });
  }

  /** For `saveAsTable`: keeps each bucket, or without buckets the whole table, in ascending order. */
  sortBy(...columns: string[]): DataFrameWriter {
    return this.with({ sortedBy: columns.map((column) => ({ column, descending: false })) });
  }

  /** Writes a table of the warehouse, or without one a table in memory. A dot parts a database from its table. */
  async saveAsTable(name: string, action: ActionOptions = {}): Promise<WriteResult> {
    const { mode, partitionBy, buckets, sortedBy, options } = this.state;
    const [option] = Object.keys(options);
    if (option !== undefined) throw invalidArgument({ detail: `A table has no option ${quoteName(option)}` });
    const layout = { partitionedBy: partitionBy, buckets, sortedBy };
    const target = { name: name.split('.'), query: this.relation, mode, layout };
    return { rowCount: await saveAsTable(target, this.session, action) };
  }

  format(name: string): DataFrameWriter {
    return this.with({ format: name });
  }

  /** Writes one file if the path has a format's extension, and otherwise a dataset folder. */
  async save(path: string, action?: ActionOptions): Promise<WriteResult> {
    const { fileSink } = await import('../../sources/writing/file-sink.ts');
    return this.to(fileSink(path, this.state.format), action);
  }

  parquet(path: string, options: Options = {}): Promise<WriteResult> {
    return this.format('parquet').options(options).save(path);
  }

  csv(path: string, options: Options = {}): Promise<WriteResult> {
    return this.format('csv').options(options).save(path);
  }

  json(path: string, options: Options = {}): Promise<WriteResult> {
    return this.format('json').options(options).save(path);
  }

  /** Writes to a connector's sink. */
  async to<Job, Receipt>(sink: Sink<Job, Receipt>, action?: ActionOptions): Promise<WriteResult> {
    const { mode, partitionBy, options, buckets, sortedBy } = this.state;
    if (buckets || sortedBy.length > 0) throw invalidArgument({ detail: '`bucketBy` and `sortBy` need `saveAsTable`' });
    return writeQuery(this.session.engine, this.relation, sink, { mode, partitionBy, options }, action);
  }

  private with(change: Partial<WriterState>): DataFrameWriter {
    return new DataFrameWriter(this.session, this.relation, { ...this.state, ...change });
  }
}
