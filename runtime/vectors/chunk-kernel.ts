import { Allocator } from '../../catalyst/codegen/allocator.ts';
import { Evaluator } from '../../catalyst/codegen/evaluator.ts';
import { cachedByShape } from '../../catalyst/codegen/kernel-cache.ts';
import { isPartitionState, PARTITION_STATE_SIZE } from '../../catalyst/codegen/partition-state.ts';
import { Program } from '../../catalyst/codegen/program.ts';
import { present, type SqlValue } from '../../catalyst/codegen/sql-value.ts';
import type { Attribute, Call, Expression } from '../../catalyst/expressions/expression.ts';
import { getOrCreate, rememberingFor } from '../../core/collections.ts';
import type { Arena } from '../../core/memory/arena.ts';
import { perHeap } from '../../core/memory/heap.ts';
import { Scratch } from '../../core/memory/scratch.ts';
import type { DataType } from '../../core/types.ts';
import { I32 } from '../../core/wasm/binary.ts';
import type { Gen } from '../../core/wasm/gen.ts';
import { type Bind, compileKernel, type Kernel } from '../../core/wasm/kernel.ts';
import type { Staged } from '../../core/wasm/staged.ts';
import { type TimeLimit, watched } from '../../core/watchdog.ts';
import type { Chunk } from './chunk.ts';
import {
  columnWorthRemembering,
  EntryMemo,
  hasCostlyCall,
  MIN_ROWS_FOR_SHORT_NUMBERS,
  remembered,
  SHORT_NUMBERS,
  type StagedMemo,
  shortNumberEntry,
} from './entry-memo.ts';
import type { Vector } from './vector.ts';
import { layoutCode, VectorReader } from './vector-reader.ts';

/** Wider work is split, since a WebAssembly function has only so many locals, and a long one is slow to compile. */
export const COLUMNS_PER_LOOP = 128;

/** Where generated code runs: the memory that it may use, and the time zone of the query. */
export interface Workspace {
  readonly arena: Arena;
  readonly timeZone: string;
  /** The partition whose rows are passing. */
  readonly partition?: number;
  readonly timeLimit?: TimeLimit | undefined;
}

/** One row of the chunk, in generated code. */
export interface StagedRow {
  evaluate(expression: Expression): SqlValue;
  /** The column's code, if it has a dictionary. */
  entry(column: Attribute): Staged<I32>;
}

/** What a kernel is built with. The code is shared by all queries, so whatever varies must come through `bind`. */
export interface Frame<Args> {
  readonly g: Gen;
  readonly bind: Bind<Args>;
  readonly count: Staged<I32>;
  /** For byte strings that last until the kernel's next run. */
  readonly allocator: Allocator;
  /** Rows that the kernel picks for itself, by position. */
  rowAt(index: Staged<I32>): StagedRow;
  forEachRow(body: (row: StagedRow, index: Staged<I32>) => void): void;
}

export interface KernelPlan<Args, Facts> {
  /** Names the code: with the expressions and the layouts of their columns, it must settle all that `build` does. */
  readonly name: string;
  readonly expressions: readonly Expression[];
  /** `facts` are what the caller needs to know about the code that came out. */
  build(frame: Frame<Args>): { readonly result?: Staged<I32>; readonly facts?: Facts } | undefined;
}

interface Invocation<Args> {
  readonly vectors: readonly Vector[];
  readonly count: number;
  readonly args: Args;
  readonly owner: ChunkKernel<Args, unknown>;
}

interface Compiled<Args, Facts> {
  readonly kernel: Kernel<Invocation<Args>>;
  readonly facts: Facts;
}

/** A program, and its code for each name and layouts that it has run with. */
interface Known {
  readonly program: Program;
  readonly isCostly: boolean;
  readonly compiled: Map<string, unknown>;
}

const knownByFirst = perHeap(() => rememberingFor((_: Expression) => [] as Known[]));
const MOST_KNOWN = 4;

/** Several kernels read the same columns, and a stage that runs again has the same expressions. */
function knownFor(expressions: readonly Expression[], timeZone: string): Known {
  const candidates = expressions.length > 0 ? knownByFirst()(expressions[0]) : [];
  const isSame = ({ program }: Known): boolean =>
    program.timeZone === timeZone &&
    program.expressions.length === expressions.length &&
    program.expressions.every((expression, i) => expression === expressions[i]);
  const found = candidates.find(isSame);
  if (found) return found;
  const known = {
    program: new Program(expressions, timeZone),
    isCostly: hasCostlyCall(expressions),
    compiled: new Map(),
  };
  if (candidates.unshift(known) > MOST_KNOWN) candidates.pop();
  return candidates[0];
}

