import { UnaryPlan } from './logical-plan.ts';

/**
 * Gives its child's rows, and keeps whatever may fail from moving below it, where its error could quote a row that the
 * child drops. Joins are not reordered across it either.
 */
export class Barrier extends UnaryPlan {
  readonly kind = 'Barrier';

  describe(): string {
    return '';
  }
}
