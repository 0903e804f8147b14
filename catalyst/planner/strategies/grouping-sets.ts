import { type Attribute, columnsIn, usesOnly } from '../../expressions/expression.ts';
import { type Aggregate, Expand } from '../../plans/nodes.ts';
import type { Group } from '../memo.ts';
import type { Candidate, Search } from '../search.ts';

/** Grouping sets that can fold each row once, by all their keys, and then repeat the states in place of the rows. */
export interface FinestGrouping {
  /** The rows before they are repeated. */
  readonly source: Group;
  readonly keys: readonly Attribute[];
  expand(states: Candidate): Candidate;
}

export function finestGrouping({ args }: Aggregate, input: Group, search: Search): FinestGrouping | undefined {
  const [alternative] = input.alternatives;
  if (!(alternative?.node instanceof Expand) || input.settled || args.aggregates.length === 0) return undefined;
  const [{ columns, projections }, [source]] = [alternative.node.args, alternative.inputs];
  const { outputIds } = source.plan;
  const keys = columnsIn([...args.keys, ...projections.flat()]).filter(({ id }) => outputIds.has(id));
  const applies =
    keys.length > 0 &&
    projections.flat().every(({ kind }) => kind !== 'call') &&
    args.aggregates.every(({ expression }) => usesOnly(expression, outputIds));
  if (!applies) return undefined;
  const expand = (states: Candidate): Candidate => {
    const rows = states.estimatedRows * projections.length;
    return search.add(
      { op: { kind: 'Expand', columns, projections }, children: [states], work: search.costs.stream(rows) },
      { output: [...states.output, ...columns], rows, width: states.width },
    );
  };
  return { source, keys, expand };
}
