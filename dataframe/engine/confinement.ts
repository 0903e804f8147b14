import { jsLiteral } from '../../catalyst/syntax/js-literal.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import { defineError } from '../../core/errors.ts';
import { type TimeLimit, timedOut } from '../../core/watchdog.ts';
import { bytesIn, type OutputBlock } from '../../runtime/scheduler/stage.ts';

/** Limits for SQL that an app's own users write. */
export interface Confinement {
  /** How long an action may take, in milliseconds. By default 10,000. */
  readonly timeout?: number;
  /** The most rows that a result may have. By default 100,000. */
  readonly maxRows?: number;
  /** What this Quern's running queries may use together. By default `'256MB'`. */
  readonly memoryLimit?: number | string;
}

export type Limits = { readonly [Name in keyof Confinement]-?: number };

export const onlyQueries = defineError('STATEMENT_NOT_ALLOWED', () => 'Only queries may be run here.');

const resultTooLarge = defineError(
  'RESULT_TOO_LARGE',
  (p: { limit: number }) => `The result is larger than the memory limit of ${Math.round(p.limit / 2 ** 20)} MiB.`,
);

const tooManyRows = defineError(
  'ROW_LIMIT_EXCEEDED',
  (p: { limit: number }) => `The result has more than ${p.limit} rows. Add a filter or a LIMIT.`,
);

export interface Deadline {
  readonly signal: AbortSignal | undefined;
  readonly timeLimit?: TimeLimit;
  clear(): void;
}

/** `signal`, or with limits one that also aborts when the time is up, of which `spent` is gone. */
export function deadlineFor(limits: Limits | undefined, signal: AbortSignal | undefined, spent = 0): Deadline {
  if (!limits) return { signal, clear() {} };
  const { timeout } = limits;
  const aborter = new AbortController();
  const timer = setTimeout(() => aborter.abort(timedOut({ limit: timeout })), Math.max(timeout - spent, 0));
  return {
    signal: signal ? AbortSignal.any([signal, aborter.signal]) : aborter.signal,
    timeLimit: { endsAt: Date.now() + timeout - spent, limit: timeout },
    clear: () => clearTimeout(timer),
  };
}

/** One row more than is allowed shows that there are too many, without computing the rest. */
export const limitedRows = (input: Relation, limits: Limits | undefined): Relation =>
  limits ? { kind: 'limit', input, count: jsLiteral(limits.maxRows + 1) } : input;

export async function* withinLimits(
  blocks: AsyncIterable<OutputBlock>,
  { maxRows, memoryLimit }: Limits,
): AsyncGenerator<OutputBlock> {
  let [rows, bytes] = [0, 0];
  for await (const block of blocks) {
    rows += block.rowCount;
    bytes += bytesIn([block]);
    if (rows > maxRows) throw tooManyRows({ limit: maxRows });
    if (bytes > memoryLimit) throw resultTooLarge({ limit: memoryLimit });
    yield block;
  }
}

/** A view as a confined Quern has it. */
export const sealed = (input: Relation, limits: Limits | undefined): Relation =>
  limits ? { kind: 'barrier', input } : input;
