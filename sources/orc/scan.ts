import { type Batch, type ColumnData, lazy, type ScanContext } from '../../core/connector/index.ts';
import { type PiecePartition, type PieceRequest, scanPiece } from '../binary/scan.ts';
import { type ColumnReader, columnReader } from './columns.ts';
import { idsIn } from './schema.ts';
import { boundsIn } from './statistics.ts';
import { INDEX_ENTRY, type Stripe, StripeStreams } from './stripe.ts';

export const module = import.meta.url;

/** Reads rows in order, and passes those that are not asked for: by the index to their row group, then by decoding. */
function skipping(open: () => ColumnReader, stride: number): (start: number, count: number) => ColumnData {
  const reader = lazy(open);
  let next = 0;
  return (start, count) => {
    const rowGroup = Math.floor(start / stride);
    if (rowGroup * stride > next) {
      reader().seek(rowGroup);
      next = rowGroup * stride;
    }
    for (; next < start; next += Math.min(start - next, count)) reader().read(Math.min(start - next, count));
    next += count;
    return reader().read(count);
  };
}

async function* readStripe({
  file,
  piece,
  columns,
  mayHold,
  batchSize,
  arena,
}: PieceRequest<Stripe>): AsyncGenerator<Batch> {
  const { orc, rowCount } = piece;
  const stride = orc.stride || rowCount;
  const ids = new Set(columns.flatMap((i) => idsIn(orc.columns[i])));
  const streams = await StripeStreams.open(file, piece);
  await streams.load(file, ids, ['index']);
  const loadValues = lazy(() => streams.load(file, ids, ['present', 'data', 'length', 'dictionary', 'secondary']));
  const readers = columns.map((i) => skipping(() => columnReader(orc.columns[i], streams, arena), stride));

  for (let rowGroup = 0; rowGroup * stride < rowCount; rowGroup++) {
    const statisticsOf = (i: number) => streams.indexOf(orc.columns[i].id)[rowGroup]?.message(INDEX_ENTRY.statistics);
    if (!mayHold((i) => boundsIn(orc.columns[i], statisticsOf(i), orc.hasOldFaults))) continue;
    await loadValues();
    const end = Math.min((rowGroup + 1) * stride, rowCount);
    for (let start = rowGroup * stride; start < end; start += batchSize) {
      const count = Math.min(batchSize, end - start);
      yield { rowCount: count, column: (index) => readers[index](start, count) };
    }
  }
}

export const scan = (context: ScanContext<PiecePartition<Stripe>>): AsyncIterable<Batch> =>
  scanPiece(context, readStripe);
