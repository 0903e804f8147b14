import { getOrCreate } from '../../core/connector/index.ts';
import type { CheckedFile } from '../binary/scan.ts';
import { check } from '../files/errors.ts';
import { type Chunks, type Compression, loadChunks } from './compression.ts';
import type { Message } from './protobuf.ts';
import type { OrcColumn } from './schema.ts';

/** What holds for a whole file. It is plain data. */
export interface OrcFile {
  readonly compression: Compression;
  readonly columns: readonly OrcColumn[];
  /** The number of rows in a row group, or 0 if there is no index. */
  readonly stride: number;
  readonly isJulian: boolean;
  readonly hasOldFaults: boolean;
}

export interface Stripe {
  readonly orc: OrcFile;
  readonly offset: number;
  readonly footerOffset: number;
  readonly footerSize: number;
  readonly rowCount: number;
}

const STREAM_KINDS = { present: 0, data: 1, length: 2, dictionary: 3, secondary: 5, index: 6 };
export type StreamKind = keyof typeof STREAM_KINDS;

const STRIPE_FOOTER = { streams: 1, encodings: 2, zone: 3 };
const STREAM = { kind: 1, column: 2, size: 3 };
const ENCODING = { kind: 1, dictionarySize: 2 };
const INDEX = { entries: 1 };
export const INDEX_ENTRY = { positions: 1, statistics: 2 };

export interface Encoding {
  readonly version: 1 | 2;
  /** Left out where the values are stored directly. */
  readonly dictionarySize: number | undefined;
}

/** The streams of some columns of a stripe, still compressed. */
export class StripeStreams {
  private readonly streams = new Map<string, Uint8Array>();
  private readonly indexes = new Map<number, Message[]>();
  private readonly encodings: readonly Message[];

  private constructor(
    readonly stripe: Stripe,
    readonly chunks: Chunks,
    private readonly footer: Message,
  ) {
    this.encodings = footer.messages(STRIPE_FOOTER.encodings);
  }

  static async open(file: CheckedFile, stripe: Stripe): Promise<StripeStreams> {
    const chunks = await loadChunks(stripe.orc.compression);
    return new StripeStreams(stripe, chunks, chunks.message(await file.read(stripe.footerOffset, stripe.footerSize)));
  }

  get writerZone(): string {
    return this.footer.text(STRIPE_FOOTER.zone) || 'UTC';
  }

  /** Reads some kinds of stream of some columns. Streams that touch are read together. */
  async load(file: CheckedFile, ids: ReadonlySet<number>, kinds: readonly StreamKind[]): Promise<void> {
    const runs: { start: number; end: number; parts: { key: string; start: number; end: number }[] }[] = [];
    let end = this.stripe.offset;
    for (const stream of this.footer.messages(STRIPE_FOOTER.streams)) {
      const [start, id] = [end, stream.number(STREAM.column) ?? 0];
      end += stream.number(STREAM.size) ?? 0;
      const kind = kinds.find((name) => STREAM_KINDS[name] === (stream.number(STREAM.kind) ?? 0));
      if (!kind || !ids.has(id)) continue;
      if (runs.at(-1)?.end !== start) runs.push({ start, end, parts: [] });
      const run = runs[runs.length - 1];
      run.end = end;
      run.parts.push({ key: `${id} ${kind}`, start: start - run.start, end: end - run.start });
    }
    check(end === this.stripe.footerOffset, 'the streams of a stripe do not add up to its size');
    for (const run of runs) {
      const bytes = await file.read(run.start, run.end - run.start);
      for (const part of run.parts) this.streams.set(part.key, bytes.subarray(part.start, part.end));
    }
  }

  get(id: number, kind: StreamKind): Uint8Array | undefined {
    return this.streams.get(`${id} ${kind}`);
  }

  /** An entry for each row group. */
  indexOf(id: number): readonly Message[] {
    return getOrCreate(this.indexes, id, () =>
      this.chunks.message(this.get(id, 'index') ?? new Uint8Array()).messages(INDEX.entries),
    );
  }

  encodingOf(id: number): Encoding {
    const encoding = this.encodings[id];
    const kind = encoding?.number(ENCODING.kind) ?? 0;
    check(encoding && kind < 4, 'its encoding is unknown');
    const dictionarySize = kind % 2 === 1 ? (encoding.number(ENCODING.dictionarySize) ?? 0) : undefined;
    return { version: kind < 2 ? 1 : 2, dictionarySize };
  }
}
