/**
 * Plans the rest of a running query again. The joins keep their order, and each finished stage becomes a leaf whose
 * size is known and which costs nothing, so the search chooses methods, build sides and exchanges afresh.
 */

import type { Estimator } from '../cost/estimator.ts';
import { Aggregate } from '../plans/nodes.ts';
import { Shared } from './common-subplans.ts';
import { SCATTERED } from './distribution.ts';
import type { Group } from './memo.ts';
import type { ExchangeOp, MeasuredRows } from './physical-plan.ts';
import type { Candidate, Choice } from './search.ts';

/** A measurement is worth acting on if it is this many times off, and either figure is large. */
const SURPRISING_FACTOR = 4;
const MIN_SURPRISING_ROWS = 50_000;

const measuredRowsOf = ({ op }: Candidate, measured: MeasuredRows): number | undefined =>
  op.kind === 'Exchange' ? measured.get(op.id) : undefined;

/** Whether a join that has yet to run was planned on an estimate that has proved far off. */
export function isMisjudged(plan: Candidate, measured: MeasuredRows, isUnderJoin = false): boolean {
  const rows = measuredRowsOf(plan, measured);
  if (rows === undefined)
    return plan.children.some((child) => isMisjudged(child, measured, isUnderJoin || plan.op.kind === 'Join'));
  const [least, most] = [Math.min(rows, plan.estimatedRows), Math.max(rows, plan.estimatedRows)];
  return isUnderJoin && !plan.isFinished && most > Math.max(SURPRISING_FACTOR * least, MIN_SURPRISING_ROWS);
}

/** `plan` with the sizes of its finished exchanges corrected. */
function withMeasurements(plan: Candidate, measured: MeasuredRows): Candidate {
  const rows = measuredRowsOf(plan, measured);
  if (rows !== undefined) return { ...plan, estimatedRows: Math.max(rows, 1), cost: 0, isFinished: true };
  return { ...plan, children: plan.children.map((child) => withMeasurements(child, measured)), cost: 0 };
}

/** Rows that were to be broadcast can as well be shared out between the threads. */
function asInput(exchange: Candidate): Candidate {
  if (exchange.distribution.kind !== 'broadcast') return exchange;
  const op: ExchangeOp = { ...(exchange.op as ExchangeOp), partitioning: { kind: 'spread' } };
  return { ...exchange, op, distribution: SCATTERED };
}

interface Revised {
  readonly group: Group;
  /** What the estimates further up should rest on. */
  readonly rows: number;
}

/** The group for what is left of `plan`, which was chosen for the group of `choice`. */
function revise({ group, node, inputs, plan }: Choice, measured: MeasuredRows, estimator: Estimator): Revised {
  const revised = new Map<Group, Revised>();
  let isUnderway = node === undefined;
  const findInputs = (part: Candidate): void => {
    const input = part.children[0]?.choice?.group;
    if (part.choice) {
      revised.set(part.choice.group, revise(part.choice, measured, estimator));
    } else if (measuredRowsOf(part, measured) === undefined) {
      part.children.forEach(findInputs);
    } else if (input && !(node instanceof Shared)) {
      const settled = asInput(withMeasurements(part, measured));
      // Runtime filters take from a shuffled side what its join would drop, and that does not shrink the join.
      const rows = Math.max(settled.estimatedRows, part.distribution.kind === 'hash' ? input.rows : 0);
      revised.set(input, { group: { ...input, rows: settled.estimatedRows, settled }, rows });
    } else {
      isUnderway = true;
    }
  };
  if (node) findInputs(plan);
  // A strategy may have planned through its input, whose finished stages would then be lost and run again.
  if (!node || isUnderway || !inputs.every((input) => revised.has(input))) {
    // A half-done operator, such as an aggregate whose partial phase has run, must end as it began.
    const settled = withMeasurements(plan, measured);
    const most = node instanceof Aggregate ? firstExchangeRows(settled) : group.rows;
    const rows = settled.isFinished ? settled.estimatedRows : Math.min(group.rows, most);
    return { group: { ...group, rows, settled: { ...settled, estimatedRows: rows } }, rows };
  }
  const after = inputs.map((input) => revised.get(input) as Revised);
  const estimate = (sizes: readonly { rows: number }[]): number =>
    estimator.rowsGiven(
      node,
      sizes.map(({ rows }) => rows),
    );
  const rows = Math.max((group.rows / estimate(inputs)) * estimate(after), 1);
  return { group: { ...group, rows, alternatives: [{ node, inputs: after.map((input) => input.group) }] }, rows };
}

const firstExchangeRows = (plan: Candidate): number =>
  plan.op.kind === 'Exchange' || plan.children.length !== 1 ? plan.estimatedRows : firstExchangeRows(plan.children[0]);

/** The root group of what is left of `plan`. */
export const remainderOf = (plan: Candidate, measured: MeasuredRows, estimator: Estimator): Group =>
  revise(plan.choice as Choice, measured, estimator).group;
