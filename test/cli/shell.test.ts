import { builtProgram, programIn } from '../support/run-program.ts';
import { hasTerminal, Terminal } from '../support/terminal.ts';

const { cwd, write } = programIn('cli');

(hasTerminal ? describe : describe.skip)('the shell in a terminal', () => {
  let terminal: Terminal;
  const enter = (line: string) => terminal.type(line, 'Enter');

  async function clear(): Promise<void> {
    terminal.type('C-c', 'C-l');
    await terminal.shows(/^quern>$/);
  }

  /** A Tab that comes in one piece with other keys counts as pasted. */
  async function pressTabAfter(text: string): Promise<void> {
    terminal.type(text);
    await terminal.shows(new RegExp(`${text.slice(-3)}$`));
    terminal.type('Tab');
  }

  beforeAll(async () => {
    write('data/sales.csv', 'city,unit price,zz\u001b[2J\nOslo,1,\u001b]0;title\u0007\n');
    terminal = new Terminal(cwd, [process.execPath, builtProgram('cli'), 'shell', '--threads', '1']);
    await terminal.shows(/quern>$/);
    enter('CREATE TEMP VIEW shipments AS SELECT 1 AS weight_in_tonnes;');
    await terminal.shows(/Time: \d+ ms\nquern>$/);
  });
  beforeEach(clear);
  afterAll(() => terminal.close());

  test.each([
    ['SELECT * FROM shi', /FROM shipments$/],
    ['SELECT weight_', /SELECT weight_in_tonnes$/],
    ['SELECT approx_count_d', /SELECT approx_count_distinct$/],
    ['sele', /select$/],
    ["SELECT * FROM 'data/sa", /'data\/sales.csv'$/],
    ["SELECT * FROM 'data/sales.csv' WHERE `uni", /`unit price`$/],
  ])('completes %s', async (typed, completed) => {
    await pressTabAfter(typed);
    await terminal.shows(completed);
  });

  test('shows control characters of the data as escapes', async () => {
    enter("SELECT * FROM 'data/sales.csv';");
    expect(await terminal.shows(/Time/)).toMatch(/zz\\u001b\[2J.*\\u001b\]0;title\\u0007/s);
  });

  test('brings back a statement of several lines as one', async () => {
    for (const line of ['SELECT 6 * 7 -- the product', '  AS answer;']) enter(line);
    await terminal.shows(/\| +42 \|.*Time.*quern>$/s);
    terminal.type('Up');
    await terminal.shows(/quern> SELECT 6 \* 7 AS answer;$/);
  });

  test('draws a progress bar, and cancels the query alone', async () => {
    enter('SELECT max(hash(id)) FROM range(1000000000000);');
    await terminal.shows(/\[[#.]+\] \d+% [\d.]+ s$/);
    terminal.type('C-c');
    await terminal.shows(/;\nCancelled\.\nquern>$/);
    enter('SELECT * FROM shipments;');
    await terminal.shows(/\| weight_in_tonnes \|/);
  });
});
