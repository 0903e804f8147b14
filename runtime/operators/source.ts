import type { Attribute } from '../../catalyst/expressions/expression.ts';
import type { Batch } from '../../core/columns/batch.ts';
import type { SourceFilter, Table } from '../../core/connector/table.ts';
import { defineError, messageOf, QuernError } from '../../core/errors.ts';
import { type Bounds, boundsOf, intersectBounds } from '../../core/storage.ts';
import { isBigintType } from '../../core/values/value.ts';
import { loadModule } from '../executors/load-module.ts';
import { scannedSpan } from '../scheduler/buckets.ts';
import type { SourceOp } from '../scheduler/stage.ts';
import { BatchLoader } from '../vectors/batch-loader.ts';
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

function hintsFor({ type }: Attribute, column: number, wanted: Bounds | undefined): SourceFilter[] {
  const { min, max } = wanted ? intersectBounds(wanted, boundsOf(type)) : { min: 1n, max: 0n };
  if (min > max) return [];
  const asValue = (bound: bigint): bigint | number => (isBigintType(type) ? bound : Number(bound));
  return [
    { kind: 'compare', column, op: '>=', value: asValue(min) },
    { kind: 'compare', column, op: '<=', value: asValue(max) },
  ];
}

export const source: Operator<SourceOp> = ({ op: { source, columns, request } }, _, context) => {
  const { name, scanner, partitions: pieces } = context.task.sources[source];
  const { batchSize } = context;
  const loader = new BatchLoader(context.arena, columns, batchSize);
  const guarded = (batch: Batch): Batch => ({
    rowCount: batch.rowCount,
    column(index) {
      try {
        const column = batch.column(index);
        context.meter?.countBytes(column);
        return column;
      } catch (error) {
        throw sourceFailure(name, error);
      }
    },
  });

  function* piecesOf(partitions: Iterable<number>): Generator<unknown> {
    for (const partition of partitions)
      yield* pieces.slice(...scannedSpan(context.task.sources[source], partition, partition + 1));
  }

  return async function* (partitions) {
    const table = typeof scanner === 'string' ? await loadModule<Pick<Table, 'scan'>>(scanner) : scanner;
    const hints = columns.flatMap((column, i) => hintsFor(column, request.columns[i], context.hints.get(column.id)));
    const requests = lookupRequests(context, columns, request);
    for (const partition of piecesOf(partitions))
      for (const wanted of requests) {
        const arena = context.arena.child();
        try {
          const scan = {
            ...wanted,
            partition,
            hints,
            batchSize,
            signal: context.signal,
            loadModule,
            arena,
          };
          for await (const batch of scanWithRetries(table, scan, name)) {
            for (const chunk of loader.chunks(guarded(batch))) {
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
  };
};
