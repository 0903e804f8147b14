import type { SqlColumn, SqlDialect, SqlParameter, SqlTable } from '../../catalyst/index.ts';
import type { DataType } from '../../core/connector/index.ts';

/** Cells as the client library gives them. */
export type Rows = readonly (readonly unknown[])[];

export interface Connection {
  run(text: string, values?: readonly unknown[]): Promise<Rows>;
  /** Fetches no faster than its pages are taken. It ends only after the server has said that there are no more. */
  stream(text: string, values: readonly unknown[]): AsyncIterable<Rows>;
  /** Ends any open transaction without committing it. It never fails. */
  close(): Promise<void>;
  /** Drops the connection at once, so that whatever is waiting on it fails. */
  interrupt(): void;
}

export interface RemoteColumn extends SqlColumn {
  readonly distinctCount?: number | undefined;
}

export interface RemoteTable extends SqlTable {
  readonly columns: readonly RemoteColumn[];
  readonly rowCount: number | undefined;
  /** Conditions that part the rows into `count` ranges, if the server can read each without the others. */
  readonly ranges?: ((count: number) => string[]) | undefined;
  readonly lacksTransactions?: boolean;
}

/** A table's name, after that of its schema if it is not in the default one. */
export type TablePath = readonly [table: string] | readonly [schema: string, table: string];

/** All that differs from one kind of database to the next. */
export interface Driver {
  /** How plans and errors name the database. */
  readonly label: string;
  readonly password?: string | undefined;
  readonly dialect: SqlDialect;
  connect(purpose: 'read' | 'write'): Promise<Connection>;
  listTables(connection: Connection, schema: string | undefined): Promise<string[]>;
  describe(connection: Connection, path: TablePath): Promise<RemoteTable | undefined>;
  /** Gives a way to open more connections that see just what `leader` sees. */
  readonly shareSnapshot?: ((leader: Connection) => Promise<() => Promise<Connection>>) | undefined;
  /** A value as the client library takes it. */
  encode(parameter: SqlParameter): unknown;
  /** The marker of a parameter whose type comes from the column that it goes into. */
  marker(number: number): string;
  columnType(type: DataType): string | undefined;
  /** The words that drop a temporary table, and no other. */
  dropTemporary(name: string): string;
  /** CREATE TABLE commits by itself. */
  readonly commitsDefinitions?: boolean;
}

export const doubleQuoted = (name: string): string => `"${name.replaceAll('"', '""')}"`;
