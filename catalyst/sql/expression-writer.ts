/** Writes the expressions whose meaning in the other system is the same as here, and declines all others. */
import type { SourceFilter } from '../../core/connector/table.ts';
import { Bool, type DataType, isFloating, isIntegral, MAX_PRECISION, Text } from '../../core/types.ts';
import type { Value } from '../../core/values/value.ts';
import type { AggregateCall, Call, Expression } from '../expressions/expression.ts';
import { Fidelity, type SqlDialect } from './dialect.ts';
import { joinSql, type Sql, sql } from './fragment.ts';

export interface Operand {
  readonly sql: Sql;
  readonly type: DataType;
  readonly fidelity: Fidelity;
  /** The column as it is stored, or the bare parameter: what an index can be searched by. */
  readonly stored?: Sql | undefined;
  readonly hasIndex?: boolean | undefined;
}

/** By the id of the column. */
export type Operands = ReadonlyMap<number, Operand>;

/** Ends the writing of a statement. */
export class Declined {}

export function demand(condition: unknown): asserts condition {
  if (!condition) throw new Declined();
}

/** Keeps a statement within every system's limits on parameters and nesting. */
const MAX_LIST = 1000;
const MAX_TERMS = 100;

const COMPARISONS = new Set(['=', '<>', '<', '<=', '>', '>=']);
const INTEGER_DIGITS = { tinyint: 3, smallint: 5, int: 10, bigint: 19 };

function digitsOf(type: DataType): { whole: number; scale: number } {
  if (isIntegral(type)) return { whole: INTEGER_DIGITS[type.kind], scale: 0 };
  demand(type.kind === 'decimal');
  return { whole: type.precision - type.scale, scale: type.scale };
}

export class ExpressionWriter {
  constructor(protected readonly dialect: SqlDialect) {}

  write(expression: Expression, columns: Operands): Operand {
    if (expression.kind === 'literal') return this.constant(expression.value, expression.type);
    if (expression.kind === 'column') {
      const column = columns.get(expression.id);
      demand(column);
      return column;
    }
    demand(expression.kind === 'call' && !expression.orNull && expression.args.length <= MAX_LIST);
    const args = expression.args.map((arg) => this.write(arg, columns));
    if (expression.name === 'cast') return this.widened(args[0], expression.type);
    const written =
      expression.type.kind === 'boolean' ? this.test(expression, args) : this.arithmetic(expression, args);
    return { sql: written, type: expression.type, fidelity: Fidelity.sorts };
  }

  condition(expression: Expression, columns: Operands): Sql {
    return this.comparable(this.write(expression, columns));
  }

  filter(filter: SourceFilter, columns: readonly Operand[]): Sql {
    if ('filters' in filter) {
      const terms = filter.filters.map((inner) => this.filter(inner, columns));
      return this.connected(filter.kind, terms);
    }
    const column = columns[filter.column];
    switch (filter.kind) {
      case 'compare':
        return this.compared(column, filter.op, [this.constant(filter.value, column.type)]);
      case 'in': {
        demand(filter.values.length <= MAX_LIST);
        const values = filter.values.map((value) => this.constant(value, column.type));
        return this.compared(column, 'IN', values);
      }
      case 'startsWith':
        return this.startsWith(column, filter.prefix);
      default:
        return sql`(${column.sql} IS ${filter.kind === 'isNull' ? '' : 'NOT '}NULL)`;
    }
  }

  aggregate({ name, args, distinct, filter, type }: AggregateCall, columns: Operands): Operand {
    demand(args.length <= 1);
    const result = (text: Sql): Operand => ({ sql: text, type, fidelity: Fidelity.sorts });
    const countsRows = name === 'count' && !distinct && !args[0]?.nullable;
    if (countsRows && !filter) return result(sql`count(*)`);
    const argument = countsRows ? this.constant(true, Bool) : this.write(args[0], columns);
    const { kind } = argument.type;
    const isExtreme = (name === 'min' || name === 'max') && kind !== 'boolean' && kind !== 'binary';
    // Sums of doubles, and all averages, are rounded differently from one system to the next.
    demand(name === 'count' || isExtreme || (name === 'sum' && !isFloating(argument.type)));
    if (name === 'sum') digitsOf(argument.type);
    const value = name === 'count' && !distinct ? argument.sql : this.groupable(argument);
    const kept = filter ? sql`CASE WHEN ${this.condition(filter, columns)} THEN ${value} END` : value;
    return result(sql`${name}(${distinct ? 'DISTINCT ' : ''}${kept})`);
  }

  /** A group of 0.0 and -0.0 might be given as either. */
  groupable(operand: Operand): Sql {
    demand(!isFloating(operand.type));
    return this.comparable(operand, Fidelity.sorts);
  }

