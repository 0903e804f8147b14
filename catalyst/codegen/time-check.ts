import { perHeap, threadHeap } from '../../core/memory/heap.ts';
import { I32 } from '../../core/wasm/binary.ts';
import type { Gen, Import } from '../../core/wasm/gen.ts';
import { checkTime } from '../../core/watchdog.ts';

const STEPS_BETWEEN_CHECKS = 256;

const stepCounter = perHeap(() => threadHeap().allocate(4));

const check: Import<I32> = {
  params: [],
  result: I32,
  implementation() {
    checkTime();
    return 0;
  },
};

/** For the body of a loop. Now and then it ends the query if that is past its time limit. */
export function countStep(g: Gen): void {
  const counter = g.i32(stepCounter());
  const steps = g.variable(g.load('i32', counter).add(1));
  g.store('i32', counter, steps);
  g.if(steps.and(STEPS_BETWEEN_CHECKS - 1).not(), () => void g.variable(g.call(check)));
}
