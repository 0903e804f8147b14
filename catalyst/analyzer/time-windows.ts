import type { SelectRelation } from '../syntax/relations.ts';
import { sameSyntax } from '../syntax/same-syntax.ts';
import { type CallTerm, callTerm, nameTerm, type Term } from '../syntax/terms.ts';

const WINDOW = nameTerm('window');

const isTimeWindow = (key: object): key is CallTerm =>
  (key as Term).kind === 'call' && (key as CallTerm).name === 'window';

/** As in Spark, `GROUP BY window(…)` adds a column named `window`, and leaves out the rows that have no time. */
export function withTimeWindow(select: SelectRelation): SelectRelation {
  const window = select.groupBy?.find(isTimeWindow);
  if (!window) return select;
  const named = <Key extends object>(key: Key): Key | Term =>
    isTimeWindow(key) && sameSyntax(key, window) ? WINDOW : key;
  return {
    ...select,
    input: {
      kind: 'filter',
      input: { kind: 'withColumns', input: select.input, items: [['window', window]] },
      condition: callTerm('isnotnull', WINDOW),
    },
    items: select.items.map(named),
    groupBy: select.groupBy?.map(named),
  };
}
