/** What a database behind a network connection must do. */
import { execFile } from 'node:child_process';
import { inspect, promisify } from 'node:util';
import { type Database, Quern } from 'quern';

export const PASSWORD = 'correct-horse';

export interface ServerSubject {
  readonly name: 'postgres' | 'mysql';
  open(url: string): Database;
  url(): string;
  /** Has the server end every other connection. */
  dropConnections(): Promise<unknown>;
}

/** They read the tables of `sharedCases`. */
export function serverCases({ name, open, url, dropConnections }: ServerSubject): void {
  const quern = new Quern({ threads: 1 });

  test('a dropped connection is an error that names the source', async () => {
    const reading = async () => {
      let count = 0;
      const rows = quern.from(open(url()).table('wide'));
      for await (const _ of rows) if (++count === 1) await dropConnections();
    };
    await expect(reading()).rejects.toMatchObject({
      code: 'DATABASE_FAILED',
      message: expect.stringContaining('.wide'),
    });
  });

  test('shows the password nowhere', async () => {
    const refused = quern.from(open(url().replace(PASSWORD, `${PASSWORD}!`)).table('a'));
    const error = await refused.collect().catch((thrown) => thrown);
    expect(error.code).toBe('DATABASE_FAILED');
    const plan = await (
      await quern.execute('EXPLAIN EXTENDED SELECT count(*) FROM ?', {
        parameters: [quern.from(open(url()).table('a'))],
      })
    ).collect();
    expect(inspect([error, plan, open(url())], { depth: 10, showHidden: true })).not.toContain(PASSWORD);
    for (const broken of [`a/${PASSWORD}`, `1/${PASSWORD}`, `1#${PASSWORD}`])
      expect(() => open(url().replace(PASSWORD, broken))).toThrow(/^\[INVALID_ARGUMENT\](?!.*horse)/);
  });

  test('a program ends without closing anything', async () => {
    const program = `import { Quern, ${name} } from 'quern';
      const table = new Quern().from(${name}(process.argv[1]).table('wide'));
      for await (const row of table) { console.log(Object.keys(row).join()); break; }`;
    const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', program, url()], {
      timeout: 20_000,
    });
    expect(stdout).toBe('id,pad\n');
  }, 30_000);
}

/** More than a socket's buffers hold. */
export const WIDE_VIEW = 'CREATE VIEW wide AS SELECT lengthy.id, lengthy.pad FROM lengthy, b';
