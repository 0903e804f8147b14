import { defineError } from '../../../core/errors.ts';
import { arrayOf, sqlTypeName, structOf, Void } from '../../../core/types.ts';
import type { CallSite } from '../../codegen/call-site.ts';
import { evaluateConstant } from '../../codegen/constant.ts';
import { sequenceOf } from '../../codegen/sequence.ts';
import type { Bytes } from '../../codegen/sql-value.ts';
import { castTo, unify, widestType } from '../../expressions/coercion.ts';
import type { Expression } from '../../expressions/expression.ts';
import { printExpression } from '../../expressions/print.ts';
import { call, typedCall } from '../call.ts';
import { defineScalar, type QueryContext } from '../definition.ts';
import { Any, arg, isConstant, wrongArgumentCount } from '../signature.ts';
import { checkedMap } from './map-keys.ts';
import { checkedMapType } from './types.ts';

const emitArguments = ({ allocator, args }: CallSite): Bytes => sequenceOf(allocator, args);

/** Splits `a, 1, b, 2` into `a, b` and `1, 2`. */
export function alternate(name: string, args: readonly Expression[]): [Expression[], Expression[]] {
  if (args.length % 2 === 1) throw wrongArgumentCount({ name, expected: 'an even number of', actual: args.length });
  return [args.filter((_, i) => i % 2 === 0), args.filter((_, i) => i % 2 === 1)];
}

export const array = defineScalar({
  name: 'array',
  signature: {
    args: [],
    rest: arg('elements', Any),
    coerce: (elements, name) => (elements.length === 0 ? elements : unify(name, elements)),
    returns: (elements) => arrayOf(elements[0]?.type ?? Void),
  },
  nulls: 'handle',
  nullable: false,
  safe: true,
  emit: emitArguments,
  doc: 'An array of its arguments.',
  examples: [
    { args: [3, null, 5], gives: [3, null, 5] },
    { args: [], gives: [] },
  ],
});

/** A struct of its arguments. The names of the fields are in the type of the call. */
export const makeStruct = defineScalar({
  name: 'make_struct',
  signature: { args: [], rest: arg('fields', Any) },
  nulls: 'handle',
  safe: true,
  emit: emitArguments,
});

const fieldNameNotText = defineError(
  'DATATYPE_MISMATCH.CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING',
  (p: { name: string }) => `The name of a field must be constant text, not ${p.name}.`,
);

const fieldNameNull = defineError('DATATYPE_MISMATCH.UNEXPECTED_NULL', () => 'The name of a field cannot be NULL.');

export function fieldName(name: Expression, { timeZone }: QueryContext): string {
  if (name.type.kind !== 'string' || !isConstant(name)) throw fieldNameNotText({ name: printExpression(name) });
  const text = evaluateConstant(name, timeZone);
  if (text === null) throw fieldNameNull({});
  return text as string;
}

export const namedStruct = defineScalar({
  name: 'named_struct',
  signature: { args: [], rest: arg('namesAndValues', Any) },
  rewrite(args, context) {
    const [names, values] = alternate('named_struct', args);
    const fields = values.map(({ type, nullable }, i) => ({ name: fieldName(names[i], context), type, nullable }));
    return { ...typedCall('make_struct', structOf(fields), ...values), nullable: false };
  },
  doc: 'A struct, from the name and the value of each field in turn.',
  examples: [{ args: [], gives: {} }],
});

export const struct = defineScalar({
  name: 'struct',
  signature: { args: [], rest: arg('fields', Any), namesArguments: (position) => `col${position + 1}` },
  rewrite: (args) => call('named_struct', ...args),
  doc: 'A struct of its arguments. A field takes the name of its column or alias, or else `col1`, `col2` and so on.',
  examples: [{ args: [], gives: {} }],
});

const mixedMapTypes = (part: 'KEY' | 'VALUE') =>
  defineError(
    `DATATYPE_MISMATCH.CREATE_MAP_${part}_DIFF_TYPES`,
    (p: { types: string[] }) => `The ${part.toLowerCase()}s of a map have no type in common: ${p.types.join(', ')}.`,
  );

function unifyPart(part: 'KEY' | 'VALUE', expressions: readonly Expression[]): Expression[] {
  const types = expressions.map(({ type }) => type);
  const type = widestType([Void, ...types]);
  if (!type) throw mixedMapTypes(part)({ types: types.map(sqlTypeName) });
  return expressions.map((expression) => castTo(expression, type));
}

export const map = defineScalar({
  name: 'map',
  signature: {
    args: [],
    rest: arg('keysAndValues', Any),
    coerce(args, name) {
      const [keys, values] = alternate(name, args);
      const unified = unifyPart('VALUE', values);
      return unifyPart('KEY', keys).flatMap((key, i) => [key, unified[i]]);
    },
    returns: (args) => checkedMapType(args[0]?.type ?? Void, args[1]?.type ?? Void),
  },
  nulls: 'handle',
  nullable: false,
  emit: (site) => checkedMap(site, emitArguments(site)),
  doc: 'A map, from each key and its value in turn.',
  examples: [
    {
      args: ['a', 1, 'b', null],
      gives: new Map([
        ['a', 1],
        ['b', null],
      ]),
    },
    { args: ['a', 1, 'a', 2], fails: 'DUPLICATED_MAP_KEY' },
    { args: [null, 1], fails: 'NULL_MAP_KEY' },
  ],
});
