/**
 * An as-of join in O(n log n): the rows of both sides are put in one order of time, and a window hands each left row
 * the last right row before it.
 */
import { derived, type KnownColumn, type KnownInput } from '../../catalyst/syntax/derived.ts';
import { jsLiteral } from '../../catalyst/syntax/js-literal.ts';
import type { Relation } from '../../catalyst/syntax/relations.ts';
import { callTerm, nameTerm, STAR, type Term } from '../../catalyst/syntax/terms.ts';
import type { FrameSpec } from '../../catalyst/syntax/windows.ts';
import { invalidArgument } from '../../core/errors.ts';
import { distinctNames } from '../../core/values/to-js.ts';
import { valueTerm } from '../frames/column.ts';
import { namesIn, oneOf } from '../frames/items.ts';
import type { OneOrMore } from '../types/frames.ts';
import type { Typed } from '../types/operands.ts';
import { findAll, named, select, termsOf, where } from './syntax.ts';

const DIRECTIONS = ['backward', 'forward', 'nearest'] as const;

export interface AsOfOptions<LeftName = string, RightName = string, By = string> {
  /** The column that orders both sides, or its name on each. */
  readonly on: (LeftName & RightName) | readonly [left: LeftName, right: RightName];
  /** Columns that must be equal. */
  readonly by?: OneOrMore<By> | undefined;
  /** Where the match is looked for. By default `'backward'`, which also wins a tie for `'nearest'`. */
  readonly direction?: (typeof DIRECTIONS)[number] | undefined;
  /** How far away a match may be: a number, or an interval such as `expr('INTERVAL 5 MINUTES')`. */
  readonly tolerance?: number | bigint | Typed | undefined;
  /** With `false`, a row of the very same time is no match. */
  readonly allowExactMatches?: boolean | undefined;
}

const [TIME, IS_LEFT, RIGHT_ROW, MATCH] = ['time', 'is left', 'right row', 'match'];

const SO_FAR: FrameSpec = { unit: 'rows', start: { side: 'preceding' }, end: { side: 'current' } };

const keyName = (position: number): string => `key ${position}`;
const valueName = (position: number): string => `value ${position}`;

const fieldOf = (row: string, position: number): Term => nameTerm(row, valueName(position));

interface Side extends KnownInput {
  readonly time: KnownColumn;
  readonly keys: readonly KnownColumn[];
}

/** The rows of both sides. A right row travels as one struct, so that its NULLs are not taken for gaps. */
function interleaved(left: Side, right: Side): Relation {
  const rowsOf = ({ time, keys }: Side, input: Relation, rightRow: Term, leftValues: readonly Term[]): Relation =>
    select(input, [
      named(TIME, time.term),
      named(IS_LEFT, jsLiteral(input === left.relation)),
      named(RIGHT_ROW, rightRow),
      ...keys.map(({ term }, i) => named(keyName(i), term)),
      ...leftValues.map((term, i) => named(valueName(i), term)),
    ]);
  const canMatch = [right.time, ...right.keys].map(({ term }) => callTerm('isnotnull', term));
  const matchable = canMatch.reduce(where, right.relation);
  const rightRow = callTerm('struct', ...right.columns.map(({ term }, i) => named(valueName(i), term)));
  const nothing = jsLiteral(null);
  const inputs = [
    rowsOf(left, left.relation, nothing, termsOf(left.columns)),
    rowsOf(
      right,
      matchable,
      rightRow,
      left.columns.map(() => nothing),
    ),
  ];
  return { kind: 'set', operator: 'union', all: true, inputs };
}

/** Left rows without a time come first, and so find nothing. */
function lastRightRow(keys: readonly KnownColumn[], descending: boolean, allowsExact: boolean): Term {
  const orders = [
    { term: nameTerm(TIME), descending, nullsFirst: true },
    { term: nameTerm(IS_LEFT), descending: !allowsExact },
  ];
  const over = { partitionBy: keys.map((_, i) => nameTerm(keyName(i))), orders, frame: SO_FAR };
  return { ...callTerm('last', nameTerm(RIGHT_ROW)), ignoreNulls: true, over };
}

/** The left rows, each with its match or NULL. */
function matched(left: Side, right: Side, options: AsOfOptions): Relation {
  const { direction = 'backward', tolerance, allowExactMatches = true } = options;
  const looks = direction === 'nearest' ? ['backward', 'forward'] : [direction];
  const candidates = looks.map((look) => named(look, lastRightRow(left.keys, look === 'forward', allowExactMatches)));
  const leftRows = where(select(interleaved(left, right), [STAR, ...candidates]), nameTerm(IS_LEFT));

  const [time, timeOf] = [nameTerm(TIME), (look: string): Term => fieldOf(look, right.columns.indexOf(right.time))];
  const tolerated = looks.map((look) => {
    if (tolerance === undefined) return nameTerm(look);
    const [comparison, shift] = look === 'forward' ? ['<=', '+'] : ['>=', '-'];
    const isClose = callTerm(comparison, timeOf(look), callTerm(shift, time, valueTerm(tolerance)));
    return callTerm('when', isClose, nameTerm(look));
  });
  const isNextCloser = callTerm('<', callTerm('-', timeOf('forward'), time), callTerm('-', time, timeOf('backward')));
  const match =
    direction === 'nearest'
      ? callTerm('if', isNextCloser, tolerated[1], callTerm('coalesce', ...tolerated))
      : tolerated[0];
  return select(leftRows, [STAR, named(MATCH, match)]);
}

export function joinedAsOf(inputs: readonly Relation[], options: AsOfOptions, how: 'inner' | 'left'): Relation {
  const { on, by = [], direction = 'backward' } = options;
  oneOf('The direction of an as-of join', direction, DIRECTIONS);
  oneOf('An as-of join', how, ['inner', 'left']);
  if (on === undefined)
    throw invalidArgument({ detail: "An as-of join needs the column that orders its sides, as in `{ on: 'time' }`" });
  const [leftTime, rightTime = leftTime] = namesIn(on);
  return derived(inputs, (...known) => {
    const [left, right] = known.map((side, i) => ({
      ...side,
      time: side.find(i === 0 ? leftTime : rightTime),
      keys: findAll(side, by),
    }));
    const rows = matched(left, right, options);
    const results = [
      ...left.columns.map(({ name }, i) => ({ name, term: nameTerm(valueName(i)) })),
      ...right.columns.flatMap((column, i) =>
        right.keys.includes(column) ? [] : { name: column.name, term: fieldOf(MATCH, i) },
      ),
    ];
    const names = distinctNames(results.map(({ name }) => name));
    return select(
      how === 'left' ? rows : where(rows, callTerm('isnotnull', nameTerm(MATCH))),
      results.map(({ term }, i) => named(names[i], term)),
    );
  });
}
