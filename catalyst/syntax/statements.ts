import type { Relation } from './relations.ts';

export type Statement =
  | { readonly kind: 'query'; readonly query: Relation }
  | { readonly kind: 'explain'; readonly query: Relation }
  | {
      readonly kind: 'createView';
      readonly name: readonly string[];
      readonly query: Relation;
      readonly replace: boolean;
    }
  | { readonly kind: 'dropView'; readonly name: readonly string[]; readonly ifExists: boolean }
  | { readonly kind: 'cache'; readonly name: readonly string[]; readonly query: Relation | undefined }
  | { readonly kind: 'uncache'; readonly name: readonly string[]; readonly ifExists: boolean };
