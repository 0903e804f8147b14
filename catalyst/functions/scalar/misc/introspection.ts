import { Bool, Text, typeName, Void } from '../../../../core/types.ts';
import { literal, textLiteral } from '../../../expressions/expression.ts';
import { printExpression } from '../../../expressions/print.ts';
import { call } from '../../call.ts';
import { defineScalar, sql } from '../../definition.ts';
import { Any, arg } from '../../signature.ts';

export const typeOf = defineScalar({
  name: 'typeof',
  signature: { args: [arg('value', Any)], returns: Text },
  rewrite: ([value]) => textLiteral(typeName(value.type)),
  doc: 'The name of the type of `value`.',
  examples: [{ args: [sql('1.50')], gives: 'decimal(3,2)' }],
});

const DIALECT = '4.1.0 quern';

export const version = defineScalar({
  name: 'version',
  signature: { args: [], returns: Text },
  rewrite: () => textLiteral(DIALECT),
  doc: 'The version of Spark whose SQL Quern follows, and then `quern` where Spark gives its revision.',
  examples: [{ args: [], gives: DIALECT }],
});

export const assertTrue = defineScalar({
  name: 'assert_true',
  signature: { args: [arg('condition', Bool), arg('message', Text, { optional: true })] },
  rewrite([condition, message = textLiteral(`'${printExpression(condition)}' is not true!`)]) {
    return call('when', condition, literal(null, Void), call('raise_error', message));
  },
  doc: 'NULL if `condition` is true. Otherwise it ends the query with `message`.',
  examples: [
    { args: [true], gives: null },
    { args: [null, 'unknown'], fails: 'USER_RAISED_EXCEPTION' },
  ],
});
