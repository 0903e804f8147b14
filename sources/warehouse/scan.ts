import { type Batch, containsType, type ScanContext, type Schema } from '../../core/connector/index.ts';
import type { DataFile } from '../files/data-file.ts';
import { checkReadableAs } from '../files/merge-schemas.ts';
import { footerOf } from '../parquet/footer.ts';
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
  // Parquet has no VOID, which is stored as an INT.
  const checked = context.columns
    .map((column) => schema[column])
    .filter((field) => !containsType(field.type, ({ kind }) => kind === 'void'));
  for (const rowGroup of rowGroups) {
    checkReadableAs(await footerOf(rowGroup.file, context.signal), checked);
    const arena = context.arena.child();
    try {
      yield* scanRowGroup({ ...context, partition: { ...rowGroup, schema }, hints, arena });
    } finally {
      arena.dispose();
    }
  }
}
