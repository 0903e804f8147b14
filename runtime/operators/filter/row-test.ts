import { formOf, isTrue } from '../../../catalyst/codegen/sql-value.ts';
import { columnsIn, type Expression, forEachPart } from '../../../catalyst/expressions/expression.ts';
import { I32 } from '../../../core/wasm/binary.ts';
import type { Flag, Staged } from '../../../core/wasm/staged.ts';
import type { Chunk } from '../../vectors/chunk.ts';
import { ChunkKernel, type Frame, type StagedRow, type Workspace } from '../../vectors/chunk-kernel.ts';
import { comparisonMask } from './comparison-mask.ts';
import { dictionaryMask } from './dictionary-mask.ts';

/** One step of a filter. */
export interface RowTest {
  /** Gives the number of rows that pass, and unless that is all of them writes their positions to `out`. */
  select(chunk: Chunk, out: number): number;
  /** A faster way for narrow, contiguous columns, if the test cannot fail: clears the bits of the rows that fail, or says that it cannot. */
  mask?(chunk: Chunk, bits: number): boolean;
  /** Roughly the nanoseconds that a row takes. */
  readonly cost: number;
  /** It only saves work further up, so it may be dropped if it passes most rows. */
  readonly isOptional?: boolean;
}

/** Emits a loop that lists the rows that pass. Every position is written, and kept or not without a branch. */
export function selectRows<Args extends { readonly out: number }>(
  { g, bind, forEachRow }: Frame<Args>,
  passes: (row: StagedRow) => Flag,
): { result: Staged<I32> } {
  const out = bind(I32, (args) => args.out);
  const end = g.variable(out);
  forEachRow((row, index) => {
    g.store('i32', end, index);
    end.increment(passes(row).shl(2));
  });
  return { result: end.sub(out).shrU(2) };
}

const TEXT_COST = 4;

function costOf(condition: Expression): number {
  let cost = 0;
  forEachPart(condition, (part) => {
    if (part.kind === 'column') cost += formOf(part.type) === 'bytes' ? TEXT_COST : 1;
  });
  return cost;
}

export function conditionTest(workspace: Workspace, condition: Expression): RowTest {
  const kernel = new ChunkKernel<{ out: number }>(workspace, {
    name: 'filter',
    expressions: [condition],
    build: (frame) => selectRows(frame, (row) => isTrue(row.evaluate(condition))),
  });
  const select = (chunk: Chunk, out: number): number => kernel.run(chunk, { out });
  const columns = columnsIn([condition]);
  const needsOneText = columns.length === 1 && formOf(columns[0].type) === 'bytes';
  const mask = needsOneText ? dictionaryMask(workspace.arena, columns[0], select) : comparisonMask(condition);
  return { cost: costOf(condition), select, mask };
}
