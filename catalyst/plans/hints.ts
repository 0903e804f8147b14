import { foldName } from '../../core/names.ts';
import { UnaryPlan } from './logical-plan.ts';

/** When the sides of a join ask for different methods, the earlier one here wins, as in Spark. */
export const JOIN_METHODS = ['broadcast', 'merge', 'shuffle_hash'] as const;

export type JoinMethod = (typeof JOIN_METHODS)[number];

const METHODS_BY_HINT = new Map<string, JoinMethod>([
  ['broadcast', 'broadcast'],
  ['broadcastjoin', 'broadcast'],
  ['mapjoin', 'broadcast'],
  ['merge', 'merge'],
  ['mergejoin', 'merge'],
  ['shuffle_merge', 'merge'],
  ['shuffle_hash', 'shuffle_hash'],
]);

/** `undefined` for any other hint, which changes no answer and so can be ignored. */
export const joinMethodOfHint = (name: string): JoinMethod | undefined => METHODS_BY_HINT.get(foldName(name));

/** Asks the nearest join above to use `method`, with this side as its build side. */
export class Hint extends UnaryPlan<{ readonly method: JoinMethod }> {
  readonly kind = 'Hint';

  describe(): string {
    return this.args.method;
  }
}
