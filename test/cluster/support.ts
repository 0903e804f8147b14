import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { type PoolEvent, Quern, type QuernOptions } from 'quern';
import { filter, firstValueFrom } from 'rxjs';
import { LocalPool, type WorkerProcess } from '../support/servers/pool.ts';
import { REDIS_SERVER } from '../support/servers/redis.ts';
import { isAvailable } from '../support/servers/server.ts';
import { SCRIPTED_MODULE } from './scripted.ts';

export const describeWithRedis = isAvailable(REDIS_SERVER, 'redis-server', 'apt-get install redis-server')
  ? describe
  : describe.skip;

export const LOAD = ['--load', SCRIPTED_MODULE];

type EventOf<Kind> = PoolEvent & { kind: Kind };

/** A Quern on a pool, with all that it has seen happen. */
export class Driver {
  readonly quern: Quern;
  events: PoolEvent[] = [];

  constructor(options: QuernOptions) {
    this.quern = new Quern({ threads: 1, ...options, pool: { taskRows: 10, ...options.pool } });
    this.quern.poolEvents.subscribe((event) => this.events.push(event));
  }

  rows(sql: string, signal?: AbortSignal): Promise<unknown[][]> {
    return this.quern.sql(sql).collect({ rowMode: 'array', signal });
  }

  seen<Kind extends PoolEvent['kind']>(kind: Kind): EventOf<Kind>[] {
    return this.events.filter((event): event is EventOf<Kind> => event.kind === kind);
  }

  next<Kind extends PoolEvent['kind']>(
    kind: Kind,
    test: (event: EventOf<Kind>) => boolean = () => true,
  ): Promise<EventOf<Kind>> {
    const isWanted = (event: PoolEvent): event is EventOf<Kind> => event.kind === kind && test(event as EventOf<Kind>);
    return firstValueFrom(this.quern.poolEvents.pipe(filter(isWanted)));
  }
}

/** A pool and a folder for the tests of a block. Workers that a test kills are replaced before the next. */
export function usePool(
  size: number,
  { password, args = () => LOAD }: { password?: string; args?: (index: number) => string[] } = {},
) {
  const drivers: Driver[] = [];
  let started = 0;
  const context = {
    pool: undefined as unknown as LocalPool,
    folder: '',
    driver(options: QuernOptions = {}): Driver {
      drivers.push(new Driver({ cluster: context.pool.url, ...options }));
      return drivers[drivers.length - 1];
    },
  };
  const addWorker = (): Promise<WorkerProcess> => context.pool.addWorker(args(started++));
  beforeAll(async () => {
    context.folder = realpathSync(mkdtempSync(join(tmpdir(), 'quern-')));
    context.pool = await LocalPool.start(0, [], password);
  });
  beforeEach(() => Promise.all(Array.from({ length: size - context.pool.workers.length }, addWorker)));
  afterEach(() => Promise.all(drivers.splice(0).map(({ quern }) => quern.close())));
  afterAll(async () => {
    await context.pool.stop();
    rmSync(context.folder, { recursive: true });
  });
  return context;
}

/** Waits until `check` stops throwing. */
export async function eventually(check: () => unknown): Promise<void> {
  for (const deadline = Date.now() + 15_000; ; await setTimeout(50)) {
    try {
      await check();
      return;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
