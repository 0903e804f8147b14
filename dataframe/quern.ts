import { parseScript, parseStatement } from '../catalyst/parser/parse.ts';
import type { Table, TableOpener } from '../core/connector/table.ts';
import { defineError } from '../core/errors.ts';
import type { Schema } from '../core/types.ts';
import { objectsTable } from '../sources/objects/objects-table.ts';
import { SessionCatalog } from './catalog.ts';
import { bind, runStatement } from './commands.ts';
import { DataFrame, type Session } from './data-frame.ts';
import { type ActionOptions, Engine } from './engine.ts';
import { type QuernOptions, settingsOf } from './options.ts';
import { DataFrameReader } from './reader.ts';

const notAQuery = defineError(
  'NOT_A_QUERY',
  () => '`quern.sql` takes queries. Run other statements with `await quern.execute(…)`.',
);

/** The entry point: it holds the views, the cached tables and the threads. */
export class Quern {
  private readonly session: Session;

  constructor(options: QuernOptions = {}) {
    const settings = settingsOf(options);
    this.session = { engine: new Engine(settings), catalog: new SessionCatalog(settings.files) };
  }

  /** Reads files, wherever they are: the `files` option confines only SQL text. */
  get read(): DataFrameReader {
    return new DataFrameReader(this.session);
  }

  sql(text: string): DataFrame {
    const statement = parseStatement(text);
    if (statement.kind !== 'query') throw notAQuery({});
    return new DataFrame(this.session, bind(statement.query, this.session.catalog.snapshot()));
  }

  /** Runs a statement, and gives its result, which for most statements has no rows. */
  async execute(text: string, options: ActionOptions = {}): Promise<DataFrame> {
    const { engine, catalog } = this.session;
    return new DataFrame(this.session, await runStatement(parseStatement(text), engine, catalog, options));
  }

  /** Runs statements with semicolons between them. Each runs when its result is asked for. */
  async *executeScript(text: string, options: ActionOptions = {}): AsyncGenerator<DataFrame> {
    const { engine, catalog } = this.session;
    for (const statement of parseScript(text)) {
      yield new DataFrame(this.session, await runStatement(statement, engine, catalog, options));
    }
  }

  createDataFrame(rows: readonly object[], schema?: Schema): DataFrame {
    return this.from(objectsTable(rows, schema));
  }

  /** A DataFrame over a connector's table. */
  from(source: Table | TableOpener): DataFrame {
    return new DataFrame(this.session, { kind: 'source', open: typeof source === 'function' ? source : () => source });
  }

  /** Stops the threads. It is optional: an idle Quern never keeps the process alive. */
  close(): Promise<void> {
    return this.session.engine.close();
  }
}
