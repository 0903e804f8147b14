import { isSet } from 'node:util/types';
import { parseDataType } from '../../catalyst/parser/parse.ts';
import { jsLiteral } from '../../catalyst/syntax/js-literal.ts';
import { callTerm, nameTerm, type OrderTerm, type Term } from '../../catalyst/syntax/terms.ts';
import type { WindowSpec as Spec } from '../../catalyst/syntax/windows.ts';
import { invalidArgument } from '../../core/errors.ts';
import type { ColumnTypeOf, Condition, Refs } from '../types/frames.ts';
import type {
  Addend,
  AnyNull,
  Average,
  ColumnOf,
  Comparable,
  Computed,
  Factor,
  Operand,
  OperandOf,
  Subtrahend,
  Sum,
  Typed,
  TypeOf,
  Wider,
} from '../types/operands.ts';
import type { ColumnFor, FieldName, FieldOf, FieldPath, ItemOf, WithField, WithoutFields } from '../types/parts.ts';
import type { Integral, Interval, Numeric, SqlType, TypeOfName } from '../types/sql-types.ts';
import { changeField, parseName } from './column-name.ts';

type Either<Nullable, Other> = AnyNull<Typed<SqlType, Nullable> | Other>;

type Test<Nullable, Other> = Column<'boolean', Either<Nullable, Other>>;

/** A column of JavaScript numbers may turn out to hold whole ones. */
type Whole = ColumnOf<Integral | 'double'>;

type Bits<Type, Other> = Wider<Extract<Type, Integral | 'untyped'>, Extract<TypeOf<Other>, Integral | 'untyped'>>;

/** A key of `orderBy`. `Name` is the column that it names, if it was made from a name. */
export class SortOrder<Name extends string = never> {
  declare readonly columnName: Name;

  constructor(readonly order: OrderTerm) {}
}

