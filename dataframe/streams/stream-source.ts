import { parseDuration } from '../../catalyst/functions/datetime/time-window.ts';
import type { TableOpener } from '../../core/connector/table.ts';
import { defineError } from '../../core/errors.ts';
import type { Schema } from '../../core/types.ts';
import { checkFeed, type Feed } from '../../sources/objects/feed.ts';

export interface StreamOptions<Row = object> {
  /** How far an event may lag behind the latest one and still count, as `'5 seconds'`. Aggregates need it. */
  readonly watermark?: string;
  /** Takes each event that is left out of a window because that had closed. */
  readonly onLate?: (event: Row) => void;
}

export interface Stream {
  readonly feed: Feed<object>;
  readonly schema: Schema;
  /** In microseconds. */
  readonly delay: bigint | undefined;
  readonly onLate: ((event: object) => void) | undefined;
}

const neverEnds = defineError(
  'UNBOUNDED_SOURCE',
  () => 'The query reads a stream, which has no end. Subscribe to its `updates()`.',
);

const streams = new WeakMap<TableOpener, Stream>();

export const streamOf = (open: TableOpener): Stream | undefined => streams.get(open);

/** Stands for the stream in queries. Each micro-batch is run with a table of its rows in this one's place. */
export function streamTable(feed: Feed<object>, schema: Schema, { watermark, onLate }: StreamOptions): TableOpener {
  checkFeed(feed);
  const open: TableOpener = () => ({
    name: 'stream',
    schema,
    scan(): never {
      throw neverEnds({});
    },
  });
  streams.set(open, {
    feed,
    schema,
    onLate,
    delay: watermark === undefined ? undefined : parseDuration(watermark, 0n),
  });
  return open;
}
