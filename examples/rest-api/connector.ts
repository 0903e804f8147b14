/** A connector for the paged API of server.ts, with pushdown, lookups and retries. */
import { CONTRACT_VERSION, defineFormat, type RowFilter, type RowTable, retryable } from 'quern/connector';
import { z } from 'zod';

const Ticket = z.object({ id: z.int32(), status: z.string().nullable(), hours: z.int32().nullable() });

/** A reply without `next` is refused, and never taken for the last page. */
const Page = z.object({ items: z.array(z.looseObject({})), next: z.string().nullable() });

const PARAMETERS: Record<string, string> = { 'id =': 'ids', 'status =': 'status', 'hours >=': 'minHours' };

/** The parameter that has the server apply a filter, if there is one. */
function parameterFor(filter: RowFilter): [name: string, value: string] | undefined {
  if (filter.kind === 'in' && filter.column === 'id') return ['ids', filter.values.join()];
  if (filter.kind !== 'compare') return undefined;
  const name = PARAMETERS[`${filter.column} ${filter.op}`];
  return name ? [name, String(filter.value)] : undefined;
}

async function fetchPage(url: URL, signal: AbortSignal): Promise<z.output<typeof Page>> {
  const lost = (cause: unknown): never => {
    throw retryable(new Error('the connection was lost', { cause }), 20);
  };
  const response = await fetch(url, { signal }).catch(lost);
  const body = await response.text().catch(lost);
  if (response.ok) return Page.parse(JSON.parse(body));
  if (response.status === 410) throw new Error('its page token has expired');
  const error = new Error(`the server answered ${response.status}`);
  const seconds = Number(response.headers.get('retry-after') ?? 1);
  throw response.status === 429 || response.status >= 500 ? retryable(error, 1000 * seconds) : error;
}

export const tickets = (base: string, pageSize = 100): RowTable<unknown, typeof Ticket> => ({
  name: 'the tickets API',
  contract: CONTRACT_VERSION,
  schema: Ticket,
  pushdown(filter) {
    const [name] = parameterFor(filter) ?? [];
    // The server ignores the letter case of a status, so Quern must look again at what comes back.
    return name === undefined ? 'unsupported' : name === 'status' ? 'inexact' : 'exact';
  },
  lookups: [{ column: 'id', batchSize: 50 }],
  async *rows({ columns, filters, limit = pageSize, cursor, checkpoint, signal }) {
    const url = new URL('/tickets', base);
    url.search = String(
      new URLSearchParams([
        ['fields', columns.join()],
        ['size', String(Math.min(limit, pageSize))],
        ...filters.map(parameterFor).filter((parameter) => parameter !== undefined),
      ]),
    );
    for (let token = cursor; ; checkpoint(token)) {
      if (token !== undefined) url.searchParams.set('page', String(token));
      const { items, next } = await fetchPage(url, signal);
      yield items;
      if (next === null) return;
      token = next;
    }
  },
});

export const ticketsFormat = defineFormat({
  options: z.object({ url: z.url(), pageSize: z.coerce.number().int().min(1).default(100) }),
  read: ({ options }) => tickets(options.url, options.pageSize),
});
