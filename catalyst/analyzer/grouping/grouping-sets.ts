/** ROLLUP, CUBE and GROUPING SETS: each row is repeated for each set, with NULL for the keys that the set leaves out. */

import { getOrCreate } from '../../../core/collections.ts';
import { defineError } from '../../../core/errors.ts';
import { Int, TinyInt } from '../../../core/types.ts';
import { canonicalKey } from '../../expressions/canonical.ts';
import {
  type AggregateCall,
  type Attribute,
  type Expression,
  intLiteral,
  literal,
  longLiteral,
  newColumn,
} from '../../expressions/expression.ts';
import { printExpression } from '../../expressions/print.ts';
import type { LogicalPlan } from '../../plans/logical-plan.ts';
import { Expand } from '../../plans/nodes.ts';

export const groupingWithoutSets = defineError(
  'UNSUPPORTED_GROUPING_EXPRESSION',
  () => 'grouping() and grouping_id() need a GROUP BY with ROLLUP, CUBE or GROUPING SETS.',
);

const notAKey = defineError(
  'GROUPING_COLUMN_MISMATCH',
  (p: { argument: string }) => `grouping() takes one of the keys of GROUP BY, which ${p.argument} is not.`,
);

const notTheKeys = defineError(
  'GROUPING_ID_COLUMN_MISMATCH',
  () => 'grouping_id() takes either no arguments or all the keys of GROUP BY, in their order.',
);

const MAX_KEYS = 64;

const tooManyKeys = defineError(
  'GROUPING_SIZE_LIMIT_EXCEEDED',
  () => `Grouping sets cannot have more than ${MAX_KEYS} keys.`,
);

export const isGroupingCall = ({ name }: AggregateCall): boolean => name === 'grouping' || name === 'grouping_id';

export class SetExpansion {
  /** By the `canonicalKey` of a key, the column that is NULL in the sets without it. */
  readonly keys = new Map<string, Attribute>();
  private readonly sets: readonly ReadonlySet<string>[];
  /** Each new column, with its value in each set. */
  private readonly added: { readonly column: Attribute; readonly values: readonly Expression[] }[] = [];
  private readonly indicators = new Map<string, Attribute>();

  constructor(keyColumns: ReadonlyMap<string, Attribute>, sets: readonly (readonly Expression[])[]) {
    if (keyColumns.size > MAX_KEYS) throw tooManyKeys({});
    this.sets = sets.map((set) => new Set(set.map(canonicalKey)));
    for (const [key, source] of keyColumns) {
      const values = this.sets.map((set) => (set.has(key) ? source : literal(null, source.type)));
      // A key of every set stays as it is, so that conditions on it can move below the expansion.
      const isInAll = values.every((value) => value === source);
      this.keys.set(key, isInAll ? source : this.add(newColumn(source.name, { ...source, nullable: true }), values));
    }
    this.add(
      newColumn('grouping_set', { type: Int, nullable: false }),
      sets.map((_, i) => intLiteral(i)),
    );
  }

  /** What the aggregate must group by. */
  get columns(): Attribute[] {
    return [...this.keys.values(), ...this.added.map(({ column }) => column)];
  }

  /** The column for a call of `grouping` or `grouping_id`. */
  indicator(call: AggregateCall): Attribute {
    const [all, given] = [[...this.keys.keys()], call.args.map(canonicalKey)];
    const isOne = call.name === 'grouping';
    if (isOne && !this.keys.has(given[0])) throw notAKey({ argument: printExpression(call.args[0]) });
    if (!isOne && given.length > 0 && given.join() !== all.join()) throw notTheKeys({});
    return getOrCreate(this.indicators, isOne ? given[0] : '', () => {
      const values = this.sets.map((set) =>
        isOne
          ? literal(Number(!set.has(given[0])), TinyInt)
          : longLiteral(
              BigInt.asIntN(
                MAX_KEYS,
                all.reduce((bits, key) => 2n * bits + BigInt(!set.has(key)), 0n),
              ),
            ),
      );
      return this.add(newColumn(call.name, call), values);
    });
  }

  expand(input: LogicalPlan): LogicalPlan {
    const projections = this.sets.map((_, i) => this.added.map(({ values }) => values[i]));
    return new Expand({ columns: this.added.map(({ column }) => column), projections }, input);
  }

  private add(column: Attribute, values: readonly Expression[]): Attribute {
    this.added.push({ column, values });
    return column;
  }
}
