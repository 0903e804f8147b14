import type { JobsOptions } from 'bullmq';
import { type JobData, PROTOCOL } from '../protocol.ts';
import type { Registry } from '../registry.ts';
import type { Attempt } from './attempt.ts';

/** BullMQ tries a job again if the worker could not reach the driver, to take the task or to report on it. */
const JOB_OPTIONS: JobsOptions = {
  attempts: 3,
  backoff: { type: 'exponential', delay: 100 },
  removeOnComplete: true,
  removeOnFail: true,
};

const FIRST_RETRY_DELAY = 100;

/** Puts attempts in their workers' queues. */
export class Courier {
  constructor(
    private readonly registry: Registry,
    private readonly sender: Pick<JobData, 'driver' | 'address'>,
  ) {}

  /** A task that goes back to a worker on which it has failed waits first, and longer each time. */
  async send({ id, member, assignment }: Attempt): Promise<void> {
    const delay = assignment.avoided.has(member) ? FIRST_RETRY_DELAY * 2 ** (assignment.failures - 1) : 0;
    const data = { ...this.sender, protocol: PROTOCOL, attempt: id };
    await this.registry.withQueue(member.id, (queue) => queue.add('task', data, { ...JOB_OPTIONS, jobId: id, delay }));
  }

  /** Whether Redis has lost the job, or BullMQ has given it up, and the worker does not have it either. */
  async hasVanished({ id, member }: Attempt): Promise<boolean> {
    if (member.record.attempts.includes(id)) return false;
    const state = await this.registry.withQueue(member.id, (queue) => queue.getJobState(id));
    return state === 'unknown' || state === 'failed';
  }

  /** A job that a worker has begun is locked, and stays. */
  async recall({ id, member }: Attempt): Promise<void> {
    await this.registry.withQueue(member.id, (queue) => queue.remove(id));
  }
}
