/** Checks the frame of a window against its order, and evaluates its offsets. */
import { defineError } from '../../../core/errors.ts';
import {
  type DataType,
  isAnsiInterval,
  isDatetime,
  isNumeric,
  isTimestamp,
  sameType,
  sqlTypeName,
} from '../../../core/types.ts';
import { evaluateConstant } from '../../codegen/constant.ts';
import { castTo } from '../../expressions/coercion.ts';
import { type Expression, type Literal, literal } from '../../expressions/expression.ts';
import { type FrameBound, UP_TO_PEERS, WHOLE_PARTITION, type WindowFrame } from '../../expressions/frames.ts';
import { printExpression } from '../../expressions/print.ts';
import { call } from '../../functions/call.ts';
import { isConstant } from '../../functions/signature.ts';
import type { FrameEdge, FrameSpec } from '../../syntax/windows.ts';
import type { Context } from '../context.ts';
import type { Scope } from '../scope.ts';
import { resolveTerm } from './terms.ts';

const notConstant = defineError(
  'DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_WITHOUT_FOLDABLE',
  (p: { offset: string }) => `The offset of a frame must be a constant that is not NULL, not ${p.offset}.`,
);

const unacceptedType = defineError(
  'DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_UNACCEPTED_TYPE',
  (p: { expected: string; actual: string }) => `The offset of this frame must be ${p.expected}, not ${p.actual}.`,
);

const invalidBound = defineError(
  'DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_INVALID_BOUND',
  () => 'A frame can neither start at UNBOUNDED FOLLOWING nor end at UNBOUNDED PRECEDING.',
);

const differentTypes = defineError(
  'DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_DIFF_TYPES',
  (p: { start: string; end: string }) => `The offsets of a frame must have one type, but are ${p.start} and ${p.end}.`,
);

const startAfterEnd = defineError(
  'DATATYPE_MISMATCH.SPECIFIED_WINDOW_FRAME_WRONG_COMPARISON',
  () => 'The frame starts after it ends.',
);

const rangeWithoutOrder = defineError(
  'DATATYPE_MISMATCH.RANGE_FRAME_WITHOUT_ORDER',
  () => 'A RANGE frame needs an ORDER BY in its window.',
);

const rangeWithSeveralKeys = defineError(
  'DATATYPE_MISMATCH.RANGE_FRAME_MULTI_ORDER',
  () => 'A RANGE frame with an offset needs a window that is ordered by exactly one expression.',
);

const rangeOfWrongType = defineError(
  'DATATYPE_MISMATCH.RANGE_FRAME_INVALID_TYPE',
  (p: { key: string; offset: string }) => `A window that is ordered by ${p.key} cannot have a RANGE of ${p.offset}.`,
);

const isInterval = (type: DataType): boolean => isAnsiInterval(type) || type.kind === 'interval';

function measures(offset: DataType, key: DataType): boolean {
  if (isTimestamp(key)) return isInterval(offset);
  if (key.kind !== 'date') return sameType(offset, key);
  return offset.kind === 'int' || (isAnsiInterval(offset) && ['year', 'month', 'day'].includes(offset.to));
}

/** The offset of a range takes the type of the key, unless that is a point in time. */
function asDistance(offset: Expression, keys: readonly Expression[]): Expression {
  const key = keys.length === 1 ? keys[0].type : undefined;
  const converts = key && !isDatetime(key) && (!isInterval(offset.type) || offset.type.kind === key.kind);
  const type = converts ? key : offset.type;
  if (!isNumeric(type) && !isInterval(type))
    throw unacceptedType({ expected: 'a number or an interval', actual: sqlTypeName(type) });
  return castTo(offset, type);
}

export function resolveFrame(
  spec: FrameSpec | undefined,
  keys: readonly Expression[],
  scope: Scope,
  context: Context,
): WindowFrame {
  if (!spec) return keys.length > 0 ? UP_TO_PEERS : WHOLE_PARTITION;
  const { unit, start, end } = spec;
  const evaluate = (constant: Expression): Literal =>
    literal(evaluateConstant(constant, context.query.timeZone), constant.type);

  const [from, to] = [start, end].map(({ side, distance }) => {
    if (!distance) return undefined;
    const given = resolveTerm(distance, scope, context);
    if (!isConstant(given) || evaluate(given).value === null) throw notConstant({ offset: printExpression(given) });
    const signed = side === 'preceding' ? call('negative', given) : given;
    if (unit === 'range') return evaluate(asDistance(signed, keys));
    if (signed.type.kind !== 'int') throw unacceptedType({ expected: 'INT', actual: sqlTypeName(signed.type) });
    return evaluate(signed);
  });
  if ((!from && start.side === 'following') || (!to && end.side === 'preceding')) throw invalidBound({});
  if (from && to) {
    if (!sameType(from.type, to.type))
      throw differentTypes({ start: sqlTypeName(from.type), end: sqlTypeName(to.type) });
    if (from.type.kind !== 'interval' && evaluate(call('>', from, to)).value) throw startAfterEnd({});
  }

  const boundOf = ({ side }: FrameEdge, offset: Literal | undefined): FrameBound => {
    if (!offset && side !== 'current') return { kind: 'unbounded' };
    if (unit === 'rows') return { kind: 'rows', offset: Number(offset?.value ?? 0) };
    if (keys.length === 0) throw rangeWithoutOrder({});
    if (!offset) return { kind: 'peers' };
    if (keys.length > 1) throw rangeWithSeveralKeys({});
    if (!measures(offset.type, keys[0].type))
      throw rangeOfWrongType({ key: sqlTypeName(keys[0].type), offset: sqlTypeName(offset.type) });
    return { kind: 'range', offset };
  };
  return { start: boundOf(start, from), end: boundOf(end, to) };
}
