import type { Attribute, Expression } from '../expressions/expression.ts';
import type { QueryContext } from '../functions/definition.ts';
import type { Signature } from '../functions/signature.ts';
import type { LogicalPlan } from '../plans/logical-plan.ts';

/** A plan, and the columns that a function has added to it. */
export interface Produced {
  readonly plan: LogicalPlan;
  readonly columns: readonly Attribute[];
}

interface Documented {
  readonly name: string;
  readonly signature: Signature;
  readonly doc: string;
}

/** A function that gives rows from constants, and so stands only in FROM. */
export interface TableSource extends Documented {
  readonly kind: 'source';
  readonly produce: (args: readonly Expression[], context: QueryContext) => Produced;
}

export interface GeneratorCall {
  readonly input: LogicalPlan;
  readonly args: readonly Expression[];
  /** An input row that gives no rows is kept, with NULLs. */
  readonly outer: boolean;
  readonly context: QueryContext;
}

/** A function that gives rows for each row of an input: in a select list, a LATERAL VIEW or FROM. */
export interface Generator extends Documented {
  readonly kind: 'generator';
  readonly produce: (call: GeneratorCall) => Produced;
}

export type TableFunction = TableSource | Generator;
