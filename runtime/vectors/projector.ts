import { CELL_WIDTH, type CellStorage, cellStorageOf, storeCell } from '../../catalyst/codegen/cells.ts';
import { Whole } from '../../catalyst/codegen/whole.ts';
import type { Definition, Expression } from '../../catalyst/expressions/expression.ts';
import { isDeterministic } from '../../catalyst/expressions/properties.ts';
import { withoutWidening } from '../../catalyst/functions/scalar/cast.ts';
import { Region } from '../../core/memory/arena.ts';
import { narrowestStorage } from '../../core/storage.ts';
import { I32 } from '../../core/wasm/binary.ts';
import { Chunk } from './chunk.ts';
import { ChunkKernel, type Frame, type Workspace } from './chunk-kernel.ts';
import { flatVector, NULL_VECTOR, type Vector } from './vector.ts';
import { elementAddress } from './vector-reader.ts';

interface OutputLayout {
  readonly storage: CellStorage;
  readonly nullable: boolean;
}

/** Each result is stored as narrowly as its bounds allow. */
function buildProjection(
  { g, bind, forEachRow }: Frame<readonly Vector[]>,
  expressions: readonly Expression[],
): { facts: OutputLayout[] } {
  const layouts: OutputLayout[] = [];
  forEachRow((row, index) => {
    expressions.forEach((expression, i) => {
      const { isNull, payload } = row.evaluate(expression);
      const storage = payload instanceof Whole ? narrowestStorage(payload.bounds) : cellStorageOf(expression.type);
      layouts.push({ storage, nullable: isNull !== undefined });
      storeCell(
        storage,
        elementAddress(
          bind(I32, (outputs) => outputs[i].data),
          index,
          CELL_WIDTH[storage],
        ),
        payload,
      );
      if (isNull) g.store('u8', bind(I32, (outputs) => outputs[i].valid).add(index), isNull.not());
    });
  });
  return { facts: layouts };
}

const needsNoCode = (expression: Expression): boolean =>
  expression.kind === 'column' || (expression.kind === 'literal' && expression.value === null);

/** Adds computed columns to chunks, all in one loop, which runs when the first of them is asked for. */
export class Projector {
  private readonly expressions = new Map<number, Expression>();
  private readonly positions = new Map<number, number>();
  private readonly regions: { data: Region; valid: Region }[] = [];
  private readonly kernel: ChunkKernel<readonly Vector[], OutputLayout[]>;
  /** Its values depend on the rows before, so it may skip no chunk. */
  private readonly isVolatile: boolean;

  constructor(workspace: Workspace, definitions: readonly Definition[]) {
    const computed: Expression[] = [];
    for (const { column, expression: written } of definitions) {
      const expression = withoutWidening(written);
      this.expressions.set(column.id, expression);
      if (needsNoCode(expression)) continue;
      this.positions.set(column.id, computed.push(expression) - 1);
      this.regions.push({ data: new Region(workspace.arena), valid: new Region(workspace.arena) });
    }
    this.isVolatile = !computed.every(isDeterministic);
    this.kernel = new ChunkKernel(workspace, {
      name: 'project',
      expressions: computed,
      build: (frame) => buildProjection(frame, computed),
    });
  }

  apply(input: Chunk): Chunk {
    let outputs = this.isVolatile ? this.compute(input) : undefined;
    return new Chunk(input.count, (column) => {
      const position = this.positions.get(column.id);
      if (position !== undefined) {
        outputs ??= this.compute(input);
        return outputs[position];
      }
      const source = this.expressions.get(column.id) ?? column;
      return source.kind === 'column' ? input.column(source) : NULL_VECTOR;
    });
  }

  private compute(input: Chunk): Vector[] {
    const { facts, run } = this.kernel.prepare(input);
    const outputs = facts.map(({ storage, nullable }, i) => {
      const { data, valid } = this.regions[i];
      return flatVector(
        storage,
        data.reserve(input.count * CELL_WIDTH[storage]),
        nullable ? valid.reserve(input.count) : 0,
      );
    });
    run(outputs);
    return outputs;
  }
}
