/** Constant text in generated code, and text that is put together piece by piece. */
import type { I32 } from '../../core/wasm/binary.ts';
import type { Address, Flag, Staged, Variable } from '../../core/wasm/staged.ts';
import { type Allocator, LOOSE_BYTES } from './allocator.ts';
import { checkedSize } from './sequence.ts';
import type { Bytes } from './sql-value.ts';

export const codeOf = (character: string): number => character.charCodeAt(0);

/** Gives the position after the text. */
export function writeConstant(at: Address, text: string): Address {
  const bytes = Buffer.from(text);
  for (const [i, byte] of bytes.entries()) at.g.store('u8', at, byte, i);
  return at.add(bytes.length);
}

export function equalsConstant({ start, length }: Bytes, text: string): Flag {
  const { g } = start;
  const bytes = Buffer.from(text);
  const isSame = g.variable(g.i32(0));
  g.block((differs) => {
    differs.jumpIf(length.ne(bytes.length));
    for (const [i, byte] of bytes.entries()) differs.jumpIf(g.load('u8', start, i).ne(byte));
    isSame.set(1);
  });
  return isSame;
}

const FIRST_ROOM = 96;

/** Other allocations may come between its pieces. */
export class TextBuilder {
  private readonly start: Variable<I32>;
  private readonly length: Variable<I32>;
  private readonly room: Variable<I32>;

  constructor(private readonly allocator: Allocator) {
    const { g } = allocator.handle;
    [this.length, this.room] = [g.variable(g.i32(0)), g.variable(g.i32(FIRST_ROOM))];
    this.start = g.variable(allocator.allocate(this.room.add(LOOSE_BYTES)));
  }

  get built(): Bytes {
    return { start: this.start, length: this.length };
  }

  add(piece: string | Bytes): void {
    const { g } = this.start;
    if (typeof piece === 'string') writeConstant(this.extend(g.i32(Buffer.byteLength(piece))), piece);
    else g.copyLoosely(this.extend(piece.length), piece.start, piece.length);
  }

  /** Gives the position of the added bytes. */
  private extend(size: Staged<I32>): Address {
    const { start, length, room } = this;
    const needed = length.add(size);
    start.g.if(needed.gtU(room), () => {
      room.set(checkedSize(needed.extendU().shl(1)));
      const larger = this.allocator.allocate(room.add(LOOSE_BYTES));
      start.g.copyExactly(larger, start, length);
      start.set(larger);
    });
    const at = start.add(length);
    length.set(needed);
    return at;
  }
}
