import { invalidArgument } from '../../core/errors.ts';
import { withArena } from '../../core/memory/arena.ts';
import { programIn } from '../support/run-program.ts';
import { judge } from './judge.ts';

const program = programIn('test/fuzz');

test('damaged input gives rows or a clear error', () => {
  const { stdout, stderr, status } = program.run(['--count', '20']);
  expect(stdout + stderr).not.toContain('FAILED');
  expect(stdout.match(/[1-9]\d* read, [1-9]\d* refused, 0 faults/g)).toHaveLength(11);
  expect(status).toBe(0);
});

test.each([
  ['a Parquet bound of the wrong kind', 'parquet-footers', '6631'],
  ['a Parquet scale of the wrong kind', 'parquet-footers', '58036'],
  ['an Arrow field without a name', 'arrow', '20288'],
  ["a manifest whose type differs from its files'", 'manifests', '49479'],
  ['billions of Arrow rows without columns', 'arrow', '42094'],
  ['a manifest with billions of buckets', 'manifests', '14864'],
])('%s is a clear error', (_, target, seed) => {
  const { stdout } = program.run(['--target', target, '--seed', seed, '--count', '1']);
  expect(stdout).toContain('0 read, 1 refused, 0 faults');
});

const staleNumber = () => withArena((arena) => arena.heap.view.getInt32(arena.allocate(4)));

test.each([
  ['Stale bytes', async () => [staleNumber()]],
  ['A trap', () => Promise.reject(invalidArgument({ detail: 'No' }, { cause: new WebAssembly.RuntimeError() }))],
  ['An unclear error', () => Promise.reject(new TypeError('No'))],
])('%s is a fault', async (fault, run) => {
  expect((await judge({ origin: 'this test', input: '', run })).fault).toContain(fault);
});
