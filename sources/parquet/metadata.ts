/**
 * The structures of parquet.thrift, under their own names. They are taken from hyparquet's Thrift reader rather than
 * its `parquetMetadata`, which turns statistics into doubles and dates.
 */
import {
  CompressionCodecs,
  ConvertedTypes,
  Encodings,
  FieldRepetitionTypes,
  PageTypes,
  ParquetTypes,
} from 'hyparquet/src/constants.js';
import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { viewsOf } from '../../core/connector/index.ts';
import { check } from '../files/errors.ts';

export type Struct = ReturnType<typeof deserializeTCompactProtocol>;

export type PhysicalType = (typeof ParquetTypes)[number];
export type Encoding = (typeof Encodings)[number];
export type Codec = (typeof CompressionCodecs)[number];

export interface SchemaElement {
  readonly name: string;
  /** Groups have none. */
  readonly physical: PhysicalType | undefined;
  readonly typeLength: number;
  readonly repetition: (typeof FieldRepetitionTypes)[number];
  readonly childCount: number;
  /** The logical type, spelt as the older converted type where there is one: `UINT_8`, `TIMESTAMP_MILLIS`. */
  readonly annotation: string | undefined;
  readonly precision: number;
  readonly scale: number;
  /** Whether a timestamp is a wall-clock time rather than an instant. */
  readonly isLocal: boolean;
  /** The writer's time zone, if it counted dates and times in the old hybrid calendar. */
  readonly legacyZone?: string | undefined;
}

export interface ChunkStatistics {
  readonly min?: Uint8Array | undefined;
  readonly max?: Uint8Array | undefined;
  /** Whether the bounds are in the old fields, which compare everything as signed. */
  readonly signedOrder?: boolean;
  readonly nullCount?: number | undefined;
  readonly nanCount?: number | undefined;
  readonly distinctCount?: number | undefined;
}

/** The pages of one leaf column in one row group. */
export interface ColumnChunk {
  readonly start: number;
  /** As stored. */
  readonly size: number;
  readonly valueCount: number;
  readonly codec: Codec;
  readonly statistics: ChunkStatistics;
  /** The stored size of the dictionary page, if every value is in it. */
  readonly wholeDictionarySize: number | undefined;
  readonly bloomFilter: number | undefined;
  readonly offsetIndex: Stretch | undefined;
  readonly columnIndex: Stretch | undefined;
}

export interface Stretch {
  readonly start: number;
  readonly size: number;
}

export interface RowGroup {
  readonly rowCount: number;
  /** By leaf. A chunk that is encrypted or in another file is missing. */
  readonly chunks: readonly (ColumnChunk | undefined)[];
}

export interface PageHeader {
  readonly kind: (typeof PageTypes)[number];
  readonly headerSize: number;
  readonly storedSize: number;
  readonly size: number;
  readonly checksum: number | undefined;
  /** With the NULLs. */
  readonly valueCount: number;
  readonly encoding: Encoding;
  /** V1 pages only. */
  readonly levelEncodings: { readonly repetition: Encoding; readonly definition: Encoding } | undefined;
  /** V2 pages only: their levels come first, and are never compressed. */
  readonly levelSizes: { readonly repetition: number; readonly definition: number } | undefined;
  readonly isCompressed: boolean;
}

const PLAIN_LOGICAL_TYPES: Readonly<Record<string, string>> = {
  field_1: 'UTF8',
  field_2: 'MAP',
  field_3: 'LIST',
  field_4: 'ENUM',
  field_5: 'DECIMAL',
  field_6: 'DATE',
  field_7: 'TIME',
  field_11: 'NULL',
  field_12: 'JSON',
  field_15: 'FLOAT16',
  field_16: 'VARIANT',
};

export function count(value: unknown): number {
  const number = Number(value);
  check(Number.isSafeInteger(number) && number >= 0, 'a size or count is missing or out of range');
  return number;
}

export const optionalCount = (value: bigint | undefined): number | undefined =>
  value === undefined || value < 0n ? undefined : Number(value);

function annotationOf(logical: Struct): string | undefined {
  const { field_8: timestamp, field_10: integer } = logical;
  if (integer) return `${integer.field_2 ? 'INT' : 'UINT'}_${integer.field_1}`;
  if (!timestamp) return PLAIN_LOGICAL_TYPES[Object.keys(logical)[0]];
  return `TIMESTAMP_${timestamp.field_2.field_1 ? 'MILLIS' : timestamp.field_2.field_2 ? 'MICROS' : 'NANOS'}`;
}

/** Damage can give a field another of Thrift's types. */
function smallInteger(value: unknown = 0): number {
  check(Number.isInteger(value), 'a length, precision or scale is not a small integer');
  return value as number;
}

function schemaElement(raw: Struct): SchemaElement {
  const logical: Struct = raw.field_10 ?? {};
  return {
    name: Buffer.from(raw.field_4).toString(),
    physical: raw.field_5 > 0 ? undefined : ParquetTypes[raw.field_1],
    typeLength: smallInteger(raw.field_2),
    repetition: FieldRepetitionTypes[raw.field_3],
    childCount: count(raw.field_5 ?? 0),
    annotation: annotationOf(logical) ?? ConvertedTypes[raw.field_6],
    precision: smallInteger(logical.field_5?.field_2 ?? raw.field_8),
    scale: smallInteger(logical.field_5?.field_1 ?? raw.field_7),
    isLocal: logical.field_8?.field_1 === false,
  };
}

const isKnownOrder = (order: Struct | undefined): boolean => !order || order.field_1 || order.field_2;

function optionalBytes(value: unknown): Uint8Array | undefined {
  if (value === undefined || value instanceof Uint8Array) return value;
  throw new Error('a bound is not a string of bytes');
}

