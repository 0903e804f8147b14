/** Casts between arrays, maps and structs, which cast each of their parts. */
import { type DataType, innerTypes, isNested } from '../../../core/types.ts';
import type { CallSite } from '../../codegen/call-site.ts';
import { Evaluator } from '../../codegen/evaluator.ts';
import { Program } from '../../codegen/program.ts';
import { buildSequence, forEachPosition, sequenceElement, sequenceLength } from '../../codegen/sequence.ts';
import type { Bytes, SqlValue } from '../../codegen/sql-value.ts';
import { castTo } from '../../expressions/coercion.ts';
import { newColumn } from '../../expressions/expression.ts';
import { orNull } from '../call.ts';
import { checkedMap } from './map-keys.ts';

/** In `try_cast`, a part that cannot be cast becomes NULL. */
function castPart({ g, allocator, zone, isTry }: CallSite, part: SqlValue, type: DataType): SqlValue {
  const cast = castTo(newColumn('part', { type: part.type, nullable: true }), type);
  const program = new Program([isTry ? orNull(cast) : cast], zone.name);
  return new Evaluator({ program, allocator, literals: g.i32(0) }, { read: () => part }).evaluate(
    program.expressions[0],
  );
}

function castParts(site: CallSite, sequence: Bytes): Bytes {
  const [from] = site.argTypes;
  const targets = innerTypes(site.type);
  const result = buildSequence(site.allocator, sequenceLength(sequence), (add) => {
    forEachPosition(sequence, from, (index, type, slot) =>
      add(castPart(site, sequenceElement(sequence, index, type), targets[slot])),
    );
  });
  return from.kind === 'map' ? checkedMap(site, result) : result;
}

/** The conversion between two nested types of one shape, if `casts` has one for each of their parts. */
export function nestedConversion(
  from: DataType,
  to: DataType,
  casts: (from: DataType, to: DataType) => unknown,
): typeof castParts | undefined {
  const [ours, theirs] = [innerTypes(from), innerTypes(to)];
  const sameShape = isNested(from) && from.kind === to.kind && ours.length === theirs.length;
  return sameShape && ours.every((type, i) => casts(type, theirs[i])) ? castParts : undefined;
}
