import { Allocator } from '../../catalyst/codegen/allocator.ts';
import { Evaluator } from '../../catalyst/codegen/evaluator.ts';
import { cachedByShape } from '../../catalyst/codegen/kernel-cache.ts';
import { Program } from '../../catalyst/codegen/program.ts';
import { flagValue, formOf, type SqlValue } from '../../catalyst/codegen/sql-value.ts';
import { type Attribute, type Call, columnsIn, type Expression } from '../../catalyst/expressions/expression.ts';
import { isDeterministic } from '../../catalyst/expressions/properties.ts';
import { type Arena, Region } from '../../core/memory/arena.ts';
import { Scratch } from '../../core/memory/scratch.ts';
import { I32 } from '../../core/wasm/binary.ts';
import type { Gen } from '../../core/wasm/gen.ts';
import { type Bind, compileKernel, type Kernel } from '../../core/wasm/kernel.ts';
import type { Flag, Staged } from '../../core/wasm/staged.ts';
import type { Chunk } from './chunk.ts';
import type { Dictionary, Vector } from './vector.ts';
import { layoutCode, VectorReader } from './vector-reader.ts';

/** Where generated code runs: the memory that it may use, and the time zone of the query. */
export interface Workspace {
  readonly arena: Arena;
  readonly timeZone: string;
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

/** A loop over a chunk, compiled anew for each combination of layouts that its columns come in. */
export class ChunkKernel<Args, Facts = undefined> {
  private readonly program: Program;
  private readonly literals: number;
  private scratch: Scratch | undefined;
  private readonly memos: { region: Region; dictionary: Dictionary | undefined }[] = [];
  private layouts: number[] = [];
  private compiled: Compiled<Args, Facts> | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly plan: KernelPlan<Args, Facts>,
  ) {
    this.program = new Program(plan.expressions, workspace.timeZone);
    this.literals = this.program.storeLiterals(workspace.arena);
  }

  /** Picks the code for this chunk, and gives its facts together with a way to run it. */
  prepare(chunk: Chunk): { readonly facts: Facts; run(args: Args): number } {
    const vectors = this.program.columns.map((column) => chunk.column(column));
    if (!this.compiled || vectors.some((_, slot) => layoutCode(vectors, slot) !== this.layouts[slot])) {
      this.layouts = vectors.map((_, slot) => layoutCode(vectors, slot));
      const shape = `${this.plan.name} ${this.layouts.join()} ${this.program.shape}`;
      this.compiled = cachedByShape(shape, () => ChunkKernel.compile(this.plan, this.program, vectors));
    }
    const { kernel, facts } = this.compiled;
    const run = (args: Args): number => {
      this.scratch?.reset();
      return kernel({ vectors, count: chunk.count, args, owner: this });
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

  /** A zeroed byte for each entry, kept for as long as the dictionary stays the same. */
  private memoFor(index: number, { dictionary }: Vector): number {
    this.memos[index] ??= { region: new Region(this.workspace.arena), dictionary: undefined };
    const memo = this.memos[index];
    if (memo.dictionary !== dictionary) memo.region.reserveZeroed(dictionary?.size ?? 0);
    memo.dictionary = dictionary;
    return memo.region.address;
  }

  private static compile<Args, Facts>(
    plan: KernelPlan<Args, Facts>,
    program: Program,
    samples: readonly Vector[],
  ): Compiled<Args, Facts> {
    let facts: Facts | undefined;
    const kernel = compileKernel<Invocation<Args>>(plan.name.split(' ')[0], (g, bind) => {
      const reader = new VectorReader(g, bind, samples);
      const allocator = new Allocator(bind(I32, ({ owner }) => owner.scratchHandle()));
      const environment = { program, allocator, literals: bind(I32, ({ owner }) => owner.literals) };
      const count = bind(I32, (invocation) => invocation.count);
      let memoCount = 0;
      let isRemembering = false;

      const rowAt = (index: Staged<I32>): StagedRow => {
        const entries = reader.entries(index);
        const entry = (column: Attribute): Staged<I32> => entries(program.slotOf(column));
        const remember = (call: Call, compute: () => SqlValue): SqlValue => {
          const column = isRemembering ? undefined : soleTextColumn(call);
          const slot = column ? program.slotOf(column) : -1;
          if (!column || samples[slot].codeWidth === 0) return compute();
          const memo = memoCount++;
          const address = bind(I32, ({ owner, vectors }) => owner.memoFor(memo, vectors[slot])).add(entry(column));
          isRemembering = true;
          const value = rememberedFlag(address, compute);
          isRemembering = false;
          return value;
        };
        const evaluator = new Evaluator(environment, {
          remember,
          read: (column) => reader.read(program.slotOf(column), column.type, entry(column)),
        });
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

/** The column of a condition that depends on one byte string alone, and so is worth testing once for each entry. */
function soleTextColumn(call: Call): Attribute | undefined {
  const columns = call.type.kind === 'boolean' ? columnsIn([call]) : [];
  return columns.length === 1 && formOf(columns[0].type) === 'bytes' && isDeterministic(call) ? columns[0] : undefined;
}

const [IS_TRUE, IS_NULL, IS_KNOWN] = [1, 2, 4];

function rememberedFlag(address: Staged<I32>, compute: () => SqlValue): SqlValue {
  const { g } = address;
  const state = g.variable(g.load('u8', address));
  let nullable = false;
  g.if(state.not(), () => {
    const { isNull, payload } = compute();
    nullable = isNull !== undefined;
    const known = (payload as Flag).or(IS_KNOWN);
    state.set(isNull ? known.or(isNull.mul(IS_NULL)) : known);
    g.store('u8', address, state);
  });
  return flagValue(state.and(IS_TRUE), nullable ? state.and(IS_NULL).ne(0) : undefined);
}
