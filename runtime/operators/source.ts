import type { Attribute } from '../../catalyst/expressions/expression.ts';
import { flatMap } from '../../core/collections.ts';
import type { Batch, ColumnData } from '../../core/columns/batch.ts';
import type { SourceFilter, Table } from '../../core/connector/table.ts';
import { defineError, messageOf, QuernError } from '../../core/errors.ts';
import { boundsOf, intersectBounds } from '../../core/storage.ts';
import { isBigintType } from '../../core/values/value.ts';
import { shelfFor } from '../exchange/shelf.ts';
import { loadModule } from '../executors/load-module.ts';
import type { TaskContext } from '../executors/task-context.ts';
import { scannedSpan } from '../scheduler/buckets.ts';
import type { SourceOp } from '../scheduler/stage.ts';
import type { Source } from '../scheduler/task.ts';
import { BatchLoader } from '../vectors/batch-loader.ts';
import type { Chunk } from '../vectors/chunk.ts';
import { lookupRequests } from './lookup.ts';
import type { Operator } from './pipeline.ts';
import { scanWithRetries } from './retry.ts';

const sourceFailed = defineError(
  'SOURCE_FAILED',
  (p: { source: string; reason: string }) => `Reading ${p.source} failed: ${p.reason}`,
);

/** Names the source in an error that a connector did not explain itself. */
export const sourceFailure = (name: string, error: unknown): QuernError =>
  error instanceof QuernError ? error : sourceFailed({ source: name, reason: messageOf(error) }, { cause: error });

function hintsFor({ id, type }: Attribute, column: number, { hints, textHints }: TaskContext): SourceFilter[] {
  const [wanted, values] = [hints.get(id), textHints.get(id)];
  if (values?.length) return [{ kind: 'in', column, values }];
  const { min, max } = wanted ? intersectBounds(wanted, boundsOf(type)) : { min: 1n, max: 0n };
  if (min > max) return [];
  const asValue = (bound: bigint): bigint | number => (isBigintType(type) ? bound : Number(bound));
  return [
    { kind: 'compare', column, op: '>=', value: asValue(min) },
    { kind: 'compare', column, op: '<=', value: asValue(max) },
  ];
}

class Scanner {
  private readonly source: Source;
  private readonly loader: BatchLoader;

  constructor(
    private readonly op: SourceOp,
    private readonly context: TaskContext,
  ) {
    this.source = context.task.sources[op.source];
    this.loader = new BatchLoader(context.arena, op.columns, context.batchSize);
  }

  async *scan(partitions: Iterable<number>): AsyncGenerator<Chunk> {
    const { context, source, loader } = this;
    const { name, scanner } = source;
    const { columns, request } = this.op;
    const table = typeof scanner === 'string' ? await loadModule<Pick<Table, 'scan'>>(scanner) : scanner;
    const hints = columns.flatMap((column, i) => hintsFor(column, request.columns[i], context));
    const requests = lookupRequests(context, columns, request);
    const pieces = flatMap(partitions, (each) => source.partitions.slice(...scannedSpan(source, each, each + 1)));
    const { batchSize, signal } = context;
    const shelf = source.shelfId ? shelfFor(source.shelfId, context.task.settings) : undefined;
    for (const partition of pieces)
      for (const wanted of requests) {
        const arena = context.arena.child();
        try {
          const scan = { ...wanted, partition, hints, batchSize, signal, loadModule, arena, shelf };
          for await (const batch of scanWithRetries(table, scan, name)) {
            for (const chunk of loader.chunks(this.guarded(batch))) {
              yield chunk;
              if (context.shouldPause) await context.pause();
            }
          }
        } catch (error) {
          throw sourceFailure(name, error);
        } finally {
          arena.dispose();
        }
      }
  }

  private guarded(batch: Batch): Batch {
    const column = (index: number): ColumnData => {
      try {
        const data = batch.column(index);
        this.context.meter?.countBytes(data);
        return data;
      } catch (error) {
        throw sourceFailure(this.source.name, error);
      }
    };
    return { rowCount: batch.rowCount, column };
  }
}

export const source: Operator<SourceOp> = ({ op }, _, context) => {
  const scanner = new Scanner(op, context);
  return (partitions) => scanner.scan(partitions);
};
