import { storageOf, WIDTH } from '../storage.ts';
import type { DataType } from '../types.ts';
import { NULL_ELEMENT } from './encoding.ts';
import { CALENDAR_INTERVAL_PARTS } from './value.ts';

/** Whether a reader of the value from `start` up to `end` stays within those bytes. */
export type EncodingCheck = (view: DataView, start: number, end: number) => boolean;

/** `undefined` if any bytes are a value of `type`. */
export function encodingCheckFor(type: DataType): EncodingCheck | undefined {
  switch (type.kind) {
    case 'interval':
      return encodingCheckFor(CALENDAR_INTERVAL_PARTS);
    case 'array':
      return sequenceCheck([type.element], () => true);
    case 'map':
      return sequenceCheck([type.key, type.value], (count) => count % 2 === 0);
    case 'struct':
      return sequenceCheck(
        type.fields.map((field) => field.type),
        (count) => count === type.fields.length,
      );
    default: {
      const storage = storageOf(type);
      return storage === 'bytes' ? undefined : (_, start, end) => end - start >= WIDTH[storage];
    }
  }
}

function sequenceCheck(types: readonly DataType[], allowsCount: (count: number) => boolean): EncodingCheck {
  const checks = types.map(encodingCheckFor);
  return (view, start, end) => {
    if (end - start < 4) return false;
    const count = view.getUint32(start, true);
    let from = start + 4 + 4 * count;
    if (from > end || !allowsCount(count)) return false;
    for (let i = 0; i < count; i++) {
      const entry = view.getUint32(start + 4 + 4 * i, true);
      const to = start + (entry & ~NULL_ELEMENT);
      if (to < from || to > end) return false;
      if (entry < NULL_ELEMENT && checks[i % checks.length]?.(view, from, to) === false) return false;
      from = to;
    }
    return true;
  };
}
