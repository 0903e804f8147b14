import { getOrCreate, uniqueBy } from '../../core/collections.ts';
import { joinMethodOf } from './explain.ts';
import type { Group } from './memo.ts';
import type { PhysicalOp, PhysicalPlan } from './physical-plan.ts';
import type { Candidate } from './search.ts';

export interface JoinAlternative {
  readonly method: string;
  /** The tables on each side. */
  readonly probe: readonly string[];
  readonly build: readonly string[];
  /** The expected milliseconds, inputs included. */
  readonly cost: number;
  readonly isChosen: boolean;
}

/** The ways to do one join that the search priced, the cheapest first. */
export interface JoinChoice {
  readonly reason: string;
  readonly alternatives: readonly JoinAlternative[];
}

export const costInMilliseconds = ({ cost = 0 }: PhysicalPlan): number => cost / 1e6;

function tablesIn({ op, children }: PhysicalPlan): string[] {
  if (op.kind === 'Scan') return [op.table.name ?? 'table'];
  return children.length === 0 ? [op.kind] : children.flatMap(tablesIn);
}

function reasonFor(alternatives: readonly JoinAlternative[]): string {
  if (alternatives.length === 1) return 'the only way that the join and its hints allow';
  return alternatives[0].isChosen
    ? `the cheapest of ${alternatives.length} ways`
    : 'not the cheapest alone, but its partitioning or order saves more further up';
}

/** Remembers the joins that a search priced, to say afterwards what each join of the plan was preferred to. */
export class JoinChoices {
  private readonly byGroup = new Map<Group, Candidate[]>();
  private readonly groups = new Map<PhysicalOp, Group>();

  readonly record = (candidate: Candidate, group: Group): void => {
    if (candidate.op.kind !== 'Join') return;
    getOrCreate(this.byGroup, group, () => []).push(candidate);
    this.groups.set(candidate.op, group);
  };

  behind(join: PhysicalPlan): JoinChoice | undefined {
    const group = this.groups.get(join.op);
    const priced = group && this.byGroup.get(group);
    if (!priced) return undefined;
    const all = priced.flatMap((candidate): JoinAlternative[] => {
      const { op, children } = candidate;
      if (op.kind !== 'Join') return [];
      const [probe, build] = children.map((side) => tablesIn(side).sort());
      const isChosen = op === join.op && candidate.cost === join.cost;
      return [{ method: joinMethodOf(op), probe, build, cost: costInMilliseconds(candidate), isChosen }];
    });
    // Candidates that differ only below the join are shown as one: the chosen, or else the cheapest.
    all.sort((a, b) => Number(b.isChosen) - Number(a.isChosen) || a.cost - b.cost);
    const alternatives = uniqueBy(all, ({ method, probe, build }) => JSON.stringify([method, probe, build]));
    alternatives.sort((a, b) => a.cost - b.cost);
    return { reason: reasonFor(alternatives), alternatives };
  }
}