/** An expression. In its methods a plain JavaScript value is a literal, and a string never names a column. */
export class Column<Type extends SqlType = 'untyped', Nullable extends boolean = true>
  implements Typed<Type, Nullable>
{
  declare readonly sqlType: Type;
  declare readonly nullable: Nullable;

  constructor(readonly term: Term) {}

  /** This aggregate or window function over `window`, or over all rows. */
  over(window?: { readonly spec: Spec }): Column<Type, Nullable> {
    if (this.term.kind !== 'call')
      throw invalidArgument({ detail: '`over` follows an aggregate or a window function' });
    return new Column({ ...this.term, over: window?.spec ?? { partitionBy: [], orders: [] } });
  }

  eq<O extends Comparable<Type>>(other: O): Test<Nullable, O> {
    return call('=', this, other);
  }

  equalTo<O extends Comparable<Type>>(other: O): Test<Nullable, O> {
    return this.eq(other);
  }

  notEqual<O extends Comparable<Type>>(other: O): Test<Nullable, O> {
    return call('<>', this, other);
  }

  eqNullSafe(other: Comparable<Type>): Column<'boolean', false> {
    return call('<=>', this, other);
  }

  lt<O extends Comparable<Type>>(other: O): Test<Nullable, O> {
    return call('<', this, other);
  }

  leq<O extends Comparable<Type>>(other: O): Test<Nullable, O> {
    return call('<=', this, other);
  }

  gt<O extends Comparable<Type>>(other: O): Test<Nullable, O> {
    return call('>', this, other);
  }

  geq<O extends Comparable<Type>>(other: O): Test<Nullable, O> {
    return call('>=', this, other);
  }

  between<Low extends Comparable<Type>, High extends Comparable<Type>>(
    low: Low,
    high: High,
  ): Test<Nullable, Low | High> {
    return call('between', this, low, high);
  }

  /** Takes the candidates one by one, or as an array or a set. With none it is false. */
  isin<O extends Comparable<Type>>(...candidates: readonly (O | readonly O[] | ReadonlySet<O>)[]): Test<Nullable, O> {
    const args = [this, ...candidates.flatMap<unknown>((each) => (isSet(each) ? [...each] : each))].map(valueTerm);
    return new Column(args.length === 1 ? jsLiteral(false) : { ...callTerm('in'), args });
  }

  isNull(): Column<'boolean', false> {
    return call('isnull', this);
  }

  isNotNull(): Column<'boolean', false> {
    return call('isnotnull', this);
  }

  isNaN(this: ColumnOf<Numeric>): Column<'boolean', false> {
    return call('isnan', this);
  }

  and<O extends OperandOf<'boolean'>>(this: Condition, other: O): Test<Nullable, O> {
    return connect('and', this, other);
  }

  or<O extends OperandOf<'boolean'>>(this: Condition, other: O): Test<Nullable, O> {
    return connect('or', this, other);
  }

  not(this: Condition): Column<'boolean', Nullable> {
    return call('not', this);
  }

  plus<O extends Addend<Type>>(other: O): Column<Sum<Type, TypeOf<O>>, Either<Nullable, O>> {
    return call('+', this, other);
  }

  minus<O extends Subtrahend<Type>>(other: O): Column<Sum<Type, TypeOf<O>>, Either<Nullable, O>> {
    return call('-', this, other);
  }

  multiply<O extends Factor<Type>>(other: O): Column<Wider<Type, TypeOf<O>>, Either<Nullable, O>> {
    return call('*', this, other);
  }

  divide<O extends Factor<Type>>(other: O): Column<Average<Wider<Type, TypeOf<O>>>, Either<Nullable, O>> {
    return call('/', this, other);
  }

  mod<O extends Factor<Type>>(other: O): Column<Wider<Type, TypeOf<O>>, Either<Nullable, O>> {
    return call('%', this, other);
  }

  negate(this: ColumnOf<Numeric | Interval>): Column<Computed<Type>, Nullable> {
    return call('negative', this);
  }

  bitwiseAND<O extends OperandOf<Integral>>(this: Whole, other: O): Column<Bits<Type, O>, Either<Nullable, O>> {
    return call('&', this, other);
  }

  bitwiseOR<O extends OperandOf<Integral>>(this: Whole, other: O): Column<Bits<Type, O>, Either<Nullable, O>> {
    return call('|', this, other);
  }

  bitwiseXOR<O extends OperandOf<Integral>>(this: Whole, other: O): Column<Bits<Type, O>, Either<Nullable, O>> {
    return call('^', this, other);
  }

  like<O extends OperandOf<'string'>>(this: ColumnOf<'string'>, pattern: O): Test<Nullable, O> {
    return call('like', this, pattern);
  }

  ilike<O extends OperandOf<'string'>>(this: ColumnOf<'string'>, pattern: O): Test<Nullable, O> {
    return call('ilike', this, pattern);
  }

  rlike<O extends OperandOf<'string'>>(this: ColumnOf<'string'>, pattern: O): Test<Nullable, O> {
    return call('rlike', this, pattern);
  }

  contains<O extends OperandOf<'string'>>(this: ColumnOf<'string'>, part: O): Test<Nullable, O> {
    return call('contains', this, part);
  }

  startsWith<O extends OperandOf<'string'>>(this: ColumnOf<'string'>, prefix: O): Test<Nullable, O> {
    return call('startswith', this, prefix);
  }

  endsWith<O extends OperandOf<'string'>>(this: ColumnOf<'string'>, suffix: O): Test<Nullable, O> {
    return call('endswith', this, suffix);
  }

  /** `position` counts from 1. */
  substr<Position extends OperandOf<Integral>, Length extends OperandOf<Integral>>(
    this: ColumnOf<'string' | 'binary'>,
    position: Position,
    length: Length,
  ): Column<Type, Either<Nullable, Position | Length>> {
    return call('substring', this, position, length);
  }

  /** Takes a type as SQL spells it: `'int'`, `'decimal(10,2)'`. */
  cast<Name extends string>(type: Name): Column<TypeOfName<Lowercase<Name>>, Nullable> {
    return new Column({ kind: 'cast', term: this.term, type: parseDataType(type) });
  }

  /** NULL where `cast` would fail. */
  tryCast<Name extends string>(type: Name): Column<TypeOfName<Lowercase<Name>>, true> {
    return new Column({ kind: 'cast', term: this.term, type: parseDataType(type), orNull: true });
  }

  /** An element of an array, counting from 0, or the value of a map for a key. */
  getItem(key: Operand): ColumnFor<ItemOf<Type> | null> {
    return new Column(callTerm('[]', this.term, valueTerm(key)));
  }

  /** A field of a struct, or of each struct in an array. */
  getField<Name extends string>(name: Name & FieldName<Type>): ColumnFor<FieldOf<Type, Name> | null> {
    return new Column(callTerm('.', this.term, valueTerm(name)));
  }

  /** This struct with a field added or replaced. A name such as `'address.city'` reaches into an inner struct. */
  withField<Name extends string, O extends Operand>(
    name: Name,
    value: O,
  ): Column<WithField<Type, Name, ColumnTypeOf<O>>, Nullable> {
    return new Column(changeField(this.term, name, valueTerm(value)));
  }

  dropFields<Names extends FieldPath<Type>>(...names: Names[]): Column<WithoutFields<Type, Names>, Nullable> {
    return new Column(names.reduce((struct, name) => changeField(struct, name), this.term));
  }

  alias(name: string): Column<Type, Nullable> {
    return new Column({ kind: 'alias', term: this.term, name });
  }

  as(name: string): Column<Type, Nullable> {
    return this.alias(name);
  }

  asc(): SortOrder {
    return new SortOrder({ term: this.term, descending: false });
  }

  ascNullsFirst(): SortOrder {
    return this.asc();
  }

  ascNullsLast(): SortOrder {
    return new SortOrder({ term: this.term, descending: false, nullsFirst: false });
  }

  desc(): SortOrder {
    return new SortOrder({ term: this.term, descending: true });
  }

  descNullsLast(): SortOrder {
    return this.desc();
  }

  descNullsFirst(): SortOrder {
    return new SortOrder({ term: this.term, descending: true, nullsFirst: true });
  }

  /** Without this, `c.price > 5` would quietly be false for every row. */
  [Symbol.toPrimitive](): never {
    throw invalidArgument({
      detail: "JavaScript's operators do not work on a column. Use its methods, such as `gt` and `plus`",
    });
  }
}

