import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createConnection } from 'mysql2/promise';
import { findProgram, freePort, type Server, ServerHome } from './server.ts';

export const MARIADBD = findProgram('mariadbd', ['/usr/sbin']);

export async function runOnMariadb(url: string, text: string): Promise<unknown[]> {
  const client = await createConnection({ uri: url, multipleStatements: true });
  const [rows] = await client.query(text).finally(() => client.end());
  return rows as unknown[];
}

/** Its time zone is unusual and its mode lax, so that nothing can rely on them. */
export async function startMariadb(password: string): Promise<Server> {
  const [home, port] = [new ServerHome(), await freePort()];
  const at = (name: string): string => join(home.folder, name);
  const storage = [
    '--no-defaults',
    `--datadir=${at('data')}`,
    '--innodb-log-file-size=8M',
    '--innodb-flush-method=nosync',
  ];
  home.prepare(String(findProgram('mariadb-install-db')), [...storage, '--skip-test-db', '--skip-name-resolve']);
  const setUp = `CREATE DATABASE shop CHARACTER SET utf8mb4;
    GRANT ALL ON *.* TO quern@'127.0.0.1' IDENTIFIED BY '${password}';\n`;
  writeFileSync(at('init.sql'), setUp);
  const url = `mysql://quern:${password}@127.0.0.1:${port}/shop`;
  const network = ['--bind-address=127.0.0.1', `--port=${port}`, `--socket=${at('socket')}`, '--skip-name-resolve'];
  const args = [...storage, ...network, `--init-file=${at('init.sql')}`, '--default-time-zone=+05:45', '--sql-mode='];
  await home.start(String(MARIADBD), args, () => runOnMariadb(url, 'SELECT 1'));
  return { url, stop: () => home.stop('SIGKILL') };
}
