import { Fidelity, type SqlDialect, sql } from '../../catalyst/index.ts';
import * as core from '../../core/connector/index.ts';
import { Database } from '../database/database.ts';
import {
  type Connection,
  doubleQuoted,
  type RemoteColumn,
  type RemoteTable,
  type TablePath,
} from '../database/driver.ts';
import { identify } from '../database/errors.ts';
import type { DatabaseOptions } from '../database/tables.ts';
import { encodeValue, isPortable } from '../database/values.ts';
import { connect, type PostgresPool } from './connection.ts';

const TYPES = new Map<string, core.DataType>([
  ['bool', core.Bool],
  ['int2', core.SmallInt],
  ['int4', core.Int],
  ['int8', core.Long],
  ['float4', core.Float],
  ['float8', core.Double],
  ['text', core.Text],
  ['varchar', core.Text],
  ['bytea', core.Binary],
  ['date', core.CalendarDate],
  ['timestamptz', core.Timestamp],
  ['timestamp', core.TimestampNtz],
]);

/** What Spark makes of a NUMERIC that states no precision. */
const ANY_NUMERIC = core.decimal(38, 18);

function columnType(type: core.DataType): string | undefined {
  if (type.kind === 'decimal') return core.typeName(type);
  return type.kind === 'tinyint' ? 'int2' : [...TYPES].find(([, known]) => known.kind === type.kind)?.[0];
}

/** Its doubles order NaN and the two zeros as Spark's do. */
const dialect: SqlDialect = {
  quote: doubleQuoted,
  parameter: (number, type) => `$${number}::${columnType(type)}`,
  holds: (parameter) => columnType(parameter.type) !== undefined && isPortable(parameter),
  bytewise: (text) => sql`${text} COLLATE "C"`,
  sortsNullsLow: false,
  maxScale: core.MAX_PRECISION,
  hasHashJoins: true,
};

function typeOf(name: string, declared: string): Pick<RemoteColumn, 'type' | 'convert' | 'isSearchable'> {
  const known = TYPES.get(name);
  if (known) return { type: known, isSearchable: true };
  if (name !== 'numeric') return { type: core.Text, convert: (stored) => `${stored}::text` };
  const [precision, scale] = /\((\d+),(\d+)\)/.exec(declared)?.slice(1).map(Number) ?? [];
  if (precision <= core.MAX_PRECISION && scale <= precision)
    return { type: core.decimal(precision, scale), isSearchable: true };
  const type = scale === 0 ? core.decimal(core.MAX_PRECISION, 0) : ANY_NUMERIC;
  return { type, convert: (stored) => `${stored}::${core.typeName(type)}` };
}

const TABLE = `
  SELECT c.oid, c.oid::regclass, c.reltuples, c.relkind, current_setting('server_encoding'),
    pg_relation_size(c.oid) / current_setting('block_size')::int
  FROM pg_class c WHERE c.oid = to_regclass($1) AND c.relkind IN ('r', 'p', 'v', 'm', 'f')`;

const COLUMNS = `
  SELECT a.attname, t.typname, format_type(t.oid, greatest(a.atttypmod, own.typtypmod)), a.attnotnull,
    EXISTS (SELECT FROM pg_index i WHERE i.indrelid = a.attrelid AND i.indkey[0] = a.attnum),
    (SELECT max(s.n_distinct) FROM pg_stats s
      WHERE s.schemaname = n.nspname AND s.tablename = c.relname AND s.attname = a.attname)
  FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid JOIN pg_namespace n ON n.oid = c.relnamespace
    JOIN pg_type own ON own.oid = a.atttypid JOIN pg_type t ON t.oid = coalesce(nullif(own.typbasetype, 0), own.oid)
  WHERE a.attrelid = $1 AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum`;

const TABLE_NAMES = `
  SELECT c.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE n.nspname = coalesce($1, current_schema()) AND c.relkind IN ('r', 'p', 'v', 'm', 'f') ORDER BY 1`;

/** For a table that has never been analyzed. */
const TYPICAL_ROWS_PER_PAGE = 80;

/** The first and the last range are open, so they cover the table however it has grown. */
function pageRanges(pages: number, count: number): string[] {
  const start = (i: number): string => `'(${Math.floor((pages * i) / count)},0)'::tid`;
  return core.range(count).map((i) => `ctid >= ${start(i)}${i + 1 < count ? ` AND ctid < ${start(i + 1)}` : ''}`);
}

async function describe(connection: Connection, path: TablePath): Promise<RemoteTable | undefined> {
  const [table] = await connection.run(TABLE, [path.map(doubleQuoted).join('.')]);
  if (!table) return undefined;
  const [oid, reference, tuples, kind, encoding, pages] = table as string[];
  const isStored = kind === 'r' || kind === 'm';
  const rowCount = Number(tuples) > 0 ? Number(tuples) : isStored ? Number(pages) * TYPICAL_ROWS_PER_PAGE : undefined;
  const columns = (await connection.run(COLUMNS, [oid])).map((row): RemoteColumn => {
    const [name, typeName, declared, isRequired, hasIndex, distinct] = row as string[];
    const typed = typeOf(typeName, declared);
    return {
      ...typed,
      name,
      // The constraints of a foreign table are not enforced.
      nullable: isRequired !== 't' || kind === 'f',
      fidelity: typed.type.kind === 'string' && encoding !== 'UTF8' ? Fidelity.reads : Fidelity.sorts,
      hasIndex: hasIndex === 't',
      // A negative figure is a share of the rows.
      distinctCount: (Number(distinct) < 0 ? -Number(distinct) * (rowCount ?? 0) : Number(distinct)) || undefined,
    };
  });
  return { reference, columns, rowCount, ranges: isStored ? (count) => pageRanges(Number(pages), count) : undefined };
}

/** A PostgreSQL database, by its URL or through the app's own pool. */
export function postgres(server: string | PostgresPool, options: DatabaseOptions = {}): Database {
  const shareSnapshot = async (leader: Connection): Promise<() => Promise<Connection>> => {
    const [[snapshot]] = await leader.run('SELECT pg_export_snapshot()');
    return () => connect(server, 'read', String(snapshot));
  };
  return new Database(
    {
      // Scans that each held some of a pool's connections while they waited for more could wait for ever.
      ...(typeof server === 'string' ? { ...identify('postgres', server), shareSnapshot } : { label: 'postgres' }),
      dialect,
      describe,
      columnType,
      connect: (purpose) => connect(server, purpose),
      listTables: async (connection, schema) => (await connection.run(TABLE_NAMES, [schema ?? null])).map(String),
      encode: (parameter) => (Object.is(parameter.value, -0) ? '-0' : encodeValue(parameter)),
      marker: (number) => `$${number}`,
      dropTemporary: (name) => `DROP TABLE IF EXISTS pg_temp.${name}`,
    },
    options,
  );
}
