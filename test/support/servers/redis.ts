import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findProgram, freePort, type Server, ServerHome } from './server.ts';

export const REDIS_SERVER = findProgram('redis-server');

export interface RedisServer extends Server {
  /** Kills the server, and starts it again on the same port. */
  restart(options: { readonly keepsData: boolean }): Promise<void>;
}

export async function startRedis(password?: string, extraArgs: readonly string[] = []): Promise<RedisServer> {
  const [home, port] = [new ServerHome(), String(await freePort())];
  const args = ['--bind', '127.0.0.1', '--port', port, '--save', '', '--requirepass', password ?? '', ...extraArgs];
  const login = password ? ['-a', password] : [];
  const send = (command: string): Promise<unknown> =>
    promisify(execFile)('redis-cli', ['-e', '-h', '127.0.0.1', '-p', port, ...login, command]);
  const start = (): Promise<void> => home.start(String(REDIS_SERVER), args, () => send('DBSIZE'));
  await start();
  return {
    url: `redis://${password ? `:${encodeURIComponent(password)}@` : ''}127.0.0.1:${port}`,
    stop: () => home.stop('SIGKILL'),
    async restart({ keepsData }) {
      if (keepsData) await send('SAVE');
      else rmSync(join(home.folder, 'dump.rdb'), { force: true });
      await home.kill('SIGKILL');
      await start();
    },
  };
}
