/** For DataFrame steps whose syntax depends on the columns of their inputs, which are known only during analysis. */
import type { Field } from '../../core/types.ts';
import type { Relation } from './relations.ts';
import type { NameTerm, Placed } from './terms.ts';

export interface KnownColumn extends Field {
  /** Names this very column, even if another has its name. */
  readonly term: NameTerm;
}

export interface KnownInput {
  /** Stands for the input. It can be used once. */
  readonly relation: Relation;
  readonly columns: readonly KnownColumn[];
  /** Fails unless exactly one column has the name. */
  find(name: string): KnownColumn;
}

/** Stands for what `derive` gives, which may read no other relations than those that it is given. */
export interface DerivedRelation extends Placed {
  readonly kind: 'derived';
  readonly inputs: readonly Relation[];
  readonly derive: (...inputs: KnownInput[]) => Relation;
}

export const derived = (inputs: readonly Relation[], derive: DerivedRelation['derive']): DerivedRelation => ({
  kind: 'derived',
  inputs,
  derive,
});

let lastTag = 0;

export const newTag = (): number => ++lastTag;
