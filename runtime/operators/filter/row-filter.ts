import type { Expression } from '../../../catalyst/expressions/expression.ts';
import { allOf } from '../../../catalyst/expressions/predicates.ts';
import { isDeterministic, isSafe } from '../../../catalyst/expressions/properties.ts';
import { partition } from '../../../core/collections.ts';
import { Region } from '../../../core/memory/arena.ts';
import { type Chunk, Selector } from '../../vectors/chunk.ts';
import type { Workspace } from '../../vectors/chunk-kernel.ts';
import { rangeOf, rangeTest } from './range-test.ts';
import { RowMask } from './row-mask.ts';
import { conditionTest, type RowTest } from './row-test.ts';

const CHUNKS_BETWEEN_REVIEWS = 8;

/** An optional test that passes more than this share of a fair sample of rows is not worth its time. */
const USELESS_SHARE = 0.85;
const FAIR_SAMPLE = 50_000;

/** Testing all rows by SIMD costs about as much as testing this share of them one by one. */
const MIN_MASKED_SHARE = 0.15;

interface Step {
  readonly test: RowTest;
  readonly positions: Region;
  readonly selector: Selector;
  tested: number;
  passed: number;
}

/** The time that a step takes for each row that it drops. */
const rank = ({ test, tested, passed }: Step): number => test.cost / (1 - (passed + 0.5) / (tested + 1));

/**
 * Applies conditions one at a time, each to the rows that are left, so that a column is not even loaded once no row
 * is. Those that cannot fail run first, in the order that has proved cheapest; the others follow as they were written.
 */
export class RowFilter {
  private movable: Step[];
  private readonly fixed: Step[];
  private readonly mask: RowMask;
  private readonly selector: Selector;
  private chunkCount = 0;

  constructor(workspace: Workspace, conditions: readonly Expression[], extraTests: readonly RowTest[] = []) {
    const { arena } = workspace;
    [this.mask, this.selector] = [new RowMask(arena), new Selector(arena)];
    const stepOf = (test: RowTest): Step => ({
      test,
      positions: new Region(arena),
      selector: new Selector(arena),
      tested: 0,
      passed: 0,
    });
    const testOf = (condition: Expression): RowTest => conditionTest(workspace, condition);
    const [safe, unsafe] = partition(conditions, (condition) => isSafe(condition) && isDeterministic(condition));
    const [ranges, others] = partition(safe, (condition) => rangeOf(condition) !== undefined);
    const tests = [...(ranges.length > 0 ? [rangeTest(workspace, ranges)] : []), ...extraTests, ...others.map(testOf)];
    this.movable = tests.map(stepOf);
    // The copies of a random value, as in BETWEEN, agree only within one kernel.
    this.fixed = (unsafe.every(isDeterministic) ? unsafe : [allOf(unsafe)]).map(testOf).map(stepOf);
  }

  /** The rows that pass, which may be none. */
  apply(input: Chunk): Chunk {
    if (this.chunkCount++ % CHUNKS_BETWEEN_REVIEWS === 0) this.review();
    const { chunk, left } = this.applyMasks(input);
    return this.fixed.reduce(runStep, left.reduce(runStep, chunk));
  }

  /** Whether it has not dropped an optional test as useless. */
  uses(test: RowTest): boolean {
    return this.movable.some((step) => step.test === test);
  }

  /** Runs on all rows at once the steps that can, for as long as enough rows are left to make that pay. */
  private applyMasks(input: Chunk): { chunk: Chunk; left: readonly Step[] } {
    if (!this.movable.some(({ test }) => test.mask)) return { chunk: input, left: this.movable };
    const bits = this.mask.reset(input.count);
    let count = input.count;
    const left = this.movable.filter((step) => {
      if (count < MIN_MASKED_SHARE * input.count || !step.test.mask?.(input, bits)) return true;
      step.tested += count;
      count = this.mask.count();
      step.passed += count;
      return false;
    });
    return {
      chunk: count === input.count ? input : this.selector.select(input, this.mask.toPositions(count), count),
      left,
    };
  }

  private review(): void {
    const isUseless = ({ test, tested, passed }: Step): boolean =>
      test.isOptional === true && tested >= FAIR_SAMPLE && passed > USELESS_SHARE * tested;
    this.movable = this.movable.filter((step) => !isUseless(step)).sort((a, b) => rank(a) - rank(b));
  }
}

function runStep(chunk: Chunk, step: Step): Chunk {
  if (chunk.count === 0) return chunk;
  const positions = step.positions.reserve(4 * chunk.count);
  const count = step.test.select(chunk, positions);
  step.tested += chunk.count;
  step.passed += count;
  return count === chunk.count ? chunk : step.selector.select(chunk, positions, count);
}
