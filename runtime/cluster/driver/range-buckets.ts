import { messageOf } from '../../../core/errors.ts';
import { splittersOf } from '../../exchange/range-partitioner.ts';
import { rowsIn } from '../../scheduler/stage.ts';
import { faultOf } from '../blocks/inbox.ts';
import { blocksUnavailable } from '../errors.ts';
import { HEARTBEAT_TIMEOUT } from '../heartbeat.ts';
import { ROUTES } from '../protocol.ts';
import { type Output, outputOf, type StageLineage } from './lineage.ts';
import type { PoolQuery } from './pool-query.ts';

/** Thins out the samples of small outputs, so that each key stands for as many rows as any other. */
function evenSamples(outputs: readonly Output[]): Uint8Array[] {
  const rowsPerSample = outputs.map(({ blocks, samples }) => rowsIn(blocks) / Math.max(samples.length, 1));
  const most = rowsPerSample.reduce((a, b) => Math.max(a, b), 1);
  return outputs.flatMap(({ samples }, i) => {
    const share = rowsPerSample[i] / most;
    return samples.filter((_, n) => Math.floor((n + 1) * share) > Math.floor(n * share));
  });
}

const isCut = ({ blocks }: Output): boolean => blocks.every(({ bucketEnds }) => bucketEnds);

/** Cuts the sorted blocks of a range exchange into buckets, where they are. A block that is made again is cut at the same keys. */
export class RangeBuckets {
  private splitters: Uint8Array[] | undefined;
  private cutting: Promise<unknown> | undefined;

  constructor(
    private readonly query: PoolQuery,
    private readonly stage: StageLineage,
    private readonly key: number,
  ) {}

  async cut(): Promise<void> {
    for (;;) {
      const outputs = this.stage.tasks.map(outputOf);
      if (outputs.every(isCut)) return;
      this.splitters ??= splittersOf(evenSamples(outputs));
      this.cutting ??= Promise.all(
        outputs.filter((output) => !isCut(output)).map((output) => this.cutAtHolder(output)),
      ).finally(() => {
        this.cutting = undefined;
      });
      await this.cutting;
    }
  }

  private async cutAtHolder(output: Output): Promise<void> {
    const { attempt, holder, blocks } = output;
    const { pool, token, signal } = this.query;
    const address = String(holder?.record.address);
    const request = { attempt, key: this.key, splitters: this.splitters ?? [] };
    try {
      const ends = await pool.endpoint.call({ address, token }, ROUTES.buckets, request, {
        signal,
        silence: HEARTBEAT_TIMEOUT,
      });
      if (ends.length !== blocks.length) throw new Error('it has other blocks than it reported');
      output.blocks = blocks.map((block, i) => ({ ...block, bucketEnds: ends[i] }));
    } catch (error) {
      signal.throwIfAborted();
      throw blocksUnavailable({
        holder: address,
        attempts: [attempt],
        fault: faultOf(error),
        reason: messageOf(error),
      });
    }
  }
}
