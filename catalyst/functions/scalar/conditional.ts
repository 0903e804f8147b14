import { defineError } from '../../../core/errors.ts';
import { Bool, Text, Void } from '../../../core/types.ts';
import { isTrue, present, SqlVariable } from '../../codegen/sql-value.ts';
import { unify } from '../../expressions/coercion.ts';
import { type Expression, literal } from '../../expressions/expression.ts';
import { call } from '../call.ts';
import { defineScalar } from '../definition.ts';
import { Any, acceptArgument, arg, family, firstArgumentType } from '../signature.ts';

const Condition = family('BOOLEAN', (type) => type.kind === 'boolean', Bool);

/** In `when(condition, value, condition, value, …, otherwise)`. */
const isResult = (index: number, args: readonly unknown[]): boolean => index % 2 === 1 || index === args.length - 1;

function coerceBranches(given: readonly Expression[], name: string): Expression[] {
  const args = given.length % 2 === 0 ? [...given, literal(null, Void)] : given;
  const results = unify(
    name,
    args.filter((_, i) => isResult(i, args)),
  );
  return args.map((argument, i) =>
    isResult(i, args) ? results[i >> 1] : acceptArgument(name, i, argument, Condition),
  );
}

export const when = defineScalar({
  name: 'when',
  signature: {
    args: [arg('condition', Any), arg('value', Any)],
    rest: arg('more', Any),
    coerce: coerceBranches,
    returns: (args) => args[1].type,
  },
  nullable: (args) => args.some((argument, i) => isResult(i, args) && argument.nullable),
  safe: true,
  emitLazily({ g, type }, args) {
    const result = new SqlVariable(g, type);
    g.block((done) => {
      for (let i = 0; i + 1 < args.length; i += 2) {
        g.if(isTrue(args[i]()), () => {
          result.set(args[i + 1]());
          done.jump();
        });
      }
      result.set(args[args.length - 1]());
    });
    return result.get(true);
  },
  doc: 'CASE WHEN: the value after the first true condition, else a last argument that has no condition, else NULL.',
  examples: [
    { args: [false, 'a', true, 'b', 'c'], gives: 'b' },
    { args: [null, 'a'], gives: null },
  ],
});

export const ifElse = defineScalar({
  name: 'if',
  signature: { args: [arg('condition', Condition), arg('ifTrue', Any), arg('otherwise', Any)] },
  rewrite: (args) => call('when', ...args),
  doc: '`ifTrue` where `condition` is true, and `otherwise` where it is false or NULL.',
  examples: [{ args: [null, 1, 2], gives: 2 }],
});

export const coalesce = defineScalar({
  name: 'coalesce',
  signature: {
    args: [arg('value', Any)],
    rest: arg('fallbacks', Any),
    coerce: (args, name) => unify(name, args),
    returns: firstArgumentType,
  },
  nullable: (args) => args.every((argument) => argument.nullable),
  safe: true,
  emitLazily({ g, type }, args) {
    const result = new SqlVariable(g, type);
    let alwaysFound = false;
    g.block((done) => {
      for (const evaluate of args) {
        const { isNull, payload } = evaluate();
        g.unless(isNull, () => {
          result.set(present(type, payload));
          done.jump();
        });
        alwaysFound = !isNull;
        if (alwaysFound) break;
      }
    });
    return result.get(alwaysFound);
  },
  doc: 'The first argument that is not NULL. Later ones are not evaluated.',
  examples: [{ args: [null, 4, 5], gives: 4 }],
});

export const nullif = defineScalar({
  name: 'nullif',
  signature: { args: [arg('value', Any), arg('other', Any)] },
  rewrite: ([value, other]) => call('when', call('=', value, other), literal(null, value.type), value),
  doc: 'NULL if `value` equals `other`, and otherwise `value`.',
  examples: [{ args: [2, 2], gives: null }],
});

const userRaised = defineError('USER_RAISED_EXCEPTION', (p: { message: string }) => p.message);

export const raiseError = defineScalar({
  name: 'raise_error',
  signature: { args: [arg('message', Text)], returns: Void },
  nulls: 'handle',
  nullable: true,
  impl(message: string | null) {
    throw userRaised({ message: String(message) });
  },
  doc: 'Ends the query with `message`.',
  examples: [{ args: ['out of stock'], fails: 'USER_RAISED_EXCEPTION' }],
});

const tooManyRows = defineError(
  'SCALAR_SUBQUERY_TOO_MANY_ROWS',
  () => 'A subquery that is used as a value gave more than one row. Aggregate it, or add LIMIT 1.',
);

/** The value of a scalar subquery, given how many rows it had. */
export const onlyRow = defineScalar({
  name: 'only_row',
  signature: { args: [arg('value', Any), arg('hasSeveral', Bool)], returns: firstArgumentType },
  emitLazily(site, [value, hasSeveral]) {
    site.failIf(isTrue(hasSeveral()), () => tooManyRows({}));
    return value();
  },
});