function chunkStatistics(raw: Struct, order: Struct | undefined): ChunkStatistics {
  const signedOrder = !isKnownOrder(order) || (raw.field_5 ?? raw.field_6) === undefined;
  return {
    min: optionalBytes(signedOrder ? raw.field_2 : raw.field_6),
    max: optionalBytes(signedOrder ? raw.field_1 : raw.field_5),
    signedOrder,
    nullCount: optionalCount(raw.field_3),
    nanCount: optionalCount(raw.field_9),
    distinctCount: optionalCount(raw.field_4),
  };
}

export const isCoded = (encoding: Encoding): boolean =>
  encoding === 'RLE_DICTIONARY' || encoding === 'PLAIN_DICTIONARY';

/** Without a count of pages by encoding, PLAIN may be the dictionary's own or that of pages which outgrew it. */
function isAllCoded({ field_2: encodings, field_13: pageCounts }: Struct): boolean {
  const ofData: number[] =
    pageCounts
      ?.filter((pages: Struct) => PageTypes[pages.field_1] !== 'DICTIONARY_PAGE')
      .map((pages: Struct) => pages.field_2) ??
    encodings?.filter((encoding: number) => !['RLE', 'BIT_PACKED'].includes(Encodings[encoding])) ??
    [];
  return ofData.length > 0 && ofData.every((encoding) => isCoded(Encodings[encoding]));
}

const stretch = (start: bigint | undefined, size: number | undefined): Stretch | undefined =>
  start && size ? { start: count(start), size: count(size) } : undefined;

function columnChunk(raw: Struct, order: Struct | undefined): ColumnChunk | undefined {
  const { field_1: otherFile, field_3: chunk, field_8: encryption } = raw;
  if (otherFile?.length > 0 || encryption || !chunk) return undefined;
  // Some writers put 0 for a page that is not there.
  const starts = [count(chunk.field_9), count(chunk.field_11 ?? 0)].filter((start) => start > 0);
  const dictionarySize = starts[0] - starts[1];
  return {
    start: Math.min(...starts),
    size: count(chunk.field_7),
    valueCount: count(chunk.field_5),
    codec: CompressionCodecs[chunk.field_4],
    statistics: chunkStatistics(chunk.field_12 ?? {}, order),
    wholeDictionarySize: dictionarySize > 0 && isAllCoded(chunk) ? dictionarySize : undefined,
    bloomFilter: optionalCount(chunk.field_14) || undefined,
    offsetIndex: stretch(raw.field_4, raw.field_5),
    columnIndex: isKnownOrder(order) ? stretch(raw.field_6, raw.field_7) : undefined,
  };
}

/** Spark notes its version and its calendar among a file's properties. INT96 changed calendars a version later. */
function legacyZoneOf({ physical }: SchemaElement, properties: ReadonlyMap<string, string>): string | undefined {
  const property = (name: string): string | undefined => properties.get(`org.apache.spark.${name}`);
  const [since, flag] = physical === 'INT96' ? [3.1, 'legacyINT96'] : [3, 'legacyDateTime'];
  const isLegacy = Number.parseFloat(property('version') ?? '') < since || property(flag) !== undefined;
  return isLegacy ? (property('timeZone') ?? 'UTC') : undefined;
}

export function parseFileMetadata(bytes: Uint8Array): { elements: SchemaElement[]; rowGroups: RowGroup[] } {
  const raw = deserializeTCompactProtocol({ view: viewsOf(bytes).view, offset: 0 });
  check(Array.isArray(raw.field_2) && Array.isArray(raw.field_4), 'the schema or the row groups are missing');
  const text = (stored: Uint8Array | undefined): string => Buffer.from(stored ?? []).toString();
  // parquetjs finds its bounds by comparing the program's values as JavaScript does, even numbers that came as text.
  const isUnordered = /parquet\.?js/.test(text(raw.field_6));
  const chunkOf = (stored: Struct, leaf: number): ColumnChunk | undefined => {
    const chunk = columnChunk(stored, raw.field_7?.[leaf]);
    if (!chunk || !isUnordered) return chunk;
    return { ...chunk, statistics: { nullCount: chunk.statistics.nullCount }, columnIndex: undefined };
  };
  const rowGroup = (group: Struct): RowGroup => ({
    rowCount: count(group.field_3),
    chunks: group.field_1.map(chunkOf),
  });
  const properties = new Map<string, string>(
    raw.field_5?.map((pair: Struct) => [text(pair.field_1), text(pair.field_2)]),
  );
  const elements = raw.field_2
    .map(schemaElement)
    .map((element) => ({ ...element, legacyZone: legacyZoneOf(element, properties) }));
  return { elements, rowGroups: raw.field_4.map(rowGroup) };
}

export function parsePageHeader(bytes: Uint8Array): PageHeader {
  const reader = { view: viewsOf(bytes).view, offset: 0 };
  const raw = deserializeTCompactProtocol(reader);
  const { field_5: v1, field_7: dictionary, field_8: v2 } = raw;
  return {
    kind: PageTypes[raw.field_1],
    headerSize: reader.offset,
    size: count(raw.field_2),
    storedSize: count(raw.field_3),
    checksum: raw.field_4 === undefined ? undefined : raw.field_4 >>> 0,
    valueCount: count((v1 ?? v2 ?? dictionary)?.field_1 ?? 0),
    encoding: Encodings[v2 ? v2.field_4 : (v1 ?? dictionary)?.field_2],
    levelEncodings: v1 && { definition: Encodings[v1.field_3], repetition: Encodings[v1.field_4] },
    levelSizes: v2 && { definition: count(v2.field_5), repetition: count(v2.field_6) },
    isCompressed: v2?.field_7 !== false,
  };
}
