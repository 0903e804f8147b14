import { CURSOR_OFFSET, LIMIT_OFFSET, Scratch } from '../../core/memory/scratch.ts';
import { I32 } from '../../core/wasm/binary.ts';
import type { Import } from '../../core/wasm/gen.ts';
import type { Address, Staged } from '../../core/wasm/staged.ts';
import type { Bytes } from './sql-value.ts';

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

  copy({ start, length }: Bytes): Bytes {
    const copy = this.allocate(length);
    this.handle.g.copyLoosely(copy, start, length);
    return { start: copy, length };
  }
}
