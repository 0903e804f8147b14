import { parseStatement } from '../catalyst/parser/parse.ts';
import type { Table, TableOpener } from '../core/connector/table.ts';
import { defineError } from '../core/errors.ts';
import type { Schema } from '../core/types.ts';
import { objectsTable } from '../sources/objects/objects-table.ts';
import { SessionCatalog } from './catalog.ts';
import { bind, runStatement } from './commands.ts';
import { DataFrame, type Session } from './data-frame.ts';
import { type ActionOptions, Engine } from './engine.ts';
import { type QuernOptions, settingsOf } from './options.ts';

const notAQuery = defineError(
  'NOT_A_QUERY',
  () => '`quern.sql` takes queries. Run other statements with `await quern.execute(…)`.',
);

/** The entry point: it holds the views, the cached tables and the threads. */
export class Quern {
  private readonly session: Session;

  constructor(options: QuernOptions = {}) {
    this.session = { engine: new Engine(settingsOf(options)), catalog: new SessionCatalog() };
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
