/** Takes in what a connector gives, whichever copy of the package it was written against. */
import { amended } from '../../core/connector/amend.ts';
import type { RowTable } from '../../core/connector/rows.ts';
import { CONTRACT_VERSION, type Source } from '../../core/connector/source.ts';
import type { Table, TableOpener } from '../../core/connector/table.ts';
import { defineError, invalidArgument } from '../../core/errors.ts';
import { sourceFailure } from '../../runtime/operators/source.ts';
import { tableOfRows } from './row-table.ts';

const wrongContract = defineError(
  'CONNECTOR_VERSION_MISMATCH',
  (p: { source: string; version: number }) =>
    `${p.source} is written for version ${p.version} of the connector contract, and this Quern has version ` +
    `${CONTRACT_VERSION}. Upgrade the older of the two.`,
);

const alreadyRead = defineError(
  'SOURCE_ALREADY_READ',
  (p: { source: string }) => `${p.source} can be read only once. Call \`cache()\` on its DataFrame to keep the rows.`,
);

const spent = new WeakSet<object>();

/** A second scan would find some rows gone, so it is refused. Aggregates, lookups and retried tasks would be scans too. */
const singleUse = (table: Table, identity: object): Table =>
  amended(table, {
    aggregate: undefined,
    lookups: undefined,
    module: undefined,
    partitions(request) {
      if (spent.has(identity)) throw alreadyRead({ source: table.name ?? 'The table' });
      spent.add(identity);
      return table.partitions?.(request) ?? [undefined];
    },
  });

function admit(given: Table | RowTable, timeZone: string): Table {
  if (typeof given !== 'object' || !given?.schema || !('scan' in given || 'rows' in given))
    throw invalidArgument({ detail: 'A source needs a `schema`, and a function named `rows` or `scan`' });
  const { name = 'The source', contract = CONTRACT_VERSION } = given;
  if (contract !== CONTRACT_VERSION) throw wrongContract({ source: name, version: contract });
  if ('scan' in given && !Array.isArray(given.schema))
    throw invalidArgument({ detail: `${name} has \`scan\`, so its schema must be a list of fields` });
  const table = 'scan' in given ? given : tableOfRows(given, timeZone);
  return table.readsOnce ? singleUse(table, given) : table;
}

/** One for each source, so that a query which names a source twice opens it once. */
const openers = new WeakMap<object, TableOpener>();

export function openerOf(source: Source): TableOpener {
  if (typeof source !== 'function') admit(source, 'UTC');
  const open: TableOpener =
    openers.get(source) ??
    (async (context) => {
      try {
        return admit(typeof source === 'function' ? await source(context) : source, context.timeZone);
      } catch (error) {
        context.signal.throwIfAborted();
        throw sourceFailure(source.name || 'a source', error);
      }
    });
  openers.set(source, open);
  return open;
}
