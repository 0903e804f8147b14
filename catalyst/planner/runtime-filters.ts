/**
 * A join drops the probe rows that match no build row, so they can be dropped as early as their scan. The build
 * side's stage finishes first, and its keys become a filter there.
 */
import type { Estimator } from '../cost/estimator.ts';
import type { Attribute } from '../expressions/expression.ts';
import { isDeterministic } from '../expressions/properties.ts';
import type { PhysicalPlan, RuntimeFilter } from './physical-plan.ts';

/** Making a filter reads every build key on every thread, so the rows it is tried on must be several times as many. */
const MIN_ROWS_PER_KEY = 2;
const MIN_FILTERED_ROWS = 2000;

/** A build side with nearly every key value filters too little. */
const MAX_KEY_COVERAGE = 0.8;

interface Offer extends RuntimeFilter {
  readonly keyCount: number;
}

const gives = (plan: PhysicalPlan, { id }: Attribute): boolean => plan.output.some((column) => column.id === id);

export function addRuntimeFilters(root: PhysicalPlan, estimator: Estimator): PhysicalPlan {
  /** The filters that the join `plan` can make for its probe side. */
  function offersOf({ op, children: [, build] }: PhysicalPlan): Offer[] {
    if (
      op.kind !== 'Join' ||
      build.op.kind !== 'Exchange' ||
      op.keepsProbe === 'unmatched' ||
      op.keepsProbe === 'marked'
    )
      return [];
    const source = build.op.id;
    return op.keys
      .filter((key) => key.nullMatches === 'nothing')
      .filter(
        (key) =>
          build.estimatedRows <
          MAX_KEY_COVERAGE * Math.max(estimator.domain(key.probe), estimator.profile(key.build).rows),
      )
      .map((key) => ({ column: key.probe, source, sourceColumn: key.build, keyCount: build.estimatedRows }));
  }

  function visit(plan: PhysicalPlan, offers: readonly Offer[]): PhysicalPlan {
    const isLeaf = plan.op.kind === 'Scan' || (plan.op.kind === 'Filter' && plan.children[0].op.kind === 'Scan');
    if (isLeaf) return applying(offers, plan);
    const children = plan.children.map((child, i) => {
      const passed = offers.flatMap((offer) =>
        columnsBelow(plan, i, offer.column).map((column) => ({ ...offer, column })),
      );
      return visit(child, i === 0 ? [...offersOf(plan), ...passed] : passed);
    });
    return { ...plan, children };
  }

  return visit(root, []);
}

/** The columns of child `index` on which dropping rows only drops rows of `plan` that have the same value in `column`. */
function columnsBelow({ op, children }: PhysicalPlan, index: number, column: Attribute): Attribute[] {
  const same = gives(children[index], column) ? [column] : [];
  switch (op.kind) {
    case 'Exchange':
    case 'Coalesce':
    case 'Expand':
      return same;
    case 'Filter':
      return op.conditions.every(isDeterministic) ? same : [];
    case 'Project':
      return op.definitions.every(({ expression }) => isDeterministic(expression)) ? same : [];
    case 'HashAggregate':
      return op.keys.some(({ id }) => id === column.id) ? same : [];
    case 'Union':
      return op.inputs[index].filter((_, i) => op.columns[i].id === column.id);
    case 'Join': {
      // Dropping a row of one side turns the other's match into a NULL-extended row, which the filter's join drops too.
      const [own, other] = index === 0 ? (['probe', 'build'] as const) : (['build', 'probe'] as const);
      const equal = op.keys.filter((key) => key[other].id === column.id && key.nullMatches === 'nothing');
      return [...same, ...equal.map((key) => key[own])];
    }
    default:
      return [];
  }
}

function applying(offers: readonly Offer[], plan: PhysicalPlan): PhysicalPlan {
  const scan = plan.op.kind === 'Filter' ? plan.children[0] : plan;
  const runtimeFilters = offers
    .filter(({ keyCount }) => scan.estimatedRows >= Math.max(MIN_FILTERED_ROWS, MIN_ROWS_PER_KEY * keyCount))
    .map(({ column, source, sourceColumn }) => ({ column, source, sourceColumn }));
  if (runtimeFilters.length === 0) return plan;
  const conditions = plan.op.kind === 'Filter' ? plan.op.conditions : [];
  return { ...plan, op: { kind: 'Filter', conditions, runtimeFilters }, children: [scan] };
}
