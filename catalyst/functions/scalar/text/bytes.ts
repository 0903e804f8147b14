/** What the staged string functions share. */
import { limitExceeded, type QuernError } from '../../../../core/errors.ts';
import { bytesKernels } from '../../../../core/kernels/generated/bytes.ts';
import { Binary, Text } from '../../../../core/types.ts';
import type { I32, I64 } from '../../../../core/wasm/binary.ts';
import type { Staged } from '../../../../core/wasm/staged.ts';
import type { CallSite } from '../../../codegen/call-site.ts';
import type { Bytes } from '../../../codegen/sql-value.ts';
import { castTo } from '../../../expressions/coercion.ts';
import type { Expression } from '../../../expressions/expression.ts';
import { oneOf } from '../../signature.ts';

export const TextOrBinary = oneOf(Text, Binary);

/** Binary values stay binary if all of them are, and otherwise become text. */
export function alike(strings: readonly Expression[]): readonly Expression[] {
  return strings.every(({ type }) => type.kind === 'binary') ? strings : strings.map((each) => castTo(each, Text));
}

/** In characters for text, and in bytes for binary. */
export function lengthOf({ g, argTypes }: CallSite, { start, length }: Bytes): Staged<I32> {
  return argTypes[0].kind === 'binary' ? length : g.call(bytesKernels.import('countCharacters'), start, length);
}

/** The number of bytes in the first `count` characters. */
export function sizeOfFirst({ g, argTypes }: CallSite, { start, length }: Bytes, count: Staged<I32>): Staged<I32> {
  return argTypes[0].kind === 'binary'
    ? count.min(length)
    : g.call(bytesKernels.import('skipCharacters'), start, length, count);
}

export const skip = ({ start, length }: Bytes, size: Staged<I32>): Bytes => ({
  start: start.add(size),
  length: length.sub(size),
});

/** The offset of the first `part` in `text`, or -1. */
export const offsetOf = (text: Bytes, part: Bytes): Staged<I32> =>
  text.start.g.call(bytesKernels.import('findBytes'), text.start, text.length, part.start, part.length);

/** JavaScript's strings hold twice as much. */
export const LONGEST_STRING = 2 ** 28;

export const stringTooLong = (): QuernError =>
  limitExceeded({ what: "A string's size in bytes", limit: LONGEST_STRING });

/** Room for a result whose size the arguments can make as large as they like. */
export function allocateChecked(site: CallSite, size: Staged<I64>): Bytes {
  site.failIf(size.gtU(LONGEST_STRING), stringTooLong);
  const length = size.wrap();
  return { start: site.allocator.allocate(length), length };
}
