/** What the formats that carry their own schema have in common. */
import { basename } from 'node:path';
import pMap from 'p-map';
import { foldName, invalidArgument, type Schema, sumOf, type Table } from '../../core/connector/index.ts';
import { openFile } from '../files/data-file.ts';
import type { FileFormat } from '../files/format.ts';
import { listFiles } from '../files/list-files.ts';
import { checkReadableAs, mergeSchemas } from '../files/merge-schemas.ts';
import { CheckedFile, failureIn, type MayHold, mayHoldFor, type PiecePartition } from './scan.ts';

const FILES_AT_ONCE = 16;

/** What a file says of itself. */
export interface Contents<Piece> {
  readonly schema: Schema;
  /** An estimate will do. */
  readonly rowCount: number;
  /** Plain data for each part that can be read by itself, in row order. */
  pieces(mayHold: MayHold): readonly Piece[];
}

export interface BinaryFormat<Piece> extends Pick<Table<PiecePartition<Piece>>, 'scan' | 'module' | 'pushdown'> {
  readonly label: string;
  inspect(file: CheckedFile): Promise<Contents<Piece>>;
}

export const binaryFormat = <Piece>({ label, inspect, ...scanning }: BinaryFormat<Piece>): FileFormat => ({
  read({ paths, files, options, schema: declared }) {
    // Schemas are always merged, so Spark's option for that changes nothing.
    const unknown = Object.keys(options).find((option) => foldName(option) !== 'mergeschema');
    if (unknown !== undefined) throw invalidArgument({ detail: `${label} has no option '${unknown}'` });
    return async ({ signal }) => {
      const inspected = await pMap(
        files ?? (await listFiles(paths, signal)),
        async (file) => {
          const open = openFile(file, signal);
          try {
            const contents = await inspect(new CheckedFile(open, file.size));
            const columns = new Map(contents.schema.map((field) => [foldName(field.name), field]));
            if (columns.size < contents.schema.length) throw new Error('two columns have the same name');
            return { ...contents, file, columns };
          } catch (cause) {
            throw failureIn(file, cause);
          } finally {
            open.close();
          }
        },
        { concurrency: FILES_AT_ONCE, signal },
      );
      const schema = declared ?? mergeSchemas(inspected);
      for (const contents of inspected) checkReadableAs(contents, schema);
      const table: Table<PiecePartition<Piece>> = {
        ...scanning,
        name: paths.map((path) => basename(path)).join(', '),
        schema,
        statistics: { rowCount: sumOf(inspected, ({ rowCount }) => rowCount) },
        partitions: ({ filters }) =>
          inspected.flatMap(({ file, columns, schema: stored, pieces }) => {
            const indexes = new Map([...columns.keys()].map((key, index) => [key, index]));
            const positions = schema.map(({ name }) => indexes.get(foldName(name)) ?? -1);
            return pieces(mayHoldFor(filters, positions)).map((piece) => ({ file, piece, schema, stored, positions }));
          }),
      };
      return table as Table;
    };
  },
});
