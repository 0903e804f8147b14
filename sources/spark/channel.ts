/** Calls to a Spark Connect server over gRPC. */
import type { ServiceError } from '@grpc/grpc-js';
import { requireLibrary } from '../../core/connector/index.ts';
import type { Address } from './address.ts';
import { PROTOCOL, type Responses } from './messages.ts';

const SERVICE = '/spark.connect.SparkConnectService';

/** Notices a server that has vanished during a long query. Spark's server refuses pings that come more often. */
const KEEPALIVE_TIME = 5 * 60_000;

export interface Channel {
  call<Method extends keyof Responses>(
    method: Method,
    request: object,
    signal?: AbortSignal,
  ): AsyncGenerator<Responses[Method]>;
}

export const reasonOf = (error: unknown): string | undefined => (error as Partial<ServiceError> | undefined)?.details;

/** It connects when it is first used, and keeps the process alive only during a call. */
export function openChannel({ endpoint, isLoopback, usesTls, token, headers }: Address): Channel {
  const { Client, credentials, Metadata } = requireLibrary<typeof import('@grpc/grpc-js')>('@grpc/grpc-js');
  const { root } = requireLibrary<typeof import('protobufjs')>('protobufjs').parse(PROTOCOL, { keepCase: true });
  const client = new Client(`dns:${endpoint}`, usesTls ? credentials.createSsl() : credentials.createInsecure(), {
    'grpc.max_receive_message_length': -1,
    'grpc.keepalive_time_ms': KEEPALIVE_TIME,
    'grpc.max_reconnect_backoff_ms': 1000,
    'grpc.enable_http_proxy': Number(!isLoopback),
  });
  const metadata = new Metadata();
  for (const [name, value] of Object.entries(headers)) metadata.set(name, value);
  if (token !== undefined) metadata.set('authorization', `Bearer ${token}`);
  return {
    // On the wire, a call with one response is a stream of one.
    async *call(method, request, signal) {
      signal?.throwIfAborted();
      const [requests, responses] = ['Request', 'Response'].map((kind) => root.lookupType(`${method}${kind}`));
      const stream = client.makeServerStreamRequest(
        `${SERVICE}/${method}`,
        (message: object) => Buffer.from(requests.encode(message).finish()),
        (bytes) => responses.toObject(responses.decode(bytes)),
        request,
        metadata,
      );
      const cancel = (): void => stream.cancel();
      // Cancelling is reported as an error, by when there may be no reader.
      stream.on('error', () => {});
      signal?.addEventListener('abort', cancel);
      try {
        yield* stream;
      } finally {
        signal?.removeEventListener('abort', cancel);
        cancel();
      }
    },
  };
}
