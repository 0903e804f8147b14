/** The first pass of an aggregate over a chunk: it lists each row's entry, and makes those that are missing. */
import { Allocator } from '../../../catalyst/codegen/allocator.ts';
import { normalizeReal, notDistinct } from '../../../catalyst/codegen/compare.ts';
import { formOf, type Real, type SqlValue } from '../../../catalyst/codegen/sql-value.ts';
import type { Attribute } from '../../../catalyst/expressions/expression.ts';
import { lazy } from '../../../core/collections.ts';
import { I32 } from '../../../core/wasm/binary.ts';
import type { Address, Staged, Variable } from '../../../core/wasm/staged.ts';
import type { Chunk } from '../../vectors/chunk.ts';
import { ChunkKernel, type Frame, type StagedRow, type Workspace } from '../../vectors/chunk-kernel.ts';
import { elementAddress } from '../../vectors/vector-reader.ts';
import { slotHash } from '../slot-hash.ts';
import { type GroupLayout, HASH_OFFSET, HEADER_SIZE, NEXT_OFFSET } from './group-layout.ts';
import type { GroupTable } from './group-table.ts';

/** By hash; by dictionary codes, and by hash for new ones; by codes that are all known; or always a new entry. */
type Method = 'hash' | 'codes' | 'knownCodes' | 'append';

const normalized = (key: SqlValue): SqlValue =>
  formOf(key.type) === 'real' ? { ...key, payload: normalizeReal(key.payload as Real) } : key;

class FinderBuilder {
  private readonly entries: Address;
  private readonly end: Variable<I32>;
  private readonly strings: Allocator;

  constructor(
    private readonly frame: Frame<GroupTable>,
    private readonly keys: readonly Attribute[],
    private readonly layout: GroupLayout,
  ) {
    const { g, bind } = frame;
    this.entries = bind(I32, (table) => table.entries.address);
    this.end = g.variable(bind(I32, (table) => table.end));
    this.strings = new Allocator(bind(I32, (table) => table.strings.handle));
  }

  /** The kernel gives the table's new `end`, or 0 if a combination of codes was not known after all. */
  build(method: Method): { result: Staged<I32> } {
    const { g, bind, forEachRow } = this.frame;
    const found = bind(I32, (table) => table.found.address);
    const find: Record<Method, (row: StagedRow) => Staged<I32>> = {
      hash: (row) => this.findByHash(row),
      codes: (row) => this.findByCodes(row),
      knownCodes: (row) => g.load('i32', this.codeSlot(row)),
      append: (row) => this.append(this.keysOf(row)),
    };
    const anyMissing = g.variable(g.i32(0));
    forEachRow((row, index) => {
      const offset = find[method](row);
      g.store('i32', elementAddress(found, index, 4), offset);
      if (method === 'knownCodes') anyMissing.set(anyMissing.or(offset.not()));
    });
    return { result: anyMissing.choose(g.i32(0), this.end) };
  }

  private keysOf(row: StagedRow): SqlValue[] {
    return this.keys.map((key) => normalized(row.evaluate(key)));
  }

  private append(keys: readonly SqlValue[]): Staged<I32> {
    const { g } = this.frame;
    const offset = g.variable(this.end);
    const entry = this.entries.add(offset);
    this.end.increment(this.layout.width);
    for (let at = HEADER_SIZE; at < this.layout.width; at += 8) g.store('i64', entry, 0, at);
    for (const [i, key] of this.keys.entries()) this.layout.slot(key, entry, this.strings).set(keys[i]);
    return offset;
  }

  private findByHash(row: StagedRow): Staged<I32> {
    const { g, bind } = this.frame;
    const keys = this.keysOf(row);
    const hash = slotHash(keys);
    const [heads, mask] = [bind(I32, (table) => table.heads.address), bind(I32, (table) => table.mask)];
    const head = elementAddress(heads, hash.and(mask), 4);
    const first = g.load('i32', head);
    const offset = g.variable(first);
    const leaveIfSame = (entry: Address, leave: () => void): void =>
      g.block((differs) => {
        differs.jumpIf(g.load('i32', entry, HASH_OFFSET).ne(hash));
        for (const [i, key] of this.keys.entries()) {
          differs.jumpIf(notDistinct(keys[i], this.layout.slot(key, entry, this.strings).get()).not());
        }
        leave();
      });
    g.block((found) => {
      g.while(
        () => offset,
        () => {
          const entry = this.entries.add(offset);
          leaveIfSame(entry, found.jump);
          offset.set(g.load('i32', entry, NEXT_OFFSET));
        },
      );
      offset.set(this.append(keys));
      g.store('i32', this.entries.add(offset), first, NEXT_OFFSET);
      g.store('i32', this.entries.add(offset), hash, HASH_OFFSET);
      g.store('i32', head, offset);
    });
    return offset;
  }

  private codeSlot(row: StagedRow): Address {
    const { bind } = this.frame;
    const sizeOf = (i: number): Staged<I32> => bind(I32, (table) => table.dictionaries[i].size);
    const combination = this.keys
      .map((key) => row.entry(key))
      .reduce((combined, code, i) => combined.mul(sizeOf(i)).add(code));
    const byCodes = bind(I32, (table) => table.byCodes.address);
    return elementAddress(byCodes, combination, 4);
  }

  private findByCodes(row: StagedRow): Staged<I32> {
    const { g } = this.frame;
    const slot = this.codeSlot(row);
    const offset = g.variable(g.load('i32', slot));
    g.if(offset.not(), () => {
      offset.set(this.findByHash(row));
      g.store('i32', slot, offset);
    });
    return offset;
  }
}

/** Gives a function that fills `table.found` for a chunk. */
export function groupFinder(
  workspace: Workspace,
  keys: readonly Attribute[],
  table: GroupTable,
): (chunk: Chunk) => void {
  const { layout } = table;
  const kernelFor = (method: Method): (() => ChunkKernel<GroupTable>) =>
    lazy(
      () =>
        new ChunkKernel(workspace, {
          name: `findGroups ${method} ${layout.shape}`,
          expressions: keys,
          build: (frame) => new FinderBuilder(frame, keys, layout).build(method),
        }),
    );
  const [byHash, byCodes, byKnownCodes, appending] = (['hash', 'codes', 'knownCodes', 'append'] as const).map(
    kernelFor,
  );
  return (chunk) => {
    table.reserve(chunk.count);
    const known = table.dictionaries;
    const hasCodes = table.indexByCodes(chunk, keys);
    // A loop with no branch is several times as fast, and after the first chunk of a dictionary it mostly suffices.
    if (hasCodes && known === table.dictionaries && byKnownCodes().run(chunk, table) !== 0) return;
    table.end = (table.isAppending ? appending : hasCodes ? byCodes : byHash)().run(chunk, table);
  };
}
