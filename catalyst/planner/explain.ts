import { type ColumnNamer, printDefinition, printExpression } from '../expressions/print.ts';
import { describeLimit, describeOrders, describeScan, listOf } from '../plans/describe.ts';
import { describeGenerate } from '../plans/generate.ts';
import { describeWindow } from '../plans/window.ts';
import { printTree } from '../trees/print-tree.ts';
import type { JoinOp, Partitioning, PhysicalPlan, ScanOp } from './physical-plan.ts';

const KEY_OPERATORS = { nothing: '=', null: '<=>', everything: '= (null-aware)' };

/** The probe side, which is printed first, counts as the left. */
function joinType({ givesPairs, keepsProbe, keepsBuild }: JoinOp): string {
  if (givesPairs) return keepsProbe ? (keepsBuild ? 'full' : 'left') : keepsBuild ? 'right' : 'inner';
  const type = { matched: 'semi', unmatched: 'anti', marked: 'mark' }[keepsProbe ?? keepsBuild ?? 'matched'];
  return keepsBuild ? `right ${type}` : type;
}

export function joinMethodOf(op: JoinOp): string {
  const byKeys = op.isMerge ? 'SortMergeJoin' : op.isPartitioned ? 'ShuffleHashJoin' : 'BroadcastHashJoin';
  if (op.keys.length > 0) return byKeys;
  return op.range ? 'RangeJoin' : 'NestedLoopJoin';
}

function describeJoin(op: JoinOp, nameOf: ColumnNamer): string {
  const conditions = [
    ...op.keys.map(
      ({ probe, build, nullMatches }) => `${nameOf(probe)} ${KEY_OPERATORS[nullMatches]} ${nameOf(build)}`,
    ),
    ...op.residual.map((condition) => printExpression(condition, nameOf)),
  ];
  return `${joinMethodOf(op)} ${joinType(op)} ${listOf(conditions, String)}`;
}

function describeBuckets({ table, isByBucket, onlyBuckets }: ScanOp): string {
  if (onlyBuckets) return ` buckets=${onlyBuckets.length}/${table.partitioning?.count}`;
  return isByBucket ? ` buckets=${table.partitioning?.count}` : '';
}

function describePartitioning(partitioning: Partitioning, nameOf: ColumnNamer): string {
  if (!('keys' in partitioning)) return partitioning.kind;
  const { kind, keys, buckets } = partitioning;
  return `${kind}(${keys.map(nameOf).join(', ')})${buckets ? ` buckets=${buckets}` : ''}`;
}

export function describeOperator({ op }: PhysicalPlan, nameOf: ColumnNamer): string {
  switch (op.kind) {
    case 'Scan':
      return `Scan ${describeScan(op, nameOf)}${describeBuckets(op)}`;
    case 'Values':
      return `Values ${listOf(op.columns, nameOf)} rows=${op.rows.length}`;
    case 'Filter': {
      const conditions = op.conditions.map((condition) => printExpression(condition, nameOf));
      const keys = [...op.runtimeFilters, ...op.bucketFilters].map(
        ({ column, sourceColumn }) => `${nameOf(column)} IN keys(${nameOf(sourceColumn)})`,
      );
      return `Filter ${listOf([...conditions, ...keys], String)}`;
    }
    case 'Project':
      return `Project ${listOf(op.definitions, (definition) => printDefinition(definition, nameOf))}`;
    case 'HashAggregate':
      return `${op.isStreaming ? 'StreamingAggregate' : 'HashAggregate'} ${op.phase} keys=${listOf(op.keys, nameOf)} ${listOf(op.aggregates, ({ call }) => printExpression(call, nameOf))}`;
    case 'Window':
      return `Window ${describeWindow(op, nameOf)}`;
    case 'Join':
      return describeJoin(op, nameOf);
    case 'Sort':
      return `${op.limit === undefined ? 'Sort' : 'TopN'} ${describeOrders(op, nameOf)}`;
    case 'Limit':
      return `Limit ${describeLimit(op)}`;
    case 'Exchange':
      return `Exchange ${describePartitioning(op.partitioning, nameOf)}`;
    case 'Generate':
      return `Generate ${describeGenerate(op, nameOf)}`;
    case 'Expand':
    case 'Union':
      return `${op.kind} ${listOf(op.columns, nameOf)}`;
    case 'MapBatches':
      return `MapBatches ${op.name} ${listOf(op.columns, nameOf)}`;
    case 'Coalesce':
      return op.buckets ? `Coalesce buckets=${op.buckets}` : op.kind;
  }
}

export const explainPlan = (plan: PhysicalPlan): string => printTree(plan, describeOperator);
