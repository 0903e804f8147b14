/** The keys of a map are never NULL, and never repeat. */
import { defineError } from '../../../core/errors.ts';
import { type MapType, Void } from '../../../core/types.ts';
import { formatValue } from '../../../core/values/text.ts';
import { type MapEntries, type Value, valueKey } from '../../../core/values/value.ts';
import type { Label } from '../../../core/wasm/gen.ts';
import type { CallShape, CallSite } from '../../codegen/call-site.ts';
import { equal } from '../../codegen/compare.ts';
import { sequenceElement, sequenceLength } from '../../codegen/sequence.ts';
import { type Bytes, present } from '../../codegen/sql-value.ts';

const nullKey = defineError('NULL_MAP_KEY', () => 'The key of a map cannot be NULL.');

const repeatedKey = defineError('DUPLICATED_MAP_KEY', (p: { key: string }) => `A map has the key ${p.key} twice.`);

const withOneZero = (value: Value): Value => (Array.isArray(value) ? value.map(withOneZero) : value === 0 ? 0 : value);

/** What a `Set` or a `Map` takes to be the same exactly when SQL does. */
export const identityOf = (value: Value): Value =>
  typeof value === 'object' && value !== null ? valueKey(withOneZero(value)) : value;

/** `entries`, which are the result of the call. */
export function checkedEntries(entries: MapEntries, { type, zone }: CallShape): MapEntries {
  const seen = new Set<Value>();
  for (const [key] of entries) {
    if (key === null) throw nullKey({});
    const identity = identityOf(key);
    if (seen.has(identity)) throw repeatedKey({ key: formatValue(key, (type as MapType).key, zone) });
    seen.add(identity);
  }
  return entries;
}

/** Up to this many keys, comparing every pair is quicker than a call to JavaScript. */
const FEW_KEYS = 32;

/** Jumps to `inDoubt` unless the keys are few, present and all different. */
export function checkFewKeys(map: Bytes, { key: keyType }: MapType, inDoubt: Label): void {
  const { g } = map.start;
  const count = sequenceLength(map).shrU(1);
  inDoubt.jumpIf(count.gtU(FEW_KEYS));
  g.repeat(count, (i) => {
    const key = sequenceElement(map, i.shl(1), keyType);
    if (key.isNull) inDoubt.jumpIf(key.isNull);
    g.repeat(i, (j) => inDoubt.jumpIf(equal(keyType, key.payload, sequenceElement(map, j.shl(1), keyType).payload)));
  });
}

/** `map`, which is the result of the call. */
export function checkedMap(site: CallSite, map: Bytes): Bytes {
  const { g } = site;
  g.block((sound) => {
    g.block((inDoubt) => {
      checkFewKeys(map, site.type as MapType, inDoubt);
      sound.jump();
    });
    const check = (entries: MapEntries): null => {
      checkedEntries(entries, site);
      return null;
    };
    site.host(check, [present(site.type, map)], Void);
  });
  return map;
}
