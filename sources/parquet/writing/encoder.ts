import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { writeMetadata } from 'hyparquet-writer/src/metadata.js';
import { sumOf } from '../../../core/connector/index.ts';
import { type Encoder, type Encoding, isInterval, type Piece, refuseTypes } from '../../writing/encoder.ts';
import type { ColumnChunk, RowGroup, Statistics } from './footer-types.ts';
import { type ChunkNote, type ChunkStyle, type Codec, compressorFor, encodeChunk } from './pages.ts';
import { type Leaf, layOut } from './schema.ts';
import { shred } from './shred.ts';

/** By column, and then by leaf. */
export type GroupNote = readonly (readonly ChunkNote[])[];

const MAGIC = Buffer.from('PAR1');

function chunkOf(leaf: Leaf, note: ChunkNote, offset: number, codec: Codec): ColumnChunk {
  const { extremes, dictionarySize } = note;
  // The library takes decimals and timestamps that are bigints as they are, and shortens long text soundly.
  const statistics = { null_count: BigInt(note.nullCount), min_value: extremes?.min, max_value: extremes?.max };
  return {
    file_offset: 0n,
    meta_data: {
      type: leaf.physical,
      encodings: dictionarySize > 0 ? ['PLAIN', 'RLE', note.encoding] : [note.encoding, 'RLE'],
      path_in_schema: [...leaf.path],
      codec: note.isCompressed ? codec : 'UNCOMPRESSED',
      num_values: BigInt(note.valueCount),
      total_uncompressed_size: BigInt(note.uncompressedSize),
      total_compressed_size: BigInt(note.size),
      data_page_offset: BigInt(offset + dictionarySize),
      ...(dictionarySize > 0 && {
        dictionary_page_offset: BigInt(offset),
        // Tells readers that the dictionary holds every value, so that they can skip by it.
        encoding_stats: [
          { page_type: 'DICTIONARY_PAGE', encoding: 'PLAIN', count: 1 },
          { page_type: 'DATA_PAGE', encoding: 'RLE_DICTIONARY', count: 1 },
        ],
      }),
      statistics: statistics as Statistics,
    },
  };
}

function rowGroupOf({ offset, rowCount, note }: Piece<GroupNote>, leaves: readonly Leaf[], codec: Codec): RowGroup {
  const chunks = note.flat();
  let end = offset;
  const columns = chunks.map((chunk, i) => {
    end += chunk.size;
    return chunkOf(leaves[i], chunk, end - chunk.size, codec);
  });
  const size = sumOf(chunks, ({ uncompressedSize }) => uncompressedSize);
  return { columns, num_rows: BigInt(rowCount), total_byte_size: BigInt(size) };
}

/** Each batch becomes a row group. */
export async function encoderFor({
  schema,
  options,
  favorsReading = false,
}: Pick<Encoding, 'schema' | 'options'> & Partial<Pick<ChunkStyle, 'favorsReading'>>): Promise<Encoder<GroupNote>> {
  refuseTypes('Parquet', schema, (type) => isInterval(type) || (type.kind === 'struct' && type.fields.length === 0));
  const { compression = 'snappy' } = options;
  const codec = compression === 'none' ? 'UNCOMPRESSED' : (compression.toUpperCase() as Codec);
  const style = { compress: await compressorFor(codec), favorsReading };
  const { elements, columns } = layOut(schema);
  return {
    header: () => MAGIC,
    encode(batch, parent) {
      const chunks = columns.map((leaves, index) =>
        shred(batch.column(index), schema[index].type, leaves, batch.rowCount).map((entries, i) => {
          const arena = parent.child();
          const chunk = encodeChunk(leaves[i], entries, style, arena);
          arena.dispose();
          return chunk;
        }),
      );
      return { parts: chunks.flat().map(({ bytes }) => bytes), note: chunks.map((own) => own.map(({ note }) => note)) };
    },
    footer(pieces) {
      const writer = new ByteWriter();
      writeMetadata(writer, {
        version: 1,
        created_by: 'quern version 0.1.0',
        schema: elements,
        num_rows: BigInt(sumOf(pieces, ({ rowCount }) => rowCount)),
        row_groups: pieces.map((piece) => rowGroupOf(piece, columns.flat(), codec)),
        metadata_length: 0,
      });
      writer.appendBytes(MAGIC);
      return writer.getBytes();
    },
  };
}
