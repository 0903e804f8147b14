import { defineError } from '../../../core/errors.ts';
import { Bool, Int, Text } from '../../../core/types.ts';
import { defineScalar } from '../definition.ts';
import { arg } from '../signature.ts';

const tooLong = defineError(
  'EXCEED_LIMIT_LENGTH',
  (p: { limit: number }) => `A value is longer than the ${p.limit} character(s) that its column holds.`,
);

/** Text as a CHAR or VARCHAR column stores it. Only blanks may be cut off. */
export const fitWidth = defineScalar({
  name: 'fit_width',
  signature: { args: [arg('text', Text), arg('limit', Int), arg('pad', Bool)], returns: Text },
  impl(text: string, limit: number, pad: boolean) {
    const characters = [...text];
    if (characters.length <= limit) return pad ? text + ' '.repeat(limit - characters.length) : text;
    if (characters.slice(limit).some((character) => character !== ' ')) throw tooLong({ limit });
    return characters.slice(0, limit).join('');
  },
});
