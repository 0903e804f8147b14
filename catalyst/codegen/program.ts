import { getOrCreate } from '../../core/collections.ts';
import { internalError } from '../../core/errors.ts';
import type { Arena } from '../../core/memory/arena.ts';
import { Scratch } from '../../core/memory/scratch.ts';
import { boundsAround, narrowestStorage } from '../../core/storage.ts';
import { typeName } from '../../core/types.ts';
import { valueKey } from '../../core/values/value.ts';
import { type Attribute, type Call, type Expression, expressionKey, type Literal } from '../expressions/expression.ts';
import { scalarFunction } from '../functions/registry.ts';
import { isSpecialized } from '../functions/signature.ts';
import { type CellStorage, cellStorageOf } from './cells.ts';
import { BOX_SIZE, writeBox } from './host-call.ts';
import { formOf } from './sql-value.ts';

/** How a literal is kept. Its width is part of the shape, since narrow arithmetic needs no checks. */
export function literalStorage({ type, value }: Literal): CellStorage {
  return formOf(type) === 'whole'
    ? narrowestStorage(boundsAround(BigInt(value as number | bigint)))
    : cellStorageOf(type);
}

/**
 * Expressions, split into a shape and the columns and literals that fill it. Programs of one shape run the same
 * generated code.
 */
export class Program {
  /** In order of first use. */
  readonly columns: Attribute[] = [];
  readonly literals: Literal[] = [];
  readonly shape: string;
  private readonly steps: string[] = [];
  private readonly stepByShape = new Map<string, number>();
  private readonly stepByExpression = new Map<Expression, number>();
  private readonly variables = new Map<number, number>();
  private readonly slots = new Map<string, number>();

  constructor(
    readonly expressions: readonly Expression[],
    readonly timeZone: string,
  ) {
    const results = expressions.map((expression) => this.stepOf(expression));
    this.shape = `${timeZone} ${this.steps.join(' ')} -> ${results.join()}`;
  }

  /** A number that equal parts of the program share. */
  stepOf(expression: Expression): number {
    return getOrCreate(this.stepByExpression, expression, () => {
      const shape = `${this.describe(expression)}:${typeName(expression.type)}`;
      return getOrCreate(this.stepByShape, shape, () => this.steps.push(shape) - 1);
    });
  }

  /** The position in `columns` or in `literals`. */
  slotOf(leaf: Attribute | Literal): number {
    const list: Expression[] = leaf.kind === 'column' ? this.columns : this.literals;
    return getOrCreate(this.slots, expressionKey(leaf), () => list.push(leaf) - 1);
  }

  /** Writes the literals where generated code reads them, and gives that address. */
  storeLiterals(arena: Arena): number {
    if (this.literals.length === 0) return 0;
    const address = arena.allocate(BOX_SIZE * this.literals.length);
    const scratch = new Scratch(arena);
    this.literals.forEach((literal, i) => {
      writeBox(address + BOX_SIZE * i, literal.type, literal.value, scratch);
    });
    return address;
  }

  private describe(expression: Expression): string {
    switch (expression.kind) {
      case 'column':
        return `c${this.slotOf(expression)}`;
      case 'literal':
        return expression.value === null ? 'null' : `l${this.slotOf(expression)}${literalStorage(expression)}`;
      case 'variable':
        return `v${getOrCreate(this.variables, expression.id, () => this.variables.size)}`;
      case 'lambda':
        return `(${expression.parameters.map((parameter) => this.stepOf(parameter))})->${this.stepOf(expression.args[0])}`;
      case 'call':
        return `${expression.name}${expression.orNull ? '?' : ''}${expression.nullable ? '' : '!'}(${this.describeArguments(expression)})`;
      default:
        throw internalError({ detail: `A ${expression.kind} expression was left in the plan` });
    }
  }

  private describeArguments({ name, args }: Call): string {
    const { signature } = scalarFunction(name);
    const describe = (arg: Expression, i: number): string =>
      this.stepOf(arg) + (arg.kind === 'literal' && isSpecialized(signature, i) ? `=${valueKey(arg.value)}` : '');
    return args.map(describe).join();
  }
}
