import type { Attribute } from '../../catalyst/expressions/expression.ts';
import type { BatchTransform, ExchangeOp, PhysicalPlan, ScanOp } from '../../catalyst/planner/physical-plan.ts';
import { getOrCreate } from '../../core/collections.ts';
import { typeName } from '../../core/types.ts';
import { valueKey } from '../../core/values/value.ts';
import { type Destination, type ReadOp, STAGE_VERSION, type Stage, type StageNode, type StageOp } from './stage.ts';

/** A stage, with what it reads. */
export interface PlannedStage {
  readonly stage: Stage;
  readonly inputs: readonly PlannedStage[];
  readonly scans: readonly ScanOp[];
  readonly transforms: readonly BatchTransform[];
  /** The part of the plan that it was cut from. */
  readonly plan: PhysicalPlan;
}

export type StagesByExchange = ReadonlyMap<number, PlannedStage>;

const exchangesIn = (plan: PhysicalPlan): PhysicalPlan[] => [
  ...(plan.op.kind === 'Exchange' ? [plan] : []),
  ...plan.children.flatMap(exchangesIn),
];

/**
 * Cuts a plan at its exchanges. Each stage comes after those that it reads, and equal stages are one.
 * The exchanges in `finished` have their stages already.
 */
export function cutIntoStages(
  plan: PhysicalPlan,
  destination: Destination,
  finished: StagesByExchange = new Map(),
): { stages: PlannedStage[]; byExchange: StagesByExchange } {
  const exchanges = new Map(exchangesIn(plan).map((exchange) => [(exchange.op as ExchangeOp).id, exchange]));
  const byExchange = new Map(finished);
  const byKey = new Map<string, PlannedStage>();
  const identities = new Map<object, number>();
  const identify = (thing: object): number => getOrCreate(identities, thing, () => identities.size);

  function stageOf(root: PhysicalPlan, output: readonly Attribute[], to: Destination): PlannedStage {
    const read: PhysicalPlan[] = [];
    const scans: ScanOp[] = [];
    const transforms: BatchTransform[] = [];
    const inputOf = (exchange: PhysicalPlan): number =>
      read.includes(exchange) ? read.indexOf(exchange) : read.push(exchange) - 1;

    function operatorOf(node: PhysicalPlan): StageOp {
      const { op } = node;
      if (op.kind === 'Exchange')
        return {
          kind: 'Read',
          input: inputOf(node),
          isPartitioned: 'keys' in op.partitioning || op.partitioning.kind === 'spread',
          buckets: 'keys' in op.partitioning ? op.partitioning.buckets : undefined,
        } satisfies ReadOp;
      if (op.kind === 'Scan') {
        return {
          kind: 'Source',
          source: scans.push(op) - 1,
          columns: op.columns,
          isByBucket: op.isByBucket,
          request: { columns: op.positions, fields: op.fields, filters: op.filters, limit: op.limit, topN: op.topN },
        };
      }
      if (op.kind === 'MapBatches') return { ...op, transform: transforms.push(op.transform) - 1 };
      if (op.kind !== 'Filter') return op;
      return {
        ...op,
        runtimeFilters: op.runtimeFilters.map((filter) => ({
          ...filter,
          source: inputOf(exchanges.get(filter.source) as PhysicalPlan),
        })),
      };
    }

    function convert(node: PhysicalPlan): StageNode {
      return {
        op: operatorOf(node),
        output: node.output,
        children: node.op.kind === 'Exchange' ? [] : node.children.map(convert),
      };
    }

    const stage: Stage = {
      version: STAGE_VERSION,
      root: { ...convert(root), output },
      destination: to,
      inputs: read.map((input) => input.output),
    };
    // Build sides come last and run first, since their sizes may change what becomes of the probe side.
    const inputs = read
      .toReversed()
      .map(({ op, children: [child], output: columns }) => {
        const { id, partitioning } = op as ExchangeOp;
        return getOrCreate(byExchange, id, () => stageOf(child, columns, partitioning));
      })
      .reverse();
    // No stage equals the last, which is often the only one.
    const key =
      to === destination
        ? 'last'
        : `${[...inputs, ...transforms].map(identify)} ${scans.map(({ table }) => identify(table))} ${canonicalText(stage)}`;
    return getOrCreate(byKey, key, () => ({ stage, inputs, scans, transforms, plan: root }));
  }

  stageOf(plan, plan.output, destination);
  return { stages: [...byKey.values()], byExchange };
}

/** Text that two stages share if they differ only in the ids and names of their columns. */
function canonicalText(stage: Stage): string {
  const numbers = new Map<number, number>();
  const print = (data: unknown): string => {
    if (typeof data !== 'object' || data === null || data instanceof Uint8Array)
      return valueKey((data ?? null) as never);
    if (Array.isArray(data)) return `[${data.map(print)}]`;
    const column = data as Attribute;
    if (column.kind === 'column')
      return `#${getOrCreate(numbers, column.id, () => numbers.size)}:${typeName(column.type)}`;
    return `{${Object.values(data).map(print)}}`;
  };
  return print(stage);
}
