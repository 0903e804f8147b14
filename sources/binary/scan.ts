import {
  type Arena,
  type Batch,
  type ColumnBounds,
  type ColumnData,
  columnOf,
  mayMatch,
  messageOf,
  QuernError,
  range,
  type ScanContext,
  type Schema,
  type SourceFilter,
  valueReader,
} from '../../core/connector/index.ts';
import { type DataFile, type OpenFile, openFile } from '../files/data-file.ts';
import { check, columnFailure, unreadableFile } from '../files/errors.ts';

export interface PiecePartition<Piece> {
  readonly file: DataFile;
  readonly piece: Piece;
  /** The table's, which may have more columns than the file, or wider ones. */
  readonly schema: Schema;
  readonly stored: Schema;
  /** For each column of the table, its position in `stored`, or -1. */
  readonly positions: readonly number[];
}

/** False if no row that the query wants lies within these bounds of the file's columns. */
export type MayHold = (boundsOf: (column: number) => ColumnBounds) => boolean;

export const mayHoldFor =
  (filters: readonly SourceFilter[], positions: readonly number[]): MayHold =>
  (boundsOf) =>
    mayMatch({ kind: 'and', filters }, (i) => (positions[i] < 0 ? { hasValues: false } : boundsOf(positions[i])));

/** Reads ranges that the file itself names, and so may have wrong. */
export class CheckedFile {
  constructor(
    private readonly open: OpenFile,
    readonly size: number,
  ) {}

  /** With an arena, the bytes are in the engine's own memory. */
  async read(position: number, size: number, arena?: Arena): Promise<Buffer> {
    check(position >= 0 && size >= 0 && position + size <= this.size, 'it is cut short or damaged');
    const address = arena?.allocate(size) ?? 0;
    const bytes = arena ? arena.heap.bytes.subarray(address, address + size) : Buffer.allocUnsafeSlow(size);
    if (size > 0) await this.open.read(bytes, position);
    return bytes;
  }
}

export const failureIn = ({ path }: DataFile, cause: unknown): QuernError =>
  cause instanceof QuernError ? cause : unreadableFile({ path, reason: messageOf(cause) }, { cause });

export interface PieceRequest<Piece> {
  readonly file: CheckedFile;
  readonly piece: Piece;
  /** Positions in the file's schema. Column `i` of each batch is the file's column `columns[i]`. */
  readonly columns: readonly number[];
  readonly mayHold: MayHold;
  readonly batchSize: number;
  readonly arena: Arena;
}

/** Gives a piece's rows the table's columns, and its faults the file's name. */
export async function* scanPiece<Piece>(
  { partition, columns, filters, hints, batchSize, arena, signal }: ScanContext<PiecePartition<Piece>>,
  read: (request: PieceRequest<Piece>) => AsyncIterable<Batch>,
): AsyncGenerator<Batch> {
  const { piece, schema, stored, positions } = partition;
  const present = columns.map((column) => positions[column]).filter((position) => position >= 0);
  function columnIn(batch: Batch, column: number): ColumnData {
    const [{ name, type }, position] = [schema[column], positions[column]];
    if (position < 0) return columnOf(type, new Array(batch.rowCount).fill(null));
    try {
      const [data, storedType] = [batch.column(present.indexOf(position)), stored[position].type];
      if (storedType.kind !== 'float' || type.kind !== 'double') return data;
      return columnOf(type, range(batch.rowCount).map(valueReader(data, storedType)));
    } catch (cause) {
      throw columnFailure(partition.file.path, name, cause);
    }
  }

  const open = openFile(partition.file, signal);
  const file = new CheckedFile(open, partition.file.size);
  const mayHold = mayHoldFor([...filters, ...hints], positions);
  try {
    for await (const batch of read({ file, piece, columns: present, mayHold, batchSize, arena })) {
      signal.throwIfAborted();
      yield { rowCount: batch.rowCount, column: (index) => columnIn(batch, columns[index]) };
    }
  } catch (cause) {
    signal.throwIfAborted();
    throw failureIn(partition.file, cause);
  } finally {
    open.close();
  }
}
