/** An analyzer rule: every query sees only the rows of one tenant, in any table that has a `tenant` column. */
import { Quern } from 'quern';
import { call, defineRule, Filter, Scan, textLiteral } from 'quern/catalyst';

const onlyAcme = defineRule('OnlyAcme', 'bottom-up', (plan) => {
  const tenant = plan instanceof Scan && plan.output.find(({ name }) => name === 'tenant');
  return tenant ? new Filter({ condition: call('=', tenant, textLiteral('acme')) }, plan) : plan;
});

const quern = new Quern({ extensions: [{ analyzerRules: [onlyAcme] }] });
const orders = quern.createDataFrame([
  { tenant: 'acme', total: 10 },
  { tenant: 'acme', total: 20 },
  { tenant: 'globex', total: 500 },
]);

console.log(
  await quern.sql`SELECT count(*) AS orders, (SELECT max(total) FROM ${orders}) AS most FROM ${orders}`.first(),
);
