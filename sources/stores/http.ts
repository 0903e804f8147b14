import { randomUUID } from 'node:crypto';
import { unescape as percentDecode } from 'node:querystring';
import { invalidArgument, limitExceeded } from '../../core/connector/index.ts';
import type { DataFile } from '../files/data-file.ts';
import { readOnlyStore, requestFailed } from './errors.ts';
import { publicPath } from './locations.ts';
import { isEncoded, rangeHeader, receiveRange, statusOf, versionIn, withRetries } from './requests.ts';
import type { Store } from './store.ts';

const MAX_DOWNLOAD_SIZE = 2 ** 30;

/** Fetch takes a user and password only as a header, which it drops when it is sent on to another site. */
function get(address: string, headers: Record<string, string>, signal: AbortSignal): Promise<Response> {
  const url = new URL(address);
  const login = Buffer.from(percentDecode(`${url.username}:${url.password}`)).toString('base64');
  const sent = url.username || url.password ? { ...headers, authorization: `Basic ${login}` } : headers;
  [url.username, url.password] = ['', ''];
  return fetch(url, { headers: sent, signal });
}

const rangeReader =
  (address: string, file: DataFile): NonNullable<DataFile['readHere']> =>
  (target, position, signal) =>
    withRetries({
      path: file.path,
      signal,
      send: (ending) => get(address, rangeHeader(position, target.length), ending),
      receive: (response) => receiveRange(response, file, target, position),
    });

async function download(path: string, response: Response): Promise<DataFile> {
  if (response.status !== 200) throw requestFailed({ path, reason: statusOf(response) });
  const pieces: Uint8Array[] = [];
  let size = 0;
  for await (const piece of response.body ?? []) {
    pieces.push(piece);
    size += piece.length;
    if (size > MAX_DOWNLOAD_SIZE) {
      throw limitExceeded({ what: `The size of '${path}', which is not served in ranges,`, limit: MAX_DOWNLOAD_SIZE });
    }
  }
  return inMemory(path, Buffer.concat(pieces));
}

const inMemory = (path: string, contents: Buffer): DataFile => ({
  path,
  size: contents.length,
  version: randomUUID(),
  readHere: async (target, position) => target.set(contents.subarray(position, position + target.length)),
});

/** Asks for the first byte, since a signed URL does not allow HEAD. Without ranges and versions, the file is fetched whole. */
async function stat(address: string, signal?: AbortSignal): Promise<DataFile | undefined> {
  const path = publicPath(address);
  if (!URL.canParse(address)) throw invalidArgument({ detail: 'The address of a file is not a valid URL' });
  return withRetries({
    path,
    signal,
    send: (ending) => get(address, rangeHeader(0, 1), ending),
    async receive(response) {
      if ([404, 410].includes(response.status)) return undefined;
      if (![206, 416].includes(response.status)) return download(path, response);
      const size = Number(response.headers.get('content-range')?.split('/')[1]);
      const version = versionIn(response);
      if (size > 0 && version !== undefined && !isEncoded(response)) {
        const file = { path, size, version };
        return address === path ? file : { ...file, readHere: rangeReader(address, file) };
      }
      const send = (ending: AbortSignal): Promise<Response> => get(address, {}, ending);
      return withRetries({ path, signal, send, receive: (whole) => download(path, whole) });
    },
  });
}

const refuse = (path: string): Promise<never> => Promise.reject(readOnlyStore({ path: publicPath(path) }));

/** The web has no folders, and is not written to. */
export const httpStore: Store = {
  stat,
  list: async () => [],
  async read(file, target, position, signal) {
    if (target.length > 0) await (file.readHere ?? rangeReader(file.path, file))(target, position, signal);
  },
  put: refuse,
  putIfAbsent: refuse,
  delete: refuse,
};
