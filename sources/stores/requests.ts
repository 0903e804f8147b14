/** What S3 and plain HTTP share: retries, and range reads that notice a changed file. */
import { setTimeout } from 'node:timers/promises';
import { messageOf, QuernError } from '../../core/connector/index.ts';
import { type DataFile, IMMUTABLE } from '../files/data-file.ts';
import { fileChanged } from '../files/errors.ts';
import { requestFailed } from './errors.ts';

const ATTEMPTS = 5;
const FIRST_DELAY = 50;
const LONGEST_DELAY = 20_000;
/** S3 answers 409 while another conditional write of the key is under way. */
const PASSING_STATUSES = [408, 409, 429, 500, 502, 503, 504];

export interface Exchange<T> {
  /** For errors to name. */
  readonly path: string;
  readonly signal?: AbortSignal | undefined;
  send(signal: AbortSignal): Promise<Response>;
  /** A `QuernError` from here is final. Any other, as from a body that breaks off, leads to another attempt. */
  receive(response: Response, attempt: number): Promise<T>;
}

export const statusOf = ({ status, statusText }: Response): string =>
  `the server answered ${status} ${statusText}`.trim();

/** Fetch's own messages may quote the URL or a header, so a code is preferred. */
function reasonOf(error: unknown): string {
  const { cause } = error as { cause?: { code?: string; message?: string } };
  return cause ? `the connection failed (${cause.code ?? cause.message})` : messageOf(error);
}

export async function withRetries<T>({ path, signal, send, receive }: Exchange<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    signal?.throwIfAborted();
    const ending = new AbortController();
    const end = (): void => ending.abort();
    signal?.addEventListener('abort', end);
    let delay = FIRST_DELAY * 2 ** attempt * (0.5 + Math.random() / 2);
    try {
      const response = await send(ending.signal);
      if (!PASSING_STATUSES.includes(response.status)) return await receive(response, attempt);
      delay = Math.max(delay, 1000 * Number(response.headers.get('retry-after')) || 0);
      throw new Error(statusOf(response));
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof QuernError) throw error;
      if (attempt === ATTEMPTS) throw requestFailed({ path, reason: `${reasonOf(error)}, in ${ATTEMPTS} attempts` });
    } finally {
      signal?.removeEventListener('abort', end);
      // Lets go of a body that was not read.
      end();
    }
    await setTimeout(Math.min(delay, LONGEST_DELAY), undefined, signal && { signal });
  }
}

export const versionIn = ({ headers }: Response): string | undefined =>
  headers.get('etag')?.replaceAll('"', '') ?? headers.get('last-modified') ?? undefined;

export const isEncoded = ({ headers }: Response): boolean =>
  (headers.get('content-encoding') ?? 'identity') !== 'identity';

export const rangeHeader = (position: number, size: number): Record<string, string> => ({
  range: `bytes=${position}-${position + size - 1}`,
});

/** Takes the answer to a range request, unless it is from another version of the file. */
export async function receiveRange(
  response: Response,
  { path, size, version }: DataFile,
  target: Uint8Array,
  position: number,
): Promise<void> {
  if ([404, 410, 416].includes(response.status)) throw fileChanged({ path });
  if (!response.ok) throw requestFailed({ path, reason: statusOf(response) });
  if (version !== IMMUTABLE && versionIn(response) !== version) throw fileChanged({ path });
  const given = response.headers.get('content-range') ?? `bytes 0-${size - 1}/${size}`;
  if (!given.endsWith(`/${size}`)) throw fileChanged({ path });
  if (given !== `bytes ${position}-${position + target.length - 1}/${size}` || isEncoded(response)) {
    throw requestFailed({ path, reason: 'the server did not send the range of stored bytes that was asked for' });
  }
  let done = 0;
  for await (const piece of response.body ?? []) {
    target.set(piece, done);
    done += piece.length;
  }
  if (done < target.length) throw new Error(`the answer ended after ${done} of ${target.length} bytes`);
}
