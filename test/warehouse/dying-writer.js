// Runs a statement, and after each change to the disk copies what a kill would leave. After the nth it is killed.
// Its clock is two hours slow, so its lease is over.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const [warehouse, statement, copies, fatalStep] = process.argv.slice(2);
let steps = 0;

function step() {
  if (++steps === Number(fatalStep)) process.kill(process.pid, 'SIGKILL');
  fs.cpSync(warehouse, `${copies}/${String(steps).padStart(2, '0')}`, { recursive: true });
}

for (const name of ['writeFileSync', 'renameSync', 'linkSync']) {
  const change = fs[name];
  fs[name] = (...args) => {
    change(...args);
    // Appending to a data file is part of the step that created it.
    if (!args[2]?.flag?.startsWith('a')) step();
  };
}
const { writeFile } = fs.promises;
fs.promises.writeFile = (...args) => writeFile(...args).then(step);
syncBuiltinESMExports();

const { now } = Date;
Date.now = () => now() - 2 * 3_600_000;

const { Quern } = await import('quern');
await new Quern({ warehouse, threads: 1 }).execute(statement);
