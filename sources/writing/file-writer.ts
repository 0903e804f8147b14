import { appendFileSync, closeSync, mkdirSync, openSync, readSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Arena, type Batch, sumOf } from '../../core/connector/index.ts';
import type { Encoder, Piece } from './encoder.ts';

export interface WrittenFile<Note = unknown> {
  readonly path: string;
  readonly size: number;
  readonly rowCount: number;
  readonly pieces: readonly Piece<Note>[];
}

const COPY_SIZE = 1 << 20;

/** Writes one new file. It keeps no descriptor open, so a task may have any number of them. */
export class FileWriter<Note = unknown> {
  private readonly pieces: Piece<Note>[] = [];
  private size = 0;

  constructor(
    private readonly path: string,
    private readonly encoder: Encoder<Note>,
  ) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, '', { flag: 'wx' });
    this.append(encoder.header());
  }

  add(batch: Batch, parent: Arena): void {
    const arena = parent.child();
    const offset = this.size;
    const { parts, note } = this.encoder.encode(batch, arena);
    for (const part of parts) this.append(part);
    this.pieces.push({ offset, size: this.size - offset, rowCount: batch.rowCount, note });
    arena.dispose();
  }

  /** Adds the pieces of another file of the same encoding. */
  addFile({ path, pieces }: WrittenFile<Note>): void {
    const source = openSync(path, 'r');
    const buffer = Buffer.allocUnsafe(COPY_SIZE);
    try {
      for (const piece of pieces) {
        this.pieces.push({ ...piece, offset: this.size });
        for (let done = 0; done < piece.size; done += COPY_SIZE) {
          const size = Math.min(COPY_SIZE, piece.size - done);
          if (readSync(source, buffer, 0, size, piece.offset + done) < size) throw new Error(`${path} is cut short`);
          this.append(buffer.subarray(0, size));
        }
      }
    } finally {
      closeSync(source);
    }
  }

  finish(): WrittenFile<Note> {
    const { path, pieces } = this;
    this.append(this.encoder.footer(pieces));
    return { path, size: this.size, rowCount: sumOf(pieces, ({ rowCount }) => rowCount), pieces };
  }

  private append(bytes: Uint8Array): void {
    appendFileSync(this.path, bytes);
    this.size += bytes.length;
  }
}
