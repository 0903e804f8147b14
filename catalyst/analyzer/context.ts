import type { Table, TableOpener } from '../../core/connector/table.ts';
import type { QuernError } from '../../core/errors.ts';
import type { Definition, Expression } from '../expressions/expression.ts';
import type { QueryContext } from '../functions/definition.ts';
import type { Result } from '../plans/nodes.ts';
import type { Catalog, Relation } from '../syntax/relations.ts';
import type { CallTerm, LiteralTerm } from '../syntax/terms.ts';
import type { WindowSpec } from '../syntax/windows.ts';
import type { SizeLimits } from './limits.ts';
import type { Resolved, Scope } from './scope.ts';

/** Everything that resolving a part of a query depends on. */
export interface Context {
  readonly query: QueryContext;
  readonly catalog: Catalog;
  /** The query's sources, each opened once, or why that failed. */
  readonly tables: ReadonlyMap<TableOpener, Table | QuernError>;
  /** By folded name. Each use resolves the definition afresh, and so gets columns of its own. */
  readonly commonTables: ReadonlyMap<string, () => Resolved>;
  /** The columns of the enclosing queries. */
  readonly outer: Scope | undefined;
  /** The views being expanded, to catch one that uses itself. */
  readonly views: readonly Relation[];
  /** Collects the aggregates in a subquery that the query around it must compute. */
  readonly outerAggregates?: Definition[] | undefined;
  /** The call of `window` that the SELECT groups by. */
  readonly timeWindow?: CallTerm | undefined;
  /** Those of the WINDOW clause, by folded name. */
  readonly windows?: ReadonlyMap<string, WindowSpec> | undefined;
  /** Runs a query of its own, at the time that the one being resolved runs, and gives its rows with their exact count. */
  readonly materialize: (query: Result) => Promise<Table>;
  /** The literals that the plan leaves open, to be run with other values too. */
  readonly slots?: ReadonlyMap<LiteralTerm, number> | undefined;
  /** In the body of a SQL function, what stands for its parameters, by the ids of their columns. */
  readonly arguments?: ReadonlyMap<number, Expression> | undefined;
  /** The length of each CHAR column, by its id. */
  readonly paddedColumns: Map<number, number>;
  readonly limits: SizeLimits;
}
