import { rowsKernels } from '../../../core/kernels/generated/rows.ts';
import { type Arena, Region } from '../../../core/memory/arena.ts';
import { Chunk, Selector } from '../../vectors/chunk.ts';
import type { GroupTable } from './group-table.ts';

/** Cuts a chunk of sorted rows, whose groups have been found, where its last group starts. */
export function lastRunSplitter(arena: Arena, table: GroupTable): (chunk: Chunk) => [before: Chunk, last: Chunk] {
  const [positions, selector] = [new Region(arena), new Selector(arena)];
  return (chunk) => {
    const entries = new Uint32Array(arena.heap.buffer, table.found.address, chunk.count);
    const start = entries.findLastIndex((entry) => entry !== entries[chunk.count - 1]) + 1;
    const count = chunk.count - start;
    rowsKernels().countRows(positions.reserve(4 * count), start, 1, count);
    return [new Chunk(start, (column) => chunk.column(column)), selector.select(chunk, positions.address, count)];
  };
}
