/** `window(time, duration, …)`. A SELECT sees each row once for each window that its time lies in. */

import { lazy } from '../../../core/collections.ts';
import { defineError } from '../../../core/errors.ts';
import { call } from '../../functions/call.ts';
import { slidingWindows } from '../../functions/datetime/sliding-windows.ts';
import type { SelectRelation } from '../../syntax/relations.ts';
import { sameSyntax } from '../../syntax/same-syntax.ts';
import { callsIn } from '../../syntax/search.ts';
import { type CallTerm, callTerm, nameTerm } from '../../syntax/terms.ts';
import type { Generator } from '../../table-functions/definition.ts';
import { tableFunctions } from '../../table-functions/registry.ts';
import { rejectLeftOutFunction } from '../terms/unknown-functions.ts';

const severalWindows = defineError('MULTIPLE_TIME_WINDOWS', () => 'One SELECT can have only one kind of `window`.');

const QUALIFIER = 'time window';

/** What a call of `window` with a slide stands for. */
export const TIME_WINDOW = nameTerm(QUALIFIER, 'window');

const eachWindow = lazy((): Generator => {
  const explode = tableFunctions().get('explode') as Generator;
  return {
    ...explode,
    name: 'window',
    signature: slidingWindows.signature,
    produce: ({ args, ...rest }) => explode.produce({ ...rest, args: [call('sliding_windows', ...args)] }),
  };
});

export function withTimeWindow(select: SelectRelation): SelectRelation {
  const { input, items, groupBy = [] } = select;
  const calls = callsIn([...items, ...groupBy.flatMap((key) => (key.kind === 'groupingSets' ? key.keys : key))]);
  if (calls.some(({ name }) => name === 'session_window')) rejectLeftOutFunction('session_window');
  const [first, ...others] = calls.filter(({ name }) => name === 'window');
  if (!first || (input.kind === 'generate' && input.name === QUALIFIER)) return select;
  if (others.some((other) => !sameSyntax(first, other))) throw severalWindows({});
  if (first.args.length === 2) {
    const condition = callTerm('isnotnull', first.args[0]);
    return groupBy.length === 0 ? select : { ...select, input: { kind: 'filter', input, condition } };
  }
  const generation = {
    call: { ...first, find: eachWindow },
    name: QUALIFIER,
    columns: ['window'],
    origin: first.origin,
  };
  return { ...select, input: { kind: 'generate', input, placement: 'hidden', ...generation } };
}

/** The key of GROUP BY that the name `window` stands for. */
export const windowKeyOf = ({ groupBy = [] }: SelectRelation): CallTerm | undefined =>
  groupBy.find((key): key is CallTerm => key.kind === 'call' && key.name === 'window');
