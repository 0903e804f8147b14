/** How plans and profiles write their numbers. */
import type { JoinAlternative } from '../../catalyst/planner/join-choices.ts';
import type { OperatorProfile } from '../../runtime/profile/query-profile.ts';

export const formatCount = (count: number): string => Math.round(count).toLocaleString('en-US');

export const formatTime = (milliseconds: number): string => `${milliseconds.toFixed(milliseconds < 10 ? 2 : 1)} ms`;

export const formatBytes = (bytes: number): string =>
  bytes < 1e6 ? `${formatCount(bytes)} B` : `${(bytes / 1e6).toFixed(1)} MB`;

/** The factor by which the estimate was off, in either direction. */
export function estimateError({ rows, estimatedRows }: OperatorProfile): number {
  const ratio = Math.max(estimatedRows, 1) / Math.max(rows, 1);
  return Math.max(ratio, 1 / ratio);
}

export function describeEstimate(operator: OperatorProfile): string {
  const error = estimateError(operator);
  const direction = operator.estimatedRows > operator.rows ? 'high' : 'low';
  return `estimated ${formatCount(operator.estimatedRows)}${error < 2 ? '' : `: ${formatCount(error)}× too ${direction}`}`;
}

export const describeAlternative = ({ method, probe, build }: JoinAlternative): string =>
  `${method} probe=[${probe.join(', ')}] build=[${build.join(', ')}]`;
