import { basename } from 'node:path';
import { parseSchema } from '../catalyst/parser/parse.ts';
import type { TableOpener } from '../core/connector/table.ts';
import { defineError } from '../core/errors.ts';
import { closestName, foldName, quoteName, suggestion } from '../core/names.ts';
import type { Schema } from '../core/types.ts';
import type { ReadRequest } from '../sources/files/format.ts';
import { listFiles } from '../sources/files/list-files.ts';
import { FORMATS } from '../sources/formats.ts';
import { DataFrame, type Session } from './data-frame.ts';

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
async function formatOf(paths: readonly string[]): Promise<string> {
  const [{ path }] = await listFiles(paths);
  for (const extension of foldName(basename(path)).split('.').slice(1).reverse()) {
    for (const [name, { extensions }] of FORMATS) if (extensions.includes(`.${extension}`)) return name;
  }
  throw unknownExtension({ path });
}

/** Nothing is loaded or read until a query opens the table. */
export const filesTable =
  (formatName: string | undefined, request: ReadRequest): TableOpener =>
  async (context) => {
    const name = formatName ?? (await formatOf(request.paths));
    const known = FORMATS.get(foldName(name));
    if (!known) throw unknownFormat({ name, nearest: closestName(name, FORMATS.keys()) });
    const { format } = await known.load();
    return format.read(request)(context);
  };

type Options = ReadRequest['options'];
type Paths = string | readonly string[];

interface ReaderState {
  readonly format?: string;
  readonly options: Options;
  readonly schema?: Schema;
}

/** `quern.read`. Each setting gives a new reader, so one can be kept and shared. */
export class DataFrameReader {
  constructor(
    private readonly session: Session,
    private readonly state: ReaderState = { options: {} },
  ) {}

  format(name: string): DataFrameReader {
    return new DataFrameReader(this.session, { ...this.state, format: name });
  }

  option(name: string, value: unknown): DataFrameReader {
    return this.options({ [name]: value });
  }

  options(options: Options): DataFrameReader {
    return new DataFrameReader(this.session, { ...this.state, options: { ...this.state.options, ...options } });
  }

  /** Declares the columns, as in `'id INT, name STRING'`. */
  schema(schema: string | Schema): DataFrameReader {
    const fields = typeof schema === 'string' ? parseSchema(schema) : schema;
    return new DataFrameReader(this.session, { ...this.state, schema: fields });
  }

  /** Reads files or folders. If no format was named, the extension tells it. */
  load(paths: Paths, options: Options = {}): DataFrame {
    const { format, ...request } = this.options(options).state;
    const open = filesTable(format, { ...request, paths: [paths].flat() });
    return new DataFrame(this.session, { kind: 'source', open });
  }

  parquet(paths: Paths, options?: Options): DataFrame {
    return this.format('parquet').load(paths, options);
  }

  csv(paths: Paths, options?: Options): DataFrame {
    return this.format('csv').load(paths, options);
  }
}
