import { defineError, type ErrorFactory } from '../../core/errors.ts';
import { quoteName, suggestion } from '../../core/names.ts';

type Missing = { name: string; nearest: string | undefined };

const describeMissingColumn = (p: Missing): string =>
  `No column is named ${quoteName(p.name)}.${suggestion(p.nearest)}`;
const columnWithSuggestion = defineError('UNRESOLVED_COLUMN.WITH_SUGGESTION', describeMissingColumn);
const columnWithoutSuggestion = defineError('UNRESOLVED_COLUMN.WITHOUT_SUGGESTION', describeMissingColumn);

export const unresolvedColumn = (params: Missing) =>
  (params.nearest === undefined ? columnWithoutSuggestion : columnWithSuggestion)(params);

export const foreignColumn = defineError(
  'CANNOT_RESOLVE_DATAFRAME_COLUMN',
  (p: { name: string }) =>
    `${quoteName(p.name)} was taken with \`col\` from a DataFrame that lacks it, or whose column does not reach this step.`,
);

export const ambiguousReference = defineError(
  'AMBIGUOUS_REFERENCE',
  (p: { name: string; candidates: string[] }) =>
    `${quoteName(p.name)} could be any of ${p.candidates.map(quoteName).join(', ')}. Qualify it, or rename one of them.`,
);

export const tableNotFound = defineError(
  'TABLE_OR_VIEW_NOT_FOUND',
  (p: Missing) => `No table or view is named ${quoteName(p.name)}.${suggestion(p.nearest)}`,
);

export const unresolvedRoutine = defineError(
  'UNRESOLVED_ROUTINE',
  (p: Missing) => `No function is named ${quoteName(p.name)}.${suggestion(p.nearest)}`,
);

export const unresolvedUsingColumn = defineError(
  'UNRESOLVED_USING_COLUMN_FOR_JOIN',
  (p: Missing & { side: string }) =>
    `The ${p.side} side of the join has no column ${quoteName(p.name)}.${suggestion(p.nearest)}`,
);

export const cannotExpandStar = defineError(
  'CANNOT_RESOLVE_STAR_EXPAND',
  (p: Missing) => `No table in this query is named ${quoteName(p.name)}.${suggestion(p.nearest)}`,
);

export const misplacedStar = defineError(
  'INVALID_USAGE_OF_STAR_OR_REGEX',
  () => '`*` stands for columns, and cannot be used as a value.',
);

export const recursiveView = defineError(
  'RECURSIVE_VIEW',
  (p: { name: string }) => `The view ${quoteName(p.name)} is defined by itself.`,
);

export const aliasCountMismatch = defineError(
  'ASSIGNMENT_ARITY_MISMATCH',
  (p: { names: number; columns: number }) => `${p.names} name(s) are given for ${p.columns} column(s).`,
);

export const conditionNotBoolean = defineError(
  'DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN',
  (p: { condition: string; type: string }) => `A condition must be BOOLEAN, but ${p.condition} is ${p.type}.`,
);

export const misplacedAggregate = defineError(
  'UNSUPPORTED_EXPR_FOR_OPERATOR',
  (p: { aggregate: string; clause: string }) => `The aggregate ${p.aggregate} cannot be used in ${p.clause}.`,
);

export const aggregateInWhere = defineError(
  'INVALID_WHERE_CONDITION',
  (p: { aggregate: string }) => `The aggregate ${p.aggregate} cannot be used in WHERE. Use HAVING.`,
);

export const aggregateInGroupBy = defineError(
  'GROUP_BY_AGGREGATE',
  (p: { aggregate: string }) => `The aggregate ${p.aggregate} cannot be used in GROUP BY.`,
);

export const nestedAggregate = defineError(
  'NESTED_AGGREGATE_FUNCTION',
  (p: { aggregate: string }) => `The aggregate ${p.aggregate} is inside another aggregate. Compute it in a subquery.`,
);

const invalidFilter = (code: string, problem: string): ErrorFactory<{ filter: string }> =>
  defineError(`INVALID_AGGREGATE_FILTER.${code}`, (p: { filter: string }) => `The FILTER ${p.filter} ${problem}.`);

export const aggregateFilterErrors = {
  type: invalidFilter('NOT_BOOLEAN', 'is not BOOLEAN'),
  aggregate: invalidFilter('CONTAINS_AGGREGATE', 'has an aggregate of its own'),
  window: invalidFilter('CONTAINS_WINDOW_FUNCTION', 'has a window function'),
};

export const missingAggregation = defineError(
  'MISSING_AGGREGATION',
  (p: { name: string }) =>
    `${quoteName(p.name)} is neither in GROUP BY nor inside an aggregate. Add it to one, or use any_value().`,
);

export const missingGroupBy = defineError(
  'MISSING_GROUP_BY',
  (p: { name: string }) =>
    `The query aggregates all rows into one, so it cannot also give ${quoteName(p.name)}. Add a GROUP BY.`,
);

export const notAnAggregate = defineError(
  'INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX',
  (p: { name: string }) => `\`${p.name}\` is not an aggregate, so it takes neither DISTINCT nor FILTER.`,
);

const describePosition = (p: { position: number; count: number }): string =>
  `Position ${p.position} is not in the select list, which has ${p.count} item(s).`;

export const groupByPositionOutOfRange = defineError('GROUP_BY_POS_OUT_OF_RANGE', describePosition);
export const orderByPositionOutOfRange = defineError('ORDER_BY_POS_OUT_OF_RANGE', describePosition);

export const scalarSubqueryColumns = defineError(
  'INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN',
  (p: { count: number }) => `A subquery that is used as a value must select one column, not ${p.count}.`,
);

export const inSubqueryLength = defineError(
  'DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH',
  (p: { values: number; columns: number }) =>
    `IN compares ${p.values} value(s) with a subquery of ${p.columns} column(s).`,
);

export const columnCountMismatch = defineError(
  'NUM_COLUMNS_MISMATCH',
  (p: { operator: string; first: number; other: number }) =>
    `The inputs of ${p.operator} must have the same number of columns, but have ${p.first} and ${p.other}.`,
);

export const incompatibleColumn = defineError(
  'INCOMPATIBLE_COLUMN_TYPE',
  (p: { operator: string; position: number; types: string[] }) =>
    `Column ${p.position} of ${p.operator} has types with nothing in common: ${p.types.join(', ')}.`,
);

export const countOfNothing = defineError(
  'WRONG_NUM_ARGS.WITH_SUGGESTION',
  () => '`count` needs an argument. Use `count(*)` to count rows.',
);

export const countOfTable = defineError(
  'INVALID_USAGE_OF_STAR_WITH_TABLE_IDENTIFIER_IN_COUNT',
  () => '`count(table.*)` is ambiguous. Use `count(*)`, or list the columns that must not be NULL.',
);

export const aliasListWithoutGenerator = defineError(
  'MULTI_ALIAS_WITHOUT_GENERATOR',
  () => 'A list of names after AS is for a generator, such as `posexplode`. Any other item takes one name.',
);
