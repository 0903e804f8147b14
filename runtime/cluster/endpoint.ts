import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { type AddressInfo, isIPv6 } from 'node:net';
import { hostname } from 'node:os';
import { pipeline } from 'node:stream/promises';
import { deserialize, serialize } from 'node:v8';
import { crc32 } from 'node:zlib';
import { limitExceeded, messageOf } from '../../core/errors.ts';
import { cannotListen } from './errors.ts';
import type { NetworkOptions } from './options.ts';
import { parseMessage, type Route } from './protocol.ts';

const MAX_MESSAGE_BYTES = 256 << 20;
const DEFAULT_SILENCE = 10_000;

/** Servers keep an idle connection for longer than clients, so that none is closed just as it is reused. */
const CLIENT_KEEP_ALIVE = 30_000;
const SERVER_KEEP_ALIVE = 60_000;

const UNKNOWN_TOKEN = 401;

/** The peer knows no such query or attempt, as when it is over. */
export class UnknownToken extends Error {}

export const errorCodeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

export interface Peer {
  readonly address: string;
  readonly token: string;
}

interface CallOptions {
  readonly signal?: AbortSignal | undefined;
  /** The milliseconds without a byte after which the call fails. */
  readonly silence?: number;
}

type Handler = (token: string, request: http.IncomingMessage, response: http.ServerResponse) => Promise<void>;

const CHECKSUM_SIZE = 4;

function encode(message: unknown): Buffer {
  const bytes = serialize(message);
  const checksum = Buffer.alloc(CHECKSUM_SIZE);
  checksum.writeUInt32LE(crc32(bytes));
  return Buffer.concat([bytes, checksum]);
}

function decode(encoded: Buffer): unknown {
  const bytes = encoded.subarray(0, -CHECKSUM_SIZE);
  if (bytes.length === 0 || crc32(bytes) !== encoded.readUInt32LE(bytes.length))
    throw new Error('a message does not match its checksum');
  return deserialize(bytes);
}

async function readAll(message: http.IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of message) {
    size += chunk.length;
    if (size > MAX_MESSAGE_BYTES) throw limitExceeded({ what: 'The size of a message', limit: MAX_MESSAGE_BYTES });
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function advertised({ host = '127.0.0.1', advertise }: NetworkOptions, port: number): string {
  const name = advertise ?? (host === '0.0.0.0' || host === '::' ? hostname() : host);
  if (isIPv6(name)) return `[${name}]:${port}`;
  return /:\d+$/.test(name) ? name : `${name}:${port}`;
}

/** One process's end of the pool's direct connections. It never keeps the process alive while idle. */
export class Endpoint {
  address = '';
  private readonly handlers = new Map<string, Handler>();
  private readonly server: http.Server | https.Server;
  private readonly agent: http.Agent;

  constructor(private readonly options: NetworkOptions) {
    const { tls } = options;
    const reuse = { keepAlive: true, timeout: CLIENT_KEEP_ALIVE };
    this.agent = tls ? new https.Agent({ ...reuse, ca: tls.ca }) : new http.Agent(reuse);
    this.server = tls ? https.createServer(tls) : http.createServer();
    this.server.keepAliveTimeout = SERVER_KEEP_ALIVE;
    this.server.on('request', (request, response) => this.answer(request, response));
    this.server.on('connection', (socket) => socket.unref()).unref();
  }

  async listen(): Promise<void> {
    const { host = '127.0.0.1', port = 0, tls } = this.options;
    await once(this.server.listen(port, host), 'listening').catch((cause) => {
      throw cannotListen({ host, reason: messageOf(cause) }, { cause });
    });
    this.address = `${tls ? 'https' : 'http'}://${advertised(this.options, (this.server.address() as AddressInfo).port)}`;
  }

  /** `find` gives what a token is for. Nothing of a request is read unless it finds something. */
  serve<Subject, Request, Response>(
    route: Route<Request, Response>,
    find: (token: string) => Subject | undefined,
    respond: (subject: Subject, request: Request) => Response | Promise<Response>,
  ): void {
    this.handle(route, find, async (subject, request, response) => {
      response.end(encode(await respond(subject, request)));
    });
  }

  serveStream<Subject, Request>(
    route: Route<Request, never>,
    find: (token: string) => Subject | undefined,
    respond: (subject: Subject, request: Request) => AsyncIterable<Uint8Array>,
  ): void {
    this.handle(route, find, (subject, request, response) => pipeline(respond(subject, request), response));
  }

  async call<Request, Response>(
    peer: Peer,
    route: Route<Request, Response>,
    message: Request,
    options?: CallOptions,
  ): Promise<Response> {
    const answer = await readAll(await this.open(peer, route, message, options));
    return parseMessage(route.name, route.response, decode(answer));
  }

  /** The answer, as a stream. */
  async open<Request>(
    { address, token }: Peer,
    route: Route<Request, unknown>,
    message: Request,
    { signal, silence = DEFAULT_SILENCE }: CallOptions = {},
  ): Promise<http.IncomingMessage> {
    const { tls } = this.options;
    if (address.startsWith('https:') !== Boolean(tls)) throw new Error(`only one of it and this process uses TLS`);
    const body = encode(message);
    const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
      const headers = { authorization: `Bearer ${token}` };
      const settings = { method: 'POST', agent: this.agent, headers, signal, timeout: silence };
      const request = (tls ? https : http).request(`${address}/${route.name}`, settings, resolve);
      request.on('timeout', () => request.destroy(new Error(`it was silent for ${silence} ms`)));
      request.on('error', reject).end(body);
    });
    if (response.statusCode === 200) return response;
    const reason = (await readAll(response)).toString();
    throw response.statusCode === UNKNOWN_TOKEN ? new UnknownToken(reason) : new Error(reason);
  }

  close(): void {
    this.server.close();
    this.server.closeAllConnections();
    this.agent.destroy();
  }

  private handle<Subject, Request>(
    route: Route<Request, unknown>,
    find: (token: string) => Subject | undefined,
    respond: (subject: Subject, request: Request, response: http.ServerResponse) => Promise<void>,
  ): void {
    this.handlers.set(`/${route.name}`, async (token, request, response) => {
      const subject = find(token);
      if (subject === undefined) throw new UnknownToken('it knows no such query');
      await respond(subject, parseMessage(route.name, route.request, decode(await readAll(request))), response);
    });
  }

  private async answer(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    try {
      const handler = this.handlers.get(request.url ?? '');
      if (!handler) throw new Error('it has no such route');
      await handler(request.headers.authorization?.replace(/^Bearer /, '') ?? '', request, response);
    } catch (error) {
      if (response.headersSent) response.destroy();
      else response.writeHead(error instanceof UnknownToken ? UNKNOWN_TOKEN : 400).end(messageOf(error));
    }
  }
}
