import { deflateRawSync, constants as zlib } from 'node:zlib';
import { checkExpandedSize } from './expanded-size.ts';

/** A ZIP entry that expands to `mebibytes`, and says that it has one byte. */
function bomb(mebibytes: number): Buffer {
  const part = deflateRawSync(Buffer.alloc(1 << 20), { finishFlush: zlib.Z_FULL_FLUSH });
  const header = Buffer.alloc(31);
  header.write('PK\x03\x04');
  header.writeUInt16LE(8, 8);
  header.writeUInt32LE(mebibytes * part.length, 18);
  header.writeUInt32LE(1, 22);
  header.writeUInt16LE(1, 26);
  header.write('a', 30);
  return Buffer.concat([header, ...Array(mebibytes).fill(part)]);
}

test('a workbook is refused by what it expands to, whatever it says', () =>
  expect(() => checkExpandedSize(bomb(10_000), 'a.xlsx')).toThrow("The decompressed size of 'a.xlsx'"));
