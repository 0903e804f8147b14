import { CELL_WIDTH, type CellStorage, cellStorageOf, storeCell } from '../../catalyst/codegen/cells.ts';
import { Whole } from '../../catalyst/codegen/whole.ts';
import type { Definition, Expression } from '../../catalyst/expressions/expression.ts';
import { isDeterministic } from '../../catalyst/expressions/properties.ts';
import { withoutWidening } from '../../catalyst/functions/scalar/cast.ts';
import { range } from '../../core/collections.ts';
import { Region } from '../../core/memory/arena.ts';
import { narrowestStorage } from '../../core/storage.ts';
import { I32 } from '../../core/wasm/binary.ts';
import { Chunk } from './chunk.ts';
import { ChunkKernel, COLUMNS_PER_LOOP, type Frame, type Workspace } from './chunk-kernel.ts';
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

/** Computes some expressions in one loop. Its vectors are valid until its next run. */
class ProjectionLoop {
  private readonly regions: readonly { data: Region; valid: Region }[];
  private readonly kernel: ChunkKernel<readonly Vector[], OutputLayout[]>;

  constructor(workspace: Workspace, expressions: readonly Expression[]) {
    this.regions = expressions.map(() => ({ data: new Region(workspace.arena), valid: new Region(workspace.arena) }));
    this.kernel = new ChunkKernel(workspace, {
      name: 'project',
      expressions,
      build: (frame) => buildProjection(frame, expressions),
    });
  }

  run(input: Chunk): Vector[] {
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

/** Adds computed columns to chunks, many in one loop, which runs when the first of them is asked for. */
export class Projector {
  private readonly expressions = new Map<number, Expression>();
  private readonly positions = new Map<number, number>();
  private readonly loops: readonly ProjectionLoop[];
  private readonly loopSize: number;
  /** Its values depend on the rows before, so it may skip no chunk; and copies of one agree only within a loop. */
  private readonly isVolatile: boolean;

  constructor(workspace: Workspace, definitions: readonly Definition[]) {
    const computed: Expression[] = [];
    for (const { column, expression: written } of definitions) {
      const expression = withoutWidening(written);
      this.expressions.set(column.id, expression);
      if (!needsNoCode(expression)) this.positions.set(column.id, computed.push(expression) - 1);
    }
    this.isVolatile = !computed.every(isDeterministic);
    this.loopSize = this.isVolatile ? computed.length : COLUMNS_PER_LOOP;
    this.loops = range(Math.ceil(computed.length / this.loopSize)).map(
      (i) => new ProjectionLoop(workspace, computed.slice(i * this.loopSize, (i + 1) * this.loopSize)),
    );
  }

  apply(input: Chunk): Chunk {
    const outputs = this.isVolatile ? [this.loops[0].run(input)] : [];
    return new Chunk(input.count, (column) => {
      const position = this.positions.get(column.id);
      if (position !== undefined) {
        const loop = Math.floor(position / this.loopSize);
        outputs[loop] ??= this.loops[loop].run(input);
        return outputs[loop][position % this.loopSize];
      }
      const source = this.expressions.get(column.id) ?? column;
      return source.kind === 'column' ? input.column(source) : NULL_VECTOR;
    });
  }
}
