import { range } from '../../core/connector/index.ts';
import { ByteReader } from '../binary/byte-reader.ts';
import type { Codec } from '../binary/codecs.ts';
import { binaryFormat, type Contents } from '../binary/format.ts';
import type { CheckedFile } from '../binary/scan.ts';
import { check } from '../files/errors.ts';
import { type AvroPiece, module, SYNC_SIZE, scan } from './scan.ts';
import { columnsOf } from './schema.ts';

const MAGIC = Buffer.from('Obj\x01');
const PIECE_SIZE = 4 << 20;
const MAX_HEADER_SIZE = 1 << 20;
/** For the estimate of the number of rows. */
const USUAL_VALUE_SIZE = 4;
const CODECS = new Map<string, Codec | undefined>([
  ['null', undefined],
  ['deflate', 'deflate'],
  ['snappy', 'snappy'],
  ['zstandard', 'zstd'],
]);

function readMetadata(input: ByteReader): Map<string, string> {
  const text = (): string => Buffer.from(input.take(input.zigzag())).toString();
  const metadata = new Map<string, string>();
  for (let count = input.zigzag(); count !== 0; count = input.zigzag()) {
    if (count < 0) input.zigzag();
    for (let i = 0; i < Math.abs(count); i++) metadata.set(text(), text());
  }
  return metadata;
}

async function inspect(file: CheckedFile): Promise<Contents<AvroPiece>> {
  const head = await file.read(0, Math.min(file.size, MAX_HEADER_SIZE));
  check(MAGIC.equals(head.subarray(0, MAGIC.length)), 'it does not start as an Avro file does');
  const input = new ByteReader(head.subarray(MAGIC.length));
  const metadata = readMetadata(input);
  const firstSync = MAGIC.length + input.at;
  const sync = Uint8Array.from(input.take(SYNC_SIZE));
  const [schemaText = '', codecName = 'null'] = [metadata.get('avro.schema'), metadata.get('avro.codec')];
  check(CODECS.has(codecName), `its compression, ${codecName}, is not supported`);
  const columns = columnsOf(schemaText);
  return {
    schema: columns.map(({ name, decoder }) => ({ name, type: decoder.type, nullable: true })),
    rowCount: Math.ceil(file.size / (USUAL_VALUE_SIZE * Math.max(columns.length, 1))),
    pieces: () =>
      range(Math.ceil((file.size - firstSync) / PIECE_SIZE)).map((i) => {
        const start = firstSync + i * PIECE_SIZE;
        return { schemaText, codec: CODECS.get(codecName), sync, start, end: start + PIECE_SIZE };
      }),
  };
}

export const format = binaryFormat({ label: 'Avro', inspect, scan, module });
