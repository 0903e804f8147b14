import type { Readable } from 'node:stream';
import type { Connection as Client, Pool, PoolConnection } from 'mysql2';
import { requireLibrary } from '../../core/connector/index.ts';
import type { Connection, Rows } from '../database/driver.ts';

/** A `Pool` of the package mysql2, with callbacks or with promises. */
export interface MysqlPool {
  getConnection: (...args: never[]) => unknown;
}

const PAGE_ROWS = 4096;

/** The server waits this many seconds for a slow reader. */
const WRITE_TIMEOUT = 3600;

const SETTINGS = Object.entries({
  time_zone: "'+00:00'",
  sql_mode: "'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'",
  max_sort_length: 2048,
  net_write_timeout: WRITE_TIMEOUT,
  autocommit: 1,
});
const APPLY = `SET ${SETTINGS.map(([name, value]) => `@quern_${name} = @@${name}, ${name} = ${value}`)}`;
const RESTORE = `SET ${SETTINGS.map(([name]) => `${name} = @quern_${name}`)}`;

async function clientOf(server: string | MysqlPool): Promise<Client | PoolConnection> {
  if (typeof server === 'string') {
    const mysql = requireLibrary<typeof import('mysql2')>('mysql2');
    return mysql.createConnection(server);
  }
  const pool = ('pool' in server ? server.pool : server) as Pool;
  return new Promise((resolve, reject) => {
    pool.getConnection((error, client) => (error ? reject(error) : resolve(client)));
  });
}

export async function connect(server: string | MysqlPool): Promise<Connection> {
  const client = await clientOf(server);
  let lost: Error | undefined;
  let streaming: Readable | undefined;
  let isReleased = false;
  // A stream hears nothing of its connection's end, and would wait for ever.
  const onError = (error: Error): void => {
    lost ??= error;
    streaming?.destroy(error);
  };
  client.on('error', onError);

  const run = (text: string, values: readonly unknown[] = []): Promise<Rows> =>
    new Promise((resolve, reject) => {
      if (lost) throw lost;
      const statement = { sql: text, rowsAsArray: true };
      const settle = (error: Error | null, rows: unknown): void => {
        if (values.length > 0 && !error) client.unprepare(statement as never);
        if (error) reject(error);
        else resolve(rows as Rows);
      };
      if (values.length === 0) client.query(statement, settle);
      else client.execute(statement, values as never, settle);
    });

  function interrupt(): void {
    if (isReleased) return;
    isReleased = true;
    onError(new Error('The connection is closed.'));
    client.destroy();
    // The library only half closes its socket, which a server that is still sending would keep open.
    (client as unknown as { stream: Readable }).stream.destroy();
  }

  await run(APPLY).catch((error: unknown) => {
    interrupt();
    throw error;
  });
  return {
    run,
    interrupt,
    async *stream(text, values) {
      if (lost) throw lost;
      const statement = { sql: text, rowsAsArray: true };
      const rows = client.execute(statement, values as never).stream({ highWaterMark: PAGE_ROWS });
      streaming = rows;
      let page: unknown[][] = [];
      for await (const row of rows) {
        if (page.push(row) < PAGE_ROWS) continue;
        yield page;
        page = [];
      }
      if (lost) throw lost;
      streaming = undefined;
      client.unprepare(statement as never);
      yield page;
    },
    async close() {
      if (isReleased || streaming || !(await run(RESTORE).catch(() => false))) return interrupt();
      isReleased = true;
      if (typeof server === 'string') return new Promise((resolve) => client.end(() => resolve()));
      client.off('error', onError);
      (client as PoolConnection).release();
    },
  };
}
