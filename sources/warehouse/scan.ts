import type { Batch, ScanContext, Schema } from '../../core/connector/index.ts';
import type { DataFile } from '../files/data-file.ts';
import { scan as scanRowGroup } from '../parquet/scan.ts';

export const SCAN_MODULE = import.meta.url;

/** Row groups that follow each other in one bucket. */
export interface Piece {
  readonly bucket: number;
  readonly schema: Schema;
  readonly rowGroups: readonly { readonly file: DataFile; readonly rowGroup: number }[];
}

export async function* scan(context: ScanContext<Piece>): AsyncGenerator<Batch> {
  const { schema, rowGroups } = context.partition;
  // The index has the bounds of whole files, and only their footers those of row groups.
  const hints = [...context.filters, ...context.hints];
  for (const rowGroup of rowGroups) {
    const arena = context.arena.child();
    try {
      yield* scanRowGroup({ ...context, partition: { ...rowGroup, schema }, hints, arena });
    } finally {
      arena.dispose();
    }
  }
}
