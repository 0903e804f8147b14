import type { Schema } from '../types.ts';
import type { SourceFilter } from './table.ts';

/** NULLs are left out, and with no values all but `count` give NULL. Only `count(*)` has no column. */
export interface SourceAggregate<Column = number> {
  readonly name: 'count' | 'sum' | 'min' | 'max';
  readonly column: Column | undefined;
  /** The name of its result. */
  readonly as: string;
}

/** A grouping that a source may do. The engine merges the results, so a group may come more than once. */
export interface AggregateRequest<Column = number, Filter = SourceFilter> {
  /** The source has said that it applies each of them exactly. */
  readonly filters: readonly Filter[];
  readonly groupBy: readonly Column[];
  readonly aggregates: readonly SourceAggregate<Column>[];
  /** The columns of the result: those of `groupBy`, and then one for each aggregate. */
  readonly schema: Schema;
}
