/** The JSON files of a warehouse, as docs/warehouse.md describes them. */
import { z } from 'zod';
import { type DataType, foldName, MAX_BUCKETS, MAX_PRECISION, messageOf } from '../../core/connector/index.ts';
import { damaged, newerFormat } from './errors.ts';
import { SEGMENT_ID } from './paths.ts';

/** Changes whenever this version would misread a warehouse, or lose something of it in a commit. */
export const FORMAT = 1;

const count = z.int().nonnegative();
const names = z.array(z.string()).readonly();
const segmentId = z.string().regex(SEGMENT_ID);

const described = {
  comment: z.string().optional(),
  properties: z.array(z.tuple([z.string(), z.string()])).optional(),
};

const dataType: z.ZodType<DataType> = z.lazy(() =>
  z.discriminatedUnion('kind', [
    z.object({ kind: z.enum(['void', 'boolean', 'tinyint', 'smallint', 'int', 'bigint', 'float', 'double']) }),
    z.object({ kind: z.enum(['string', 'binary', 'date', 'timestamp', 'timestamp_ntz']) }),
    z
      .object({ kind: z.literal('decimal'), precision: count.min(1).max(MAX_PRECISION), scale: count })
      .refine(({ precision, scale }) => scale <= precision, 'A scale is over its precision'),
    z.object({ kind: z.literal('array'), element: dataType }),
    z.object({ kind: z.literal('map'), key: dataType, value: dataType }),
    z.object({ kind: z.literal('struct'), fields: z.array(field) }),
  ]),
);

const field = z.object({ name: z.string(), type: dataType, nullable: z.boolean() });

const column = field.extend({
  comment: z.string().optional(),
  /** SQL text. */
  default: z.string().optional(),
  width: z.object({ kind: z.enum(['char', 'varchar']), length: count }).optional(),
});

const copy = {
  partitionedBy: names,
  buckets: z.object({ columns: names, count: count.min(1).max(MAX_BUCKETS) }).optional(),
  sortedBy: z.array(z.object({ column: z.string(), descending: z.boolean() })).readonly(),
  segments: z.array(z.object({ id: segmentId, rowCount: count })).readonly(),
};

const named = { database: z.string(), name: z.string(), ...described };

/** Whether a table's or a projection's `columns` differ, and hold all those that its layout names. */
function fitsLayout(
  columns: readonly string[],
  { partitionedBy, buckets, sortedBy }: z.infer<z.ZodObject<typeof copy>>,
): boolean {
  const known = new Set(columns.map(foldName));
  const used = [...partitionedBy, ...(buckets?.columns ?? []), ...sortedBy.map(({ column }) => column)];
  return known.size === columns.length && used.every((name) => known.has(foldName(name)));
}

const table = z
  .object({
    kind: z.literal('table'),
    ...named,
    id: z.string(),
    columns: z.array(column),
    ...copy,
    projections: z.array(z.object({ name: z.string(), columns: names, ...copy })),
  })
  .refine((record) => {
    const columns = record.columns.map(({ name }) => name);
    const isOwn = (name: string): boolean => columns.some((own) => foldName(own) === foldName(name));
    return (
      fitsLayout(columns, record) &&
      record.projections.every((each) => each.columns.every(isOwn) && fitsLayout(each.columns, each))
    );
  }, 'A table repeats a column, or its layout or a projection names one that it lacks');

const view = z.object({
  kind: z.literal('view'),
  ...named,
  text: z.string(),
  /** Where its unqualified names are looked up. */
  currentDatabase: z.string(),
  columns: z
    .array(z.object({ name: z.string(), comment: z.string().optional() }))
    .readonly()
    .optional(),
});

const routine = z.object({
  database: z.string(),
  name: z.string(),
  /** What follows the name in CREATE FUNCTION. */
  text: z.string(),
  currentDatabase: z.string(),
});

const manifest = z.object({
  format: z.literal(FORMAT),
  /** Differs for every attempt at a commit. */
  commit: z.string(),
  databases: z.array(z.object({ name: z.string(), ...described })),
  entries: z.array(z.discriminatedUnion('kind', [table, view])),
  functions: z.array(routine).default([]),
  /** Segments that no table has, or can come to have, and since when. */
  retired: z.array(z.object({ id: segmentId, since: count })),
  sweptAt: count,
});

const bound = z.union([z.string(), z.number(), z.boolean()]);

const segmentIndex = z.object({
  format: z.literal(FORMAT),
  /** The name of the hash that chose the buckets. */
  hash: z.string().optional(),
  distinctCounts: z.array(count),
  /** The bytes of each column, encoded but not compressed. */
  columnSizes: z.array(count).optional(),
  /** In row order. */
  files: z.array(
    z.object({
      name: z.string().regex(/^[\w-]+\.parquet$/),
      size: count,
      bucket: count.max(MAX_BUCKETS),
      /** The rows in each. */
      rowGroups: z.array(count),
      columns: z.array(z.object({ min: bound.optional(), max: bound.optional(), nullCount: count.optional() })),
    }),
  ),
});

export type Manifest = z.infer<typeof manifest>;
export type Catalog = Pick<Manifest, 'databases' | 'entries' | 'functions'>;
export type TableRecord = z.infer<typeof table>;
export type ViewRecord = z.infer<typeof view>;
export type RoutineRecord = z.infer<typeof routine>;
export type SegmentRecord = TableRecord['segments'][number];
export type SegmentIndex = z.infer<typeof segmentIndex>;
export type FileRecord = SegmentIndex['files'][number];

const parserOf =
  <T>(schema: z.ZodType<T>) =>
  (contents: Buffer, path: string): T => {
    let data: { format?: unknown } | null;
    try {
      data = JSON.parse(contents.toString());
    } catch (cause) {
      throw damaged({ path, reason: `${messageOf(cause)}.` }, { cause });
    }
    if (typeof data?.format === 'number' && data.format > FORMAT)
      throw newerFormat({ path, format: data.format, known: FORMAT });
    const result = schema.safeParse(data);
    if (!result.success) throw damaged({ path, reason: z.prettifyError(result.error) });
    return result.data;
  };

export const parseManifest = parserOf(manifest);
export const parseSegmentIndex = parserOf(segmentIndex);

export const segmentsIn = ({ entries }: Catalog): Set<string> =>
  new Set(
    entries
      .flatMap((entry) => (entry.kind === 'table' ? [entry, ...entry.projections] : []))
      .flatMap(({ segments }) => segments.map(({ id }) => id)),
  );
