import { isAnsiInterval, isDatetime, type StructType, sqlTypeName } from '../../core/types.ts';
import { formatValue } from '../../core/values/text.ts';
import { TimeZone } from '../../core/values/time-zone.ts';
import type { Attribute, Definition, Expression, FramedCall, Literal } from './expression.ts';
import { printFrame } from './frames.ts';

export type ColumnNamer = (column: Attribute) => string;

const LONGEST_LITERAL = 100;

export const isOperator = (name: string): boolean => name === 'and' || name === 'or' || !/^\w/.test(name);

function printLiteral({ value, type }: Literal): string {
  if (value === null) return 'NULL';
  const whole = formatValue(value, type, TimeZone.of('UTC'));
  const text = whole.length > LONGEST_LITERAL && !isAnsiInterval(type) ? `${whole.slice(0, LONGEST_LITERAL)}…` : whole;
  if (type.kind === 'string') return `'${text}'`;
  return isDatetime(type) ? `${sqlTypeName(type)} '${text}'` : text;
}

/** An expression as plans and messages show it. */
export function printExpression(expression: Expression, nameOf: ColumnNamer = (column) => column.name): string {
  const print = (part: Expression): string => printExpression(part, nameOf);
  switch (expression.kind) {
    case 'column':
      return nameOf(expression);
    case 'literal':
      return printLiteral(expression);
    case 'variable':
      return expression.name;
    case 'lambda':
      return `(${expression.parameters.map(print).join(', ')}) -> ${print(expression.args[0])}`;
    case 'subquery':
      return `${expression.form}-subquery(${[...expression.args, ...expression.columns].map(print).join(', ')})`;
    case 'window':
      return printFramedCall(expression.call, nameOf);
    case 'aggregate': {
      const args = expression.args.map(print).join(', ') || '*';
      const filter = expression.filter ? ` FILTER (WHERE ${print(expression.filter)})` : '';
      return `${expression.name}(${expression.distinct ? 'DISTINCT ' : ''}${args})${filter}`;
    }
    case 'call': {
      const { name, args, orNull, type } = expression;
      if (name === 'struct_field')
        return `${print(args[0])}.${(args[0].type as StructType).fields[(args[1] as Literal).value as number].name}`;
      if (name === 'cast') return `${orNull ? 'TRY_' : ''}CAST(${print(args[0])} AS ${sqlTypeName(type)})`;
      if (isOperator(name) && args.length > 1 && !orNull) return `(${args.map(print).join(` ${name.toUpperCase()} `)})`;
      return `${orNull ? 'try ' : ''}${name}(${args.map(print).join(', ')})`;
    }
  }
}

export const printDefinition = ({ column, expression }: Definition, nameOf: ColumnNamer): string => {
  const [text, name] = [printExpression(expression, nameOf), nameOf(column)];
  return text === name ? text : `${text} AS ${name}`;
};

export function printFramedCall({ frame, ignoreNulls, ...call }: FramedCall, nameOf: ColumnNamer): string {
  const text = printExpression({ ...call, kind: 'aggregate', distinct: false, nullable: true }, nameOf);
  return `${text}${ignoreNulls ? ' IGNORE NULLS' : ''} OVER (${printFrame(frame, printLiteral)})`;
}
