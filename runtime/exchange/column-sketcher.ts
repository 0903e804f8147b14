import { keyWord, mix } from '../../catalyst/codegen/compare.ts';
import type { Attribute } from '../../catalyst/expressions/expression.ts';
import { SKETCH_INDEX_BITS, SKETCH_SIZE } from '../../core/columns/sketch.ts';
import { I32 } from '../../core/wasm/binary.ts';
import type { Chunk } from '../vectors/chunk.ts';
import { ChunkKernel, type Frame, type Workspace } from '../vectors/chunk-kernel.ts';

function buildSketch({ g, bind, forEachRow }: Frame<number>, column: Attribute): undefined {
  const registers = bind(I32, (address) => address);
  forEachRow((row) => {
    const value = row.evaluate(column);
    g.unless(value.isNull, () => {
      const hash = mix(mix(mix(keyWord([value]).add(1))));
      const register = registers.add(hash.shrU(64 - SKETCH_INDEX_BITS).wrap());
      const rank = hash.shl(SKETCH_INDEX_BITS).countBits('clz').wrap().add(1);
      g.if(g.load('u8', register).ltU(rank), () => g.store('u8', register, rank));
    });
  });
}

/** Gives the sketch of a chunk's distinct values in `column`. */
export function columnSketcher(workspace: Workspace, column: Attribute): (rows: Chunk) => Uint8Array {
  const { heap } = workspace.arena;
  const registers = workspace.arena.allocate(SKETCH_SIZE);
  const kernel = new ChunkKernel<number>(workspace, {
    name: 'sketch',
    expressions: [column],
    build: (frame) => buildSketch(frame, column),
  });
  return (rows) => {
    heap.fill(registers, SKETCH_SIZE, 0);
    kernel.run(rows, registers);
    return new Uint8Array(heap.buffer, registers, SKETCH_SIZE).slice();
  };
}
