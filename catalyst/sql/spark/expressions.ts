import { type DataType, Text } from '../../../core/types.ts';
import type { Value } from '../../../core/values/value.ts';
import {
  type AggregateCall,
  type Expression,
  expressionKey,
  type FramedCall,
  isCall,
} from '../../expressions/expression.ts';
import type { FrameBound, WindowFrame } from '../../expressions/frames.ts';
import { findFunction } from '../../functions/registry.ts';
import type { SortOrder } from '../../functions/scalar/sort-key.ts';
import type { WindowKeys } from '../../plans/window.ts';
import { Fidelity } from '../dialect.ts';
import { demand, ExpressionWriter, type Operand, type Operands } from '../expression-writer.ts';
import { joinSql, type Sql, sql } from '../fragment.ts';
import { applied, sparkCall } from './calls.ts';
import { sparkLiteral } from './spelling.ts';

export const operandOf = (text: Sql, type: DataType): Operand => ({ sql: text, type, fidelity: Fidelity.sorts });

/** Spark reads a negative offset that follows as one that precedes. */
function boundOf(bound: FrameBound, side: 'PRECEDING' | 'FOLLOWING'): string {
  if (bound.kind === 'rows') return `${Math.abs(bound.offset)} ${bound.offset < 0 ? 'PRECEDING' : 'FOLLOWING'}`;
  if (bound.kind === 'range') return `${sparkLiteral(bound.offset.value, bound.offset.type)} FOLLOWING`;
  demand(bound.kind !== 'once');
  return bound.kind === 'peers' ? 'CURRENT ROW' : `UNBOUNDED ${side}`;
}

function frameClause({ start, end }: WindowFrame): string {
  const kinds = [start.kind, end.kind].filter((kind) => kind !== 'unbounded');
  const countsRows = kinds.every((kind) => kind === 'rows');
  demand(countsRows || !kinds.includes('rows'));
  return ` ${countsRows ? 'ROWS' : 'RANGE'} BETWEEN ${boundOf(start, 'PRECEDING')} AND ${boundOf(end, 'FOLLOWING')}`;
}

const testsForValue = (condition: Expression, value: Expression): boolean =>
  isCall(condition, 'isnotnull') && expressionKey(condition.args[0]) === expressionKey(value);

/** Expressions mean in Spark what they mean here, so only those that it has no words for are declined. */
export class SparkExpressionWriter extends ExpressionWriter {
  override write(expression: Expression, columns: Operands): Operand {
    const { type } = expression;
    switch (expression.kind) {
      case 'call':
        return operandOf(sparkCall(expression, this.list(expression.args, columns)), type);
      case 'variable':
        return operandOf([`v${expression.id}`], type);
      case 'lambda': {
        const [parameters, body] = [expression.parameters, expression.args].map((parts) => this.list(parts, columns));
        return operandOf(sql`${parameters.length > 1 ? applied('', parameters) : parameters[0]} -> ${body[0]}`, type);
      }
      default:
        return super.write(expression, columns);
    }
  }

  list(expressions: readonly Expression[], columns: Operands): Sql[] {
    return expressions.map((expression) => this.write(expression, columns).sql);
  }

  override aggregate({ name, args, distinct, filter, type }: AggregateCall, columns: Operands): Operand {
    const kept = filter ? sql` FILTER (WHERE ${this.condition(filter, columns)})` : [];
    return operandOf(sql`${this.folded(name, args, columns, distinct)}${kept}`, type);
  }

  windowed(call: FramedCall, { partitionBy, orders }: WindowKeys, columns: Operands): Operand {
    const { name, args, filter, frame, type } = call;
    // Spark's windows take no FILTER, but this one is how `first` and `last` ignore NULLs.
    demand(!filter || ((name === 'first' || name === 'last') && testsForValue(filter, args[0])));
    const ignoreNulls = call.ignoreNulls || filter !== undefined;
    const definition = findFunction(name);
    const takesFrame = definition?.kind !== 'window' || definition.usesFrame;
    const partitions = joinSql(this.list(partitionBy, columns), ', ');
    // Spark demands an order of ranking functions, and a constant one changes nothing.
    const order = orders.length > 0 ? this.orderBy(orders, columns) : " ORDER BY ''";
    const window = sql`${partitionBy.length > 0 ? 'PARTITION BY ' : ''}${partitions}${order}${takesFrame ? frameClause(frame) : ''}`;
    return operandOf(
      sql`${this.folded(name, args, columns)}${ignoreNulls ? ' IGNORE NULLS' : ''} OVER (${window})`,
      type,
    );
  }

  orderBy(orders: readonly SortOrder[], columns: Operands): Sql {
    const keys = orders.map(({ expression, descending, nullsFirst }) => {
      const nulls = nullsFirst === descending ? ` NULLS ${nullsFirst ? 'FIRST' : 'LAST'}` : '';
      return sql`${this.write(expression, columns).sql}${descending ? ' DESC' : ''}${nulls}`;
    });
    return keys.length > 0 ? sql` ORDER BY ${joinSql(keys, ', ')}` : [];
  }

  override groupable(operand: Operand): Sql {
    return operand.sql;
  }

  protected override constant(value: Value, type: DataType): Operand {
    return operandOf([sparkLiteral(value, type)], type);
  }

  protected override startsWith(text: Operand, prefix: string): Sql {
    demand(text.type.kind === 'string');
    return applied('startswith', [text.sql, this.constant(prefix, Text).sql]);
  }

  private folded(name: string, args: readonly Expression[], columns: Operands, distinct = false): Sql {
    demand(findFunction(name)?.doc);
    if (name === 'count' && args.length === 0) return sql`count(*)`;
    // `min_by` and `max_by` compare a nested key by its bytes, and Spark compares it as it is.
    const plain = args.map((arg) => (isCall(arg, 'ordered_bytes') ? arg.args[0] : arg));
    return sql`${name}(${distinct ? 'DISTINCT ' : ''}${joinSql(this.list(plain, columns), ', ')})`;
  }
}
