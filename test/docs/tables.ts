/** The data that the manual's samples speak of. */
import { writeFile } from 'node:fs/promises';
import { Quern } from 'quern';

const VIEWS = {
  customers: "1 AS id, 'Oslo' AS city, 'NO' AS country",
  marks: "'red' AS team, 'Ada' AS name, 5 AS mark",
  orders: `1 AS customer, 120 AS total, array(struct('nut' AS item, 3 AS price)) AS lines, 2 AS least_price,
    '{"note": "Fragile"}' AS extra, struct('Oslo' AS city) AS address`,
  posts: "1 AS id, array('sql') AS tags",
  sales: "'Oslo' AS city, DATE '2024-05-01' AS day, 2024 AS year, 12 AS total",
  staff: '1 AS id, CAST(NULL AS INT) AS boss',
  wide: '1 AS q1, 2 AS q2, 3 AS q3, 4 AS q4',
};

export async function runScript(quern: Pick<Quern, 'execute' | 'executeScript'>, script: string): Promise<void> {
  for (const [name, columns] of Object.entries(VIEWS)) {
    if (!script.includes(`TABLE ${name}`))
      await quern.execute(`CREATE OR REPLACE TEMP VIEW ${name} AS SELECT ${columns}`);
  }
  for await (const result of quern.executeScript(script)) await result.collect();
}

export async function writeFiles(): Promise<void> {
  await writeFile('sales.csv', 'id,total\n1,12.5\n2,lots\n');
  await writeFile('events.jsonl', '{"kind": "click"}\n');
  await new Quern().sql(`SELECT ${VIEWS.sales}`).write.parquet('orders/');
}
