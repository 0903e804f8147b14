/** The structures of parquet.thrift that lie outside the footer and only help to skip. */
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { viewsOf } from '../../core/connector/index.ts';
import { type ChunkStatistics, count, optionalCount, type Struct } from './metadata.ts';

const parse = (bytes: Uint8Array): Struct => deserializeTCompactProtocol({ view: viewsOf(bytes).view, offset: 0 });

export const parseOffsetIndex = (bytes: Uint8Array): { start: number; size: number; firstRow: number }[] =>
  parse(bytes).field_1.map((page: Struct) => ({
    start: count(page.field_1),
    size: count(page.field_2),
    firstRow: count(page.field_3),
  }));

/** A page that is marked as all NULL only loses its bounds: parquet-mr also marks so the pages that it knows nothing of. */
export function parseColumnIndex(bytes: Uint8Array): ChunkStatistics[] {
  const { field_1: nullPages, field_2: mins, field_3: maxes, field_5: nullCounts } = parse(bytes);
  return nullPages.map((isNull: boolean, page: number) => ({
    ...(!isNull && { min: mins[page], max: maxes[page] }),
    nullCount: optionalCount(nullCounts?.[page]),
  }));
}

/** Nothing, unless the filter is of the one known kind: split blocks of uncompressed xxHash bits. */
export function parseBloomHeader(bytes: Uint8Array): { headerSize: number; size: number } | undefined {
  const reader = { view: viewsOf(bytes).view, offset: 0 };
  const raw = deserializeTCompactProtocol(reader);
  const isKnown = [raw.field_2, raw.field_3, raw.field_4].every((choice) => choice?.field_1);
  return isKnown ? { headerSize: reader.offset, size: count(raw.field_1) } : undefined;
}
