import { mapShared } from '../../core/collections.ts';
import { Bool, type DataType, Int, Long, Text, typeName } from '../../core/types.ts';
import { type Value, valueKey } from '../../core/values/value.ts';
import type { SortOrder } from '../functions/scalar/sort-key.ts';
import type { Body, Declared } from '../functions/user-calls.ts';
import type { LogicalPlan } from '../plans/logical-plan.ts';
import { printFrame, type WindowFrame } from './frames.ts';

interface Typed {
  readonly type: DataType;
  readonly nullable: boolean;
}

/** A column, which its id identifies. The name is only for people. */
export interface Attribute extends Typed {
  readonly kind: 'column';
  readonly id: number;
  readonly name: string;
}

export interface Literal extends Typed {
  readonly kind: 'literal';
  readonly value: Value;
}

export interface ModuleExport {
  readonly url: string;
  readonly name: string;
}

/** A user's function as it was written, which sees JavaScript values. */
export interface ScalarCode {
  readonly name: string;
  readonly declared: Declared;
  readonly body: Body;
  /** Where other threads find `body`. */
  readonly exported?: ModuleExport;
  readonly concurrency?: undefined;
}

/** A user's function, wrapped to see exact values. */
export interface WrappedCode {
  readonly name: string;
  readonly run: (...args: Value[]) => Value | Promise<Value>;
  /** How many calls may be under way at once, if the function is async. */
  readonly concurrency?: number | undefined;
}

export type UserCode = ScalarCode | WrappedCode;

/** A scalar function or operator, applied to arguments of the types that it asked for. */
export interface Call extends Typed {
  /** The user's code, in a call of a JavaScript function. */
  readonly code?: UserCode | undefined;
  readonly kind: 'call';
  readonly name: string;
  readonly args: readonly Expression[];
  /** Gives NULL where the function itself would fail, as `try_add` does. */
  readonly orNull?: boolean;
}

export interface AggregateCall extends Typed {
  readonly kind: 'aggregate';
  readonly name: string;
  readonly args: readonly Expression[];
  readonly distinct: boolean;
  readonly filter?: Expression | undefined;
}

/** An aggregate or a window function, with the frame that it sees. */
export interface FramedCall extends Pick<AggregateCall, 'name' | 'args' | 'filter' | 'type'> {
  readonly frame: WindowFrame;
  readonly ignoreNulls: boolean;
}

/** A call with OVER. The analyzer moves it into a Window node, so no plan holds one. */
export interface WindowCall extends Typed {
  readonly kind: 'window';
  readonly call: FramedCall;
  readonly partitionBy: readonly Expression[];
  readonly orders: readonly SortOrder[];
}

/** A nested query. It is correlated if its plan uses columns that it does not produce. */
export interface Subquery extends Typed {
  readonly kind: 'subquery';
  readonly form: 'scalar' | 'exists' | 'in';
  readonly plan: LogicalPlan;
  /** The columns of `plan` that the subquery selects. */
  readonly columns: readonly Attribute[];
  /** For IN, the values to look for. */
  readonly args: readonly Expression[];
  /** Only during analysis: the columns of `plan` that stand for aggregates of the outer query, which end `args`. */
  readonly standIns?: readonly Attribute[];
}

/** A parameter of a lambda. It is not a column, so nothing that looks for columns sees it. */
export interface LambdaVariable extends Omit<Attribute, 'kind'> {
  readonly kind: 'variable';
}

/** An argument of a higher-order function. Its one child is its body, whose type it has. */
export interface Lambda extends Typed {
  readonly kind: 'lambda';
  readonly parameters: readonly LambdaVariable[];
  readonly args: readonly Expression[];
}

/** A typed expression. Once subqueries are rewritten it is plain data, which can be sent to another thread. */
export type Expression = Attribute | Literal | Call | AggregateCall | WindowCall | Subquery | Lambda | LambdaVariable;

