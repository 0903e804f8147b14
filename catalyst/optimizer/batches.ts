import type { RuleBatch } from './rule-executor.ts';
import { attachHints } from './rules/attach-hints.ts';
import { expandDistinctAggregates } from './rules/expand-distinct-aggregates.ts';
import { extractAsyncCalls } from './rules/extract-async-calls.ts';
import { extractJoinKeys } from './rules/extract-join-keys.ts';
import { factorDisjunctions } from './rules/factor-disjunctions.ts';
import { foldConstants } from './rules/fold-constants.ts';
import { inferFromDisjunctions } from './rules/infer-from-disjunctions.ts';
import { inferFromEqualities } from './rules/infer-from-equalities.ts';
import { inferFromGuarded } from './rules/infer-from-guarded.ts';
import { mergeEqualAggregates } from './rules/merge-equal-aggregates.ts';
import { mergeLimits } from './rules/merge-limits.ts';
import { pruneColumns } from './rules/prune-columns.ts';
import { pruneNestedFields } from './rules/prune-nested-fields.ts';
import { pushAggregatesIntoSources } from './rules/push-aggregates-into-sources.ts';
import { pushDownFilters } from './rules/push-down-filters.ts';
import { pushDownLimits } from './rules/push-down-limits.ts';
import { pushIntoSources } from './rules/push-into-sources.ts';
import { pushTopNIntoSources } from './rules/push-top-n-into-sources.ts';
import { removeEmptyInputs } from './rules/remove-empty-inputs.ts';
import { removeUnseenSorts } from './rules/remove-unseen-sorts.ts';
import { rewriteSubqueries } from './rules/rewrite-subqueries.ts';
import { searchLongLists } from './rules/search-long-lists.ts';
import { simplifyLogic } from './rules/simplify-logic.ts';
import { tightenOuterJoins } from './rules/tighten-outer-joins.ts';
import { unwrapCasts } from './rules/unwrap-casts.ts';

const hints: RuleBatch = { name: 'Hints', repeat: 'once', rules: [attachHints] };

const pushDown: RuleBatch = {
  name: 'Push down',
  repeat: 'fixed-point',
  rules: [tightenOuterJoins, pushDownFilters, mergeLimits, pushDownLimits, removeEmptyInputs],
};

const simplify: RuleBatch = {
  name: 'Simplify',
  repeat: 'once',
  rules: [foldConstants, simplifyLogic, unwrapCasts, factorDisjunctions],
};

/** The rewrites that always help, in order. Choices that depend on cost are made in the memo. */
export const OPTIMIZER_BATCHES: readonly RuleBatch[] = [
  hints,
  { name: 'Decorrelate', repeat: 'once', rules: [rewriteSubqueries, extractAsyncCalls, removeUnseenSorts] },
  simplify,
  pushDown,
  {
    name: 'Infer',
    repeat: 'once',
    rules: [
      inferFromDisjunctions,
      inferFromGuarded,
      pushDownFilters,
      inferFromEqualities,
      foldConstants,
      simplifyLogic,
    ],
  },
  pushDown,
  {
    name: 'Prepare',
    repeat: 'once',
    rules: [
      pushIntoSources,
      // Filters that sources took exactly no longer stand between a limit and its scan.
      pushDownLimits,
      pushTopNIntoSources,
      searchLongLists,
      mergeEqualAggregates,
      pruneColumns,
      expandDistinctAggregates,
      pushAggregatesIntoSources,
      pruneNestedFields,
      extractJoinKeys,
    ],
  },
];

/** Only the rules without which a query cannot be planned. */
export const REQUIRED_BATCHES: readonly RuleBatch[] = [
  hints,
  {
    name: 'Required',
    repeat: 'once',
    rules: [rewriteSubqueries, extractAsyncCalls, expandDistinctAggregates, extractJoinKeys],
  },
];
