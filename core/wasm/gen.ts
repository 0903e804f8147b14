import {
  ACCESSES,
  type Access,
  type AccessType,
  constantCode,
  F64,
  I32,
  I64,
  LOAD_V128,
  loadCode,
  type MachineType,
  MEMORY_COPY,
  type NumberType,
  Op,
  type Signature,
  STORE_V128,
  storeCode,
  unsigned,
} from './binary.ts';
import { type Address, type Flag, type Operand, Staged, Variable } from './staged.ts';

/** A function that generated code calls: a fixed kernel, or JavaScript. */
export interface Import<Result extends NumberType | undefined = NumberType | undefined> extends Signature {
  readonly params: readonly NumberType[];
  readonly result: Result;
  readonly implementation: (...args: never[]) => unknown;
}

/** A place to branch to: the end of a block, or the start of a loop. */
export interface Label {
  jump(): void;
  jumpIf(condition: Flag): void;
}

/** Builds the body of one WebAssembly function. It owns locals, branch depths and opcodes. */
export class Gen {
  readonly locals: MachineType[] = [];
  readonly imports: Import[] = [];
  private readonly prologue: number[] = [];
  private body: number[] = [];
  /** What `shared` has computed, for each enclosing block. */
  private readonly scopes: Map<unknown, unknown>[] = [new Map()];

  constructor(private readonly paramCount: number) {}

  get code(): number[] {
    return this.prologue.concat(this.body);
  }

  param(index: number): Staged<I32> {
    return new Staged(this, I32, [Op.localGet, index]);
  }

  stage<T extends NumberType>(type: T, value: Operand<T>): Staged<T> {
    return typeof value === 'object' ? value : new Staged(this, type, constantCode(type, value));
  }

  i32(value: number): Staged<I32> {
    return this.stage(I32, value);
  }

  i64(value: number | bigint): Staged<I64> {
    return this.stage(I64, value);
  }

  f64(value: number): Staged<F64> {
    return this.stage(F64, value);
  }

  variable<T extends NumberType>(initial: Staged<T>): Variable<T> {
    return new Variable(this, initial.type, this.compute(initial.type, initial.code).code);
  }

  load<A extends Access>(access: A, address: Address, offset = 0): Staged<AccessType<A>> {
    return this.compute(ACCESSES[access].type as AccessType<A>, address.code, loadCode(access, offset));
  }

  store<A extends Access>(access: A, address: Address, value: Operand<AccessType<A>>, offset = 0): void {
    this.emit(address.code, this.stage(ACCESSES[access].type as AccessType<A>, value).code, storeCode(access, offset));
  }

  /** Copies whole 16-byte words, so it may touch up to 16 bytes past the end of either range. */
  copyLoosely(to: Address, from: Address, length: Staged<I32>): void {
    const done = this.variable(this.i32(0));
    this.loop((again) => {
      this.emit(to.add(done).code, from.add(done).code, LOAD_V128, STORE_V128);
      done.increment(16);
      again.jumpIf(done.ltU(length));
    });
  }

  copyExactly(to: Address, from: Address, length: Staged<I32>): void {
    this.emit(to.code, from.code, length.code, MEMORY_COPY);
  }

  call<R extends NumberType>(callee: Import<R>, ...args: Operand<NumberType>[]): Staged<R> {
    return this.compute(callee.result, ...this.callCode(callee, args));
  }

  run(callee: Import<undefined>, ...args: Operand<NumberType>[]): void {
    this.emit(...this.callCode(callee, args));
  }

  /** Follows a call that always throws. It tells V8 that the path is cold, and that nothing need survive the call. */
  unreachable(): void {
    this.emit([Op.unreachable]);
  }

  if(condition: Flag, then: () => void, otherwise?: () => void): void {
    this.emit(condition.code, [Op.if, Op.noResult]);
    this.nested(then);
    if (otherwise) {
      this.emit([Op.else]);
      this.nested(otherwise);
    }
    this.emit([Op.end]);
  }

  /** Like `if`, where a condition that is `undefined` is known to be false. */
  unless(condition: Flag | undefined, body: () => void): void {
    if (condition) this.if(condition.not(), body);
    else body();
  }

  /** The value of one of two branches. */
  branch<T extends NumberType>(
    type: T,
    condition: Flag,
    then: () => Operand<T>,
    otherwise: () => Operand<T>,
  ): Staged<T> {
    const result = this.variable(this.stage(type, 0));
    this.if(
      condition,
      () => result.set(then()),
      () => result.set(otherwise()),
    );
    return result;
  }

  /** Runs `body` once; its label leaves it early. */
  block(body: (exit: Label) => void): void {
    this.labelled(Op.block, body);
  }

  /** Runs `body` once, and again each time that it jumps to its label. */
  loop(body: (again: Label) => void): void {
    this.labelled(Op.loop, body);
  }

  /** Tests at the bottom, which V8 compiles to faster code than a test at the top. */
  while(condition: () => Flag, body: () => void): void {
    this.if(condition(), () =>
      this.loop((again) => {
        body();
        again.jumpIf(condition());
      }),
    );
  }

  /** Runs `body` for each index from 0 up to `count`. */
  repeat(count: Staged<I32>, body: (index: Staged<I32>) => void): void {
    const index = this.variable(this.i32(0));
    this.while(
      () => index.ltU(count),
      () => {
        body(index);
        index.increment();
      },
    );
  }

  /** Emits `compute` at the start of the function, outside every loop. It must not branch. */
  hoisted<T>(compute: () => T): T {
    const body = this.body;
    this.body = this.prologue;
    const result = compute();
    this.body = body;
    return result;
  }

  /** Computes a value once for `key`, and reuses it wherever that computation is sure to have run. */
  shared<T>(key: unknown, compute: () => T): T {
    const scope = this.scopes.findLast((candidate) => candidate.has(key));
    if (scope) return scope.get(key) as T;
    const value = compute();
    this.scopes[this.scopes.length - 1].set(key, value);
    return value;
  }

  /** For `Staged`: runs instructions that leave one value, and keeps it in a new local. */
  compute<T extends NumberType>(type: T, ...code: (readonly number[])[]): Staged<T> {
    const index = unsigned(this.paramCount + this.locals.push(type) - 1);
    this.emit(...code, [Op.localSet], index);
    return new Staged(this, type, [Op.localGet, ...index]);
  }

  /** For `Staged`: appends instructions. */
  emit(...code: (readonly number[])[]): void {
    for (const part of code) this.body.push(...part);
  }

  private callCode(callee: Import, args: readonly Operand<NumberType>[]): (readonly number[])[] {
    if (!this.imports.includes(callee)) this.imports.push(callee);
    const pushes = args.map((arg, i) => this.stage(callee.params[i], arg).code);
    return [...pushes, [Op.call, ...unsigned(this.imports.indexOf(callee))]];
  }

  private labelled(opcode: number, body: (label: Label) => void): void {
    const depth = this.scopes.length + 1;
    const distance = (): number[] => unsigned(this.scopes.length - depth);
    const label: Label = {
      jump: () => this.emit([Op.br], distance()),
      jumpIf: (condition) => this.emit(condition.code, [Op.brIf], distance()),
    };
    this.emit([opcode, Op.noResult]);
    this.nested(() => body(label));
    this.emit([Op.end]);
  }

  private nested(body: () => void): void {
    this.scopes.push(new Map());
    body();
    this.scopes.pop();
  }
}
