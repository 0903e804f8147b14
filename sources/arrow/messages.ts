import { Footer } from 'apache-arrow/ipc/metadata/file';
import { Message } from 'apache-arrow/ipc/metadata/message';
import type { CheckedFile } from '../binary/scan.ts';
import { check } from '../parquet/errors.ts';

export const MAGIC = Buffer.from('ARROW1');
export const CONTINUATION = -1;

/** A message, and where its body lies in the file. */
export interface Placed {
  readonly message: Message;
  readonly body: number;
}

/** The library trusts the lengths in metadata, and would loop over billions of items past its end. */
const guarded = (bytes: Uint8Array): Uint8Array =>
  new Proxy(bytes, {
    get(target, key) {
      const value: unknown = Reflect.get(target, key);
      check(value !== undefined || typeof key === 'symbol' || !/^(-?\d|NaN)/.test(key), 'its metadata is damaged');
      return typeof value === 'function' ? value.bind(target) : value;
    },
  });

/** Nothing at the end of a stream. */
export async function readMessage(file: CheckedFile, position: number): Promise<Placed | undefined> {
  if (position === file.size) return undefined;
  const prefix = await file.read(position, Math.min(8, file.size - position));
  // Before version 0.15 there was no marker ahead of the size.
  const prefixSize = prefix.readInt32LE() === CONTINUATION ? 8 : 4;
  const size = prefix.readInt32LE(prefixSize - 4);
  if (size === 0) return undefined;
  const message = Message.decode(guarded(await file.read(position + prefixSize, size)));
  const body = position + prefixSize + size;
  check(message.bodyLength >= 0 && body + message.bodyLength <= file.size, 'it is cut short or damaged');
  return { message, body };
}

/** Nothing for a stream, which has none. */
export async function readFooter(file: CheckedFile): Promise<Footer | undefined> {
  if (!MAGIC.equals(await file.read(0, MAGIC.length))) return undefined;
  const end = file.size - MAGIC.length - 4;
  const tail = await file.read(end, file.size - end);
  check(MAGIC.equals(tail.subarray(4)), 'it does not end as an Arrow file does');
  return Footer.decode(guarded(await file.read(end - tail.readInt32LE(), tail.readInt32LE())));
}
