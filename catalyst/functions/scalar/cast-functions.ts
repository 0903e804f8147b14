/** The casts that are written as calls, such as `int(x)`. */
import {
  Binary,
  Bool,
  CalendarDate,
  type DataType,
  Double,
  decimal,
  Float,
  Int,
  Long,
  SmallInt,
  sqlTypeName,
  Text,
  Timestamp,
  TinyInt,
} from '../../../core/types.ts';
import { defineScalar, type ScalarFunction } from '../definition.ts';
import { Any, arg } from '../signature.ts';
import { explicitCast } from './cast.ts';

const defineCast = (type: DataType, text: string, gives: unknown): ScalarFunction =>
  defineScalar({
    name: type.kind,
    signature: { args: [arg('value', Any)], returns: type },
    rewrite: ([value]) => explicitCast(value, type),
    doc: `Casts \`value\` to ${sqlTypeName(type)}.`,
    examples: [{ args: [text], gives }],
  });

export const toBoolean = defineCast(Bool, 'yes', true);
export const toTinyInt = defineCast(TinyInt, '7', 7);
export const toSmallInt = defineCast(SmallInt, '300', 300);
export const toInt = defineCast(Int, ' -12 ', -12);
export const toBigInt = defineCast(Long, '3000000000', 3_000_000_000);
export const toFloat = defineCast(Float, '0.5', 0.5);
export const toDouble = defineCast(Double, '1e3', 1000);
export const toDecimal = defineCast(decimal(10, 0), '2.5', '3');
export const toText = defineCast(Text, 'oak', 'oak');
export const toBinary = defineCast(Binary, 'A', new Uint8Array([65]));
export const toDate = defineCast(CalendarDate, '2024-2-9', '2024-02-09');
export const toTimestamp = defineCast(Timestamp, '2024-02-09 10:00', new Date('2024-02-09T10:00Z'));
