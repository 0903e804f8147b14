/** What each stage has made, and what must be made again when some of it is lost. */
import type { OutputBlock } from '../../scheduler/stage.ts';
import { blocksUnavailable, unavailableBlocksIn } from '../errors.ts';
import type { Span } from './footprint.ts';
import type { Member } from './membership.ts';

/** What the one attempt that committed a task made. */
export interface Output {
  readonly attempt: string;
  /** Unset if the blocks are the driver's, or are receipts. */
  readonly holder: Member | undefined;
  /** Unset if it is not known, and so equals no other. */
  readonly fingerprint: number | undefined;
  readonly samples: readonly Uint8Array[];
  blocks: OutputBlock[];
  isLost: boolean;
}

export interface TaskSlot {
  readonly stage: StageLineage;
  readonly index: number;
  readonly partitions: Span;
  output?: Output | undefined;
  making?: Promise<void> | undefined;
}

export interface StageWork {
  /** The tasks of other stages whose outputs this one reads. */
  needs(task: TaskSlot): readonly TaskSlot[];
  make(task: TaskSlot): Promise<Output>;
  /** What is left to do once tasks have their outputs, if anything. */
  finish(): Promise<void> | undefined;
  /** A task has given other rows than it did before. */
  onChange(): void;
  onRollBack(): void;
  /** Takes note that these blocks could not be fetched. */
  onUnavailable(error: unknown): void;
}

/** How often the inputs of one task may go missing before the query fails. */
const MAX_LOSSES = 10;

export const isAvailable = ({ output }: TaskSlot): boolean =>
  output !== undefined && !output.isLost && output.holder?.isAlive !== false;

export function outputOf(task: TaskSlot): Output {
  if (task.output && isAvailable(task)) return task.output;
  const holder = task.output?.holder?.id ?? 'the driver';
  throw blocksUnavailable({ holder, attempts: [], fault: 'gone', reason: 'they were lost' });
}

/** Runs `use` when all of `tasks` have outputs, and again if it finds that one has been lost. */
export async function withOutputs<T>(
  tasks: readonly TaskSlot[],
  use: () => Promise<T>,
  onUnavailable: StageWork['onUnavailable'],
): Promise<T> {
  const stages = new Set(tasks.map(({ stage }) => stage));
  for (let losses = 1; ; losses++) {
    try {
      await Promise.all(tasks.map((task) => (isAvailable(task) ? undefined : task.stage.provide(task))));
      await Promise.all([...stages].map((stage) => stage.work.finish()));
      return await use();
    } catch (error) {
      if (!unavailableBlocksIn(error) || losses >= MAX_LOSSES) throw error;
      onUnavailable(error);
    }
  }
}

export class StageLineage {
  readonly tasks: readonly TaskSlot[];
  readonly consumers = new Set<StageLineage>();
  /** Goes up whenever the stage's inputs change, which voids the attempts that are under way. */
  private generation = 0;

  constructor(
    spans: readonly Span[],
    readonly work: StageWork,
  ) {
    this.tasks = spans.map((partitions, index) => ({ stage: this, index, partitions }));
  }

  /** Makes a task's output, once for all who wait for it. */
  provide(task: TaskSlot): Promise<void> {
    task.making ??= this.make(task).finally(() => {
      task.making = undefined;
    });
    return task.making;
  }

  private async make(task: TaskSlot): Promise<void> {
    const { work } = this;
    if (task.output) task.output.isLost = true;
    const attempt = async (): Promise<void> => {
      const { generation } = this;
      const output = await work.make(task);
      if (generation === this.generation) this.commit(task, output);
    };
    while (task.output?.isLost ?? true) await withOutputs(work.needs(task), attempt, work.onUnavailable);
  }

  /**
   * A task that runs again may give other rows, or the same in another order, as with `uuid()` or a source that has
   * changed. Readers that mixed the old with the new would drop or double rows, so all that came of the old is void.
   */
  private commit(task: TaskSlot, output: Output): void {
    const { fingerprint } = output;
    const hasChanged =
      task.output !== undefined && (fingerprint === undefined || fingerprint !== task.output.fingerprint);
    task.output = output;
    for (const stage of hasChanged ? this.descendants() : []) stage.rollBack();
    if (hasChanged) this.work.onChange();
  }

  private descendants(): Set<StageLineage> {
    const found = new Set(this.consumers);
    for (const { consumers } of found) for (const consumer of consumers) found.add(consumer);
    return found;
  }

  private rollBack(): void {
    this.generation++;
    const outputs = this.tasks.flatMap(({ output }) => (output && !output.isLost ? [output] : []));
    for (const output of outputs) output.isLost = true;
    if (outputs.length > 0) this.work.onRollBack();
  }
}
