/** Users' functions that are exports of modules, and so can run on other threads. */
import type { ScalarCode } from '../../catalyst/expressions/expression.ts';
import { getOrCreate, rememberingFor } from '../../core/collections.ts';
import { objectsIn, type Stage } from '../scheduler/stage.ts';
import type { Task } from '../scheduler/task.ts';
import { loadModule } from './load-module.ts';

const isLoadable = (part: object): part is Required<ScalarCode> => 'declared' in part && 'exported' in part;

export const moduleFunctionsIn = rememberingFor((stage: Stage): Required<ScalarCode>[] =>
  objectsIn(stage).filter(isLoadable),
);

/** They are kept, since a thread knows a stage that it has seen by its identity. */
const copies = new WeakMap<object, unknown>();

function withoutBodies(part: unknown): unknown {
  if (typeof part !== 'object' || part === null) return part;
  if (!Array.isArray(part) && Object.getPrototypeOf(part) !== Object.prototype) return part;
  return getOrCreate(copies, part, () => {
    if (Array.isArray(part)) return part.map(withoutBodies);
    if (isLoadable(part)) return { ...part, body: undefined };
    return Object.fromEntries(Object.entries(part).map(([key, value]) => [key, withoutBodies(value)]));
  });
}

/** A copy of `task` without the code that a thread can load for itself. */
export const withoutLoadableCode = (task: Task): Task => ({
  ...task,
  stage: withoutBodies(task.stage) as Stage,
  loadsCode: true,
});

export async function loadCode(stage: Stage): Promise<void> {
  for (const code of moduleFunctionsIn(stage)) {
    const { url, name } = code.exported;
    Object.assign(code, { body: (await loadModule<Record<string, unknown>>(url))[name] });
  }
}
