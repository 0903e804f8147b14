import type { SqlStatement } from '../../catalyst/index.ts';
import { type Batch, columnOf, type Schema, type Value } from '../../core/connector/index.ts';
import type { Connection, Driver, Rows } from './driver.ts';
import { failureOf } from './errors.ts';
import { cellReader } from './values.ts';

export interface Reading {
  readonly source: string;
  readonly schema: Schema;
  /** Together they give the rows. Several run at once, in one snapshot. */
  readonly statements: readonly SqlStatement[];
  readonly signal: AbortSignal;
}

/** Pages as they arrive. Each stream has one request under way, so the server works while the engine does. */
async function* interleave(streams: readonly AsyncIterator<Rows>[]): AsyncGenerator<Rows> {
  type Arrival = [AsyncIterator<Rows>, IteratorResult<Rows>];
  const pending = new Map<AsyncIterator<Rows>, Promise<Arrival>>();
  const request = (stream: AsyncIterator<Rows>): void => {
    const arrival = stream.next().then((result): Arrival => [stream, result]);
    // A failure is raised by the next race, if there is one.
    arrival.catch(() => {});
    pending.set(stream, arrival);
  };
  streams.forEach(request);
  try {
    while (pending.size > 0) {
      const [stream, result] = await Promise.race(pending.values());
      pending.delete(stream);
      if (result.done) continue;
      request(stream);
      yield result.value;
    }
  } finally {
    for (const stream of pending.keys()) stream.return?.().catch(() => {});
  }
}

/** Holds its connections from the first batch to the last, and no longer. */
export async function* read(driver: Driver, { source, schema, statements, signal }: Reading): AsyncGenerator<Batch> {
  const readers = schema.map((field) => cellReader(source, field));
  const connections: Connection[] = [];
  const interrupt = (): void => {
    for (const connection of connections) connection.interrupt();
  };
  signal.addEventListener('abort', interrupt);
  try {
    connections.push(await driver.connect('read'));
    const follow = statements.length > 1 ? await driver.shareSnapshot?.(connections[0]) : undefined;
    while (follow && connections.length < statements.length) connections.push(await follow());
    signal.throwIfAborted();
    const streams = statements.map(({ text, parameters }, i) =>
      connections[i].stream(text, parameters.map(driver.encode))[Symbol.asyncIterator](),
    );
    for await (const rows of interleave(streams)) {
      signal.throwIfAborted();
      const valuesAt = (i: number): Value[] => rows.map((row) => readers[i](row[i]));
      if (rows.length > 0) yield { rowCount: rows.length, column: (i) => columnOf(schema[i].type, valuesAt(i)) };
    }
  } catch (error) {
    signal.throwIfAborted();
    throw failureOf(driver, `Reading ${source}`, error);
  } finally {
    signal.removeEventListener('abort', interrupt);
    await Promise.all(connections.map((connection) => connection.close()));
  }
}
