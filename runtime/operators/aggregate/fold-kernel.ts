/** The second pass of an aggregate over a chunk: it evaluates each row's inputs and folds them into its group. */
import { Allocator } from '../../../catalyst/codegen/allocator.ts';
import { CallSite } from '../../../catalyst/codegen/call-site.ts';
import { anyFlag, isTrue, present, type SqlValue } from '../../../catalyst/codegen/sql-value.ts';
import { type AggregateCall, childrenOf } from '../../../catalyst/expressions/expression.ts';
import type { Fold, Slot } from '../../../catalyst/functions/definition.ts';
import { aggregateFunction } from '../../../catalyst/functions/registry.ts';
import type { AggregateOp } from '../../../catalyst/planner/physical-plan.ts';
import { range } from '../../../core/collections.ts';
import { typeName } from '../../../core/types.ts';
import { TimeZone } from '../../../core/values/time-zone.ts';
import { I32 } from '../../../core/wasm/binary.ts';
import type { Gen } from '../../../core/wasm/gen.ts';
import type { Chunk } from '../../vectors/chunk.ts';
import {
  ChunkKernel,
  COLUMNS_PER_LOOP,
  type Frame,
  type StagedRow,
  type Workspace,
} from '../../vectors/chunk-kernel.ts';
import { elementAddress } from '../../vectors/vector-reader.ts';
import type { GroupLayout } from './group-layout.ts';
import type { GroupTable } from './group-table.ts';

export function foldRow(
  g: Gen,
  call: Pick<AggregateCall, 'name' | 'args' | 'filter'>,
  row: StagedRow,
  update: (args: readonly SqlValue[]) => void,
): void {
  g.unless(call.filter && isTrue(row.evaluate(call.filter)).not(), () => {
    const args = call.args.map((arg) => row.evaluate(arg));
    if (aggregateFunction(call.name).nulls === 'handle') return update(args);
    g.unless(anyFlag(args.map(({ isNull }) => isNull)), () =>
      update(args.map(({ type, payload }) => present(type, payload))),
    );
  });
}

function buildFold(frame: Frame<GroupTable>, op: AggregateOp, layout: GroupLayout, zone: TimeZone): undefined {
  const { g, bind, allocator } = frame;
  const [entries, found] = [bind(I32, (table) => table.entries.address), bind(I32, (table) => table.found.address)];
  const strings = new Allocator(bind(I32, (table) => table.strings.handle));
  frame.forEachRow((row, index) => {
    const entry = entries.add(op.keys.length === 0 ? layout.width : g.load('i32', elementAddress(found, index, 4)));
    for (const { call, state } of op.aggregates) {
      const fold = aggregateFunction(call.name).fold as Fold;
      const slots: Slot[] = state.map((column) => layout.slot(column, entry, strings, { overwrites: true }));
      const shape = { type: call.type, argTypes: call.args.map(({ type }) => type), constants: [], zone };
      const siteFor = (args: readonly SqlValue[]): CallSite => new CallSite(shape, allocator, args, undefined);
      if (op.phase === 'final') fold.merge(siteFor(state.map((column) => row.evaluate(column))), slots);
      else foldRow(g, call, row, (args) => fold.update(siteFor(args), slots));
    }
  });
}

function foldKernel(
  workspace: Workspace,
  whole: AggregateOp,
  first: number,
  layout: GroupLayout,
): ChunkKernel<GroupTable> {
  const op = { ...whole, aggregates: whole.aggregates.slice(first, first + COLUMNS_PER_LOOP) };
  const merges = op.phase === 'final';
  const described = op.aggregates.map(
    ({ call }) =>
      `${call.name}(${call.args.map(({ type }) => typeName(type))})${call.filter ? '?' : ''}${typeName(call.type)}`,
  );
  return new ChunkKernel(workspace, {
    name: `fold ${merges} ${first} ${op.keys.length} ${layout.shape} ${described}`,
    expressions: op.aggregates.flatMap(({ call, state }) => (merges ? state : childrenOf(call))),
    build: (frame) => buildFold(frame, op, layout, TimeZone.of(workspace.timeZone)),
  });
}

/** Folds the rows of a chunk into the groups that have been found for them. */
export type FoldChunk = (chunk: Chunk, table: GroupTable) => void;

export function chunkFolder(workspace: Workspace, op: AggregateOp, layout: GroupLayout): FoldChunk {
  const kernels = range(Math.ceil(op.aggregates.length / COLUMNS_PER_LOOP)).map((part) =>
    foldKernel(workspace, op, part * COLUMNS_PER_LOOP, layout),
  );
  return (chunk, table) => {
    for (const kernel of kernels) kernel.run(chunk, table);
  };
}
