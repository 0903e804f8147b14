/** An optimizer rule: text that is in capitals needs no second `upper`. */
import { Quern } from 'quern';
import { defineExpressionRule, isCall } from 'quern/catalyst';

const mergeUppers = defineExpressionRule('MergeUppers', (part) =>
  isCall(part, 'upper') && isCall(part.args[0], 'upper') ? part.args[0] : part,
);

const quern = new Quern({ extensions: [{ optimizerRules: [mergeUppers] }] });
const words = quern.createDataFrame([{ word: 'quern' }]);
const query = quern.sql`SELECT upper(upper(word)) AS loud FROM ${words}`;

console.log(await query.explain('rules'));
console.log(await query.first());
