import { Fidelity, type SqlDialect, type SqlParameter, sql } from '../../catalyst/index.ts';
import * as core from '../../core/connector/index.ts';
import { Database } from '../database/database.ts';
import type { Connection, RemoteColumn, RemoteTable, TablePath } from '../database/driver.ts';
import { identify } from '../database/errors.ts';
import type { DatabaseOptions } from '../database/tables.ts';
import { encodeValue, isPortable } from '../database/values.ts';
import { connect, type MysqlPool } from './connection.ts';

const MAX_SCALE = 30;

/** The server sorts and groups longer values by their beginnings. */
const MAX_SORTED_LENGTH = 500;

const UNSIGNED_LONG = core.decimal(20, 0);

/** By the name of the type, with what holds its unsigned form. */
const TYPES: Readonly<Record<string, readonly [core.DataType, core.DataType?]>> = {
  tinyint: [core.TinyInt, core.SmallInt],
  smallint: [core.SmallInt, core.Int],
  mediumint: [core.Int],
  int: [core.Int, core.Long],
  bigint: [core.Long, UNSIGNED_LONG],
  double: [core.Double],
  date: [core.CalendarDate],
  datetime: [core.TimestampNtz],
  timestamp: [core.Timestamp],
};

/** A type's name in CREATE TABLE and in CAST. TIMESTAMP ends in 2038, but is the one that is read back as an instant. */
const NAMES: Partial<Record<core.TypeKind, readonly [column: string, cast?: string]>> = {
  boolean: ['BOOLEAN', 'SIGNED'],
  tinyint: ['TINYINT', 'SIGNED'],
  smallint: ['SMALLINT', 'SIGNED'],
  int: ['INT', 'SIGNED'],
  bigint: ['BIGINT', 'SIGNED'],
  float: ['FLOAT'],
  double: ['DOUBLE'],
  string: ['LONGTEXT CHARACTER SET utf8mb4'],
  binary: ['LONGBLOB', 'BINARY'],
  date: ['DATE', 'DATE'],
  timestamp: ['TIMESTAMP(6) NULL', 'DATETIME(6)'],
  timestamp_ntz: ['DATETIME(6)', 'DATETIME(6)'],
};

const namesOf = (type: core.DataType): (typeof NAMES)[core.TypeKind] =>
  type.kind === 'decimal' && type.scale <= MAX_SCALE ? [core.typeName(type), core.typeName(type)] : NAMES[type.kind];

const isFiniteValue = ({ value }: SqlParameter): boolean => typeof value !== 'number' || Number.isFinite(value);

const dialect: SqlDialect = {
  quote: core.quoteName,
  parameter: (_, type) => (namesOf(type)?.[1] ? `CAST(? AS ${namesOf(type)?.[1]})` : '?'),
  holds: (parameter) => namesOf(parameter.type) !== undefined && isFiniteValue(parameter) && isPortable(parameter),
  // Even the binary collations ignore trailing blanks.
  bytewise: (text) => sql`CAST(CONVERT(${text} USING utf8mb4) AS BINARY)`,
  // As text, no setting of the app's pool can round them or move them to its time zone.
  output: (value, type) => (core.isBigintType(type) || type.kind === 'date' ? sql`CAST(${value} AS CHAR)` : value),
  sortsNullsLow: true,
  maxScale: MAX_SCALE,
  hasHashJoins: false,
};

function typeOf(row: readonly unknown[]): Omit<RemoteColumn, 'name' | 'nullable'> {
  const [kind, declared, charset] = row.slice(0, 3).map(String);
  const [length, precision, scale] = row.slice(3).map(Number);
  const exact = { fidelity: Fidelity.sorts, isSearchable: true };
  const byLength = length > 0 && length <= MAX_SORTED_LENGTH ? Fidelity.sorts : Fidelity.compares;
  if (declared === 'tinyint(1)' || declared === 'bit(1)')
    return { type: core.Bool, fidelity: Fidelity.sorts, convert: (stored) => `(${stored} <> 0)` };
  if (kind === 'bit' || kind === 'year')
    return {
      type: kind === 'bit' ? UNSIGNED_LONG : core.Int,
      fidelity: Fidelity.sorts,
      convert: (stored) => `(${stored} + 0)`,
    };
  // These are compared as doubles, or to within their stated digits.
  if (kind === 'float' || declared.startsWith('double('))
    return { type: kind === 'float' ? core.Float : core.Double, fidelity: Fidelity.reads };
  if (Object.hasOwn(TYPES, kind)) {
    const [signed, unsigned = signed] = TYPES[kind];
    return { ...exact, type: declared.includes('unsigned') ? unsigned : signed };
  }
  if (kind === 'decimal' && precision <= core.MAX_PRECISION) return { ...exact, type: core.decimal(precision, scale) };
  if (/binary|blob/.test(kind)) return { type: core.Binary, fidelity: byLength };
  if (/char|text/.test(kind)) return { type: core.Text, fidelity: byLength, isSearchable: charset === 'utf8mb4' };
  return { type: core.Text, fidelity: byLength, convert: (stored) => `CAST(${stored} AS CHAR)` };
}

const IN_SCHEMA = 'table_schema = COALESCE(?, DATABASE())';

const TABLE = `
  SELECT table_name, table_rows, (SELECT transactions FROM information_schema.engines e WHERE e.engine = t.engine)
  FROM information_schema.tables t WHERE ${IN_SCHEMA} AND table_name = ?`;

const COLUMNS = `
  SELECT column_name, is_nullable, data_type, column_type, character_set_name, character_maximum_length,
    numeric_precision, numeric_scale
  FROM information_schema.columns WHERE ${IN_SCHEMA} AND table_name = ? ORDER BY ordinal_position`;

const INDEXED = `SELECT column_name FROM information_schema.statistics WHERE ${IN_SCHEMA} AND table_name = ? AND seq_in_index = 1`;

async function describe(connection: Connection, path: TablePath): Promise<RemoteTable | undefined> {
  const values = [path.at(-2) ?? null, path.at(-1)];
  const [table] = await connection.run(TABLE, values);
  if (!table) return undefined;
  const indexed = new Set((await connection.run(INDEXED, values)).map(String));
  const columns = (await connection.run(COLUMNS, values)).map(([name, nullable, ...rest]) => ({
    ...typeOf(rest),
    name: String(name),
    nullable: nullable === 'YES',
    hasIndex: indexed.has(String(name)),
  }));
  const [, rows, transactions] = table;
  const rowCount = rows === null ? undefined : Number(rows);
  return { reference: core.quoteParts(path), columns, rowCount, lacksTransactions: transactions === 'NO' };
}

/** A MySQL or MariaDB database, by its URL or through the app's own pool. */
export const mysql = (server: string | MysqlPool, options: DatabaseOptions = {}): Database =>
  new Database(
    {
      ...(typeof server === 'string' ? identify('mysql', server) : { label: 'mysql' }),
      dialect,
      describe,
      connect: () => connect(server),
      async listTables(connection, schema) {
        const text = `SELECT table_name FROM information_schema.tables WHERE ${IN_SCHEMA} ORDER BY 1`;
        return (await connection.run(text, [schema ?? null])).map(String);
      },
      encode(parameter) {
        if (!isFiniteValue(parameter)) throw new RangeError(`MySQL cannot hold ${parameter.value}.`);
        return encodeValue(parameter);
      },
      marker: () => '?',
      columnType: (type) => namesOf(type)?.[0],
      dropTemporary: (name) => `DROP TEMPORARY TABLE ${name}`,
      commitsDefinitions: true,
    },
    options,
  );
