import { Bool } from '../../../core/types.ts';
import type { Flag } from '../../../core/wasm/staged.ts';
import type { CallSite } from '../../codegen/call-site.ts';
import { flagValue, type SqlValue } from '../../codegen/sql-value.ts';
import { defineScalar } from '../definition.ts';
import { Any, arg } from '../signature.ts';

/** Three-valued AND or OR. It stops at the first operand that equals `deciding`, so earlier operands guard later ones. */
export function shortCircuit({ g }: CallSite, operands: readonly (() => SqlValue)[], deciding: boolean): SqlValue {
  const result = g.variable(g.i32(Number(deciding)));
  const isNull = g.variable(g.i32(0));
  const sawNull = g.variable(g.i32(0));
  let nullable = false;
  g.block((decided) => {
    for (const operand of operands) {
      const value = operand();
      const decides = deciding ? (value.payload as Flag) : (value.payload as Flag).not();
      decided.jumpIf(value.isNull ? decides.and(value.isNull.not()) : decides);
      if (value.isNull) sawNull.set(sawNull.or(value.isNull));
      nullable ||= value.isNull !== undefined;
    }
    result.set(Number(!deciding));
    isNull.set(sawNull);
  });
  return flagValue(result, nullable ? isNull : undefined);
}

const connective = { args: [arg('left', Bool), arg('right', Bool)], rest: arg('others', Bool), returns: Bool };

export const and = defineScalar({
  name: 'and',
  signature: connective,
  safe: true,
  emitLazily: (site, operands) => shortCircuit(site, operands, false),
  doc: 'True if both sides are true, false if either is false, and otherwise NULL.',
  examples: [
    { args: [true, null], gives: null },
    { args: [null, false], gives: false },
  ],
});

export const or = defineScalar({
  name: 'or',
  signature: connective,
  safe: true,
  emitLazily: (site, operands) => shortCircuit(site, operands, true),
  doc: 'True if either side is true, false if both are false, and otherwise NULL.',
  examples: [
    { args: [null, true], gives: true },
    { args: [false, null], gives: null },
  ],
});

export const not = defineScalar({
  name: 'not',
  aliases: ['!'],
  signature: { args: [arg('condition', Bool)], returns: Bool },
  safe: true,
  emit: (_, condition: Flag) => condition.not(),
  doc: 'The opposite of `condition`.',
  examples: [{ args: [true], gives: false }],
});

export const isnull = defineScalar({
  name: 'isnull',
  signature: { args: [arg('value', Any)], returns: Bool },
  nulls: 'handle',
  nullable: false,
  safe: true,
  emit: ({ g }, value: SqlValue) => value.isNull ?? g.i32(0),
  doc: 'Whether `value` is NULL.',
  examples: [{ args: [null], gives: true }],
});

export const isnotnull = defineScalar({
  name: 'isnotnull',
  signature: { args: [arg('value', Any)], returns: Bool },
  nulls: 'handle',
  nullable: false,
  safe: true,
  emit: ({ g }, value: SqlValue) => value.isNull?.not() ?? g.i32(1),
  doc: 'Whether `value` is anything but NULL.',
  examples: [{ args: [0], gives: true }],
});
