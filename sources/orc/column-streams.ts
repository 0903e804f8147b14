import type { Arena } from '../../core/connector/index.ts';
import { check } from '../files/errors.ts';
import { ByteStream, IntegerStream, RunStream, type Seekable } from './streams.ts';
import { type Encoding, INDEX_ENTRY, type StreamKind, type StripeStreams } from './stripe.ts';

/** Opens the streams of one column. They must be opened in the order in which the row index lists their positions. */
export class ColumnStreams {
  readonly encoding: Encoding;
  private readonly opened: Seekable[] = [];

  constructor(
    readonly stripe: StripeStreams,
    private readonly id: number,
    readonly arena: Arena,
  ) {
    this.encoding = stripe.encodingOf(id);
  }

  /** The same column's streams, for reading once from their start. */
  unindexed(): ColumnStreams {
    return new ColumnStreams(this.stripe, this.id, this.arena);
  }

  present(): RunStream | undefined {
    return this.stripe.get(this.id, 'present') && this.keep(new RunStream(this.open('present'), true));
  }

  bytes(kind: StreamKind): ByteStream {
    return this.keep(this.open(kind));
  }

  runs({ isBits }: { isBits: boolean }): RunStream {
    return this.keep(new RunStream(this.open('data'), isBits));
  }

  integers(kind: StreamKind, { isSigned }: { isSigned: boolean }): IntegerStream {
    return this.keep(new IntegerStream(this.open(kind), this.encoding.version, isSigned));
  }

  varints(): IntegerStream {
    return this.keep(new IntegerStream(this.open('data'), 0, true));
  }

  seek(rowGroup: number): void {
    const positions = this.stripe.indexOf(this.id)[rowGroup]?.numbers(INDEX_ENTRY.positions) ?? [];
    function next(): number {
      const position = positions.shift();
      check(position !== undefined, 'the row index is damaged');
      return position;
    }
    for (const stream of this.opened) stream.seek(next);
  }

  private open(kind: StreamKind): ByteStream {
    return new ByteStream(this.stripe.get(this.id, kind) ?? new Uint8Array(), this.stripe.chunks, this.arena);
  }

  private keep<Stream extends Seekable>(stream: Stream): Stream {
    this.opened.push(stream);
    return stream;
  }
}
