import { crc32 } from 'node:zlib';
import type { Arena, Shelf } from '../../core/connector/index.ts';
import type { OpenFile } from '../files/data-file.ts';
import { check } from '../files/errors.ts';
import { bytesOf, type Decompress, type Span } from './codecs.ts';
import { after } from './encodings.ts';
import type { Codec, PageHeader } from './metadata.ts';

/** A page whose header has been read. */
export interface PageLocation {
  readonly header: PageHeader;
  readonly position: number;
}

interface BodySource {
  readonly path: string;
  readonly file: OpenFile;
  readonly codec: Codec | undefined;
  readonly decompress: Decompress;
  readonly arena: Arena;
  readonly shelf: Shelf | undefined;
}

/** Reads the pages of a column chunk into the heap, checked and uncompressed. */
export class PageBodies {
  constructor(private readonly source: BodySource) {}

  /** Frees the bytes as soon as `use` is done, so that the next page finds warm memory. */
  with<T>(page: PageLocation, use: (body: Span) => T): T {
    const { header } = page;
    const body = header.isCompressed && this.source.codec !== 'UNCOMPRESSED' ? this.recall(page) : this.read(page);
    const result = use(body);
    this.source.arena.release(body.address);
    return result;
  }

  private read({ header, position }: PageLocation): Span {
    const { file, arena } = this.source;
    const stored = { address: arena.allocate(header.storedSize), size: header.storedSize };
    const bytes = bytesOf(arena.heap, stored);
    file.readNow(bytes, position);
    check(header.checksum === undefined || header.checksum === crc32(bytes), 'a page fails its checksum');
    return stored;
  }

  private recall(page: PageLocation): Span {
    const { path, arena, shelf } = this.source;
    if (!shelf) return this.expand(page);
    const key = `${page.position} ${path}`;
    const kept = shelf.get(key);
    if (!kept) {
      const body = this.expand(page);
      shelf.offer(key, bytesOf(arena.heap, body));
      return body;
    }
    const address = arena.allocate(kept.length);
    arena.heap.write(address, kept);
    return { address, size: kept.length };
  }

  private expand(page: PageLocation): Span {
    const { decompress, arena } = this.source;
    const { size, levelSizes } = page.header;
    const stored = this.read(page);
    const body = { address: arena.allocate(size), size };
    const levelSize = levelSizes ? levelSizes.repetition + levelSizes.definition : 0;
    const [out, input] = [after(body, levelSize), after(stored, levelSize)];
    if (levelSize > 0) arena.heap.move(body.address, stored.address, levelSize);
    if (out.size > 0) decompress(arena, out, input);
    arena.release(stored.address);
    return body;
  }
}
