import type { Attribute } from '../../catalyst/expressions/expression.ts';
import { type Batch, type ColumnData, lengthOf } from '../../core/columns/batch.ts';
import { readBlock, writeBlock } from '../../core/columns/block.ts';
import { defineError, messageOf, QuernError } from '../../core/errors.ts';
import { quoteName } from '../../core/names.ts';
import { isIntegerStorage, storageOf } from '../../core/storage.ts';
import { typeName } from '../../core/types.ts';
import type { TransformOp } from '../scheduler/stage.ts';
import { BatchLoader } from '../vectors/batch-loader.ts';
import type { Chunk } from '../vectors/chunk.ts';
import { RowBuffer } from '../vectors/row-buffer.ts';
import type { Operator } from './pipeline.ts';

const operatorFailed = defineError(
  'OPERATOR_FAILED',
  (p: { operator: string; reason: string }) => `The operator ${p.operator} failed: ${p.reason}`,
);

/** Generated code checks no bounds, so a column that is not what it claims to be must not reach it. */
function checked(data: ColumnData | undefined, { name, type }: Attribute, rowCount: number): ColumnData {
  const column = quoteName(name);
  if (!data) throw new Error(`it gave no column ${column}.`);
  if (lengthOf(data) < rowCount) throw new Error(`${column} has ${lengthOf(data)} values for ${rowCount} rows.`);
  const [given, wanted] = [(data.storage === 'dictionary' ? data.dictionary : data).storage, storageOf(type)];
  if (given === wanted || (isIntegerStorage(given) && isIntegerStorage(wanted))) return data;
  throw new Error(`${column} is stored as ${given}, which cannot hold ${typeName(type)}.`);
}

/** Hands its input to a JavaScript function as batches, and passes on the batches that come back. */
export const mapBatches: Operator<TransformOp> = ({ op: { name, inputs, columns, transform } }, [input], context) => {
  const buffer = new RowBuffer(context, inputs);
  const loader = new BatchLoader(context.arena, columns, context.batchSize);

  /** Each batch is a copy outside the heap, so that the function may keep it. */
  async function* batchesOf(chunks: AsyncIterable<Chunk>): AsyncGenerator<Batch> {
    for await (const chunk of chunks) {
      buffer.clear();
      buffer.append(chunk);
      const data = inputs.map((column) => buffer.bufferOf(column).toColumn());
      yield readBlock(writeBlock(chunk.count, data, (size) => new Uint8Array(size)));
    }
  }

  return async function* (partitions) {
    for (const partition of partitions) {
      const batches = batchesOf(input([partition]));
      try {
        const { signal, batchSize, timeZone } = context;
        for await (const batch of context.task.transforms[transform](batches, { signal, batchSize, timeZone })) {
          const { rowCount } = batch;
          const data = columns.map((column, i) => checked(batch.column(i), column, rowCount));
          yield* loader.chunks({ rowCount, column: (index) => data[index] });
          if (context.shouldPause) await context.pause();
        }
      } catch (cause) {
        throw cause instanceof QuernError
          ? cause
          : operatorFailed({ operator: name, reason: messageOf(cause) }, { cause });
      } finally {
        await batches.return(undefined);
      }
    }
  };
};