  comparable(operand: Operand, needed: Fidelity = Fidelity.compares): Sql {
    demand(operand.fidelity >= needed);
    return operand.type.kind === 'string' ? this.dialect.bytewise(operand.sql) : operand.sql;
  }

  protected constant(value: Value, type: DataType): Operand {
    demand(value !== null && this.dialect.holds({ value, type }));
    const parameter = [{ value, type }];
    return { sql: parameter, type, fidelity: Fidelity.sorts, stored: parameter };
  }

  private test({ name, args: written }: Call, args: readonly Operand[]): Sql {
    const [first, ...rest] = args;
    if (COMPARISONS.has(name)) return this.compared(first, name, rest);
    switch (name) {
      case 'and':
      case 'or':
        return this.connected(
          name,
          args.map((arg) => this.comparable(arg)),
        );
      case 'not':
        return sql`(NOT ${this.comparable(first)})`;
      case 'isnull':
        return sql`(${first.sql} IS NULL)`;
      case 'isnotnull':
        return sql`(${first.sql} IS NOT NULL)`;
      case '<=>':
        return sql`COALESCE(${this.compared(first, '=', rest)}, ${first.sql} IS NULL AND ${rest[0].sql} IS NULL)`;
      case 'in':
        return this.compared(first, 'IN', rest);
      default:
        demand(name === 'startswith' && written[1].kind === 'literal' && typeof written[1].value === 'string');
        return this.startsWith(first, written[1].value);
    }
  }

  private connected(connective: 'and' | 'or', terms: readonly Sql[]): Sql {
    demand(terms.length > 0 && terms.length <= MAX_TERMS);
    return sql`(${joinSql(terms, ` ${connective.toUpperCase()} `)})`;
  }

  /** No index serves a converted or bytewise column, so the looser test of the stored one goes beside the exact one. */
  private compared(left: Operand, operator: string, right: readonly Operand[]): Sql {
    demand(right.length > 0);
    const spell = ([first, ...rest]: readonly Sql[]): Sql =>
      operator === 'IN' ? sql`${first} IN (${joinSql(rest, ', ')})` : sql`${first} ${operator} ${rest[0]}`;
    const operands = [left, ...right];
    const exact = operands.map((operand) => this.comparable(operand));
    const stored = operands.flatMap((operand) => (operand.stored ? [operand.stored] : []));
    // Two columns of text may have collations that cannot be mixed.
    const isImplied =
      left.type.kind !== 'string' ||
      ((operator === '=' || operator === 'IN') && right.every((operand) => typeof operand.sql[0] !== 'string'));
    const helps = operands.some(({ hasIndex }) => hasIndex) && stored.some((form, i) => form !== exact[i]);
    return isImplied && helps && stored.length === operands.length
      ? sql`(${spell(stored)} AND ${spell(exact)})`
      : sql`(${spell(exact)})`;
  }

  /** As a range of bytes, since LIKE has each system's own rules of case and escaping. */
  protected startsWith(text: Operand, prefix: string): Sql {
    const points = Array.from(prefix, (character) => character.codePointAt(0) ?? 0);
    const last = points.pop();
    demand(text.type.kind === 'string' && last !== undefined && last < 0x10ffff && points.length < MAX_LIST);
    const [from, to] = [prefix, String.fromCodePoint(...points, last + 1)].map((bound) => this.constant(bound, Text));
    return this.connected('and', [this.compared(text, '>=', [from]), this.compared(text, '<', [to])]);
  }

  /** A cast that changes no value needs no words. */
  private widened(operand: Operand, type: DataType): Operand {
    const [from, to] = [digitsOf(operand.type), digitsOf(type)];
    demand(to.whole >= from.whole + Number(isIntegral(type) && !isIntegral(operand.type)) && to.scale >= from.scale);
    demand(operand.fidelity >= Fidelity.compares && (isIntegral(type) || this.dialect.maxScale !== undefined));
    return { ...operand, type };
  }

  /** Only decimals whose result has room for every digit: overflow and division differ in every system. */
  private arithmetic({ name, type }: Call, args: readonly Operand[]): Sql {
    demand((name === '+' || name === '-' || name === '*') && args.length === 2 && type.kind === 'decimal');
    demand(type.precision < MAX_PRECISION && type.scale <= (this.dialect.maxScale ?? -1));
    const [left, right] = args.map((arg) => {
      const { whole, scale } = digitsOf(arg.type);
      return sql`CAST(${this.comparable(arg)} AS DECIMAL(${String(whole + scale)}, ${String(scale)}))`;
    });
    return sql`(${left} ${name} ${right})`;
  }
}
