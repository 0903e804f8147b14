import { internalError } from '../../core/errors.ts';
import { STORAGE_BOUNDS } from '../../core/storage.ts';
import { isNested } from '../../core/types.ts';
import { TimeZone } from '../../core/values/time-zone.ts';
import type { Gen, Label } from '../../core/wasm/gen.ts';
import type { Address } from '../../core/wasm/staged.ts';
import type { Attribute, Call, Expression, Lambda, Literal } from '../expressions/expression.ts';
import { hasFreeVariable } from '../expressions/lambda.ts';
import { isSafeCall } from '../expressions/properties.ts';
import type { ScalarFunction } from '../functions/definition.ts';
import { scalarFunction } from '../functions/registry.ts';
import { isSpecialized } from '../functions/signature.ts';
import type { Allocator } from './allocator.ts';
import { type CallShape, CallSite } from './call-site.ts';
import { cellStorageOf, loadCell } from './cells.ts';
import { BOX_SIZE, type HostFunction } from './host-call.ts';
import { isPartitionState } from './partition-state.ts';
import { literalStorage, type Program } from './program.ts';
import { anyFlag, nullValue, type Payload, present, type SqlValue, SqlVariable } from './sql-value.ts';
import { countStep } from './time-check.ts';
import { Whole } from './whole.ts';

/** The row that expressions are evaluated on. */
export interface RowSource {
  read(column: Attribute): SqlValue;
  /** A chance to reuse an earlier row's result in place of `compute`. */
  remember?(call: Call, compute: () => SqlValue): SqlValue;
}

export interface Environment {
  readonly program: Program;
  /** What `program.storeLiterals` gave. */
  readonly literals: Address;
  readonly allocator: Allocator;
}

/** Emits the code for the expressions of a program, on one row. A part that occurs twice is computed once. */
export class Evaluator {
  private readonly g: Gen;
  private readonly tokens: object[] = [];

  constructor(
    private readonly environment: Environment,
    private readonly row: RowSource,
    /** The parameters of the lambdas around, by id. */
    private readonly variables: ReadonlyMap<number, SqlValue> = new Map(),
  ) {
    this.g = environment.literals.g;
  }

  evaluate(expression: Expression): SqlValue {
    const isVolatile = expression.kind === 'call' && scalarFunction(expression.name).volatile;
    // Calls that have states of their own are equal only if they are copies of one call.
    if (isVolatile && !expression.args.some(isPartitionState)) return this.compute(expression);
    const step = this.environment.program.stepOf(expression);
    this.tokens[step] ??= {};
    return this.g.shared(this.tokens[step], () => this.compute(expression));
  }

  private compute(expression: Expression): SqlValue {
    switch (expression.kind) {
      case 'column':
        return this.row.read(expression);
      case 'literal':
        return this.literal(expression);
      case 'variable':
        return this.variables.get(expression.id) as SqlValue;
      case 'call':
        if (this.variables.size > 0 && hasFreeVariable(expression)) return this.call(expression);
        return this.row.remember?.(expression, () => this.call(expression)) ?? this.call(expression);
      default:
        throw internalError({ detail: `A ${expression.kind} expression cannot be evaluated on one row` });
    }
  }

  /** The body gets an evaluator of its own, since what was computed for other values does not hold for these. */
  private invoke({ parameters, args: [body] }: Lambda, values: readonly SqlValue[]): SqlValue {
    countStep(this.g);
    const bound = parameters.map(({ id }, i) => [id, values[i]] as const);
    return new Evaluator(this.environment, this.row, new Map([...this.variables, ...bound])).evaluate(body);
  }

  private literal(literal: Literal): SqlValue {
    const { type, value } = literal;
    if (value === null) return nullValue(this.g, type);
    const { program, literals } = this.environment;
    const payload = this.g.hoisted(() =>
      loadCell(type, cellStorageOf(type), literals, BOX_SIZE * program.slotOf(literal)),
    );
    const bounds = STORAGE_BOUNDS[literalStorage(literal) as keyof typeof STORAGE_BOUNDS];
    return present(type, payload instanceof Whole ? payload.assume(bounds) : payload);
  }

  private call(call: Call): SqlValue {
    const definition = scalarFunction(call.name);
    const { allocator, program } = this.environment;
    const shape: CallShape = {
      type: call.type,
      argTypes: call.args.map((arg) => arg.type),
      constants: call.args.map((arg, i) =>
        arg.kind === 'literal' && isSpecialized(definition.signature, i) ? arg.value : undefined,
      ),
      zone: TimeZone.of(program.timeZone),
      code: call.code,
    };
    if (definition.emitLazily) {
      return definition.emitLazily(
        new CallSite(shape, allocator, [], undefined),
        call.args.map((arg) =>
          arg.kind === 'lambda' ? (...values) => this.invoke(arg, values) : () => this.evaluate(arg),
        ),
      );
    }

    const args = call.args.map((arg) => this.evaluate(arg));
    const propagates = definition.nulls !== 'handle';
    const isNull = propagates ? anyFlag(args.map((arg) => arg.isNull)) : undefined;
    const apply = (onFailure?: Label): SqlValue => {
      const given = propagates ? args.map((arg) => present(arg.type, arg.payload)) : args;
      return applyFunction(definition, new CallSite(shape, allocator, given, onFailure), call.nullable);
    };
    if (!isNull && !call.orNull) return apply();
    if (definition.emit && isSafeCall(call) && !shape.argTypes.some(isNested)) {
      // Running on a NULL's payload is cheaper than a branch, and harmless unless it is read as a sequence.
      const result = apply();
      return { ...result, isNull: anyFlag([isNull, result.isNull]) };
    }
    const result = new SqlVariable(this.g, call.type);
    this.g.block((giveNull) => {
      if (isNull) giveNull.jumpIf(isNull);
      result.set(apply(call.orNull ? giveNull : undefined));
    });
    return result.get();
  }
}

function applyFunction(definition: ScalarFunction, site: CallSite, nullable: boolean): SqlValue {
  if (!definition.emit) {
    const result = site.host((definition.impl ?? definition.prepare?.(site)) as HostFunction);
    return nullable ? result : present(site.type, result.payload);
  }
  const args = definition.nulls === 'handle' ? site.args : site.args.map((arg) => arg.payload);
  const result: Payload | SqlValue = definition.emit(site, ...(args as never[]));
  return 'payload' in result ? { ...result, type: site.type } : present(site.type, result);
}
