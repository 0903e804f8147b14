/** Runs the tests that need Spark, against one server. Its arguments go to Jest. */
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { isAvailable } from '../support/servers/server.ts';
import { SPARK_REMEDY, SPARK_SUBMIT, startSpark } from '../support/servers/spark.ts';

if (isAvailable(SPARK_SUBMIT, 'Spark', SPARK_REMEDY)) {
  const server = await startSpark(randomUUID());
  try {
    const jest = ['--experimental-vm-modules', '--no-warnings', 'node_modules/jest/bin/jest.js', '--runInBand'];
    const args = [...jest, '--testTimeout=180000', '--testMatch=**/test/spark/*.spark.ts', ...process.argv.slice(2)];
    const env = { ...process.env, QUERN_TEST_SPARK: server.url };
    const [code] = await once(spawn(process.execPath, args, { env, stdio: 'inherit' }), 'exit');
    process.exitCode = code ?? 1;
  } finally {
    await server.stop();
  }
}
