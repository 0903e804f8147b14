import { Int } from '../../core/types.ts';
import { fromJsConverter } from '../../core/values/from-js.ts';
import { inferType } from '../../core/values/infer-type.ts';
import { TimeZone } from '../../core/values/time-zone.ts';
import { type LiteralTerm, literalTerm } from './terms.ts';

/** A JavaScript value as a literal. A whole number is an integer, and an INT if it fits. */
export function jsLiteral(value: unknown): LiteralTerm {
  const type = typeof value === 'number' && (value | 0) === value ? Int : inferType([value], 'a value');
  return literalTerm(fromJsConverter(type, TimeZone.of('UTC'))(value), type);
}
