import type { Batch, ScanContext } from '../../core/connector/index.ts';
import { type JsonPartition, RecordColumns } from './record-columns.ts';
import { scanSifted } from './rejects.ts';

export const module = import.meta.url;

async function* scanAll(context: ScanContext<JsonPartition>): AsyncGenerator<Batch> {
  const source = new RecordColumns(context);
  for await (const rowCount of source.batches()) yield { rowCount, column: (index) => source.read(index, rowCount) };
}

export const scan = (context: ScanContext<JsonPartition>): AsyncGenerator<Batch> =>
  context.partition.badRows ? scanSifted(context) : scanAll(context);
