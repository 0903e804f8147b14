import type { QuernError } from '../../core/errors.ts';
import { boundsOf } from '../../core/storage.ts';
import { type DataType, decimal, MAX_PRECISION, Void } from '../../core/types.ts';
import type { TimeZone } from '../../core/values/time-zone.ts';
import type { Value } from '../../core/values/value.ts';
import type { Gen, Label } from '../../core/wasm/gen.ts';
import type { Flag } from '../../core/wasm/staged.ts';
import type { UserCode } from '../expressions/expression.ts';
import type { Allocator } from './allocator.ts';
import { callHost, type HostFunction } from './host-call.ts';
import { type Payload, present, type SqlValue, SqlVariable } from './sql-value.ts';
import type { Whole } from './whole.ts';

/** What is known of a call before any row is seen. */
export interface CallShape {
  /** The type of the result. */
  readonly type: DataType;
  readonly argTypes: readonly DataType[];
  /** The values of the literal arguments whose parameters are marked `specialize`, by position. */
  readonly constants: readonly (Value | undefined)[];
  readonly zone: TimeZone;
  readonly code?: UserCode | undefined;
}

/** Builds an error from the exact values of a call's arguments. */
export type Failure = (...args: never[]) => QuernError;

const WIDEST_INTEGER = decimal(MAX_PRECISION, 0);

/** One call of a function in the code being generated: what a staged function works with. */
export class CallSite implements CallShape {
  readonly g: Gen;
  readonly type: DataType;
  readonly argTypes: readonly DataType[];
  readonly constants: readonly (Value | undefined)[];
  readonly zone: TimeZone;
  readonly code: UserCode | undefined;

  constructor(
    shape: CallShape,
    /** For byte strings that the function makes. */
    readonly allocator: Allocator,
    /** The arguments, unless the function evaluates them itself. */
    readonly args: readonly SqlValue[],
    /** Where a failure goes in a `try_` call. */
    private readonly onFailure: Label | undefined,
  ) {
    this.g = allocator.handle.g;
    ({ type: this.type, argTypes: this.argTypes, constants: this.constants, zone: this.zone, code: this.code } = shape);
  }

  /** Whether this is a `try_` call. */
  get isTry(): boolean {
    return this.onFailure !== undefined;
  }

  /** Ends the query with an error, or makes a `try_` call NULL. */
  failIf(condition: Flag | undefined, failure: Failure): void {
    if (!condition) return;
    const raise = (...values: never[]): never => {
      throw failure(...values);
    };
    this.g.if(condition, () => {
      if (this.onFailure) this.onFailure.jump();
      else callHost(raise, this.args, Void, this.allocator);
      this.g.unreachable();
    });
  }

  /** `value`, which fails if the result type cannot hold it. */
  checked(value: Whole, overflow: Failure): Whole {
    const bounds = boundsOf(this.type);
    this.failIf(value.outside(bounds), overflow);
    return value.assume(bounds);
  }

  /** Calls JavaScript, by default with this call's arguments and result type. */
  host(host: HostFunction, args: readonly SqlValue[] = this.args, type: DataType = this.type): SqlValue {
    const operands = args.map((arg) => {
      const constant = this.constants[this.args.indexOf(arg)];
      return constant === undefined ? arg : { constant };
    });
    return callHost(host, operands, type, this.allocator, this.onFailure);
  }

  /** A call within this one, which works on a part of its arguments. */
  inner(args: readonly SqlValue[], type: DataType, zone: TimeZone = this.zone): CallSite {
    const shape = { type, argTypes: args.map((arg) => arg.type), constants: [], zone };
    return new CallSite(shape, this.allocator, args, this.onFailure);
  }

  /** Runs `usual`, and leaves the values for which it jumps to its label to `rare`, in JavaScript. */
  usually<P extends Payload>(usual: (unusual: Label) => P, rare: HostFunction, type: DataType = this.type): P {
    return this.usuallyOrNull((unusual) => present(type, usual(unusual)), rare, type).payload as P;
  }

  /** Like `usually`, where either way may give NULL. */
  usuallyOrNull(usual: (unusual: Label) => SqlValue, rare: HostFunction, type: DataType = this.type): SqlValue {
    const result = new SqlVariable(this.g, type);
    let mayJump = false;
    this.g.block((done) => {
      this.g.block((unusual) => {
        const jumpIf = (condition: Flag): void => {
          mayJump = true;
          unusual.jumpIf(condition);
        };
        result.set(usual({ jumpIf, jump: () => jumpIf(this.g.i32(1)) }));
        done.jump();
      });
      if (mayJump) result.set(this.host(rare, this.args, type));
    });
    return result.get();
  }

  /** Integer arithmetic that is checked against the result type, with bigints for values too wide for `usual`. */
  exactly(usual: (tooWide: Label) => Whole, rare: (...args: bigint[]) => bigint, overflow: Failure): Whole {
    const bounds = boundsOf(this.type);
    const checkedRare = (...args: (number | bigint)[]): bigint => {
      const result = rare(...args.map(BigInt));
      if (result < bounds.min || result > bounds.max) throw overflow(...(args as never[]));
      return result;
    };
    return this.usually((tooWide) => this.checked(usual(tooWide), overflow), checkedRare, WIDEST_INTEGER).assume(
      bounds,
    );
  }
}
