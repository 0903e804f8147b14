import { findSources } from '../../catalyst/analyzer/analyze.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import { valueReader } from '../../core/columns/values.ts';
import type { Table } from '../../core/connector/table.ts';
import { Timestamp } from '../../core/types.ts';
import { TimeZone } from '../../core/values/time-zone.ts';
import { microBatches } from '../../sources/objects/feed.ts';
import { objectsBatch } from '../../sources/objects/objects-batch.ts';
import { objectsTable } from '../../sources/objects/objects-table.ts';
import type { Engine } from '../engine.ts';
import { collectRows } from '../results/collect.ts';
import { OpenWindows } from './open-windows.ts';
import { cannotStream, planStream } from './stream-plan.ts';
import { type Stream, streamOf } from './stream-source.ts';

export interface Update<Row> {
  /** New rows; or, with a `window`, all of its rows so far, which replace its earlier ones. */
  readonly rows: Row[];
  readonly window?: { readonly start: Date; readonly end: Date };
  /** These rows will not be replaced. */
  readonly isFinal: boolean;
}

const dateOf = (micros: bigint): Date => new Date(Number(micros) / 1000);

/** Runs a query over each micro-batch of its stream, or over each window that the batch has changed. */
export async function* updatesOf<Row>(
  engine: Engine,
  relation: Relation,
  signal: AbortSignal,
): AsyncGenerator<Update<Row>> {
  const { timeZone } = engine.settings;
  const sources = [...findSources(relation)].filter(streamOf);
  if (sources.length !== 1) throw cannotStream({ reason: `it must read one stream, not ${sources.length}` });
  const [open] = sources;
  const { feed, schema, delay, onLate } = streamOf(open) as Stream;
  const tableOf = async (events: readonly object[]): Promise<Table> =>
    objectsTable(events, schema)({ signal, timeZone });
  const run = async (events: readonly object[]): Promise<Row[]> => {
    const options = { signal, given: new Map([[open, await tableOf(events)]]), reusesPlan: true };
    return engine.deliver(relation, options, (query) => collectRows<Row>(engine, query, options));
  };

  const empty = await tableOf([]);
  const { analyzed, tables } = await engine.plan(relation, { signal, given: new Map([[open, empty]]) });
  await tables?.close();
  const windowing = planStream(analyzed, empty);
  if (!windowing) {
    for await (const events of microBatches(feed, signal)) {
      const rows = await run(events);
      if (rows.length > 0) yield { rows, isFinal: true };
    }
    return;
  }

  if (delay === undefined)
    throw cannotStream({ reason: 'without a `watermark` on the stream, no window would ever close' });
  const windows = new OpenWindows(windowing.duration, delay);
  async function* changes(duration: bigint, hasEnded: boolean): AsyncGenerator<Update<Row>> {
    for (const { start, events, isFinal } of windows.takeChanges(hasEnded))
      yield { window: { start: dateOf(start), end: dateOf(start + duration) }, rows: await run(events), isFinal };
  }
  const timeField = schema.filter(({ name }) => name === windowing.time);
  for await (const events of microBatches(feed, signal)) {
    const timeOf = valueReader(objectsBatch(events, timeField, TimeZone.of(timeZone)).column(0), Timestamp);
    for (const [i, event] of events.entries()) {
      const time = timeOf(i) as bigint | null;
      if (time !== null && !windows.add(event, time)) onLate?.(event);
    }
    yield* changes(windowing.duration, false);
  }
  yield* changes(windowing.duration, true);
}
