import type { Client, PoolClient } from 'pg';
import { requireLibrary } from '../../core/connector/index.ts';
import type { Connection, Rows } from '../database/driver.ts';

/** A `Pool` of the package pg. */
export interface PostgresPool {
  connect(): Promise<unknown>;
}

const PAGE_ROWS = 8192;
const CONNECT_TIMEOUT = 30_000;

/** Whatever parsers the app has registered, cells stay text. */
const AS_TEXT = { getTypeParser: () => String } as never;

/** They last for the transaction, so a pool's connection goes back as it came. */
const SETTINGS = [
  "TimeZone = 'UTC'",
  "DateStyle = 'ISO, YMD'",
  'extra_float_digits = 3',
  "bytea_output = 'hex'",
  'cursor_tuple_fraction = 1',
]
  .map((setting) => `SET LOCAL ${setting}`)
  .join('; ');

async function clientOf(server: string | PostgresPool): Promise<Client | PoolClient> {
  if (typeof server !== 'string') return (await server.connect()) as PoolClient;
  const pg = requireLibrary<typeof import('pg')>('pg');
  const client = new pg.Client({ connectionString: server, connectionTimeoutMillis: CONNECT_TIMEOUT, keepAlive: true });
  await client.connect();
  return client;
}

/** A connection in an open transaction. One that reads sees a single snapshot: its own, or the one named. */
export async function connect(
  server: string | PostgresPool,
  purpose: 'read' | 'write',
  snapshot?: string,
): Promise<Connection> {
  const client = await clientOf(server);
  let lost: unknown;
  let running = 0;
  let isReleased = false;
  const onError = (error: unknown): void => {
    lost ??= error;
  };
  client.on('error', onError);

  async function run(text: string, values: readonly unknown[] = []): Promise<Rows> {
    if (lost || isReleased) throw lost ?? new Error('The connection is closed.');
    running++;
    try {
      return (await client.query({ text, values: [...values], rowMode: 'array', types: AS_TEXT })).rows;
    } finally {
      running--;
    }
  }

  async function release(isSound: boolean): Promise<void> {
    if (isReleased) return;
    isReleased = true;
    if (!('release' in client)) return client.end();
    if (isSound) client.off('error', onError);
    client.release(!isSound);
  }

  const connection: Connection = {
    // The transaction is open already.
    run: async (text, values) => (text === 'BEGIN' ? [] : run(text, values)),
    async *stream(text, values) {
      await run(`DECLARE quern NO SCROLL CURSOR FOR ${text}`, values);
      for (let count = PAGE_ROWS; count === PAGE_ROWS; ) {
        const rows = await run(`FETCH ${PAGE_ROWS} FROM quern`);
        count = rows.length;
        yield rows;
      }
    },
    close: async () => release(running === 0 && Boolean(await run('ROLLBACK').catch(() => false))),
    interrupt: () => void release(false),
  };
  const begin = purpose === 'read' ? 'BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY' : 'BEGIN';
  const adopt = snapshot === undefined ? '' : `SET TRANSACTION SNAPSHOT ${client.escapeLiteral(snapshot)};`;
  await run(`${begin}; ${adopt} ${SETTINGS}`).catch((error: unknown) => {
    connection.interrupt();
    throw error;
  });
  return connection;
}
