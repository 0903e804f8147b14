import type { Comparison, SourceFilter } from '../../../core/connector/table.ts';
import { type Expression, TRUE } from '../../expressions/expression.ts';
import { conjunctsOf, MIRRORED, predicate } from '../../expressions/predicates.ts';
import { segmentedPattern } from '../../functions/scalar/like.ts';
import { filtered } from '../../plans/build.ts';
import { Filter, Scan, type ScanArgs } from '../../plans/nodes.ts';
import { defineRule } from '../rule.ts';

interface Translation {
  readonly filter: SourceFilter;
  /** It lets through rows that the condition does not. */
  readonly isLoose: boolean;
}

function translate(condition: Expression, positions: ReadonlyMap<number, number>): Translation | undefined {
  if (condition.kind === 'column') return translate(predicate('=', condition, TRUE), positions);
  if (condition.kind !== 'call') return undefined;
  const { name, args } = condition;
  if (name === 'and' || name === 'or') {
    const parts = args.flatMap((arg) => translate(arg, positions) ?? []);
    const isPartial = parts.length < args.length;
    if (parts.length === 0 || (isPartial && name === 'or')) return undefined;
    return {
      filter: { kind: name, filters: parts.map(({ filter }) => filter) },
      isLoose: isPartial || parts.some(({ isLoose }) => isLoose),
    };
  }

  const [subject, ...operands] = args;
  const column = subject?.kind === 'column' ? positions.get(subject.id) : undefined;
  if (column === undefined || !operands.every((operand) => operand.kind === 'literal')) return undefined;
  const values = operands.map(({ value }) => value).filter((value) => value !== null);
  const exactly = (filter: SourceFilter): Translation => ({ filter, isLoose: false });
  if (name === 'isnull' || name === 'isnotnull')
    return exactly({ kind: name === 'isnull' ? 'isNull' : 'isNotNull', column });
  if (values.length === 0) return undefined;
  if (name === 'in') return exactly({ kind: 'in', column, values });
  if (MIRRORED.has(name))
    return exactly({ kind: 'compare', column, op: name === '<=>' ? '=' : (name as Comparison), value: values[0] });
  if (name === 'startswith') return exactly({ kind: 'startsWith', column, prefix: values[0] as string });
  const pattern = name === 'like' ? segmentedPattern(condition) : undefined;
  const prefix = pattern?.split('%')[0];
  return prefix ? { filter: { kind: 'startsWith', column, prefix }, isLoose: pattern !== `${prefix}%` } : undefined;
}

const positionsIn = ({ columns, positions }: ScanArgs): Map<number, number> =>
  new Map(columns.map(({ id }, i) => [id, positions[i]]));

/** The filters that a scan's source accepts, for `conditions` that the engine applies in any case. */
export function offeredFilters(scan: ScanArgs, conditions: readonly Expression[]): SourceFilter[] {
  const { table } = scan;
  if (!table.pushdown) return [];
  const positions = positionsIn(scan);
  return conditions
    .flatMap((condition) => translate(condition, positions)?.filter ?? [])
    .filter((filter) => table.pushdown?.(filter) !== 'unsupported');
}

/** Offers each condition to the source. The engine still applies whatever the source does not apply exactly. */
export const pushIntoSources = defineRule('PushIntoSources', 'bottom-up', (plan) => {
  if (!(plan instanceof Filter && plan.child instanceof Scan)) return plan;
  const scan = plan.child;
  const { table } = scan.args;
  if (!table.pushdown) return plan;
  const positions = positionsIn(scan.args);
  const filters = [...scan.args.filters];
  const kept = conjunctsOf(plan.args.condition).filter((conjunct) => {
    const translation = translate(conjunct, positions);
    const answer = translation ? table.pushdown?.(translation.filter) : 'unsupported';
    if (translation && answer !== 'unsupported') filters.push(translation.filter);
    return answer !== 'exact' || translation?.isLoose;
  });
  return filters.length === scan.args.filters.length ? plan : filtered(scan.withArgs({ filters }), kept);
});
