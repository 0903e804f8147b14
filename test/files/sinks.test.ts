import { Quern } from 'quern';
import { type Sink, valueReader } from 'quern/connector';

const quern = new Quern({ threads: 2 });
afterAll(() => quern.close());

function listSink(overrides: Partial<Sink<string, unknown[]>> = {}) {
  const seen = { committed: [] as unknown[], aborts: 0, attempts: new Set<string>() };
  const sink: Sink<string, unknown[]> = {
    name: 'the list',
    begin: ({ mode }) => mode,
    async write(batches, { schema, attempt }) {
      seen.attempts.add(attempt);
      const values = [];
      for await (const batch of batches) {
        const read = valueReader(batch.column(0), schema[0].type);
        for (let row = 0; row < batch.rowCount; row++) values.push(read(row));
      }
      return values;
    },
    commit: (_, receipts) => void seen.committed.push(...receipts.flat()),
    abort: () => void seen.aborts++,
    ...overrides,
  };
  return { sink, seen };
}

test('commits the receipts of all tasks in row order', async () => {
  const { sink, seen } = listSink();
  const result = await quern.sql('SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT explode(array(3, 4))').write.to(sink);
  expect(result).toEqual({ rowCount: 4 });
  expect(seen).toMatchObject({ committed: [1, 2, 3, 4], aborts: 0 });
  expect(seen.attempts.size).toBeGreaterThan(1);
});

test('aborts when the query fails', async () => {
  const { sink, seen } = listSink();
  await expect(quern.sql('SELECT 1 / x FROM VALUES 1, 0 t(x)').write.to(sink)).rejects.toMatchObject({
    code: 'DIVIDE_BY_ZERO',
  });
  expect(seen).toMatchObject({ committed: [], aborts: 1 });
});

test.each([
  ['leaves rows untaken', { write: async () => [] }, /did not take all/],
  ['fails to commit', { commit: () => Promise.reject(new Error('disk full')) }, /the list failed: disk full/],
])('aborts a sink that %s', async (_, overrides, message) => {
  const { sink, seen } = listSink(overrides);
  await expect(quern.sql('SELECT 1').write.to(sink)).rejects.toThrow(message);
  expect(seen.aborts).toBe(1);
});

test('refuses or ignores a target that exists', async () => {
  const { sink, seen } = listSink({ exists: () => true });
  const { write } = quern.sql('SELECT 1');
  await expect(write.to(sink)).rejects.toMatchObject({ code: 'PATH_ALREADY_EXISTS' });
  expect(await write.mode('ignore').to(sink)).toEqual({ rowCount: 0 });
  expect(seen.committed).toEqual([]);
});
