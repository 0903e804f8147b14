/** What a column's `withField` and `dropFields` call. As in Spark, SQL has no names for them. */
import { defineError } from '../../../core/errors.ts';
import { sameName } from '../../../core/names.ts';
import { type StructType, Text } from '../../../core/types.ts';
import { type Expression, type Literal, literal, textLiteral } from '../../expressions/expression.ts';
import { call } from '../call.ts';
import { defineScalar } from '../definition.ts';
import { Any, arg, family } from '../signature.ts';
import { fieldAt } from './access.ts';

const dropsAllFields = defineError(
  'DATATYPE_MISMATCH.CANNOT_DROP_ALL_FIELDS',
  () => '`dropFields` must leave the struct at least one field.',
);

const AnyStruct = family('a struct', ({ kind }) => kind === 'struct');

type Member = readonly [name: string, value: Expression];

const membersOf = (struct: Expression): Member[] =>
  (struct.type as StructType).fields.map(({ name }, i) => [name, fieldAt(struct, i)]);

function rebuilt(struct: Expression, members: readonly Member[]): Expression {
  const made = call('named_struct', ...members.flatMap(([name, value]) => [textLiteral(name), value]));
  return struct.nullable ? call('if', call('isnull', struct), literal(null, made.type), made) : made;
}

const textOf = (name: Expression): string => (name as Literal).value as string;

export const withField = defineScalar({
  name: 'with_field',
  signature: { args: [arg('struct', AnyStruct), arg('name', Text, { constant: true }), arg('value', Any)] },
  rewrite([struct, name, value]) {
    const [members, added]: [Member[], Member] = [membersOf(struct), [textOf(name), value]];
    const changed = members.map((member) => (sameName(member[0], added[0]) ? added : member));
    return rebuilt(struct, changed.includes(added) ? changed : [...members, added]);
  },
  doc: 'A struct with a field added or replaced.',
});

export const dropField = defineScalar({
  name: 'drop_field',
  signature: { args: [arg('struct', AnyStruct), arg('name', Text, { constant: true })] },
  rewrite([struct, name]) {
    const kept = membersOf(struct).filter(([own]) => !sameName(own, textOf(name)));
    if (kept.length === 0) throw dropsAllFields({});
    return rebuilt(struct, kept);
  },
  doc: 'A struct without a field.',
});
