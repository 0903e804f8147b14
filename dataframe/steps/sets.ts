import { derived, type KnownInput } from '../../catalyst/syntax/derived.ts';
import { jsLiteral } from '../../catalyst/syntax/js-literal.ts';
import type { Relation, SetRelation } from '../../catalyst/syntax/relations.ts';
import type { Term } from '../../catalyst/syntax/terms.ts';
import { uniqueBy } from '../../core/collections.ts';
import { defineError } from '../../core/errors.ts';
import { foldName, quoteName, sameName } from '../../core/names.ts';
import { sameType } from '../../core/types.ts';
import { named, select } from './syntax.ts';

const misplacedColumn = defineError(
  'SET_OPERATION_COLUMN_ORDER',
  (p: { operator: string; name: string; other: string }) =>
    `\`${p.operator}\` goes by position, and would match ${quoteName(p.name)} with ${quoteName(p.other)}, whose type differs from that of the other side's ${quoteName(p.name)}. Use \`unionByName\` or \`select\` to match names, or \`toDF\` if this is meant.`,
);

const oneSidedColumn = defineError(
  'UNRESOLVED_COLUMN_AMONG_FIELD_NAMES',
  (p: { name: string }) =>
    `Only one side of \`unionByName\` has ${quoteName(p.name)}. To fill it with NULLs, pass \`{ allowMissingColumns: true }\`.`,
);

/** The compiler types the result by name. That is wrong where a column meets one that is unlike its namesake. */
function checkPositions(operator: string, left: KnownInput, right: KnownInput): void {
  if (left.columns.length !== right.columns.length) return;
  left.columns.forEach(({ name, nullable }, i) => {
    const [placed, namesake] = [right.columns[i], right.columns.find((other) => other.name === name)];
    if (!namesake || placed.name === name) return;
    const addsNulls = placed.nullable && !namesake.nullable && !nullable;
    if (addsNulls || !sameType(placed.type, namesake.type))
      throw misplacedColumn({ operator, name, other: placed.name });
  });
}

export const byPosition = (operator: SetRelation['operator'], all: boolean, ...inputs: Relation[]): Relation =>
  derived(inputs, (left, right) => {
    checkPositions(operator, left, right);
    return { kind: 'set', operator, all, inputs: [left.relation, right.relation] };
  });

export const unionByName = (inputs: readonly Relation[], allowsMissing: boolean): Relation =>
  derived(inputs, (...sides) => {
    const names = uniqueBy(
      sides.flatMap(({ columns }) => columns.map(({ name }) => name)),
      foldName,
    );
    const itemFor = (side: KnownInput, name: string): Term => {
      if (side.columns.some((column) => sameName(column.name, name))) return side.find(name).term;
      if (!allowsMissing) throw oneSidedColumn({ name });
      return named(name, jsLiteral(null));
    };
    const aligned = (side: KnownInput): Relation =>
      select(
        side.relation,
        names.map((name) => itemFor(side, name)),
      );
    return { kind: 'set', operator: 'union', all: true, inputs: sides.map(aligned) };
  });
