import { lazy, sumOf } from '../../core/connector/index.ts';
import type { Codec } from '../binary/codecs.ts';
import { binaryFormat, type Contents } from '../binary/format.ts';
import type { CheckedFile } from '../binary/scan.ts';
import { check } from '../files/errors.ts';
import { loadChunks } from './compression.ts';
import { Message } from './protobuf.ts';
import { module, scan } from './scan.ts';
import { columnTree } from './schema.ts';
import { boundsIn } from './statistics.ts';
import type { OrcFile, Stripe } from './stripe.ts';

const POSTSCRIPT = { footerSize: 1, codec: 2, chunkSize: 3, metadataSize: 5, writerVersion: 6 };
const FOOTER = { stripes: 3, types: 4, rowCount: 6, stride: 8, writer: 9, encryption: 10, calendar: 11 };
const STRIPE = { offset: 1, indexSize: 2, dataSize: 3, footerSize: 4, rowCount: 5 };
const METADATA = { stripes: 1, columns: 1 };
const CODECS: readonly (Codec | undefined)[] = [undefined, 'deflate', 'snappy', 'lzo', 'lz4', 'zstd', 'brotli'];
const JULIAN_CALENDAR = 1;
/** Java's writer got the extremes of text or of decimals wrong before this version. */
const FIRST_SOUND_VERSION = 7;
const MAX_POSTSCRIPT_SIZE = 256;
const MAX_CHUNK_SIZE = 1 << 23;

async function readPostscript(file: CheckedFile): Promise<{ postscript: Message; start: number }> {
  const size = Math.min(file.size, MAX_POSTSCRIPT_SIZE);
  const tail = await file.read(file.size - size, size);
  const bytes = tail.subarray(-1 - (tail.at(-1) ?? 0), -1);
  check(bytes.includes('ORC'), 'it does not end as an ORC file does');
  return { postscript: new Message(bytes), start: file.size - 1 - bytes.length };
}

async function inspect(file: CheckedFile): Promise<Contents<Stripe>> {
  const { postscript, start } = await readPostscript(file);
  const stated = (name: keyof typeof POSTSCRIPT): number => postscript.number(POSTSCRIPT[name]) ?? 0;
  check(stated('codec') < CODECS.length, 'its compression is not supported');
  const chunkSize = Math.min(stated('chunkSize') || MAX_CHUNK_SIZE, MAX_CHUNK_SIZE);
  const compression = { codec: CODECS[stated('codec')], chunkSize };
  const chunks = await loadChunks(compression);
  const tailSize = stated('metadataSize') + stated('footerSize');
  const tail = await file.read(start - tailSize, tailSize);
  const footer = chunks.message(tail.subarray(stated('metadataSize')));
  check(footer.all(FOOTER.encryption).length === 0, 'it is encrypted, which is not supported');
  const { type, children: columns } = columnTree(footer.messages(FOOTER.types));
  check(type.kind === 'struct', 'its rows are not structs');

  const isFromJava = !footer.number(FOOTER.writer);
  const calendar = footer.number(FOOTER.calendar);
  const orc: OrcFile = {
    compression,
    columns,
    stride: footer.number(FOOTER.stride) ?? 0,
    isJulian: calendar ? calendar === JULIAN_CALENDAR : isFromJava,
    hasOldFaults: isFromJava && stated('writerVersion') < FIRST_SOUND_VERSION,
  };
  const stripes = footer.messages(FOOTER.stripes).map((stripe): Stripe => {
    const [offset, indexSize, dataSize, footerSize, rowCount] = Object.values(STRIPE).map((i) => stripe.number(i) ?? 0);
    return { orc, offset, footerOffset: offset + indexSize + dataSize, footerSize, rowCount };
  });
  const rowCount = sumOf(stripes, (stripe) => stripe.rowCount);
  check(rowCount === (footer.number(FOOTER.rowCount) ?? 0), 'its stripes do not add up to its number of rows');

  const statistics = lazy(() => chunks.message(tail.subarray(0, stated('metadataSize'))).messages(METADATA.stripes));
  function statisticsOf(stripe: number, id: number): Message | undefined {
    const bytes = statistics()[stripe]?.all(METADATA.columns)[id];
    return bytes && new Message(bytes);
  }
  return {
    schema: type.fields,
    rowCount,
    pieces: (mayHold) =>
      stripes.filter((_, stripe) =>
        mayHold((i) => boundsIn(columns[i], statisticsOf(stripe, columns[i].id), orc.hasOldFaults)),
      ),
  };
}

export const format = binaryFormat({ label: 'ORC', inspect, scan, module, pushdown: () => 'inexact' });
