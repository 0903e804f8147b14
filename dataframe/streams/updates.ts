import { findSources } from '../../catalyst/analyzer/analyze.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import { valueReader } from '../../core/columns/values.ts';
import type { Table, TableOpener } from '../../core/connector/table.ts';
import { isSliceOver, nextSlice } from '../../core/time-slice.ts';
import { Timestamp } from '../../core/types.ts';
import { TimeZone } from '../../core/values/time-zone.ts';
import { microBatches } from '../../sources/objects/feed.ts';
import { objectsBatch } from '../../sources/objects/objects-batch.ts';
import { tableOfObjects } from '../../sources/objects/objects-table.ts';
import type { Engine, PlanOptions } from '../engine/engine.ts';
import { collectRows } from '../results/collect.ts';
import { OpenWindows } from './open-windows.ts';
import { cannotStream, planStream, type Windowing } from './stream-plan.ts';
import { type Stream, streamOf } from './stream-source.ts';
import { WindowedQuery } from './windowed-query.ts';

export interface Update<Row> {
  /** New rows; or, with a `window`, all of its rows so far, which replace its earlier ones. */
  readonly rows: Row[];
  readonly window?: { readonly start: Date; readonly end: Date };
  /** These rows will not be replaced. */
  readonly isFinal: boolean;
}

/** One run of a query over a stream. */
interface Subscription {
  readonly engine: Engine;
  readonly relation: Relation;
  readonly stream: Stream;
  readonly signal: AbortSignal;
  /** How to plan the query with `table` in the place of the stream. */
  reading(events: readonly object[]): PlanOptions & { readonly table: Table };
}

const dateOf = (micros: bigint): Date => new Date(Number(micros / 1000n));

async function* appended<Row>({
  engine,
  relation,
  stream,
  signal,
  reading,
}: Subscription): AsyncGenerator<Update<Row>> {
  for await (const events of microBatches(stream.feed, signal)) {
    const options = { ...reading(events), reusesPlan: true };
    const rows = await engine.deliver(relation, options, (query) => collectRows<Row>(engine, query, options));
    if (rows.length > 0) yield { rows, isFinal: true };
  }
}

async function* aggregated<Row>(
  { engine, relation, stream, signal, reading }: Subscription,
  windowing: Windowing,
): AsyncGenerator<Update<Row>> {
  if (stream.delay === undefined)
    throw cannotStream({ reason: 'without a `watermark` on the stream, no window would ever close' });
  const windows = new OpenWindows(windowing, stream.delay);

  async function* changes(hasEnded: boolean): AsyncGenerator<Update<Row>> {
    for (const { window, isFinal } of windows.takeChanges(hasEnded)) {
      if (isSliceOver()) await nextSlice();
      const events = window.events.splice(0);
      const options = reading(events);
      const query = new WindowedQuery(engine, await engine.plan(relation, options), options.table);
      if (events.length > 0) window.states = await query.fold(window, signal);
      const rows = await collectRows<Row>(engine, query.over(window.states), options);
      yield { window: { start: dateOf(window.start), end: dateOf(window.end) }, rows, isFinal };
    }
  }

  const timeField = stream.schema.filter(({ name }) => name === windowing.time);
  const zone = TimeZone.of(engine.settings.timeZone);
  for await (const events of microBatches(stream.feed, signal)) {
    const timeOf = valueReader(objectsBatch(events, timeField, zone).column(0), Timestamp);
    for (const [i, event] of events.entries()) {
      const micros = timeOf(i) as bigint | null;
      if (micros !== null && !windows.add(event, micros)) stream.onLate?.(event);
    }
    yield* changes(false);
  }
  yield* changes(true);
}

/** Runs a query over each micro-batch of its stream. Its static tables are opened once, and stay open to the end. */
export async function* updatesOf<Row>(
  engine: Engine,
  relation: Relation,
  signal: AbortSignal,
): AsyncGenerator<Update<Row>> {
  const sources = [...findSources(relation)].filter(streamOf);
  if (sources.length !== 1) throw cannotStream({ reason: `it must read one stream, not ${sources.length}` });
  const stream = streamOf(sources[0]) as Stream;
  const { opened, tables } = await engine.open(relation, { signal });
  const { timeZone } = engine.settings;
  const reading: Subscription['reading'] = (events) => {
    const table = tableOfObjects(events, stream.schema, timeZone);
    return { signal, table, given: new Map([...opened, [sources[0], table] as [TableOpener, Table]]) };
  };
  try {
    const empty = reading([]);
    const windowing = planStream((await engine.plan(relation, empty)).analyzed, empty.table);
    const subscription = { engine, relation, stream, signal, reading };
    yield* windowing ? aggregated<Row>(subscription, windowing) : appended<Row>(subscription);
  } finally {
    await tables.close();
  }
}
