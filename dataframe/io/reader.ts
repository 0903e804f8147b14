import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import { lazy } from '../../core/collections.ts';
import type { Table, TableOpener } from '../../core/connector/table.ts';
import { defineError } from '../../core/errors.ts';
import { closestName, foldName, quoteName, suggestion } from '../../core/names.ts';
import type { Schema } from '../../core/types.ts';
import type { DataFile } from '../../sources/files/data-file.ts';
import type { ReadRequest } from '../../sources/files/format.ts';
import { listFiles } from '../../sources/files/list-files.ts';
import { FORMATS } from '../../sources/formats.ts';
import { isRemote, publicPath } from '../../sources/stores/locations.ts';
import { registeredTable } from '../connectors/formats.ts';
import { DataFrame } from '../frames/data-frame.ts';
import type { Session } from '../query.ts';
import type { DefaultValues, UntypedColumns } from '../types/sql-types.ts';
import { type ColumnsOfZod, type SchemaLike, toSchema, type ZodTable } from '../types/zod-schema.ts';

const unknownFormat = defineError(
  'DATA_SOURCE_NOT_FOUND',
  (p: { name: string; nearest: string | undefined }) =>
    `There is no format named ${quoteName(p.name)}.${suggestion(p.nearest)}`,
);

const unknownExtension = defineError(
  'UNKNOWN_FILE_FORMAT',
  (p: { path: string }) =>
    `The name of '${p.path}' does not say what format it has. Name one, as in csv.\`path\` or \`read.format('csv')\`.`,
);

/** By the extension of the first file. Another may follow it, as in `sales.csv.gz`. */
function formatOf([{ path }]: readonly DataFile[]): string {
  for (const extension of foldName(basename(path)).split('.').slice(1).reverse()) {
    for (const [name, { extensions }] of FORMATS) if (extensions.includes(`.${extension}`)) return name;
  }
  throw unknownExtension({ path });
}

/** Nothing is loaded or read until a query opens the table. */
export function filesTable(formatName: string | undefined, request: ReadRequest): TableOpener {
  let last: { readonly basis: unknown; readonly table: Table } | undefined;
  return async (context) => {
    const list = lazy(() => listFiles(request.paths, context.signal));
    const name = formatName ?? formatOf(await list());
    const known = FORMATS.get(foldName(name));
    if (!known) throw unknownFormat({ name, nearest: closestName(name, FORMATS.keys()) });
    const files = await list();
    // While nothing has changed it gives the same table, so that the plans made for that serve again.
    const basis = [files, context.timeZone, [...(context.revisions ?? [])]];
    if (last && isDeepStrictEqual(last.basis, basis)) return last.table;

    const { format } = await known.load();
    const listed = { ...request, paths: request.paths.map(publicPath), files };
    const table = files.some(({ folders }) => folders?.length)
      ? ((await (
          await import('../../sources/files/partitioned-table.ts')
        ).partitionedTable(format, listed, context)) as Table)
      : await format.read(listed)(context);
    const { module, ...onThisThread } = table;
    if (module === undefined || files.some(({ readHere }) => readHere)) return onThisThread;
    const localPaths = files.map(({ path }) => path).filter((path) => !isRemote(path));
    last = { basis, table: { ...table, localPaths, storedIn: { format: foldName(name), files } } };
    return last.table;
  };
}

type Options = ReadRequest['options'];
type Paths = string | readonly string[];

/** Said in outline, so that our types do not depend on the version of apache-arrow that made it. */
interface ArrowTable {
  readonly schema: object;
  readonly batches: readonly object[];
}

interface ReaderState {
  readonly format?: string;
  readonly options: Options;
  readonly schema?: Schema;
}

/** `quern.read`. Each setting gives a new reader, so one can be kept and shared. */
export class DataFrameReader<C = UntypedColumns, V = DefaultValues> {
  constructor(
    private readonly session: Session,
    private readonly state: ReaderState = { options: {} },
  ) {}

  format(name: string): DataFrameReader<C, V> {
    return new DataFrameReader(this.session, { ...this.state, format: name });
  }

  option(name: string, value: unknown): DataFrameReader<C, V> {
    return this.options({ [name]: value });
  }

  options(options: Options): DataFrameReader<C, V> {
    return new DataFrameReader(this.session, { ...this.state, options: { ...this.state.options, ...options } });
  }

  /** Declares the columns, as a zod object or as in `'id INT, name STRING'`. */
  schema<Z extends ZodTable>(schema: Z): DataFrameReader<ColumnsOfZod<Z>, V>;
  schema(schema: string | Schema): DataFrameReader<UntypedColumns, V>;
  schema(schema: SchemaLike): unknown {
    return new DataFrameReader(this.session, { ...this.state, schema: toSchema(schema) });
  }

  /** Reads files or folders. If no format was named, the extension tells it. */
  load(paths: Paths = [], options: Options = {}): DataFrame<C, V> {
    const { format, schema, options: all } = this.options(options).state;
    // Files promise nothing about NULLs, so that part of the schema is checked as they are read.
    const nullable = schema?.map((field) => ({ ...field, nullable: true }));
    const request = { paths: [paths].flat(), options: all, schema: nullable };
    const open = registeredTable(this.session.engine.settings, format ?? '', request) ?? filesTable(format, request);
    return this.frameOf(open);
  }

  parquet(paths: Paths, options?: Options): DataFrame<C, V> {
    return this.format('parquet').load(paths, options);
  }

  json(paths: Paths, options?: Options): DataFrame<C, V> {
    return this.format('json').load(paths, options);
  }

  csv(paths: Paths, options?: Options): DataFrame<C, V> {
    return this.format('csv').load(paths, options);
  }

  /** The rows of CSV or JSON files that `mode: 'DROPMALFORMED'` leaves out, each with its place and its fault. */
  rejects(paths: Paths, options?: Options): DataFrame<UntypedColumns, V> {
    const { format, schema, options: all } = this.options({ ...options, rejects: true }).state;
    const open = filesTable(format, { paths: [paths].flat(), options: all, schema });
    return new DataFrame(this.session, { kind: 'source', open });
  }

  orc(paths: Paths, options?: Options): DataFrame<C, V> {
    return this.format('orc').load(paths, options);
  }

  avro(paths: Paths, options?: Options): DataFrame<C, V> {
    return this.format('avro').load(paths, options);
  }

  xlsx(paths: Paths, options?: Options): DataFrame<C, V> {
    return this.format('xlsx').load(paths, options);
  }

  /** Reads IPC files or streams, or a `Table` of the apache-arrow package. */
  arrow(source: Paths | ArrowTable, options?: Options): DataFrame<C, V> {
    if (typeof source === 'string' || !('batches' in source)) return this.format('arrow').load(source, options);
    return this.frameOf(async () => (await import('../../sources/arrow/table.ts')).arrowTable(source));
  }

  private frameOf(open: TableOpener): DataFrame<C, V> {
    const [input, { schema }] = [{ kind: 'source', open } satisfies Relation, this.state];
    return new DataFrame(this.session, schema ? { kind: 'conform', input, schema } : input);
  }
}
