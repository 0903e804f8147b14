import { derived } from '../../catalyst/syntax/derived.ts';
import type { GroupingSets } from '../../catalyst/syntax/grouping-sets.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import { callTerm, STAR, type Term } from '../../catalyst/syntax/terms.ts';
import { unsupported } from '../../core/errors.ts';
import { isNumeric } from '../../core/types.ts';
import type { Session } from '../query.ts';
import { pivoted, pivotedOnAll } from '../steps/pivot.ts';
import { named, select } from '../steps/syntax.ts';
import type { Expressions, FromColumns, Name, NamedOperands, NameOf, Selected } from '../types/frames.ts';
import type { Aggregated, Measure, Measured, NoPivot, PivotValue } from '../types/groups.ts';
import type { Typed } from '../types/operands.ts';
import type { Numeric, Row, UntypedColumns } from '../types/sql-types.ts';
import { columnTerm, valueTerm } from './column.ts';
import type { DataFrame, NextFrame } from './data-frame.ts';
import { aggregateTerms, evaluated, namesIn } from './items.ts';

interface Grouping {
  readonly input: Relation;
  readonly keys: readonly Term[];
  readonly sets?: GroupingSets | undefined;
  readonly pivot?: { readonly key: Term; readonly values: readonly Term[] | undefined };
}

/**
 * The groups of a DataFrame with columns `C`. The result has the `Keys`, and then the aggregates, which after `pivot`
 * are repeated for each of the `Headings`.
 */
export class GroupedData<C, Keys, V, Headings = NoPivot> {
  /** Only the compiler sees this. It makes options matter just as far as they change the rows. */
  declare readonly rowType: Row<C, V>;

  /** Each gives a column such as `sum(total)` for the columns that are named, or for all that hold numbers. */
  readonly sum = this.measure('sum');
  readonly avg = this.measure('avg');
  readonly mean = this.avg;
  readonly min = this.measure('min');
  readonly max = this.measure('max');

  constructor(
    private readonly session: Session,
    private readonly grouping: Grouping,
    private readonly next: NextFrame,
  ) {}

  agg<Items extends NamedOperands>(
    items: FromColumns<C, Items>,
  ): DataFrame<Aggregated<Keys, Selected<Items>, Headings>, V>;
  agg(...items: Expressions<C>[]): DataFrame<UntypedColumns, V>;
  agg(...items: unknown[]): unknown {
    return this.next(this.aggregated(aggregateTerms(items)));
  }

  count(): DataFrame<Aggregated<Keys, { count: 'safeint' }, Headings>, V> {
    return this.next(this.aggregated([named('count', callTerm('count', STAR))]));
  }

  /** Makes columns of the values of `key`. Unless they are listed, each action looks for them first, and they have no types. */
  pivot<const Value extends PivotValue = string>(
    key: FromColumns<C, Name<C> | Typed>,
    values?: readonly Value[],
  ): GroupedData<C, Keys, V, `${Value}`> {
    const { sets, pivot: earlier } = this.grouping;
    if (sets || earlier) throw unsupported({ feature: '`pivot` after `rollup`, `cube` or another `pivot`' });
    const pivot = {
      key: columnTerm(evaluated(key)),
      values: values?.map((value) => named(`${value}`, valueTerm(value))),
    };
    return new GroupedData(this.session, { ...this.grouping, pivot }, this.next);
  }

  private aggregated(aggregates: readonly Term[], input = this.grouping.input): Relation {
    const { keys, sets, pivot } = this.grouping;
    if (!pivot) return { ...select(input, [...keys, ...aggregates]), groupBy: sets ? [sets] : keys };
    const parts = { input, groupBy: keys, key: pivot.key, aggregates };
    return pivot.values ? pivoted(parts, pivot.values) : pivotedOnAll(this.session, parts);
  }

  private measure<Function extends Measure>(name: Function) {
    return <Names extends NameOf<C, Numeric> = NameOf<C, Numeric>>(
      ...names: Names[]
    ): DataFrame<Aggregated<Keys, Measured<C, Function, Names>, Headings>, V> => {
      if (names.length > 0)
        return this.next(
          this.aggregated(namesIn(...names).map((each) => named(`${name}(${each})`, callTerm(name, columnTerm(each))))),
        );
      if (this.grouping.pivot) throw unsupported({ feature: `\`${name}\` without a column after \`pivot\`` });
      return this.next(
        derived([this.grouping.input], ({ relation, columns }) => {
          const numbers = columns.filter(({ type }) => isNumeric(type));
          return this.aggregated(
            numbers.map(({ term }) => callTerm(name, term)),
            relation,
          );
        }),
      );
    };
  }
}
