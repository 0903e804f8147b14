import type { JoinChoice } from '../../catalyst/planner/join-choices.ts';

/** What one run of a query did, as plain data. Times are in milliseconds. */
export interface QueryProfile {
  readonly planningTime: number;
  readonly executionTime: number;
  readonly root: OperatorProfile;
  readonly tasks: readonly TaskProfile[];
}

export interface OperatorProfile {
  /** The operator's line in a printed plan. */
  readonly description: string;
  /** Stages are numbered from 1, in the order in which they ran. An exchange counts with the stage that fills it. */
  readonly stage: number;
  readonly estimatedRows: number;
  readonly rows: number;
  /** The operator's own time, without its children's, summed over all threads. */
  readonly time: number;
  readonly source?: SourceProfile | undefined;
  readonly join?: JoinChoice | undefined;
  /** An exchange whose stage ran for another part of the plan, where its operators are listed. */
  readonly isReused?: boolean;
  readonly children: readonly OperatorProfile[];
}

export interface SourceProfile {
  readonly name: string;
  readonly columns: readonly string[];
  /** The filters that the source accepted. */
  readonly filters: readonly string[];
  readonly limit?: number | undefined;
  /** The size, once decoded, of the columns that the query took from the source. */
  readonly bytes: number;
  /** For a source that took filters, an aggregate or a statement: about how much more its whole tables would have been. */
  readonly saved?: { readonly rows: number; readonly bytes: number } | undefined;
}

export interface TaskProfile {
  readonly stage: number;
  /** Node's id of the thread: 0 for the main one. */
  readonly thread: number;
  /** On a pool: the worker whose attempt counted, and how many attempts before it failed or had their output lost. */
  readonly worker?: string | undefined;
  readonly retries?: number | undefined;
  /** Since the execution began. */
  readonly start: number;
  readonly end: number;
  readonly rows: number;
  /** How much of its output went to disk, for want of memory. */
  readonly spilledBytes: number;
}
