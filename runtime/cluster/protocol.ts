/** The messages between drivers and workers. Whoever takes one checks it against its schema. */
import { isFloat64Array, isNativeError, isUint8Array } from 'node:util/types';
import { z } from 'zod';
import { SKETCH_SIZE } from '../../core/columns/sketch.ts';
import type { SerializedError } from '../../core/errors.ts';
import type { DataType, Schema } from '../../core/types.ts';
import { BUCKET_COUNT, STAGE_VERSION, type Stage } from '../scheduler/stage.ts';
import { invalidMessage } from './errors.ts';

/** The first number changes with the messages in this file. */
export const PROTOCOL = `2.${STAGE_VERSION}`;

export function parseMessage<T>(kind: string, schema: z.ZodType<T>, message: unknown): T {
  const { data, error } = schema.safeParse(message);
  if (error) throw invalidMessage({ kind, reason: z.prettifyError(error) });
  return data;
}

const count = z.int().nonnegative();
const bytes = z.custom<Uint8Array>(isUint8Array);
const address = z.url({ protocol: /^https?$/ });
const list = <Item extends z.ZodType>(item: Item) => z.array(item).readonly();

const isAscending = (ends: readonly number[]): boolean => ends.every((end, i) => end >= (ends[i - 1] ?? 0));
const bucketEnds = list(count).refine((ends) => ends.length === BUCKET_COUNT && isAscending(ends));

/** Passes the value on as it came, since a stage's parts are told apart by identity. */
const shaped = <T>(shape: z.ZodType): z.ZodType<T> => z.custom<T>((value) => shape.safeParse(value).success);

const tagged = z.object({ kind: z.string() });
const columns = list(z.object({ id: count, type: tagged }));
const stageNode: z.ZodType = z.object({ op: tagged, output: columns, children: list(z.lazy(() => stageNode)) });
export const stageSchema = shaped<Stage>(
  z.object({
    version: z.literal(STAGE_VERSION),
    root: stageNode,
    destination: tagged,
    inputs: list(columns),
  }),
);

/** All that Redis is told of a task. `attempt` is also the ticket for which the driver gives the rest. */
export const jobSchema = z.object({ protocol: z.string(), driver: z.string(), address, attempt: z.uuid() });

export type JobData = z.infer<typeof jobSchema>;

/** Rows `start` up to `end` of one of the blocks that an attempt made. */
const slice = z.object({ attempt: z.uuid(), index: count, start: count, end: count });

const piece = slice.extend({
  holder: address,
  token: z.string(),
  /** Every task of the stage reads it, so a worker fetches it once. */
  isShared: z.boolean(),
});

export type Slice = z.infer<typeof slice>;
export type Piece = z.infer<typeof piece>;

const inputBlock = z
  .object({ rowCount: count, partition: count, bucketEnds: bucketEnds.optional(), piece: piece.optional() })
  .refine(({ rowCount, bucketEnds }) => !bucketEnds || bucketEnds.at(-1) === rowCount)
  .refine(({ rowCount, piece }) => !piece || (piece.start <= piece.end && piece.end <= rowCount));

const schema = shaped<Schema>(list(z.object({ name: z.string(), type: tagged })));

/** For each column of a block, its type if it is to be fetched. */
export type WantedTypes = readonly (DataType | undefined)[];

/** The partitions of a source that a task scans. Those of a cached table come with where their block is. */
const scannedPart = z.object({
  count,
  first: count,
  partitions: list(z.object({ data: z.unknown(), piece: piece.optional() })),
  types: shaped<WantedTypes>(list(tagged.optional())),
});

const taskReads = z.object({ inputs: list(list(inputBlock)), scanned: list(scannedPart) });

export type TaskReads = z.infer<typeof taskReads>;

const taskBody = taskReads.extend({
  token: z.string(),
  /** A worker reads the bytes only if it does not remember the id, and so keeps the code that it compiled. */
  stage: z.object({ id: z.uuid(), bytes }),
  first: count,
  end: count,
  shufflePartitions: count.min(1).refine((partitions) => BUCKET_COUNT % partitions === 0),
  split: z.object({ input: count, slices: list(z.object({ partition: count, index: count, count })) }).optional(),
  timeZone: z.string(),
  batchSize: count.min(1),
  /** Set if the query has a budget of its own. */
  memoryLimit: z.number().positive().optional(),
  /** Milliseconds, since machines' clocks may differ. */
  time: z.object({ left: z.number(), limit: z.number() }).optional(),
  isProfiled: z.boolean(),
  sources: list(z.object({ name: z.string(), module: z.string(), bucketEnds: list(count).optional() })),
  sink: z
    .object({ name: z.string(), module: z.string(), job: z.unknown(), schema, batchRows: count.optional() })
    .optional(),
});

export type TaskBody = z.infer<typeof taskBody>;

const madeBlock = z.object({
  rowCount: count,
  partition: count,
  size: count,
  bucketEnds: bucketEnds.optional(),
  /** The next three are for a cache. */
  header: bytes.optional(),
  bounds: list(z.object({ min: z.bigint(), max: z.bigint() }).optional()).optional(),
  sketches: list(bytes.refine(({ length }) => length === SKETCH_SIZE)).optional(),
  receipt: z.unknown().optional(),
});

const taskResult = z.object({
  blocks: list(madeBlock),
  /** Two attempts that agree on it made the same rows in the same order. */
  fingerprint: count,
  /** For a range exchange: evenly spaced keys. */
  samples: list(bytes),
  readings: z.custom<Float64Array>(isFloat64Array).optional(),
});

export type TaskResult = z.infer<typeof taskResult>;

const taskError: z.ZodType<SerializedError> = z.object({
  code: z.string(),
  reason: z.string(),
  params: z.looseObject({}),
  origin: z.object({ text: z.string(), start: count, end: count }).or(z.undefined()),
  cause: z.custom<Error>(isNativeError).or(z.undefined()),
});

const report = z.object({ attempt: z.uuid(), outcome: z.union([z.object({ error: taskError }), taskResult]) });

export type Report = z.infer<typeof report>;

export interface Route<Request, Response> {
  readonly name: string;
  readonly request: z.ZodType<Request>;
  readonly response: z.ZodType<Response>;
}

const route = <Request, Response>(
  name: string,
  request: z.ZodType<Request>,
  response: z.ZodType<Response>,
): Route<Request, Response> => ({ name, request, response });

const nothing = z.void();
const attempts = list(z.uuid());

/** Each takes the query's token, except that `task` takes the attempt's ticket. */
export const ROUTES = {
  /** Of a driver. */
  task: route('task', nothing, taskBody),
  report: route('report', report, nothing),
  runningAttempts: route('running-attempts', nothing, attempts),
  /** Of a worker: stop these attempts and free what they made, or do so for the whole query. */
  drop: route('drop', z.object({ attempts }), nothing),
  release: route('release', nothing, nothing),
  /** The query has ended, and what these attempts did not make is a cache. */
  keep: route('keep', z.object({ interim: attempts }), nothing),
  buckets: route('buckets', z.object({ attempt: z.uuid(), key: count, splitters: list(bytes) }), list(bucketEnds)),
  /** Of both. The answer is a stream of frames. */
  blocks: route('blocks', z.object({ slices: list(slice), isWanted: list(z.boolean()) }), z.never()),
};
