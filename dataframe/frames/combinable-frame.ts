import { newTag } from '../../catalyst/syntax/derived.ts';
import { mark } from '../../catalyst/syntax/frame-marks.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import { nameTerm } from '../../catalyst/syntax/terms.ts';
import { invalidArgument } from '../../core/errors.ts';
import { describeValue } from '../../core/values/from-js.ts';
import { Query } from '../query.ts';
import { type AsOfOptions, joinedAsOf } from '../steps/as-of-join.ts';
import { byPosition, unionByName } from '../steps/sets.ts';
import {
  type Condition,
  type Each,
  type Frame,
  JOIN_TYPES,
  type Joined,
  type JoinName,
  type Name,
  type OneOrMore,
  type Refs,
  type Unioned,
  type UnionedByName,
  type WithSameNames,
} from '../types/frames.ts';
import type { Row } from '../types/sql-types.ts';
import { Column, columnRefs } from './column.ts';
import type { DataFrame } from './data-frame.ts';
import { conditionTerm, namesIn } from './items.ts';

type JoinCondition<L, R> = Condition | ((left: Refs<L>, right: Refs<R>) => Condition);

function relationOf(frame: unknown): Relation {
  if (frame instanceof Query) return frame.relation;
  throw invalidArgument({ detail: `${describeValue(frame)} is not a DataFrame` });
}

/** The methods of a DataFrame that take another: joins and set operations. */
export abstract class CombinableFrame<C, V> extends Query<Row<C, V>> implements Frame<C> {
  declare readonly columnTypes: C;

  /** A column of this very DataFrame, even after a join with one that has the same name. */
  col<N extends Name<C>>(name: N): Refs<C>[N] {
    return new Column({ ...nameTerm(...namesIn(name)), tag: mark(this.relation), isRenamable: true }) as Refs<C>[N];
  }

  /**
   * Joins on the columns that both sides have under these names, or on a condition over the two sides.
   * Any other column `k` of both sides is `k` and `k_1` from then on.
   */
  join<R, const On extends OneOrMore<Name<C> & Name<R>> | JoinCondition<C, R>, How extends JoinName = 'inner'>(
    right: Frame<R>,
    on: On,
    how?: How,
  ): DataFrame<Joined<C, R, Extract<Each<On>, string>, How>, V> {
    if (how !== undefined && !Object.hasOwn(JOIN_TYPES, how)) {
      throw invalidArgument({ detail: `A join is inner, left, right, full, semi or anti, not '${how}'` });
    }
    const sides = { left: this.relation, right: relationOf(right) };
    const join = { kind: 'join', type: JOIN_TYPES[how ?? 'inner'], ...sides, suffixesRepeats: true } as const;
    if (typeof on === 'string' || Array.isArray(on)) return this.next({ ...join, using: namesIn(on) });
    if (typeof on !== 'function') return this.next({ ...join, on: conditionTerm(on) });
    // Each side has a tag of its own, so the two are told apart even when they are the same DataFrame.
    const [leftTag, rightTag] = [newTag(), newTag()];
    return this.next({
      ...join,
      left: { kind: 'tagged', input: join.left, tag: leftTag },
      right: { kind: 'tagged', input: join.right, tag: rightTag },
      on: conditionTerm(on(columnRefs(leftTag), columnRefs(rightTag))),
    });
  }

  crossJoin<R>(right: Frame<R>): DataFrame<Joined<C, R, never, 'inner'>, V> {
    return this.next({
      kind: 'join',
      type: 'inner',
      left: this.relation,
      right: relationOf(right),
      suffixesRepeats: true,
    });
  }

  /** Joins each row to the one row of `right` that is latest at its time: `trades.joinAsOf(quotes, { on: 'at', by: 'symbol' })`. */
  joinAsOf<R, By extends Name<C> & Name<R> = never, How extends 'inner' | 'left' = 'inner'>(
    right: Frame<R>,
    options: AsOfOptions<Name<C>, Name<R>, By>,
    how?: How,
  ): DataFrame<Joined<C, R, By, How>, V> {
    return this.next(joinedAsOf([this.relation, relationOf(right)], options, how ?? 'inner'));
  }

  /** The rows of both, duplicates included. As in Spark, this and the next four match columns by position. */
  union<R>(other: Frame<R>): DataFrame<Unioned<C, R>, V> {
    return this.next(byPosition('union', true, this.relation, relationOf(other)));
  }

  intersect<R>(other: Frame<R>): DataFrame<Unioned<C, R>, V> {
    return this.next(byPosition('intersect', false, this.relation, relationOf(other)));
  }

  intersectAll<R>(other: Frame<R>): DataFrame<Unioned<C, R>, V> {
    return this.next(byPosition('intersect', true, this.relation, relationOf(other)));
  }

  except<R>(other: Frame<R>): DataFrame<Unioned<C, R>, V> {
    return this.next(byPosition('except', false, this.relation, relationOf(other)));
  }

  exceptAll<R>(other: Frame<R>): DataFrame<Unioned<C, R>, V> {
    return this.next(byPosition('except', true, this.relation, relationOf(other)));
  }

  unionByName<R, AllowsMissing extends boolean = false>(
    other: Frame<R> & NoInfer<AllowsMissing extends true ? unknown : WithSameNames<C, R>>,
    options?: { readonly allowMissingColumns?: AllowsMissing },
  ): DataFrame<UnionedByName<C, R>, V> {
    return this.next(unionByName([this.relation, relationOf(other)], options?.allowMissingColumns ?? false));
  }

  protected abstract next<Next>(relation: Relation): DataFrame<Next, V>;
}
