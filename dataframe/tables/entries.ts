/** What a name in the catalog stands for. */
import type { Relation } from '../../catalyst/syntax/relations.ts';
import type { CreateView, Described, Name } from '../../catalyst/syntax/statements.ts';
import type { CachedResult } from '../engine/cached-result.ts';
import type { StoredTable } from './stored-table.ts';

export interface ViewDetails extends Described, Pick<CreateView, 'columns' | 'text'> {
  /** The one that was current when the view was made. */
  readonly database?: string | undefined;
}

/** A named query. Caching it also serves the DataFrames that were made from it earlier. */
export class View {
  readonly kind = 'view';
  cached: CachedResult | undefined;

  constructor(
    /** `[name]` for a temporary view, and otherwise `[database, name]`. */
    public path: Name,
    readonly definition: Relation,
    public details: ViewDetails = {},
  ) {}

  get relation(): Relation {
    return this.cached?.relation ?? this.definition;
  }

  uncache(): void {
    this.cached?.release();
    this.cached = undefined;
  }
}

export type Entry = View | StoredTable;
