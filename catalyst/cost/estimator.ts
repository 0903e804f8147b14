import { sumOf } from '../../core/collections.ts';
import type { ColumnStatistics } from '../../core/connector/table.ts';
import { isIntegerStorage, storageOf } from '../../core/storage.ts';
import { type Attribute, columnsIn, type Expression } from '../expressions/expression.ts';
import { conjunctsOf, equatedColumns } from '../expressions/predicates.ts';
import { Generate } from '../plans/generate.ts';
import type { LogicalPlan } from '../plans/logical-plan.ts';
import {
  Aggregate,
  Expand,
  Filter,
  Join,
  keepsUnmatchedLeft,
  keepsUnmatchedRight,
  Limit,
  Project,
  Scan,
  Sort,
  Union,
  Values,
} from '../plans/nodes.ts';
import { Window } from '../plans/window.ts';
import { selectivity } from './selectivity.ts';

/** What is expected of a column where it is made, before any filter. */
export interface ColumnProfile extends Pick<ColumnStatistics, 'histogram' | 'frequentValues'> {
  /** The number of rows there. */
  readonly rows: number;
  /** `undefined` when nothing is known. */
  readonly distinct: number | undefined;
  readonly nullFraction: number;
  readonly min?: number | undefined;
  readonly max?: number | undefined;
  readonly isAggregate?: boolean;
}

/** One side of an equality between relations, with the rows that its relation has after its own filters. */
export interface JoinKey {
  readonly column: Attribute;
  readonly rows: number;
}

const UNKNOWN_ELEMENTS = 4;
const UNKNOWN_TABLE_ROWS = 100_000;
const EXACT_PUSHDOWN_SELECTIVITY = 0.25;
const UNKNOWN_NULL_FRACTION = 0.05;

const asNumber = (value: unknown): number | undefined =>
  (typeof value === 'number' || typeof value === 'bigint') && Number.isFinite(Number(value))
    ? Number(value)
    : undefined;

function profileOf(column: Attribute, rows: number, statistics: ColumnStatistics = {}): ColumnProfile {
  const { histogram, frequentValues } = statistics;
  const [min, max] = [asNumber(statistics.min ?? histogram?.[0]), asNumber(statistics.max ?? histogram?.at(-1))];
  const span =
    column.type.kind === 'boolean'
      ? 2
      : isIntegerStorage(storageOf(column.type)) && min !== undefined && max !== undefined
        ? max - min + 1
        : undefined;
  const distinct = statistics.distinctCount ?? span;
  const unknownNulls = column.nullable ? UNKNOWN_NULL_FRACTION : 0;
  const nullFraction = statistics.nullCount === undefined ? unknownNulls : statistics.nullCount / rows;
  const plausible = distinct === undefined ? undefined : Math.max(Math.min(distinct, rows, span ?? rows), 1);
  return { rows, distinct: plausible, nullFraction, min, max, histogram, frequentValues };
}

/** Estimates row counts for the plans of one query. */
export class Estimator {
  private readonly profiles = new Map<number, ColumnProfile>();

  /** The rows of `plan` when its children have `inputRows`. It is at least 1, so that ratios stay meaningful. */
  rowsGiven(plan: LogicalPlan, inputRows: readonly number[]): number {
    return Math.max(this.estimate(plan, inputRows), 1);
  }

  /** Known once the rows of a plan that makes the column have been asked for. */
  profile(column: Attribute): ColumnProfile {
    return this.profiles.get(column.id) ?? profileOf(column, UNKNOWN_TABLE_ROWS);
  }

  /** The number of values that the column has where it is made. */
  domain(column: Attribute): number {
    const { distinct, rows } = this.profile(column);
    return distinct ?? rows;
  }

  selectivity(conditions: readonly Expression[]): number {
    return selectivity(conditions, (column) => this.profile(column));
  }

  /**
   * The share of pairs of rows from two relations that agree on all `keys`. The side from the smaller table is taken
   * to hold the key that the other refers to, so several columns together have no more values than it has rows.
   */
  keySelectivity(keys: readonly (readonly [JoinKey, JoinKey])[]): number {
    let combinations = 1;
    let mostRows = 1;
    for (const pair of keys) {
      const [key, reference] = pair.toSorted((a, b) => this.profile(a.column).rows - this.profile(b.column).rows);
      // One row, as of a scalar subquery, is no key that the other side refers to: it picks one of that side's values.
      const isOneValue = this.profile(key.column).rows === 1;
      const domain = this.domain((isOneValue ? reference : key).column);
      combinations *= Math.max(Math.min(domain, this.domain(reference.column)), Math.min(domain, key.rows));
      mostRows = Math.max(mostRows, domain, this.profile(key.column).rows);
    }
    return 1 / Math.min(combinations, mostRows);
  }

