import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import pg from 'pg';
import { findProgram, freePort, type Server, ServerHome } from './server.ts';

const DEBIAN_FOLDER = '/usr/lib/postgresql';
const versions = existsSync(DEBIAN_FOLDER) ? readdirSync(DEBIAN_FOLDER) : [];

export const INITDB = findProgram(
  'initdb',
  versions.map((version) => join(DEBIAN_FOLDER, version, 'bin')),
);

export async function runOnPostgres(url: string, text: string): Promise<unknown[]> {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

/** Its time zone and its style of dates are unusual, so that nothing can rely on them. */
export async function startPostgres(password: string): Promise<Server> {
  const [home, port, initdb] = [new ServerHome(), await freePort(), String(INITDB)];
  writeFileSync(join(home.folder, 'password'), password);
  home.prepare(initdb, '-D data -U quern -A password --pwfile=password -E UTF8 --no-locale --no-sync'.split(' '));
  const url = `postgres://quern:${password}@127.0.0.1:${port}/postgres`;
  const settings = [
    'listen_addresses=127.0.0.1',
    'unix_socket_directories=',
    'fsync=off',
    'TimeZone=Asia/Kathmandu',
    'DateStyle=German',
  ];
  const args = ['-D', 'data', '-p', String(port), ...settings.flatMap((setting) => ['-c', setting])];
  await home.start(join(dirname(initdb), 'postgres'), args, () => runOnPostgres(url, 'SELECT 1'));
  return { url, stop: () => home.stop('SIGQUIT') };
}
