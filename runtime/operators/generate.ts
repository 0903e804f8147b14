import { CELL_WIDTH, cellStorageOf, storeCell } from '../../catalyst/codegen/cells.ts';
import { sequenceElement, sequenceLength } from '../../catalyst/codegen/sequence.ts';
import { type Bytes, nullValue, present, type SqlValue } from '../../catalyst/codegen/sql-value.ts';
import { Whole } from '../../catalyst/codegen/whole.ts';
import type { GenerateOp } from '../../catalyst/planner/physical-plan.ts';
import { generatedColumns } from '../../catalyst/plans/generate.ts';
import { Region } from '../../core/memory/arena.ts';
import { Int, structOf } from '../../core/types.ts';
import { I32 } from '../../core/wasm/binary.ts';
import type { Staged } from '../../core/wasm/staged.ts';
import { Chunk, Selector } from '../vectors/chunk.ts';
import { ChunkKernel, type Frame } from '../vectors/chunk-kernel.ts';
import { flatVector, type Vector } from '../vectors/vector.ts';
import { elementAddress } from '../vectors/vector-reader.ts';
import { multiplied, type Operator } from './pipeline.ts';

interface Buffers {
  /** The row and the element at which to go on, as two i32s. */
  readonly progress: number;
  readonly capacity: number;
  /** Receives the input row of each output row. */
  readonly rows: number;
  readonly outputs: readonly Vector[];
}

/** Calls `emit` with the values of `op.columns` for one element. */
function readElement(op: GenerateOp, sequence: Bytes, index: Staged<I32>, emit: (values: SqlValue[]) => void): void {
  const { g } = index;
  const { columns } = op;
  if (!op.spreadsStructs) {
    emit(columns.map(({ type }, i) => sequenceElement(sequence, index.mul(columns.length).add(i), type)));
    return;
  }
  const { isNull = g.i32(0), payload } = sequenceElement(sequence, index, structOf(columns));
  g.if(
    isNull,
    () => emit(columns.map(({ type }) => nullValue(g, type))),
    () => emit(columns.map(({ type }, i) => sequenceElement(payload as Bytes, g.i32(i), type))),
  );
}

/** Fills the buffers, and gives the number of rows. It can stop in the middle of a collection. */
function buildGenerate({ g, bind, count, rowAt }: Frame<Buffers>, op: GenerateOp): { result: Staged<I32> } {
  const progress = bind(I32, (buffers) => buffers.progress);
  const capacity = bind(I32, (buffers) => buffers.capacity);
  const rows = bind(I32, (buffers) => buffers.rows);
  const [row, element] = [g.variable(g.load('i32', progress)), g.variable(g.load('i32', progress, 4))];
  const made = g.variable(g.i32(0));
  const targets = generatedColumns(op).map(({ type, nullable }, i) => ({
    type,
    data: bind(I32, ({ outputs }) => outputs[i].data),
    valid: nullable ? bind(I32, ({ outputs }) => outputs[i].valid) : undefined,
  }));

  const store = (values: readonly SqlValue[]): void => {
    targets.forEach(({ type, data, valid }, i) => {
      const [storage, { isNull, payload }] = [cellStorageOf(type), values[i]];
      storeCell(storage, elementAddress(data, made, CELL_WIDTH[storage]), payload);
      if (valid) g.store('u8', valid.add(made), isNull?.not() ?? 1);
    });
    g.store('i32', elementAddress(rows, made, 4), row);
    made.set(made.add(1));
  };
  const storeElement = (values: readonly SqlValue[]): void =>
    store(op.position ? [present(Int, Whole.ofInt(element)), ...values] : values);

  g.while(
    () => row.lt(count).and(made.lt(capacity)),
    () => {
      const { isNull, payload } = rowAt(row).evaluate(op.collection);
      const length = g.variable(g.i32(0));
      g.unless(isNull, () =>
        length.set(sequenceLength(payload as Bytes).shr(op.collection.type.kind === 'map' ? 1 : 0)),
      );
      if (op.outer) g.if(length.not(), () => store(targets.map(({ type }) => nullValue(g, type))));
      g.while(
        () => element.lt(length).and(made.lt(capacity)),
        () => {
          readElement(op, payload as Bytes, element, storeElement);
          element.set(element.add(1));
        },
      );
      g.if(element.eq(length), () => {
        row.set(row.add(1));
        element.set(0);
      });
    },
  );
  g.store('i32', progress, row);
  g.store('i32', progress, element, 4);
  return { result: made };
}

function* generated(
  chunk: Chunk,
  buffers: Buffers,
  { kernel, selector, byId }: { kernel: ChunkKernel<Buffers>; selector: Selector; byId: ReadonlyMap<number, Vector> },
): Generator<Chunk> {
  for (let count = kernel.run(chunk, buffers); count > 0; count = kernel.run(chunk, buffers)) {
    const repeated = selector.select(chunk, buffers.rows, count);
    yield new Chunk(count, (column) => byId.get(column.id) ?? repeated.column(column));
  }
}

/** Elements are read in place: text and nested values are not copied, and neither are the columns of the input. */
export const generate: Operator<GenerateOp> = ({ op }, [input], context) => {
  const { arena, batchSize: capacity } = context;
  const columns = generatedColumns(op);
  const outputs = columns.map(({ type, nullable }) => {
    const storage = cellStorageOf(type);
    return flatVector(storage, arena.allocate(capacity * CELL_WIDTH[storage]), nullable ? arena.allocate(capacity) : 0);
  });
  const byId = new Map(columns.map(({ id }, i) => [id, outputs[i]]));
  const [progress, rows, selector] = [new Region(arena), arena.allocate(4 * capacity), new Selector(arena)];
  const kernel = new ChunkKernel<Buffers>(context, {
    name: `generate ${op.outer} ${op.spreadsStructs} ${op.position !== undefined}`,
    expressions: [op.collection],
    build: (frame) => buildGenerate(frame, op),
  });

  const expansion = { kernel, selector, byId };
  const rowsOf = (chunk: Chunk): Iterable<Chunk> =>
    generated(chunk, { progress: progress.reserveZeroed(8), capacity, rows, outputs }, expansion);
  return (partitions) => multiplied(input(partitions), rowsOf, context);
};
