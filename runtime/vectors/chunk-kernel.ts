import { cachedByShape } from '../../catalyst/codegen/kernel-cache.ts';
import { Program } from '../../catalyst/codegen/program.ts';
import type { Expression } from '../../catalyst/expressions/expression.ts';
import { getOrCreate, rememberingFor } from '../../core/collections.ts';
import type { Arena } from '../../core/memory/arena.ts';
import { perHeap } from '../../core/memory/heap.ts';
import { type TimeLimit, watched } from '../../core/watchdog.ts';
import type { Chunk } from './chunk.ts';
import { type Compiled, compileLoop, type KernelPlan } from './compile-loop.ts';
import { hasCostlyCall, MIN_ROWS_FOR_SHORT_NUMBERS } from './entry-memo.ts';
import { KernelMemory } from './kernel-memory.ts';
import type { Vector } from './vector.ts';
import { layoutCode } from './vector-reader.ts';

export type { Frame, KernelPlan, StagedRow } from './compile-loop.ts';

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
  private readonly memory: KernelMemory;
  private layouts: number[] = [];
  private remembersNumbers = false;
  private compiled: Compiled<Args, Facts> | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly plan: KernelPlan<Args, Facts>,
  ) {
    this.known = knownFor(plan.expressions, workspace.timeZone);
    this.memory = new KernelMemory(workspace, this.known.program);
  }

  /** Picks the code for this chunk, and gives its facts together with a way to run it. */
  prepare(chunk: Chunk): { readonly facts: Facts; run(args: Args): number } {
    // Making a column may run the kernels before this one, in a long chain. So this takes little stack.
    const vectors: Vector[] = [];
    for (const column of this.known.program.columns) vectors.push(chunk.column(column));
    const { kernel, facts } = this.codeFor(vectors, chunk.count);
    const run = (args: Args): number => {
      this.memory.resetScratch();
      return watched(this.workspace.timeLimit, () =>
        kernel({ vectors, count: chunk.count, args, memory: this.memory }),
      );
    };
    return { facts, run };
  }

  run(chunk: Chunk, args: Args): number {
    return this.prepare(chunk).run(args);
  }

  private codeFor(vectors: readonly Vector[], count: number): Compiled<Args, Facts> {
    const { program, isCostly, compiled } = this.known;
    const remembersNumbers = this.remembersNumbers || (isCostly && count >= MIN_ROWS_FOR_SHORT_NUMBERS);
    const isAsBefore =
      remembersNumbers === this.remembersNumbers &&
      vectors.every((_, slot) => layoutCode(vectors, slot) === this.layouts[slot]);
    if (this.compiled && isAsBefore) return this.compiled;
    this.remembersNumbers = remembersNumbers;
    this.layouts = vectors.map((_, slot) => layoutCode(vectors, slot));
    const variant = `${this.plan.name} ${this.layouts.join()} ${remembersNumbers}`;
    this.compiled = getOrCreate(compiled, variant, () =>
      cachedByShape(`${variant} ${program.shape}`, () => compileLoop(this.plan, program, vectors, remembersNumbers)),
    ) as Compiled<Args, Facts>;
    return this.compiled;
  }
}
