import { limitExceeded } from '../errors.ts';
import { perHeap, threadHeap } from '../memory/heap.ts';
import { encodeModule, I32, I64, type NumberType } from './binary.ts';
import { Gen } from './gen.ts';
import type { Staged } from './staged.ts';

/**
 * Makes a run-time value available to generated code. `read` is called before each run, so the same code serves
 * other addresses and other literals. An i64 is read as a bigint, and the others as numbers.
 */
export type Bind<Context> = <T extends NumberType>(type: T, read: (context: Context) => number | bigint) => Staged<T>;

/** One compiled function. It gives the i32 that its body returned, as an unsigned number. */
export type Kernel<Context> = (context: Context) => number;

/** V8 allows 50,000 locals in a function. */
const MAX_LOCALS = 49_000;
const SLOT_SIZE = 8;

/** Bound values are copied to locals before anything else runs, so all kernels of a thread share one frame. */
const frameAddress = perHeap(() => threadHeap().allocate(MAX_LOCALS * SLOT_SIZE));

export function compileKernel<Context>(
  name: string,
  build: (g: Gen, bind: Bind<Context>) => Staged<I32> | undefined,
): Kernel<Context> {
  const g = new Gen(1);
  const bindings: { type: NumberType; read: (context: Context) => number | bigint }[] = [];
  const bind: Bind<Context> = <T extends NumberType>(type: T, read: (context: Context) => number | bigint) => {
    const offset = SLOT_SIZE * (bindings.push({ type, read }) - 1);
    return g.hoisted(() => g.load<NumberType>(type, g.param(0), offset)) as Staged<T>;
  };
  g.emit((build(g, bind) ?? g.i32(0)).code);
  if (g.locals.length > MAX_LOCALS)
    throw limitExceeded({ what: 'The number of steps in one expression', limit: MAX_LOCALS });

  const heap = threadHeap();
  const bytes = encodeModule(g.imports, { name, params: [I32], result: I32, locals: g.locals, code: g.code });
  const env = { ...g.imports.map((callee) => callee.implementation), memory: heap.memory };
  const run = new WebAssembly.Instance(new WebAssembly.Module(bytes), { env }).exports.run as (frame: number) => number;
  const frame = frameAddress();

  return (context) => {
    const { view } = heap;
    for (let i = 0; i < bindings.length; i++) {
      const { type, read } = bindings[i];
      const slot = frame + SLOT_SIZE * i;
      if (type === I32) view.setInt32(slot, read(context) as number, true);
      else if (type === I64) view.setBigInt64(slot, read(context) as bigint, true);
      else view.setFloat64(slot, read(context) as number, true);
    }
    return run(frame) >>> 0;
  };
}
