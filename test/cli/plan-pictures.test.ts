import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { profilePage, Quern } from 'quern';
import { programIn } from '../support/run-program.ts';

const { cwd, run } = programIn('cli');
const read = (name) => readFileSync(join(cwd, name), 'utf8');

const TABLES = ['a', 'b'].map(
  (t) => `CACHE TABLE ${t} AS SELECT id AS ${t}_key, id * 7 % 3000 AS ${t}_value FROM range(3000)`,
);
const QUERY = 'SELECT a_value, b_value FROM a JOIN b ON a_key = b_key';
const SCRIPT = [...TABLES, QUERY].join(';');

const quern = new Quern({ threads: 1 });
beforeAll(async () => {
  for (const statement of TABLES) await quern.execute(statement);
});

describe('a profile page', () => {
  test('is written by the command, which still prints the rows', () => {
    const { stdout, status } = run(['sql', `${SCRIPT} WHERE a_key = 1`, '--format', 'csv', '--profile', 'p.html']);
    expect([status, stdout]).toEqual([0, expect.stringMatching(/a_value,b_value\s+7,7/)]);
    for (const part of ['<td>a_key = 1</td>', 'class="chosen"', 'thread 0', '<polyline']) {
      expect(read('p.html')).toContain(part);
    }
  });

  test('needs a query, and a place to write', () => {
    expect(run(['sql', TABLES[0], '--profile', 'none.html']).stderr).toContain('needs a query');
    expect(run(['sql', 'SELECT 1', '--profile', 'no/such.html']).stderr).toContain('CANNOT_WRITE_OUTPUT');
  });

  test('keeps names and values as text', async () => {
    const text = '"><b>&';
    const rows = quern.createDataFrame([{ [text]: text }]);
    const profile = await quern.sql(`SELECT * FROM ? WHERE \`${text}\` = ?`, [rows, text]).profile();
    const page = await profilePage(profile, { query: text });
    expect(page).not.toContain('<b>');
    expect(page).toContain('<td>&#34;&#62;&#60;b&#62;&#38;</td>');
  });
});

describe('a plan diagram', () => {
  const buildSides = ({ plans }) => plans.map(({ outline }) => outline.match(/broadcast\s+Scan cached (\w)/)[1]).sort();

  test('has a region for each build side, and runs both plans at each measured point', async () => {
    const diagram = await quern.sql(QUERY).planDiagram({ x: 'a_value', y: 'b.b_value', steps: 6, measure: true });
    expect(buildSides(diagram)).toEqual(['a', 'b']);
    expect(diagram.plans[0].share + diagram.plans[1].share).toBeCloseTo(1);
    expect(diagram.measurements.map(({ times }) => times.length)).toEqual(Array(25).fill(2));
    const chosenAt = (x, y) => diagram.measurements.find(({ point }) => point[0] === x && point[1] === y).chosen;
    expect(diagram.plans[chosenAt(0, 5)].outline).toMatch(/broadcast\s+Scan cached a/);
    expect(diagram.plans[chosenAt(5, 0)].outline).toMatch(/broadcast\s+Scan cached b/);
  });

  test('varies the sizes of tables, from the command', () => {
    const { stdout } = run(['plan-diagram', SCRIPT, '-x', 'rows:a', '-y', 'rows:b', '--steps', '5', '-o', 'map.svg']);
    const count = Number(stdout.match(/^Plans: (\d+)$/m)[1]);
    expect(count).toBeGreaterThan(1);
    expect(read('map.svg').match(/>Plan \d+: /g)).toHaveLength(count);
    expect(read('map.svg')).toContain('Rows of a');
  });

  test.each([
    [{ x: 'nothing' }, /reads no column/],
    [{ x: 'rows:cached' }, /more than one table/],
    [{ x: 'rows:a', measure: true }, /Only selectivities/],
    [{ x: 'b_value' }, /must differ/],
    [{ steps: 1 }, /from 2 to 100/],
  ])('refuses %j', (options, message) =>
    expect(quern.sql(QUERY).planDiagram({ x: 'a_value', y: 'b_value', ...options })).rejects.toThrow(message),
  );
});