/** A loop over a chunk, compiled anew for each combination of layouts that its columns come in. */
export class ChunkKernel<Args, Facts = undefined> {
  private readonly known: Known;
  private readonly literals: number;
  private scratch: Scratch | undefined;
  private readonly memos = new Map<number, EntryMemo>();
  private readonly states = new Map<number, number>();
  private layouts: number[] = [];
  private remembersNumbers = false;
  private compiled: Compiled<Args, Facts> | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly plan: KernelPlan<Args, Facts>,
  ) {
    this.known = knownFor(plan.expressions, workspace.timeZone);
    this.literals = this.known.program.storeLiterals(workspace.arena);
  }

  /** Picks the code for this chunk, and gives its facts together with a way to run it. */
  prepare(chunk: Chunk): { readonly facts: Facts; run(args: Args): number } {
    const { program, isCostly } = this.known;
    const vectors = program.columns.map((column) => chunk.column(column));
    if (isCostly && !this.remembersNumbers && chunk.count >= MIN_ROWS_FOR_SHORT_NUMBERS)
      [this.remembersNumbers, this.compiled] = [true, undefined];
    if (!this.compiled || vectors.some((_, slot) => layoutCode(vectors, slot) !== this.layouts[slot])) {
      this.layouts = vectors.map((_, slot) => layoutCode(vectors, slot));
      const variant = `${this.plan.name} ${this.layouts.join()} ${this.remembersNumbers}`;
      this.compiled = getOrCreate(this.known.compiled, variant, () =>
        cachedByShape(`${variant} ${program.shape}`, () =>
          ChunkKernel.compile(this.plan, program, vectors, this.remembersNumbers),
        ),
      ) as Compiled<Args, Facts>;
    }
    const { kernel, facts } = this.compiled;
    const run = (args: Args): number => {
      this.scratch?.reset();
      return watched(this.workspace.timeLimit, () => kernel({ vectors, count: chunk.count, args, owner: this }));
    };
    return { facts, run };
  }

  run(chunk: Chunk, args: Args): number {
    return this.prepare(chunk).run(args);
  }

  private scratchHandle(): number {
    this.scratch ??= new Scratch(this.workspace.arena);
    return this.scratch.handle;
  }

  private memo(step: number, type: DataType): EntryMemo {
    return getOrCreate(this.memos, step, () => new EntryMemo(this.workspace.arena, type));
  }

  /** The address of a call's state, which starts afresh with each partition. */
  private partitionState(step: number): number {
    const { arena, partition = 0 } = this.workspace;
    const isNew = !this.states.has(step);
    const address = getOrCreate(this.states, step, () => arena.allocate(PARTITION_STATE_SIZE));
    if (isNew || arena.heap.view.getInt32(address, true) !== partition) {
      arena.heap.fill(address, PARTITION_STATE_SIZE, 0);
      arena.heap.view.setInt32(address, partition, true);
    }
    return address;
  }

  private static compile<Args, Facts>(
    plan: KernelPlan<Args, Facts>,
    program: Program,
    samples: readonly Vector[],
    remembersNumbers: boolean,
  ): Compiled<Args, Facts> {
    let facts: Facts | undefined;
    const kernel = compileKernel<Invocation<Args>>(plan.name.split(' ')[0], (g, bind) => {
      const reader = new VectorReader(g, bind, samples);
      const allocator = new Allocator(bind(I32, ({ owner }) => owner.scratchHandle()));
      const environment = { program, allocator, literals: bind(I32, ({ owner }) => owner.literals) };
      const count = bind(I32, (invocation) => invocation.count);
      const isShortNumber = ({ storage }: Vector): boolean => remembersNumbers && storage === 'i16';
      const repeats = (sample: Vector): boolean => sample.codeWidth !== 0 || isShortNumber(sample);
      const mayRemember = samples.some(repeats);
      let isRemembering = false;

      const rowAt = (index: Staged<I32>): StagedRow => {
        const entries = reader.entries(index);
        const entry = (column: Attribute): Staged<I32> => entries(program.slotOf(column));
        const read = (column: Attribute): SqlValue => reader.read(program.slotOf(column), column.type, entry(column));
        const remember = (call: Call, compute: () => SqlValue): SqlValue => {
          const [step, { type }] = [program.stepOf(call), call];
          if (isPartitionState(call)) {
            const start = bind(I32, ({ owner }) => owner.partitionState(step));
            return present(type, { start, length: g.i32(PARTITION_STATE_SIZE) });
          }
          const column = mayRemember && !isRemembering ? columnWorthRemembering(call) : undefined;
          const slot = column ? program.slotOf(column) : -1;
          if (!column || !repeats(samples[slot])) return compute();
          const isByValue = isShortNumber(samples[slot]);
          const memo: StagedMemo = {
            records: bind(I32, ({ owner, vectors }) =>
              owner.memo(step, type).recordsFor(isByValue ? SHORT_NUMBERS : vectors[slot].dictionary),
            ),
            allocator: () => new Allocator(bind(I32, ({ owner }) => owner.memo(step, type).scratch.handle)),
          };
          isRemembering = true;
          const value = remembered(type, memo, isByValue ? shortNumberEntry(read(column)) : entry(column), compute);
          isRemembering = false;
          return value;
        };
        const evaluator = new Evaluator(environment, { remember, read });
        return { entry, evaluate: (expression) => evaluator.evaluate(expression) };
      };

      const built = plan.build({
        g,
        bind: (type, read) => bind(type, ({ args }) => read(args)),
        count,
        allocator,
        rowAt,
        forEachRow: (body) => g.repeat(count, (index) => body(rowAt(index), index)),
      });
      facts = built?.facts;
      return built?.result;
    });
    return { kernel, facts: facts as Facts };
  }
}
