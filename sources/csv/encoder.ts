import { textSpeller } from '../../core/connector/index.ts';
import { type Encoder, type Encoding, NO_BYTES } from '../writing/encoder.ts';
import { encodeLines } from '../writing/lines.ts';
import { findFormulas, guardFormula } from './formulas.ts';

export function encoderFor({ schema, options }: Encoding): Encoder<null> {
  const { header = true, sep = ',', allowFormulas = true } = options;
  const fields = schema.map(({ type }, i) => ({
    type,
    lead: i === 0 ? '' : sep,
    spell: textSpeller(type, 'file'),
    guard: !allowFormulas && (type.kind === 'string' || type.kind === 'binary') ? findFormulas : undefined,
  }));
  // Quoting every name tells our reader that rows of empty fields are data: see exports.ts.
  const names = schema.map(({ name }) => `"${(allowFormulas ? name : guardFormula(name)).replaceAll('"', '""')}"`);
  return {
    header: () => (header ? Buffer.from(`${names.join(sep)}\n`) : NO_BYTES),
    encode: (batch, arena) => ({ parts: [encodeLines(batch, fields, sep, arena)], note: null }),
    footer: () => NO_BYTES,
  };
}
