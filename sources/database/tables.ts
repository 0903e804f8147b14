/** A database's tables, and the plans over them that it can run, as tables of the connector contract. */
import { type HostedTable, type PlanHost, type Selection, type SqlStatement, SqlWriter } from '../../catalyst/index.ts';
import { clamp, type ScanRequest, type SourceFilter, type Table } from '../../core/connector/index.ts';
import type { Driver, RemoteTable } from './driver.ts';
import { read } from './read.ts';

export interface DatabaseOptions {
  /** The most connections that one scan reads through. By default 4. */
  readonly connections?: number;
  /** A table gets one connection for each this many rows. By default 250,000. */
  readonly rowsPerConnection?: number;
  /** `false` has the database do nothing but give columns. */
  readonly pushdown?: boolean;
}

interface DatabaseTable extends HostedTable {
  readonly remote: RemoteTable;
}

/** Round figures, in nanoseconds, for a row that passes through a client library. */
const TRANSFER_COST = { row: 500, byte: 20 };

const writerFor = ({ dialect }: Driver): SqlWriter =>
  new SqlWriter(dialect, (table) => (table as DatabaseTable).remote);

export const hostOf = (driver: Driver): PlanHost => ({
  tableFor(plan) {
    const writer = writerFor(driver);
    const selection = writer.plan(plan);
    if (!selection) return undefined;
    const { output } = plan;
    const statementFor = ({ columns }: ScanRequest): SqlStatement =>
      writer.statement(
        selection,
        columns.map((i) => output[i].id),
      );
    return {
      name: driver.label,
      schema: output,
      transferCost: TRANSFER_COST,
      statement: (request) => statementFor(request).text,
      scan: (context) =>
        read(driver, {
          source: driver.label,
          schema: context.columns.map((i) => output[i]),
          statements: [statementFor(context)],
          signal: context.signal,
        }),
    };
  },
});

export function databaseTable(
  driver: Driver,
  host: PlanHost,
  name: string,
  remote: RemoteTable,
  { connections = 4, rowsPerConnection = 250_000, pushdown = true }: DatabaseOptions,
): Table {
  const schema = remote.columns.map(({ name, type, nullable }) => ({ name, type, nullable }));
  const accepts = (filter: SourceFilter): boolean => pushdown && writerFor(driver).table(table, [filter]) !== undefined;
  const statementFor = ({ columns, filters, limit }: ScanRequest, range?: string): SqlStatement => {
    const writer = writerFor(driver);
    const selection = writer.table(table, filters, pushdown ? limit : undefined) as Selection;
    return writer.statement(range ? { ...selection, where: [...selection.where, [range]] } : selection, columns);
  };
  const rangeCount = clamp(Math.floor((remote.rowCount ?? 0) / rowsPerConnection), 1, connections);
  const ranges = driver.shareSnapshot && rangeCount > 1 ? remote.ranges?.(rangeCount) : undefined;
  const table: DatabaseTable = {
    name,
    schema,
    remote,
    host: pushdown ? host : undefined,
    transferCost: TRANSFER_COST,
    statistics:
      remote.rowCount === undefined
        ? undefined
        : { rowCount: remote.rowCount, columns: remote.columns.map(({ distinctCount }) => ({ distinctCount })) },
    pushdown: (filter) => (accepts(filter) ? 'exact' : 'unsupported'),
    statement: (request) => statementFor(request).text,
    scan({ columns, filters, hints, limit, signal }) {
      const request = {
        columns,
        limit,
        filters: limit === undefined ? [...filters, ...hints.filter(accepts)] : filters,
      };
      const statements =
        ranges && limit === undefined ? ranges.map((range) => statementFor(request, range)) : [statementFor(request)];
      return read(driver, { source: name, schema: columns.map((i) => schema[i]), statements, signal });
    },
  };
  return table;
}
