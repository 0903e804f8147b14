/** The loop of an aggregate: it evaluates a row's inputs, finds or makes its group, and folds it in. */
import { Allocator } from '../../../catalyst/codegen/allocator.ts';
import { CallSite } from '../../../catalyst/codegen/call-site.ts';
import { normalizeReal, notDistinct } from '../../../catalyst/codegen/compare.ts';
import { anyFlag, formOf, isTrue, present, type Real, type SqlValue } from '../../../catalyst/codegen/sql-value.ts';
import { childrenOf } from '../../../catalyst/expressions/expression.ts';
import type { Fold } from '../../../catalyst/functions/definition.ts';
import { aggregateFunction } from '../../../catalyst/functions/registry.ts';
import type { AggregateOp } from '../../../catalyst/planner/physical-plan.ts';
import { typeName } from '../../../core/types.ts';
import { TimeZone } from '../../../core/values/time-zone.ts';
import { I32 } from '../../../core/wasm/binary.ts';
import type { Address, Staged, Variable } from '../../../core/wasm/staged.ts';
import { ChunkKernel, type Frame, type StagedRow, type Workspace } from '../../vectors/chunk-kernel.ts';
import { elementAddress } from '../../vectors/vector-reader.ts';
import { slotHash } from '../slot-hash.ts';
import { type GroupLayout, HASH_OFFSET, HEADER_SIZE, NEXT_OFFSET } from './group-layout.ts';
import type { GroupTable } from './group-table.ts';

/** How a row's group is found: there is only one, by hash, by its keys' dictionary codes, or it is always new. */
export type LookUp = 'only' | 'hash' | 'codes' | 'append';

const normalized = (key: SqlValue): SqlValue =>
  formOf(key.type) === 'real' ? { ...key, payload: normalizeReal(key.payload as Real) } : key;

class FoldBuilder {
  private readonly entries: Address;
  private readonly end: Variable<I32>;
  private readonly strings: Allocator;

  constructor(
    private readonly frame: Frame<GroupTable>,
    private readonly op: AggregateOp,
    private readonly layout: GroupLayout,
    private readonly zone: TimeZone,
  ) {
    const { g, bind } = frame;
    this.entries = bind(I32, (table) => table.entries.address);
    this.end = g.variable(bind(I32, (table) => table.end));
    this.strings = new Allocator(bind(I32, (table) => table.strings.handle));
  }

  build(lookUp: LookUp): { result: Staged<I32> } {
    const find: Record<LookUp, (row: StagedRow) => Staged<I32>> = {
      only: () => this.frame.g.i32(this.layout.width),
      hash: (row) => this.findByHash(row),
      codes: (row) => this.findByCodes(row),
      append: (row) => this.append(this.keysOf(row)),
    };
    this.frame.forEachRow((row) => {
      const entry = this.entries.add(find[lookUp](row));
      for (const aggregate of this.op.aggregates) this.fold(aggregate, row, entry);
    });
    return { result: this.end };
  }

  private keysOf(row: StagedRow): SqlValue[] {
    return this.op.keys.map((key) => normalized(row.evaluate(key)));
  }

  private append(keys: readonly SqlValue[]): Staged<I32> {
    const { g } = this.frame;
    const offset = g.variable(this.end);
    const entry = this.entries.add(offset);
    this.end.increment(this.layout.width);
    for (let at = HEADER_SIZE; at < this.layout.width; at += 8) g.store('i64', entry, 0, at);
    for (const [i, key] of this.op.keys.entries()) this.layout.slot(key, entry, this.strings).set(keys[i]);
    return offset;
  }

  private findByHash(row: StagedRow): Staged<I32> {
    const { g, bind } = this.frame;
    const keys = this.keysOf(row);
    const hash = slotHash(keys);
    const head = elementAddress(
      bind(I32, (table) => table.heads.address),
      hash.and(bind(I32, (table) => table.mask)),
      4,
    );
    const first = g.load('i32', head);
    const offset = g.variable(first);
    g.block((found) => {
      g.while(
        () => offset,
        () => {
          const entry = this.entries.add(offset);
          g.block((differs) => {
            differs.jumpIf(g.load('i32', entry, HASH_OFFSET).ne(hash));
            for (const [i, key] of this.op.keys.entries())
              differs.jumpIf(notDistinct(keys[i], this.layout.slot(key, entry, this.strings).get()).not());
            found.jump();
          });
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

  private findByCodes(row: StagedRow): Staged<I32> {
    const { g, bind } = this.frame;
    const combination = this.op.keys
      .map((key) => row.entry(key))
      .reduce((combined, code, i) => combined.mul(bind(I32, (table) => table.dictionaries[i].size)).add(code));
    const known = elementAddress(
      bind(I32, (table) => table.byCodes.address),
      combination,
      4,
    );
    const offset = g.variable(g.load('i32', known));
    g.if(offset.not(), () => {
      offset.set(this.findByHash(row));
      g.store('i32', known, offset);
    });
    return offset;
  }

  private fold({ call, state }: AggregateOp['aggregates'][number], row: StagedRow, entry: Address): void {
    const { g, allocator } = this.frame;
    const definition = aggregateFunction(call.name);
    const fold = definition.fold as Fold;
    const slots = state.map((column) => this.layout.slot(column, entry, this.strings));
    const shape = { type: call.type, argTypes: call.args.map(({ type }) => type), constants: [], zone: this.zone };
    const siteFor = (args: readonly SqlValue[]): CallSite => new CallSite(shape, allocator, args, undefined);
    if (this.op.phase === 'final') {
      fold.merge(siteFor(state.map((column) => row.evaluate(column))), slots);
      return;
    }
    g.unless(call.filter && isTrue(row.evaluate(call.filter)).not(), () => {
      const args = call.args.map((arg) => row.evaluate(arg));
      if (definition.nulls === 'handle') fold.update(siteFor(args), slots);
      else
        g.unless(anyFlag(args.map(({ isNull }) => isNull)), () =>
          fold.update(siteFor(args.map(({ type, payload }) => present(type, payload))), slots),
        );
    });
  }
}

/** The kernel gives the table's new `end`. */
export function foldKernel(
  workspace: Workspace,
  op: AggregateOp,
  layout: GroupLayout,
  lookUp: LookUp,
): ChunkKernel<GroupTable> {
  const merges = op.phase === 'final';
  const described = op.aggregates.map(({ call, state }) => {
    const inputs = `${call.args.map(({ type }) => typeName(type))}${call.filter ? ' filtered' : ''}`;
    return `${call.name}(${inputs}):${typeName(call.type)}${state.map(({ nullable }) => Number(nullable))}`;
  });
  return new ChunkKernel(workspace, {
    name: `aggregate ${lookUp} ${merges} ${op.keys.length} ${described}`,
    expressions: [...op.keys, ...op.aggregates.flatMap(({ call, state }) => (merges ? state : childrenOf(call)))],
    build: (frame) => new FoldBuilder(frame, op, layout, TimeZone.of(workspace.timeZone)).build(lookUp),
  });
}
