import { expressions } from '../frames/expressions.ts';
import { groups } from '../frames/groups.ts';
import { joins, sets } from '../frames/joins.ts';
import { sorts, windows } from '../frames/orders.ts';
import { type Frames, typedTables } from '../frames/tables.ts';
import type { Peer } from '../peer.ts';
import { answerOf, openQuern } from './quern.ts';

export const FRAMES: Frames = { ...expressions, ...groups, ...joins, ...sets, ...sorts, ...windows };

/** Builds each query anew for each run, from DataFrame calls. */
export const framesPeer: Peer = {
  async open(workload) {
    const tables = typedTables(await openQuern(workload));
    return async (_sql, name) => {
      if (!Object.hasOwn(FRAMES, name)) throw new Error(`bench/frames has no DataFrame form of ${name}.`);
      const query = FRAMES[name](tables);
      const rows = (await query.collect({ rowMode: 'array' })) as unknown[][];
      return () => answerOf(query, rows);
    };
  },
};
