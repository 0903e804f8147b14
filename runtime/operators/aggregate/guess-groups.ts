/**
 * Passes without branches that settle most rows' groups, and list the other rows in `table.missed`.
 * The processor overlaps their cache misses, which it cannot do in the loop that searches and inserts.
 */
import { notDistinct } from '../../../catalyst/codegen/compare.ts';
import type { Whole } from '../../../catalyst/codegen/whole.ts';
import type { Attribute } from '../../../catalyst/expressions/expression.ts';
import { rangesKernels } from '../../../core/kernels/generated/ranges.ts';
import type { Arena } from '../../../core/memory/arena.ts';
import { I32 } from '../../../core/wasm/binary.ts';
import type { Address, Flag, Staged } from '../../../core/wasm/staged.ts';
import type { Chunk } from '../../vectors/chunk.ts';
import type { Frame, StagedRow } from '../../vectors/chunk-kernel.ts';
import { simdWidth } from '../../vectors/vector.ts';
import { elementAddress } from '../../vectors/vector-reader.ts';
import { RowMask } from '../filter/row-mask.ts';
import type { Coding } from './code-index.ts';
import type { GroupTable } from './group-table.ts';

/** The entry known for the keys' codes, or that of the row before. */
export type Guess = 'codes' | 'run';

type GroupFrame = Frame<GroupTable>;

export function codeSlotOf(
  { g, bind }: GroupFrame,
  keys: readonly Attribute[],
  codings: readonly Coding[],
  row: StagedRow,
): Address {
  const codeOf = (key: Attribute, i: number): Staged<I32> => {
    if (codings[i] === 'dictionary') return row.entry(key);
    const { isNull, payload } = row.evaluate(key);
    const beforeFirst = bind(I32, ({ codes }) => Number(BigInt.asIntN(32, (codes.domains[i].range?.min ?? 0n) - 1n)));
    const code = (payload as Whole).int.sub(beforeFirst);
    return isNull ? isNull.choose(g.i32(0), code) : code;
  };
  const sizeOf = (i: number): Staged<I32> => bind(I32, ({ codes }) => codes.domains[i].size);
  const combination = keys.reduce(
    (combined, key, i) => (codings[i] === 'implied' ? combined : combined.mul(sizeOf(i)).add(codeOf(key, i))),
    g.i32(0),
  );
  const entries = bind(I32, ({ codes }) => codes.entries.address);
  return elementAddress(entries, combination, 4);
}

const allTrue = (flags: readonly Flag[]): Flag => flags.reduce((a, b) => a.and(b));

/** The kernel gives the number of rows that it missed. */
export function buildGuess(
  frame: GroupFrame,
  guess: Guess,
  keys: readonly Attribute[],
  codings: readonly Coding[],
): { result: Staged<I32> } {
  const { g, bind } = frame;
  const [found, missed] = (['found', 'missed'] as const).map((region) => bind(I32, (table) => table[region].address));
  const end = g.variable(missed);
  const note = (index: Staged<I32>, isMiss: Flag): void => {
    g.store('i32', end, index);
    end.increment(isMiss.shl(2));
  };
  if (guess === 'run') {
    frame.forEachRow((row, index) => {
      const previous = frame.rowAt(index.sub(index.ne(0)));
      const same = keys.map((key) => notDistinct(row.evaluate(key), previous.evaluate(key)));
      g.store('i32', elementAddress(found, index, 4), 0);
      note(index, allTrue([index.ne(0), ...same]).not());
    });
  } else {
    // Negative once an offset has been 0.
    const signs = g.variable(g.i64(0));
    frame.forEachRow((row, index) => {
      const offset = g.load('i32', codeSlotOf(frame, keys, codings, row));
      g.store('i32', elementAddress(found, index, 4), offset);
      signs.set(signs.or(offset.extendU().sub(1)));
    });
    g.if(signs.lt(0), () =>
      g.repeat(frame.count, (index) => note(index, g.load('i32', elementAddress(found, index, 4)).not())),
    );
  }
  return { result: end.sub(missed).shrU(2) };
}

const LESS_OR_GREATER = 1 | 4;

/** The guess 'run' by SIMD, for one narrow integer key without NULLs. It gives `undefined` for any other. */
export function runMarker(
  arena: Arena,
  keys: readonly Attribute[],
  table: GroupTable,
): (chunk: Chunk) => number | undefined {
  const mask = new RowMask(arena);
  return (chunk) => {
    const vector = chunk.column(keys[0]);
    const width = keys.length === 1 && vector.valid === 0 ? simdWidth(vector) : 0;
    if (!width) return undefined;
    const bits = mask.reset(chunk.count);
    rangesKernels().keepCompared(bits, vector.data, vector.data - width, width, chunk.count, LESS_OR_GREATER);
    arena.heap.bytes[bits] |= 1;
    arena.heap.fill(table.found.address, 4 * chunk.count, 0);
    const count = mask.count();
    mask.toPositions(count, table.missed.address);
    return count;
  };
}
