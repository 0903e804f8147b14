import type { TlsOptions } from './options.ts';
import { PROTOCOL } from './protocol.ts';
import {
  type AnyRecord,
  type DriverRecord,
  driverRecord,
  Registry,
  type WorkerRecord,
  workerRecord,
} from './registry.ts';

export interface PoolStatus {
  readonly workers: readonly WorkerRecord[];
  /** Those that are running a query. */
  readonly drivers: readonly DriverRecord[];
  /** Workers and drivers of other versions. */
  readonly strangers: readonly AnyRecord[];
}

export async function poolStatus(url: string, tls: TlsOptions | undefined): Promise<PoolStatus> {
  const registry = new Registry(url, tls);
  try {
    const [{ records: workers }, { records: drivers }] = await Promise.all([
      registry.list('workers'),
      registry.list('drivers'),
    ]);
    const isOurs = ({ protocol }: AnyRecord): boolean => protocol === PROTOCOL;
    return {
      workers: workers.filter(isOurs).flatMap((record) => workerRecord.safeParse(record).data ?? []),
      drivers: drivers.filter(isOurs).flatMap((record) => driverRecord.safeParse(record).data ?? []),
      strangers: [...workers, ...drivers].filter((record) => !isOurs(record)),
    };
  } finally {
    registry.close();
  }
}
