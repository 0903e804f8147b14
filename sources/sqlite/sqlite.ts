import { basename } from 'node:path';
import { Fidelity, type SqlDialect, type SqlParameter, sql } from '../../catalyst/index.ts';
import * as core from '../../core/connector/index.ts';
import { Database } from '../database/database.ts';
import {
  type Connection,
  doubleQuoted,
  type RemoteColumn,
  type RemoteTable,
  type TablePath,
} from '../database/driver.ts';
import type { DatabaseOptions } from '../database/tables.ts';
import { encodeValue, isPortable } from '../database/values.ts';
import { connect, MISFIT, type SqliteHandle } from './connection.ts';

const NAMES: Partial<Record<core.TypeKind, string>> = {
  boolean: 'BOOLEAN',
  tinyint: 'INTEGER',
  smallint: 'INTEGER',
  int: 'INTEGER',
  bigint: 'INTEGER',
  float: 'REAL',
  double: 'REAL',
  string: 'TEXT',
  binary: 'BLOB',
  date: 'DATE',
  timestamp: 'TIMESTAMPTZ',
  timestamp_ntz: 'DATETIME',
};

const dialect: SqlDialect = {
  quote: doubleQuoted,
  parameter: () => '?',
  holds: (parameter) => parameter.type.kind in NAMES && !Number.isNaN(parameter.value) && isPortable(parameter),
  bytewise: (text) => sql`${text} COLLATE BINARY`,
  sortsNullsLow: true,
  hasHashJoins: false,
};

/** Follows SQLite's rules of affinity. Dates and decimals are stored in many ways, so only Quern compares them. */
function typeOf(name: string, declared: string, isUtf8: boolean): Omit<RemoteColumn, 'name' | 'nullable'> {
  const checked = (type: core.DataType, fits: (stored: string) => string): ReturnType<typeof typeOf> => ({
    type,
    fidelity: Fidelity.sorts,
    isSearchable: true,
    convert: (stored) =>
      `iif(${stored} IS NULL OR ${fits(stored)}, ${stored}, ${MISFIT}(${stored}, '${name.replaceAll("'", "''")}'))`,
  });
  const storedAs = (kind: string) => (stored: string) => `typeof(${stored}) = '${kind}'`;
  const [precision, scale = 0] = declared.match(/\d+/g)?.map(Number) ?? [];
  const read = (type: core.DataType): ReturnType<typeof typeOf> => ({ type, fidelity: Fidelity.reads });
  if (declared.includes('INT')) return checked(core.Long, storedAs('integer'));
  if (declared.startsWith('BOOL')) return checked(core.Bool, (stored) => `${stored} IN (0, 1)`);
  if (declared.includes('BLOB')) return checked(core.Binary, storedAs('blob'));
  if (/REAL|FLOA|DOUB/.test(declared)) return checked(core.Double, storedAs('real'));
  if (/^(DECIMAL|NUMERIC)/.test(declared))
    return read(precision <= core.MAX_PRECISION && scale <= precision ? core.decimal(precision, scale) : core.Double);
  if (declared === 'DATE') return read(core.CalendarDate);
  if (/^(DATETIME|TIMESTAMP)/.test(declared))
    return read(declared === 'TIMESTAMPTZ' ? core.Timestamp : core.TimestampNtz);
  return {
    type: core.Text,
    fidelity: isUtf8 ? Fidelity.sorts : Fidelity.reads,
    isSearchable: /CHAR|CLOB|TEXT/.test(declared),
    convert: (stored) => `CAST(${stored} AS TEXT)`,
  };
}

const COLUMNS = 'SELECT name, upper(type), "notnull", pk FROM pragma_table_xinfo(?, ?) WHERE hidden <> 1';
const INDEXED =
  'SELECT c.name FROM pragma_index_list(?, ?) i, pragma_index_info(i.name) c WHERE c.seqno = 0 AND NOT i.partial';

/** The greatest row id is found at once, where a count would read the table. Not every table has row ids. */
async function estimateRows(connection: Connection, reference: string): Promise<number | undefined> {
  const span = `SELECT (SELECT max(rowid) FROM ${reference}) - (SELECT min(rowid) FROM ${reference}) + 1`;
  return connection.run(span).then(
    ([[rows]]) => Number(rows),
    () => undefined,
  );
}

async function describe(connection: Connection, path: TablePath): Promise<RemoteTable | undefined> {
  const values = [path.at(-1), path.at(-2) ?? 'main'];
  const rows = await connection.run(COLUMNS, values);
  if (rows.length === 0) return undefined;
  const [[encoding]] = await connection.run('PRAGMA encoding');
  const indexed = new Set((await connection.run(INDEXED, values)).map(String));
  const columns = rows.map(([name, declared, isRequired, keyPosition]) => ({
    ...typeOf(String(name), String(declared), encoding === 'UTF-8'),
    name: String(name),
    nullable: !isRequired,
    hasIndex: keyPosition === 1n || indexed.has(String(name)),
  }));
  const reference = path.map(doubleQuoted).join('.');
  return { reference, columns, rowCount: await estimateRows(connection, reference) };
}

function encode(parameter: SqlParameter): unknown {
  const { value, type } = parameter;
  if (Number.isNaN(value)) throw new RangeError('SQLite cannot hold NaN.');
  const isInteger = value !== null && (core.isIntegral(type) || type.kind === 'boolean');
  return isInteger ? BigInt(value as number) : encodeValue(parameter);
}

/** A SQLite database, by its path or through the app's own handle. */
export const sqlite = (file: string | SqliteHandle, options: DatabaseOptions = {}): Database =>
  new Database(
    {
      label: `sqlite(${basename(typeof file === 'string' ? file : file.name)})`,
      dialect,
      describe,
      encode,
      connect: (purpose) => connect(file, purpose),
      async listTables(connection, schema) {
        const text = "SELECT name FROM pragma_table_list WHERE schema = ? AND name NOT GLOB 'sqlite_*' ORDER BY 1";
        return (await connection.run(text, [schema ?? 'main'])).map(String);
      },
      marker: () => '?',
      // With TEXT in the name of its type, a column keeps every digit.
      columnType: (type) =>
        type.kind === 'decimal' ? `DECIMAL_TEXT(${type.precision},${type.scale})` : NAMES[type.kind],
      dropTemporary: (name) => `DROP TABLE temp.${name}`,
    },
    options,
  );