/** A new column and how to compute it. */
export interface Definition<E extends Expression = Expression> {
  readonly column: Attribute;
  readonly expression: E;
}

let lastColumnId = 0;
let columnIdStep = 1;

/** For a thread that runs the plans of another, and adds columns of its own such as sort keys. Their ids are below 0. */
export function keepColumnIdsApart(): void {
  [lastColumnId, columnIdStep] = [0, -1];
}

export function newColumn(name: string, { type, nullable }: Typed): Attribute {
  lastColumnId += columnIdStep;
  return { kind: 'column', id: lastColumnId, name, type, nullable };
}

export const renew = (column: Attribute): Attribute => newColumn(column.name, column);

export const asNullable = (column: Attribute): Attribute => (column.nullable ? column : { ...column, nullable: true });

export const define = <E extends Expression>(name: string, expression: E): Definition<E> => ({
  column: newColumn(name, expression),
  expression,
});

export const literal = (value: Value, type: DataType): Literal => ({
  kind: 'literal',
  value,
  type,
  nullable: value === null,
});

export const TRUE = literal(true, Bool);
export const FALSE = literal(false, Bool);
export const intLiteral = (value: number): Literal => literal(value, Int);
export const longLiteral = (value: number | bigint): Literal => literal(BigInt(value), Long);
export const textLiteral = (value: string): Literal => literal(value, Text);

export function isCall<Name extends string>(expression: Expression, name: Name): expression is Call & { name: Name } {
  return expression.kind === 'call' && expression.name === name;
}

export const isLiteral = (expression: Expression, value: Value): boolean =>
  expression.kind === 'literal' && expression.value === value;

const isLeaf = (expression: Expression): expression is Attribute | Literal | LambdaVariable =>
  expression.kind === 'column' || expression.kind === 'literal' || expression.kind === 'variable';

const NO_CHILDREN: readonly Expression[] = [];

export const inputsOf = ({ args, filter }: FramedCall): readonly Expression[] => (filter ? [...args, filter] : args);

export function childrenOf(expression: Expression): readonly Expression[] {
  if (isLeaf(expression)) return NO_CHILDREN;
  if (expression.kind === 'window')
    return [
      ...inputsOf(expression.call),
      ...expression.partitionBy,
      ...expression.orders.map((order) => order.expression),
    ];
  return expression.kind === 'aggregate' && expression.filter
    ? [...expression.args, expression.filter]
    : expression.args;
}

export type Rewrite = (expression: Expression) => Expression;

export const mapFramedCall = (call: FramedCall, rewrite: Rewrite): FramedCall => ({
  ...call,
  args: call.args.map((arg) => rewrite(arg)),
  filter: call.filter && rewrite(call.filter),
});

function mapWindow(window: WindowCall, rewrite: Rewrite): WindowCall {
  const mapped = {
    ...window,
    call: mapFramedCall(window.call, rewrite),
    partitionBy: window.partitionBy.map((key) => rewrite(key)),
    orders: window.orders.map((order) => ({ ...order, expression: rewrite(order.expression) })),
  };
  const before = childrenOf(window);
  return childrenOf(mapped).every((child, i) => child === before[i]) ? window : mapped;
}

/** The same object when no child changes. */
export function mapChildren<E extends Expression>(expression: E, rewrite: Rewrite): E {
  if (isLeaf(expression)) return expression;
  if (expression.kind === 'window') return mapWindow(expression, rewrite) as E;
  const args = mapShared(expression.args, (arg) => rewrite(arg));
  const changed = args === expression.args ? expression : { ...expression, args };
  if (expression.kind !== 'aggregate' || !expression.filter) return changed;
  const filter = rewrite(expression.filter);
  return filter === expression.filter ? changed : { ...changed, filter };
}

export function transformUp(expression: Expression, rewrite: Rewrite): Expression {
  return rewrite(mapChildren(expression, (child) => transformUp(child, rewrite)));
}

