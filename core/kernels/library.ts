import { perHeap, threadHeap } from '../memory/heap.ts';
import type { NumberType } from '../wasm/binary.ts';
import type { Import } from '../wasm/gen.ts';

type Signatures = Readonly<Record<string, readonly [params: readonly NumberType[], result: NumberType | undefined]>>;

/** The fixed kernels of one AssemblyScript file. */
export interface KernelLibrary<Functions, Shapes extends Signatures> {
  /** The kernels as functions over this thread's heap. An address that one returns needs `>>> 0`. */
  (): Functions;
  /** A kernel for generated code to call. */
  import<Name extends keyof Shapes & keyof Functions>(name: Name): Import<Shapes[Name][1]>;
}

/** Called by the modules that `build.js` generates. Nothing is compiled until a kernel is first used. */
export function defineKernelLibrary<Functions, Shapes extends Signatures>(
  base64: string,
  signatures: Shapes,
): KernelLibrary<Functions, Shapes> {
  const load = perHeap(() => {
    const module = new WebAssembly.Module(Buffer.from(base64, 'base64'));
    return new WebAssembly.Instance(module, { env: { memory: threadHeap().memory } }).exports as Functions;
  });
  const importOf = <Name extends keyof Shapes & keyof Functions>(name: Name): Import<Shapes[Name][1]> => ({
    params: signatures[name][0],
    result: signatures[name][1],
    implementation: load()[name] as Import['implementation'],
  });
  return Object.assign(load, { import: importOf });
}
