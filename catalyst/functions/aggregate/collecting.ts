/**
 * `collect_list` is the one fold that keeps every value. Aggregates that need them all are scalar functions of its
 * array, so they need no code of their own to merge or to run over windows.
 */
import { storageOf, WIDTH } from '../../../core/storage.ts';
import { type ArrayType, arrayOf, Binary, containsType } from '../../../core/types.ts';
import type { CallSite } from '../../codegen/call-site.ts';
import { loadCell, storeCell } from '../../codegen/cells.ts';
import { buildSequence } from '../../codegen/sequence.ts';
import { type Bytes, present, type SqlValue } from '../../codegen/sql-value.ts';
import { type AggregateCall, type Expression, textLiteral } from '../../expressions/expression.ts';
import { call, typedCall } from '../call.ts';
import { defineAggregate, defineScalar } from '../definition.ts';
import { Any, arg, family } from '../signature.ts';

const LENGTH_SIZE = 4;

/** A value in the log is its bytes, after their length if that varies. */
function logged({ g, allocator }: CallSite, { type, payload }: SqlValue): Bytes[] {
  const storage = storageOf(type);
  const length = g.i32(storage === 'bytes' ? LENGTH_SIZE : WIDTH[storage]);
  const start = allocator.allocate(length);
  if (storage === 'bytes') g.store('i32', start, (payload as Bytes).length);
  else storeCell(storage, start, payload);
  return storage === 'bytes' ? [{ start, length }, payload as Bytes] : [{ start, length }];
}

export const collectList = defineAggregate({
  name: 'collect_list',
  aliases: ['array_agg'],
  signature: { args: [arg('value', Any)], returns: ([{ type }]) => arrayOf(type) },
  empty: [],
  orderSensitive: true,
  fold: {
    state: () => [{ type: Binary, nullable: false }],
    update(site, [log]) {
      for (const bytes of logged(site, site.args[0])) log.append(bytes);
    },
    merge: ({ args: [other] }, [log]) => log.append(other.payload as Bytes),
    finish: ([log], type) => typedCall('read_log', type, log),
  },
  doc: 'An array of the values that are not NULL, in the order of their rows.',
  examples: [{ args: [['b', null, '', 'b']], gives: ['b', '', 'b'] }],
});

export const readLog = defineScalar({
  name: 'read_log',
  signature: { args: [arg('log', Binary)] },
  emit({ g, allocator, type }, log: Bytes) {
    const { element } = type as ArrayType;
    const storage = storageOf(element);
    const forEachValue = (visit: (value: SqlValue) => void): void => {
      const offset = g.variable(g.i32(0));
      g.while(
        () => offset.ltU(log.length),
        () => {
          const at = log.start.add(offset);
          const payload =
            storage === 'bytes'
              ? { start: at.add(LENGTH_SIZE), length: g.load('i32', at) }
              : loadCell(element, storage, at);
          visit(present(element, payload));
          offset.increment(storage === 'bytes' ? (payload as Bytes).length.add(LENGTH_SIZE) : WIDTH[storage]);
        },
      );
    };
    const count = g.variable(g.i32(0));
    forEachValue(() => count.increment());
    return buildSequence(allocator, count, forEachValue);
  },
});

export const collected = (value: Expression): Expression => call('collect_list', value);

/** For an aggregate that `ignoresDuplicates`. Over a window the duplicates stay. */
export const collectedOnce = (value: Expression): Expression => ({
  ...(collected(value) as AggregateCall),
  distinct: true,
});

/** An array of structs, one for each row. */
export const collectedRows = (values: readonly Expression[]): Expression =>
  collected(call('named_struct', ...values.flatMap((value, i) => [textLiteral(`col${i + 1}`), value])));

export const WithoutMaps = family(
  'a type that holds no map',
  (type) => !containsType(type, ({ kind }) => kind === 'map'),
);

export const collectSet = defineAggregate({
  name: 'collect_set',
  signature: { args: [arg('value', WithoutMaps)] },
  rewrite: ([value]) => call('array_distinct', collectedOnce(value)),
  ignoresDuplicates: true,
  doc: 'An array of the different values that are not NULL, in no particular order.',
  examples: [{ args: [[7, null, 7]], gives: [7] }],
});
