import type { PlanHost } from '../../catalyst/index.ts';
import { closestName, invalidArgument, type Sink, sameName, type TableOpener } from '../../core/connector/index.ts';
import type { Connection, Driver, RemoteTable, TablePath } from './driver.ts';
import { failureOf, noSuchTable } from './errors.ts';
import { databaseSink } from './sink.ts';
import { type DatabaseOptions, databaseTable, hostOf } from './tables.ts';

/** `'orders'`, `'sales.orders'`, or the parts of a name that has dots of its own. */
export type TableName = string | TablePath;

function pathOf(name: TableName): TablePath {
  const parts = typeof name === 'string' ? name.split('.') : name;
  if (parts.length === 1) return [parts[0]];
  if (parts.length === 2) return [parts[0], parts[1]];
  throw invalidArgument({ detail: `'${parts.join('.')}' is neither a table nor a schema and a table` });
}

/** A SQL database. It connects when a query needs it, and holds no connection in between. */
export class Database {
  // Private to the language, so that logging a database shows none of its settings.
  readonly #driver: Driver;
  readonly #host: PlanHost;

  constructor(
    driver: Driver,
    private readonly options: DatabaseOptions,
  ) {
    for (const name of ['connections', 'rowsPerConnection'] as const) {
      const value = options[name] ?? 1;
      if (!Number.isInteger(value) || value < 1)
        throw invalidArgument({ detail: `\`${name}\` must be a whole number above 0, not ${value}` });
    }
    this.#driver = driver;
    this.#host = hostOf(driver);
  }

  /** A table or a view, for `quern.from`. Each query sees its columns as they are then. */
  table(name: TableName): TableOpener {
    const path = pathOf(name);
    const { label } = this.#driver;
    return () =>
      this.inspect(async (connection) => {
        const remote = await this.find(connection, path);
        if (remote) return databaseTable(this.#driver, this.#host, `${label}.${path.join('.')}`, remote, this.options);
        const nearest = closestName(path[path.length - 1], await this.namesBeside(connection, path));
        throw noSuchTable({ database: label, name: path.join('.'), nearest });
      });
  }

  /** A table to write, for `df.write.to`. */
  sink(name: TableName): Sink {
    const path = pathOf(name);
    return databaseSink(this.#driver, path, (connection) => this.find(connection, path)) as Sink;
  }

  /** The tables and views of a schema, by default the connection's own. */
  tableNames(schema?: string): Promise<string[]> {
    return this.inspect((connection) => this.#driver.listTables(connection, schema));
  }

  /** Letter case matters only where it tells two tables apart. */
  private async find(connection: Connection, path: TablePath): Promise<RemoteTable | undefined> {
    const exact = await this.#driver.describe(connection, path);
    if (exact) return exact;
    const alike = (await this.namesBeside(connection, path)).filter((name) => sameName(name, path[path.length - 1]));
    if (alike.length !== 1) return undefined;
    return this.#driver.describe(connection, path.length === 2 ? [path[0], alike[0]] : [alike[0]]);
  }

  private namesBeside(connection: Connection, path: TablePath): Promise<string[]> {
    return this.#driver.listTables(connection, path.at(-2));
  }

  private async inspect<T>(look: (connection: Connection) => Promise<T>): Promise<T> {
    let connection: Connection | undefined;
    try {
      connection = await this.#driver.connect('read');
      return await look(connection);
    } catch (error) {
      throw failureOf(this.#driver, `Opening ${this.#driver.label}`, error);
    } finally {
      await connection?.close();
    }
  }
}