/** Replaces the outermost parts for which `replacement` gives something, and does not look inside them. */
export function replaceParts(
  expression: Expression,
  replacement: (part: Expression) => Expression | undefined,
): Expression {
  return replacement(expression) ?? mapChildren(expression, (child) => replaceParts(child, replacement));
}

export function substitute(expression: Expression, byColumnId: ReadonlyMap<number, Expression>): Expression {
  return replaceParts(expression, (part) => (part.kind === 'column' ? byColumnId.get(part.id) : undefined));
}

export function somePart(expression: Expression, test: (part: Expression) => boolean): boolean {
  return test(expression) || childrenOf(expression).some((child) => somePart(child, test));
}

export function forEachPart(expression: Expression, visit: (part: Expression) => void): void {
  visit(expression);
  for (const child of childrenOf(expression)) forEachPart(child, visit);
}

/** The columns that expressions use, each once, with those that their subqueries take from outside. */
export function columnsIn(expressions: readonly Expression[]): Attribute[] {
  const columns = new Map<number, Attribute>();
  const collect = (part: Expression): void => {
    if (part.kind === 'column') columns.set(part.id, part);
    else if (part.kind === 'subquery') for (const column of part.plan.freeColumns) columns.set(column.id, column);
  };
  for (const expression of expressions) forEachPart(expression, collect);
  return [...columns.values()];
}

export const idsOf = (columns: readonly Attribute[]): Set<number> => new Set(columns.map((column) => column.id));

export const usesOnly = (expression: Expression, ids: ReadonlySet<number>): boolean =>
  columnsIn([expression]).every((column) => ids.has(column.id));

export const usesAny = (expression: Expression, ids: ReadonlySet<number>): boolean =>
  columnsIn([expression]).some((column) => ids.has(column.id));

/** Text that two expressions share only if they compute the same thing. */
export function expressionKey(expression: Expression): string {
  switch (expression.kind) {
    case 'lambda':
      return lambdaKey(expression);
    case 'variable':
    case 'column':
      return `#${expression.id}`;
    case 'literal':
      return `${valueKey(expression.value)}:${typeName(expression.type)}`;
    case 'call':
      return `${expression.name}${expression.orNull ? '?' : ''}(${expression.args.map(expressionKey).join()}):${typeName(expression.type)}`;
    case 'aggregate': {
      const filter = expression.filter ? ` where ${expressionKey(expression.filter)}` : '';
      return `${expression.name}(${expression.distinct ? 'distinct ' : ''}${expression.args.map(expressionKey).join()}${filter})`;
    }
    case 'window': {
      const { name, args, frame, ignoreNulls } = expression.call;
      const inputs = inputsOf(expression.call).map(expressionKey);
      return `${name}(${args.length} ${inputs} ${ignoreNulls} ${windowKey(expression)} ${printFrame(frame, expressionKey)})`;
    }
    case 'subquery':
      return `${expression.form}(${[...expression.args, ...expression.columns, ...expression.plan.output].map(expressionKey).join()})`;
  }
}

/** Parameters are numbered afresh, past those of the lambdas within, so that two spellings of one lambda agree. */
function lambdaKey({ parameters, args: [body] }: Lambda): string {
  let taken = 0;
  forEachPart(body, (part) => {
    if (part.kind === 'lambda') taken += part.parameters.length;
  });
  const renumbered = new Map(parameters.map((variable, i) => [variable.id, { ...variable, id: -1 - taken - i }]));
  return `->${expressionKey(replaceParts(body, (part) => (part.kind === 'variable' ? renumbered.get(part.id) : undefined)))}`;
}

/** Text that two calls share only if they partition and order their rows alike. */
export function windowKey({ partitionBy, orders }: WindowCall): string {
  const sorts = orders.map((order) => `${expressionKey(order.expression)} ${order.descending} ${order.nullsFirst}`);
  return `${partitionBy.map(expressionKey).sort()};${sorts}`;
}
