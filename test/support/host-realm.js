import { TestEnvironment } from 'jest-environment-node';

const SHARED_GLOBALS = [
  'ArrayBuffer',
  'SharedArrayBuffer',
  'Uint8Array',
  'Uint16Array',
  'Uint32Array',
  'Int8Array',
  'Int16Array',
  'Int32Array',
  'BigInt64Array',
  'Float32Array',
  'Float64Array',
];

/** Jest's realm has its own typed arrays, which fail `instanceof` against those that Node's modules make. */
export default class HostRealm extends TestEnvironment {
  async setup() {
    await super.setup();
    for (const name of SHARED_GLOBALS) this.global[name] = globalThis[name];
  }
}
