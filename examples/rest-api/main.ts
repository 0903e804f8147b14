/** Queries a REST API as a table. Run it with `node dist/examples/rest-api/main.js`. */
import { Quern } from 'quern';
import { ticketsFormat } from './connector.ts';
import { serve } from './server.ts';

const server = await serve();
const quern = new Quern({ formats: { tickets: ticketsFormat } });
const tickets = quern.read.format('tickets').option('url', server.url).load();

const slow = quern.sql`SELECT status, count(*) AS tickets FROM ${tickets} WHERE hours >= 30 GROUP BY ALL ORDER BY ALL`;
console.log(await slow.explain());
await slow.show();

server.stop();
