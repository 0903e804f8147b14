import { defineError, QuernError } from '../../core/errors.ts';

export const redisUnavailable = defineError(
  'REDIS_UNAVAILABLE',
  (p: { url: string; reason: string }) => `The pool's Redis at ${p.url} cannot be used: ${p.reason}.`,
);

export const noWorker = defineError(
  'NO_WORKER',
  (p: { url: string }) =>
    `Redis at ${p.url} answers, but no worker that can run the query is connected to it. Start one with \`quern worker --redis URL\`.`,
);

export const protocolMismatch = defineError(
  'PROTOCOL_MISMATCH',
  (p: { worker: string; workerProtocol: string; driver: string; driverProtocol: string }) =>
    `The worker ${p.worker} speaks protocol ${p.workerProtocol}, and the driver ${p.driver} speaks ${p.driverProtocol}. Run one version of Quern on both.`,
);

export const cannotListen = defineError(
  'CANNOT_LISTEN',
  (p: { host: string; reason: string }) => `The pool's connections cannot be accepted on ${p.host}: ${p.reason}.`,
);

export const invalidMessage = defineError(
  'INVALID_MESSAGE',
  (p: { kind: string; reason: string }) => `A '${p.kind}' message from the pool is malformed: ${p.reason}`,
);

export const taskLost = defineError(
  'TASK_LOST',
  (p: { worker: string; reason: string }) => `A task was lost on the worker ${p.worker}: ${p.reason}.`,
);

export const cacheLost = defineError(
  'CACHE_LOST',
  () => 'Cached rows were lost with a worker. Run the query again, which caches them anew.',
);

export interface UnavailableBlocks {
  readonly holder: string;
  /** The attempts that made them. */
  readonly attempts: readonly string[];
  /** Nothing listens at the address, or it does not answer, or it answers without sound blocks. */
  readonly fault: 'refused' | 'silent' | 'gone';
  readonly reason: string;
}

export const blocksUnavailable = defineError(
  'BLOCKS_UNAVAILABLE',
  (p: UnavailableBlocks) => `Rows cannot be fetched from ${p.holder}: ${p.reason}.`,
);

export const unavailableBlocksIn = (error: unknown): UnavailableBlocks | undefined =>
  error instanceof QuernError && error.code === 'BLOCKS_UNAVAILABLE' ? (error.params as UnavailableBlocks) : undefined;

/** Errors that may come of the machine or the moment. Any other would recur wherever the task ran. */
const TRANSIENT_CODES = new Set([
  'FAILED_READ_FILE.NO_HINT',
  'INVALID_MESSAGE',
  'MEMORY_LIMIT_EXCEEDED',
  'MODULE_NOT_LOADED',
  'QUERY_CANCELLED',
  'SOURCE_FAILED',
  'SPILL_FAILED',
  'STORE_REQUEST_FAILED',
  'TASK_LOST',
  'TASK_WRITE_FAILED',
  'THREAD_LOST',
]);

export const isTransient = ({ code }: QuernError): boolean => TRANSIENT_CODES.has(code);
