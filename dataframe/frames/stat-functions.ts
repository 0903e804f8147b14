import { isMap } from 'node:util/types';
import { derived } from '../../catalyst/syntax/derived.ts';
import { jsLiteral } from '../../catalyst/syntax/js-literal.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import { callTerm, literalTerm, nameTerm, STAR, type Term } from '../../catalyst/syntax/terms.ts';
import { arrayOf, Double, Text } from '../../core/types.ts';
import type { Value } from '../../core/values/value.ts';
import type { ActionOptions } from '../engine/engine.ts';
import { Query, type Session } from '../query.ts';
import { pivotedOnAll } from '../steps/pivot.ts';
import { checkFraction, keptByChance } from '../steps/sampling.ts';
import { cast, changeColumns, named, select, where } from '../steps/syntax.ts';
import type { Name, NameOf } from '../types/frames.ts';
import type { Literal } from '../types/operands.ts';
import type { Numeric, Row, UntypedColumns } from '../types/sql-types.ts';
import { columnTerm, valueTerm } from './column.ts';
import type { DataFrame, NextFrame } from './data-frame.ts';

type NumberName<C> = NameOf<C, Numeric>;

const asDouble = (name: string): Term => cast(columnTerm(name), Double);

/** As in Spark, NULL counts as 0 in `corr` and `cov`. */
const orZero = (term: Term): Term => callTerm('coalesce', term, jsLiteral(0));

const asHeading = (name: string): Term => callTerm('coalesce', cast(columnTerm(name), Text), jsLiteral('null'));

/** `df.stat` */
export class DataFrameStatFunctions<C, V> {
  /** Only the compiler sees this. It makes options matter just as far as they change the rows. */
  declare readonly rowType: Row<C, V>;

  constructor(
    private readonly session: Session,
    private readonly relation: Relation,
    private readonly next: NextFrame,
  ) {}

  /** Pearson's coefficient, which is NaN if a column does not vary. */
  async corr(a: NumberName<C>, b: NumberName<C>, options?: ActionOptions): Promise<number> {
    const [x, y] = [a, b].map(asDouble).map(orZero);
    const parts = [callTerm('covar_pop', x, y), callTerm('stddev_pop', x), callTerm('stddev_pop', y)];
    const [covariance, spreadOfX, spreadOfY] = (await this.aggregate(parts, options)).map(Number);
    return covariance / (spreadOfX * spreadOfY);
  }

  /** The sample covariance. */
  async cov(a: NumberName<C>, b: NumberName<C>, options?: ActionOptions): Promise<number> {
    const [covariance] = await this.aggregate([callTerm('covar_samp', ...[a, b].map(asDouble).map(orZero))], options);
    return Number(covariance);
  }

  /** The quantiles of a column, or of each of several, leaving out NULL and NaN. They are exact, whatever error is allowed. */
  approxQuantile(
    name: NumberName<C>,
    shares: readonly number[],
    relativeError?: number,
    options?: ActionOptions,
  ): Promise<number[]>;
  approxQuantile(
    names: readonly NumberName<C>[],
    shares: readonly number[],
    relativeError?: number,
    options?: ActionOptions,
  ): Promise<number[][]>;
  async approxQuantile(
    names: string | readonly string[],
    shares: readonly number[],
    _relativeError?: number,
    options?: ActionOptions,
  ): Promise<unknown> {
    const wanted = literalTerm(
      shares.map((share) => checkFraction(share)),
      arrayOf(Double),
    );
    const items = [names]
      .flat()
      .map((name) => callTerm('percentile_approx', callTerm('nanvl', asDouble(name), jsLiteral(null)), wanted));
    const quantiles = (await this.aggregate(items, options)).map((found) => found ?? []);
    return typeof names === 'string' ? quantiles[0] : quantiles;
  }

  /** Counts the rows for each pair of values: a row for each value of `rows`, and a column for each of `columns`. */
  crosstab(rows: Name<C>, columns: Name<C>): DataFrame<UntypedColumns, V> {
    const counts = pivotedOnAll(this.session, {
      input: this.relation,
      groupBy: [named(`${rows}_${columns}`, asHeading(rows))],
      key: asHeading(columns),
      aggregates: [callTerm('count', STAR)],
    });
    return this.next(
      derived([counts], (known) =>
        changeColumns(known, (column) => (column === known.columns[0] ? undefined : orZero(column.term))),
      ),
    );
  }

  /** One row, which has for each column the values that make up at least the share `support` of it. */
  freqItems<Names extends Name<C>>(
    names: readonly Names[],
    support = 0.01,
  ): DataFrame<{ [N in Names as `${N}_freqItems`]: { array: C[N] } }, V> {
    const [value, count, total] = [nameTerm('value'), nameTerm('count'), nameTerm('total')];
    const least = callTerm('*', total, literalTerm(checkFraction(support), Double));
    const frequentIn = (name: string): Relation => {
      const items = [named('value', columnTerm(name)), named('count', callTerm('count', STAR))];
      const counts = { ...select(this.relation, items), groupBy: [columnTerm(name)] };
      const sum = { ...callTerm('sum', count), over: { partitionBy: [], orders: [] } };
      const frequent = where(select(counts, [STAR, named('total', sum)]), callTerm('>=', count, least));
      // Inside a struct, NULL is collected too.
      const found = callTerm('.', callTerm('collect_list', callTerm('struct', value)), jsLiteral('value'));
      return select(frequent, [named(`${name}_freqItems`, found)]);
    };
    return this.next(names.map(frequentIn).reduce((left, right) => ({ kind: 'join', type: 'inner', left, right })));
  }

  /** Keeps each row with the chance that `fractions` has for its value of a column, or else with none. */
  sampleBy(
    name: Name<C>,
    fractions: ReadonlyMap<Literal, number> | Readonly<Record<string, number>>,
    seed?: number,
  ): DataFrame<C, V> {
    const branches = (isMap(fractions) ? [...fractions] : Object.entries(fractions)).flatMap(([value, fraction]) => [
      callTerm('<=>', columnTerm(name), valueTerm(value)),
      literalTerm(checkFraction(fraction as number), Double),
    ]);
    const chance = branches.length === 0 ? jsLiteral(0) : callTerm('when', ...branches, jsLiteral(0));
    return this.next(keptByChance(this.relation, chance, seed));
  }

  private async aggregate(items: readonly Term[], options: ActionOptions | undefined): Promise<Value[]> {
    return (await new Query(this.session, select(this.relation, items)).collectValues(options)).rows[0];
  }
}
