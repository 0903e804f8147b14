import type { Relation } from '../catalyst/syntax/relations.ts';
import type { SaveMode, Sink } from '../core/connector/sink.ts';
import { invalidArgument } from '../core/errors.ts';
import { foldName, quoteName } from '../core/names.ts';
import type { ActionOptions, Engine } from './engine.ts';
import { type WriteResult, type WriteSettings, writeQuery } from './write-query.ts';

type Options = WriteSettings['options'];

interface WriterState extends WriteSettings {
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
    private readonly engine: Engine,
    private readonly relation: Relation,
    private readonly state: WriterState = { mode: 'error', partitionBy: [], options: {} },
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

  format(name: string): DataFrameWriter {
    return this.with({ format: name });
  }

  /** Writes one file if the path has a format's extension, and otherwise a dataset folder. */
  async save(path: string, action?: ActionOptions): Promise<WriteResult> {
    const { fileSink } = await import('../sources/writing/file-sink.ts');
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
  to<Job, Receipt>(sink: Sink<Job, Receipt>, action?: ActionOptions): Promise<WriteResult> {
    const { mode, partitionBy, options } = this.state;
    return writeQuery(this.engine, this.relation, sink, { mode, partitionBy, options }, action);
  }

  private with(change: Partial<WriterState>): DataFrameWriter {
    return new DataFrameWriter(this.engine, this.relation, { ...this.state, ...change });
  }
}
