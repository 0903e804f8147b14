/** Redis hashes as a table: a row for each key that has a prefix, and a column for each field. */
import type { Redis } from 'ioredis';
import {
  invalidArgument,
  isIntegral,
  quoteName,
  type RowContext,
  type RowFilter,
  type RowTable,
  type SchemaLike,
  uniqueBy,
} from '../../core/connector/index.ts';
import { failureOf, identify } from '../database/errors.ts';
import { fieldValue, idValue, utf8 } from './values.ts';

export interface RedisHashOptions<Columns extends SchemaLike = SchemaLike> {
  /** What the names of the hashes start with, as in `'user:'`. */
  readonly prefix: string;
  /** The column, of text or integers, that holds the rest of a hash's name. */
  readonly key: string;
  readonly schema: Columns;
}

const KEYS_PER_REQUEST = 1000;

/** The only keys that `filter` lets through, if it lists them. */
function keysIn(filter: RowFilter, key: string): readonly unknown[] | undefined {
  if (filter.kind === 'in' && filter.column === key) return filter.values;
  return filter.kind === 'compare' && filter.op === '=' && filter.column === key ? [filter.value] : undefined;
}

async function* listedIds([first, ...others]: readonly (readonly unknown[])[]): AsyncGenerator<string[]> {
  const required = others.map((keys) => new Set(keys.map(String)));
  const ids = uniqueBy(first.map(String), String).filter((id) => required.every((keys) => keys.has(id)));
  for (let start = 0; start < ids.length; start += KEYS_PER_REQUEST) yield ids.slice(start, start + KEYS_PER_REQUEST);
}

async function* allIds(client: Redis, prefix: string): AsyncGenerator<string[]> {
  const pattern = `${prefix.replace(/[\\*?[\]]/g, '\\$&')}*`;
  // SCAN may give a key more than once.
  const seen = new Set<string>();
  let cursor = '0';
  do {
    const [next, names] = await client.scanBuffer(cursor, 'MATCH', pattern, 'COUNT', KEYS_PER_REQUEST);
    cursor = String(next);
    yield names.map((name) => utf8.decode(name).slice(prefix.length)).filter((id) => seen.size < seen.add(id).size);
  } while (cursor !== '0');
}

async function* hashRows(
  client: Redis,
  { prefix, key }: RedisHashOptions,
  { schema, columns, filters }: RowContext,
): AsyncGenerator<object[]> {
  const keyType = schema.find(({ name }) => name === key)?.type;
  if (!keyType || !(keyType.kind === 'string' || isIntegral(keyType)))
    throw invalidArgument({ detail: `The key ${quoteName(key)} must be a column of text or integers in the schema` });
  const fields = schema.filter(({ name }) => name !== key && columns.includes(name));
  // HMGET needs at least one field.
  const names = [...fields.map(({ name }) => name), key];
  const lists = filters.map((filter) => keysIn(filter, key) ?? []);
  for await (const ids of lists.length > 0 ? listedIds(lists) : allIds(client, prefix)) {
    // In one transaction, so that a hash cannot go between the two commands.
    const transaction = client.multi();
    for (const id of ids) transaction.type(prefix + id).hmgetBuffer(prefix + id, ...names);
    const replies = (await transaction.exec()) ?? [];
    yield ids.flatMap((id, i) => {
      const [[typeError, type], [readError, cells]] = replies.slice(2 * i, 2 * i + 2);
      if (typeError || (type === 'hash' && readError)) throw typeError ?? readError;
      if (type !== 'hash') return [];
      const entries = fields.map((field, j) => [field.name, fieldValue(prefix + id, field, (cells as Buffer[])[j])]);
      return Object.fromEntries([[key, idValue(prefix, id, keyType)], ...entries]);
    });
  }
}

/** A table for `quern.from`. It connects for each scan, and holds no connection in between. */
export function redisHashes<Columns extends SchemaLike>(
  url: string,
  options: RedisHashOptions<Columns>,
): RowTable<unknown, Columns> {
  const server = identify('redis', url);
  const name = `${server.label}.${options.prefix}*`;
  return {
    name,
    schema: options.schema,
    pushdown: (filter) => (keysIn(filter, options.key) ? 'exact' : 'unsupported'),
    lookups: [{ column: options.key, batchSize: 10 * KEYS_PER_REQUEST }],
    async *rows(context) {
      const { Redis } = await import('ioredis');
      // It must not reconnect: a server that has restarted would take SCAN's cursor, and skip keys.
      const client = new Redis(url, { lazyConnect: true, retryStrategy: () => null });
      const disconnect = (): void => client.disconnect();
      let fault: unknown;
      client.on('error', (error) => {
        fault ??= error;
      });
      context.signal.addEventListener('abort', disconnect);
      try {
        await client.connect();
        // After a failed SELECT the client would go on, in another database.
        if (fault) throw fault;
        yield* hashRows(client, options, context);
      } catch (error) {
        context.signal.throwIfAborted();
        throw failureOf(server, `Reading ${name}`, fault ?? error);
      } finally {
        context.signal.removeEventListener('abort', disconnect);
        if (client.status !== 'end') disconnect();
      }
    },
  };
}
