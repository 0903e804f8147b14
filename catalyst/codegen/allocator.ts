import { CURSOR_OFFSET, LIMIT_OFFSET, Scratch } from '../../core/memory/scratch.ts';
import { I32 } from '../../core/wasm/binary.ts';
import type { Import } from '../../core/wasm/gen.ts';
import type { Address, Staged } from '../../core/wasm/staged.ts';
import { checkedSize } from './sequence.ts';
import type { Bytes } from './sql-value.ts';

/** How far past its end a loose copy may write. */
export const LOOSE_BYTES = 16;

const allocateOnNewPage: Import<I32> = {
  params: [I32, I32],
  result: I32,
  implementation: (handle: number, size: number) => Scratch.of(handle).allocate(size >>> 0),
};

/** A `Scratch`, as generated code uses it. */
export class Allocator {
  constructor(readonly handle: Address) {}

  /** The 16 bytes after the allocation may be overwritten too, until the next one is made. */
  allocate(size: Staged<I32>): Address {
    const { handle } = this;
    const { g } = handle;
    const start = g.variable(g.load('i32', handle, CURSOR_OFFSET));
    g.if(
      size.ltU(g.load('i32', handle, LIMIT_OFFSET).sub(start)),
      () => g.store('i32', handle, start.add(size), CURSOR_OFFSET),
      () => start.set(g.call(allocateOnNewPage, handle, size)),
    );
    return start;
  }

  /** Extends a byte string that is empty or that `append` made. Its room is the power of two that its length implies. */
  append(earlier: Bytes, added: Bytes): Bytes {
    const { g } = this.handle;
    const roomFor = (size: Staged<I32>): Staged<I32> => g.i32(2).shl(size.sub(1).or(15).countBits('clz').xor(31));
    const length = checkedSize(earlier.length.extendU().add(added.length.extendU()));
    const start = g.variable(earlier.start);
    g.if(added.length.ne(0), () => {
      g.if(earlier.length.not().or(length.gtU(roomFor(earlier.length))), () => {
        start.set(this.allocate(roomFor(length).add(LOOSE_BYTES)));
        g.copyExactly(start, earlier.start, earlier.length);
      });
      g.copyLoosely(start.add(earlier.length), added.start, added.length);
    });
    return { start, length };
  }

  /**
   * Like `copy`, in the place of a byte string that `replace` made, if it has the room; so a value that keeps changing
   * leaves little behind. `earlier` starts at 0 if there is none. Its room is in the four bytes before it.
   */
  replace(earlier: Bytes, { start: from, length }: Bytes): Bytes {
    const { g } = this.handle;
    const start = g.variable(earlier.start);
    const room = g.branch(
      I32,
      start,
      () => g.load('i32', start.sub(4)),
      () => -1,
    );
    g.if(length.gt(room), () => {
      const grown = length.add(start.ne(0).choose(length.shrU(1), 0));
      start.set(this.allocate(grown.add(4 + LOOSE_BYTES)).add(4));
      g.store('i32', start.sub(4), grown);
    });
    g.copyLoosely(start, from, length);
    return { start, length };
  }

  copy({ start, length }: Bytes): Bytes {
    const copy = this.allocate(length);
    this.handle.g.copyLoosely(copy, start, length);
    return { start: copy, length };
  }
}