  /** The number of groups that `keys` make of `rows` rows. */
  groups(keys: readonly Attribute[], rows: number): number {
    // Columns that are made together have no more combinations than there are rows there.
    const bySourceRows = new Map<number, number>();
    for (const key of keys) {
      const profile = this.profile(key);
      const distinct = profile.distinct ?? profile.rows / 4;
      bySourceRows.set(
        profile.rows,
        Math.min((bySourceRows.get(profile.rows) ?? 1) * Math.max(distinct, 1), profile.rows),
      );
    }
    const combinations = [...bySourceRows.values()].reduce((product, count) => product * count, 1);
    return -combinations * Math.expm1(-rows / combinations);
  }

  private estimate(plan: LogicalPlan, [input, ...others]: readonly number[]): number {
    if (plan instanceof Scan) return this.estimateScan(plan);
    if (plan instanceof Filter) return input * this.selectivity(conjunctsOf(plan.args.condition));
    if (plan instanceof Join) return this.estimateJoin(plan, input, others[0]);
    if (plan instanceof Generate) return input * UNKNOWN_ELEMENTS;
    if (plan instanceof Limit) return Math.min(input - plan.args.offset, plan.args.count);
    if (plan instanceof Sort) return Math.min(input, plan.args.limit ?? input);
    if (plan instanceof Project) {
      for (const { column, expression } of plan.args.definitions) this.derive(column, [expression], input);
    } else if (plan instanceof Window) {
      for (const { column } of plan.args.functions) this.profiles.set(column.id, profileOf(column, Math.max(input, 1)));
    } else if (plan instanceof Aggregate) {
      const rows = plan.args.keys.length === 0 ? 1 : this.groups(plan.args.keys, input);
      for (const { column } of plan.args.aggregates)
        this.profiles.set(column.id, { ...profileOf(column, Math.max(rows, 1)), isAggregate: true });
      return rows;
    } else if (plan instanceof Union || plan instanceof Expand || plan instanceof Values) {
      const sources =
        plan instanceof Union ? plan.args.inputs : plan instanceof Expand ? plan.args.projections : plan.args.rows;
      const rows = plan instanceof Union ? input + sumOf(others, (count) => count) : (input ?? 1) * sources.length;
      for (const [i, column] of plan.args.columns.entries())
        this.derive(
          column,
          sources.map((source) => source[i]),
          rows,
        );
      return rows;
    }
    return input ?? UNKNOWN_TABLE_ROWS;
  }

  /** Profiles a column whose values come from any of `expressions`. */
  private derive(column: Attribute, expressions: readonly Expression[], rows: number): void {
    const inputs = columnsIn(expressions);
    const [first] = expressions;
    if (first?.kind === 'column' && expressions.every(({ kind }) => kind !== 'call')) {
      const widest = inputs
        .map((input) => this.profile(input))
        .reduce((a, b) => ((b.distinct ?? 0) > (a.distinct ?? 0) ? b : a));
      this.profiles.set(column.id, { ...widest, rows: Math.max(widest.rows, rows) });
      return;
    }
    const distinctCount = inputs.length === 0 ? expressions.length : this.groups(inputs, rows);
    this.profiles.set(column.id, profileOf(column, Math.max(rows, 1), { distinctCount }));
  }

  private estimateScan({ args: { table, columns, positions, filters, limit } }: Scan): number {
    const rows = Math.max(table.statistics?.rowCount ?? UNKNOWN_TABLE_ROWS, 1);
    columns.forEach((column, i) => {
      this.profiles.set(column.id, profileOf(column, rows, table.statistics?.columns?.[positions[i]]));
    });
    const exact = filters.filter((filter) => table.pushdown?.(filter) === 'exact');
    return Math.min(rows * EXACT_PUSHDOWN_SELECTIVITY ** exact.length, limit ?? rows);
  }

  private estimateJoin(join: Join, leftRows: number, rightRows: number): number {
    const { type, condition } = join.args;
    const keys: [JoinKey, JoinKey][] = [];
    const residual = conjunctsOf(condition).filter((conjunct) => {
      const pair = equatedColumns(conjunct, true);
      const keyOf = (column: Attribute): JoinKey => ({
        column,
        rows: join.left.outputIds.has(column.id) ? leftRows : rightRows,
      });
      if (pair) keys.push([keyOf(pair[0]), keyOf(pair[1])]);
      return !pair;
    });
    const matchesPerRow = rightRows * this.keySelectivity(keys) * this.selectivity(residual);
    const matched = matchesPerRow < 0.5 ? matchesPerRow : 1 - 0.25 / matchesPerRow;
    if (type === 'semi') return leftRows * matched;
    if (type === 'anti') return leftRows * Math.max(1 - matched, 0.1);
    if (type === 'mark') return leftRows;
    return Math.max(
      leftRows * matchesPerRow,
      keepsUnmatchedLeft(type) ? leftRows : 0,
      keepsUnmatchedRight(type) ? rightRows : 0,
    );
  }
}
