/** Generates the code of a loop over a chunk, for the layouts that some sample vectors have. */
import { Allocator } from '../../catalyst/codegen/allocator.ts';
import { Evaluator } from '../../catalyst/codegen/evaluator.ts';
import { isPartitionState, PARTITION_STATE_SIZE } from '../../catalyst/codegen/partition-state.ts';
import type { Program } from '../../catalyst/codegen/program.ts';
import { present, type SqlValue } from '../../catalyst/codegen/sql-value.ts';
import type { Attribute, Call, Expression } from '../../catalyst/expressions/expression.ts';
import { I32 } from '../../core/wasm/binary.ts';
import type { Gen } from '../../core/wasm/gen.ts';
import { type Bind, compileKernel, type Kernel } from '../../core/wasm/kernel.ts';
import type { Staged } from '../../core/wasm/staged.ts';
import { columnWorthRemembering, remembered, SHORT_NUMBERS, type StagedMemo, shortNumberEntry } from './entry-memo.ts';
import type { KernelMemory } from './kernel-memory.ts';
import type { Vector } from './vector.ts';
import { VectorReader } from './vector-reader.ts';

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
  readonly memory: KernelMemory;
}

export interface Compiled<Args, Facts> {
  readonly kernel: Kernel<Invocation<Args>>;
  readonly facts: Facts;
}

class RowStager<Args> {
  readonly allocator: Allocator;
  private readonly literals: Staged<I32>;
  private readonly reader: VectorReader;
  private mayRemember: boolean;

  constructor(
    private readonly g: Gen,
    private readonly bind: Bind<Invocation<Args>>,
    private readonly program: Program,
    private readonly samples: readonly Vector[],
    private readonly remembersNumbers: boolean,
  ) {
    this.reader = new VectorReader(g, bind, samples);
    this.allocator = new Allocator(bind(I32, ({ memory }) => memory.scratchHandle()));
    this.literals = bind(I32, ({ memory }) => memory.literals);
    this.mayRemember = samples.some((sample) => this.hasFewValues(sample));
  }

  rowAt(index: Staged<I32>): StagedRow {
    const { program, allocator, literals, reader } = this;
    const entries = reader.entries(index);
    const entry = (column: Attribute): Staged<I32> => entries(program.slotOf(column));
    const evaluator = new Evaluator(
      { program, allocator, literals },
      {
        remember: (call, compute) => this.remember(call, row, compute),
        read: (column) => reader.read(program.slotOf(column), column.type, entry(column)),
      },
    );
    const row: StagedRow = { entry, evaluate: (expression) => evaluator.evaluate(expression) };
    return row;
  }

  private isShortNumber({ storage }: Vector): boolean {
    return this.remembersNumbers && storage === 'i16';
  }

  private hasFewValues(sample: Vector): boolean {
    return sample.codeWidth !== 0 || this.isShortNumber(sample);
  }

  private remember(call: Call, row: StagedRow, compute: () => SqlValue): SqlValue {
    const { g, bind, program, samples } = this;
    const [step, { type }] = [program.stepOf(call), call];
    if (isPartitionState(call)) {
      const start = bind(I32, ({ memory }) => memory.partitionState(step));
      return present(type, { start, length: g.i32(PARTITION_STATE_SIZE) });
    }
    const column = this.mayRemember ? columnWorthRemembering(call) : undefined;
    const slot = column ? program.slotOf(column) : -1;
    if (!column || !this.hasFewValues(samples[slot])) return compute();
    const isByValue = this.isShortNumber(samples[slot]);
    const memo: StagedMemo = {
      records: bind(I32, ({ memory, vectors }) =>
        memory.memo(step, type).recordsFor(isByValue ? SHORT_NUMBERS : vectors[slot].dictionary),
      ),
      allocator: () => new Allocator(bind(I32, ({ memory }) => memory.memo(step, type).scratch.handle)),
    };
    this.mayRemember = false;
    const value = remembered(
      type,
      memo,
      isByValue ? shortNumberEntry(row.evaluate(column)) : row.entry(column),
      compute,
    );
    this.mayRemember = true;
    return value;
  }
}

/** With `remembersNumbers`, costly calls on 16-bit columns run once for each value, as they do on dictionaries. */
export function compileLoop<Args, Facts>(
  plan: KernelPlan<Args, Facts>,
  program: Program,
  samples: readonly Vector[],
  remembersNumbers: boolean,
): Compiled<Args, Facts> {
  let facts: Facts | undefined;
  const kernel = compileKernel<Invocation<Args>>(plan.name.split(' ')[0], (g, bind) => {
    const rows = new RowStager(g, bind, program, samples, remembersNumbers);
    const count = bind(I32, (invocation) => invocation.count);
    const built = plan.build({
      g,
      bind: (type, read) => bind(type, ({ args }) => read(args)),
      count,
      allocator: rows.allocator,
      rowAt: (index) => rows.rowAt(index),
      forEachRow: (body) => g.repeat(count, (index) => body(rows.rowAt(index), index)),
    });
    facts = built?.facts;
    return built?.result;
  });
  return { kernel, facts: facts as Facts };
}
