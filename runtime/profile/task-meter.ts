import { threadId } from 'node:worker_threads';
import type { ColumnData } from '../../core/columns/batch.ts';
import { byteSizeOf } from '../../core/columns/block.ts';
import type { Pipeline } from '../operators/pipeline.ts';
import type { Stage, StageNode } from '../scheduler/stage.ts';
import { Chunk } from '../vectors/chunk.ts';

/** Milliseconds on a clock that all threads share. */
export const clock = (): number => performance.timeOrigin + performance.now();

const nodesOf = (node: StageNode): StageNode[] => [node, ...node.children.flatMap(nodesOf)];

/** Memory that the tasks of a stage share, with a page for each to write its readings on. */
export interface Logbook {
  readonly pagesTaken: Int32Array;
  readonly pages: readonly Float64Array[];
}

/** A page has the task's thread, start and end, then a reading for the task's output and one for each operator. */
const HEADER_SIZE = 3;
const READING_SIZE = 3;
const [ROWS, TIME, BYTES] = [0, 1, 2];
const OUTPUT = HEADER_SIZE;
const placeOf = (position: number): number => OUTPUT + READING_SIZE * (position + 1);

export function newLogbook(stage: Stage, tasks: number): Logbook {
  const size = Float64Array.BYTES_PER_ELEMENT * placeOf(nodesOf(stage.root).length);
  return {
    pagesTaken: new Int32Array(new SharedArrayBuffer(4)),
    pages: Array.from({ length: tasks }, () => new Float64Array(new SharedArrayBuffer(size))),
  };
}

export function clearLogbook({ pagesTaken, pages }: Logbook): void {
  for (const part of [pagesTaken, ...pages]) part.fill(0);
}

export interface Reading {
  readonly rows: number;
  readonly time: number;
  readonly bytes: number;
}

export interface TaskReadings {
  readonly thread: number;
  readonly start: number;
  readonly end: number;
  /** The time spent outside all operators, which goes into writing blocks. */
  readonly outputTime: number;
  readonly spilledBytes: number;
  readonly operators: ReadonlyMap<StageNode, Reading>;
}

export function readPage(page: Float64Array, stage: Stage): TaskReadings {
  const [thread, start, end] = page;
  const operators = nodesOf(stage.root).map((node, position): [StageNode, Reading] => {
    const [rows, time, bytes] = page.subarray(placeOf(position));
    return [node, { rows, time, bytes }];
  });
  return {
    thread,
    start,
    end,
    outputTime: page[OUTPUT + TIME],
    spilledBytes: page[OUTPUT + BYTES],
    operators: new Map(operators),
  };
}

export const readLogbook = ({ pagesTaken, pages }: Logbook, stage: Stage): TaskReadings[] =>
  pages.slice(0, pagesTaken[0]).map((page) => readPage(page, stage));

/** Measures one task. Each moment is charged to the one operator that is at work, so the times add up. */
export class TaskMeter {
  private readonly page: Float64Array;
  private readonly nodes: readonly StageNode[];
  private readonly dictionaries = new WeakSet<ColumnData>();
  private readonly start = clock();
  private atWork = OUTPUT;
  private since = this.start;

  constructor({ pagesTaken, pages }: Logbook, stage: Stage) {
    this.page = pages[Atomics.add(pagesTaken, 0, 1)];
    this.nodes = nodesOf(stage.root);
  }

  /** `pipeline`, with its rows counted and its time charged to `node`. */
  measure(node: StageNode, pipeline: Pipeline): Pipeline {
    const place = placeOf(this.nodes.indexOf(node));
    return (partitions) => this.measureChunks(place, pipeline(partitions));
  }

  /** Counts a column that a source has just given. A dictionary counts once, however many batches carry it. */
  countBytes(column: ColumnData): void {
    if (column.storage === 'dictionary' && !this.dictionaries.has(column.dictionary)) {
      this.dictionaries.add(column.dictionary);
      this.countBytes(column.dictionary);
    }
    this.page[this.atWork + BYTES] += column.storage === 'dictionary' ? column.codes.byteLength : byteSizeOf(column);
  }

  countSpill(bytes: number): void {
    this.page[OUTPUT + BYTES] += bytes;
  }

  stop(): void {
    this.handTo(OUTPUT);
    this.page.set([threadId, this.start, this.since]);
  }

  private async *measureChunks(place: number, chunks: AsyncIterable<Chunk>): AsyncGenerator<Chunk> {
    let consumer = this.handTo(place);
    try {
      for await (const chunk of chunks) {
        this.page[place + ROWS] += chunk.count;
        this.handTo(consumer);
        yield this.measureColumns(place, chunk);
        consumer = this.handTo(place);
      }
    } finally {
      this.handTo(consumer);
    }
  }

  /** A column is made when a later operator asks for it, but that is the work of the operator that gave the chunk. */
  private measureColumns(place: number, chunk: Chunk): Chunk {
    return new Chunk(chunk.count, (column) => {
      const consumer = this.handTo(place);
      const vector = chunk.column(column);
      this.handTo(consumer);
      return vector;
    });
  }

  /** Starts charging time to `place`, and gives the place that was being charged. */
  private handTo(place: number): number {
    const [previous, now] = [this.atWork, clock()];
    this.page[previous + TIME] += now - this.since;
    [this.atWork, this.since] = [place, now];
    return previous;
  }
}
