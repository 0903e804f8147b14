import { gzipSync } from 'node:zlib';
import { closestName, foldName, invalidArgument, quoteName, suggestion } from '../../core/connector/index.ts';
import { type Encoder, type Encoding, NO_BYTES } from './encoder.ts';
import type { Accepted } from './options.ts';

export interface WrittenFormat extends Accepted {
  /** The files of a dataset get the first. */
  readonly extensions: readonly string[];
  /** Text is compressed as a whole file. */
  readonly isText?: boolean;
  /** The rows in a piece, if it should have more than the engine's batches do. */
  readonly batchRows?: number;
  load(): Promise<{ encoderFor(encoding: Encoding): Encoder | Promise<Encoder> }>;
}

export const WRITTEN_FORMATS: ReadonlyMap<string, WrittenFormat> = new Map(
  Object.entries<WrittenFormat>({
    parquet: {
      extensions: ['.parquet'],
      options: [],
      codecs: ['snappy', 'gzip', 'zstd'],
      batchRows: 120_000,
      load: () => import('../parquet/writing/encoder.ts'),
    },
    csv: {
      extensions: ['.csv', '.tsv', '.psv', '.txt'],
      options: ['header', 'sep', 'allowFormulas'],
      codecs: ['gzip'],
      isText: true,
      load: () => import('../csv/encoder.ts'),
    },
    json: {
      extensions: ['.json', '.jsonl', '.ndjson'],
      options: [],
      codecs: ['gzip'],
      isText: true,
      load: () => import('../json/encoder.ts'),
    },
    arrow: { extensions: ['.arrow', '.feather'], options: [], codecs: [], load: () => import('../arrow/encoder.ts') },
    avro: { extensions: ['.avro'], options: [], codecs: ['deflate'], load: () => import('../avro/encoder.ts') },
  }),
);

export function writtenFormat(name: string): WrittenFormat {
  const format = WRITTEN_FORMATS.get(name);
  if (format) return format;
  const hint = suggestion(closestName(name, WRITTEN_FORMATS.keys()));
  throw invalidArgument({ detail: `No format named ${quoteName(name)} can be written.${hint}`.slice(0, -1) });
}

/** The format that the extension of a file's name stands for. `.gz` may follow it. */
export function formatOfName(name: string): string | undefined {
  const plain = foldName(name).replace(/\.gz$/, '');
  return [...WRITTEN_FORMATS].find(([, { extensions }]) => extensions.some((each) => plain.endsWith(each)))?.[0];
}

/** A gzip file may be a series of members, so each piece is one. */
const gzipped = (encoder: Encoder): Encoder => ({
  header: () => gzipSync(encoder.header()),
  encode: (batch, arena) => ({ parts: encoder.encode(batch, arena).parts.map((part) => gzipSync(part)), note: null }),
  footer: () => NO_BYTES,
});

export const isGzipped = ({ format, options }: Encoding): boolean =>
  writtenFormat(format).isText === true && options.compression === 'gzip';

/** Throws if the format cannot hold the schema. */
export async function openEncoder(encoding: Encoding): Promise<Encoder> {
  const encoder = await (await writtenFormat(encoding.format).load()).encoderFor(encoding);
  return isGzipped(encoding) ? gzipped(encoder) : encoder;
}
