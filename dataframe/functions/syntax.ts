/** The functions that stand for a piece of SQL's syntax, and so have no record. */
import { parseExpression } from '../../catalyst/parser/parse.ts';
import { callTerm, type Term } from '../../catalyst/syntax/terms.ts';
import { Column, columnTerm, SortOrder, valueTerm } from '../frames/column.ts';
import type { Condition } from '../types/frames.ts';
import type {
  AnyNull,
  Comparable,
  Operand,
  OperandOf,
  Total,
  Typed,
  TypeOf,
  TypeOfArgument,
  Wider,
} from '../types/operands.ts';
import type { Numeric, SqlType } from '../types/sql-types.ts';

/** A column by name: `'total'`, `'o.total'` or `'o.*'`. */
export const col = (name: string): Column => new Column(columnTerm(name));

export const lit = <const Value>(value: Value): Column<TypeOf<Value>, AnyNull<Value>> => new Column(valueTerm(value));

/** An expression in SQL. */
export const expr = (text: string): Column => new Column(parseExpression(text));

type Ordering = <Name extends string = never>(key: Name | Typed) => SortOrder<NoInfer<Name>>;

const ordering =
  (descending: boolean, nullsFirst?: boolean): Ordering =>
  (key) =>
    new SortOrder({ term: columnTerm(key), descending, nullsFirst });

export const asc = ordering(false);
export const ascNullsLast = ordering(false, false);
export const ascNullsFirst = asc;
export const desc = ordering(true);
export const descNullsLast = desc;
export const descNullsFirst = ordering(true, true);

const overDistinct = (name: string, operands: readonly unknown[]): Term => ({
  ...callTerm(name, ...operands.map(columnTerm)),
  distinct: true,
});

export const countDistinct = (...values: Operand[]): Column<'safeint', false> =>
  new Column(overDistinct('count', values));

export const sumDistinct = <A extends OperandOf<Numeric> | string>(value: A): Column<Total<TypeOfArgument<A>>, true> =>
  new Column(overDistinct('sum', [value]));

/** A CASE that can take further branches. Until it has an `otherwise`, it may be NULL. */
export class CaseColumn<Type extends SqlType, Results> extends Column<Type, true> {
  constructor(private readonly branches: readonly Term[]) {
    super(callTerm('when', ...branches));
  }

  when<O extends Comparable<Type>>(condition: Condition, value: O): CaseColumn<Wider<Type, TypeOf<O>>, Results | O> {
    return new CaseColumn([...this.branches, valueTerm(condition), valueTerm(value)]);
  }

  otherwise<O extends Comparable<Type>>(value: O): Column<Wider<Type, TypeOf<O>>, AnyNull<Results | O>> {
    return new Column(callTerm('when', ...this.branches, valueTerm(value)));
  }
}

/** Starts a CASE. A string is a value here, as in Spark. */
export const when = <O extends Operand>(condition: Condition, value: O): CaseColumn<TypeOf<O>, O> =>
  new CaseColumn([valueTerm(condition), valueTerm(value)]);
