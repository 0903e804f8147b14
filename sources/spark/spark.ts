import { type Selection, SparkSqlWriter } from '../../catalyst/index.ts';
import {
  quoteParts,
  rememberingFor,
  type ScanRequest,
  type SourceFilter,
  type TableOpener,
} from '../../core/connector/index.ts';
import { type CatalogTable, read, sparkHost, TRANSFER_COST } from './host.ts';
import { columnOf } from './schema.ts';
import { type SparkServer, type SparkSession, serverAt } from './server.ts';

const MAX_LIMIT = 2 ** 31 - 1;

const hostOf = rememberingFor((session: SparkSession) => sparkHost(session, () => false));

async function catalogTable(
  session: SparkSession,
  path: readonly string[],
  signal: AbortSignal,
): Promise<CatalogTable> {
  const reference = quoteParts(path);
  const fields = await session.fieldsOf({ sql: { query: `SELECT * FROM ${reference}` } }, signal);
  const remote = { reference, columns: fields.map(columnOf) };
  const accepts = (filter: SourceFilter): boolean =>
    new SparkSqlWriter(() => remote).table(table, [filter]) !== undefined;
  function statement({ columns, filters, limit }: ScanRequest): string {
    const writer = new SparkSqlWriter(() => remote);
    const selection = writer.table(table, filters, limit !== undefined && limit <= MAX_LIMIT ? limit : undefined);
    return writer.statement(selection as Selection, columns).text;
  }
  const table: CatalogTable = {
    name: `${session.server.label}.${path.join('.')}`,
    schema: remote.columns.map(({ name, type, nullable }) => ({ name, type, nullable })),
    session,
    remote,
    host: hostOf(session),
    transferCost: TRANSFER_COST,
    pushdown: (filter) => (accepts(filter) ? 'exact' : 'unsupported'),
    statement,
    scan({ columns, filters, hints, limit, signal }) {
      const all = limit === undefined ? [...filters, ...hints.filter(accepts)] : filters;
      return read(session, { sql: { query: statement({ columns, filters: all, limit }) } }, signal);
    },
  };
  return table;
}

/** The catalog of a Spark, and so of its Hive metastore if it has one. */
export class Spark {
  readonly #server: SparkServer;

  constructor(url: string) {
    this.#server = serverAt(url);
  }

  /** A table or a view, for `quern.from`: `'orders'`, `'sales.orders'`, or the parts of such a name. */
  table(name: string | readonly string[]): TableOpener {
    const path = typeof name === 'string' ? name.split('.') : name;
    return ({ timeZone, signal }) => catalogTable(this.#server.sessionIn(timeZone), path, signal);
  }

  /** The tables and views of a database, by default Spark's current one. */
  async tableNames(schema?: string): Promise<string[]> {
    const { textRowsIn } = await import('./arrow.ts');
    const query = schema === undefined ? 'SHOW TABLES' : `SHOW TABLES IN ${quoteParts([schema])}`;
    const names: string[] = [];
    for await (const stream of this.#server.sessionIn('UTC').execute({ sql: { query } }))
      for (const { tableName, isTemporary } of textRowsIn(stream)) if (!isTemporary) names.push(String(tableName));
    return names;
  }
}

/** Takes a Spark Connect URL, such as `sc://host:15002/;use_ssl=true;token=…`. It connects when a query needs it. */
export const spark = (url: string): Spark => new Spark(url);
