import { type Attribute, childrenOf, columnsIn, type Expression, inputsOf } from '../expressions/expression.ts';
import { windowKeyColumns } from '../plans/window.ts';
import type { PhysicalOp, PhysicalPlan, ScanOp } from './physical-plan.ts';

function usedBy(op: PhysicalOp): readonly Expression[] {
  switch (op.kind) {
    case 'Filter':
      return [...op.conditions, ...[...op.runtimeFilters, ...op.bucketFilters].map(({ column }) => column)];
    case 'Project':
      return op.definitions.map(({ expression }) => expression);
    case 'Generate':
      return [op.collection];
    case 'Expand':
      return op.projections.flat();
    case 'HashAggregate':
      return [
        ...op.keys,
        ...op.aggregates.flatMap(({ call, state }) => (op.phase === 'final' ? state : childrenOf(call))),
      ];
    case 'Window':
      return [...windowKeyColumns(op), ...op.functions.flatMap(({ call }) => inputsOf(call))];
    case 'Join':
      return [...op.keys.flatMap(({ probe, build }) => [probe, build]), ...op.residual];
    case 'Sort':
      return op.rangeKey ? [op.rangeKey] : op.orders.map(({ expression }) => expression);
    case 'MapBatches':
      return op.inputs;
    case 'Union':
      return op.inputs.flat();
    case 'Exchange':
      return 'keys' in op.partitioning ? op.partitioning.keys : [];
    default:
      return [];
  }
}

/** The optimizer prunes the scans that it sees, but a hosted plan becomes one only in the memo. */
const narrowed = (scan: ScanOp, columns: readonly Attribute[]): ScanOp => ({
  ...scan,
  columns,
  positions: columns.map(({ id }) => scan.positions[scan.columns.findIndex((column) => column.id === id)]),
});

/** Cuts each node's output down to the columns that are used above it, which are what exchanges, sorts and joins keep. */
export function trimOutputs(plan: PhysicalPlan, wanted: readonly Attribute[]): PhysicalPlan {
  const wantedIds = new Set(wanted.map(({ id }) => id));
  const isShared = plan.op.kind === 'Exchange' && plan.op.isShared;
  const output = plan.output.filter(({ id }) => isShared || wantedIds.has(id));
  const below = [...output, ...columnsIn(usedBy(plan.op))];
  return {
    op: plan.op.kind === 'Scan' && plan.op.replaces ? narrowed(plan.op, output) : plan.op,
    output,
    estimatedRows: plan.estimatedRows,
    cost: plan.cost,
    children: plan.children.map((child) => trimOutputs(child, below)),
  };
}
