import { type Bounds, boundsAround, storageOf } from '../../core/storage.ts';
import { Bool, type DataType, isFloating } from '../../core/types.ts';
import type { F64, I32, I64, NumberType } from '../../core/wasm/binary.ts';
import type { Gen } from '../../core/wasm/gen.ts';
import type { Address, Flag, Staged, Variable } from '../../core/wasm/staged.ts';
import { Whole } from './whole.ts';

/** A byte string in the heap: UTF-8 text, binary, or an encoded nested value. */
export interface Bytes {
  readonly start: Address;
  readonly length: Staged<I32>;
}

/** A double, or a float held as one. */
export type Real = Staged<F64>;

/** A value that is not NULL, in the form that `formOf` gives for its type. */
export type Payload = Flag | Whole | Real | Bytes;

export type Form = 'flag' | 'whole' | 'real' | 'bytes';

export function formOf(type: DataType): Form {
  if (type.kind === 'boolean') return 'flag';
  if (isFloating(type)) return 'real';
  return storageOf(type) === 'bytes' ? 'bytes' : 'whole';
}

/** A SQL value in generated code. Where it is NULL, the payload is arbitrary but safe to read. */
export interface SqlValue<P extends Payload = Payload> {
  readonly type: DataType;
  /** `undefined` when the value is known not to be NULL. */
  readonly isNull: Flag | undefined;
  readonly payload: P;
}

export const present = <P extends Payload>(type: DataType, payload: P): SqlValue<P> => ({
  type,
  isNull: undefined,
  payload,
});

export const flagValue = (payload: Flag, isNull?: Flag): SqlValue<Flag> => ({ type: Bool, isNull, payload });

export function nullValue(g: Gen, type: DataType): SqlValue {
  const zeros: Record<Form, Payload> = {
    flag: g.i32(0),
    whole: Whole.constant(g, 0n),
    real: g.f64(0),
    bytes: { start: g.i32(0), length: g.i32(0) },
  };
  return { type, isNull: g.i32(1), payload: zeros[formOf(type)] };
}

/** The OR of flags, where `undefined` is known to be false. */
export const anyFlag = (flags: readonly (Flag | undefined)[]): Flag | undefined =>
  flags.reduce((a, b) => (a && b ? a.or(b) : (a ?? b)), undefined);

/** True, and not NULL. */
export function isTrue({ isNull, payload }: SqlValue): Flag {
  return isNull ? (payload as Flag).and(isNull.not()) : (payload as Flag);
}

/** The machine values that make up a payload. */
function partsOf(form: Form, payload: Payload): Staged<NumberType>[] {
  if (form === 'whole') return [(payload as Whole).low, (payload as Whole).top];
  return form === 'bytes' ? [(payload as Bytes).start, (payload as Bytes).length] : [payload as Flag | Real];
}

/** Joins the branches of a computation: each assigns a value, and it is NULL where none does. */
export class SqlVariable {
  private readonly form: Form;
  private readonly isNull: Variable<I32>;
  private readonly parts: Variable<NumberType>[];
  private bounds: Bounds = { min: 0n, max: 0n };
  private wasGivenNull = false;

  constructor(
    g: Gen,
    readonly type: DataType,
  ) {
    this.form = formOf(type);
    this.isNull = g.variable(g.i32(1));
    this.parts = partsOf(this.form, nullValue(g, type).payload).map((zero) => g.variable(zero));
  }

  set({ isNull, payload }: SqlValue): void {
    this.isNull.set(isNull ?? 0);
    this.wasGivenNull ||= isNull !== undefined;
    for (const [i, part] of partsOf(this.form, payload).entries()) this.parts[i].set(part);
    if (payload instanceof Whole) {
      this.bounds = boundsAround(this.bounds.min, this.bounds.max, payload.bounds.min, payload.bounds.max);
    }
  }

  /** Read it after the last `set` has been emitted. Pass `true` if every path assigns. */
  get(alwaysAssigned = false): SqlValue {
    const isNull = alwaysAssigned && !this.wasGivenNull ? undefined : this.isNull;
    return { type: this.type, isNull, payload: this.payload };
  }

  private get payload(): Payload {
    const [first, second] = this.parts;
    if (this.form === 'whole') return Whole.wide(first as Staged<I64>, second as Staged<I64>, this.bounds);
    return this.form === 'bytes' ? { start: first as Address, length: second as Staged<I32> } : (first as Flag | Real);
  }
}

/** NULL where `isNull` is set, and elsewhere what `compute` gives, which only runs there. */
export function valueUnless(g: Gen, isNull: Flag | undefined, type: DataType, compute: () => Payload): SqlValue {
  const result = new SqlVariable(g, type);
  g.unless(isNull, () => result.set(present(type, compute())));
  return result.get(!isNull);
}
