import { sameName } from '../../core/names.ts';
import { type JoinMethod, joinMethodOfHint } from '../plans/hints.ts';
import type { Relation } from '../syntax/relations.ts';
import { Cursor } from './cursor.ts';

/** Whether `name` is the end of `fullName`. */
const endsWith = (fullName: readonly string[], name: readonly string[]): boolean =>
  name.length <= fullName.length &&
  name.every((part, i) => sameName(part, fullName[fullName.length - name.length + i]));

/** A hint reaches the tables and aliases of a FROM clause, and does not look behind an alias. */
function hintNamed(relation: Relation, name: readonly string[], method: JoinMethod): Relation {
  const within = (input: Relation): Relation => hintNamed(input, name, method);
  const hinted: Relation = { kind: 'hint', method, input: relation };
  switch (relation.kind) {
    case 'table':
      return endsWith(relation.name, name) ? hinted : relation;
    case 'alias':
      return relation.name !== undefined && endsWith([relation.name], name) ? hinted : relation;
    case 'join':
      return { ...relation, left: within(relation.left), right: within(relation.right) };
    case 'filter':
      return { ...relation, input: within(relation.input) };
    default:
      return relation;
  }
}

/** Applies the text of a SELECT's hint comments, such as `BROADCAST(a, b), MERGE(c)`, to the relation that it reads. */
export function withHints(from: Relation, hints: string | undefined): Relation {
  if (hints === undefined) return from;
  const cursor = new Cursor(hints);
  let result = from;
  while (cursor.peek().kind !== 'end') {
    const method = joinMethodOfHint(cursor.name());
    if (!method) {
      if (cursor.at('(')) for (let left = cursor.afterParentheses(0); left > 0; left--) cursor.next();
    } else if (cursor.at('(')) {
      const names = cursor.parenthesized(() => cursor.list(() => cursor.qualifiedName()));
      for (const name of names) result = hintNamed(result, name, method);
    } else {
      result = { kind: 'hint', method, input: result };
    }
    cursor.accept(',');
  }
  return result;
}
