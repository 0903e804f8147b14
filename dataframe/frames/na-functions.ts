import { isMap } from 'node:util/types';
import { derived, type KnownColumn, type KnownInput } from '../../catalyst/syntax/derived.ts';
import { jsLiteral } from '../../catalyst/syntax/js-literal.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import { callTerm, type Term } from '../../catalyst/syntax/terms.ts';
import { invalidArgument } from '../../core/errors.ts';
import { type DataType, isFloating, isNumeric } from '../../core/types.ts';
import { describeValue } from '../../core/values/from-js.ts';
import { cast, changeColumns, findAll, where } from '../steps/syntax.ts';
import type { Name, NameOf, NotNull, OneOrMore } from '../types/frames.ts';
import type { Literal, LiteralOf } from '../types/operands.ts';
import type { Numeric, Row } from '../types/sql-types.ts';
import { valueTerm } from './column.ts';
import type { DataFrame, NextFrame } from './data-frame.ts';
import { oneOf } from './items.ts';

type Plain = string | number | bigint | boolean;

type TypeFor<Value> = Value extends string ? 'string' : Value extends boolean ? 'boolean' : Numeric;

type FillFor<Type> = Type extends 'untyped'
  ? NonNullable<Literal>
  : Type extends 'decimal'
    ? number | string
    : LiteralOf<Type>;

type Fills<C> = { readonly [N in keyof C]?: FillFor<C[N]> };

/** `Names`, or all the names if none were given. */
type Subset<C, Names> = [Names] extends [never] ? Name<C> : Names;

type Nullified<C, Names, To> = null extends To ? { [N in keyof C]: N extends Names ? C[N] | null : C[N] } : C;

const chosen = (input: KnownInput, names: OneOrMore<string> | undefined): readonly KnownColumn[] =>
  names === undefined ? input.columns : findAll(input, names);

/** NaN is missing too. */
const valueOrNull = ({ term, type }: KnownColumn): Term =>
  isFloating(type) ? callTerm('when', callTerm('not', callTerm('isnan', term)), term) : term;

const valueAs = (value: unknown, type: DataType): Term =>
  type.kind === 'void' ? valueTerm(value) : cast(valueTerm(value), type);

const filled = (column: KnownColumn, value: unknown): Term =>
  callTerm('coalesce', valueOrNull(column), valueAs(value, column.type));

/** The test for the columns that a value stands in for. */
function typesLike(value: unknown): (type: DataType) => boolean {
  if (typeof value === 'number' || typeof value === 'bigint') return isNumeric;
  if (typeof value === 'string' || typeof value === 'boolean') return ({ kind }) => kind === typeof value;
  throw invalidArgument({ detail: `${describeValue(value)} is not a number, a string or a boolean` });
}

/** `df.na` */
export class DataFrameNaFunctions<C, V> {
  /** Only the compiler sees this. It makes options matter just as far as they change the rows. */
  declare readonly rowType: Row<C, V>;

  constructor(
    private readonly relation: Relation,
    private readonly next: NextFrame,
  ) {}

  /** Drops the rows in which any of these columns, or by default of all, is NULL or NaN. */
  drop<Names extends Name<C> = never>(names?: readonly Names[]): DataFrame<NotNull<C, Subset<C, Names>>, V>;
  drop<Names extends Name<C> = never>(how: 'any', names?: readonly Names[]): DataFrame<NotNull<C, Subset<C, Names>>, V>;
  /** Drops those in which all are, or in which fewer than so many have a value. */
  drop(how: 'all' | number, names?: readonly Name<C>[]): DataFrame<C, V>;
  drop(how: 'any' | 'all' | number | readonly string[] = 'any', names?: readonly string[]): unknown {
    if (Array.isArray(how)) return this.drop('any', how);
    if (typeof how !== 'number')
      oneOf('The first argument of `na.drop`, unless it is an array or a number,', how, ['any', 'all']);
    return this.derive((input) => {
      const tests: Term[] = chosen(input, names).map((column) => callTerm('isnotnull', valueOrNull(column)));
      if (typeof how !== 'number') {
        const neutral = jsLiteral(how === 'any');
        return where(
          input.relation,
          tests.length === 0 ? neutral : callTerm(how === 'any' ? 'and' : 'or', neutral, ...tests),
        );
      }
      const present = callTerm(
        'size',
        callTerm('array_remove', callTerm('array', jsLiteral(false), ...tests), jsLiteral(false)),
      );
      return where(input.relation, callTerm('>=', present, jsLiteral(how)));
    });
  }

  /** Puts `value` in place of NULL and NaN, in those of the columns that hold its kind of value. */
  fill<Value extends Plain, Names extends NameOf<C, TypeFor<Value>> = NameOf<C, TypeFor<Value>>>(
    value: Value,
    names?: OneOrMore<Names>,
  ): DataFrame<NotNull<C, Names>, V>;
  /** Takes a value for each column to fill. */
  fill<Values extends Fills<C>>(
    values: Values & Record<Exclude<keyof Values, keyof C>, never>,
  ): DataFrame<NotNull<C, keyof Values>, V>;
  fill(value: unknown, names?: OneOrMore<string>): unknown {
    const byName = typeof value === 'object' && value !== null ? Object.entries(value) : [];
    if (byName.length === 0) return this.changeLike(value, names, (column) => filled(column, value));
    return this.derive((input) => {
      const fills = new Map(byName.map(([name, fill]) => [input.find(name), fill]));
      return changeColumns(input, (column) => (fills.has(column) ? filled(column, fills.get(column)) : undefined));
    });
  }

  /** Replaces values in these columns, or with `'*'` in all that hold their kind. Keys other than text need a `Map`. */
  replace<To extends Plain | null, Names extends Name<C> = never>(
    names: OneOrMore<Names> | '*',
    replacements: ReadonlyMap<Plain, To> | Readonly<Record<string, To>>,
  ): DataFrame<Nullified<C, Subset<C, Exclude<Names, '*'>>, To>, V> {
    const pairs = isMap(replacements) ? [...replacements] : Object.entries(replacements);
    if (pairs.length === 0) return this.next(this.relation);
    const { type: sample } = jsLiteral(pairs[0][0]);
    const stray = pairs.flat().find((value) => value !== null && !typesLike(value)(sample));
    if (stray !== undefined) {
      throw invalidArgument({
        detail: `\`na.replace\` takes one kind of value, but has ${describeValue(pairs[0][0])} and ${describeValue(stray)}. For keys that are not text, pass a Map`,
      });
    }
    return this.changeLike(pairs[0][0], names === '*' ? undefined : names, ({ term, type }) => {
      // A FLOAT is compared as one, or 0.1 would never be found.
      const keyFor = (from: unknown): Term => (isFloating(type) ? valueAs(from, type) : valueTerm(from));
      return callTerm(
        'when',
        ...pairs.flatMap(([from, to]) => [callTerm('=', term, keyFor(from)), valueAs(to, type)]),
        term,
      );
    });
  }

  private changeLike<Next>(
    value: unknown,
    names: OneOrMore<string> | undefined,
    change: (column: KnownColumn) => Term,
  ): DataFrame<Next, V> {
    const fits = typesLike(value);
    return this.derive((input) => {
      // A column of objects that are all NULL has no type yet, and takes that of the value.
      const columns = chosen(input, names).filter(({ type }) => fits(type) || type.kind === 'void');
      return changeColumns(input, (column) => (columns.includes(column) ? change(column) : undefined));
    });
  }

  private derive<Next>(build: (input: KnownInput) => Relation): DataFrame<Next, V> {
    return this.next(derived([this.relation], build));
  }
}
