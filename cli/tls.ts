import { readFileSync } from 'node:fs';
import { invalidArgument, messageOf } from '../core/errors.ts';
import type { TlsOptions } from '../runtime/cluster/options.ts';
import { unreadableFile } from '../sources/files/errors.ts';
import type { PoolCommandOptions } from './options.ts';

function readPem(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (cause) {
    throw unreadableFile({ path, reason: messageOf(cause) }, { cause });
  }
}

export function tlsOf({ tlsCa, tlsCert, tlsKey }: PoolCommandOptions): TlsOptions | undefined {
  if (!tlsCa && !tlsCert && !tlsKey) return undefined;
  if (!tlsCert || !tlsKey) throw invalidArgument({ detail: 'TLS needs both --tls-cert and --tls-key' });
  return { cert: readPem(tlsCert), key: readPem(tlsKey), ca: tlsCa === undefined ? undefined : readPem(tlsCa) };
}
