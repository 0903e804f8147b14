/** The parser, analyzer and optimizer with no data and no runtime: which columns does a query really read? */
import {
  analyze,
  executeBatches,
  type LogicalPlan,
  optimizerBatches,
  parseStatement,
  Scan,
  schemaCatalog,
} from 'quern/catalyst';

const catalog = schemaCatalog({
  orders: 'id INT, customer INT, total DECIMAL(10, 2), note STRING',
  customers: 'id INT, name STRING, city STRING, email STRING',
});
const context = { timeZone: 'UTC', now: 0n };

const statement = parseStatement(`
  SELECT city, sum(total) FROM (SELECT o.*, c.city, c.email FROM orders o JOIN customers c ON customer = c.id)
  GROUP BY city`);
if (statement.kind !== 'query') throw new Error('Not a query');

const analyzed = await analyze(statement.query, { ...context, catalog });
const optimized = executeBatches(analyzed, optimizerBatches(), context);

const columnsRead = (plan: LogicalPlan): string[] =>
  plan instanceof Scan
    ? plan.output.map(({ name }) => `${plan.args.table.name}.${name}`)
    : plan.children.flatMap(columnsRead);

console.log(String(optimized));
console.log(`Reads ${columnsRead(optimized).join(', ')}`);
