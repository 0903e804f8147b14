import { getOrCreate, Recent } from '../../core/collections.ts';
import { perHeap } from '../../core/memory/heap.ts';

const MOST_KERNELS = 2048;

const compiled = perHeap(() => new Recent<string, unknown>(MOST_KERNELS));

/** The thread's compiled code for `shape`, which must name everything that `compile` depends on. */
export const cachedByShape = <T>(shape: string, compile: () => T): T => getOrCreate(compiled(), shape, compile) as T;
