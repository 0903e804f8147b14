import { jsonSpeller } from '../../core/connector/index.ts';
import { type Encoder, type Encoding, NO_BYTES } from '../writing/encoder.ts';
import { encodeLines } from '../writing/lines.ts';

/** JSON Lines: an object for each row. */
export function encoderFor({ schema }: Encoding): Encoder<null> {
  const fields = schema.map(({ name, type }, i) => ({
    type,
    lead: `${i === 0 ? '{' : ','}${JSON.stringify(name)}:`,
    spell: jsonSpeller(type, 'file'),
  }));
  return {
    header: () => NO_BYTES,
    encode: (batch, arena) => ({ parts: [encodeLines(batch, fields, undefined, arena)], note: null }),
    footer: () => NO_BYTES,
  };
}