function holdsColumns(value: unknown): boolean {
  const parts = new Set([value]);
  for (const part of parts) {
    if (part instanceof Column || part instanceof SortOrder) return true;
    if (typeof part === 'object' && part !== null && !ArrayBuffer.isView(part)) {
      for (const inner of Object.values(part)) if (typeof inner === 'object') parts.add(inner);
    }
  }
  return false;
}

/** A column as it is, and any other value as a literal. */
export function valueTerm(operand: unknown): Term {
  if (operand === undefined)
    throw invalidArgument({ detail: 'An expression was given `undefined`. For NULL, pass `null`' });
  if (operand instanceof Column) return operand.term;
  if (holdsColumns(operand)) {
    throw invalidArgument({
      detail: 'An array or an object is a value, and cannot hold columns. Use `array` or `struct`',
    });
  }
  return jsLiteral(operand);
}

/** Like `valueTerm`, but a string names a column. */
export const columnTerm = (operand: unknown): Term =>
  typeof operand === 'string' ? parseName(operand) : valueTerm(operand);

function call<Type extends SqlType, Nullable extends boolean>(
  name: string,
  ...operands: unknown[]
): Column<Type, Nullable> {
  return new Column(callTerm(name, ...operands.map(valueTerm)));
}

/** A chain becomes one wide call, as it does in the parser. */
function connect<Nullable extends boolean>(
  name: 'and' | 'or',
  { term }: Typed,
  other: unknown,
): Column<'boolean', Nullable> {
  const earlier = term.kind === 'call' && term.name === name ? term.args : [term];
  return new Column({ kind: 'call', name, args: [...earlier, valueTerm(other)] });
}

/** The columns of a DataFrame, which are not known until it is analyzed. With a tag, those of one side of a join. */
export const columnRefs = <C>(tag?: number): Refs<C> =>
  new Proxy({} as Refs<C>, {
    get: (_, name) => (typeof name === 'string' ? new Column({ ...nameTerm(name), tag }) : undefined),
    ownKeys() {
      throw invalidArgument({ detail: 'The columns cannot be listed or spread. To keep them all, use `withColumns`' });
    },
  });
