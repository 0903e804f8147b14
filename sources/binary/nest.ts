import {
  type BytesColumn,
  type FlatColumn,
  limitExceeded,
  NULL_ELEMENT,
  ValueWriter,
  WIDTH,
} from '../../core/connector/index.ts';

const SHORT_COPY = 32;
const MAX_DEPTH = 100;

export function checkDepth(depth: number): void {
  if (depth > MAX_DEPTH) throw limitExceeded({ what: "The nesting of a file's types", limit: MAX_DEPTH });
}

/** Appends a row of a column, and says whether it had a value. */
type Append = (row: number) => boolean;

function appender(column: FlatColumn, writer: ValueWriter): Append {
  const [offsets, width] = column.storage === 'bytes' ? [column.offsets, 0] : [undefined, WIDTH[column.storage]];
  const data = column.storage === 'bytes' ? column.bytes : column.values;
  const source = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  const { valid } = column;
  return (row) => {
    if (valid?.[row] === 0) return false;
    const start = offsets ? offsets[row] : row * width;
    const size = offsets ? offsets[row + 1] - start : width;
    const at = writer.advance(size);
    const { bytes } = writer;
    if (size > SHORT_COPY) bytes.set(source.subarray(start, start + size), at);
    else for (let i = 0; i < size; i++) bytes[at + i] = source[start + i];
    return true;
  };
}

/**
 * Makes nested values from columns of their parts, each at the full width of its type. Row `i` is the rows of
 * `parts` from `ranges[i]` up to `ranges[i + 1]`: an array has one part, and a map two. A struct has no `ranges`.
 */
export function nestColumns(
  count: number,
  parts: readonly FlatColumn[],
  valid: Uint8Array | undefined,
  ranges?: ArrayLike<number>,
): BytesColumn {
  const writer = new ValueWriter();
  const appenders = parts.map((part) => appender(part, writer));
  const offsets = new Int32Array(count + 1);
  for (let row = 0; row < count; row++) {
    if (valid?.[row] !== 0) {
      const first = ranges ? ranges[row] : row;
      const last = ranges ? ranges[row + 1] : row + 1;
      const elements = (last - first) * parts.length;
      const start = writer.advance(4 + 4 * elements);
      writer.view.setUint32(start, elements, true);
      for (let item = first, entry = start + 4; item < last; item++) {
        for (const append of appenders) {
          const flag = append(item) ? 0 : NULL_ELEMENT;
          writer.view.setUint32(entry, writer.length - start + flag, true);
          entry += 4;
        }
      }
    }
    offsets[row + 1] = writer.length;
  }
  return { storage: 'bytes', offsets, bytes: writer.written, valid };
}
